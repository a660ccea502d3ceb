"""Rechecking a proof report."""

import os
from pathlib import Path, PurePosixPath, PureWindowsPath

from mtp_core.base.files import file_digest, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.proof.report.building import build_report
from mtp_core.proof.report.digests import digest_of
from mtp_core.proof.verify.changes import Recheck
from mtp_core.results.recipes import describe_change
from mtp_core.results.saved import Saved, digests_in
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.findings import InvalidDocument

_CHECKED_APART = ("manifest_sha256", "evidence_digests", "file_digests")
_OF_TIME_AND_PLACE = ("generated_at_unix", "manifest_path", "manifest_from_report", "evidence_files")
_SINCE_RECOMPUTATION = ("verified", "example", "recomputation", "numbers", "file_digests", "manifest_from_report")
_IN_WORDS = ("not_publishable_reasons", "not_verified_reasons")


def recheck_report(saved: Saved, bundle: Path | None) -> Recheck:
    report, folder = saved.value, saved.folder
    manifest = _find_manifest(report, folder, bundle)
    is_elsewhere = not bundle and "manifest_from_report" in report and not _is_beside(report, folder)
    recheck = Recheck(
        bundle=real_path(manifest).parent, is_elsewhere=is_elsewhere, claims_verified=report.get("verified", False)
    )
    if not os.path.isfile(manifest):
        recheck.add("file", str(manifest), "is missing; if the bundle was moved, give its folder with `--bundle`")
        return recheck
    if "manifest_sha256" not in report or "evidence_digests" not in report:
        recheck.add("unchecked", "", "the report has no digests, so no change to a file can be seen; make it again")
    elif (now := file_digest(manifest)) != report["manifest_sha256"]:
        recheck.add("file", manifest.name, describe_change(report["manifest_sha256"], now))
    recheck.files.add(manifest.name)
    folder = real_path(manifest).parent
    try:
        fresh = _made_again(report, manifest)
    except InvalidDocument as error:
        _recheck_files(recheck, report, folder, hashed=[])
        _add_errors(recheck, error)
        return recheck
    _recheck_files(recheck, report, folder, hashed=digests_in(fresh))
    _recheck_content(recheck, report, fresh)
    try:
        recomputed = build_report(manifest, lane=report["lane"]) if fresh["recomputation"] == "skipped" else fresh
        recheck.numbers = sum(own["status"] == "recomputed" for own in recomputed["numbers"])
    except InvalidDocument as error:
        _add_errors(recheck, error)
    return recheck


def _add_errors(recheck: Recheck, error: InvalidDocument) -> None:
    for finding in error.result.errors:
        recheck.add("finding", finding.pointer, f"{finding.rule}: {finding.message}")


def _find_manifest(report: JsonObject, folder: Path | None, bundle: Path | None) -> Path:
    """A copy that holds the report is meant before the original that it was copied from."""
    recorded: str = report["manifest_path"]
    name = (PurePosixPath if recorded.startswith("/") else PureWindowsPath)(recorded).name
    if bundle:
        return bundle if bundle.is_file() else bundle / name
    return folder / report["manifest_from_report"] if folder and _is_beside(report, folder) else Path(recorded)


def _is_beside(report: JsonObject, folder: Path | None) -> bool:
    return bool(folder and "manifest_from_report" in report and os.path.isfile(folder / report["manifest_from_report"]))


def _recheck_files(recheck: Recheck, report: JsonObject, bundle: Path, hashed: list[JsonObject]) -> None:
    """`hashed` has the digests that were just taken. Evidence can be hours of video, so none is taken twice."""
    known = {own["path"]: own for own in hashed}
    for then in digests_in(report):
        name = then["path"]
        now = known.get(name) or digest_of(BundleFile(bundle, name))
        if then["sha256"] is None:
            recheck.add("unchecked", name, f"has no digest in the report: {then['reason']}")
        elif now["sha256"] is None:
            recheck.add("file", name, now["reason"])
        elif (now["sha256"], now["size_bytes"]) != (then["sha256"], then["size_bytes"]):
            recheck.add("file", name, describe_change(then["sha256"], now["sha256"]))
        recheck.files.add(name)


def _gates(report: JsonObject) -> dict[str, JsonObject]:
    return {gate["name"]: gate for gate in report.get("gates", ())}


def _made_again(report: JsonObject, manifest: Path) -> JsonObject:
    gates = _gates(report)
    minimum = gates.get("min_score", {}).get("minimum")
    return build_report(
        manifest,
        lane=report["lane"],
        recompute=report.get("recomputation") != "skipped",
        require_publishable="require_publishable" in gates,
        require_verified="require_verified" in gates,
        min_score=minimum if minimum is not None and 0 <= minimum <= 1 else None,
    )


def _recheck_content(recheck: Recheck, report: JsonObject, fresh: JsonObject) -> None:
    # Before `minimum` was recorded, a gate held it only in its sentence.
    gate = _gates(report).get("min_score")
    is_gate_unknown = gate is not None and "minimum" not in gate
    recheck.compare(report, fresh, (), *_CHECKED_APART, *_OF_TIME_AND_PLACE, *_IN_WORDS, *["gates"] * is_gate_unknown)
    # Only a report from before recomputation may lack the members that came with it.
    is_current = fresh["recomputation"] == "done" or any(key in report for key in _SINCE_RECOMPUTATION)
    for key in sorted(fresh.keys() - report.keys()) if is_current else ():
        recheck.add("value", f"/{key}", "is missing from the report")
    for key in (key for key in (*_IN_WORDS, "remarks") if key in report and len(report[key]) != len(fresh[key])):
        recheck.add("value", f"/{key}", f"has {len(report[key])} items, but {len(fresh[key])} when made again")
    if is_current:
        for name in sorted({own["path"] for own in digests_in(fresh)} - recheck.files):
            recheck.add("file", name, "is not in the report; it is new, or its digest was removed")
