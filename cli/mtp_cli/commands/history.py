"""`mtp history`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli.console import echo
from mtp_cli.options import keep_results
from mtp_core.base.files import json_text
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import check_choice
from mtp_core.results.replacing import save_output
from mtp_core.views.tables import Table, as_markdown, as_text, number_text
from mtp_models.dicts.result_history import HistoryEntry, HistoryPoint, HistorySeries, ResultHistory

_METRICS_IN_A_TABLE = 5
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
        return csv_text(["result", "passed", "system", "metric", "value", "caveat", "is_break"], list(_rows(history)))
    if output_format == "markdown":
        return as_markdown(list(_tables(history)))
    return as_text(list(_tables(history)))


def _rows(history: ResultHistory) -> Iterator[list[object]]:
    for series in history["series"]:
        for entry, point in zip(history["results"], series["points"], strict=True):
            names = [entry["label"], entry["passed"], series["system"], series["metric"]]
            yield [*names, point["value"], point["caveat"], point["is_break"]]


def _tables(history: ResultHistory) -> Iterator[Table]:
    """A row for each result. A system with many metrics gets several tables, so that each fits a terminal."""
    by_system: dict[str, list[HistorySeries]] = {}
    for series in history["series"]:
        by_system.setdefault(series["system"], []).append(series)
    for system, all_series in by_system.items():
        for start in range(0, len(all_series), _METRICS_IN_A_TABLE):
            shown = all_series[start : start + _METRICS_IN_A_TABLE]
            rows = [
                [entry["label"], _verdict(entry), *(_cell(series["points"][index]) for series in shown)]
                for index, entry in enumerate(history["results"])
            ]
            yield Table(["Result", "Verdict", *(series["metric"] for series in shown)], rows, system)
    if not by_system:
        yield Table([], [], notes=["These results have no value of any metric."])
    if any(point["is_break"] for series in history["series"] for point in series["points"]):
        yield Table([], [], notes=["* not comparable with the value before it: the settings or the meetings differ"])


def _verdict(entry: HistoryEntry) -> str:
    if not entry["gates"]:
        return "no gates"
    return "passed" if entry["passed"] else "FAILED"


def _cell(point: HistoryPoint) -> str:
    text = number_text(point["value"])
    if point["caveat"]:
        text += f" ({point['caveat']})"
    if point["is_break"]:
        text += " *"
    return text
