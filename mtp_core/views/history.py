"""The tables of `history`."""

from collections.abc import Sequence

from mtp_core.views.general import estimate_text, metric_label
from mtp_core.views.tables import Badge, Cell, Figure, Label, Table, verdict
from mtp_core.views.wording import unit_metric
from mtp_models.dicts.result_history import HistoryEntry, HistoryPoint, HistorySeries, ResultHistory, SystemVerdict

_METRICS_IN_A_TABLE = 5


def history_tables(history: ResultHistory) -> list[Table]:
    """A system with many metrics gets several tables, so that each fits a terminal."""
    tables = []
    for series in series_by_system(history).values():
        for start in range(0, len(series), _METRICS_IN_A_TABLE):
            tables.append(system_table(history, series[start : start + _METRICS_IN_A_TABLE]))
    if notes := history_notes(history):
        tables.append(Table(notes=notes))
    return tables


def series_by_system(history: ResultHistory) -> dict[str, list[HistorySeries]]:
    by_system: dict[str, list[HistorySeries]] = {}
    for series in history["series"]:
        by_system.setdefault(series["system"], []).append(series)
    return by_system


def system_table(history: ResultHistory, series: Sequence[HistorySeries]) -> Table:
    """A row for each result. The series are all of one system."""
    system = series[0]["system"]
    rows: list[list[Cell]] = []
    for index, entry in enumerate(history["results"]):
        figures = [_figure(one["points"][index], unit_metric(history["command"], one["metric"])) for one in series]
        rows.append([Label(entry["label"], f"{index + 1}. {entry['label']}"), _badge(entry, system), *figures])
    metrics = [metric_label(one["metric"], higher_is_better=one["higher_is_better"]) for one in series]
    return Table(["Result", "Verdict", *metrics], rows, system)


def history_notes(history: ResultHistory) -> list[str]:
    notes = []
    if not history["series"]:
        notes.append("These results have no value of any metric.")
    if any(point["is_break"] for series in history["series"] for point in series["points"]):
        notes.append("* not comparable with the value before it: the settings or the meetings differ")
    if any("reason" in point for series in history["series"] for point in series["points"]):
        notes.append("A range stands in place of a value where the checker cannot tell for too many rows.")
    shown = series_by_system(history)
    for entry in history["results"]:
        verdicts = filter(None, (_verdict_on(entry, system) for system in shown))
        if not entry["passed"] and all(its["passed"] for its in verdicts):
            notes.append(f"{entry['label']} FAILED, by a gate that is on none of these systems alone")
    return notes


def point_table(history: ResultHistory) -> Table:
    """Each value, for CSV."""
    rows: list[list[Cell]] = []
    for series in history["series"]:
        for entry, point in zip(history["results"], series["points"], strict=True):
            its = _verdict_on(entry, series["system"])
            names: list[Cell] = [entry["label"], its["passed"] if its else None, series["system"], series["metric"]]
            flags: list[Cell] = [point["caveat"], point["is_break"], point.get("is_worse")]
            rows.append([*names, point["value"], *flags, *(point.get("range") or (None, None)), point.get("reason")])
    header = "result passed system metric value caveat is_break is_worse range_low range_high reason"
    return Table(header.split(), rows)


def _verdict_on(entry: HistoryEntry, system: str) -> SystemVerdict | HistoryEntry | None:
    """None if the result lacks the system."""
    return entry["systems"].get(system) if "systems" in entry else entry


def _badge(entry: HistoryEntry, system: str) -> Badge:
    its = _verdict_on(entry, system)
    if its is None:
        return Badge("absent", "plain")
    return verdict(its["passed"]) if its["gates"] else Badge("no gates", "plain")


def _figure(point: HistoryPoint, metric: str) -> Figure:
    figure = Figure(point["value"], metric, range=point.get("range"))
    sample = estimate_text(point.get("sample"))
    if point.get("is_worse"):
        return figure._replace(note=", ".join(filter(None, (sample, "worse"))), tone="worse")
    return figure._replace(mark="* " if point["is_break"] else "", note=point["caveat"] or sample)
