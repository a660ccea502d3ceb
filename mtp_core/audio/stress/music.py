"""A simple band: chords, a bass, a tune and drums, in a random key and tempo."""

from functools import cache

import numpy as np

from mtp_core.audio.files import Samples
from mtp_core.audio.stress.track import faded

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
# Each chord is the degree of the scale on which its triad stands: I-V-vi-IV, I-vi-IV-V, vi-IV-I-V and ii-V-I-vi.
_PROGRESSIONS = ((0, 4, 5, 3), (0, 5, 3, 4), (5, 3, 0, 4), (1, 4, 0, 5))
_TRIAD = (0, 2, 4)
_OCTAVE = len(_MAJOR_SCALE)
_EIGHTHS_IN_BAR = 8
_HARMONICS = 6


def compose(length: int, sample_rate: int, rng: np.random.Generator) -> Samples:
    """`length` samples of music in four-four time."""
    beats_per_minute = int(rng.integers(90, 131))
    eighth = round(sample_rate * 30 / beats_per_minute)
    tonic_hz = 220 * 2 ** (int(rng.integers(-5, 4)) / 12)
    chords = _PROGRESSIONS[rng.integers(len(_PROGRESSIONS))]
    kick, snare, hi_hat = _drums(sample_rate, rng)
    music = np.zeros(length, np.float32)

    @cache
    def note(degree: int, eighths: int) -> Samples:
        octave, step = divmod(degree, _OCTAVE)
        return _plucked(tonic_hz * 2 ** (octave + _MAJOR_SCALE[step] / 12), eighths * eighth, sample_rate)

    def play(sound: Samples, start: int, level: float) -> None:
        music[start : start + len(sound)] += level * sound[: length - start]

    for count, start in enumerate(range(0, length, eighth)):
        bar, place = divmod(count, _EIGHTHS_IN_BAR)
        root = chords[bar % len(chords)]
        play(hi_hat, start, 0.15)
        if place % 4 == 0:
            play(kick, start, 0.8)
            for interval in _TRIAD:
                play(note(root + interval, 4), start, 0.4)
        if place % 4 == 2:
            play(snare, start, 0.5)
        if place % 2 == 0:
            play(note(root - _OCTAVE, 2), start, 0.5)
        if rng.random() < 0.7:
            play(note(root + _OCTAVE + _TRIAD[rng.integers(len(_TRIAD))], 2), start, 0.5)
    return music


def _plucked(frequency_hz: float, length: int, sample_rate: int) -> Samples:
    """A note whose higher harmonics are weaker and fade sooner, as a string's do."""
    time = np.arange(length, dtype=np.float32) / sample_rate
    sound = np.zeros(length, np.float32)
    for harmonic in range(1, _HARMONICS + 1):
        if harmonic * frequency_hz < sample_rate / 2:
            sound += np.sin(2 * np.pi * harmonic * frequency_hz * time) * np.exp(-(1 + harmonic) * time) / harmonic
    return faded(sound, sample_rate // 200)


def _drums(sample_rate: int, rng: np.random.Generator) -> tuple[Samples, Samples, Samples]:
    time = np.arange(sample_rate // 5, dtype=np.float32) / sample_rate
    hiss = rng.standard_normal(len(time) + 1, np.float32)
    kick = np.sin(2 * np.pi * (55 * time + 2 * (1 - np.exp(-40 * time)))) * np.exp(-22 * time)
    snare = (hiss[1:] + np.sin(2 * np.pi * 190 * time)) * np.exp(-28 * time)
    hi_hat = np.diff(hiss) * np.exp(-70 * time)
    return kick, snare, hi_hat
