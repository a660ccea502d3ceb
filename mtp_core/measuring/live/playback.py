"""When a product's own speech could be heard, if it is played in order as it arrives."""

import base64
from dataclasses import dataclass

import numpy as np

from mtp_core.measuring.live.screen import Moment

_RATE = 16_000
_FRAME = _RATE // 100
_AUDIBLE = 0.01 * 2**15
"""The least root mean square of a frame, as in Coval's benchmark."""
_LONGEST_PAUSE_S = 0.5


@dataclass
class Reply:
    start: float
    end: float
    """Its first and its last audible sample."""
    sent: Moment
    is_stopped: bool = False


class Playback:
    def __init__(self) -> None:
        self._sounds: list[Reply] = []
        self._busy_until = 0.0
        self._odd_byte = b""

    def play(self, pcm: str, moment: Moment) -> None:
        """Raises ValueError unless it is base64."""
        data = self._odd_byte + base64.b64decode("".join(pcm.split()), validate=True)
        self._odd_byte = data[len(data) // 2 * 2 :]
        samples = np.frombuffer(data, "<i2", len(data) // 2).astype(np.int64)
        if not len(samples):
            return
        start = max(self._busy_until, moment.time)
        self._busy_until = start + len(samples) / _RATE
        edges = np.append(np.arange(0, len(samples), _FRAME), len(samples))
        is_audible = np.add.reduceat(samples**2, edges[:-1]) > _AUDIBLE**2 * np.diff(edges)
        changes = edges[np.flatnonzero(np.diff(is_audible, prepend=False, append=False))] / _RATE + start
        for first, last in changes.reshape(-1, 2).tolist():
            if self._sounds and first - self._sounds[-1].end < _FRAME / _RATE and not self._sounds[-1].is_stopped:
                self._sounds[-1].end = last
            else:
                self._sounds.append(Reply(first, last, moment))

    def stop(self, time: float) -> None:
        while self._sounds and self._sounds[-1].start >= time:
            self._sounds.pop()
        if self._sounds and time < self._busy_until and time - self._sounds[-1].end < _LONGEST_PAUSE_S:
            self._sounds[-1].end = min(self._sounds[-1].end, time)
            self._sounds[-1].is_stopped = True
        self._busy_until, self._odd_byte = min(self._busy_until, time), b""

    def replies(self) -> list[Reply]:
        """A reply goes on through short pauses."""
        replies: list[Reply] = []
        for sound in self._sounds:
            if replies and sound.start - replies[-1].end < _LONGEST_PAUSE_S:
                replies[-1].end, replies[-1].is_stopped = sound.end, sound.is_stopped
            else:
                replies.append(Reply(sound.start, sound.end, sound.sent, sound.is_stopped))
        return replies
