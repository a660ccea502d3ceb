"""Noise, music and babble, added at an exact signal-to-noise ratio."""

import itertools
import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from mtp_core.audio.decoding import Samples, audio_error
from mtp_core.audio.files import is_synthetic
from mtp_core.audio.stress.inputs import Details, Scene
from mtp_core.audio.stress.track import Track, faded

_LOOP_S = 60
_LOWEST_NOISE_HZ = 50
_BABBLE_TALKERS = 6
_BABBLE_PIECE_S = (0.6, 1.6)
_BABBLE_SPEEDS = (0.8, 1.25)

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
# Each chord is the degree of the scale on which its triad stands: I-V-vi-IV, I-vi-IV-V, vi-IV-I-V and ii-V-I-vi.
_PROGRESSIONS = ((0, 4, 5, 3), (0, 5, 3, 4), (5, 3, 0, 4), (1, 4, 0, 5))
_TRIAD = (0, 2, 4)
_OCTAVE = len(_MAJOR_SCALE)
_EIGHTHS_IN_BAR = 8
_HARMONICS = 6


def add_noise(scene: Scene, snr_db: float) -> Details:
    if files := scene.materials.files.get("noise"):
        return _add_files(scene, snr_db, "noise", [files])
    return _add_loop(scene, snr_db, pink_noise(_loop_length(scene), scene.sample_rate, scene.rng), "pink noise")


def add_music(scene: Scene, snr_db: float) -> Details:
    if files := scene.materials.files.get("music"):
        return _add_files(scene, snr_db, "music", [files])
    return _add_loop(scene, snr_db, compose(_loop_length(scene), scene.sample_rate, scene.rng), "music")


def add_babble(scene: Scene, snr_db: float) -> Details:
    # The user may give the folder of the recordings, and a recording must not be heard twice.
    files = [file for file in scene.materials.files.get("babble", []) if not file.samefile(scene.recording.path)]
    if not files:
        return _add_loop(scene, snr_db, _reversed_babble(scene), f"{_BABBLE_TALKERS} voices of reversed speech")
    shuffled = [files[index] for index in scene.rng.permutation(len(files))]
    talkers = min(_BABBLE_TALKERS, len(files))
    return _add_files(scene, snr_db, "babble", [shuffled[first::talkers] for first in range(talkers)])


def add_at_snr(scene: Scene, added: Track, snr_db: float) -> None:
    """Mix in a track of the same length. Both powers are taken where the reference has speech."""
    speech = scene.speech
    added_power = added.power(speech)
    if added_power == 0:
        message = "the sound to be added is silent wherever this recording has speech; give other files or another seed"
        raise audio_error(scene.recording.path, "audio-silent", message)
    gain = math.sqrt(scene.track.power(speech) / added_power / 10 ** (snr_db / 10))
    scene.track = scene.track.plus(added, gain)


def _loop_length(scene: Scene) -> int:
    return min(scene.track.length, _LOOP_S * scene.sample_rate)


def _add_loop(scene: Scene, snr_db: float, loop: Samples, description: str) -> Details:
    add_at_snr(scene, Track(itertools.repeat(loop), scene.track.length), snr_db)
    return {"snr_db": snr_db, "generated": description}


def _add_files(scene: Scene, snr_db: float, kind: str, layers: list[list[Path]]) -> Details:
    """Each layer plays its files one after another. The layers sound at once, equally loud."""
    length, played = scene.track.length, set[Path]()
    added = Track(_playlist(scene, layers[0], played), length)
    if len(layers) > 1:
        first_power = added.power([(0, length)])
        for files in layers[1:]:
            layer = Track(_playlist(scene, files, played), length)
            if power := layer.power([(0, length)]):
                added = added.plus(layer, math.sqrt((first_power or power) / power))
    add_at_snr(scene, added, snr_db)
    scene.materials.used.update((kind, file) for file in played)
    scene.sources |= played
    scene.is_synthetic = scene.is_synthetic or any(map(is_synthetic, played))
    return {"snr_db": snr_db, "files": sorted(file.name for file in played)}


def _playlist(scene: Scene, files: list[Path], played: set[Path]) -> Iterator[Samples]:
    """The files in a random order, without end. A file longer than the recording starts at a random place."""
    for index in itertools.cycle(scene.rng.permutation(len(files))):
        sound = scene.materials.load(files[index])
        played.add(files[index])
        start = int(scene.rng.integers(max(1, sound.length - scene.track.length)))
        yield from sound.blocks([(start, sound.length)])


def pink_noise(length: int, sample_rate: int, rng: np.random.Generator) -> Samples:
    """At least `length` samples with equal power in each octave. Made from its spectrum, it loops without a seam."""
    size = 1 << max(length, sample_rate).bit_length()
    frequencies = np.fft.rfftfreq(size, 1 / sample_rate).astype(np.float32)
    spectrum = rng.standard_normal(2 * len(frequencies), np.float32).view(np.complex64)
    spectrum /= np.sqrt(np.maximum(frequencies, _LOWEST_NOISE_HZ))
    # Rumble that no recogniser hears would use up the power that the ratio allows.
    spectrum[frequencies < _LOWEST_NOISE_HZ] = 0
    return np.fft.irfft(spectrum, size).astype(np.float32)


def _reversed_babble(scene: Scene) -> Samples:
    """Pieces of the recording's speech, played backwards so that no word survives, at a pitch for each voice."""
    rate, rng, speech = scene.sample_rate, scene.rng, scene.speech
    clean = scene.materials.load(scene.recording.path)
    lengths = np.array([end - start for start, end in speech])
    shares = lengths / lengths.sum()
    # Pieces are brought to one level, but a pause is not raised to the level of speech.
    least_power = clean.power(speech) / 10
    babble = np.zeros(_loop_length(scene), np.float32)
    for speed in np.geomspace(*_BABBLE_SPEEDS, _BABBLE_TALKERS):
        position = 0
        while position < len(babble):
            first, last = speech[rng.choice(len(speech), p=shares)]
            size = min(last - first, round(rng.uniform(*_BABBLE_PIECE_S) * rate))
            start = int(rng.integers(first, last - size + 1))
            backwards = np.arange(size - 1, -0.5, -speed)
            piece = np.interp(backwards, np.arange(size), clean.read(start, start + size)).astype(np.float32)
            piece /= math.sqrt(max(float(np.square(piece).mean()), least_power))
            babble[position : position + len(piece)] += faded(piece, rate // 50)[: len(babble) - position]
            position += len(piece)
    return babble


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
