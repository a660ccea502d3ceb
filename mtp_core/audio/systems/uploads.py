"""Fitting a recording to a service's limits, with no loss: as it is, as FLAC, or in parts that are cut at pauses."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mtp_core.audio.files import audio_blocks, write_blocks
from mtp_core.base.errors import UsageError

_FLAC_SUBTYPES = ("PCM_16", "PCM_24")
_DECODED_RATE = 48_000
_BLOCK = 2**17
_STEPS_PER_S = 100
_PAUSE_STEPS = 50
_WIDEST_SEARCH_S = 120


@dataclass(frozen=True)
class Part:
    """Some frames of a file that FLAC can hold exactly."""

    file: Path
    rate: int
    start: int
    end: int

    @property
    def start_s(self) -> float:
        return self.start / self.rate

    @property
    def seconds(self) -> float:
        return (self.end - self.start) / self.rate

    def write_flac(self, target: Path) -> None:
        import soundfile

        try:
            with (
                self.file.open("rb") as source,
                soundfile.SoundFile(source) as sound,
                soundfile.SoundFile(bytes(target), "w", self.rate, sound.channels, sound.subtype) as flac,
            ):
                sound.seek(self.start)
                for block in sound.blocks(_BLOCK, frames=self.end - self.start, dtype="int32"):
                    flac.write(block)
        except soundfile.LibsndfileError as error:
            raise UsageError(f"{target} cannot be written; is the disk full? {error.error_string}") from None

    def halves(self) -> tuple["Part", "Part"]:
        """Cut in the quietest half second near the middle."""
        import soundfile

        step = self.rate // _STEPS_PER_S
        searched = int(min(self.seconds / 4, _WIDEST_SEARCH_S) * _STEPS_PER_S) * step
        first = (self.start + self.end - searched) // 2
        with self.file.open("rb") as source, soundfile.SoundFile(source) as sound:
            sound.seek(first)
            energies = [np.square(block).sum() for block in sound.blocks(step, frames=searched)]
        pauses = np.convolve(energies, np.ones(_PAUSE_STEPS), "valid")
        cut = first + (int(pauses.argmin()) + _PAUSE_STEPS // 2) * step
        return replace(self, end=cut), replace(self, start=cut)


def whole_part(audio: Path, scratch: Path) -> Part:
    """A suite's own audio is 16-bit PCM. Any other, such as MP3, is decoded into `scratch` first."""
    import soundfile

    try:
        with audio.open("rb") as source, soundfile.SoundFile(source) as sound:
            if sound.subtype in _FLAC_SUBTYPES:
                return Part(audio, sound.samplerate, 0, sound.frames)
    except soundfile.LibsndfileError:
        pass
    write_blocks(decoded := scratch / "decoded.flac", audio_blocks(audio, _DECODED_RATE), _DECODED_RATE)
    return whole_part(decoded, scratch)
