"""`mtp report`."""

import os
from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import note
from mtp_cli.measuring import (
    FolderOutput,
    GateFlags,
    finish,
    measuring_command,
)
from mtp_cli.options import Lane, Recompute, Strict, keep_inputs
from mtp_core.base.files import real_path
from mtp_core.base.wording import printable
from mtp_core.proof.report.replacing import SUPERSEDED_NAME
from mtp_core.proof.signing.envelope import envelope_beside
from mtp_core.results.kinds import (
    PAGE_NAME,
    REPORT,
    REPORT_NAME,
)
from mtp_core.views.proof import report_remarks
from mtp_core.views.wording import Remark
from mtp_fixtures import MOCK_MANIFEST


@measuring_command(REPORT)
def run(
    *,
    manifest: Annotated[
        Path | None, typer.Argument(help="The proof manifest. By default, the bundled mock manifest.")
    ] = None,
    lane: Lane = None,
    strict: Strict = False,
    recompute: Recompute = True,
    require_publishable: Annotated[
        bool, typer.Option("--require-publishable", help="Fail unless the run is publishable.")
    ] = False,
    require_verified: Annotated[
        bool, typer.Option("--require-verified", help="Fail unless the metrics were recomputed, with no warning.")
    ] = False,
    min_score: Annotated[
        float | None,
        typer.Option(metavar="X", help="Fail if the declared or the measured score is below X, from 0 to 1."),
    ] = None,
    sign: Annotated[
        Path | None, typer.Option(metavar="KEY.pem", help="Sign the report with this private key: P-256 or Ed25519.")
    ] = None,
    gate_flags: GateFlags,
    output: FolderOutput,
) -> None:
    """Validate a proof manifest and write its report, as JSON and as a page.

    Without `--format`, it prints the report's path. A number that is only declared passes no gate.
    """
    folder = output.required_folder()
    keep_inputs(folder / REPORT_NAME, [gate_flags.baseline_file])
    gates = gate_flags.read(REPORT)
    if manifest is None:
        manifest = MOCK_MANIFEST
        note("no manifest was given, so this reports on the bundled mock")
    try:
        report = mtp_core.write_report(
            manifest,
            folder,
            lane=lane,
            strict=strict,
            recompute=recompute,
            require_publishable=require_publishable,
            require_verified=require_verified,
            min_score=min_score,
            sign=sign,
            **gates,
        )
    finally:
        if os.path.isfile(folder / SUPERSEDED_NAME):
            note(printable(f"the last signed report is kept as {folder / SUPERSEDED_NAME}"), "yellow")
    remarks = [*report_remarks(report), Remark(f"page: {folder / PAGE_NAME}")]
    if sign:
        remarks.append(Remark(f"signature: {envelope_beside(folder / REPORT_NAME)}"))
        if real_path(sign).is_relative_to(real_path(folder)):
            remarks.append(
                Remark(f"warning: the private key is inside {folder}; share only the report's files", "yellow")
            )
    finish(REPORT, report, output, text=str(folder / REPORT_NAME), remarks=remarks)
