"""What `mtp report` says of a report."""

from collections.abc import Mapping
from typing import Any

from mtp_cli.console import note
from mtp_core.base.wording import quote
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport


def note_outcome(report: ProofReport) -> None:
    for remark in report["remarks"]:
        note(f"remark: {remark}", "yellow")
    note(_summary(report))
    for caveat in report["caveats"]:
        note(f"caveat: {caveat['message']}", "yellow")
    if report["lane"] == SCOPED_LANE:
        note(f"not claimed: {', '.join(report['not_claimed']) or 'nothing'}")
    else:
        for reason in report["not_publishable_reasons"]:
            note(f"not publishable: {reason}", "yellow")
    for reason in report["not_verified_reasons"]:
        note(f"not verified: {reason}", "yellow")
    for row in report["baseline_comparisons"]:
        if row["comparison_type"] == "internal_baseline":
            _note_regression(row)
    for gate in report["gates"]:
        if gate["passed"]:
            note(f"gate passed: {gate['message']}", "green")
        else:
            note(f"gate failed: {gate['message']}", "red")


def _summary(report: ProofReport) -> str:
    parts = [f"lane {report['lane']}"]
    if report["lane"] != SCOPED_LANE:
        parts.append(f"score {report['score']}")
    if report["measured_score"] is not None:
        parts.append(f"measured score {report['measured_score']:.3g}")
    elif report["lane"] != MOCK_LANE:
        parts.append("no measured score")
    if report["publishable"]:
        parts.append("publishable")
    if report["verified"]:
        parts.append("verified")
    if report["recomputation"] == "skipped":
        parts.append("recomputation skipped")
    else:
        recomputed = sum(number["status"] == "recomputed" for number in report["numbers"])
        parts.append(f"{recomputed} of {len(report['numbers'])} numbers recomputed")
        if recorded := sum(number["status"] == "recorded" for number in report["numbers"]):
            parts.append(f"{recorded} recorded by a run")
    return ", ".join(parts)


def _note_regression(baseline: Mapping[str, Any]) -> None:
    worse = [name for name, metric in baseline.get("computed_metrics", {}).items() if metric["regression"]]
    if worse:
        note(f"regression against {quote(baseline['id'])}: {', '.join(worse)}", "yellow")
