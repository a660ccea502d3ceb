"""What the exact and the greedy ORC search share: which reference tokens can pair with which of each stream."""

from collections.abc import Iterator

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.timed_words import timed_streams
from mtp_core.metrics.tokens import Tokens
from mtp_core.metrics.words import alignment_gain

_CELLS_AT_ONCE = 2**20


class OrcProblem:
    """Each reference segment goes to one hypothesis stream. With a collar of None, time plays no part."""

    def __init__(self, reference: Tokens, hypothesis: Tokens, collar: int | None) -> None:
        self.reference, self.hypothesis, self.is_timed = reference, hypothesis, collar is not None
        starts = np.flatnonzero(np.diff(reference.segment, prepend=-1))
        self.edges: Array = np.append(starts, len(reference))
        """Where each segment that has tokens starts, and where the last one ends."""
        self.streams = timed_streams(hypothesis)
        self.dtype: type[np.signedinteger] = np.int16 if 2 * len(reference) < 2**15 else np.int32
        if collar is None:
            self._opens: Array = np.full(len(reference), -np.inf)
            self._closes: Array = np.full(len(reference), np.inf)
        else:
            self._opens, self._closes = reference.intervals(collar)
        spans = np.minimum.reduceat(self._opens, starts), np.maximum.reduceat(self._closes, starts)
        windows = np.array([stream.window(*spans) for stream in self.streams])
        self.first: Array = windows[:, 0]
        self.last: Array = windows[:, 1]
        """By stream and segment: the range of the stream's tokens that the segment can reach."""

    def gain_rows(self, segment: int, stream: int, first: int, last: int, step: int = 1) -> Iterator[Array]:
        """For each token of the segment, its gain with each token of the stream from `first` to `last`."""
        ids, times = self.streams[stream].ids[first:last], self.streams[stream].times[first:last]
        stop, height = self.edges[segment + 1], max(_CELLS_AT_ONCE // (last - first), 1)
        for start in range(self.edges[segment], stop, height)[::step]:
            rows = slice(start, min(start + height, stop))
            gains = (self.reference.ids[rows, None] == ids).astype(self.dtype) + 1
            if self.is_timed:
                gains *= (self._opens[rows, None] < times) & (times < self._closes[rows, None])
            yield from gains[::step, ::step]

    def gain_of(self, choice: Array) -> int:
        """The gain when each segment goes to the stream that `choice` names."""
        destination = choice.repeat(np.diff(self.edges))
        gain = 0
        for index, (stream, positions) in enumerate(zip(self.streams, self.hypothesis.streams, strict=True)):
            assigned = np.flatnonzero(destination == index)
            if self.is_timed:
                gain += stream.gain(self.reference.ids[assigned], self._opens[assigned], self._closes[assigned])
            else:
                gain += alignment_gain(self.reference.codes(assigned), self.hypothesis.codes(positions))
        return gain


def advance(best: Array, gain_rows: Iterator[Array]) -> None:
    """Take in more reference tokens. `best[j]` is the best gain that uses no more than `j` tokens of the stream."""
    before, after = best[:-1], best[1:]
    for gains in gain_rows:
        if best.ndim > 1:
            gains = gains[:, None]
        np.maximum(after, before + gains, out=after)
        np.maximum.accumulate(best, out=best)
