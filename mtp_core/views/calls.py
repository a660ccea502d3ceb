"""The tables of `qoe`."""

from collections.abc import Sequence

from mtp_core.views.tables import Badge, Cell, Figure, Label, Table, TableOptions, verdict
from mtp_core.views.wording import bare_title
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


def call_tables(result: NetworkQoeContract, options: TableOptions) -> list[Table]:
    tables = []
    for run in result["runs"]:
        tables += [_run_table(run, options.metrics), stream_table(run.get("streams") or [], options.metrics)]
    tables.append(comparison_table(result["comparisons"]))
    return [table for table in tables if table.rows]


def _columns(run: QoeRun) -> dict[str, QoeRun | QoeDirection]:
    """The parts of a run that have metrics, by their heading in its table."""
    if run["source"] in ("capture", "webrtc"):
        return {"Value": run, "Outbound": run["outbound"], "Inbound": run["inbound"]}
    return {"Value": run}


def metric_names(runs: list[QoeRun]) -> list[str]:
    names: list[str] = []
    for run in runs:
        for column in _columns(run).values():
            names += column["metrics"]
    return list(dict.fromkeys(names))


def _run_table(run: QoeRun, wanted_metrics: Sequence[str]) -> Table:
    columns = _columns(run)
    rows: list[list[Cell]] = []
    for name in wanted_metrics or [name for name in metric_names([run]) if not name.startswith(_HIDDEN_BY_DEFAULT)]:
        reason = next((part["missing"][name] for part in columns.values() if name in part["missing"]), "")
        rows.append([name, *(_cell(name, part) for part in columns.values()), reason])
    heading = run["hashes"]["row_id"]
    if run["flow"]:
        heading += f", counting {run['flow']} packets"
    return Table(["Metric", *columns, ""], rows, heading)


def stream_table(streams: list[QoeStream], wanted_metrics: Sequence[str]) -> Table:
    names = [
        name for name in wanted_metrics or _STREAM_HEADINGS if any(name in stream["metrics"] for stream in streams)
    ]
    rows: list[list[Cell]] = []
    for stream in streams:
        stream_name = " ".join(filter(None, (stream["connection"], stream["id"])))
        kind = " ".join(filter(None, (stream["direction"], stream["kind"])))
        rows.append([stream_name, kind, *(_cell(name, stream) for name in names)])
    return Table(
        ["Stream", "Kind", *(Label(_STREAM_HEADINGS.get(name, name), bare_title(name)) for name in names)], rows
    )


def _cell(name: str, part: QoeRun | QoeDirection | QoeStream) -> Cell:
    """Empty if the metric does not apply to this part of the call."""
    if name not in part["metrics"]:
        return ""
    return Figure(part["metrics"][name], name)


def comparison_table(comparisons: Sequence[QoeComparison]) -> Table:
    """What is worse comes first."""
    rows: list[list[Cell]] = []
    for row in sorted(comparisons, key=lambda row: row["passed"]):
        setup = " ".join(filter(None, (row["app"], row["scenario"], row["conditions"])))
        metric = row["metric"] or ""
        name = Label(metric, bare_title(metric)) if metric else "the baseline has no such run"
        value, baseline = Figure(row["value"], metric), Figure(row["baseline"], metric)
        rows.append([setup, name, value, row["baseline_app"] or "", baseline, _outcome(row)])
    return Table(["System", "Metric", "Value", "Against", "Baseline", "Outcome"], rows)


def _outcome(comparison: QoeComparison) -> Cell:
    if comparison["gates"]:
        return verdict(comparison["passed"])
    return "" if comparison["passed"] else Badge("worse", "plain")
