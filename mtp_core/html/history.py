"""What the page of `mtp history` shows."""

from mtp_core.base.json_values import JsonObject
from mtp_core.html.charts import Chart, Line, line_chart, ticks
from mtp_core.html.view import PageOptions, View
from mtp_core.results.saved import Saved

_MOST_CHARTS = 120


def _prepare(saved: Saved, _: PageOptions) -> JsonObject:
    series = saved.value["series"]
    by_system: dict[str, list[tuple[JsonObject, Chart | None]]] = {}
    for index, one in enumerate(series):
        chart = None
        if index < _MOST_CHARTS:
            chart = _chart(one)
        by_system.setdefault(one["system"], []).append((one, chart))
    return {
        "systems": by_system,
        "not_drawn": max(len(series) - _MOST_CHARTS, 0),
        "has_breaks": any(point["is_break"] for one in series for point in one["points"]),
    }


def _chart(series: JsonObject) -> Chart | None:
    """No line joins two values that cannot be compared. The axis counts results from 1, as the table does."""
    points: list[tuple[float, float | None]] = []
    for index, point in enumerate(series["points"]):
        if point["is_break"]:
            points.append((index, None))
        points.append((index, point["value"]))
    if any((value or 0) < 0 for _, value in points):
        return None  # Charts start at zero.
    dots = [Line("", "voice1 point", [point]) for point in points]
    chart = line_chart(series["metric"], [Line("", "voice1", points), *dots], is_clock=False)
    if chart is None:
        return None
    return chart._replace(ticks=ticks(1, max(len(series["points"]), 2), is_clock=False))


VIEW = View(title="Metrics over time", template="history.html", prepare=_prepare)
