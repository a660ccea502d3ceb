"""Bootstrap confidence intervals and paired permutation tests.

Counts come as a row for each independent recording, with the numerator and the denominator of a rate. A mean is the
rate whose denominators are all 1.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array

RESAMPLES = 10_000

Draws = Literal["multinomial", "indexes"]
"""Two ways to draw from one distribution. `indexes` is several times as fast, and gives other resamples for a seed."""

_MOST_FOR_MULTINOMIAL = 100
_CELLS_AT_ONCE = 2**21
_TIE = 1e-12


class Resampling(NamedTuple):
    seed: int
    draws: Draws = "multinomial"


class Spread(NamedTuple):
    """How sure a pooled rate is. One recording has no spread, and gives None throughout."""

    interval: list[float] | None = None
    difference_interval: list[float] | None = None
    """Of this rate less the one that it is compared with."""
    p_value: float | None = None


def draws_for(recordings: int) -> Draws:
    """A small corpus gains little from `indexes`. A result records which were used."""
    if recordings > _MOST_FOR_MULTINOMIAL:
        return "indexes"
    return "multinomial"


def spreads(
    series: Sequence[tuple[Array, Array | None]], resampling: Resampling, *, has_own_totals: Sequence[bool] = ()
) -> list[Spread]:
    """The spread of each series of counts, and of its difference from the counts that it is paired with, if any.

    All series have the same recordings, and one set of resamples serves them all. `has_own_totals` marks the
    series whose denominator each system chooses, as in a precision.
    """
    if not series or len(series[0][0]) < 2:
        return [Spread() for _ in series]
    every_series = [counts for pair in series for counts in pair if counts is not None]
    resampled = iter(_resampled_rates(np.stack(every_series, axis=1), resampling).T)
    results = []
    for index, (counts, paired_counts) in enumerate(series):
        rates = next(resampled)
        if paired_counts is None:
            results.append(Spread(interval(rates)))
        else:
            differences = rates - next(resampled)
            tested = paired_counts, counts
            if has_own_totals and has_own_totals[index]:
                tested = _as_shares_of_the_errors(paired_counts), _as_shares_of_the_errors(counts)
            p_value = paired_p_value(*tested, resampling.seed)
            results.append(Spread(interval(rates), interval(differences), p_value))
    return results


def _as_shares_of_the_errors(counts: Array) -> Array:
    """For a precision: what each recording's errors take from the pooled rate, over denominators that add up to 1.

    Swapping counts between a small denominator and a large one shrinks any difference, so that even one error would
    look significant.
    """
    hits, totals = counts.T
    return np.column_stack([(hits - totals) / max(totals.sum(), 1), np.full(len(counts), 1 / len(counts))])


def resampled_rows(groups: Array, resamples: int, seed: int) -> Iterator[Array]:
    """The row indexes of each resample of whole groups, for a statistic that is no ratio of sums, such as ROC-AUC."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if len(members) < 2:
        return
    random = np.random.default_rng(seed)
    for _ in range(resamples):
        drawn = random.integers(len(members), size=len(members))
        yield np.concatenate([members[index] for index in drawn])


def interval(samples: Array) -> list[float] | None:
    """The middle 95 %. A resample of silent recordings alone has no rate, and is left out."""
    samples = np.sort(samples[~np.isnan(samples)])
    if not len(samples):
        return None
    return [round(_quantile(samples, share), 9) for share in (0.025, 0.975)]


def _quantile(in_order: Array, share: float) -> float:
    """`np.quantile` to the last bit, without its import of `numpy.ma`, which takes longer than a small bootstrap."""
    index, fraction = divmod(share * (len(in_order) - 1), 1)
    below, above = in_order.take([int(index), int(index) + 1], mode="clip")
    if fraction < 0.5:
        return float(below + (above - below) * fraction)
    return float(above - (above - below) * (1 - fraction))


def paired_p_value(first: Array, second: Array, seed: int) -> float:
    """How often swapping the two systems within recordings gives as large a difference, in either direction.

    With few recordings, every possible swap is tried.
    """
    size = len(first)
    change = second - first
    if 2**size <= RESAMPLES:
        every_swap = np.arange(2**size)[:, None] >> np.arange(size) & 1
        moved = every_swap @ change
    else:
        random = np.random.default_rng(seed)
        batches = [random.integers(0, 2, (height, size)) @ change for height in _batch_heights(size)]
        moved = np.concatenate([np.zeros((1, 2)), *batches])
    differences = np.abs(_rates(second.sum(axis=0) - moved) - _rates(first.sum(axis=0) + moved))
    observed = differences[0]  # The first row swaps nothing.
    return float(np.mean(~(differences < observed - _TIE)))


def _resampled_rates(counts: Array, resampling: Resampling) -> Array:
    """The pooled rates, by resample and series. `counts` is by recording, series, and numerator then denominator."""
    size = len(counts)
    flat = counts.reshape(size, -1)
    sums = [batch @ flat for batch in _times_drawn(size, resampling)]
    return _rates(np.concatenate(sums).reshape(RESAMPLES, -1, 2))


def _times_drawn(size: int, resampling: Resampling) -> Iterator[Array]:
    """Batches with a row for each resample, which says how often it has each recording."""
    random = np.random.default_rng(resampling.seed)
    for height in _batch_heights(size):
        if resampling.draws == "multinomial":
            yield random.multinomial(size, np.full(size, 1 / size), height)
        else:
            indexes = random.integers(size, size=(height, size))
            yield np.array([np.bincount(row, minlength=size) for row in indexes], float)


def _batch_heights(recordings: int) -> list[int]:
    """The resamples are drawn in batches, so that a large corpus needs little memory."""
    height = max(_CELLS_AT_ONCE // recordings, 1)
    return [min(height, RESAMPLES - start) for start in range(0, RESAMPLES, height)]


def _rates(sums: Array) -> Array:
    rates: Array = np.divide(sums[..., 0], sums[..., 1], out=np.full(sums.shape[:-1], np.nan), where=sums[..., 1] > 0)
    return rates
