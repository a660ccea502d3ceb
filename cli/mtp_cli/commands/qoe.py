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
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice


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
    from mtp_core.measuring.network.qoe import holds_measurements
    from mtp_core.measuring.network.vcapurdue import NO_AUDIO
    from mtp_core.scoring.registry import SCORERS as METRICS
    from mtp_core.validation.shipped import NETWORK_QOE

    keep_inputs(output, [path, baseline])
    if {*METRICS, "transcript_word_error_rate", "diarization_error_rate"} & {name.lower() for name in metric or ()}:
        raise UsageError(NO_AUDIO)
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
            baseline=baseline if baseline and holds_measurements(baseline) else read_baseline(baseline, NETWORK_QOE),
            tolerance=fraction(tolerance or "0", below=1),
            progress=progress,
        )
    for name in metric or ():
        check_choice(
            "metric", name, {key: None for own in result["runs"] for block in _blocks(own) for key in block["metrics"]}
        )
    if output:
        write_atomically(output, json_text(result))
    echo(
        json_text(result)
        if output_format == "json"
        else tables.as_text([*(_run(own, metric) for own in result["runs"]), *_comparisons(result)])
    )
    note_remarks(result)
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _blocks(run: JsonObject) -> list[JsonObject]:
    return [run, run["outbound"], run["inbound"]] if run["source"] == "capture" else [run]


def _run(run: JsonObject, wanted: list[str] | None) -> tables.Table:
    blocks = _blocks(run)
    names = wanted or dict.fromkeys(
        name for block in blocks for name in block["metrics"] if not name.startswith(("p5_", "p50_", "p99_"))
    )
    rows = [
        [
            name,
            *(tables.number_text(block["metrics"][name]) if name in block["metrics"] else "" for block in blocks),
            next((block["missing"][name] for block in blocks if name in block["missing"]), ""),
        ]
        for name in names
    ]
    title = run["hashes"]["row_id"] + (f", counting {run['flow']} packets" if run["flow"] else "")
    return tables.Table(["Metric", *["Value", "Outbound", "Inbound"][: len(blocks)], ""], rows, title)


def _comparisons(result: JsonObject) -> list[tables.Table]:
    rows = [
        [
            " ".join(filter(None, (own["app"], own["scenario"], own["conditions"]))),
            own["metric"] or "the baseline has no such run",
            tables.number_text(own["value"]),
            own["baseline_app"] or "",
            tables.number_text(own["baseline"]),
            "" if own["passed"] else "FAILED" if own["gates"] else "worse",
        ]
        for own in result["comparisons"]
    ]
    return [tables.Table(["System", "Metric", "Value", "Against", "Baseline", ""], rows)] if rows else []
