"""The time of each row of an alignment, from whichever side knows it best."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.scoring.aligned_side import AlignedSide
from mtp_core.transcripts.times import SECOND

TIMINGS = ("reference", "hypothesis", "interpolated")
_REFERENCE, _HYPOTHESIS, _INTERPOLATED = range(3)
NO_TIMING = -1
# The alignment ignores time, so it can pair two words that are far apart. Such a pair lends no time.
_SLACK = 2 * SECOND


class RowTimes(NamedTuple):
    times: Array
    """Rows of start and end, in microseconds."""
    timing: Array
    """An index into `TIMINGS`, or `NO_TIMING`."""


def row_times(reference: AlignedSide, hypothesis: AlignedSide, said: Array, heard: Array) -> RowTimes:
    """`said` and `heard` give each row's token on each side, or -1."""
    result = RowTimes(np.zeros((len(said), 2), np.int64), np.full(len(said), NO_TIMING))
    if hypothesis.is_timed:
        rows = np.flatnonzero(heard >= 0)
        paired = said[rows] >= 0
        is_taken = ~paired
        is_taken[paired] = _knows_better(reference, hypothesis, said[rows[paired]], heard[rows[paired]])
        rows = rows[is_taken]
        result.times[rows] = hypothesis.times[heard[rows]]
        result.timing[rows] = np.where(hypothesis.is_exact[heard[rows]], _HYPOTHESIS, _INTERPOLATED)
    if reference.is_timed:
        rows = np.flatnonzero(said >= 0)
        exact = rows[reference.is_exact[said[rows]]]
        result.times[exact] = reference.times[said[exact]]
        result.timing[exact] = _REFERENCE
        _fill_segments(result, reference, rows)
    _fill_between_neighbours(result)
    return result


def _knows_better(reference: AlignedSide, hypothesis: AlignedSide, said: Array, heard: Array) -> Array:
    """For pairs of words: whether the hypothesis has the word's own time or a shorter segment, and is near enough."""
    if not reference.is_timed:
        return np.ones(len(said), bool)
    start, end = reference.segment_times[said].T
    other_start, other_end = hypothesis.segment_times[heard].T
    is_finer = hypothesis.is_exact[heard] | (other_end - other_start < end - start)
    middle = hypothesis.times[heard].sum(axis=1) // 2
    is_near = middle >= start - _SLACK
    if not reference.has_estimates:
        is_near &= middle <= end + _SLACK
    knows_better: Array = is_finer & is_near
    return knows_better


def _fill_segments(result: RowTimes, reference: AlignedSide, rows: Array) -> None:
    """Spread the reference's other words between their timed neighbours in the segment, or its ends."""
    segments: list[int] = reference.tokens.segment.tolist()
    is_open: list[bool] = (result.timing[rows] == NO_TIMING).tolist()
    for (segment, needs_time), group in groupby(range(len(rows)), lambda token: (segments[token], is_open[token])):
        if not needs_time:
            continue
        tokens = list(group)
        before, after = tokens[0] - 1, tokens[-1] + 1
        start, end = reference.segment_times[tokens[0]].tolist()
        if before >= 0 and segments[before] == segment:
            start = int(result.times[rows[before], 1])
        if after < len(rows) and segments[after] == segment:
            end = int(result.times[rows[after], 0])
        _spread(result, rows[tokens], start, end, [len(reference.texts[token]) for token in tokens])


def _fill_between_neighbours(result: RowTimes) -> None:
    """The words of a side with no times lie between the timed rows around them."""
    timed = np.flatnonzero(result.timing != NO_TIMING).tolist()
    if not timed:
        return
    for before, after in zip([-1, *timed], [*timed, len(result.timing)], strict=True):
        if after - before == 1:
            continue
        edges = []
        if before >= 0:
            edges.append(int(result.times[before, 1]))
        if after < len(result.timing):
            edges.append(int(result.times[after, 0]))
        _spread(result, np.arange(before + 1, after), edges[0], edges[-1], [1] * (after - before - 1))


def _spread(result: RowTimes, rows: Array, start: int, end: int, lengths: list[int]) -> None:
    shares = np.cumsum([0, *lengths]) / sum(lengths)
    edges = np.rint(min(start, end) + shares * max(end - start, 0))
    result.times[rows, 0], result.times[rows, 1] = edges[:-1], edges[1:]
    result.timing[rows] = _INTERPOLATED
