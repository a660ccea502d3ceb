"""What the page of `mtp qoe` shows."""

from collections import defaultdict
from collections.abc import Iterator

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.html.charts import Chart, Line, line_chart
from mtp_core.html.text import title
from mtp_core.html.view import PageOptions, View
from mtp_core.results.saved import Saved

_MOST_CHARTED = 24
_DIRECTION_STYLES = {"outbound": "voice0", "inbound": "voice1"}
_SHOWN = (
    *("throughput_kbps", "packet_loss_rate", "one_way_latency_ms", "rebuffer_ratio", "edge_freeze_ratio"),
    *("outbound_packet_loss_rate", "jitter_ms", "round_trip_time_ms", "concealed_audio_ratio"),
    *("freeze_count", "pause_ratio", "ssim", "psnr_db", "vif", "vmaf"),
    *(f"vif_scale_{scale}" for scale in range(4)),
    "call_duration_s",
)
# The style sheet has this many colours.
_MOST_STREAMS_CHARTED = 8


def _prepare(saved: Saved, _: PageOptions) -> JsonObject:
    runs = saved.value.get("runs")
    if not runs:
        raise UsageError("this `vc_network_qoe` holds no runs; give what `mtp qoe -o FILE` saved")
    return {
        "columns": [name for name in _SHOWN if any(run["metrics"].get(name) is not None for run in runs)],
        "names": _SHOWN,
        "charted": [(run, _charts(run), _streams(run)) for run in runs[:_MOST_CHARTED]],
        "left_out": len(runs[_MOST_CHARTED:]),
    }


def _charts(run: JsonObject) -> list[Chart]:
    throughput = [*_lines(run, "throughput_kbps"), *_lines(run, "offered_kbps", ", offered", "dashed")]
    charts = [
        line_chart(title("throughput_kbps"), throughput),
        line_chart(title("packet_loss_rate"), _lines(run, "packet_loss_rate")),
        line_chart("Queue delay (ms)", _lines(run, "queue_delay_ms")),
    ]
    if quality := run.get("quality"):
        for name, scores in quality["scores"].items():
            points = list(zip(quality["at"], scores, strict=False))
            charts.append(line_chart(title(name), [Line("", "voice2", points)], is_clock=quality["axis"] == "second"))
    return [chart for chart in charts if chart]


def _streams(run: JsonObject) -> JsonObject | None:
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
    charts = [line_chart(f"{title(name)} of each stream", lines) for name, lines in lines_by_metric.items()]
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


def _lines(run: JsonObject, member: str, label_suffix: str = "", style: str = "") -> Iterator[Line]:
    """A line for each direction of the call."""
    for direction, colour in _DIRECTION_STYLES.items():
        points = [(sample["second"], sample[member]) for sample in run[direction]["series"]]
        yield Line(direction.title() + label_suffix, f"{colour} {style}", points)


VIEW = View(title="Call quality", template="qoe.html", prepare=_prepare)
