"""`mtp qa`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli import tables
from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.console import FAILED, echo, note_findings
from mtp_cli.destination import as_saved
from mtp_cli.options import GateFormat, Rows, keep_inputs
from mtp_core.base.files import json_text
from mtp_core.results.replacing import save_output


def run(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Capture logs and speaker logs, as JSON Lines.")],
    surface: Annotated[str, typer.Option(metavar="NAME", help="Where the logs were taken.")] = "unspecified",
    rows: Rows = None,
    output_format: GateFormat = "text",
) -> None:
    """Give a machine verdict on each QA flow, from a product's event logs. Fails unless all five pass."""
    keep_inputs(rows, logs)
    result = mtp_core.review_logs(logs, surface=surface)
    checklist = result["qa_review_checklist"]
    if rows:
        save_output(rows, json_text(as_saved(result, rows)["qa_review_checklist"]))
    if output_format == "json":
        echo(json_text(as_saved(result, None)))
    elif output_format in CI_FORMATS:
        echo(render_for_ci("qa_result", result, output_format))
    else:
        shown = [[row["flow"], row["machine_verdict"], result["reasons"][row["flow"]]] for row in checklist]
        echo(tables.as_text([tables.Table(["Flow", "Machine verdict", "Why"], shown)]))
    for file in result["files"]:
        note_findings(file["findings"], file["path"] or "")
    if not result["passed"]:
        raise typer.Exit(FAILED)
