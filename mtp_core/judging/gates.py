"""What a judge adds to the gate engine: which baselines are comparable, and its noise as their margin.

The noise is how far scores can fall between two runs by chance, going by the spread of their repeats. Each gate is a
one-sided t-test, and the gates of a run share one false alarm rate (Bonferroni). The spread is the baseline's:
a regression often scatters the scores too, and must not widen its own margin.
"""

import math
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.version import without_version
from mtp_core.base.wording import listing, quote
from mtp_core.judging.comparison import repeats_of
from mtp_core.judging.job import JudgeJob
from mtp_core.judging.measurements import OVERALL, RunResult
from mtp_core.metrics.student import t_quantile
from mtp_core.results import gate_targets
from mtp_core.results.gates import conclude
from mtp_core.results.gating import Gating, Pair
from mtp_core.results.metrics import Metric, get_metric
from mtp_core.results.migration import EARLIER_WEIGHTS
from mtp_core.results.saved import Saved
from mtp_models.dicts.result import ScoreGate

FALSE_ALARM_RATE = 0.05

# These three are in points.
_WIDEST_MARGIN = 15
_MOST_UNCERTAINTY = 20
_ORDINARY_DEVIATION = 6

_OUTLIER_RATIO = 10

Repeats = Mapping[str, Mapping[str, Sequence[float]]]
"""One system's scores, by meeting and then by metric."""

_SIGNATURE = re.compile(r"judge\|model:(?P<model>.*)\|prompts:(?P<prompts>\w+)\|references:(?P<references>\w+)")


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


def metrics_of(job: JudgeJob) -> dict[str, Metric]:
    names = [OVERALL, *(rubric.name for rubric in job.rubrics)]
    return {name: replace(get_metric("overall_score"), id=name) for name in names}


def weighted_like(job: JudgeJob, baseline: Saved | None) -> JudgeJob:
    """With the baseline's weights, where the caller gave none."""
    if baseline is None:
        return job
    if "metrics" in baseline.value:
        weights = {name: metric["weight"] for name, metric in baseline.value["metrics"].items()}
    else:
        weights = baseline.value.get("weights", EARLIER_WEIGHTS if "builtin:summary" in job.settings.metrics else {})
    weights = weights | job.settings.weights
    rubrics = [replace(rubric, weight=float(weights.get(rubric.name, rubric.weight))) for rubric in job.rubrics]
    return replace(job, rubrics=rubrics)


def check_gates(job: JudgeJob, gating: Gating, against: str | None) -> None:
    """Refuse a gate that cannot be checked, before anything is paid for."""
    gated = gating.gated(gate_targets.in_order_of_comparison(dict.fromkeys(case.system for case in job.cases), against))
    gating.check_scopes([])
    inapplicable = job.inapplicable_metrics()
    for name, _ in gating.limits:
        if name in inapplicable:
            raise UsageError(f"a gate on {quote(name)} cannot pass: {inapplicable[name]}, which a text here lacks")
    if gating.baseline:
        _check_signatures(job, gating.baseline, shared_meetings=gating.shared_meetings)
        _check_systems(gated, gating.baseline, must_have_all=not gating.gate_systems)


def apply_gates(gating: Gating, result: RunResult, weights: Mapping[str, float]) -> None:
    """A baseline gates each rubric too, since a gain in the others can hide the loss of one."""
    rows = list(gating.kind.measures.rows(result))
    gated = gating.gated(dict.fromkeys(row["system"] for row in rows))
    gates = gating.limit_gates(rows, gated)
    pairs, shared = gating.pair_with_baseline(result, rows, gated)
    if gating.baseline:
        meetings = shared["compared"] if shared else None
        now, before = _repeats(result, meetings), _repeats(cast(RunResult, gating.baseline.value), meetings)
        noise: dict[str, dict[str, Noise]] = {name: {} for name in gated}
        if gating.tolerance is None:
            noise = {
                name: noise_of(now[name], gate_targets.baseline_of(name, before), weights, len(pairs)) for name in gated
            }
        for pair in pairs:
            its_noise = noise[pair.now["system"]].get(pair.now["metric"])
            gates.append(_baseline_gate(pair, gating.tolerance or 0, its_noise, is_shared=shared is not None))
    gating.note_choices(result, gated, shared)
    conclude(gating.kind.measures, result, gates, rows)


def _baseline_gate(pair: Pair, tolerance: float, noise: Noise | None, *, is_shared: bool) -> ScoreGate:
    now, earlier = pair
    obstacle = None
    # A local server answers with whatever model it has loaded, so the signature does not show this change.
    if now["data"] and now["data"] != earlier["data"]:
        obstacle = f"the baseline was judged by {earlier['data']}, and this run by {now['data']}"
    elif noise and now["value"] is not None:
        loss = (earlier["value"] or 0) - now["value"]
        if loss <= noise.margin and noise.is_too_wide_for(loss):
            obstacle = (
                f"{now['metric']} is {now['value']:.4g}, and was {earlier['value']:.4g} in the baseline; the repeats "
                f"are too noisy to decide (±{noise.uncertainty:.3g} points), so use more repeats or set a tolerance"
            )
    return pair.gate(noise.margin if noise else tolerance, obstacle=obstacle, on_shared_meetings=is_shared)


def _repeats(result: RunResult, meetings: list[str] | None) -> dict[str, Repeats]:
    """By system. With `meetings`, only those."""
    if result["kind"] == "mtp.judge_overall.v1":
        return {result["system"]: {result["meeting"]: _complete(repeats_of(result))}}
    repeats: dict[str, dict[str, dict[str, list[float]]]] = {system["name"]: {} for system in result["systems"]}
    for case in result["cases"]:
        if meetings is None or case["meeting"] in meetings:
            repeats[case["system"]][case["meeting"]] = _complete(case.get("scores", {}))
    return dict(repeats)


def _complete(repeats: Mapping[str, list[float | None]]) -> dict[str, list[float]]:
    return {metric: cast(list[float], scores) for metric, scores in repeats.items() if scores and None not in scores}


def _check_signatures(job: JudgeJob, baseline: Saved, *, shared_meetings: bool) -> None:
    cases = {case.meeting: case for case in job.cases}
    earlier = baseline.kind.measures.meetings(baseline.value) if baseline.kind.measures.meetings else None
    has_other_meetings = earlier is not None and earlier.keys() != cases.keys()
    if earlier and has_other_meetings and shared_meetings:
        for meeting in gate_targets.share_meetings(cases, earlier)["compared"]:
            before, now = earlier[meeting], job.signature([cases[meeting]])
            if before is None:
                raise UsageError("the baseline does not record each meeting's scores; make it again with this release")
            if without_version(before) != without_version(now):
                raise UsageError(f"for {quote(meeting)}, {_difference(before, now)}")
    elif without_version(baseline.value["signature"]) != without_version(signature := job.signature(job.cases)):
        message = _difference(baseline.value["signature"], signature)
        raise UsageError(f"{message}; {gate_targets.offer_shared_meetings()}" if has_other_meetings else message)


def _difference(before: str, now: str) -> str:
    """Which parts of two signatures differ."""
    old, new = _SIGNATURE.fullmatch(without_version(before)), _SIGNATURE.fullmatch(without_version(now))
    if not old or not new:
        return f"the baseline has the signature {quote(before)}, and this run {quote(now)}"
    parts = []
    if old["model"] != new["model"]:
        parts.append(f"another model ({quote(old['model'])}, where this run has {quote(new['model'])})")
    if old["prompts"] != new["prompts"]:
        parts.append("other prompts (the metrics, their texts or weights, or the temperature)")
    if old["references"] != new["references"]:
        parts.append("other references (the meetings, their transcripts or their true notes)")
    return f"the baseline has {' and '.join(parts)}"


def _check_systems(gated: list[str], baseline: Saved, *, must_have_all: bool) -> None:
    earlier = {row["system"]: row["value"] for row in baseline.measurements if row["metric"] == OVERALL}
    if must_have_all and len(earlier) > 1 and (gone := earlier.keys() - set(gated)):
        raise UsageError(f"the baseline has {listing(sorted(gone))}, which this test set lacks")
    for name in sorted(gated):
        if gate_targets.baseline_of(name, earlier) is None:
            raise UsageError(f"the baseline has no overall score for {quote(name)}")
