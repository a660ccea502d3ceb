"""Gates on a judge's scores: which limits make sense, and which baselines are comparable."""

import re
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.judging.job import JudgeJob
from mtp_core.judging.noise import OVERALL, Noise, Repeats, noise_of
from mtp_core.judging.systems import repeats_of
from mtp_core.results import choices
from mtp_core.results.gates import Limit, at_least, baseline_of, no_worse_than
from mtp_core.results.metrics import get_metric
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.judge_comparison import JudgeComparison, JudgedCase
from mtp_models.dicts.judge_overall import JudgeOverall
from mtp_models.dicts.score_result import ScoreGate, SharedMeetings

RunResult: TypeAlias = JudgeOverall | JudgeComparison
"""The result for one text, or for a test set."""

_SIGNATURE = re.compile(r"judge\|model:(?P<model>.*)\|prompts:(?P<prompts>\w+)\|references:(?P<references>\w+)")


class _NotGiven(float):
    """A default of 0 that can be told from a 0 which the caller gave."""


NO_TOLERANCE: float = _NotGiven()


class _System(NamedTuple):
    """What the gates read of one system."""

    scores: dict[str, float | None]
    """Of `overall`, and of each metric."""
    repeats: Repeats


@dataclass(frozen=True, kw_only=True)
class JudgeGates:
    floors: dict[str, float]
    baseline: RunResult | None
    tolerance: float | None
    """None leaves it to the spread of the repeats."""
    weights: dict[str, float]
    gated: list[str]
    is_gated_by_choice: bool
    shared: SharedMeetings | None

    def apply_to(self, result: RunResult) -> None:
        """Give the result its gates, and say in it whom and what they are on."""
        systems = _systems_of(result)
        result["gates"] = []
        for name in self.gated:
            for metric, floor in self.floors.items():
                result["gates"].append(_gate(name, metric, systems[name].scores[metric], at_least(floor), "the gate"))
        if self.baseline:
            for notice in choices.missing_systems_notices(systems, _systems_of(self.baseline)):
                result["findings"].append(notice.to_dict())
            result["gates"] += self._baseline_gates(result, self.baseline)
        if result["kind"] == "mtp.judge_comparison.v1":
            if self.is_gated_by_choice:
                result["gate_systems"] = self.gated
            if self.shared:
                result["shared_meetings"] = self.shared
                result["findings"].append(choices.shared_meetings_notice(self.shared).to_dict())

    def _baseline_gates(self, result: RunResult, baseline: RunResult) -> Iterator[ScoreGate]:
        """One on the overall score, and one on each metric: a gain in the others can hide the loss of one."""
        systems, earlier_systems = _systems_of(result, self.shared), _systems_of(baseline, self.shared)
        change = _change_of_models(baseline["models_used"], result["models_used"])
        for name in self.gated:
            system, earlier = systems[name], baseline_of(name, earlier_systems)
            earlier_scores = {metric: score for metric, score in earlier.scores.items() if score is not None}
            if change:
                limit = no_worse_than(earlier_scores[OVERALL], get_metric("overall_score"), self.tolerance or 0)
                yield limit.gate(name, OVERALL, passed=False, message=change)
                continue
            noise = {}
            if self.tolerance is None:
                gate_count = len(earlier_scores) * len(self.gated)
                noise = noise_of(system.repeats, earlier.repeats, self.weights, gate_count)
            for metric, earlier_score in earlier_scores.items():
                score = system.scores.get(metric)
                gate = _baseline_gate(name, metric, score, earlier_score, self.tolerance or 0, noise.get(metric))
                if self.shared:
                    gate["message"] = f"on the shared meetings, {gate['message']}"
                yield gate


def prepare_gates(
    job: JudgeJob,
    min_score: float | Mapping[str, float] | None,
    baseline: DocumentSource | None,
    tolerance: float | None,
    *,
    is_set: bool,
    gate_systems: choices.SystemNames = None,
    against: str | None = None,
    shared_meetings: bool = False,
) -> JudgeGates:
    """Refuse a gate that cannot be checked, before anything is paid for."""
    names = choices.in_order_of_comparison(dict.fromkeys(case.system for case in job.cases), against)
    gated = choices.gated_systems(names, gate_systems)
    floors = {}
    if isinstance(min_score, Mapping):
        floors = dict(min_score)
    elif min_score is not None:
        floors = {OVERALL: min_score}
    _check_floors(job, floors)
    if isinstance(tolerance, _NotGiven):
        tolerance = None
    if tolerance is not None and not 0 <= tolerance <= 100:
        raise UsageError(f"the tolerance is in points, from 0 to 100, not {tolerance:g}")
    if tolerance and baseline is None:
        raise UsageError("a tolerance needs a baseline")
    choices.check_has_baseline(baseline, shared_meetings=shared_meetings)
    earlier, shared = None, None
    if baseline is not None:
        earlier = cast(RunResult, valid_value(baseline, "judge_comparison" if is_set else "judge_overall"))
        if shared_meetings and earlier["kind"] == "mtp.judge_comparison.v1":
            shared = _meetings_shared_with(job, earlier)
        if not shared:
            _check_signature(job, earlier)
        _check_systems(gated, _systems_of(earlier, shared), must_have_all=not gate_systems)
    return JudgeGates(
        floors=floors,
        baseline=earlier,
        tolerance=tolerance,
        weights={rubric.name: rubric.weight for rubric in job.rubrics},
        gated=gated,
        is_gated_by_choice=bool(gate_systems),
        shared=shared,
    )


def _check_floors(job: JudgeJob, floors: dict[str, float]) -> None:
    inapplicable = job.inapplicable_metrics()
    for name, floor in floors.items():
        check_choice("metric", name, [OVERALL, *(rubric.name for rubric in job.rubrics)])
        if name in inapplicable:
            raise UsageError(f"a gate on {quote(name)} cannot pass: {inapplicable[name]}, which a text here lacks")
        if not isinstance(floor, int | float) or not (floor == 0 or 1 <= floor <= 100):
            raise UsageError(f"a judge's scores run from 0 to 100, so {floor!r} is no useful minimum")


def _check_signature(job: JudgeJob, baseline: RunResult) -> None:
    signature = job.signature(job.cases)
    if without_version(baseline["signature"]) == without_version(signature):
        return
    message = _difference(baseline["signature"], signature)
    if baseline["kind"] == "mtp.judge_comparison.v1" and _has_other_meetings(job, baseline):
        message += f"; {choices.OFFER_SHARED_MEETINGS}"
    raise UsageError(message)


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


def _has_other_meetings(job: JudgeJob, baseline: JudgeComparison) -> bool:
    return {case.meeting for case in job.cases} != {case["meeting"] for case in baseline["cases"]}


def _meetings_shared_with(job: JudgeJob, baseline: JudgeComparison) -> SharedMeetings | None:
    """None if the two have the same meetings, so that they can be compared as they are."""
    if not _has_other_meetings(job, baseline):
        return None
    if not all("signature" in case and "scores" in case for case in baseline["cases"]):
        raise UsageError("the baseline does not record each meeting's scores; make it again with this release")
    cases = {case.meeting: case for case in job.cases}
    earlier_signatures = {case["meeting"]: case["signature"] for case in baseline["cases"]}
    shared = choices.share_meetings(cases, earlier_signatures)
    for meeting in shared["compared"]:
        before, now = earlier_signatures[meeting], job.signature([cases[meeting]])
        if without_version(before) != without_version(now):
            raise UsageError(f"for {quote(meeting)}, {_difference(before, now)}")
    return shared


def _check_systems(gated: list[str], earlier: Mapping[str, _System], *, must_have_all: bool) -> None:
    if must_have_all and len(earlier) > 1 and (gone := earlier.keys() - set(gated)):
        raise UsageError(f"the baseline has {listing(sorted(gone))}, which this test set lacks")
    for name in sorted(gated):
        if baseline_of(name, earlier).scores[OVERALL] is None:
            raise UsageError(f"the baseline has no overall score for {quote(name)}")


def _systems_of(result: RunResult, shared: SharedMeetings | None = None) -> dict[str, _System]:
    """With `shared`, each system's scores are the means over those meetings alone."""
    if result["kind"] == "mtp.judge_overall.v1":
        scores = {name: metric["score"] for name, metric in result["metrics"].items()}
        repeats = {result["meeting"]: _complete(repeats_of(result))}
        return {result["system"]: _System({OVERALL: result["overall_score"], **scores}, repeats)}
    systems = {}
    for system in result["systems"]:
        cases = [case for case in result["cases"] if case["system"] == system["name"]]
        scores = {OVERALL: system["overall_score"]}
        scores |= {name: metric["score"] for name, metric in system["metrics"].items()}
        if shared:
            cases = [case for case in cases if case["meeting"] in shared["compared"]]
            scores = _mean_scores(cases, len(shared["compared"]))
        repeats = {case["meeting"]: _complete(case.get("scores", {})) for case in cases}
        systems[system["name"]] = _System(scores, repeats)
    return systems


def _mean_scores(cases: list[JudgedCase], meetings: int) -> dict[str, float | None]:
    if len(cases) < meetings:
        return {OVERALL: None}
    by_metric = {OVERALL: [case["overall_score"] for case in cases]}
    for case in cases:
        for metric, repeats in case["scores"].items():
            by_metric.setdefault(metric, []).append(_mean(repeats))
    return {metric: _mean(scores) for metric, scores in by_metric.items()}


def _mean(scores: list[float | None]) -> float | None:
    if not scores or None in scores:
        return None
    return statistics.fmean(cast(list[float], scores))


def _complete(repeats: Mapping[str, list[float | None]]) -> dict[str, list[float]]:
    return {metric: cast(list[float], scores) for metric, scores in repeats.items() if scores and None not in scores}


def _change_of_models(before: list[str], now: list[str]) -> str | None:
    """A local server answers with whatever model it has loaded, so the signature does not show this change."""
    if not now or before == now:
        return None
    return f"the baseline was judged by {', '.join(before)}, and this run by {', '.join(now)}"


def _baseline_gate(
    system: str, metric: str, score: float | None, earlier: float, tolerance: float, noise: Noise | None
) -> ScoreGate:
    margin = tolerance
    if noise:
        margin = noise.margin
    limit = no_worse_than(earlier, get_metric("overall_score"), margin)
    gate = _gate(system, metric, score, limit, "the baseline")
    if score is None or not noise:
        return gate
    gate["message"] = f"{metric} is {score:.4g}, and was {earlier:.4g} in the baseline; "
    if gate["passed"] and noise.is_too_wide_for(earlier - score):
        gate["passed"] = False
        gate["message"] += (
            f"the repeats are too noisy to decide (±{noise.uncertainty:.3g} points), "
            "so use more repeats or set a tolerance"
        )
    else:
        gate["message"] += f"the judge's noise allows a loss of {margin:.3g} points"
    return gate


def _gate(system: str, metric: str, score: float | None, limit: Limit, source: str) -> ScoreGate:
    if score is None:
        message = f"{metric} has no score"
    else:
        message = f"{metric} is {score:.6g}; {source} asks for {limit.value:.6g}"
    return limit.gate(system, metric, passed=limit.allows(score), message=message)
