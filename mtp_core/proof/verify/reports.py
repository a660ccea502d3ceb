"""Rechecking a proof report."""

import os
from pathlib import Path, PurePosixPath, PureWindowsPath

from mtp_core.base.files import file_digest, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.proof.report.building import build_report
from mtp_core.proof.report.digests import digest_of
from mtp_core.proof.verify.changes import Recheck
from mtp_core.results.recipes import describe_change
from mtp_core.results.releases import Release, earlier_release_of, without_later_members
from mtp_core.results.saved import Saved, digests_in
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.findings import InvalidDocument
from mtp_models.dicts.proof_report import EvidenceDigest, ProofReport

_DIGESTS = ("manifest_sha256", "evidence_digests", "file_digests")
_TIME_AND_PLACE = ("generated_at_unix", "manifest_path", "manifest_from_report", "evidence_files")
_SENTENCES = ("not_publishable_reasons", "not_verified_reasons", "remarks")
_SINCE_RECOMPUTATION = ("verified", "example", "recomputation", "numbers", "file_digests", "manifest_from_report")


def recheck_report(saved: Saved, bundle: Path | None) -> Recheck:
    report = saved.value
    beside = _manifest_beside(saved)
    manifest = _manifest_in(bundle, report) or beside or Path(report["manifest_path"])
    folder = real_path(manifest).parent
    recheck = Recheck(
        bundle=folder,
        is_elsewhere="manifest_from_report" in report and not bundle and not beside,
        claims_verified=report.get("verified", False),
    )
    if not os.path.isfile(manifest):
        recheck.add("file", str(manifest), "is missing; if the bundle was moved, give its folder with `--bundle`")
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
    _count_numbers(recheck, fresh, manifest)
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


def _gates_by_name(report: JsonObject) -> dict[str, JsonObject]:
    return {gate["name"]: gate for gate in report.get("gates", ())}


def _build_again(report: JsonObject, manifest: Path) -> ProofReport:
    gates = _gates_by_name(report)
    min_score = gates.get("min_score", {}).get("minimum")
    if min_score is not None and not 0 <= min_score <= 1:
        min_score = None  # `build_report` would refuse it. Left out, the gate shows as a difference.
    return build_report(
        manifest,
        lane=report["lane"],
        recompute=report.get("recomputation") != "skipped",
        require_publishable="require_publishable" in gates,
        require_verified="require_verified" in gates,
        min_score=min_score,
    )


def _recheck_content(recheck: Recheck, saved: Saved, rebuilt: ProofReport) -> None:
    report = saved.value
    fresh: JsonObject = dict(rebuilt)
    if release := earlier_release_of(report):
        fresh["numbers"] = _without_later_numbers(fresh["numbers"], report.get("numbers", []), release)
    fresh = without_later_members(fresh, report, saved.kind.contract)

    ignored = [*_DIGESTS, *_TIME_AND_PLACE, *_SENTENCES]
    gate = _gates_by_name(report).get("min_score")
    if gate and "minimum" not in gate:  # The oldest reports hold the minimum only in the gate's sentence.
        ignored.append("gates")
    recheck.compare(report, fresh, (), ignored)

    # Only a report from before recomputation may lack the members that came with it.
    must_be_whole = fresh["recomputation"] == "done" or any(key in report for key in _SINCE_RECOMPUTATION)
    if must_be_whole:
        recheck.require_members(report, fresh, (), "report")
    for key in _SENTENCES:
        if key in report and len(report[key]) != len(fresh[key]):
            recheck.add("value", f"/{key}", f"has {len(report[key])} items, but {len(fresh[key])} when made again")
    if must_be_whole:
        for name in sorted({digest["path"] for digest in digests_in(fresh)} - recheck.files):
            recheck.add("file", name, "is not in the report; it is new, or its digest was removed")


def _without_later_numbers(fresh: list[JsonObject], saved: list[JsonObject], release: Release) -> list[JsonObject]:
    saved_by_place = {_place_of(number): number for number in saved}
    kept = []
    for number in fresh:
        stored = saved_by_place.get(_place_of(number), {})
        if not stored and not release.wrote_number(number):
            continue
        row = dict(number)
        if "shown_with" in row and "shown_with" in stored:
            # A later metric may have joined those that are shown beside a quality number.
            row["shown_with"] = [name for name in row["shown_with"] if name in stored["shown_with"]]
        kept.append(row)
    return kept


def _place_of(number: JsonObject) -> tuple[str, str | None, str]:
    return number["section"], number["row"], number["name"]


def _count_numbers(recheck: Recheck, fresh: ProofReport, manifest: Path) -> None:
    """The numbers are recomputed even where the report's maker turned that off."""
    if fresh["recomputation"] == "skipped":
        try:
            fresh = build_report(manifest, lane=fresh["lane"])
        except InvalidDocument as error:
            _add_errors(recheck, error)
            return
    recheck.numbers = sum(number["status"] == "recomputed" for number in fresh["numbers"])
