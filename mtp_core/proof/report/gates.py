"""The gates that only a report has: on its two flags, and on its score."""

from typing import Literal, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing
from mtp_core.results.claims import CLAIMS, QUALITIES
from mtp_core.results.gates import at_least, check
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport
from mtp_models.dicts.result import ScoreGate


def check_min_score(min_score: float | None) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"the minimum score must be from 0 to 1, not {min_score}")


def own_gates(
    report: ProofReport, *, require_publishable: bool, require_verified: bool, min_score: float | None
) -> list[ScoreGate]:
    gates = []
    if require_publishable:
        gates.append(_flag_gate(report, "publishable"))
    if require_verified:
        gates.append(_flag_gate(report, "verified"))
    if min_score is not None:
        gates.append(_score_gate(report, min_score))
    return gates


def _flag_gate(report: ProofReport, flag: Literal["publishable", "verified"]) -> ScoreGate:
    found = f"the run is {flag}" if report[flag] else f"the run is not {flag}"
    return check(report["provider_mode"], f"require_{flag}", passed=report[flag], found=found)


def _score_gate(report: ProofReport, minimum: float) -> ScoreGate:
    score, passed = report["score"], False
    if report["lane"] == MOCK_LANE:
        found = "the mock lane's score is always 1 and measures nothing, so it meets no minimum"
    elif score is None:
        found = (
            f"there is no score, so it meets no minimum: {report.get('not_measured_reasons', {}).get('measured_score')}"
        )
    else:
        kind = "measured" if score in report.get("measured_quality", {}).values() else "declared"
        passed = at_least(minimum).allows(score)
        verb = "meets" if passed else "is below"
        found = f"the {kind} score {score:g} {verb} the minimum of {minimum:g}{_limits_of_score(report)}"
    return check(report["provider_mode"], "min_score", passed=passed, found=found) | {"limit": minimum, "value": score}


def name_gates(report: ProofReport) -> None:
    """A report's gates also have a `name`, and that on the score a `minimum`."""
    for gate in cast(list[JsonObject], report["gates"]):
        gate["name"] = gate["metric"] if gate["kind"] == "check" else gate["kind"]
        if gate["name"] == "min_score":
            gate["minimum"] = gate["limit"]


def _limits_of_score(report: ProofReport) -> str:
    if report["lane"] == SCOPED_LANE:
        if uncovered := [claim for claim in report["claims"] if not CLAIMS[claim].quality]:
            return f"; it does not cover {listing(uncovered)}, which `--max` and `--min` can gate"
        return ""
    qualities = report.get("measured_quality", {})
    only_declared = [name for name in QUALITIES if qualities.get(name) is None]
    if len(only_declared) == len(QUALITIES):
        return "; it is only declared, since no quality was measured"
    if only_declared:
        return f"; only declared: {listing(only_declared)}"
    return ""
