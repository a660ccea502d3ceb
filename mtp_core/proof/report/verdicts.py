"""What a report concludes: why it is not verified, or not publishable."""

from collections import defaultdict
from collections.abc import Iterator

from mtp_core.base.wording import counted, listing, quote
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport

OVERSTATED = "quality-overstated"


def not_verified_reasons(report: ProofReport) -> Iterator[str]:
    if report["lane"] == MOCK_LANE:
        yield "the mocked_plumbing lane checks the shape only"
    if report["warnings"]:
        yield f"the manifest has {counted(len(report['warnings']), 'warning')}"
    if report["lane"] == SCOPED_LANE:
        # A claim that its evidence cannot measure is an error, and leaves no report.
        if report["recomputation"] != "done":
            yield "no metric was recomputed: recomputation was turned off"
        elif not report["claims"]:
            yield "no metric was recomputed: the manifest only cites results"
        return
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
    if report["lane"] == SCOPED_LANE:
        yield "the scoped_product lane proves only its claims; the elizaOS registry takes the real_product lane"
    if report["lane"] == MOCK_LANE:
        yield "the mocked_plumbing lane checks the shape only, and is never publishable"
        return
    for warning in report["warnings"]:
        if warning["rule"] == OVERSTATED:
            yield f"{quote(warning['pointer'].rpartition('/')[2])} {warning['message']}"
    for route in report["parity_matrix"]:
        if route["status"] == "skip":
            yield f"the route {quote(route['id'])} was skipped: {quote(route['skip_reason'])}"
        elif route["status"] == "fail" and route["baseline"]["regression"]:
            yield f"the route {quote(route['id'])} failed with a regression"
        elif route["status"] == "fail":
            yield f"the route {quote(route['id'])} failed"
