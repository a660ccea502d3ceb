"""What the page of `mtp qoe` shows."""

from collections.abc import Iterator

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.html.charts import Chart, Line, line_chart
from mtp_core.html.text import title
from mtp_core.results.saved import Saved

_MOST_CHARTED = 24
_DIRECTIONS = {"outbound": "voice0", "inbound": "voice1"}
_SHOWN = (
    *("throughput_kbps", "packet_loss_rate", "one_way_latency_ms", "rebuffer_ratio", "edge_freeze_ratio"),
    *("ssim", "psnr_db", "vif", "vmaf"),
    *(f"vif_scale_{scale}" for scale in range(4)),
)


def calls_view(saved: Saved) -> JsonObject:
    runs = saved.value.get("runs")
    if not runs:
        raise UsageError("this `vc_network_qoe` holds no runs; give what `mtp qoe -o FILE` saved")
    return {
        "columns": [name for name in _SHOWN if any(run["metrics"].get(name) is not None for run in runs)],
        "names": _SHOWN,
        "charted": [(run, list(filter(None, _charts(run)))) for run in runs[:_MOST_CHARTED]],
        "left_out": len(runs[_MOST_CHARTED:]),
    }


def _charts(run: JsonObject) -> Iterator[Chart | None]:
    def lines(member: str, label: str = "{}", style: str = "") -> Iterator[Line]:
        for direction, colour in _DIRECTIONS.items():
            points = [(own["second"], own[member]) for own in run[direction]["series"]]
            yield Line(label.format(direction.title()), f"{colour} {style}", points)

    yield line_chart(
        "Throughput (kbit/s)", [*lines("throughput_kbps"), *lines("offered_kbps", "{}, offered", "dashed")]
    )
    yield line_chart("Packet loss rate", lines("packet_loss_rate"))
    yield line_chart("Queue delay (ms)", lines("queue_delay_ms"))
    quality = run.get("quality") or {"scores": {}}
    for name, scores in quality["scores"].items():
        points = list(zip(quality["at"], scores, strict=False))
        yield line_chart(title(name), [Line("", "voice2", points)], is_clock=quality["axis"] == "second")
