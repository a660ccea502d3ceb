"""The formats that are read. To add one, write its `detect` and `read`, and give it a line in the table."""

from collections.abc import Callable
from dataclasses import dataclass

from mtp_core.transcripts.artifacts import Platform
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.formats import (
    amazon,
    artifact,
    assemblyai,
    azure,
    chime,
    cues,
    deepgram,
    elan,
    elevenlabs,
    fathom,
    fireflies,
    gladia,
    google,
    granola,
    ibm,
    meet,
    nemo,
    nist,
    parquet,
    qmsum,
    recall,
    rev,
    rows,
    seglst,
    speechmatics,
    spreadsheet,
    stamped,
    text,
    textgrid,
    transformers,
    turns,
    whisper,
    whisper_stdout,
    zoom,
)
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


JSON, TEXT = "application/json", "text/plain"

# Detection tries them in this order.
FORMATS = {
    "parquet": Format(parquet.detect, parquet.read, "application/vnd.apache.parquet", has_names=False),
    "artifact": Format(artifact.detect, artifact.read, JSON),
    "speechmatics": Format(speechmatics.detect, speechmatics.read, JSON, has_names=False),
    "ibm": Format(ibm.detect, ibm.read, JSON, has_names=False),
    "google": Format(google.detect, google.read, JSON, has_names=False),
    "azure": Format(azure.detect, azure.read, JSON, has_names=False),
    "elevenlabs": Format(elevenlabs.detect, elevenlabs.read, JSON, has_names=False),
    "rev": Format(rev.detect, rev.read, JSON, has_names=False),
    "gladia": Format(gladia.detect, gladia.read, JSON, has_names=False),
    "transformers": Format(transformers.detect, transformers.read, JSON, has_names=False),
    "recall": Format(recall.detect, recall.read, JSON),
    "fireflies": Format(fireflies.detect, fireflies.read, JSON),
    "fathom-api": Format(fathom.detect_api, fathom.read_api, JSON),
    "qmsum": Format(qmsum.detect, qmsum.read, JSON, has_names=False),
    "chime": Format(chime.detect, chime.read, JSON, has_names=False),
    "meet-entries": Format(meet.detect_entries, meet.read_entries, JSON, "google_meet"),
    "granola": Format(granola.detect, granola.read, JSON),
    "deepgram": Format(deepgram.detect, deepgram.read, JSON, has_names=False),
    "amazon": Format(amazon.detect, amazon.read, JSON, has_names=False),
    "nemo": Format(nemo.detect, nemo.read, JSON, has_names=False),
    "assemblyai": Format(assemblyai.detect, assemblyai.read, JSON, has_names=False),
    "whisper-cpp": Format(whisper.detect_cpp, whisper.read_cpp, JSON, has_names=False),
    "whisper": Format(whisper.detect, whisper.read, JSON, has_names=False),
    "seglst": Format(seglst.detect, seglst.read, JSON, has_names=False),
    "rows": Format(rows.detect, rows.read, JSON, has_names=False),
    "textgrid": Format(textgrid.detect, textgrid.read, TEXT, suffix=".textgrid", has_names=False),
    "elan": Format(elan.detect, elan.read, "application/xml", suffix=".eaf", has_names=False),
    "rev-nlp": Format(rev.detect_nlp, rev.read_nlp, TEXT, suffix=".nlp", has_names=False),
    "whisper-stdout": Format(whisper_stdout.detect, whisper_stdout.read, TEXT, has_names=False),
    "csv": Format(spreadsheet.detect, spreadsheet.read, "text/csv", suffix=".csv", has_names=False),
    "rttm": Format(nist.detect_rttm, nist.read_rttm, TEXT, suffix=".rttm", has_names=False),
    "stm": Format(nist.detect_stm, nist.read_stm, TEXT, suffix=".stm", has_names=False),
    "ctm": Format(nist.detect_ctm, nist.read_ctm, TEXT, suffix=".ctm", has_names=False),
    "uem": Format(nist.detect_uem, nist.read_uem, TEXT, suffix=".uem", has_names=False),
    "vtt": Format(cues.detect_vtt, cues.read_vtt, "text/vtt", suffix=".vtt"),
    "teams-ranges": Format(cues.detect_ranges, cues.read_ranges, TEXT, "teams"),
    "srt": Format(cues.detect_srt, cues.read_srt, "application/x-subrip", suffix=".srt"),
    "sbv": Format(cues.detect_sbv, cues.read_sbv, TEXT, suffix=".sbv"),
    "zoom-captions": Format(zoom.detect_captions, zoom.read_captions, TEXT, "zoom"),
    "meet-notes": Format(meet.detect_notes, meet.read_notes, TEXT, "google_meet"),
    "fathom": Format(fathom.detect, fathom.read, TEXT),
    "zoom-log": Format(zoom.detect_log, zoom.read_log, TEXT, "zoom"),
    "teams-turns": Format(turns.detect_teams, turns.read, TEXT, "teams"),
    "otter": Format(turns.detect, turns.read, TEXT),
    "stamped-text": Format(stamped.detect, stamped.read, TEXT),
    "text": Format(text.detect, text.read, TEXT, has_names=False),
}
