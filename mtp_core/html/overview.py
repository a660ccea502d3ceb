"""One table of systems, across several results."""

from collections.abc import Sequence

from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import without_version
from mtp_core.html.text import title
from mtp_core.html.view import SHOWN_KINDS, Cell, view_of
from mtp_core.results.metrics import METRICS
from mtp_core.results.saved import Saved

_ColumnKey = tuple[str, str]
"""A group and a metric id."""


def overview(results: Sequence[Saved]) -> JsonObject | None:
    rows: dict[str, dict[_ColumnKey, Cell]] = {}
    group_order: dict[str, int] = {}
    for saved in results:
        summarise = view_of(saved.kind).summarise
        if not summarise:
            continue
        for group, name, by_metric in summarise(saved):
            group_order[group] = SHOWN_KINDS.index(saved.kind)
            cells = {(group, metric): cell for metric, cell in by_metric.items()}
            row_name = name
            while cells.keys() & rows.get(row_name, {}).keys():
                row_name += f" ({saved.file.name if saved.file else 'again'})"
            rows.setdefault(row_name, {}).update(cells)
    keys = []
    for row in rows.values():
        keys += [key for key, cell in row.items() if cell.value is not None and key not in keys]
    if not keys:
        return None
    keys.sort(key=lambda key: group_order[key[0]])
    columns = [_column(key, [row[key] for row in rows.values() if key in row]) for key in keys]
    return {"rows": rows, "columns": columns}


def rate_cells(system: JsonObject, headline: Sequence[str], basis: str = "") -> dict[str, Cell]:
    """The cells of a system's headline metrics, or of all its metrics if it has none of those.

    `basis` is whatever decides if two systems can be compared, besides their settings and their reference.
    """
    scores = system["metrics"]
    cells = {}
    for metric in [metric for metric in headline if metric in scores] or scores:
        score = scores[metric]
        cells[metric] = Cell(
            score["rate"],
            score.get("interval"),
            without_version(score["signature"]) + system["reference_digest"] + basis,
            is_exact=not (score["is_estimate"] or score["is_upper_bound"]),
        )
    return cells


def _column(key: _ColumnKey, cells: list[Cell]) -> JsonObject:
    group, metric_id = key
    # A result of a later release may hold a metric that this one does not know. It gets no direction and no best.
    metric = METRICS.get(metric_id)
    values = {cell.value for cell in cells if cell.value is not None}
    is_comparable = len({cell.basis for cell in cells}) == 1
    best = None
    if metric and is_comparable and len(values) > 1 and all(cell.is_exact for cell in cells):
        best = max(values) if metric.higher_is_better else min(values)
    return {
        "key": key,
        "group": group,
        "title": title(metric_id),
        "metric": metric,
        "is_comparable": is_comparable,
        "best": best,
    }
