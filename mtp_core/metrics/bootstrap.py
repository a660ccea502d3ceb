"""How much of a pooled rate, or of a difference between two, is the luck of which recordings were chosen."""

import numpy as np

from mtp_core.metrics.assignment import Array

RESAMPLES = 10_000

_CELLS_AT_ONCE = 2**21
_TIE = 1e-12


def resampled_rates(counts: Array, seed: int) -> Array:
    """The pooled rates of each resample of the recordings. `counts` is by recording, series, and errors then total."""
    size, random = len(counts), np.random.default_rng(seed)
    flat, height = counts.reshape(size, -1), max(_CELLS_AT_ONCE // size, 1)
    sums = [
        random.multinomial(size, np.full(size, 1 / size), min(height, RESAMPLES - start)) @ flat
        for start in range(0, RESAMPLES, height)
    ]
    return _rates(np.concatenate(sums).reshape(RESAMPLES, -1, 2))


def interval(samples: Array) -> list[float] | None:
    """The middle 95 %. A resample of silent recordings alone has no rate, and is left out."""
    samples = samples[~np.isnan(samples)]
    return [round(edge, 9) for edge in np.quantile(samples, [0.025, 0.975]).tolist()] if len(samples) else None


def paired_p_value(first: Array, second: Array, seed: int) -> float:
    """How often swapping the two systems within recordings gives as large a difference, in either direction.

    Both are by recording, and errors then total. With few recordings every swap is tried.
    """
    size, change = len(first), second - first
    is_exact = 2**size <= RESAMPLES
    if is_exact:
        moved = (np.arange(2**size)[:, None] >> np.arange(size) & 1) @ change
    else:
        random, height = np.random.default_rng(seed), max(_CELLS_AT_ONCE // size, 1)
        draws = (random.integers(0, 2, (min(height, RESAMPLES - start), size)) for start in range(0, RESAMPLES, height))
        moved = np.concatenate([np.zeros((1, 2)), *(draw @ change for draw in draws)])
    differences = np.abs(_rates(second.sum(axis=0) - moved) - _rates(first.sum(axis=0) + moved))
    # The first row swaps nothing.
    return float(np.mean(~(differences < differences[0] - _TIE)))


def _rates(sums: Array) -> Array:
    rates: Array = np.divide(sums[..., 0], sums[..., 1], out=np.full(sums.shape[:-1], np.nan), where=sums[..., 1] > 0)
    return rates
