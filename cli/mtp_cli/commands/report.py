"""`mtp report`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.console import FAILED, echo, note, note_findings
from mtp_cli.options import Lane, Recompute, Strict, metric_limits
from mtp_cli.report_output import note_outcome
from mtp_core.base.files import json_text, real_path
from mtp_core.base.wording import printable
from mtp_core.proof.report.replacing import SUPERSEDED_NAME
from mtp_core.proof.signing.envelope import envelope_beside
from mtp_core.results.kinds import PAGE_NAME, REPORT_NAME
from mtp_fixtures import MOCK_MANIFEST


def run(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder that receives the report.")],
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
    at_most: Annotated[
        list[str] | None,
        typer.Option("--max", metavar="METRIC=VALUE", help="Fail if it is recomputed as more, such as wer=15%."),
    ] = None,
    at_least: Annotated[
        list[str] | None, typer.Option("--min", metavar="METRIC=VALUE", help="Fail if it is less. Both can repeat.")
    ] = None,
    sign: Annotated[
        Path | None, typer.Option(metavar="KEY.pem", help="Sign the report with this private key: P-256 or Ed25519.")
    ] = None,
    output_format: Annotated[
        Literal["text", "json", "junit", "github"],
        typer.Option("--format", help="Print the report's path, the report itself, or its gates."),
    ] = "text",
) -> None:
    """Validate a proof manifest and write its report, as JSON and as a page."""
    if manifest is None:
        manifest = MOCK_MANIFEST
        note("no manifest was given, so this reports on the bundled mock")
    try:
        report = mtp_core.write_report(
            manifest,
            output,
            lane=lane,
            strict=strict,
            recompute=recompute,
            require_publishable=require_publishable,
            require_verified=require_verified,
            min_score=min_score,
            at_most=metric_limits("--max", at_most),
            at_least=metric_limits("--min", at_least),
            sign=sign,
        )
    finally:
        if os.path.isfile(output / SUPERSEDED_NAME):
            note(printable(f"the last signed report is kept as {output / SUPERSEDED_NAME}"), "yellow")
    note_findings(report["warnings"], str(manifest))
    note_outcome(report)
    note(printable(f"page: {output / PAGE_NAME}"))
    if sign:
        note(printable(f"signature: {envelope_beside(output / REPORT_NAME)}"))
        if real_path(sign).is_relative_to(real_path(output)):
            note(printable(f"warning: the private key is inside {output}; share only the report's files"), "yellow")
    if output_format == "json":
        echo(json_text(report, sort_keys=True))
    elif output_format in CI_FORMATS:
        echo(render_for_ci("proof_report", report, output_format))
    else:
        echo(printable(str(output / REPORT_NAME)))
    if not all(gate["passed"] for gate in report["gates"]):
        raise typer.Exit(FAILED)
