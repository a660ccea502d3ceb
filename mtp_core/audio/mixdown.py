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
        self._ones = np.ones(2 * self._window, np.float32)
        self._fade = np.linspace(-1, 1, round(_FADE_S * sample_rate), dtype=np.float32)

    @np.errstate(invalid="ignore", over="ignore")  # The reader refuses a mix that is not finite.
    def mixed(self, channels: NDArray[np.float32]) -> NDArray[np.float32]:
        """The next block, which has a row for each channel."""
        if len(channels) == 1:
            return channels.ravel()
        mono = np.array(channels[0])
        windows = max(1, len(mono) // self._window)
        for index in range(1, len(channels)):
            channel = np.array(channels[index])
            for window in zip(np.array_split(channel, windows), np.array_split(mono, windows), strict=True):
                self._align(index, *window)
            mono += channel
        mono /= np.float32(len(channels))
        return mono

    def _align(self, index: int, channel: NDArray[np.float32], others: NDArray[np.float32]) -> None:
        if self._signs[index] < 0:
            channel *= -1
        count = len(channel)
        if count < self._window / 2:
            return  # In so few samples, two talkers can be opposite by chance.
        # Powers without the means, since an offset is no sound. Dot products are several times faster than `var`.
        own_mean, others_mean = (float(samples @ self._ones[:count]) / count for samples in (channel, others))
        apart = float(channel @ channel + others @ others) / count - own_mean**2 - others_mean**2
        together = 2 * (float(channel @ others) / count - own_mean * others_mean)
        if apart - together > _CANCELLED * (apart + together) and apart > _QUIETEST_POWER:
            self._signs[index] *= -1
            self.has_inverted = True
            channel[: len(self._fade)] *= self._fade
            channel *= -1
