"""Whole stretches that are wrong: speech that was invented, repeated in a loop, added or dropped."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.words import CORRECT, DELETION, INSERTION, runs_of
from mtp_core.scoring.alignment import NO_TIMING, AlignedSide, Alignment
from mtp_core.scoring.errors.classes import is_covered
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.score_result import Stretch, StretchKind

_MARGIN = SECOND
_FEWEST_IN_SILENCE = 2  # As in the `Thank you` that some models hear in any silence.
_FEWEST_IN_A_STRETCH = 5
_LONGEST_LOOP = 40
_MOST_CHANCE_MATCHES = 2
_FARTHEST_MOVE = 150
_MOST_WORDS_QUOTED = 30


class Found(NamedTuple):
    """The tokens from `start` to `end`: the reference's for a dropped stretch, else the hypothesis's."""

    kind: StretchKind
    start: int
    end: int
    words: int
    """How many of them are errors."""


def word_share(alignment: Alignment, stretches: Iterable[Found]) -> Counts:
    return Counts(errors=sum(stretch.words for stretch in stretches), total=len(alignment.reference.texts))


def invented(alignment: Alignment) -> Iterator[Found]:
    """Runs of words more than a second from any speech of the reference."""
    if alignment.pair.lacks_times:
        return
    hypothesis, speech = alignment.hypothesis, alignment.pair.reference.speech
    operations = alignment.operation[alignment.row_of_heard]
    starts, ends = speech.start - _MARGIN, speech.end + _MARGIN
    in_silence = ~is_covered(hypothesis.times.sum(axis=1) // 2, starts, ends)
    # A word's share of a segment that spans a pause may fall in the pause, though the word was said beside it.
    segment_starts, segment_ends = hypothesis.segment_times.T
    meets_speech = np.searchsorted(np.sort(speech.start), segment_ends) > np.searchsorted(
        np.sort(speech.end), segment_starts, "right"
    )
    in_silence &= hypothesis.is_exact | ~meets_speech | (operations == INSERTION)
    for start, end in runs_of(in_silence):
        wrong = start + np.flatnonzero(operations[start:end] != CORRECT)
        # Words that are mostly right were said, at another time.
        if len(wrong) >= _FEWEST_IN_SILENCE and 2 * len(wrong) > end - start:
            yield from _split_at_speech(wrong, hypothesis.times[wrong, 0], speech.start)


def _split_at_speech(tokens: Array, times: Array, speech_starts: Array) -> Iterator[Found]:
    """Neighbours in the hypothesis may lie in two silences, if it lacks what was said between them."""
    silences = np.searchsorted(np.sort(speech_starts), times)
    for run in np.split(tokens, np.flatnonzero(np.diff(silences)) + 1):
        if len(run) >= _FEWEST_IN_SILENCE:
            yield Found("invented", int(run[0]), int(run[-1]) + 1, len(run))


def loops(alignment: Alignment) -> Iterator[Found]:
    """A word or a phrase three times or more in a row, of which at least two were not said."""
    is_wrong = alignment.operation[alignment.row_of_heard] != CORRECT
    return repeats(alignment.hypothesis.tokens.ids, is_wrong, _FEWEST_IN_A_STRETCH)


def repeats(ids: Array, is_wrong: Array, fewest_wrong: int) -> Iterator[Found]:
    for period in range(1, min(_LONGEST_LOOP, len(ids) // 3) + 1):
        for start, end in runs_of(ids[period:] == ids[:-period]):
            if end - start < 2 * period:
                continue
            words = int(is_wrong[start : end + period].sum())
            if words >= max(2 * period, fewest_wrong):
                is_wrong[start : end + period] = False  # Each multiple of the period finds the loop again.
                yield Found("loop", start, end + period, words)


def dropped(alignment: Alignment) -> Iterator[Found]:
    for start, end, words in _unmatched(alignment, DELETION):
        yield Found("dropped", start, end, words)


def added(alignment: Alignment) -> Iterator[Found]:
    for start, end, words in _unmatched(alignment, INSERTION):
        yield Found("added", start, end, words)


def _unmatched(alignment: Alignment, operation: int) -> Iterator[tuple[int, int, int]]:
    """Long runs of deletions, or of insertions: the side's first token, the end, and the count."""
    own, own_tokens = alignment.reference, alignment.said
    other, other_tokens = alignment.hypothesis, alignment.heard
    if operation == INSERTION:
        own, own_tokens, other, other_tokens = other, other_tokens, own, own_tokens
    rows = np.flatnonzero(alignment.operation == operation)
    # A common word beside a gap is often matched with its like inside the gap, which must not cut the gap in two.
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > _MOST_CHANCE_MATCHES + 1) + 1):
        if len(run) < _FEWEST_IN_A_STRETCH:
            continue
        start, end = int(own_tokens[run[0]]), int(own_tokens[run[-1]]) + 1
        if 3 * len(run) < 2 * (end - start):
            continue
        near = slice(max(run[0] - _FARTHEST_MOVE, 0), run[-1] + _FARTHEST_MOVE)
        spare = other_tokens[near][(other_tokens[near] >= 0) & (alignment.operation[near] != CORRECT)]
        if not _was_moved(own.texts[start:end], other, spare.tolist()):
            yield start, end, len(run)


def _was_moved(words: list[str], other: AlignedSide, spare: list[int]) -> bool:
    """Two transcripts may give simultaneous turns in another order. The words are then unmatched close by."""
    spare_pairs: set[tuple[str, str]] = set()
    for token in spare:
        spare_pairs.update(pairwise(other.texts[max(token - 1, 0) : token + 2]))
    return 2 * sum(pair in spare_pairs for pair in pairwise(words)) >= len(words) - 1


def stretches_of(alignment: Alignment) -> Iterator[Stretch]:
    """Words of the hypothesis are listed once: as a loop, else as invented, else as added."""
    is_listed = np.zeros(len(alignment.hypothesis.texts), bool)
    for found in *loops(alignment), *invented(alignment), *added(alignment):
        if 2 * is_listed[found.start : found.end].sum() < found.end - found.start:
            is_listed[found.start : found.end] = True
            yield _described(alignment, found, alignment.hypothesis, alignment.row_of_heard)
    for found in dropped(alignment):
        yield _described(alignment, found, alignment.reference, alignment.row_of_said)


def _described(alignment: Alignment, found: Found, side: AlignedSide, rows: Array) -> Stretch:
    tokens = slice(found.start, found.end)
    times = side.times[tokens]
    if not side.is_timed:
        all_times, timing = alignment.row_times
        times = all_times[rows[tokens]][timing[rows[tokens]] != NO_TIMING]
    start_s, end_s = None, None
    if len(times):
        start_s, end_s = round(int(times.min()) / SECOND, 3), round(int(times.max()) / SECOND, 3)
    text = side.as_written(list(range(found.start, min(found.end, found.start + _MOST_WORDS_QUOTED))))
    if found.end - found.start > _MOST_WORDS_QUOTED:
        text += " …"
    return {
        "kind": found.kind,
        "recording": alignment.pair.recording,
        "speaker": side.speakers[found.start],
        "start_s": start_s,
        "end_s": end_s,
        "words": found.words,
        "text": text,
    }
