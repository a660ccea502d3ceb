"""What a report concludes: why it is not verified or not publishable, and whether it passes the caller's gates."""

from collections import defaultdict
from collections.abc import Iterator

from mtp_core.base.wording import counted, listing, quote
from mtp_core.results.gates import at_least
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import REAL_LANE
from mtp_models.dicts.proof_report import ProofReport, ReportGate


def not_verified_reasons(report: ProofReport) -> Iterator[str]:
    if report["lane"] != REAL_LANE:
        yield "the mocked_plumbing lane checks the shape only"
    if report["warnings"]:
        yield f"the manifest has {counted(len(report['warnings']), 'warning')}"
    required = get_contract(MANIFEST).vocabulary("DetailedMetric")
    reasons = {number["name"]: number["reason"] for number in report["numbers"] if number["section"] == "metrics"}
    by_reason = defaultdict(list)
    for name in required:
        if reason := reasons.get(name, "the manifest does not give it"):
            by_reason[reason].append(name)
    for reason, names in by_reason.items():
        if names == required:
            yield f"no metric was recomputed: {reason}"
        elif len(names) == 1:
            yield f"{listing(names)} was not recomputed: {reason}"
        else:
            yield f"{listing(names)} were not recomputed: {reason}"


def not_publishable_reasons(report: ProofReport) -> Iterator[str]:
    if report["example"]:
        yield "this is an example, with invented evidence"
    if report["lane"] != REAL_LANE:
        yield "the mocked_plumbing lane checks the shape only, and is never publishable"
        return
    for route in report["parity_matrix"]:
        if route["status"] == "skip":
            yield f"the route {quote(route['id'])} was skipped: {quote(route['skip_reason'])}"
        elif route["status"] == "fail" and route["baseline"]["regression"]:
            yield f"the route {quote(route['id'])} failed with a regression"
        elif route["status"] == "fail":
            yield f"the route {quote(route['id'])} failed"


def report_gates(
    report: ProofReport, *, require_publishable: bool, require_verified: bool, min_score: float | None
) -> Iterator[ReportGate]:
    if require_publishable:
        passed = report["publishable"]
        yield {"name": "require_publishable", "passed": passed, "message": _the_run_is("publishable", passed)}
    if require_verified:
        passed = report["verified"]
        yield {"name": "require_verified", "passed": passed, "message": _the_run_is("verified", passed)}
    if min_score is not None:
        yield _score_gate(report, min_score)


def _the_run_is(adjective: str, is_true: bool) -> str:
    if is_true:
        return f"the run is {adjective}"
    return f"the run is not {adjective}"


def _score_gate(report: ProofReport, minimum: float) -> ReportGate:
    if report["lane"] != REAL_LANE:
        passed, message = False, "the mock lane's score is always 1 and measures nothing, so it meets no minimum"
    elif at_least(minimum).allows(report["score"]):
        passed, message = True, f"the score {report['score']} meets the minimum of {minimum}"
    else:
        passed, message = False, f"the score {report['score']} is below the minimum of {minimum}"
    return {"name": "min_score", "minimum": minimum, "passed": passed, "message": message}
