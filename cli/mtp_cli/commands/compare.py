"""`mtp compare`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import FAILED, echo
from mtp_cli.options import Quote, keep_results
from mtp_core.base.files import json_text
from mtp_core.results.replacing import save_output
from mtp_core.views.changes import change_tables
from mtp_core.views.tables import as_markdown


def run(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="An earlier result or report, or its output folder.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="A later one, of the same command.")],
    output_format: Annotated[Literal["markdown", "json"], typer.Option("--format", help="What to print.")] = "markdown",
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Also save it here.")] = None,
    quote: Quote = False,
) -> None:
    """Write a comment for a pull request: the verdict, what newly fails, and what was fixed. Fails if NEW does."""
    keep_results(output, [old, new])
    changes = mtp_core.compare_results(old, new, quote=quote)
    content = json_text(changes) if output_format == "json" else as_markdown(change_tables(changes))
    if output:
        save_output(output, content, [old, new] if quote else ())
    echo(content)
    if not changes["passed"]:
        raise typer.Exit(FAILED)
