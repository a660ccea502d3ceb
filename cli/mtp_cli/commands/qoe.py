"""`mtp qoe`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import mtp_core
from mtp_cli import tables
from mtp_cli.console import FAILED, echo, note_remarks
from mtp_cli.options import Columns, TextOrJson, fraction, keep_inputs, keyed_values, read_baseline
from mtp_cli.result_options import Output
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.wording import check_choice
from mtp_core.results.metrics import METRICS
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract, QoeComparison, QoeDirection, QoeRun

_HIDDEN_BY_DEFAULT = ("p5_", "p50_", "p99_")


def run(
    path: Annotated[Path, typer.Argument(help="A run's folder, a tree of runs, or a log of FFmpeg or libvmaf.")],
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
    app: Annotated[str | None, typer.Option(metavar="NAME", help="In place of the folders' names.")] = None,
    scenario: Annotated[str | None, typer.Option(metavar="NAME", help="Likewise, such as constant_bandwidth.")] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A tree, a log or an earlier result. Fail where a metric is worse."),
    ] = None,
    tolerance: Annotated[str | None, typer.Option(metavar="SHARE", help="Of the baseline's value, such as 5%.")] = None,
    output_format: TextOrJson = "text",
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
            app=app,
            scenario=scenario,
            baseline=_open_baseline(baseline),
            tolerance=fraction(tolerance or "0", below=1),
            progress=progress,
        )
    for name in wanted_metrics:
        check_choice("metric", name, _metric_names(result["runs"]))
    if output:
        write_atomically(output, json_text(result))
    if output_format == "json":
        echo(json_text(result))
    else:
        echo(tables.as_text(_tables(result, wanted_metrics)))
    note_remarks(result)
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _refuse_speech_metrics(names: list[str]) -> None:
    from mtp_core.measuring.network.vcapurdue import NO_AUDIO

    speech_metrics = {metric.id for metric in METRICS.values() if metric.scorer}
    speech_metrics |= {"transcript_word_error_rate", "diarization_error_rate"}
    if any(name.lower() in speech_metrics for name in names):
        raise UsageError(NO_AUDIO)


def _open_baseline(path: Path | None) -> Path | NetworkQoeContract | None:
    """An earlier result is read here, so that a wrong file exits as "could not run" and not as a failed gate."""
    from mtp_core.measuring.network.qoe import holds_measurements

    if path is None or holds_measurements(path):
        return path
    earlier: NetworkQoeContract = read_baseline(path, "vc_network_qoe")
    return earlier


def _columns(run: QoeRun) -> dict[str, QoeRun | QoeDirection]:
    """The parts of a run that have metrics, by their heading in its table."""
    if run["source"] == "capture":
        return {"Value": run, "Outbound": run["outbound"], "Inbound": run["inbound"]}
    return {"Value": run}


def _metric_names(runs: list[QoeRun]) -> list[str]:
    names: list[str] = []
    for run in runs:
        for column in _columns(run).values():
            names += column["metrics"]
    return list(dict.fromkeys(names))


def _tables(result: NetworkQoeContract, wanted_metrics: list[str]) -> list[tables.Table]:
    shown = [_run_table(run, wanted_metrics) for run in result["runs"]]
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


def _metric_row(name: str, columns: list[QoeRun | QoeDirection]) -> list[str]:
    cells = []
    for column in columns:
        if name in column["metrics"]:
            cells.append(tables.number_text(column["metrics"][name]))
        else:
            cells.append("")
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
