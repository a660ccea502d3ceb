"""The clips of a run, each beside the word diff of the same stretch."""

import base64
from collections.abc import Iterator
from pathlib import Path

from mtp_core.base.json_values import JsonObject
from mtp_core.html.word_diff import diff_paragraphs, written_words
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.validation.bundle import BundleFile

_MOST_CLIP_BYTES = 2**20


def playable_excerpts(
    excerpts: list[JsonObject], run_folder: Path | None, pairs: list[Pair], settings: ScoreSettings, *, has_words: bool
) -> Iterator[JsonObject]:
    pair_of = {pair.recording: pair for pair in pairs}
    for excerpt in excerpts:
        if not (pair := pair_of.get(excerpt["recording"])):
            continue
        turns = []
        if has_words:
            window_s = None if pair.reference.lacks_times else (excerpt["start_s"], excerpt["end_s"])
            recording = Recording(pair, settings)
            turns = list(diff_paragraphs(written_words(recording), recording.tokenizer, window_s))
        yield excerpt | {
            "turns": turns,
            "gap": settings.token_separator,
            "sound": _base64(run_folder, excerpt["audio"]),
        }


def _base64(run_folder: Path | None, name: str) -> str | None:
    """A result may come from a stranger, so only an MP3 file inside its own folder goes into the page."""
    if run_folder is None or not name.endswith(".mp3"):
        return None
    file = BundleFile(run_folder, name)
    if file.unreadable or (file.size or 0) > _MOST_CLIP_BYTES:
        return None
    return base64.b64encode(file.path.read_bytes()).decode()
