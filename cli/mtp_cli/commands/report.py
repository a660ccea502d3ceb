"""`mtp report`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo, note
from mtp_cli.options import Lane, Strict
from mtp_core.files import json_text
from mtp_core.wording import printable
from mtp_fixtures import MOCK_MANIFEST


def run(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder that receives the report.")],
    manifest: Annotated[
        Path | None, typer.Argument(help="The proof manifest. By default, the bundled mock manifest.")
    ] = None,
    lane: Lane = None,
    strict: Strict = False,
    require_publishable: Annotated[
        bool, typer.Option("--require-publishable", help="Fail unless the run is publishable.")
    ] = False,
    min_score: Annotated[
        float | None, typer.Option(metavar="X", help="Fail unless a real run scores at least X, from 0 to 1.")
    ] = None,
    output_format: Annotated[
        Literal["text", "json"], typer.Option("--format", help="Print the report's path, or the report itself.")
    ] = "text",
) -> None:
    """Validate a proof manifest and write its report."""
    from mtp_core.proof.report import REPORT_NAME

    if manifest is None:
        manifest = MOCK_MANIFEST
        note("no manifest was given, so this reports on the bundled mock")
    report = mtp_core.write_report(
        manifest, output, lane=lane, strict=strict, require_publishable=require_publishable, min_score=min_score
    )
    for warning in report["warnings"]:
        note(mtp_core.Finding(**warning).describe(str(manifest)), "yellow")
    note(f"lane {report['lane']}, score {report['score']}" + (", publishable" if report["publishable"] else ""))
    for reason in report["not_publishable_reasons"]:
        note(f"not publishable: {reason}", "yellow")
    for gate in report["gates"]:
        note(
            f"gate {'passed' if gate['passed'] else 'failed'}: {gate['message']}", "green" if gate["passed"] else "red"
        )
    echo(json_text(report, sort_keys=True) if output_format == "json" else printable(str(output / REPORT_NAME)))
    if not all(gate["passed"] for gate in report["gates"]):
        raise typer.Exit(FAILED)
