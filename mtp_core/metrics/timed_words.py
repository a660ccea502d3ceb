"""The time-constrained distance, in which two words may pair only within a collar.

Write each word as two symbols, a mark that all words share and then the word. The longest common subsequence of two
such texts is the gain of their best alignment (see `words`): a substitution matches the mark, and a match both. That
holds whichever pairs are forbidden, and it can be computed with a few operations on bits for each word.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.tokens import Tokens

_SETTLED_BITS = 60


class TimedStream:
    """One hypothesis speaker's tokens and their midpoints, which self-overlap can put out of order."""

    def __init__(self, ids: Array, times: Array) -> None:
        self.ids, self.times = ids, times
        self._latest_so_far = np.maximum.accumulate(times)
        self._earliest_to_come = np.minimum.accumulate(times[::-1])[::-1]
        self._sorted_times = np.sort(times)
        self._bits_of: dict[int, int] = {}

    def window(self, opens: Array, closes: Array) -> tuple[Array, Array]:
        """For each open interval of time, the range of positions outside which no token lies in it."""
        first = self._latest_so_far.searchsorted(opens, "right")
        last = self._earliest_to_come.searchsorted(closes, "left")
        return first, last

    def gain(self, ids: Array, opens: Array, closes: Array) -> int:
        """The best gain with these reference tokens."""
        return self.gains(np.zeros(len(ids), np.int64), ids, opens, closes).get(0, 0)

    def gains(self, speakers: Array, ids: Array, opens: Array, closes: Array) -> dict[int, int]:
        """The best gain with each reference speaker who is ever near. The tokens are sorted by speaker."""
        times = self._sorted_times
        inside = times.searchsorted(closes, "left") - times.searchsorted(opens, "right")
        (near,) = (inside > 0).nonzero()
        speakers, opens, closes = speakers[near], opens[near], closes[near]
        first, last = self.window(opens, closes)
        gapped = [0] * len(near)
        for row in (last - first != inside[near]).nonzero()[0].tolist():
            gapped[row] = self._bits_within(first[row], last[row], opens[row], closes[row])
        # Each speaker is shifted to a separate range, so one running minimum serves them all.
        shift = speakers * len(times)
        floors = np.minimum.accumulate((first + shift)[::-1])[::-1] - shift
        rows = zip(ids[near].tolist(), *(2 * np.array([first, last, floors])).tolist(), gapped, strict=True)
        return {
            speaker: self._gain_of(islice(rows, count))
            for speaker, count in enumerate(np.bincount(speakers).tolist())
            if count
        }

    def _gain_of(self, rows: Iterable[tuple[int, ...]]) -> int:
        """A row has a word, its window, the lowest start of a window to come, and the window's bits if it has gaps."""
        bits_of = self._word_bits()
        # A zero bit is a symbol that the subsequence has used. Bits below `base` are final, and have been counted.
        free, base, gain = -1, 0, 0
        for word, low, high, floor, gapped in rows:
            if (settled := floor - base) > _SETTLED_BITS:
                gain += (~free & ((1 << settled) - 1)).bit_count()
                free, base = free >> settled, floor
            if gapped:
                allowed = gapped << (low - base)
            else:
                allowed = (1 << (high - base)) - (1 << (low - base))
            hits = free & (allowed // 3)  # 0b1111 // 3 is 0b0101: the marks.
            free = (free + hits) | (free - hits)
            if word in bits_of and (hits := allowed & (bits_of[word] >> base) & free):
                free = (free + hits) | (free - hits)
        return gain + (~free).bit_count()

    def _word_bits(self) -> dict[int, int]:
        if not self._bits_of:
            bits: dict[int, int] = defaultdict(int)
            for position, word in enumerate(self.ids.tolist()):
                bits[word] |= 2 << 2 * position
            self._bits_of = dict(bits)
        return self._bits_of

    def _bits_within(self, first: int, last: int, opens: float, closes: float) -> int:
        times = self.times[first:last]
        is_inside = ((opens < times) & (times < closes)).repeat(2)
        return int.from_bytes(np.packbits(is_inside, bitorder="little").tobytes(), "little")


def timed_streams(hypothesis: Tokens) -> list[TimedStream]:
    times = hypothesis.midpoints()
    return [TimedStream(hypothesis.ids[stream], times[stream]) for stream in hypothesis.streams]


def timed_stream_gains(reference: Tokens, hypothesis: Tokens, collar: int) -> Array:
    """The time-constrained gain of each reference speaker with each hypothesis speaker."""
    opens, closes = reference.intervals(collar)
    order = reference.speaker.argsort(kind="stable")
    tokens = reference.speaker[order], reference.ids[order], opens[order], closes[order]
    gains = np.zeros((len(reference.speech.labels), len(hypothesis.speech.labels)), np.int64)
    for column, stream in enumerate(timed_streams(hypothesis)):
        for row, gain in stream.gains(*tokens).items():
            gains[row, column] = gain
    return gains
