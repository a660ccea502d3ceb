"""The formats that are read. To add one, write its `detect` and `read`, and give it a line in the table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module

from mtp_core.transcripts.artifacts import Platform
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source


@dataclass(frozen=True)
class Format:
    detect: Callable[[Source], bool]
    read: Callable[[Draft], None]
    media_type: str
    platform: Platform = "unknown"
    suffix: str | None = None
    """A file with this suffix whose content tells nothing is read as this format, so that its damage gets a line."""
    has_names: bool = True
    """Whether a platform named the speakers, as opposed to a model that numbered them."""


def _in(
    module: str, detect: str = "detect", read: str = "read"
) -> tuple[Callable[[Source], bool], Callable[[Draft], None]]:
    """Two functions of a module here, which is imported on first use. To import every format takes 0.1 s."""
    loaded = cache(partial(import_module, f"{__name__}.{module}"))
    return (
        lambda source: getattr(loaded(), detect)(source),
        lambda draft: getattr(loaded(), read)(draft),
    )


JSON, TEXT = "application/json", "text/plain"

# Detection tries them in this order.
FORMATS = {
    "parquet": Format(*_in("parquet"), "application/vnd.apache.parquet", has_names=False),
    "artifact": Format(*_in("artifact"), JSON),
    "parts": Format(*_in("parts"), JSON, has_names=False),
    "stream": Format(*_in("stream"), JSON, has_names=False),
    "speechmatics": Format(*_in("speechmatics"), JSON, has_names=False),
    "ibm": Format(*_in("ibm"), JSON, has_names=False),
    "google": Format(*_in("google"), JSON, has_names=False),
    "azure": Format(*_in("azure"), JSON, has_names=False),
    "elevenlabs": Format(*_in("elevenlabs"), JSON, has_names=False),
    "rev": Format(*_in("rev"), JSON, has_names=False),
    "soniox": Format(*_in("soniox"), JSON, has_names=False),
    "teams-json": Format(*_in("teams"), JSON, "teams"),
    "meetily": Format(*_in("meetily"), JSON, has_names=False),
    "gladia": Format(*_in("gladia"), JSON, has_names=False),
    "transformers": Format(*_in("transformers"), JSON, has_names=False),
    "recall": Format(*_in("recall"), JSON),
    "fireflies": Format(*_in("fireflies"), JSON),
    "fathom-api": Format(*_in("fathom", "detect_api", "read_api"), JSON),
    "qmsum": Format(*_in("qmsum"), JSON, has_names=False),
    "chime": Format(*_in("chime"), JSON, has_names=False),
    "meet-entries": Format(*_in("meet", "detect_entries", "read_entries"), JSON, "google_meet"),
    "granola": Format(*_in("granola"), JSON),
    "deepgram": Format(*_in("deepgram"), JSON, has_names=False),
    "amazon": Format(*_in("amazon"), JSON, has_names=False),
    "nemo": Format(*_in("nemo"), JSON, has_names=False),
    "assemblyai": Format(*_in("assemblyai"), JSON, has_names=False),
    "whisper-cpp": Format(*_in("whisper", "detect_cpp", "read_cpp"), JSON, has_names=False),
    "whisper": Format(*_in("whisper"), JSON, has_names=False),
    "seglst": Format(*_in("seglst"), JSON, has_names=False),
    "rows": Format(*_in("rows"), JSON, has_names=False),
    "textgrid": Format(*_in("textgrid"), TEXT, suffix=".textgrid", has_names=False),
    "elan": Format(*_in("elan"), "application/xml", suffix=".eaf", has_names=False),
    "rev-nlp": Format(*_in("rev", "detect_nlp", "read_nlp"), TEXT, suffix=".nlp", has_names=False),
    "whisper-stdout": Format(*_in("whisper_stdout"), TEXT, has_names=False),
    "csv": Format(*_in("spreadsheet"), "text/csv", suffix=".csv", has_names=False),
    "audacity": Format(*_in("audacity"), TEXT, has_names=False),
    "rttm": Format(*_in("nist", "detect_rttm", "read_rttm"), TEXT, suffix=".rttm", has_names=False),
    "stm": Format(*_in("nist", "detect_stm", "read_stm"), TEXT, suffix=".stm", has_names=False),
    "ctm": Format(*_in("nist", "detect_ctm", "read_ctm"), TEXT, suffix=".ctm", has_names=False),
    "uem": Format(*_in("nist", "detect_uem", "read_uem"), TEXT, suffix=".uem", has_names=False),
    "trn": Format(*_in("kaldi", "detect_trn", "read_trn"), TEXT, suffix=".trn", has_names=False),
    "kaldi": Format(*_in("kaldi"), TEXT, has_names=False),
    "vtt": Format(*_in("cues", "detect_vtt", "read_vtt"), "text/vtt", suffix=".vtt"),
    "teams-ranges": Format(*_in("stamped", "detect_teams_ranges"), TEXT, "teams"),
    "srt": Format(*_in("cues", "detect_srt", "read_srt"), "application/x-subrip", suffix=".srt"),
    "sbv": Format(*_in("cues", "detect_sbv", "read_sbv"), TEXT, suffix=".sbv"),
    "zoom-captions": Format(*_in("stamped", "detect_zoom_captions", "read_by_the_clock"), TEXT, "zoom"),
    "meet-notes": Format(*_in("meet", "detect_notes", "read_notes"), TEXT, "google_meet"),
    "fathom": Format(*_in("stamped", "detect_fathom"), TEXT),
    "zoom-log": Format(*_in("stamped", "detect_zoom_log", "read_by_the_clock"), TEXT, "zoom"),
    "teams-turns": Format(*_in("stamped", "detect_teams_turns"), TEXT, "teams"),
    "otter": Format(*_in("stamped", "detect_otter"), TEXT),
    "stamped-text": Format(*_in("stamped"), TEXT),
    "text": Format(*_in("text"), TEXT, has_names=False),
}
