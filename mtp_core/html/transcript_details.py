"""What a score page takes from one system's transcripts: drawings of the worst recordings, and the errors of all."""

from mtp_core.base.json_values import JsonObject
from mtp_core.html.timelines import has_timeline, longest_confusions, timeline_windows
from mtp_core.html.word_diff import diff_paragraphs, listed_errors, written_words
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.settings import ScoreSettings

_MOST_CONFUSIONS = 10
# About 4 MB of a page, and 50 hours of speech at a WER of 20 %.
_MOST_LISTED_ERRORS = 100_000


def transcript_details(pairs: list[Pair], settings: ScoreSettings, count: int, *, has_words: bool) -> JsonObject:
    """The first `count` pairs are drawn. If that is none, the page holds no word diff, error or confusion at all."""
    drawn, confusions, errors = [], [], {}
    listed = not_listed = 0
    for rank, pair in enumerate(pairs if count else (), 1):
        recording, is_drawn = Recording(pair, settings), rank <= count
        longest, turns = [], []
        if has_timeline(pair) and not pair.hypothesis.lacks_speakers:
            longest = longest_confusions(pair, recording, _MOST_CONFUSIONS)
        confusions += longest
        if has_words and (is_drawn or listed < _MOST_LISTED_ERRORS):
            words = written_words(recording)
            if rows := listed_errors(words):
                errors[pair.recording] = rows
                listed += len(rows)
            if is_drawn:
                turns = list(diff_paragraphs(words, recording.tokenizer))
        elif has_words:
            not_listed += 1
        if is_drawn:
            drawn.append(_drawing(recording) | {"rank": rank, "confusions": longest, "turns": turns})
    return {
        "recordings": drawn,
        "ranks": {recording["id"]: recording["rank"] for recording in drawn},
        "left_out": [pair.recording for pair in pairs[count:]],
        "confusions": sorted(confusions, key=lambda row: -row["seconds"])[:_MOST_CONFUSIONS],
        "errors": errors,
        "not_listed": not_listed,
    }


def _drawing(recording: Recording) -> JsonObject:
    pair = recording.pair
    windows = []
    if has_timeline(pair):
        windows = timeline_windows(pair, recording)
    return {
        "id": pair.recording,
        "gap": recording.settings.token_separator,
        "is_estimate": pair.has_guessed_times,
        "windows": windows,
    }
