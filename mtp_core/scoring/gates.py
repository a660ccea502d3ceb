"""Gates on rates. A rate that is missing or estimated passes none."""

from collections.abc import Collection, Mapping, Sequence
from typing import TypedDict

from mtp_core.base.errors import UsageError
from mtp_core.base.version import without_version
from mtp_core.base.wording import check_choice, quote
from mtp_core.results import gates
from mtp_core.results.gates import Limit
from mtp_core.results.metrics import get_metric
from mtp_core.scoring.scores import Score, Scores
from mtp_models.dicts.score_result import MetricScore, ScoreGate

SCORE_RESULT = "score_result"

_IMPLAUSIBLE_RATE = 5


class EarlierSystem(TypedDict):
    """What a gate reads of a system in a saved result of `score` or `notes`."""

    name: str
    reference_digest: str
    metrics: dict[str, MetricScore]


def limit_gates(
    systems: Sequence[Scores], at_most: Mapping[str, float], at_least: Mapping[str, float], known: Collection[str]
) -> list[ScoreGate]:
    limits = [(metric_id, gates.at_most(rate)) for metric_id, rate in at_most.items()]
    limits += [(metric_id, gates.at_least(rate)) for metric_id, rate in at_least.items()]
    for metric_id, limit in limits:
        check_choice("metric", metric_id, known)
        _check_rate(f"the limit of {metric_id}", limit.value)
    return [_gate(system, metric_id, limit) for system in systems for metric_id, limit in limits]


def baseline_gates(systems: Sequence[Scores], baseline: Sequence[EarlierSystem], tolerance: float) -> list[ScoreGate]:
    _check_rate("the tolerance", tolerance)
    earlier_systems = {system["name"]: system for system in baseline}
    rows = []
    for system in systems:
        earlier = gates.baseline_of(system.name, earlier_systems)
        rated = [metric_id for metric_id, score in earlier["metrics"].items() if score["rate"] is not None]
        shared = [metric_id for metric_id in rated if metric_id in system.metrics or metric_id in system.left_out]
        if not shared:
            raise UsageError("the baseline has a rate for none of the metrics of this run")
        for metric_id in shared:
            _check_comparable(system, earlier, metric_id)
            rows.append(_baseline_gate(system, metric_id, earlier["metrics"][metric_id], tolerance))
    return rows


def _check_comparable(system: Scores, earlier: EarlierSystem, metric_id: str) -> None:
    signature, earlier_signature = system[metric_id].signature, earlier["metrics"][metric_id]["signature"]
    if without_version(signature) != without_version(earlier_signature):
        raise UsageError(f"the baseline has the signature {quote(earlier_signature)}, and this run {quote(signature)}")
    if earlier["reference_digest"] != system.reference_digest:
        raise UsageError("the baseline was scored on another reference, or on an earlier version of this one")


def _baseline_gate(system: Scores, metric_id: str, earlier: MetricScore, tolerance: float) -> ScoreGate:
    limit = gates.no_worse_than(earlier["rate"] or 0, get_metric(metric_id), tolerance)
    if earlier["is_estimate"] or earlier["is_upper_bound"]:
        message = f"the baseline's {metric_id} is not exact, so it passes no gate"
        return limit.gate(system.name, metric_id, passed=False, message=message)
    return _gate(system, metric_id, limit)


def _gate(system: Scores, metric_id: str, limit: Limit) -> ScoreGate:
    score = system.metrics.get(metric_id) or system.left_out.get(metric_id)
    score = score or Score(signature="", reason="it was not computed")
    if obstacle := _why_no_gate_passes(system, metric_id, score, limit):
        return limit.gate(system.name, metric_id, passed=False, message=obstacle)
    source = "the baseline" if limit.kind == "baseline" else "the gate"
    bound = "at most" if limit.is_ceiling else "at least"
    message = f"{metric_id} is {score.rate:.6g}; {source} allows {bound} {limit.value:.6g}"
    return limit.gate(system.name, metric_id, passed=limit.allows(score.rate), message=message)


def _why_no_gate_passes(system: Scores, metric_id: str, score: Score, limit: Limit) -> str | None:
    if score.rate is None:
        return f"{metric_id} has no rate: {score.reason}"
    if metric_id == "wder" and any(finding.rule == "missing-hypothesis" for finding in system.findings):
        return "wder cannot see the recordings that the hypothesis lacks, so it passes no gate"
    if score.is_estimate:
        return f"{metric_id} is only an estimate ({score.rate:.4f}), which passes no gate"
    if score.is_upper_bound and not limit.is_ceiling:
        return f"{metric_id} is only an upper bound ({score.rate:.4f}), which proves no minimum"
    return None


def _check_rate(what: str, value: float) -> None:
    if not 0 <= value < _IMPLAUSIBLE_RATE:
        raise UsageError(f"{what} is a fraction, such as 0.15, so {value:g} cannot be meant")
