"""What the page of `mtp qoe` shows."""

from collections import defaultdict
from typing import NamedTuple, cast

from mtp_core.base.errors import UsageError
from mtp_core.results.metrics import METRICS
from mtp_core.results.saved import Saved
from mtp_core.views.calls import comparison_table, stream_table
from mtp_core.views.html.call_charts import CallCharts
from mtp_core.views.html.charts import COLOURS, Line, line_chart
from mtp_core.views.html.view import Context, PageOptions, View
from mtp_core.views.tables import Badge, Cell, Figure, Label, Table, without_empty_columns
from mtp_core.views.wording import bare_title, title
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract, QoeRun, QoeStream

_MOST_CHARTED = 24
_MOST_NAMED_FIRST = 5
_LEADING = (
    *("throughput_kbps", "packet_loss_rate", "one_way_latency_ms", "p95_one_way_latency_ms"),
    *("dropped_call_count", "outage_ratio", "rebuffer_ratio", "edge_freeze_ratio"),
)
_SHOWN = [name for name in dict.fromkeys([*_LEADING, *METRICS]) if name not in ("video_duration_s", "frame_count")]
# For each metric: its ideal value, and one that is plainly poor. These only order a page; they pass or fail nothing.
_IDEAL_AND_POOR = {
    "dropped_call_count": (0, 0.02),
    "outage_ratio": (0, 0.02),
    "rebuffer_ratio": (0, 0.02),
    "edge_freeze_ratio": (0, 0.02),
    "pause_ratio": (0, 0.02),
    "concealed_audio_ratio": (0, 0.02),
    "packet_loss_rate": (0, 0.02),
    "outbound_packet_loss_rate": (0, 0.02),
    "one_way_latency_ms": (0, 400),
    "p95_one_way_latency_ms": (0, 400),
    "round_trip_time_ms": (0, 800),
    "jitter_ms": (0, 50),
    "ssim": (1, 0.8),
    "psnr_db": (50, 25),
    "vif": (1, 0.3),
    "vif_scale_0": (1, 0.3),
    "vmaf": (100, 50),
}


class _RankedCall(NamedTuple):
    run: QoeRun
    has_failed_gate: bool
    severity: float
    """0 if every metric is ideal, and 1 if the weakest is plainly poor."""
    weakest_metric: str | None


def _worst_first(result: NetworkQoeContract) -> list[_RankedCall]:
    failed = {gate["system"] for gate in result["gates"] if not gate["passed"]}
    calls = []
    for run in result["runs"]:
        severity, weakest = 0.0, None
        for name, (ideal, poor) in _IDEAL_AND_POOR.items():
            value = run["metrics"].get(name)
            if value is not None and (distance := (value - ideal) / (poor - ideal)) > severity:
                severity, weakest = distance, name
        calls.append(_RankedCall(run, run["hashes"]["row_id"] in failed, severity, weakest))
    return sorted(calls, key=lambda call: (not call.has_failed_gate, -call.severity))


def _prepare(saved: Saved, _: PageOptions) -> Context:
    result = cast(NetworkQoeContract, saved.value)
    if not result.get("runs"):
        raise UsageError("this `vc_network_qoe` holds no runs; give what `mtp qoe -o FILE` saved")
    calls = _worst_first(result)
    return {
        "calls": _call_table(calls),
        # The table of comparisons has the gates of a baseline.
        "gates": [gate for gate in saved.gates if gate["kind"] != "baseline" or not gate["passed"]],
        "comparisons": comparison_table(result.get("comparisons", [])),
        "names": _SHOWN,
        "charted": [_charted(call.run) for call in calls[:_MOST_CHARTED]],
        "left_out": len(calls[_MOST_CHARTED:]),
    }


def _call_table(calls: list[_RankedCall]) -> Table:
    names = [name for name in _SHOWN if any(call.run["metrics"].get(name) is not None for call in calls)]
    rows: list[list[Cell]] = []
    for rank, call in enumerate(calls, 1):
        label = Label(call.run["hashes"]["row_id"], anchor=str(rank) if rank <= _MOST_CHARTED else "")
        weakest = title(call.weakest_metric) if call.weakest_metric else ""
        failure = Badge("gate failed", "bad") if call.has_failed_gate else ""
        rows.append([label, failure, weakest, *(Figure(call.run["metrics"].get(name), name) for name in names)])
    return without_empty_columns(Table(["Run", "Limits", "Weakest metric", *map(bare_title, names)], rows))


def _charted(run: QoeRun) -> tuple[QoeRun, Context, Context | None]:
    call = CallCharts(run)
    faults = {"freeze": call.freezes, "outage": call.outages}
    in_time: Context = {
        "charts": call.charts(),
        "has_two_clocks": call.has_two_clocks,
        "video_start_s": call.video_start_s,
        "faults": [(noun, spans, _longest(spans)) for noun, spans in faults.items() if spans],
        "band_label": _band_label(call),
    }
    return run, in_time, _streams(run, call.bands)


def _longest(spans: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return sorted(spans, key=lambda span: span[0] - span[1])[:_MOST_NAMED_FIRST]


def _band_label(call: CallCharts) -> str:
    if not call.outages:
        return "Video frozen"
    return "Video frozen, or an outage" if call.freezes else "Outage"


def _streams(run: QoeRun, bands: list[tuple[float, float]]) -> Context | None:
    """The table of a WebRTC call's streams, and a chart for each metric with a line for each stream."""
    streams = run.get("streams")
    if not streams:
        return None
    timed = [stream for stream in streams if stream["series"]]
    charted = sorted(timed, key=_loss, reverse=True)[:COLOURS]
    lines_by_metric = defaultdict(list)
    for number, stream in enumerate(charted):
        assert stream["series"]
        for name, values in stream["series"]["scores"].items():
            points = list(zip(stream["series"]["at"], values, strict=False))
            lines_by_metric[name].append(Line(_stream_name(stream), f"voice{number}", points))
    end = max((end for _, end in bands), default=0)
    charts = [
        line_chart(f"{title(name)} of each stream", lines, metric=name, end=end, bands=bands)
        for name, lines in lines_by_metric.items()
    ]
    return {
        "table": stream_table(streams, _SHOWN),
        "charts": [chart for chart in charts if chart],
        "left_out": len(timed) - len(charted),
    }


def _loss(stream: QoeStream) -> float:
    return stream["metrics"].get("packet_loss_rate") or 0


def _stream_name(stream: QoeStream) -> str:
    return " ".join(filter(None, (stream["direction"].title(), stream["kind"], stream["connection"], stream["id"])))


VIEW = View(title="Call quality", template="calls.html", prepare=_prepare, uses_script=True)
