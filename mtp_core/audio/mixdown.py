"""From several channels to one, without losing sound that two channels carry with opposite signs."""

import numpy as np
from numpy.typing import NDArray

_WINDOW_S = 0.5
_FADE_S = 0.01
_CANCELLED = 4
"""A channel is inverted where that makes the mix 6 dB louder. Spaced microphones stay well below it."""
_QUIETEST_POWER = 1e-7
"""-70 dB of full scale. In near silence, the channels' hum and offsets would decide."""


class Mixdown:
    """The mean of the channels. A channel that was inverted stays so, until that in turn cancels sound."""

    def __init__(self, channels: int, sample_rate: int) -> None:
        self._window = round(_WINDOW_S * sample_rate)
        self.has_inverted = False
        self._signs = np.ones(channels, np.float32)
        self._fade = np.linspace(0, 1, round(_FADE_S * sample_rate), dtype=np.float32)

    def mixed(self, channels: NDArray[np.float32]) -> NDArray[np.float32]:
        """The next block, which has a row for each channel."""
        mono: NDArray[np.float32] = channels[0]
        if len(channels) == 1:
            return mono
        for index in range(1, len(channels)):
            channel = np.array(channels[index])
            for start in range(0, len(channel), self._window):
                self._align(index, channel[start : start + self._window], mono[start : start + self._window])
            mono = mono + channel
        return mono / np.float32(len(channels))

    def _align(self, index: int, channel: NDArray[np.float32], others: NDArray[np.float32]) -> None:
        if self._signs[index] < 0:
            channel *= -1
        shared = float(channel @ others)
        if shared >= 0:
            return
        apart = float(channel.var() + others.var())
        # Without the means, since opposite offsets are no sound.
        together = 2 * (shared / len(channel) - float(channel.mean() * others.mean()))
        if apart - together > _CANCELLED * (apart + together) and apart > _QUIETEST_POWER:
            self._signs[index] *= -1
            self.has_inverted = True
            fade = self._fade[: len(channel)]
            channel[: len(fade)] *= 2 * fade - 1
            channel *= -1
