"""Rechecking a proof report."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.files import file_digest, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.proof.report.building import build_report
from mtp_core.proof.report.digests import digest_of
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.earlier_reports import as_its_release_made_it
from mtp_core.results.recipes import describe_change
from mtp_core.results.releases import earlier_release_of
from mtp_core.results.saved import Saved, digests_in
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.findings import InvalidDocument
from mtp_core.validation.lanes import REAL_LANE, declared_score
from mtp_models.dicts.proof_report import EvidenceDigest, ProofReport

_DIGESTS = ("manifest_sha256", "evidence_digests", "file_digests")
_TIME_AND_PLACE = ("generated_at_unix", "manifest_path", "manifest_from_report", "evidence_files", "findings")
_SINCE_RECOMPUTATION = ("verified", "example", "recomputation", "numbers", "file_digests", "manifest_from_report")


def recheck_report(saved: Saved, bundle: Path | None) -> Recheck:
    report = saved.value
    beside = _manifest_beside(saved)
    manifest = _manifest_in(bundle, report) or beside or Path(report["manifest_path"])
    folder = real_path(manifest).parent
    recheck = Recheck(
        bundle=folder,
        manifest=manifest,
        is_elsewhere="manifest_from_report" in report and not bundle and not beside,
        claims_verified=report.get("verified", False),
        compares_sentences=earlier_release_of(report) is None,
    )
    if not os.path.isfile(manifest):
        recheck.add(
            "file", str(manifest), f"is missing; if the bundle was moved, give its folder with {option('bundle')}"
        )
        return recheck
    _recheck_manifest(recheck, report, manifest)
    try:
        fresh = _build_again(report, manifest)
    except InvalidDocument as error:
        _recheck_files(recheck, report, folder, just_hashed=[])
        _add_errors(recheck, error)
        return recheck
    _recheck_files(recheck, report, folder, just_hashed=digests_in(fresh))
    _recheck_content(recheck, saved, fresh)
    if fresh["recomputation"] == "skipped":
        # The numbers are recomputed even where the report's maker turned that off.
        try:
            _count_numbers(recheck, build_report(manifest, lane=fresh["lane"]))
        except InvalidDocument as error:
            _add_errors(recheck, error)
    return recheck


def _manifest_in(bundle: Path | None, report: JsonObject) -> Path | None:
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


def _recheck_manifest(recheck: Recheck, report: JsonObject, manifest: Path) -> None:
    if "manifest_sha256" not in report or "evidence_digests" not in report:
        recheck.add("unchecked", "", "the report has no digests, so no change to a file can be seen; make it again")
    elif (current := file_digest(manifest)) != report["manifest_sha256"]:
        recheck.add("file", manifest.name, describe_change(report["manifest_sha256"], current))
    recheck.files.add(manifest.name)


def _recheck_files(recheck: Recheck, report: JsonObject, bundle: Path, just_hashed: list[EvidenceDigest]) -> None:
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


def _build_again(report: JsonObject, manifest: Path) -> ProofReport:
    build = partial(build_report, manifest, lane=report["lane"], recompute=report.get("recomputation") != "skipped")
    rows = report.get("gates", ())
    gates = {gate["name"]: gate for gate in rows}
    try:
        return build(
            require_publishable="require_publishable" in gates,
            require_verified="require_verified" in gates,
            min_score=gates.get("min_score", {}).get("minimum"),
            at_most=_limits(rows, "max"),
            at_least=_limits(rows, "min"),
        )
    except UsageError:
        # No call could have set these gates. Left out, they show as a difference.
        return build()


def _limits(gates: list[JsonObject], name: str) -> dict[str, float]:
    return {gate["metric"]: gate["limit"] for gate in gates if gate["name"] == name and {"metric", "limit"} <= {*gate}}


def _recheck_content(recheck: Recheck, saved: Saved, rebuilt: ProofReport) -> None:
    report = saved.value
    fresh: JsonObject = dict(rebuilt)
    if earlier_release_of(report) and fresh["lane"] == REAL_LANE:
        fresh["score"] = declared_score(fresh["metrics"])  # Before 0.3, a measured quality did not lower it.
    if earlier_release_of(report):
        fresh["numbers"] = [number for number in fresh["numbers"] if not _is_later_and_spotless(number)]
    if (release := earlier_release_of(report)) and release.report_numbers:
        fresh = as_its_release_made_it(recheck, fresh, report, release)
    fresh = recheck.without_later_members(fresh, saved)
    recheck.compare(report, fresh, (), [*_DIGESTS, *_TIME_AND_PLACE])

    # Only a report from before recomputation may lack the members that came with it.
    if fresh["recomputation"] == "done" or any(key in report for key in _SINCE_RECOMPUTATION):
        recheck.require_members(report, fresh, (), "report")
        for name in sorted({digest["path"] for digest in digests_in(fresh)} - recheck.files):
            recheck.add("file", name, "is not in the report; it is new, or its digest was removed")
    _count_numbers(recheck, fresh)


def _is_later_and_spotless(number: JsonObject) -> bool:
    """Before 0.3, a report had no row for these. A row that shows a fault is a correction, and must not be hidden."""
    is_later = number["name"] in ("unanswered_rate", "outage_ratio", "dropped_call_count")
    return is_later and not number["recomputed"] and number.get("declared") is None


def _count_numbers(recheck: Recheck, fresh: Mapping[str, Any]) -> None:
    recheck.numbers = sum(number["status"] == "recomputed" for number in fresh["numbers"])
