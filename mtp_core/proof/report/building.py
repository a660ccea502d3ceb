"""Building and writing the proof report."""

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, real_path, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, listing, quote
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.report.digests import digest_of, other_digests
from mtp_core.proof.report.normalise import REPORT, evidence_files, report_content
from mtp_core.proof.report.numbers import numbers_of
from mtp_core.proof.validate import check_fully
from mtp_core.results.kinds import REPORT_NAME
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.documents import read_document
from mtp_core.validation.findings import InvalidDocument
from mtp_core.validation.lanes import REAL_LANE

PAGE_NAME = REPORT_NAME.replace(".json", ".html")


def build_report(
    manifest: PathLike,
    *,
    lane: str | None = None,
    strict: bool = False,
    recompute: bool = True,
    require_publishable: bool = False,
    require_verified: bool = False,
    min_score: float | None = None,
) -> JsonObject:
    """The report of the manifest at a path. The last three arguments add rows to its `gates`.

    Raises:
        InvalidDocument: The manifest is not valid in the lane, which by default follows `provider_mode`; or a
            number in it is not the recomputed one.
    """
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"the minimum score must be from 0 to 1, not {min_score}")
    document, recomputation = read_document(Path(manifest)), Recomputation(recompute)
    result = check_fully(document, recomputation, lane=lane, strict=strict)
    if not (result.valid and result.lane and document.data):
        raise InvalidDocument(result)
    claims, folder, is_real = document.value, document.folder, result.lane == REAL_LANE
    content = report_content(claims, result.lane, folder, recomputation.found.values)
    qualities = [content["metrics"][name] for name in get_contract(MANIFEST).vocabulary("QualityMetrics")]
    members = get_contract(REPORT).root["properties"]
    evidence, is_example = evidence_files(claims, result.lane, folder), claims.get("example") is True
    known = {file.normal_name for file in evidence.values()}
    report = content | {
        **{key: member["const"] for key, member in members.items() if "const" in member},
        "lane": result.lane,
        "score": min(qualities) if is_real else 1.0,
        "publishable": is_real and not is_example and content["parity_matrix_summary"]["publishable"],
        "example": is_example,
        "generated_at_unix": int(time.time()),
        "manifest_path": str(real_path(manifest)),
        "mtp_version": __version__,
        "manifest_sha256": hashlib.sha256(document.data).hexdigest(),
        "evidence_digests": {kind: digest_of(file) for kind, file in evidence.items()},
        "file_digests": other_digests(claims, result.lane, folder, known),
        "recomputation": recomputation.status,
        "numbers": numbers_of(claims, recomputation),
        "remarks": recomputation.found.remarks,
        "warnings": [warning.to_dict() for warning in result.warnings],
    }
    doubts = list(_doubts(report))
    report |= {
        "verified": not doubts,
        "not_verified_reasons": doubts,
        "not_publishable_reasons": list(_obstacles(report)),
    }
    required = {"publishable": require_publishable, "verified": require_verified}
    return report | {"gates": list(_gates(report, required, min_score))}


def write_report(
    manifest: PathLike,
    output: PathLike,
    *,
    lane: str | None = None,
    strict: bool = False,
    recompute: bool = True,
    require_publishable: bool = False,
    require_verified: bool = False,
    min_score: float | None = None,
    page: bool = True,
) -> JsonObject:
    """Build the report, save it and its HTML page in the folder `output`, and return it.

    An earlier report and page there are removed first, so that no failure leaves an old success behind.
    """
    targets = Path(output, REPORT_NAME), Path(output, PAGE_NAME)
    if real_path(manifest) in map(real_path, targets):
        raise UsageError(f"{quote(str(manifest))} is where the report goes; give the manifest's path")
    for target in reversed(targets):
        real_path(target).unlink(missing_ok=True)
    report = build_report(
        manifest,
        lane=lane,
        strict=strict,
        recompute=recompute,
        require_publishable=require_publishable,
        require_verified=require_verified,
        min_score=min_score,
    )
    with suppress(ValueError):  # On Windows there is no path from one drive to another.
        report["manifest_from_report"] = Path(os.path.relpath(real_path(manifest), real_path(output))).as_posix()
    write_atomically(targets[0], json_text(report, sort_keys=True))
    if page:
        from mtp_core.proof.pages import render_html

        write_atomically(targets[1], render_html(report))
    return report


def _doubts(report: JsonObject) -> Iterator[str]:
    if report["lane"] != REAL_LANE:
        yield "the mocked_plumbing lane checks the shape only"
    if report["warnings"]:
        yield f"the manifest has {counted(len(report['warnings']), 'warning')}"
    detailed = get_contract(MANIFEST).vocabulary("DetailedMetric")
    found = {own["name"]: own for own in report["numbers"] if own["section"] == "metrics"}
    by_reason = defaultdict(list)
    for name in detailed:
        if reason := found[name]["reason"] if name in found else "the manifest does not give it":
            by_reason[reason].append(name)
    for reason, names in by_reason.items():
        which = "no metric was" if names == detailed else f"{listing(names)} {'were' if names[1:] else 'was'} not"
        yield f"{which} recomputed: {reason}"


def _obstacles(report: JsonObject) -> Iterator[str]:
    if report["example"]:
        yield "this is an example, with invented evidence"
    if report["lane"] != REAL_LANE:
        yield "the mocked_plumbing lane checks the shape only, and is never publishable"
        return
    for route in report["parity_matrix"]:
        if route["status"] == "skip":
            yield f"the route {quote(route['id'])} was skipped: {quote(route['skip_reason'])}"
        elif route["status"] == "fail":
            yield f"the route {quote(route['id'])} failed" + " with a regression" * route["baseline"]["regression"]


def _gates(report: JsonObject, required: dict[str, bool], min_score: float | None) -> Iterator[JsonObject]:
    for flag in (flag for flag, is_required in required.items() if is_required):
        message = f"the run is {'' if report[flag] else 'not '}{flag}"
        yield {"name": f"require_{flag}", "passed": report[flag], "message": message}
    if min_score is None:
        return
    if report["lane"] == REAL_LANE:
        passed = report["score"] >= min_score
        message = f"the score {report['score']} {'meets' if passed else 'is below'} the minimum of {min_score}"
    else:
        passed, message = False, "the mock lane's score is always 1 and measures nothing, so it meets no minimum"
    yield {"name": "min_score", "minimum": min_score, "passed": passed, "message": message}
