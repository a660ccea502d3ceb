"""95 % confidence intervals for shares, means and percentiles, each with the number of cases that it rests on."""

import math
from statistics import NormalDist

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.student import t_quantile
from mtp_models.dicts.measurement import MetricBasis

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


def basis_of(total: float, unit: str, note: str, interval: list[float] | None = None) -> MetricBasis:
    return {"total": total, "total_unit": unit, "interval": interval, "interval_note": note}


def share_basis(hits: float, total: float, unit: str) -> MetricBasis:
    return basis_of(total, unit, f"Wilson's, as if each {unit} were independent", share_interval(hits, total))


def f1_basis(hits: float, errors: float, unit: str) -> MetricBasis:
    """F1 is 2J / (1 + J), where J is the share of hits among hits and errors."""
    basis = share_basis(hits, hits + errors, unit)
    basis["interval"] = [round(2 * edge / (1 + edge), 9) for edge in share_interval(hits, hits + errors)]
    return basis


def mean_basis(values: Array, unit: str) -> MetricBasis:
    if interval := mean_interval(values):
        return basis_of(len(values), unit, "Student's", interval)
    return basis_of(len(values), unit, "too few for an interval")


def percentile_basis(in_order: Array, percent: int, unit: str) -> MetricBasis:
    if interval := percentile_interval(in_order, percent):
        return basis_of(len(in_order), unit, "from the ranks", interval)
    return basis_of(len(in_order), unit, "too few for an interval")
