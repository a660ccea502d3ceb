"""`mtp qoe`."""

import math
from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli import tables
from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.console import FAILED, echo, note_remarks
from mtp_cli.destination import as_saved
from mtp_cli.options import Columns, GateFormat, fraction, keep_inputs, keyed_numbers, keyed_values, read_baseline
from mtp_cli.result_options import Against, GateSystems, Output, SharedMeetings
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text
from mtp_core.base.wording import check_choice
from mtp_core.results.metrics import METRICS, SPEECH, metrics_of
from mtp_core.results.replacing import save_output
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract, QoeComparison, QoeDirection, QoeRun, QoeStream

_HIDDEN_BY_DEFAULT = ("p5_", "p50_", "p99_")
_STREAM_HEADINGS = {
    "throughput_kbps": "kbit/s",
    "packet_loss_rate": "Loss",
    "jitter_ms": "Jitter ms",
    "round_trip_time_ms": "RTT ms",
    "concealed_audio_ratio": "Concealed",
    "freeze_count": "Freezes",
    "rebuffer_ratio": "Frozen",
    "outage_ratio": "Outage",
}


def run(
    path: Annotated[
        Path,
        typer.Argument(help="A webrtc-internals dump, a log of getStats(), FFmpeg or libvmaf, or a folder of runs."),
    ],
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Show only this in the table. Repeatable.")
    ] = None,
    column: Columns = None,
    unit: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="s, ms, us or ns, for time, timestamp or latency.")
    ] = None,
    flow: Annotated[
        Literal["all", "udp", "rtp"] | None,
        typer.Option(help="The packets that count: all, or rtp beside background traffic."),
    ] = None,
    as_logged: Annotated[
        bool, typer.Option("--as-logged", help="Count as a browser does, which misses outages and long freezes.")
    ] = False,
    app: Annotated[str | None, typer.Option(metavar="NAME", help="In place of the folders' names.")] = None,
    scenario: Annotated[str | None, typer.Option(metavar="NAME", help="Likewise, such as constant_bandwidth.")] = None,
    at_most: Annotated[
        list[str] | None,
        typer.Option("--max", metavar="METRIC=VALUE", help="Fail if a run is above this, such as jitter_ms=30."),
    ] = None,
    at_least: Annotated[
        list[str] | None, typer.Option("--min", metavar="METRIC=VALUE", help="Fail below it. Both are repeatable.")
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Other runs or an earlier result. Fail if worse or shorter than it."),
    ] = None,
    tolerance: Annotated[str | None, typer.Option(metavar="SHARE", help="Of the baseline's value, such as 5%.")] = None,
    gate_systems: GateSystems = None,
    against: Against = None,
    shared_meetings: SharedMeetings = False,
    output_format: GateFormat = "text",
    output: Output = None,
) -> None:
    """Measure the network and video quality of calls."""
    keep_inputs(output, [path, baseline])
    wanted_metrics = metric or []
    _refuse_speech_metrics(wanted_metrics)
    if tolerance and not baseline:
        raise UsageError("`--tolerance` needs `--baseline`")
    with tables.progress_bar("Runs") as progress:
        result = mtp_core.measure_qoe(
            path,
            columns=dict(keyed_values("--column", column)),
            units=dict(keyed_values("--unit", unit)),
            flow=flow,
            as_logged=as_logged,
            app=app,
            scenario=scenario,
            at_most=_limits("--max", at_most),
            at_least=_limits("--min", at_least),
            baseline=_open_baseline(baseline),
            tolerance=fraction(tolerance or "0", below=1),
            gate_systems=gate_systems,
            against=against,
            shared_meetings=shared_meetings,
            progress=progress,
        )
    for name in wanted_metrics:
        check_choice("metric", name, _metric_names(result["runs"]))
    if output:
        keep_inputs(output, [path / name for run in result["runs"] for name in run["files"]])
        if output_format == "junit" and output.suffix.lower() != ".json":
            save_output(output, render_for_ci("vc_network_qoe", result, "junit"))
        else:
            save_output(output, json_text(as_saved(result, output)))
    if output_format == "json":
        echo(json_text(as_saved(result, None)))
    elif output_format in CI_FORMATS:
        echo(render_for_ci("vc_network_qoe", result, output_format))
    else:
        echo(tables.as_text(_tables(result, wanted_metrics)))
    note_remarks(result)
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _refuse_speech_metrics(names: list[str]) -> None:
    from mtp_core.measuring.network.vcapurdue import NO_AUDIO

    speech_metrics = {*metrics_of(SPEECH), "transcript_word_error_rate", "diarization_error_rate"}
    if any(name.lower() in speech_metrics for name in names):
        raise UsageError(NO_AUDIO)


def _limits(flag: str, given: list[str] | None) -> dict[str, float]:
    """A ratio may be written as a percentage. Any other limit is in its metric's unit."""
    limits = {}
    for name, text in keyed_values(flag, given):
        if name in METRICS and METRICS[name].unit == "ratio":
            limits[name] = fraction(text, below=math.inf)
        else:
            limits |= keyed_numbers(flag, [f"{name}={text}"])
    return limits


def _open_baseline(path: Path | None) -> Path | NetworkQoeContract | None:
    """An earlier result is read here, so that a wrong file exits as "could not run" and not as a failed gate."""
    from mtp_core.measuring.network.qoe import holds_measurements

    if path is None or holds_measurements(path):
        return path
    earlier: NetworkQoeContract = read_baseline(path, "vc_network_qoe")
    return earlier


def _columns(run: QoeRun) -> dict[str, QoeRun | QoeDirection]:
    """The parts of a run that have metrics, by their heading in its table."""
    if run["source"] in ("capture", "webrtc"):
        return {"Value": run, "Outbound": run["outbound"], "Inbound": run["inbound"]}
    return {"Value": run}


def _metric_names(runs: list[QoeRun]) -> list[str]:
    names: list[str] = []
    for run in runs:
        for column in _columns(run).values():
            names += column["metrics"]
    return list(dict.fromkeys(names))


def _tables(result: NetworkQoeContract, wanted_metrics: list[str]) -> list[tables.Table]:
    shown = []
    for run in result["runs"]:
        shown.append(_run_table(run, wanted_metrics))
        if streams := run.get("streams"):
            shown.append(_stream_table(streams, wanted_metrics))
    if rows := [_comparison_row(comparison) for comparison in result["comparisons"]]:
        shown.append(tables.Table(["System", "Metric", "Value", "Against", "Baseline", ""], rows))
    return shown


def _run_table(run: QoeRun, wanted_metrics: list[str]) -> tables.Table:
    columns = _columns(run)
    names = wanted_metrics or [name for name in _metric_names([run]) if not name.startswith(_HIDDEN_BY_DEFAULT)]
    rows = [_metric_row(name, list(columns.values())) for name in names]
    title = run["hashes"]["row_id"]
    if run["flow"]:
        title += f", counting {run['flow']} packets"
    return tables.Table(["Metric", *columns, ""], rows, title)


def _stream_table(streams: list[QoeStream], wanted_metrics: list[str]) -> tables.Table:
    names = wanted_metrics or list(_STREAM_HEADINGS)
    names = [name for name in names if any(name in stream["metrics"] for stream in streams)]
    rows = []
    for stream in streams:
        stream_name = " ".join(filter(None, (stream["connection"], stream["id"])))
        kind = " ".join(filter(None, (stream["direction"], stream["kind"])))
        rows.append([stream_name, kind, *(_cell(name, stream) for name in names)])
    return tables.Table(["Stream", "", *(_STREAM_HEADINGS.get(name, name) for name in names)], rows)


def _cell(name: str, part: QoeRun | QoeDirection | QoeStream) -> str:
    """Empty if the metric does not apply to this part of the call."""
    if name not in part["metrics"]:
        return ""
    return tables.number_text(part["metrics"][name])


def _metric_row(name: str, columns: list[QoeRun | QoeDirection]) -> list[str]:
    cells = [_cell(name, column) for column in columns]
    reason = next((column["missing"][name] for column in columns if name in column["missing"]), "")
    return [name, *cells, reason]


def _comparison_row(comparison: QoeComparison) -> list[str]:
    if comparison["passed"]:
        verdict = ""
    elif comparison["gates"]:
        verdict = "FAILED"
    else:
        verdict = "worse"
    return [
        " ".join(filter(None, (comparison["app"], comparison["scenario"], comparison["conditions"]))),
        comparison["metric"] or "the baseline has no such run",
        tables.number_text(comparison["value"]),
        comparison["baseline_app"] or "",
        tables.number_text(comparison["baseline"]),
        verdict,
    ]
