"""The gates that a caller sets on a report."""

import math
from collections.abc import Iterator, Mapping
from typing import Literal

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, listing
from mtp_core.proof.recompute.declared import computed_as
from mtp_core.proof.recompute.values import Recomputed
from mtp_core.results.claims import CLAIMS
from mtp_core.results.gates import Limit, at_least, at_most
from mtp_core.results.metrics import get_metric
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport, ReportGate

_SECTIONS_WITH_CONDITIONS = ("stressors", "parity_matrix")


def check_limits(min_score: float | None, *limits: Mapping[str, float]) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"the minimum score must be from 0 to 1, not {min_score}")
    for by_name in limits:
        for name, limit in by_name.items():
            get_metric(name.partition("@")[0])
            if not math.isfinite(limit):
                raise UsageError(f"the limit of {name} must be a number, not {limit}")


def flag_gate(report: ProofReport, flag: Literal["publishable", "verified"]) -> ReportGate:
    message = f"the run is {flag}" if report[flag] else f"the run is not {flag}"
    if flag == "publishable":
        return {"name": "require_publishable", "passed": report[flag], "message": message}
    return {"name": "require_verified", "passed": report[flag], "message": message}


def score_gate(report: ProofReport, found: Recomputed, minimum: float) -> ReportGate:
    gate: ReportGate = {"name": "min_score", "minimum": minimum, "passed": False, "message": ""}
    if report["lane"] == MOCK_LANE:
        gate["message"] = "the mock lane's score is always 1 and measures nothing, so it meets no minimum"
        return gate
    if report["score"] is None:
        gate["message"] = (
            f"there is no score, so it meets no minimum: {report['not_measured_reasons']['measured_score']}"
        )
        return gate
    score = report["score"]
    kind = "measured" if any(quality.value == score for quality in found.quality.values()) else "declared"
    gate["passed"] = at_least(minimum).allows(score)
    verb = "meets" if gate["passed"] else "is below"
    gate["message"] = f"the {kind} score {score:g} {verb} the minimum of {minimum:g}{_limits_of_score(report)}"
    return gate


def _limits_of_score(report: ProofReport) -> str:
    if report["lane"] == SCOPED_LANE:
        if uncovered := [claim for claim in report["claims"] if not CLAIMS[claim].quality]:
            return f"; it does not cover {listing(uncovered)}, which `--max` and `--min` can gate"
        return ""
    only_declared = [name for name, quality in report["measured_quality"].items() if quality is None]
    if len(only_declared) == len(report["measured_quality"]):
        return "; it is only declared, since no quality was measured"
    if only_declared:
        return f"; only declared: {listing(only_declared)}"
    return ""


def limit_gates(
    report: ProofReport, found: Recomputed, ceilings: Mapping[str, float], floors: Mapping[str, float]
) -> Iterator[ReportGate]:
    for name, value in ceilings.items():
        yield _limit_gate("max", name, at_most(value), _recomputed_value(report, found, name))
    for name, value in floors.items():
        yield _limit_gate("min", name, at_least(value), _recomputed_value(report, found, name))


def _limit_gate(kind: Literal["max", "min"], name: str, limit: Limit, value: float | None) -> ReportGate:
    bound = "at most" if limit.is_ceiling else "at least"
    if value is None:
        message = f"{name} was not recomputed, so it passes no gate"
    else:
        message = f"{name} is {value:g}; the gate allows {bound} {limit.value:g}"
    return {
        "name": kind,
        "metric": name,
        "limit": limit.value,
        "value": value,
        "passed": limit.allows(value),
        "message": message,
    }


def _recomputed_value(report: ProofReport, found: Recomputed, name: str) -> float | None:
    """`name` is a metric, or `METRIC@CONDITION` for a stressor or a route."""
    metric, has_condition, condition = name.partition("@")
    if has_condition:
        numbers = [number for number in report["numbers"] if number["section"] in _SECTIONS_WITH_CONDITIONS]
        if conditions := dict.fromkeys(str(number["row"]) for number in numbers):
            check_choice("stressor or route", condition, conditions)
        values = {
            number["name"].removeprefix("metrics/"): number["recomputed"]
            for number in numbers
            if number["row"] == condition
        }
    else:
        values = {id_: value.value for id_, value in (found.product | found.quality).items()}
    for id_, value in values.items():
        if type(value) in (int, float) and computed_as(id_) == computed_as(metric):
            return float(value or 0)
    return None
