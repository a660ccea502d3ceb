"""Music and everyday noises, for the stretches in which nobody speaks."""

from collections.abc import Callable

import numpy as np

from mtp_core.audio.decoding import Samples
from mtp_core.audio.stress.mixing import compose, pink_noise
from mtp_core.audio.stress.track import faded
from mtp_core.audio.synth.voices import SAMPLE_RATE, SPEECH_LEVEL

# Half the amplitude of speech is 6 dB below it.
_LEVEL = SPEECH_LEVEL / 2
_TELEPHONE_HZ = (300, 3400)


def background(name: str, length: int, seed: int) -> Samples:
    """`length` samples of the sound of that name."""
    if name == "silence":
        return np.zeros(length, np.float32)
    sound = _SOUNDS[name](length, np.random.default_rng(seed)).astype(np.float32)
    return faded(sound * np.float32(_LEVEL / np.sqrt(np.square(sound).mean())), SAMPLE_RATE // 20)


def _music(length: int, rng: np.random.Generator) -> Samples:
    return compose(length, SAMPLE_RATE, rng)


def _hold_music(length: int, rng: np.random.Generator) -> Samples:
    """Music in the telephone band."""
    spectrum = np.fft.rfft(_music(length, rng))
    frequencies = np.fft.rfftfreq(length, 1 / SAMPLE_RATE)
    lowest, highest = _TELEPHONE_HZ
    spectrum[(frequencies < lowest) | (frequencies > highest)] = 0
    return np.fft.irfft(spectrum, length).astype(np.float32)


def _fan(length: int, rng: np.random.Generator) -> Samples:
    """Steady noise with a motor's hum."""
    noise = pink_noise(length, SAMPLE_RATE, rng)[:length]
    hum = np.sin(2 * np.pi * rng.uniform(90, 130) * np.arange(length) / SAMPLE_RATE)
    noise += noise.std() * hum
    return noise


def _street(length: int, rng: np.random.Generator) -> Samples:
    """Noise that swells as each car passes."""
    time = np.arange(length) / SAMPLE_RATE
    loudness = np.ones(length, np.float32)
    for passing_s in rng.uniform(0, time[-1], 1 + int(time[-1] / 4)):
        loudness += 4 / (1 + np.square(time - passing_s))
    return pink_noise(length, SAMPLE_RATE, rng)[:length] * loudness


def _keyboard(length: int, rng: np.random.Generator) -> Samples:
    """Clicks at a typist's uneven pace."""
    decay = np.exp(-120 * np.arange(SAMPLE_RATE // 25) / SAMPLE_RATE)
    sound = np.zeros(length, np.float32)
    start = 0
    while start + len(decay) < length:
        sound[start : start + len(decay)] = rng.uniform(0.5, 1) * rng.standard_normal(len(decay)) * decay
        start += round((0.06 + rng.exponential(0.1)) * SAMPLE_RATE)
    return sound


_SOUNDS: dict[str, Callable[[int, np.random.Generator], Samples]] = {
    "music": _music,
    "hold music": _hold_music,
    "fan noise": _fan,
    "street noise": _street,
    "keyboard noise": _keyboard,
}
