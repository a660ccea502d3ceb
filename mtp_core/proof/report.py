"""Building and writing the proof report."""

import hashlib
import time
from collections.abc import Iterator
from pathlib import Path

from mtp_core.errors import UsageError
from mtp_core.files import PathLike, json_text, real_path, write_atomically
from mtp_core.proof.normalise import REPORT, evidence_files, report_content
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_core.validation.documents import read_document
from mtp_core.validation.findings import InvalidDocument, JsonObject
from mtp_core.validation.lanes import REAL_LANE
from mtp_core.validation.validator import check_document
from mtp_core.version import __version__
from mtp_core.wording import quote

REPORT_NAME = "meeting-transcription-proof-report.json"


def build_report(
    manifest: PathLike,
    *,
    lane: str | None = None,
    strict: bool = False,
    require_publishable: bool = False,
    min_score: float | None = None,
) -> JsonObject:
    """The report of the manifest at a path. The last two arguments add rows to its `gates`.

    Raises:
        InvalidDocument: The manifest is not valid in the lane, which by default follows `provider_mode`.
    """
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"the minimum score must be from 0 to 1, not {min_score}")
    document = read_document(Path(manifest))
    result = check_document(document, contract=MANIFEST, lane=lane, strict=strict)
    if not (result.valid and result.lane and document.data):
        raise InvalidDocument(result)
    is_real = result.lane == REAL_LANE
    content = report_content(document.value, result.lane, document.folder)
    qualities = [content["metrics"][name] for name in get_contract(MANIFEST).vocabulary("QualityMetrics")]
    members = get_contract(REPORT).root["properties"]
    evidence = evidence_files(document.value, result.lane, document.folder)
    report = content | {
        **{key: member["const"] for key, member in members.items() if "const" in member},
        "lane": result.lane,
        "score": min(qualities) if is_real else 1.0,
        "publishable": is_real and content["parity_matrix_summary"]["publishable"],
        "generated_at_unix": int(time.time()),
        "manifest_path": str(real_path(manifest)),
        "mtp_version": __version__,
        "manifest_sha256": hashlib.sha256(document.data).hexdigest(),
        "evidence_digests": {kind: _digest(file) for kind, file in evidence.items()},
        "not_publishable_reasons": list(_obstacles(content["parity_matrix"], is_real=is_real)),
        "warnings": [warning.to_dict() for warning in result.warnings],
    }
    return report | {"gates": list(_gates(report, require_publishable, min_score))}


def write_report(
    manifest: PathLike,
    output: PathLike,
    *,
    lane: str | None = None,
    strict: bool = False,
    require_publishable: bool = False,
    min_score: float | None = None,
) -> JsonObject:
    """Build the report, save it in the folder `output`, and return it.

    An earlier report there is removed first, so that no failure leaves an old success behind.
    """
    target = Path(output, REPORT_NAME)
    if real_path(target) == real_path(manifest):
        raise UsageError(f"{quote(str(manifest))} is where the report goes; give the manifest's path")
    real_path(target).unlink(missing_ok=True)
    report = build_report(
        manifest, lane=lane, strict=strict, require_publishable=require_publishable, min_score=min_score
    )
    write_atomically(target, json_text(report, sort_keys=True))
    return report


def _digest(file: BundleFile) -> JsonObject:
    unread = {"path": file.name, "size_bytes": None, "sha256": None}
    if not file.is_inside:
        return unread | {"reason": "the path is absolute or leaves the manifest's folder"}
    try:
        with file.path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
            return {"path": file.name, "size_bytes": stream.tell(), "sha256": digest, "reason": None}
    except OSError as error:
        return unread | {"reason": f"the file cannot be read: {error.strerror}"}


def _obstacles(routes: list[JsonObject], *, is_real: bool) -> Iterator[str]:
    if not is_real:
        yield "the mocked_plumbing lane checks the shape only, and is never publishable"
        return
    for route in routes:
        if route["status"] == "skip":
            yield f"the route {quote(route['id'])} was skipped: {quote(route['skip_reason'])}"
        elif route["status"] == "fail":
            yield f"the route {quote(route['id'])} failed" + " with a regression" * route["baseline"]["regression"]


def _gates(report: JsonObject, require_publishable: bool, min_score: float | None) -> Iterator[JsonObject]:
    if require_publishable:
        passed = report["publishable"]
        message = "the run is publishable" if passed else "the run is not publishable"
        yield {"name": "require_publishable", "passed": passed, "message": message}
    if min_score is None:
        return
    if report["lane"] == REAL_LANE:
        passed = report["score"] >= min_score
        message = f"the score {report['score']} {'meets' if passed else 'is below'} the minimum of {min_score}"
    else:
        passed, message = False, "the mock lane's score is always 1 and measures nothing, so it meets no minimum"
    yield {"name": "min_score", "passed": passed, "message": message}
