"""Sound of any length in little memory, and the block-wise operations on it."""

import math
import os
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from io import BufferedRandom
from tempfile import TemporaryFile
from typing import TypeAlias

import numpy as np

from mtp_core.audio.decoding import Samples
from mtp_core.audio.files import FULL_SCALE

Stretch: TypeAlias = tuple[int, int]
"""The first sample, and the one after the last."""

_BLOCK = 2**16
_MOST_IN_MEMORY = 2**24
"""64 MB, or 17 minutes at 16 kHz."""


class Track:
    """Mono samples that never change. A short track keeps its blocks, and a long one lives in a temporary file."""

    def __init__(self, blocks: Iterable[Samples], length: int | None = None) -> None:
        """With a `length`, the blocks are cut or padded with silence to that many samples."""
        self._kept: list[Samples] = []
        self._starts: list[int] = []
        self._file: BufferedRandom | None = None
        self.length = 0
        self.peak = 0.0
        """The largest sample, as a share of what 16 bits hold."""
        for block in blocks:
            if length is not None:
                block = block[: length - self.length]
            if len(block):
                self._append(np.ascontiguousarray(block, np.float32))
            if self.length == length:
                break
        self.length = length or self.length

    def _append(self, block: Samples) -> None:
        self._kept.append(block)
        self._starts.append(self.length)
        self.length += len(block)
        self.peak = max(self.peak, float(block.max()) / FULL_SCALE, -float(block.min()))
        if self.length > _MOST_IN_MEMORY:
            if self._file is None:
                self._file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            for kept in self._kept:
                if kept.any():
                    self._file.write(kept.data)
                else:
                    self._file.seek(kept.nbytes, os.SEEK_CUR)  # A hole reads as silence, and takes no space.
            self._kept, self._starts = [], []

    def read(self, start: int, end: int) -> Samples:
        """The samples from `start` to `end`, with silence where there are none. They must not be changed."""
        index = max(0, bisect_right(self._starts, start) - 1)
        if self._kept and start >= 0 and end <= self._starts[index] + len(self._kept[index]):
            return self._kept[index][start - self._starts[index] : end - self._starts[index]]
        samples = np.zeros(end - start, np.float32)
        if self._file is not None:
            self._file.seek(max(0, start) * samples.itemsize)
            self._file.readinto(samples[max(0, -start) :].data)
        for overlapping in range(index, bisect_left(self._starts, end)):
            offset = self._starts[overlapping] - start
            part = self._kept[overlapping][max(0, -offset) : len(samples) - offset]
            samples[max(0, offset) :][: len(part)] = part
        return samples

    def blocks(self, stretches: Iterable[Stretch] | None = None) -> Iterator[Samples]:
        """The whole track, or the given stretches of it."""
        if stretches is None:
            stretches = [(0, self.length)]
        for start, end in stretches:
            for position in range(start, end, _BLOCK):
                yield self.read(position, min(position + _BLOCK, end))

    def power(self, stretches: list[Stretch]) -> float:
        """The mean square over the stretches."""
        energy = math.fsum(float(np.square(block).sum()) for block in self.blocks(stretches))
        return energy / sum(end - start for start, end in stretches)

    def scaled(self, factor: float) -> "Track":
        return Track(block * np.float32(factor) for block in self.blocks())

    def plus(self, other: "Track", gain: float) -> "Track":
        """The sum with another track of the same length."""
        pairs = zip(self.blocks(), other.blocks(), strict=True)
        return Track(block + added * np.float32(gain) for block, added in pairs)

    def convolved(self, response: Samples, delay: int) -> "Track":
        """The track through a filter, moved `delay` samples earlier."""
        return Track(self._convolved_blocks(response, delay), self.length)

    def _convolved_blocks(self, response: Samples, delay: int) -> Iterator[Samples]:
        # Overlap-save, since scipy's convolutions need the whole signal in memory.
        history = len(response) - 1
        size = max(_BLOCK, 1 << (2 * len(response)).bit_length())
        spectrum = np.fft.rfft(response, size)
        for start in range(delay - history, self.length + delay - history, size - history):
            filtered = np.fft.irfft(np.fft.rfft(self.read(start, start + size)) * spectrum, size)
            yield filtered[history:].astype(np.float32)


def merged(stretches: Iterable[Stretch], longest_gap: int = 0) -> list[Stretch]:
    """The stretches in order, joined where they overlap or nearly touch. Empty ones are dropped."""
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if end <= start:
            continue
        if joined and start <= joined[-1][1] + longest_gap:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def faded(samples: Samples, ramp_length: int) -> Samples:
    """The samples with both ends ramped in place, so that a cut does not click."""
    ramp = np.linspace(0, 1, min(ramp_length, len(samples) // 2), dtype=np.float32)
    samples[: len(ramp)] *= ramp
    samples[len(samples) - len(ramp) :] *= ramp[::-1]
    return samples
