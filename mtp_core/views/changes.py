"""The tables of `compare`, which are short enough for a comment on a pull request."""

from mtp_core.base.wording import counted
from mtp_core.results.ranges import range_text
from mtp_core.views.general import estimate_text
from mtp_core.views.tables import Table, number_text, without_empty_columns
from mtp_core.views.wording import MISSING
from mtp_models.dicts.result_changes import ChangedGate, ChangedMetric, ResultChanges

_MOST_ROWS = 10
_LONGEST_CELL = 240


def change_tables(changes: ResultChanges) -> list[Table]:
    sections = {
        "newly failing": changes["newly_failing"],
        "fixed": changes["fixed"],
        "loosened": changes["loosened"],
        "still failing": changes["still_failing"],
        "no longer checked": changes["no_longer_checked"],
    }
    tallies, tables = [counted(changes["gates"], "gate")], []
    for words, gates in sections.items():
        if gates:
            tallies.append(f"{len(gates):,} {words}")
            tables.append(
                _short_table(words.capitalize(), ["System", "Gate", "Why", "Worst"], list(map(_gate_row, gates)))
            )
    verdict = f"{'Passed' if changes['passed'] else 'Failed'}: mtp {changes['command']}, {', '.join(tallies)}"
    return [Table(title=verdict, notes=changes["resumed"]), *tables, _metric_table(changes)]


def _gate_row(gate: ChangedGate) -> list[str]:
    why = gate["new_message"] or f"before: {gate['old_message']}"
    if None not in (gate["old_limit"], gate["new_limit"]) and gate["old_limit"] != gate["new_limit"]:
        why += f" (the limit was {number_text(gate['old_limit'])})"
    return [gate["system"], gate["name"], why, next(iter(gate["worst_rows"]), "")]


def _metric_table(changes: ResultChanges) -> Table:
    changed = [metric for metric in changes["metrics"] if _sides(metric)[0] != _sides(metric)[1]]
    if not changed:
        return Table(notes=["No metric changed."])
    rows = []
    for metric in sorted(changed, key=_importance):
        name = metric["metric"]
        if note := metric["caveat"] or estimate_text(metric.get("sample")):
            name += f" ({note})"
        rows.append([metric["system"], name, *(_side_text(*side) for side in _sides(metric)), _change(metric)])
    return _short_table("Metrics that changed", ["System", "Metric", "Before", "Now", "Change"], rows)


def _sides(metric: ChangedMetric) -> list[tuple[float | None, list[float] | None]]:
    return [(metric["old"], metric.get("old_range")), (metric["new"], metric.get("new_range"))]


def _side_text(value: float | None, ends: list[float] | None) -> str:
    if not ends:
        return number_text(value)
    if value is None:
        return f"{range_text(ends)}, cannot tell"
    return f"{number_text(value)} ({range_text(ends)})"


def _is_better(metric: ChangedMetric) -> bool:
    if "is_worse" in metric:
        return not metric["is_worse"]
    return metric["difference"] is not None and (metric["difference"] > 0) == metric["higher_is_better"]


def _importance(metric: ChangedMetric) -> tuple[bool, float]:
    """Losses before gains, and the largest share first."""
    size = max(abs(metric["old"] or 0), abs(metric["new"] or 0)) or 1
    return _is_better(metric), -abs(metric["difference"] or 0) / size


def _change(metric: ChangedMetric) -> str:
    if "is_worse" in metric:
        return "worse at an end of the range" if metric["is_worse"] else "no worse at either end"
    if (None, None) in _sides(metric):
        return MISSING
    if metric["difference"] is None:
        return f"not comparable: {metric['reason']}"
    if not metric["difference"]:
        return "0"
    return f"{metric['difference']:+.6g}, {'better' if _is_better(metric) else 'worse'}"


def _short_table(title: str, header: list[str], rows: list[list[str]]) -> Table:
    """The first rows, without the columns that are empty in them."""
    shown = [list(map(_shortened, row)) for row in rows[:_MOST_ROWS]]
    notes = []
    if len(rows) > len(shown):
        notes.append(f"and {len(rows) - len(shown):,} more")
    return without_empty_columns(Table(header, shown, title, notes))


def _shortened(cell: str) -> str:
    if len(cell) > _LONGEST_CELL:
        return cell[:_LONGEST_CELL] + "…"
    return cell
