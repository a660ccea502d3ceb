"""A report's headline: its measured score, its warnings in words, and why it is not verified or not publishable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonObject, value_at
from mtp_core.base.wording import counted, listing, printable, quote
from mtp_core.proof.recompute.places import SCORE_ROWS
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.report.numbers import NOT_COVERED
from mtp_core.results.claims import QUALITIES
from mtp_core.results.metrics import METRICS
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.proof_report import ProofReport

OVERSTATED = "quality-overstated"


def add_measured_quality(report: ProofReport, recomputation: Recomputation) -> None:
    found = recomputation.found.quality
    not_covered = NOT_COVERED[str(recomputation.status)]
    if report["lane"] == SCOPED_LANE and recomputation.status == "done":
        not_covered = "it is not claimed"
    reasons = {name: not_covered for name in QUALITIES if name not in found}
    unmeasurable = {name: str(quality.reason) for name, quality in found.items() if quality.value is None}
    reasons |= unmeasurable
    values = {name: quality.value for name, quality in found.items()}
    report["measured_quality"] = {
        "transcript_quality": values.get("transcript_quality"),
        "diarization_quality": values.get("diarization_quality"),
        "speaker_identity_quality": values.get("speaker_identity_quality"),
        "consent_retention_quality": values.get("consent_retention_quality"),
    }
    report["measured_score"] = None
    if unmeasurable:
        # Leaving that quality out could raise the score.
        reasons["measured_score"] = next(iter(unmeasurable.values()))
    elif values:
        report["measured_score"] = min(values.values())
    elif report["lane"] == SCOPED_LANE and recomputation.status == "done":
        reasons["measured_score"] = "none of the four qualities is claimed; `--max` and `--min` gate the other metrics"
    else:
        reasons["measured_score"] = not_covered
    report["not_measured_reasons"] = reasons


def warning_subjects(warnings: Iterable[Finding], manifest: JsonObject) -> dict[str, str]:
    """A report sorts its rows, so a pointer alone would not lead its reader to the row."""
    subjects = {}
    for warning in warnings:
        if subject := _subject_of(warning.pointer.split("/")[1:], manifest):
            subjects[warning.pointer] = printable(subject)
    return subjects


def _subject_of(steps: list[str], manifest: JsonObject) -> str | None:
    if len(steps) < 2:
        return None
    section, key = steps[:2]
    if section == "metrics":
        return _label(key)
    if not (isinstance(manifest.get(section), list) and key.isdecimal()):
        return None
    row = value_at(manifest, (section, int(key)))
    if not (isinstance(row, dict) and isinstance(row.get("id"), str)):
        return None
    if section == SCORE_ROWS:
        bound = "at least" if row["higher_is_better"] else "at most"
        value, threshold = 100 * row["observed_score"], 100 * row["threshold"]
        return f"{_label(row['id'])} is {value:.1f} %, where {bound} {threshold:.1f} % is wanted"
    return _label(row["id"])


def _label(id_: str) -> str:
    if id_ in METRICS:
        return METRICS[id_].label
    return id_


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
