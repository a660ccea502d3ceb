"""What the page of `mtp qoe` shows."""

from collections import defaultdict

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.html.call_charts import CallCharts
from mtp_core.html.call_order import worst_first
from mtp_core.html.charts import Line, line_chart
from mtp_core.html.view import PageOptions, View
from mtp_core.results.saved import Saved
from mtp_core.views.wording import title

_MOST_CHARTED = 24
_MOST_NAMED_FIRST = 5
_SHOWN = (
    *("throughput_kbps", "packet_loss_rate", "one_way_latency_ms", "p95_one_way_latency_ms"),
    *("dropped_call_count", "outage_ratio", "rebuffer_ratio", "edge_freeze_ratio"),
    *("outbound_packet_loss_rate", "jitter_ms", "round_trip_time_ms", "concealed_audio_ratio"),
    *("freeze_count", "pause_ratio", "ssim", "psnr_db", "vif", "vmaf"),
    *(f"vif_scale_{scale}" for scale in range(4)),
    "call_duration_s",
)
# The style sheet has this many colours.
_MOST_STREAMS_CHARTED = 8


def _prepare(saved: Saved, _: PageOptions) -> JsonObject:
    if not saved.value.get("runs"):
        raise UsageError("this `vc_network_qoe` holds no runs; give what `mtp qoe -o FILE` saved")
    calls = worst_first(saved.value)
    return {
        "calls": calls,
        "columns": [name for name in _SHOWN if any(call.run["metrics"].get(name) is not None for call in calls)],
        "names": _SHOWN,
        "charted": [_charted(call.run) for call in calls[:_MOST_CHARTED]],
        "left_out": len(calls[_MOST_CHARTED:]),
    }


def _charted(run: JsonObject) -> tuple[JsonObject, JsonObject, JsonObject | None]:
    call = CallCharts(run)
    faults = {"freeze": call.freezes, "outage": call.outages}
    in_time = {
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


def _streams(run: JsonObject, bands: list[tuple[float, float]]) -> JsonObject | None:
    """The table of a WebRTC call's streams, and a chart for each metric with a line for each stream."""
    streams = run.get("streams")
    if not streams:
        return None
    timed = [stream for stream in streams if stream["series"]]
    charted = sorted(timed, key=_loss, reverse=True)[:_MOST_STREAMS_CHARTED]
    lines_by_metric = defaultdict(list)
    for number, stream in enumerate(charted):
        for name, values in stream["series"]["scores"].items():
            points = list(zip(stream["series"]["at"], values, strict=False))
            lines_by_metric[name].append(Line(_stream_name(stream), f"voice{number}", points))
    end = max((end for _, end in bands), default=0)
    charts = [
        line_chart(f"{title(name)} of each stream", lines, end=end, bands=bands)
        for name, lines in lines_by_metric.items()
    ]
    return {
        "rows": [(_stream_name(stream), stream["metrics"]) for stream in streams],
        "columns": [name for name in _SHOWN if any(stream["metrics"].get(name) is not None for stream in streams)],
        "charts": [chart for chart in charts if chart],
        "left_out": len(timed) - len(charted),
    }


def _loss(stream: JsonObject) -> float:
    return stream["metrics"].get("packet_loss_rate") or 0


def _stream_name(stream: JsonObject) -> str:
    return " ".join(filter(None, (stream["direction"].title(), stream["kind"], stream["connection"], stream["id"])))


VIEW = View(title="Call quality", template="qoe.html", prepare=_prepare, uses_script=True)
