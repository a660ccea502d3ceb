"""Gates on a judge's scores: which limits make sense, and which baselines are comparable."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.judging.job import JudgeJob
from mtp_core.results.gates import Limit, at_least, baseline_of, no_worse_than
from mtp_core.results.metrics import get_metric
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.judge_comparison import JudgeComparison, JudgedSystem
from mtp_models.dicts.judge_overall import JudgeOverall
from mtp_models.dicts.score_result import ScoreGate

OVERALL = "overall"

RunResult: TypeAlias = JudgeOverall | JudgeComparison
"""The result for one text, or for a test set."""


@dataclass(frozen=True)
class JudgeGates:
    floors: dict[str, float]
    baseline: RunResult | None
    tolerance: float

    def check(self, result: RunResult) -> list[ScoreGate]:
        gates = []
        for name, system in _systems_of(result).items():
            for metric, floor in self.floors.items():
                score = system["overall_score"] if metric == OVERALL else system["metrics"][metric]["score"]
                gates.append(_gate(name, metric, score, at_least(floor), "the gate"))
            if self.baseline:
                limit = no_worse_than(_baseline_score(self.baseline, name), get_metric("overall_score"), self.tolerance)
                gate = _gate(name, OVERALL, system["overall_score"], limit, "the baseline")
                if change := _change_of_models(self.baseline["models_used"], result["models_used"]):
                    gate = limit.gate(name, OVERALL, passed=False, message=change)
                gates.append(gate)
        return gates


def prepare_gates(
    job: JudgeJob,
    min_score: float | Mapping[str, float] | None,
    baseline: DocumentSource | None,
    tolerance: float,
    *,
    is_set: bool,
) -> JudgeGates:
    """Refuse a gate that cannot be checked, before anything is paid for."""
    floors = {}
    if isinstance(min_score, Mapping):
        floors = dict(min_score)
    elif min_score is not None:
        floors = {OVERALL: min_score}
    _check_floors(job, floors)
    if not 0 <= tolerance <= 100:
        raise UsageError(f"the tolerance is in points, from 0 to 100, not {tolerance:g}")
    if baseline is None:
        if tolerance:
            raise UsageError("a tolerance needs a baseline")
        return JudgeGates(floors, None, tolerance)
    contract = "judge_comparison" if is_set else "judge_overall"
    earlier = cast(RunResult, valid_value(baseline, contract))
    _check_comparable(job, earlier)
    return JudgeGates(floors, earlier, tolerance)


def _check_floors(job: JudgeJob, floors: dict[str, float]) -> None:
    inapplicable = job.inapplicable_metrics()
    for name, floor in floors.items():
        check_choice("metric", name, [OVERALL, *(rubric.name for rubric in job.rubrics)])
        if name in inapplicable:
            raise UsageError(f"a gate on {quote(name)} cannot pass: {inapplicable[name]}, which a text here lacks")
        if not isinstance(floor, int | float) or not (floor == 0 or 1 <= floor <= 100):
            raise UsageError(f"a judge's scores run from 0 to 100, so {floor!r} is no useful minimum")


def _check_comparable(job: JudgeJob, baseline: RunResult) -> None:
    signature = job.signature(job.cases)
    if without_version(baseline["signature"]) != without_version(signature):
        raise UsageError(
            "the baseline has another model, prompts, weights, references or meetings: its signature is "
            f"{quote(baseline['signature'])}, and this run's {quote(signature)}"
        )
    systems = {case.system for case in job.cases}
    earlier_systems = _systems_of(baseline).keys()
    if len(earlier_systems) > 1 and (gone := earlier_systems - systems):
        raise UsageError(f"the baseline has {listing(sorted(gone))}, which this test set lacks")
    for system in sorted(systems):
        _baseline_score(baseline, system)


def _systems_of(result: RunResult) -> Mapping[str, JudgeOverall | JudgedSystem]:
    if result["kind"] == "mtp.judge_overall.v1":
        return {result["system"]: result}
    return {system["name"]: system for system in result["systems"]}


def _baseline_score(baseline: RunResult, system: str) -> float:
    score = baseline_of(system, _systems_of(baseline))["overall_score"]
    if score is None:
        raise UsageError(f"the baseline has no overall score for {quote(system)}")
    return score


def _change_of_models(before: list[str], now: list[str]) -> str | None:
    """A local server answers with whatever model it has loaded, so the signature does not show this change."""
    if not now or before == now:
        return None
    return f"the baseline was judged by {', '.join(before)}, and this run by {', '.join(now)}"


def _gate(system: str, metric: str, score: float | None, limit: Limit, source: str) -> ScoreGate:
    if score is None:
        message = f"{metric} has no score"
    else:
        message = f"{metric} is {score:.6g}; {source} asks for {limit.value:.6g}"
    return limit.gate(system, metric, passed=limit.allows(score), message=message)
