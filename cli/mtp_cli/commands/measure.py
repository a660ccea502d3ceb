"""`mtp measure av`, `latency` and `voice`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli import tables
from mtp_cli.console import echo, note_remarks
from mtp_cli.destination import as_saved
from mtp_cli.options import Columns, TextOrJson, keyed_values
from mtp_core.base.files import json_text
from mtp_models.dicts.measurement import Measurement

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Compute a manifest's audio-visual, latency and voice numbers."
)

_MOST_SHOWN = 20


@app.command()
def av(
    truth: Annotated[
        list[Path], typer.Option(metavar="FILE", help="AVA rows or a frame table. Repeat it to give both.")
    ],
    predictions: Annotated[list[Path], typer.Option(metavar="FILE", help="The same kinds, as they were predicted.")],
    threshold: Annotated[float, typer.Option(metavar="X", help="The lowest score of a face that speaks.")] = 0.5,
    column: Columns = None,
    output_format: TextOrJson = "text",
) -> None:
    """Active speakers, faces, off-screen speech and room feeds."""
    columns = dict(keyed_values("--column", column))
    result = mtp_core.measure_av(truth, predictions, threshold=threshold, columns=columns)
    _show(result, output_format, columns, truth=truth, predictions=predictions)


@app.command()
def latency(
    events: Annotated[Path, typer.Argument(help="A table of event and time_ms.")],
    column: Columns = None,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="Pair each end with the latest start, and leave out missing replies.")
    ] = False,
    output_format: TextOrJson = "text",
) -> None:
    """Latencies, and the rates of failures, retries and dropouts."""
    columns = dict(keyed_values("--column", column))
    result = mtp_core.measure_latency(events, columns=columns, lenient=lenient)
    _show(result, output_format, columns, events=[events])


@app.command()
def voice(
    trials: Annotated[Path, typer.Argument(help="A table of label (genuine or impostor) and score.")],
    threshold: Annotated[float | None, typer.Option(metavar="X", help="The lowest score that is accepted.")] = None,
    column: Columns = None,
    output_format: TextOrJson = "text",
) -> None:
    """False accepts and rejects, the equal error rate and the DET curve."""
    columns = dict(keyed_values("--column", column))
    _show(mtp_core.measure_voice(trials, threshold=threshold, columns=columns), output_format, columns, trials=[trials])


def _show(result: Measurement, output_format: str, columns: dict[str, str], **inputs: list[Path]) -> None:
    paths = {role: [str(file.absolute()) for file in files] for role, files in inputs.items()}
    result["recipe"] = {"inputs": paths, "columns": columns}
    if output_format == "json":
        echo(json_text(as_saved(result, None)))
    else:
        echo(tables.as_text([_table(result)]))
    note_remarks(result)


def _table(result: Measurement) -> tables.Table:
    rows = [
        [name, tables.number_text(value), result["missing"].get(name, "")] for name, value in result["metrics"].items()
    ]
    unpaired = result.get("unpaired", [])[:_MOST_SHOWN]
    notes = [f"Line {event['line']}: {event['event']} has no {event['lacks']}" for event in unpaired]
    return tables.Table(["Metric", "Value", ""], rows, notes=notes)
