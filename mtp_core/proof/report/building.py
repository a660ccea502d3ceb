"""Building the proof report."""

import hashlib
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import cast

from mtp_core.base.files import PathLike, real_path
from mtp_core.base.options import naming_flags
from mtp_core.base.version import __version__
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.report.digests import digest_of, other_digests
from mtp_core.proof.report.gates import check_min_score, name_gates, own_gates
from mtp_core.proof.report.headline import (
    OVERSTATED,
    add_measured_quality,
    not_publishable_reasons,
    not_verified_reasons,
    warning_subjects,
)
from mtp_core.proof.report.measurements import check_same_references, unlisted_rows
from mtp_core.proof.report.normalise import evidence_files, report_content, scoped_content
from mtp_core.proof.report.numbers import numbers_of
from mtp_core.proof.validate import check_fully
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import REPORT
from mtp_core.results.metrics import get_metric
from mtp_core.validation.documents import DocumentSource, read_document
from mtp_core.validation.lanes import REAL_LANE, SCOPED_LANE, declared_score
from mtp_core.validation.results import InvalidDocument
from mtp_models.dicts.proof_manifest import Lane
from mtp_models.dicts.proof_report import ProofReport


# A report is verified sentence by sentence, so its wording must not depend on who built it.
@naming_flags()
def build_report(
    manifest: PathLike,
    *,
    lane: str | None = None,
    strict: bool = False,
    recompute: bool = True,
    require_publishable: bool = False,
    require_verified: bool = False,
    min_score: float | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
) -> ProofReport:
    """The report of the manifest at a path. A failed gate is a row in `gates`, and raises nothing.

    Args:
        manifest: The manifest's path.
        lane: `scoped_product`, `real_product` or `mocked_plumbing`. By default the manifest decides.
        strict: Treat warnings as errors.
        recompute: Recompute the numbers from the evidence that the manifest's `recompute` section names.
        require_publishable: Add a gate that fails unless the run is publishable.
        require_verified: Add a gate that fails unless the run is verified.
        min_score: Add a gate that fails if the declared or the measured score is below this, from 0 to 1.
        at_most: For some metrics, the highest recomputed value that passes. `wer@babble` names a metric in one
            condition or on one route.
        at_least: For some metrics, the lowest recomputed value that passes.
        baseline: An earlier report, or its path. No recomputed value may be worse.
        tolerance: How much worse still passes: a difference if all values are rates, and else a share of each.

    Raises:
        InvalidDocument: The manifest is not valid in the lane, or a number in it is not the recomputed one.
    """
    check_min_score(min_score)
    # A metric that was not recomputed fails its gate, so any metric may be named.
    named = [name.partition("@")[0] for name in (*(at_most or ()), *(at_least or ()))]
    metrics = {name: get_metric(name) for name in named}
    gating = prepare_gates(
        REPORT, metrics=metrics, at_most=at_most, at_least=at_least, baseline=baseline, tolerance=tolerance
    )
    recomputation = Recomputation(recompute)
    report = details_of_report(manifest, recomputation, lane=lane, strict=strict)
    if gating.baseline:
        check_same_references(report, cast(ProofReport, gating.baseline.value))
    gates = own_gates(
        report, require_publishable=require_publishable, require_verified=require_verified, min_score=min_score
    )
    name_gates(gating.apply(report, gates, more_rows=unlisted_rows(report, recomputation.found)))
    return report


def path_from(folder: PathLike, file: PathLike, *, may_pass_root: bool) -> str | None:
    """None if there is no such path. One that passes the root spells out the file's absolute path."""
    start, end = real_path(folder), real_path(file)
    # On Windows there is no path from one drive to another.
    shared_parts = 1 if may_pass_root else 2
    if start.parts[:shared_parts] != end.parts[:shared_parts]:
        return None
    return Path(os.path.relpath(end, start)).as_posix()


def details_of_report(
    path: PathLike, recomputation: Recomputation, *, lane: str | None, strict: bool = False
) -> ProofReport:
    """A report that has no measurements and no gates yet."""
    document = read_document(Path(path))
    validation = check_fully(document, recomputation, lane=lane, strict=strict)
    if not (validation.valid and validation.lane and document.data and recomputation.status):
        raise InvalidDocument(validation)
    manifest, folder, lane = document.value, document.folder, validation.lane
    found = recomputation.found
    if lane == SCOPED_LANE:
        content = scoped_content(manifest, found.values)
    else:
        content = report_content(manifest, lane, folder, found.values)
    evidence = evidence_files(manifest, lane, folder)
    is_example = manifest.get("example") is True

    # The contract chose the members of `content`. The rest are added here.
    report = cast(ProofReport, content)
    report["kind"] = "meeting_transcription_proof_report"
    report["version"] = 1
    report["issue"] = 12486
    report["lane"] = cast(Lane, lane)
    add_measured_quality(report, recomputation)
    if lane == REAL_LANE:
        measured = [quality.value for quality in found.quality.values() if quality.value is not None]
        report["score"] = min([declared_score(report["metrics"]), *measured])
        is_overstated = any(warning.rule == OVERSTATED for warning in validation.warnings)
        report["publishable"] = report["parity_matrix_summary"]["publishable"] and not (is_example or is_overstated)
    elif lane == SCOPED_LANE:
        report["score"] = report["measured_score"]
        report["publishable"] = False
        report["stressors"] = sorted({str(path[1]) for path in found.report_only if path[0] == "stressors"})
    else:
        report["score"] = 1.0
        report["publishable"] = False
    report["example"] = is_example
    report["generated_at_unix"] = int(time.time())
    report["manifest_path"] = str(real_path(path))
    if lane == SCOPED_LANE:
        report["manifest_path"] = path_from(os.curdir, path, may_pass_root=False) or real_path(path).name
    report["mtp_version"] = __version__
    report["manifest_sha256"] = hashlib.sha256(document.data).hexdigest()
    report["evidence_digests"] = {kind: digest_of(file) for kind, file in evidence.items()}
    known = {file.normal_name for file in evidence.values()}
    report["file_digests"] = other_digests(manifest, lane, folder, found.listed_files, known)
    report["recomputation"] = recomputation.status
    report["numbers"] = numbers_of(manifest, lane, recomputation)
    if found.corpus:
        report["corpus"] = found.corpus
    if found.reference_digests:
        report["reference_digests"] = found.reference_digests
    report["caveats"] = found.caveats
    report["remarks"] = found.remarks
    report["warnings"] = [warning.to_dict() for warning in validation.warnings]
    report["warning_subjects"] = warning_subjects(validation.warnings, manifest)
    reasons = list(not_verified_reasons(report))
    report["verified"] = not reasons
    report["not_verified_reasons"] = reasons
    report["not_publishable_reasons"] = list(not_publishable_reasons(report))
    return report
