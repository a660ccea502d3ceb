"""`mtp history`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import echo
from mtp_cli.options import keep_results
from mtp_core.base.files import json_text
from mtp_core.base.wording import check_choice
from mtp_core.results.replacing import save_output
from mtp_core.views.history import history_tables, point_table
from mtp_core.views.tables import as_csv, as_markdown, as_text
from mtp_models.dicts.result_history import ResultHistory

_SUFFIXES = {".html": "html", ".htm": "html", ".json": "json", ".csv": "csv", ".md": "markdown", ".txt": "table"}


def run(
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULT...", help="Results or reports of one command, the oldest first.")
    ],
    metric: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Show only this. Repeatable.")] = None,
    output_format: Annotated[
        Literal["table", "text", "json", "csv", "markdown", "html"],
        typer.Option("--format", metavar="table|json|csv|markdown|html", help="What to print."),
    ] = "table",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Also save it, in the format of the suffix: .html for a page."
        ),
    ] = None,
) -> None:
    """Show each metric over time, as a table or a page."""
    keep_results(output, results)
    if output:
        check_choice("suffix", output.suffix.lower(), _SUFFIXES)
    history = mtp_core.result_history(results, metrics=metric)
    if output:
        save_output(output, _rendered(history, _SUFFIXES[output.suffix.lower()]))
    echo(_rendered(history, output_format))


def _rendered(history: ResultHistory, output_format: str) -> str:
    if output_format == "json":
        return json_text(history)
    if output_format == "html":
        return mtp_core.render_html(history)
    if output_format == "csv":
        return as_csv(point_table(history))
    if output_format == "markdown":
        return as_markdown(history_tables(history))
    return as_text(history_tables(history))
