"""`mtp qoe`."""

from pathlib import Path
from typing import Annotated

import typer

import mtp_core
from mtp_cli.console import progress_bar
from mtp_cli.measuring import FileOutput, GateFlags, SystemFlags, finish, measuring_command
from mtp_cli.options import Columns, Encoding, keep_inputs, keyed_values
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice
from mtp_core.results.kinds import QOE
from mtp_core.results.metrics import SPEECH, metrics_of
from mtp_core.views.calls import metric_names
from mtp_core.views.tables import TableOptions
from mtp_models.dicts.vc_network_qoe import PacketFlow


@measuring_command(QOE)
def run(
    *,
    path: Annotated[
        Path,
        typer.Argument(help="A webrtc-internals dump, a log of getStats(), FFmpeg or libvmaf, or a folder of runs."),
    ],
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Show only this in a table or in CSV. Repeatable.")
    ] = None,
    column: Columns = None,
    unit: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="s, ms, us or ns, for time, timestamp or latency.")
    ] = None,
    flow: Annotated[
        PacketFlow | None,
        typer.Option(help="The packets that count: all, or rtp beside background traffic."),
    ] = None,
    as_logged: Annotated[
        bool, typer.Option("--as-logged", help="Count as a browser does, which misses outages and long freezes.")
    ] = False,
    app: Annotated[str | None, typer.Option(metavar="NAME", help="In place of the folders' names.")] = None,
    scenario: Annotated[str | None, typer.Option(metavar="NAME", help="Likewise, such as constant_bandwidth.")] = None,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    choice: SystemFlags,
    output: FileOutput,
) -> None:
    """Measure the network and video quality of calls.

    The baseline may also be other calls. A call that is shorter than the baseline's fails.
    """
    from mtp_core.measuring.network.qoe import holds_measurements

    keep_inputs(output.file, [path, gate_flags.baseline_file])
    wanted_metrics = metric or []
    _refuse_speech_metrics(wanted_metrics)
    with progress_bar("Runs") as progress:
        result = mtp_core.measure_qoe(
            path,
            columns=dict(keyed_values("--column", column)),
            units=dict(keyed_values("--unit", unit)),
            flow=flow,
            as_logged=as_logged,
            encoding=encoding,
            app=app,
            scenario=scenario,
            progress=progress,
            **vars(choice),
            **gate_flags.read(QOE, is_data=holds_measurements),
        )
    for name in wanted_metrics:
        check_choice("metric", name, metric_names(result["runs"]))
    inputs = [path / name for run in result["runs"] for name in run["files"]]
    finish(QOE, result, output, TableOptions(metrics=wanted_metrics), inputs=inputs)


def _refuse_speech_metrics(names: list[str]) -> None:
    from mtp_core.measuring.network.vcapurdue import NO_AUDIO

    speech_metrics = {*metrics_of(SPEECH), "transcript_word_error_rate", "diarization_error_rate"}
    if any(name.lower() in speech_metrics for name in names):
        raise UsageError(NO_AUDIO)
