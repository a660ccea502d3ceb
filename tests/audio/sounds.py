"""Sounds to test with, and measurements that share no code with mtp."""

from pathlib import Path

import numpy as np
import soundfile

RATE = 16000


def voice(seconds, *, pitch_hz=120, seed=0, rate=RATE):
    """Syllables of a wandering pitch with harmonics and some breath. Each starts sharply and fades."""
    rng = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    knots = np.arange(0, seconds + 0.2, 0.1)
    phase = 2 * np.pi * np.cumsum(np.interp(time, knots, pitch_hz * rng.uniform(0.85, 1.15, len(knots)))) / rate
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 12))
    return 0.1 * (buzz + 0.1 * rng.standard_normal(len(time))) * np.exp(-12 * (time % 0.25))


def write_voice(path, seconds, *, turns=None, gain=1, **options):
    """With `turns`, as rows of start and end, there is sound only in those."""
    samples = gain * voice(seconds, **options)
    if turns is not None:
        samples *= mask_of(turns, len(samples))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, options.get("rate", RATE), "PCM_16")
    return Path(path)


def mask_of(turns, length):
    mask = np.zeros(length, bool)
    for start, end in turns:
        mask[round(start * RATE) : round(end * RATE)] = True
    return mask


def separate(mix, clean, scale):
    """What was added to the clean sound."""
    return mix / scale - clean


def snr_db(clean, added, mask):
    return 10 * np.log10(np.mean(clean[mask] ** 2) / np.mean(added[mask] ** 2))


def correlation(first, second):
    """The normalised cross-correlation at every lag. Negative lags are at the end."""
    size = 1 << (len(first) + len(second)).bit_length()
    product = np.fft.rfft(first, size) * np.conj(np.fft.rfft(second, size))
    return np.fft.irfft(product) / np.linalg.norm(first) / np.linalg.norm(second)


def lag_ms(heard, clean, rate=RATE):
    # Differences flatten the spectrum, so that a pitch period is not taken for a delay.
    scores = np.abs(correlation(np.diff(heard), np.diff(clean)))
    peak = int(np.argmax(scores))
    return 1000 * min(peak, len(scores) - peak) / rate


def band_power(samples, low_hz, high_hz):
    frequencies = np.fft.rfftfreq(len(samples), 1 / RATE)
    return np.sum(np.abs(np.fft.rfft(samples))[(frequencies >= low_hz) & (frequencies < high_hz)] ** 2)


def pitch_hz(samples):
    frequencies = np.fft.rfftfreq(len(samples), 1 / RATE)
    power = np.abs(np.fft.rfft(samples)) ** 2 * (frequencies < 190)
    return np.sum(frequencies * power) / np.sum(power)


class Made:
    """A suite's items by condition, for one source."""

    def __init__(self, folder, suite, source=None):
        self.folder = Path(folder)
        self.items = {item["condition"]: item for item in suite["items"] if source in (None, item["source"])}

    def sound(self, condition):
        return soundfile.read(self.folder / self.items[condition]["audio"])[0]

    def added(self, condition):
        return separate(self.sound(condition), self.sound("clean"), self.items[condition]["details"]["scale"])

    def reference(self, condition):
        return self.folder / self.items[condition]["reference"]

    def step(self, condition):
        return self.items[condition]["details"]["steps"][0]
