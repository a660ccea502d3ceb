"""The charts of one call, on one clock wherever its files have one."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Literal

from mtp_core.views.html.charts import Chart, Line, line_chart
from mtp_core.views.wording import quantity, title
from mtp_models.dicts.vc_network_qoe import QoeRun, StreamDirection

_DIRECTION_STYLES: dict[StreamDirection, str] = {"outbound": "voice0", "inbound": "voice1"}
_LATENCY = "one_way_latency_ms"
# A line is broken where its points are this many times further apart than usual.
_GAP_FACTOR = 3


class CallCharts:
    """Time 0 is the call's first packet or first frame, whichever is earlier."""

    def __init__(self, run: QoeRun) -> None:
        self._run = run
        video = run.get("video")
        starts: dict[str, float | None] = {direction: run[direction].get("start_s") for direction in _DIRECTION_STYLES}
        starts["video"] = video.get("start_s") if video else None
        known = {name: start for name, start in starts.items() if start is not None}
        self._offsets = dict.fromkeys(starts, 0.0) | {
            name: start - min(known.values()) for name, start in known.items()
        }
        has_packets = any(run[direction]["series"] for direction in _DIRECTION_STYLES)
        self.has_two_clocks = bool(
            run["source"] == "capture" and has_packets and run.get("quality") and "video" not in known
        )
        self.video_start_s = self._offsets["video"]
        self._video_end = self.video_start_s + (video.get("duration_s", 0) if video else 0)
        self.freezes = [
            (freeze["start_s"] + self.video_start_s, freeze["end_s"] + self.video_start_s)
            for freeze in (video.get("freezes", ()) if video else ())
        ]
        self.outages = [(outage["start_s"], outage["end_s"]) for outage in run.get("outages", ())]
        self.bands = self.freezes + self.outages

    def charts(self) -> list[Chart]:
        packets_end = max(
            self._offsets[direction] + len(self._run[direction]["series"]) - 1 for direction in _DIRECTION_STYLES
        )
        if self.has_two_clocks:
            charts = [*self._packet_charts(packets_end, []), *self._video_charts(self._video_end)]
        else:
            end = max(packets_end, self._video_end)
            charts = [*self._packet_charts(end, self.bands), *self._video_charts(end)]
        return [chart for chart in charts if chart]

    def _packet_charts(self, end: float, bands: list[tuple[float, float]]) -> Iterator[Chart | None]:
        throughput = [*self._lines("throughput_kbps"), *self._lines("offered_kbps", ", offered", "dashed")]
        yield line_chart(title("throughput_kbps"), throughput, end=end, bands=bands)
        yield line_chart(
            title("packet_loss_rate"), self._lines("packet_loss_rate"), metric="packet_loss_rate", end=end, bands=bands
        )
        yield line_chart("Queue delay (ms)", self._lines("queue_delay_ms"), end=end, bands=bands)

    def _lines(
        self,
        member: Literal["throughput_kbps", "offered_kbps", "packet_loss_rate", "queue_delay_ms"],
        label_suffix: str = "",
        style: str = "",
    ) -> Iterator[Line]:
        """A line for each direction of the call."""
        for direction, colour in _DIRECTION_STYLES.items():
            offset = self._offsets[direction]
            points = [(sample["second"] + offset, sample[member]) for sample in self._run[direction]["series"]]
            yield Line(direction.title() + label_suffix, f"{colour} {style}", points)

    def _video_charts(self, end: float) -> Iterator[Chart | None]:
        quality = self._run.get("quality")
        if not quality:
            return
        is_clock = quality["axis"] == "second"
        times = [time + self.video_start_s for time in quality["at"]]
        series = quality["scores"]
        if peaks := quality.get("peak_latency_ms"):
            series = {_LATENCY: peaks} | series
        for name, values in series.items():
            label = "Slowest frame" if name == _LATENCY else ""
            lines = [Line(label, "voice2", _with_gaps(list(zip(times, values, strict=False))))]
            p95 = self._run["metrics"].get(f"p95_{name}")
            if p95 is not None and times:
                lines.append(
                    Line(f"p95: {quantity(p95, name)}", "unpaired dashed", [(times[0], p95), (times[-1], p95)])
                )
            yield line_chart(
                title(name), lines, metric=name, is_clock=is_clock, end=end if is_clock else 0, bands=self.bands
            )


def _with_gaps(points: list[tuple[float, float | None]]) -> list[tuple[float, float | None]]:
    """No line crosses a time without frames, which would show a freeze at full quality."""
    if len(points) < 3:
        return points
    usual = median(later[0] - earlier[0] for earlier, later in pairwise(points))
    broken = points[:1]
    for earlier, later in pairwise(points):
        if later[0] - earlier[0] > _GAP_FACTOR * usual:
            broken.append(((earlier[0] + later[0]) / 2, None))
        broken.append(later)
    return broken
