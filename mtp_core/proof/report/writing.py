"""Saving the proof report, its page and its signature."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, json_text, real_path
from mtp_core.base.wording import printable, quote
from mtp_core.proof.report.building import build_report, path_from
from mtp_core.proof.report.replacing import LastReport, files_of_report
from mtp_core.proof.signing.envelope import envelope_beside, sealed, statement_of
from mtp_core.proof.signing.stray_keys import private_keys_in
from mtp_core.results.kinds import PAGE_NAME, REPORT_NAME
from mtp_core.results.saved import read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_core.views.html.view import SHOWN_KINDS, PageOptions
from mtp_models.dicts.proof_report import ProofReport
from mtp_models.dicts.proof_statement import ProofStatement, SignedFiles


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
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    page: bool = True,
    sign: PathLike | None = None,
) -> ProofReport:
    """Build the report, save it and its HTML page in the folder `output`, and return it.

    An earlier report there is removed even if the manifest is invalid, so that no failure leaves an old success
    behind. It stays if only the call is at fault, as with a mistyped path, a bad key or an unknown metric. A signed
    report is renamed instead, unless a signed one replaces it. A real report of another lane is never replaced.

    Args:
        manifest: The manifest's path.
        output: The folder that receives the report.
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
        page: Write the HTML page too.
        sign: The PEM file of a private key, P-256 or Ed25519. A DSSE envelope is then saved beside the report.
            The manifest's folder must hold no private key.
    """
    report_file = Path(output, REPORT_NAME)
    if real_path(manifest) in map(real_path, files_of_report(report_file)):
        raise UsageError(f"{quote(str(manifest))} is where the report goes; give the manifest's path")
    last, key = LastReport(output), None
    if sign is not None:
        from mtp_core.proof.signing.keys import read_private_key  # Only signing needs `cryptography`.

        key = read_private_key(sign)
    try:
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
            baseline=baseline,
            tolerance=tolerance,
        )
    except (DataError, OSError) as error:
        # A path that leads nowhere is a slip, unless the last report's own manifest is gone.
        if isinstance(error, DataError) or last.is_of(manifest):
            last.withdraw(manifest)
        raise
    if path := path_from(output, manifest, may_pass_root=report["lane"] != SCOPED_LANE):
        report["manifest_from_report"] = path
    if key:
        _refuse_private_keys(real_path(manifest).parent)
        report["signer"] = key.signer
    last.check_replaceable_by(report, manifest)
    contents = {REPORT_NAME: json_text(report, sort_keys=True).encode()}
    if page:
        contents[PAGE_NAME] = _page_of(contents[REPORT_NAME])
    if key:
        contents[envelope_beside(report_file).name] = json_text(sealed(_statement(report, contents), key)).encode()
    last.replace_with(contents)
    return report


def _refuse_private_keys(bundle: Path) -> None:
    if key := next(private_keys_in(bundle), None):
        message = f"{printable(str(key))} holds a private key, which would be handed over with the proof"
        raise UsageError(f"{message}; move it out of the manifest's folder")


def _page_of(report_json: bytes) -> bytes:
    """Drawn from the saved form, as `verify` will draw it."""
    from mtp_core.views.html.pages import render_page  # Only the page needs Jinja.

    return render_page([read_saved(report_json, SHOWN_KINDS, "shown")], PageOptions(), rename={}).encode()


def _statement(report: ProofReport, contents: Mapping[str, bytes]) -> ProofStatement:
    files: SignedFiles = {
        "report": REPORT_NAME,
        "manifest": report.get("manifest_from_report", report["manifest_path"]),
    }
    if PAGE_NAME in contents:
        files["page"] = PAGE_NAME
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    return statement_of(files, digests | {files["manifest"]: report["manifest_sha256"]})
