"""The exact ORC search.

The state between two segments is a table with an axis for each stream: the best gain so far that uses no more than so
many of its tokens. An axis needs only the positions that both an earlier and a later segment can reach, so under a
collar the table spans a few seconds of speech, and most streams have no axis at all.
"""

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.orc_problem import OrcProblem, advance

MOST_CELLS = 50_000_000
MOST_STEPS = 4_000_000_000

_MOST_AXES = 60  # numpy allows 64.


class ExactSearch:
    def __init__(self, problem: OrcProblem) -> None:
        self._problem = problem
        self._is_near = problem.first < problem.last
        lengths = np.array([[len(stream.ids)] for stream in problem.streams])
        reached_later = np.hstack([np.where(self._is_near, problem.first, lengths), lengths])
        reached_before = np.hstack([0 * lengths, np.where(self._is_near, problem.last, 0)])
        # By stream, and for the state before each segment: the positions that its axis runs from and to.
        self._low = np.minimum.accumulate(reached_later[:, ::-1], axis=1)[:, ::-1]
        self._high = np.maximum(np.maximum.accumulate(reached_before, axis=1), self._low)

    def is_affordable(self) -> bool:
        low, high, problem = self._low, self._high, self._problem
        sizes = high - low + 1
        if ((sizes[:, :-1] > 1) | self._is_near).sum(axis=0).max() > _MOST_AXES:
            return False
        kept = np.maximum(high[:, :-1] - low[:, 1:], 0) + 1.0
        with np.errstate(over="ignore"):
            worked = (
                kept.prod(axis=0) / kept * (np.maximum(problem.last, high[:, :-1]) - low[:, :-1] + 1) * self._is_near
            )
            states = sizes.astype(float).prod(axis=0)
            steps = (worked.sum(axis=0) * np.diff(problem.edges) + states[1:] * self._is_near.sum(axis=0)).sum()
        return bool(max(worked.max(), states.max()) <= MOST_CELLS and steps <= MOST_STEPS)

    def gain(self) -> int:
        table, axes = np.zeros((), self._problem.dtype), list[int]()
        for segment in np.flatnonzero(self._is_near.any(axis=0)).tolist():
            near = np.flatnonzero(self._is_near[:, segment]).tolist()
            axes = axes + [stream for stream in near if stream not in axes]
            table = table.reshape(table.shape + (1,) * (len(axes) - table.ndim))
            best = self._after(table, axes, segment, near[0])
            for stream in near[1:]:
                best = np.maximum(best, self._after(table, axes, segment, stream))
            axes = [stream for stream, size in zip(axes, best.shape, strict=True) if size > 1]
            table = best.squeeze()
        return int(table)

    def _after(self, table: Array, axes: list[int], segment: int, stream: int) -> Array:
        """The next state if the segment goes to this stream."""
        low, next_low, next_high = (
            edge[axes].tolist()
            for edge in (self._low[:, segment], self._low[:, segment + 1], self._high[:, segment + 1])
        )
        axis = axes.index(stream)
        passed = [
            slice(min(new - old, size - 1), None) for old, new, size in zip(low, next_low, table.shape, strict=True)
        ]
        first, last = int(self._problem.first[stream, segment]), int(self._problem.last[stream, segment])
        top = max(last, low[axis] + table.shape[axis] - 1)
        passed[axis] = slice(None)
        # Past an axis's end the gain stays as it is, which is what `clip` gives.
        work = table[tuple(passed)].swapaxes(0, axis).take(np.arange(top - low[axis] + 1), axis=0, mode="clip")
        reach = work[first - low[axis] :]
        columns = reach.reshape(len(reach), -1)
        if columns.shape[1] == 1:
            columns = columns[:, 0]
        advance(columns, self._problem.gain_rows(segment, stream, first, top))
        work = work[min(next_low[axis], top) - low[axis] :].swapaxes(0, axis)
        for index, (start, stop) in enumerate(zip(next_low, next_high, strict=True)):
            if work.shape[index] != stop - start + 1:
                work = work.take(np.arange(stop - start + 1), axis=index, mode="clip")
        return work
