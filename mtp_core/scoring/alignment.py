"""The alignment behind WER as data: one row for each aligned word."""

from functools import cached_property

import numpy as np
import polars as pl

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.operations import CORRECT, DELETION, INSERTION, OPERATIONS
from mtp_core.scoring.aligned_side import AlignedSide
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.word_times import NO_TIMING, TIMINGS, RowTimes, row_times
from mtp_core.transcripts.times import SECOND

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
        sources: dict[str, tuple[list[str] | list[str | None] | list[int] | Array, Array]] = {
            "recording": ([self.pair.recording], np.zeros_like(self.operation)),
            "operation": (list(OPERATIONS), self.operation),
            "reference_speaker": (self.reference.speakers, self.last_said),
            "hypothesis_speaker": (self.hypothesis.speakers, self.heard),
            "start_s": ((times[:, 0] / SECOND).round(3), timed_rows),
            "end_s": ((times[:, 1] / SECOND).round(3), timed_rows),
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
            columns.append(pl.Series(name, values, dtype).extend_constant(None, 1).gather(indexes))
        return pl.DataFrame(columns)


def _positions(has_word: Array) -> Array:
    return np.where(has_word, has_word.cumsum() - 1, -1)
