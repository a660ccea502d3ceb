"""What the page of `mtp qoe` shows."""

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
    *("ssim", "psnr_db", "vif", "vmaf"),
    *(f"vif_scale_{scale}" for scale in range(4)),
)


def _prepare(saved: Saved, _: PageOptions) -> JsonObject:
    runs = saved.value.get("runs")
    if not runs:
        raise UsageError("this `vc_network_qoe` holds no runs; give what `mtp qoe -o FILE` saved")
    return {
        "columns": [name for name in _SHOWN if any(run["metrics"].get(name) is not None for run in runs)],
        "names": _SHOWN,
        "charted": [(run, _charts(run)) for run in runs[:_MOST_CHARTED]],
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


def _lines(run: JsonObject, member: str, label_suffix: str = "", style: str = "") -> Iterator[Line]:
    """A line for each direction of the call."""
    for direction, colour in _DIRECTION_STYLES.items():
        points = [(sample["second"], sample[member]) for sample in run[direction]["series"]]
        yield Line(direction.title() + label_suffix, f"{colour} {style}", points)


VIEW = View(title="Call quality", template="qoe.html", prepare=_prepare)
