"""The alignment behind WER as data: one row for each aligned word, with its speaker and its time."""

from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.tokens import Tokenizer, Tokens
from mtp_core.metrics.words import CORRECT, DELETION, INSERTION, OPERATIONS, SUBSTITUTION
from mtp_core.metrics.written import Written, written_forms
from mtp_core.scoring.pair import Pair, Side
from mtp_core.transcripts.times import SECOND

TIMINGS = ("reference", "hypothesis", "interpolated")
_REFERENCE, _HYPOTHESIS, _INTERPOLATED = range(3)
NO_TIMING = -1
# The alignment ignores time, so it can pair two words that are far apart. Such a pair lends no time.
_SLACK = 2 * SECOND

_FAR_APART = 2 * SECOND

SCHEMA = pl.Schema(
    {
        "recording": pl.String(),
        "operation": pl.String(),  # One of OPERATIONS.
        "reference": pl.String(),  # As written; null for an insertion.
        "hypothesis": pl.String(),  # As written; null for a deletion.
        "reference_normalized": pl.String(),
        "hypothesis_normalized": pl.String(),
        "reference_speaker": pl.String(),  # For an insertion, whoever spoke last.
        "hypothesis_speaker": pl.String(),
        "start_s": pl.Float64(),  # Null if neither side has times.
        "end_s": pl.Float64(),
        "timing": pl.String(),  # The side whose word time this is, or `interpolated`.
        # Neighbours with the same position come from one written word, such as `don't`: show it once.
        "reference_position": pl.Int64(),
        "hypothesis_position": pl.Int64(),
    }
)

_MOST_CHANCE_MATCHES = 2
_MOST_REALIGNED_CELLS = 4_000_000


class AlignedSide:
    """Each list and array has an entry for each token. Times are microseconds."""

    def __init__(self, side: Side, tokens: Tokens, tokenizer: Tokenizer) -> None:
        self.tokens = tokens
        self.texts = tokens.texts
        self.is_timed = not side.lacks_times
        self.has_estimates = side.has_estimates
        self._side = side
        self._tokenizer = tokenizer

    @cached_property
    def written(self) -> list[Written]:
        return written_forms(self.tokens, self._tokenizer)

    @cached_property
    def speakers(self) -> list[str | None]:
        return [self.tokens.speech.labels[speaker] for speaker in self.tokens.speaker.tolist()]

    @cached_property
    def times(self) -> Array:
        """Rows of start and end: the word's own, or its share of its segment."""
        return np.array([(form.start, form.end) for form in self.written], np.int64).reshape(-1, 2)

    @cached_property
    def segment_times(self) -> Array:
        speech = self.tokens.speech
        return np.column_stack([speech.start, speech.end])[self.tokens.segment]

    @cached_property
    def is_exact(self) -> Array:
        """Whether the file gives the word's own time."""
        if not self.is_timed:
            return np.zeros(len(self.texts), bool)
        is_exact = np.isin(self.tokens.segment, list(self._side.speech.words))
        if not self.has_estimates:
            # Scoring itself spreads a segment's time over its words, where it must drop some of them.
            is_spread = np.isin(self.tokens.segment, list(self.tokens.speech.words))
            is_exact |= np.array([form.is_whole_piece for form in self.written], bool) & ~is_spread
        return is_exact

    @cached_property
    def known_times(self) -> Array:
        """Rows of start and end between which the word surely lies: its own, its segment's, or all time."""
        bounds = self.segment_times
        if self.has_estimates or not self.is_timed:
            bounds = np.array([-np.inf, np.inf])
        return np.where(self.is_exact[:, None], self.times, bounds)

    def as_written(self, positions: list[int]) -> str:
        """The text of some tokens. A word that gave several tokens is written once."""
        forms = {self.written[position].position: self.written[position].text for position in positions}
        return self._tokenizer.join(forms.values())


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


class Alignment:
    """`operation`, `said` and `heard` have an entry for each row. The last two are a side's token, or -1."""

    def __init__(self, pair: Pair, reference: AlignedSide, hypothesis: AlignedSide, operation: Array) -> None:
        self.pair = pair
        self.reference = reference
        self.hypothesis = hypothesis
        self.operation = operation
        self.said = _positions(operation != INSERTION)
        self.heard = _positions(operation != DELETION)

    def said_in(self, start: int, end: int) -> str:
        """The reference's words in some rows, as they were written."""
        return self.reference.as_written([token for token in self.said[start:end].tolist() if token >= 0])

    def heard_in(self, start: int, end: int) -> str:
        return self.hypothesis.as_written([token for token in self.heard[start:end].tolist() if token >= 0])

    def are_far_apart(self, said: Array, heard: Array) -> Array:
        """For tokens of the two sides: whether their known times show that one cannot stand for the other."""
        is_far: Array = self._has_gap(said, heard) & self._has_one_clock
        return is_far

    def _has_gap(self, said: Array, heard: Array) -> Array:
        first, second = self.reference.known_times[said], self.hypothesis.known_times[heard]
        gaps = np.maximum(first[..., 0] - second[..., 1], second[..., 0] - first[..., 1])
        has_gap: Array = gaps > _FAR_APART
        return has_gap

    @cached_property
    def _has_one_clock(self) -> bool:
        is_correct = self.operation == CORRECT
        return bool(2 * self._has_gap(self.said[is_correct], self.heard[is_correct]).sum() <= is_correct.sum())

    @cached_property
    def row_of_said(self) -> Array:
        return np.flatnonzero(self.said >= 0)

    @cached_property
    def row_of_heard(self) -> Array:
        return np.flatnonzero(self.heard >= 0)

    @cached_property
    def last_said(self) -> Array:
        """Like `said`, but an insertion has the reference's token before it, or else the first."""
        if not self.reference.texts:
            return self.said
        return np.maximum(np.maximum.accumulate(self.said), 0)

    @cached_property
    def row_times(self) -> RowTimes:
        return row_times(self.reference, self.hypothesis, self.said, self.heard)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The columns of `SCHEMA`."""
        times, timing = self.row_times
        timed_rows = np.where(timing == NO_TIMING, -1, np.arange(len(timing)))
        sources: dict[str, tuple[list[str] | list[str | None] | list[int] | list[float], Array]] = {
            "recording": ([self.pair.recording], np.zeros_like(self.operation)),
            "operation": (list(OPERATIONS), self.operation),
            "reference_speaker": (self.reference.speakers, self.last_said),
            "hypothesis_speaker": (self.hypothesis.speakers, self.heard),
            "start_s": ((times[:, 0] / SECOND).round(3).tolist(), timed_rows),
            "end_s": ((times[:, 1] / SECOND).round(3).tolist(), timed_rows),
            "timing": (list(TIMINGS), timing),
        }
        for name, side, tokens in ("reference", self.reference, self.said), ("hypothesis", self.hypothesis, self.heard):
            sources[name] = [form.text for form in side.written], tokens
            sources[f"{name}_normalized"] = side.texts, tokens
            sources[f"{name}_position"] = [form.position for form in side.written], tokens
        columns = []
        for name, dtype in SCHEMA.items():
            values, indexes = sources[name]
            # The index -1 finds the null at the end.
            columns.append(pl.Series(name, [*values, None], dtype)[indexes])
        return pl.DataFrame(columns)


def _positions(has_word: Array) -> Array:
    return np.where(has_word, has_word.cumsum() - 1, -1)


def without_far_substitutions(alignment: Alignment) -> Alignment:
    """WER pairs invented words with dropped ones, since that is fewer errors. Each then hides the other."""
    operation = alignment.operation
    is_paired = (alignment.said >= 0) & (alignment.heard >= 0)
    is_far = np.zeros(len(operation), bool)
    is_far[is_paired] = alignment.are_far_apart(alignment.said[is_paired], alignment.heard[is_paired])
    is_false = is_far & (operation == SUBSTITUTION)
    if not is_false.any():
        return alignment
    wrong = np.flatnonzero(operation != CORRECT)
    pieces, done = [], 0
    for run in np.split(wrong, np.flatnonzero(np.diff(wrong) > _MOST_CHANCE_MATCHES + 1) + 1):
        start, end = int(run[0]), int(run[-1]) + 1
        # Where the correct words on both sides are far apart too, a clock has drifted.
        has_drifted = start > 0 and end < len(operation) and is_far[start - 1] and is_far[end]
        if is_false[start:end].any() and not has_drifted:
            pieces += [operation[done:start], _realigned(alignment, slice(start, end), is_false)]
            done = end
    operations = np.concatenate([*pieces, operation[done:]]).astype(operation.dtype)
    return Alignment(alignment.pair, alignment.reference, alignment.hypothesis, operations)


def _realigned(alignment: Alignment, rows: slice, is_false: Array) -> Array:
    """Splitting the pairs is not enough: they may have pushed correct words out of their places."""
    said, heard = (tokens[tokens >= 0] for tokens in (alignment.said[rows], alignment.heard[rows]))
    if len(said) * len(heard) > _MOST_REALIGNED_CELLS:
        return _split(alignment.operation[rows], is_false[rows])
    said_texts = np.array([alignment.reference.texts[token] for token in said.tolist()])
    heard_texts = np.array([alignment.hypothesis.texts[token] for token in heard.tolist()])
    is_same = said_texts[:, None] == heard_texts
    error = len(said) + 1  # A match earns 1, so matches only decide between equally few errors.
    pair_costs = np.where(alignment.are_far_apart(said[:, None], heard), 3 * error, error)
    pair_costs[is_same] = -1
    return _cheapest_operations(pair_costs, error)


def _split(operation: Array, is_false: Array) -> Array:
    """The insertions come first, so that they do not cut a dropped stretch into single words."""
    return np.concatenate([np.full(int(is_false.sum()), INSERTION), np.where(is_false, DELETION, operation)])


def _cheapest_operations(pair_costs: Array, error: int) -> Array:
    """Levenshtein's table, with a cost of its own for each pair. The libraries take only one cost for all."""
    said, heard = pair_costs.shape
    insertions = error * np.arange(heard + 1)
    costs = np.tile(insertions, (said + 1, 1))
    for row in range(said):
        best = costs[row] + error
        best[1:] = np.minimum(best[1:], costs[row, :-1] + pair_costs[row])
        costs[row + 1] = np.minimum.accumulate(best - insertions) + insertions
    operations = []
    while said or heard:
        if said and heard and costs[said, heard] == costs[said - 1, heard - 1] + pair_costs[said - 1, heard - 1]:
            said, heard = said - 1, heard - 1
            if pair_costs[said, heard] < 0:
                operations.append(CORRECT)
            else:
                operations.append(SUBSTITUTION)
        elif said and costs[said, heard] == costs[said - 1, heard] + error:
            said -= 1
            operations.append(DELETION)
        else:
            heard -= 1
            operations.append(INSERTION)
    return np.array(operations[::-1])
