"""`mtp verify`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import FAILED, echo
from mtp_cli.options import Bundle, TextOrJson
from mtp_cli.verify_output import note_cautions, show_verification
from mtp_core.base.files import json_text


def run(
    report: Annotated[
        Path, typer.Argument(help="A proof report, a run, or their folder; or a JSON result of score or notes.")
    ],
    bundle: Bundle = None,
    key: Annotated[
        Path | None, typer.Option(metavar="PUBLIC.pem", help="Fail unless this key signed the report.")
    ] = None,
    output_format: TextOrJson = "text",
) -> None:
    """Recheck the files, the numbers, the page and the signature of a report or a result, and name what changed."""
    result = mtp_core.verify(report, bundle=bundle, key=key)
    if output_format == "json":
        echo(json_text(result))
    else:
        show_verification(result, str(report))
    note_cautions(result)
    if not result["passed"]:
        raise typer.Exit(FAILED)
