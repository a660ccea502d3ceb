"""The greedy ORC search's sweep where time plays no part, on bits (see `timed_words`).

All streams lie end to end in one integer, with two bits for each token, so one pass tries a segment on every stream.
A gap on each side of a stream stops the carries.
"""

from collections import defaultdict

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.orc_problem import OrcProblem

_FREE_BITS = np.array([[(byte >> shift & 3).bit_count() for shift in (0, 2, 4, 6)] for byte in range(256)], np.int8)
"""For each byte, how many bits of each of its four tokens are set."""


class _Streams:
    """A state has a zero bit for each symbol that the alignment so far has used."""

    def __init__(self, streams: list[list[int]]) -> None:
        self.masks: list[int] = []
        self._bits_of: dict[int, int] = defaultdict(int)
        self._size = 1
        for ids in streams:
            self.masks.append(((1 << 2 * len(ids)) - 1) << 2 * self._size)
            for position, token in enumerate(ids, self._size):
                self._bits_of[token] |= 2 << 2 * position
            self._size += len(ids) + 1
        self.unused = sum(self.masks)
        self._marks = self.unused // 3

    def after(self, free: int, segment: list[int]) -> int:
        """The state if every stream took the segment."""
        marks, unused, bits_of = self._marks, self.unused, self._bits_of
        for token in segment:
            hits = free & marks
            free = ((free + hits) | (free ^ hits)) & unused
            if token in bits_of:
                hits = free & bits_of[token]
                free = ((free + hits) | (free ^ hits)) & unused
        return free

    def with_stream(self, free: int, other: int, stream: int) -> int:
        """The state `free`, but with one stream as it is in `other`."""
        return free ^ ((free ^ other) & self.masks[stream])

    def free_bits(self, free: int) -> Array:
        """By position: 2 less the gain that the token adds."""
        packed = np.frombuffer(free.to_bytes(self._size // 4 + 1, "little"), np.uint8)
        return _FREE_BITS.take(packed, axis=0).ravel()[: self._size]


class UntimedSweep:
    def __init__(self, problem: OrcProblem) -> None:
        streams = [stream.ids.tolist() for stream in problem.streams]
        self._forward = _Streams(streams)
        self._backward = _Streams([ids[::-1] for ids in reversed(streams)])
        self._gaps = np.cumsum([0, *(len(ids) + 1 for ids in streams[:-1])])
        self._segments = [ids.tolist() for ids in np.split(problem.reference.ids, problem.edges[1:-1])]

    def __call__(self, choice: Array) -> Array:
        """Move each segment in turn to the stream where it gains most. On a tie it stays."""
        forward, backward = self._forward, self._backward
        chosen = choice.tolist()
        ahead, without = backward.unused, []
        for segment, stream in zip(reversed(self._segments), reversed(chosen), strict=True):
            without.append(ahead)
            # The backward streams are in reverse order.
            ahead = backward.with_stream(ahead, backward.after(ahead, segment[::-1]), -1 - stream)
        behind = forward.unused
        for index, segment in enumerate(self._segments):
            later = backward.free_bits(without.pop())[::-1]
            option = forward.after(behind, segment)
            benefits = self._best_splits(option, later) - self._best_splits(behind, later)
            if benefits.max() > benefits[chosen[index]]:
                chosen[index] = int(benefits.argmax())
            behind = forward.with_stream(behind, option, chosen[index])
        return np.array(chosen, choice.dtype)

    def _best_splits(self, behind: int, later: Array) -> Array:
        """By stream: the most that is gained by giving its first tokens to the earlier segments, not the later."""
        gained = (later - self._forward.free_bits(behind)).cumsum(dtype=np.int32)
        best: Array = np.maximum.reduceat(gained, self._gaps) - gained[self._gaps]
        return best
