"""What a score page takes from one system's transcripts: its worst recordings, all its errors, and a run's clips."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from mtp_core.results.metrics import Metric
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.validation.bundle import BundleFile
from mtp_core.views.html.timelines import SpeakerConfusion, has_timeline, longest_confusions, timeline_windows
from mtp_core.views.html.view import Context
from mtp_core.views.html.word_diff import diff_paragraphs, listed_errors, written_words
from mtp_models.dicts.score_result import Excerpt

_MOST_CONFUSIONS = 10
# About 4 MB of a page, and 50 hours of speech at a WER of 20 %.
_MOST_LISTED_ERRORS = 100_000
_MOST_CLIP_BYTES = 2**20


@dataclass
class Details:
    unavailable: str | None = None
    """Why nothing can be drawn."""
    ranked_by: Metric | None = None
    recordings: list[Context] = field(default_factory=list)
    """The worst, with their timelines and words."""
    confused: list[Context] = field(default_factory=list)
    """The others that have one of `confusions`, with only their timelines."""
    ranks: dict[str, int] = field(default_factory=dict)
    """Of each recording that is drawn."""
    left_out: list[str] = field(default_factory=list)
    confusions: list[SpeakerConfusion] = field(default_factory=list)
    errors: dict[str, list[tuple[str, str, str, str]]] = field(default_factory=dict)
    not_listed: int = 0
    excerpts: list[Context] = field(default_factory=list)


def transcript_details(pairs: list[Pair], settings: ScoreSettings, count: int, *, has_words: bool) -> Details:
    """The first `count` pairs are drawn. If that is none, the page holds no word diff, error or confusion at all."""
    details, listed = Details(), 0
    for rank, pair in enumerate(pairs if count else (), 1):
        recording, is_drawn = Recording(pair, settings), rank <= count
        longest, turns = [], []
        if has_timeline(pair) and not pair.hypothesis.lacks_speakers:
            longest = longest_confusions(pair, recording, _MOST_CONFUSIONS)
        details.confusions += longest
        if has_words and (is_drawn or listed < _MOST_LISTED_ERRORS):
            words = written_words(recording)
            if rows := listed_errors(words):
                details.errors[pair.recording] = rows
                listed += len(rows)
            if is_drawn:
                turns = list(diff_paragraphs(words, recording.tokenizer))
        elif has_words:
            details.not_listed += 1
        if is_drawn:
            details.recordings.append(_drawing(recording) | {"confusions": longest, "turns": turns})
            details.ranks[pair.recording] = rank
    details.confusions = sorted(details.confusions, key=lambda row: -row.seconds)[:_MOST_CONFUSIONS]
    # Each listed confusion is a link to its place on a timeline.
    confused = {row.recording for row in details.confusions}
    for rank, pair in enumerate(pairs[count:], count + 1):
        if pair.recording in confused:
            details.confused.append(_drawing(Recording(pair, settings)))
            details.ranks[pair.recording] = rank
        else:
            details.left_out.append(pair.recording)
    return details


def _drawing(recording: Recording) -> Context:
    pair = recording.pair
    return {
        "id": pair.recording,
        "gap": recording.settings.token_separator,
        "is_estimate": pair.has_guessed_times,
        "windows": timeline_windows(pair, recording) if has_timeline(pair) else [],
    }


def playable_excerpts(
    excerpts: list[Excerpt], run_folder: Path | None, pairs: list[Pair], settings: ScoreSettings, *, has_words: bool
) -> Iterator[Context]:
    """The clips of a run, each beside the word diff of the same stretch."""
    pair_of = {pair.recording: pair for pair in pairs}
    for excerpt in excerpts:
        if not (pair := pair_of.get(excerpt["recording"])):
            continue
        turns = []
        if has_words:
            window_s = None if pair.reference.lacks_times else (excerpt["start_s"], excerpt["end_s"])
            recording = Recording(pair, settings)
            turns = list(diff_paragraphs(written_words(recording), recording.tokenizer, window_s))
        yield {
            **excerpt,
            "turns": turns,
            "gap": settings.token_separator,
            "sound": clip_as_base64(run_folder, excerpt["audio"]),
        }


def clip_as_base64(run_folder: Path | None, name: str) -> str | None:
    """A result may come from a stranger, so only an MP3 file inside its own folder goes into the page."""
    if run_folder is None or not name.endswith(".mp3"):
        return None
    file = BundleFile(run_folder, name)
    if file.unreadable or (file.size or 0) > _MOST_CLIP_BYTES:
        return None
    return base64.b64encode(file.path.read_bytes()).decode()
