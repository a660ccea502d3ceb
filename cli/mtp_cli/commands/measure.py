"""`mtp measure av`, `latency` and `voice`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.measuring import (
    FileOutput,
    GateFlags,
    finish,
    measuring_command,
)
from mtp_cli.options import Columns, Encoding, keyed_values
from mtp_core.results.kinds import (
    MEASURE,
)
from mtp_models.dicts.measurement import Measurement

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Compute a manifest's audio-visual, latency and voice numbers."
)


@app.command()
@measuring_command(MEASURE)
def av(
    *,
    truth: Annotated[
        list[Path], typer.Option(metavar="FILE", help="AVA rows or a frame table. Repeat it to give both.")
    ],
    predictions: Annotated[list[Path], typer.Option(metavar="FILE", help="The same kinds, as they were predicted.")],
    threshold: Annotated[float, typer.Option(metavar="X", help="The lowest score of a face that speaks.")] = 0.5,
    column: Columns = None,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    output: FileOutput,
) -> None:
    """Active speakers, faces, off-screen speech and room feeds."""
    columns = dict(keyed_values("--column", column))
    result = mtp_core.measure_av(
        truth, predictions, threshold=threshold, columns=columns, encoding=encoding, **gate_flags.read(MEASURE)
    )
    _finish(result, gate_flags, output, columns, encoding, truth=truth, predictions=predictions)


@app.command()
@measuring_command(MEASURE)
def latency(
    *,
    events: Annotated[Path, typer.Argument(help="A table of event and time_ms.")],
    column: Columns = None,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="Pair each end with the latest start, and leave out missing replies.")
    ] = False,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    output: FileOutput,
) -> None:
    """Latencies, and the rates of failures, retries and dropouts."""
    columns = dict(keyed_values("--column", column))
    result = mtp_core.measure_latency(
        events, columns=columns, encoding=encoding, lenient=lenient, **gate_flags.read(MEASURE)
    )
    _finish(result, gate_flags, output, columns, encoding, events=[events])


@app.command()
@measuring_command(MEASURE)
def voice(
    *,
    trials: Annotated[Path, typer.Argument(help="A table of label (genuine or impostor) and score.")],
    threshold: Annotated[float | None, typer.Option(metavar="X", help="The lowest score that is accepted.")] = None,
    column: Columns = None,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    output: FileOutput,
) -> None:
    """False accepts and rejects, the equal error rate and the DET curve."""
    columns = dict(keyed_values("--column", column))
    result = mtp_core.measure_voice(
        trials, threshold=threshold, columns=columns, encoding=encoding, **gate_flags.read(MEASURE)
    )
    _finish(result, gate_flags, output, columns, encoding, trials=[trials])


def _finish(
    result: Measurement,
    gate_flags: GateFlags,
    output: FileOutput,
    columns: dict[str, str],
    encoding: str | None,
    **inputs: list[Path],
) -> None:
    paths = {role: [str(file.absolute()) for file in files] for role, files in inputs.items()}
    result["recipe"] = {"inputs": paths, "columns": columns}
    if encoding:
        result["recipe"]["encoding"] = encoding
    read = [file for files in inputs.values() for file in files]
    finish(MEASURE, result, output, inputs=[*read, gate_flags.baseline_file])
