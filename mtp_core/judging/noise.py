"""How far a judge's scores can fall between two runs by chance, going by the spread of their repeats.

Each gate is a one-sided t-test, and the gates of a run share one false alarm rate (Bonferroni). The spread is the
baseline's: a regression often scatters the scores too, and must not widen its own margin.
"""

import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mtp_core.judging.measurements import OVERALL
from mtp_core.metrics.student import t_quantile

FALSE_ALARM_RATE = 0.05

# These three are in points.
_WIDEST_MARGIN = 15
_MOST_UNCERTAINTY = 20
_ORDINARY_DEVIATION = 6

_OUTLIER_RATIO = 10

Repeats = Mapping[str, Mapping[str, Sequence[float]]]
"""One system's scores, by meeting and then by metric."""


class Noise(NamedTuple):
    margin: float
    """The largest loss that is taken for noise."""
    uncertainty: float
    """Two standard errors of the difference between the runs, from the spread of both."""

    def is_too_wide_for(self, loss: float) -> bool:
        """Whether the repeats could hide a large loss. A gain that outweighs their spread cannot."""
        return self.uncertainty + min(loss, 0) > _MOST_UNCERTAINTY


class _Variance(NamedTuple):
    value: float
    degrees_of_freedom: float


def noise_of(now: Repeats, before: Repeats, weights: Mapping[str, float], gates: int) -> dict[str, Noise]:
    """The noise of each metric and of `overall`. Empty if no repeats differ.

    `gates` counts the baseline's gates on all systems. Where `before` lacks a metric's repeats, it is taken to have
    had as many as `now`.
    """
    new, old = _variances(now), _variances(before)
    if _has_spread(old):
        variances, ceiling = old, math.inf
    elif _has_spread(new):
        variances, ceiling = new, _ORDINARY_DEVIATION**2
    else:
        return {}
    squared_margins = _squared_margins(variances, ceiling, list(weights), 1 - FALSE_ALARM_RATE / gates)
    margins = _of_difference(now, before, weights, squared_margins, squared_margins)
    errors = _of_difference(now, before, weights, _values(old | new), _values(new | old))
    return {name: Noise(min(margin, _WIDEST_MARGIN), 2 * errors[name]) for name, margin in margins.items()}


def _squared_margins(
    variances: Mapping[str, _Variance], ceiling: float, metrics: Sequence[str], confidence: float
) -> dict[str, float]:
    """For each metric, the variance of one score times the square of the critical value."""
    median = statistics.median_low(variance.value for variance in variances.values())
    outlier_above = max(_OUTLIER_RATIO * median, _ORDINARY_DEVIATION**2)
    pool = [variance for variance in variances.values() if variance.value <= outlier_above]
    # A few repeats can agree by luck, so no metric is taken to be steadier than the pool is on average.
    total = math.fsum(variance.value for variance in pool)
    average, pool_critical_value = total / len(pool), 0.0
    if total:
        # Satterthwaite's degrees of freedom for that average, which are few if one metric has most of the noise.
        degrees_of_freedom = total**2 / math.fsum(value**2 / degrees for value, degrees in pool)
        pool_critical_value = t_quantile(degrees_of_freedom, confidence)
    squares = {}
    for metric in metrics:
        variance, critical_value = average, pool_critical_value
        if own := variances.get(metric):
            variance = max(own.value, average)
            if own.value > outlier_above:
                critical_value = t_quantile(own.degrees_of_freedom, confidence)
        squares[metric] = min(variance, ceiling) * critical_value**2
    return squares


def _of_difference(
    now: Repeats, before: Repeats, weights: Mapping[str, float], new: Mapping[str, float], old: Mapping[str, float]
) -> dict[str, float]:
    """The standard error of the difference of the runs' means, given each metric's variance in either run."""
    variances = {OVERALL: 0.0}
    meetings_with = {metric: sum(metric in metrics for metrics in now.values()) for metric in weights}
    for meeting, metrics in now.items():
        total_weight = math.fsum(weights[metric] for metric in metrics)
        for metric, scores in metrics.items():
            earlier = before.get(meeting, {}).get(metric, scores)
            variance = new.get(metric, 0) / len(scores) + old.get(metric, 0) / len(earlier)
            variances[metric] = variances.get(metric, 0) + variance / meetings_with[metric] ** 2
            if total_weight:
                variances[OVERALL] += variance * (weights[metric] / total_weight / len(now)) ** 2
    return {name: math.sqrt(variance) for name, variance in variances.items()}


def _variances(run: Repeats) -> dict[str, _Variance]:
    """Each metric's variance between repeats, pooled over the meetings."""
    squares: dict[str, float] = {}
    degrees: dict[str, int] = {}
    for metrics in run.values():
        for metric, scores in metrics.items():
            if len(scores) > 1:
                mean = math.fsum(scores) / len(scores)
                squares[metric] = squares.get(metric, 0) + math.fsum((score - mean) ** 2 for score in scores)
                degrees[metric] = degrees.get(metric, 0) + len(scores) - 1
    return {metric: _Variance(squares[metric] / degrees[metric], degrees[metric]) for metric in squares}


def _has_spread(variances: Mapping[str, _Variance]) -> bool:
    return any(variance.value for variance in variances.values())


def _values(variances: Mapping[str, _Variance]) -> dict[str, float]:
    return {metric: variance.value for metric, variance in variances.items()}
