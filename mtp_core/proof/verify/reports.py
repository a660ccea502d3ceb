"""Rechecking a proof report."""

import json
import os
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import cast

from mtp_core.base.files import file_digest, json_text, real_path
from mtp_core.base.options import option
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.report.building import details_of_report
from mtp_core.proof.report.digests import digest_of
from mtp_core.proof.report.gates import name_gates, own_gates
from mtp_core.proof.report.measurements import unlisted_rows
from mtp_core.proof.verify.differences import SHARED_MEMBERS, Recheck
from mtp_core.proof.verify.rows import gates_again, recheck_findings, recheck_lists, recheck_rows
from mtp_core.results.gates import conclude
from mtp_core.results.kinds import REPORT
from mtp_core.results.migration import LATER_CAVEATS, LATER_METRICS, guessed_encoding
from mtp_core.results.recipes import describe_change
from mtp_core.results.saved import Saved, digests_in
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.results import InvalidDocument
from mtp_models.dicts.common import Finding
from mtp_models.dicts.proof_report import EvidenceDigest, ProofReport, ReportNumber
from mtp_models.dicts.result import ScoreGate

_DIGESTS = ("manifest_sha256", "evidence_digests", "file_digests")
_ITS_OWN_WORD = (
    "generated_at_unix",
    "mtp_version",
    "signer",
    "manifest_path",
    "manifest_from_report",
    "evidence_files",
)
_ROWS = ("numbers", "warnings", "caveats", "remarks")


def recheck_report(saved: Saved, bundle: Path | None) -> Recheck:
    report = cast(ProofReport, saved.value)
    manifest = find_manifest(saved, bundle)
    folder = real_path(manifest).parent
    if bundle and bundle.is_dir() and not folder.is_relative_to(real_path(bundle)):
        recheck = Recheck(bundle=bundle, claims_verified=False)
        recheck.add("file", manifest.name, "leads out of the bundle, so it is not read")
        return recheck
    recheck = Recheck(
        bundle=folder,
        manifest=manifest,
        is_elsewhere="manifest_from_report" in report and not bundle and not _manifest_beside(saved),
        claims_verified=report.get("verified", False),
    )
    if not os.path.isfile(manifest):
        recheck.add(
            "file", str(manifest), f"is missing; if the bundle was moved, give its folder with {option('bundle')}"
        )
        return recheck
    _recheck_manifest(recheck, report, manifest)
    encoding = guessed_encoding(saved.stored)
    recomputation = Recomputation(report.get("recomputation") != "skipped", encoding)
    try:
        fresh = details_of_report(manifest, recomputation, lane=report["lane"])
    except InvalidDocument as error:
        _recheck_files(recheck, report, folder, just_hashed=[])
        _add_errors(recheck, error)
        return recheck
    _recheck_files(recheck, report, folder, just_hashed=digests_in(fresh))
    conclude(REPORT.measures, fresh, rows=[*REPORT.measures.rows(fresh), *unlisted_rows(fresh, recomputation.found)])
    _recheck_details(recheck, saved, fresh)
    if not recheck.changes:
        _recheck_conclusions(recheck, saved, fresh)
    if not recheck.changes:
        recheck.reworded = _reworded(saved, fresh)
    _count_numbers(recheck, fresh)
    if fresh["recomputation"] == "skipped":
        # The numbers are recomputed even where the report's maker turned that off.
        try:
            _count_numbers(recheck, details_of_report(manifest, Recomputation(True, encoding), lane=fresh["lane"]))
        except InvalidDocument as error:
            _add_errors(recheck, error)
    return recheck


def find_manifest(saved: Saved, bundle: Path | None) -> Path:
    report = cast(ProofReport, saved.value)
    return _manifest_in(bundle, report) or _manifest_beside(saved) or Path(report["manifest_path"])


def _manifest_in(bundle: Path | None, report: ProofReport) -> Path | None:
    if bundle is None or bundle.is_file():
        return bundle
    # The report may come from another operating system.
    recorded: str = report["manifest_path"]
    if recorded.startswith("/"):
        return bundle / PurePosixPath(recorded).name
    return bundle / PureWindowsPath(recorded).name


def _manifest_beside(saved: Saved) -> Path | None:
    """The manifest of a copy that holds the report. It is preferred to the original that it was copied from."""
    if saved.folder and "manifest_from_report" in saved.value:
        manifest: Path = saved.folder / saved.value["manifest_from_report"]
        if os.path.isfile(manifest):
            return manifest
    return None


def _recheck_manifest(recheck: Recheck, report: ProofReport, manifest: Path) -> None:
    if "manifest_sha256" not in report or "evidence_digests" not in report:
        recheck.add("unchecked", "", "the report has no digests, so no change to a file can be seen; make it again")
    elif (current := file_digest(manifest)) != report["manifest_sha256"]:
        recheck.add("file", manifest.name, describe_change(report["manifest_sha256"], current))
    recheck.files.add(manifest.name)


def _recheck_files(recheck: Recheck, report: ProofReport, bundle: Path, just_hashed: list[EvidenceDigest]) -> None:
    """Evidence can be hours of video, so no file in `just_hashed` is hashed again."""
    known = {digest["path"]: digest for digest in just_hashed}
    for recorded in digests_in(report):
        name = recorded["path"]
        current = known.get(name) or digest_of(BundleFile(bundle, name))
        if recorded["sha256"] is None:
            recheck.add("unchecked", name, f"has no digest in the report: {recorded['reason']}")
        elif current["sha256"] is None:
            recheck.add("file", name, str(current["reason"]))
        elif (current["sha256"], current["size_bytes"]) != (recorded["sha256"], recorded["size_bytes"]):
            recheck.add("file", name, describe_change(recorded["sha256"], current["sha256"]))
        recheck.files.add(name)


def _add_errors(recheck: Recheck, error: InvalidDocument) -> None:
    for finding in error.result.errors:
        recheck.add("finding", finding.pointer, f"{finding.rule}: {finding.message}")


def _recheck_details(recheck: Recheck, saved: Saved, fresh: ProofReport) -> None:
    report = cast(ProofReport, saved.value)
    recheck.compare(report, fresh, (), [*_DIGESTS, *_ITS_OWN_WORD, *_ROWS, *SHARED_MEMBERS, *saved.unknown_members])
    for name in sorted({digest["path"] for digest in digests_in(fresh)} - recheck.files):
        recheck.add("file", name, "is not in the report; it is new, or its digest was removed")
    if report["score"] != saved.stored["score"]:
        recheck.note("value", "/score", f"is the declared {saved.stored['score']:g}; the score is {report['score']:g}")

    stored = set(map(_number_name, report.get("numbers", ())))
    numbers = [number for number in fresh["numbers"] if _number_name(number) in stored or not _may_be_absent(number)]
    recheck_rows(recheck, report.get("numbers", []), numbers, ("numbers",), _number_name)
    recheck_rows(recheck, report.get("warnings", []), fresh["warnings"], ("warnings",), _warning_name)
    topics = {caveat["topic"] for caveat in report.get("caveats", ())}
    for caveat in fresh["caveats"]:
        if caveat["topic"] not in (*topics, *LATER_CAVEATS):
            recheck.add("value", "/caveats", f"lacks the caveat that {caveat['message']}")
        elif caveat not in report.get("caveats", ()):
            recheck.note("finding", "/caveats", caveat["message"])
    for remark in fresh["remarks"]:
        if remark not in report.get("remarks", ()):
            recheck.note("finding", "/remarks", remark)


def _may_be_absent(number: ReportNumber) -> bool:
    return number["name"] in LATER_METRICS and not number["recomputed"] and number["declared"] is None


def _number_name(number: ReportNumber) -> str:
    return repr("/".join(filter(None, (number["section"], number["row"], number["name"]))))


def _warning_name(warning: Finding) -> str:
    return f"the warning {warning['rule']!r} at {warning['pointer']!r}"


def _recheck_conclusions(recheck: Recheck, saved: Saved, fresh: ProofReport) -> None:
    report = cast(ProofReport, saved.value)
    rows = list(REPORT.measures.rows(report))
    # The evidence may give more than the manifest's metrics. A report need not list those.
    listed = {(row["metric"], row["scope"]) for row in rows}
    others = [row for row in fresh["measurements"] if (row["metric"], row["scope"]) not in listed]
    stored = {(row["metric"], row["scope"]) for row in saved.measurements}

    expected = cast(ProofReport, {**report, "passed": True, "findings": []})
    gates = _own_gates_again(saved) + gates_again(
        recheck, REPORT, saved.gates, [report["provider_mode"]], rows + others
    )
    conclude(
        REPORT.measures, expected, gates, rows + [row for row in others if (row["metric"], row["scope"]) in stored]
    )
    name_gates(expected)
    recheck_lists(recheck, report, expected, ())
    recheck_findings(recheck, saved.findings, expected["findings"], ("findings",), unseen=())


def _own_gates_again(saved: Saved) -> list[ScoreGate]:
    checks = {gate["metric"]: gate for gate in saved.gates if gate["kind"] == "check"}
    minimum = checks["min_score"]["limit"] if "min_score" in checks else None
    gates = own_gates(
        cast(ProofReport, saved.value),
        require_publishable="require_publishable" in checks,
        require_verified="require_verified" in checks,
        min_score=minimum,
    )
    # With no reason, a gate is shown by its value and its limit.
    for gate in gates:
        if gate["value"] is not None and checks[gate["metric"]]["reason"] is None:
            gate["reason"] = None
    return gates


def _reworded(saved: Saved, fresh: ProofReport) -> Saved:
    kept = {member: saved.value[member] for member in (*_ITS_OWN_WORD, "gates", "passed") if member in saved.value}
    return saved._replace(value=json.loads(json_text({**fresh, **kept}, sort_keys=True)))


def _count_numbers(recheck: Recheck, fresh: ProofReport) -> None:
    recheck.numbers = sum(number["status"] == "recomputed" for number in fresh["numbers"])
