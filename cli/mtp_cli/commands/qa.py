"""`mtp qa`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.measuring import FileOutput, GateFlags, as_saved, finish, measuring_command
from mtp_cli.options import Rows, keep_inputs
from mtp_core.base.files import json_text
from mtp_core.results.kinds import QA
from mtp_core.results.replacing import save_output


@measuring_command(QA)
def run(
    *,
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", help="Capture logs and speaker logs, as JSON Lines.")],
    surface: Annotated[str, typer.Option(metavar="NAME", help="Where the logs were taken.")] = "unspecified",
    rows: Rows = None,
    gate_flags: GateFlags,
    output: FileOutput,
) -> None:
    """Give a machine verdict on each QA flow, from a product's event logs. Fails unless all five pass."""
    inputs = [*logs, gate_flags.baseline_file]
    keep_inputs(rows, inputs)
    result = mtp_core.review_logs(logs, surface=surface, **gate_flags.read(QA))
    result["recipe"] = {"inputs": {"logs": [str(log) for log in logs]}}
    if rows:
        save_output(rows, json_text(as_saved(result, rows)["qa_review_checklist"]))
    finish(QA, result, output, inputs=inputs)
