"""95 % confidence intervals for shares, means and percentiles of independent cases."""

import math
from statistics import NormalDist

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.student import t_quantile

_Z = NormalDist().inv_cdf(0.975)
# With fewer, the spread itself is little more than a guess.
_FEWEST_FOR_A_MEAN = 5


def share_interval(hits: float, total: float) -> list[float]:
    """Wilson's score interval, which is also sound for a share of 0 or 1."""
    centre = hits + _Z**2 / 2
    half_width = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4)
    return _rounded((centre - half_width) / (total + _Z**2), (centre + half_width) / (total + _Z**2))


def mean_interval(values: Array) -> list[float] | None:
    """Student's interval, for values that cannot be negative."""
    if len(values) < _FEWEST_FOR_A_MEAN:
        return None
    mean = float(values.mean())
    half_width = t_quantile(len(values) - 1, 0.975) * float(values.std(ddof=1)) / math.sqrt(len(values))
    return _rounded(max(mean - half_width, 0), mean + half_width)


def percentile_interval(in_order: Array, percent: int) -> list[float] | None:
    """Two of the sorted values that enclose the true percentile. None if it may lie beyond them all."""
    size, share = len(in_order), percent / 100
    half_width = _Z * math.sqrt(size * share * (1 - share))
    low, high = math.floor(size * share - half_width), math.ceil(size * share + half_width) + 1
    if low < 1 or high > size:
        return None
    return _rounded(float(in_order[low - 1]), float(in_order[high - 1]))


def _rounded(low: float, high: float) -> list[float]:
    return [round(low, 9) + 0.0, round(high, 9)]  # Adding zero turns -0.0 into 0.0.
