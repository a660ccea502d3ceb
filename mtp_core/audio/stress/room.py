"""A distant microphone: a simulated room, or the user's impulse responses."""

import math
from dataclasses import dataclass

import numpy as np

from mtp_core.audio.decoding import Samples, audio_error
from mtp_core.audio.stress.inputs import Details, Scene

_SPEED_OF_SOUND = 343
_SMALLEST_ROOM_M, _LARGEST_ROOM_M = (6, 5, 2.8), (9, 7, 3.4)
_MEETING_ROOM_RT60_S = 0.5
_DISTANCE_M = 2.0
_HEIGHT_M = 1.2
# A talker who faces the microphone sends it this many times the power that goes in the average direction.
_DIRECTIVITY = 2.5
_EARLY_S = 0.05
_EARLY_ORDER = 8
_TUNING_ROUNDS = 8
_LONGEST_RESPONSE_S = 20


@dataclass(frozen=True)
class _Layout:
    size: list[float]
    talker: list[float]
    microphone: list[float]


def simulate_room(scene: Scene, rt60_s: float) -> Details:
    layout = _random_layout(rt60_s, scene.rng)
    diffuse = scene.rng.standard_normal(round(1.2 * rt60_s * scene.sample_rate))
    # Eyring's formula is only close, so the walls are tuned until the response measures what was asked.
    aim_s, attempts = rt60_s, []
    for _ in range(_TUNING_ROUNDS):
        response = _response(layout, aim_s, diffuse, scene.sample_rate)
        measured_s = _rt60_of(response, scene.sample_rate) or aim_s / 2
        attempts.append((abs(measured_s / rt60_s - 1), response))
        if attempts[-1][0] < 0.02:
            break
        aim_s *= math.sqrt(rt60_s / measured_s)
    _, response = min(attempts, key=lambda attempt: attempt[0])
    return _reverberate(scene, response, 0) | {"room_m": layout.size, "distance_m": _DISTANCE_M}


def apply_response(scene: Scene) -> Details:
    files = scene.materials.files["room"]
    file = files[scene.rng.integers(len(files))]
    sound = scene.materials.load(file)
    if sound.length > _LONGEST_RESPONSE_S * scene.sample_rate:
        raise audio_error(file, "input-limit", f"lasts over {_LONGEST_RESPONSE_S} s, so it is no impulse response")
    scene.materials.used.add(("room", file))
    scene.sources.add(file)
    response = sound.read(0, sound.length)
    # The direct sound is the first strong peak; a reflection can be stronger still.
    delay = int(np.argmax(np.abs(response) >= np.abs(response).max() / 2))
    return _reverberate(scene, response, delay) | {"files": [file.name]}


def _reverberate(scene: Scene, response: Samples, delay: int) -> Details:
    """Convolve, and keep the level of the speech."""
    speech, wet = scene.speech, scene.track.convolved(response, delay)
    scene.track = wet.scaled(math.sqrt(scene.track.power(speech) / wet.power(speech)))
    return {"measured_rt60_s": _rt60_of(response[delay:], scene.sample_rate)}


def _random_layout(rt60_s: float, rng: np.random.Generator) -> _Layout:
    # Longer reverberation comes from a larger room, not from walls that absorb nothing.
    growth = max(1, rt60_s / _MEETING_ROOM_RT60_S) ** (1 / 3)
    size = (growth * rng.uniform(_SMALLEST_ROOM_M, _LARGEST_ROOM_M)).round(2)
    middle = size[:2] / 2 + rng.uniform(-0.7, 0.7, 2)
    angle = rng.uniform(0, 2 * np.pi)
    half_way = _DISTANCE_M / 2 * np.array([np.cos(angle), np.sin(angle)])
    return _Layout(size.tolist(), [*(middle + half_way), _HEIGHT_M], [*(middle - half_way), _HEIGHT_M])


def _response(layout: _Layout, rt60_s: float, diffuse: np.ndarray, sample_rate: int) -> Samples:
    """The direct sound at sample 0, early reflections from image sources, and then a diffuse tail.

    Image sources alone would take seconds for a long tail, and decay more slowly than a real room does.
    """
    import pyroomacoustics

    length, width, height = layout.size
    volume, surface = length * width * height, 2 * (length * width + length * height + width * height)
    absorption = 1 - math.exp(-0.161 * volume / (surface * rt60_s))
    room = pyroomacoustics.ShoeBox(layout.size, materials=pyroomacoustics.Material(absorption), max_order=_EARLY_ORDER)
    room.add_source(layout.talker).add_microphone(layout.microphone).image_source_model()
    source = room.sources[0]
    paths_m = np.linalg.norm(source.images.T - layout.microphone, axis=1)
    arrivals = np.rint((paths_m - _DISTANCE_M) / _SPEED_OF_SOUND * sample_rate).astype(int)

    time = np.arange(len(diffuse)) / sample_rate + _DISTANCE_M / _SPEED_OF_SOUND
    response = diffuse * math.sqrt(4 * math.pi * _SPEED_OF_SOUND / volume / sample_rate) * 10 ** (-3 * time / rt60_s)
    early_end = round(_EARLY_S * sample_rate)
    early = np.bincount(arrivals, source.damping[0] / paths_m, minlength=early_end)[:early_end]
    # Reflections that all have one sign would add up to a boom at the lowest frequencies.
    response[:early_end] = early * np.sign(diffuse[:early_end])
    response[0] = math.sqrt(_DIRECTIVITY) / _DISTANCE_M
    return np.asarray(response, np.float32)


def _rt60_of(response: Samples, sample_rate: int) -> float | None:
    """T20 of ISO 3382: the slope of Schroeder's decay curve from -5 to -25 dB. None if there is no such decay."""
    remaining = np.cumsum(np.square(response[::-1], dtype=np.float64))[::-1]
    decay_db = 10 * np.log10(remaining[remaining > 0] / remaining[0])
    (fitted,) = np.nonzero((decay_db <= -5) & (decay_db >= -25))
    if len(fitted) < 2 or np.ptp(decay_db[fitted]) < 5:
        return None
    return round(-60 / float(np.polyfit(fitted / sample_rate, decay_db[fitted], 1)[0]), 3)
