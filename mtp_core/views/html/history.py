"""What the page of `mtp history` shows."""

from typing import cast

from mtp_core.results.saved import Saved
from mtp_core.views.general import metric_label
from mtp_core.views.history import history_notes, series_by_system, system_table
from mtp_core.views.html.charts import Chart, Line, line_chart, ticks
from mtp_core.views.html.view import Context, PageOptions, View
from mtp_core.views.wording import unit_metric
from mtp_models.dicts.result_history import HistorySeries, ResultHistory

_MOST_CHARTS = 120


def _prepare(saved: Saved, _: PageOptions) -> Context:
    history = cast(ResultHistory, saved.value)
    sections, drawn = [], 0
    for series in series_by_system(history).values():
        charted = series[: max(_MOST_CHARTS - drawn, 0)]
        drawn += len(charted)
        plots = [_plot(one, history["command"]) for one in charted]
        sections.append({"table": system_table(history, series), "plots": plots})
    return {"sections": sections, "not_drawn": len(history["series"]) - drawn, "notes": history_notes(history)}


def _plot(series: HistorySeries, command: str) -> Context:
    return {
        "label": metric_label(series["metric"], higher_is_better=series["higher_is_better"]),
        "chart": _chart(series, unit_metric(command, series["metric"])),
        "caveats": list(dict.fromkeys(point["caveat"] for point in series["points"] if point["caveat"])),
        "has_ranges": any("range" in point for point in series["points"]),
    }


def _chart(series: HistorySeries, metric: str) -> Chart | None:
    """No line joins two values that cannot be compared. The axis counts results from 1, as the table does."""
    lows: list[tuple[float, float | None]] = []
    highs, marks = lows.copy(), []
    for index, point in enumerate(series["points"]):
        if point["is_break"]:
            lows.append((index, None))
            highs.append((index, None))
        low, high = point.get("range") or (point["value"], point["value"])
        lows.append((index, low))
        highs.append((index, high))
        style = "worse point" if point.get("is_worse") else "voice0 point"
        marks.append(Line("", style, list(dict.fromkeys([lows[-1], highs[-1]]))))
    if any((value or 0) < 0 for _, value in lows):
        return None  # Charts start at zero.
    lines = [Line("", "voice0", points) for points in ([lows] if lows == highs else [lows, highs])]
    chart = line_chart(series["metric"], [*lines, *marks], metric=metric, is_clock=False)
    if chart is None:
        return None
    return chart._replace(ticks=ticks(1, max(len(series["points"]), 2), is_clock=False))


VIEW = View(title="Metrics over time", template="history.html", prepare=_prepare)
