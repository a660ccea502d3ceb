"""One table of systems, across several results. It reads only their measurements and findings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtp_core.results.measurements import ALL, are_alike
from mtp_core.results.ranges import ends_of
from mtp_core.results.saved import Saved
from mtp_core.views.general import figure_of, metric_label
from mtp_core.views.html.view import SHOWN_KINDS, view_of
from mtp_core.views.tables import Cell, Table
from mtp_core.views.wording import unit_metric
from mtp_models.dicts.result import MeasurementRow

_LEGEND = "The best of a row is bold, which does not make it significant. – was not computed."
_NOT_COMPARABLE = (
    "† These numbers have different settings, references or meetings, or a system has errors. They cannot be compared."
)


class _Entry(NamedTuple):
    row: MeasurementRow
    unit_metric: str
    has_errors: bool


def overview(results: Sequence[Saved]) -> Table | None:
    """A row for each metric, under the heading of its kind, and a column for each system."""
    groups: dict[str, dict[str, dict[str, _Entry]]] = {}
    systems: dict[str, None] = {}
    for saved in sorted(results, key=lambda saved: SHOWN_KINDS.index(saved.kind)):
        if not (heading := view_of(saved.kind).overview_heading):
            continue
        for system, entries in _by_system(saved).items():
            by_metric = groups.setdefault(heading, {})
            while any(system in by_metric.get(entry.row["metric"], ()) for entry in entries):
                system += f" ({saved.file.name if saved.file else 'again'})"
            systems[system] = None
            for entry in entries:
                by_metric.setdefault(entry.row["metric"], {})[system] = entry
    if not systems:
        return None
    rows: list[list[Cell]] = []
    notes = [_LEGEND]
    for heading, by_metric in groups.items():
        rows.append([heading])
        for by_system in by_metric.values():
            rows.append(list(_cells(by_system, list(systems))))
            if not _are_comparable(list(by_system.values())):
                notes = [_LEGEND, _NOT_COMPARABLE]
    return Table(["Metric", *systems], rows, notes=notes)


def _by_system(saved: Saved) -> dict[str, list[_Entry]]:
    """With a meeting's notes missing, which is an error, a system is scored on fewer meetings than the others."""
    with_errors = {finding.get("system") for finding in saved.findings if finding["severity"] == "error"}
    by_system: dict[str, list[_Entry]] = {}
    for row in saved.measurements:
        if row["scope"] == ALL and ends_of(row):
            has_errors = not with_errors.isdisjoint({row["system"], None})
            entry = _Entry(row, unit_metric(saved.kind.command, row["metric"]), has_errors)
            by_system.setdefault(row["system"], []).append(entry)
    return by_system


def _are_comparable(entries: list[_Entry]) -> bool:
    return len(entries) == 1 or all(are_alike(entry.row, entries[0].row) and not entry.has_errors for entry in entries)


def _cells(by_system: dict[str, _Entry], systems: list[str]) -> Iterator[Cell]:
    entries = list(by_system.values())
    first, is_comparable = entries[0].row, _are_comparable(entries)
    label = metric_label(first["metric"], higher_is_better=first["higher_is_better"])
    yield label if is_comparable else label._replace(on_page=f"{label.on_page} †")
    best = []
    if is_comparable and not any(entry.row["caveat"] for entry in entries):
        best = _best_rows([entry.row for entry in entries])
    for system in systems:
        if entry := by_system.get(system):
            figure = figure_of(entry.row, entry.unit_metric)
            yield figure._replace(tone="best") if entry.row in best else figure
        else:
            yield None


def _best_rows(rows: list[MeasurementRow]) -> list[MeasurementRow]:
    """Those that are ahead however the unclear rows go. Only exact values tie, and a tie of all has no best."""
    sign = -1 if rows[0]["higher_is_better"] else 1

    def is_ahead(row: MeasurementRow, other: MeasurementRow) -> bool:
        worst = max(sign * end for end in ends_of(row) or ())
        best_of_other = min(sign * end for end in ends_of(other) or ())
        return worst < best_of_other or (worst == best_of_other and not row["range"] and not other["range"])

    best = [row for row in rows if all(is_ahead(row, other) for other in rows if other is not row)]
    return best if len(best) < len(rows) else []
