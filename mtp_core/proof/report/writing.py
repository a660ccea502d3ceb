"""Saving the proof report and its page."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, real_path, write_atomically
from mtp_core.base.wording import quote
from mtp_core.html.view import SHOWN_KINDS, PageOptions
from mtp_core.proof.report.building import build_report
from mtp_core.results.kinds import PAGE_NAME, REPORT_NAME
from mtp_core.results.saved import read_saved
from mtp_models.dicts.proof_report import ProofReport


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
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    page: bool = True,
) -> ProofReport:
    """Build the report, save it and its HTML page in the folder `output`, and return it.

    An earlier report and page there are removed first, so that no failure leaves an old success behind.

    Args:
        manifest: The manifest's path.
        output: The folder that receives the report.
        lane: `mocked_plumbing` or `real_product`. By default it follows `provider_mode`.
        strict: Treat warnings as errors.
        recompute: Recompute the numbers from the evidence that the manifest's `recompute` section names.
        require_publishable: Add a gate that fails unless the run is publishable.
        require_verified: Add a gate that fails unless the run is verified.
        min_score: Add a gate that fails if the declared or the measured score is below this, from 0 to 1.
        at_most: For some metrics, the highest recomputed value that passes. `wer@babble` names a metric in one
            condition or on one route.
        at_least: For some metrics, the lowest recomputed value that passes.
        page: Write the HTML page too.
    """
    report_file, page_file = Path(output, REPORT_NAME), Path(output, PAGE_NAME)
    if real_path(manifest) in (real_path(report_file), real_path(page_file)):
        raise UsageError(f"{quote(str(manifest))} is where the report goes; give the manifest's path")
    real_path(page_file).unlink(missing_ok=True)
    real_path(report_file).unlink(missing_ok=True)
    report = build_report(
        manifest,
        lane=lane,
        strict=strict,
        recompute=recompute,
        require_publishable=require_publishable,
        require_verified=require_verified,
        min_score=min_score,
        at_most=at_most,
        at_least=at_least,
    )
    with suppress(ValueError):  # On Windows there is no path from one drive to another.
        report["manifest_from_report"] = Path(os.path.relpath(real_path(manifest), real_path(output))).as_posix()
    write_atomically(report_file, json_text(report, sort_keys=True))
    if page:
        from mtp_core.html.pages import render_page  # Only the page needs Jinja.

        saved = read_saved(report, SHOWN_KINDS, "shown")
        write_atomically(page_file, render_page([saved], PageOptions(), rename={}))
    return report
