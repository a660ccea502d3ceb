"""How far a judge's scores can fall between two runs by chance, going by the spread of their repeats.

Each gate is a one-sided t-test, and the gates of a run share one false alarm rate (Bonferroni).
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mtp_core.metrics.student import t_quantile

OVERALL = "overall"
FALSE_ALARM_RATE = 0.05

Repeats = Mapping[str, Mapping[str, Sequence[float]]]
"""One system's scores, by meeting and then by metric."""


class _Variance(NamedTuple):
    value: float
    degrees_of_freedom: float


def noise_margins(now: Repeats, before: Repeats, weights: Mapping[str, float], gates: int) -> dict[str, float]:
    """The largest loss that is still noise, for each metric and `overall`. Empty if nothing was repeated.

    `gates` counts the baseline's gates on all systems. Where `before` lacks a metric's repeats, it is taken to have
    had as many as `now`.
    """
    variances = _variances(now, before)
    total = math.fsum(variance.value for variance in variances.values())
    if not total:
        return {}
    # A few repeats can agree by luck, so no metric is taken to be steadier than the metrics are on average.
    average = total / len(variances)
    # Satterthwaite's degrees of freedom for that average, which are few if one metric has most of the noise.
    degrees_of_freedom = total**2 / math.fsum(value**2 / degrees for value, degrees in variances.values())
    critical_value = t_quantile(degrees_of_freedom, 1 - FALSE_ALARM_RATE / gates)

    of_difference = {OVERALL: 0.0}
    meetings_with = {metric: sum(metric in metrics for metrics in now.values()) for metric in weights}
    for meeting, metrics in now.items():
        total_weight = math.fsum(weights[metric] for metric in metrics)
        for metric, scores in metrics.items():
            earlier = before.get(meeting, {}).get(metric, scores)
            variance = average
            if metric in variances:
                variance = max(variances[metric].value, average)
            variance *= 1 / len(scores) + 1 / len(earlier)
            of_difference[metric] = of_difference.get(metric, 0) + variance / meetings_with[metric] ** 2
            if total_weight:
                of_difference[OVERALL] += variance * (weights[metric] / total_weight / len(now)) ** 2
    return {name: critical_value * math.sqrt(variance) for name, variance in of_difference.items()}


def _variances(*runs: Repeats) -> dict[str, _Variance]:
    """Each metric's variance between repeats, pooled over the meetings of both runs."""
    squares: dict[str, float] = {}
    degrees: dict[str, int] = {}
    for run in runs:
        for metrics in run.values():
            for metric, scores in metrics.items():
                if len(scores) > 1:
                    mean = math.fsum(scores) / len(scores)
                    squares[metric] = squares.get(metric, 0) + math.fsum((score - mean) ** 2 for score in scores)
                    degrees[metric] = degrees.get(metric, 0) + len(scores) - 1
    return {metric: _Variance(squares[metric] / degrees[metric], degrees[metric]) for metric in squares}
