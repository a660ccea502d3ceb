"""The metrics of particular errors. None is computed by default."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from mtp_core.metrics.counts import Counts
from mtp_core.scoring.errors import classes, stretches
from mtp_core.scoring.errors.classes import errors_by_overlap
from mtp_core.scoring.errors.keyword_list import f1_errors, precision_errors, recall_errors
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scorers import Scorer


def _keyword_precision(recording: Recording) -> Counts:
    return precision_errors(recording.keyword_tallies)


def _keyword_recall(recording: Recording) -> Counts:
    return recall_errors(recording.keyword_tallies)


def _keyword_f1(recording: Recording) -> Counts:
    return f1_errors(recording.keyword_tallies)


def _numbers(recording: Recording) -> Counts:
    return classes.numbers(recording.closest_alignment).counts()


def _negations(recording: Recording) -> Counts:
    return classes.negations(recording.closest_alignment).counts()


def _names(recording: Recording) -> Counts:
    return classes.names(recording.closest_alignment, recording.tokenizer).counts()


def _in_overlap(recording: Recording) -> Counts:
    return errors_by_overlap(recording.alignment, in_overlap=True)


def _outside_overlap(recording: Recording) -> Counts:
    return errors_by_overlap(recording.alignment, in_overlap=False)


def _invented(recording: Recording) -> Counts:
    return stretches.word_share(recording.timed_alignment, stretches.invented(recording.timed_alignment))


def _looped(recording: Recording) -> Counts:
    return stretches.word_share(recording.timed_alignment, stretches.loops(recording.timed_alignment))


def _dropped(recording: Recording) -> Counts:
    return stretches.word_share(recording.timed_alignment, stretches.dropped(recording.timed_alignment))


def _scorer(
    count: Callable[[Recording], Counts],
    added_by: Literal["keywords", "explain"],
    empty_reason: str = Scorer.empty_reason,
) -> Scorer:
    return Scorer(count, reads_words=True, added_by=added_by, has_word_collar=False, empty_reason=empty_reason)


def _by_overlap(count: Callable[[Recording], Counts], empty_reason: str) -> Scorer:
    return replace(_scorer(count, "explain", empty_reason), reads_reference_times=True, reads_reference_speakers=True)


KEYWORD_PRECISION = _scorer(_keyword_precision, "keywords", "the hypothesis has none of the keywords")
KEYWORD_RECALL = _scorer(_keyword_recall, "keywords", "the reference has none of the keywords")
KEYWORD_F1 = _scorer(_keyword_f1, "keywords", "neither side has any of the keywords")
NUMBER_ERROR_RATE = _scorer(_numbers, "explain", "the reference has no number")
NEGATION_ERROR_RATE = _scorer(_negations, "explain", "the reference has no English negation")
NAME_ERROR_RATE = _scorer(_names, "explain", "no speaker's name is spoken in the reference")
WER_IN_OVERLAP = _by_overlap(_in_overlap, "no speakers of the reference talk at once")
WER_OUTSIDE_OVERLAP = _by_overlap(_outside_overlap, "the reference has no word outside overlap")
INVENTED_WORD_RATE = replace(_scorer(_invented, "explain"), reads_times=True)
LOOPED_WORD_RATE = _scorer(_looped, "explain")
DROPPED_WORD_RATE = _scorer(_dropped, "explain")
