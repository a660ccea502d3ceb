"""One table of systems, across the results of `score`, `notes` and `judge`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import without_version
from mtp_core.html.text import title
from mtp_core.results.saved import Saved

_COLUMNS = {
    "Speech": ("wer", "cpwer", "der"),
    "Notes": ("notes_factuality", "action_item_owner_date", "omission_rate"),
    "Judge": ("overall_score",),
}


class Cell(NamedTuple):
    value: float | None
    interval: list[float] | None
    is_higher_better: bool
    basis: str
    """Equal for two numbers that may be compared."""
    is_exact: bool = True


def overview(results: Sequence[Saved]) -> JsonObject | None:
    rows: dict[str, dict[tuple[str, str], Cell]] = {}
    for saved, group, name, own in ((result, *own) for result in results for own in _systems(result)):
        # Where none of the usual metrics was computed, those that were take their place.
        cells = {(group, metric): own[metric] for metric in [usual for usual in _COLUMNS[group] if usual in own] or own}
        while any(key in rows.get(name, ()) for key in cells):
            name += f" ({saved.file.name if saved.file else 'again'})"
        rows.setdefault(name, {}).update(cells)
    keys = dict.fromkeys(key for row in rows.values() for key, cell in row.items() if cell.value is not None)
    in_order = sorted(keys, key=lambda key: list(_COLUMNS).index(key[0]))
    columns = [_column(key, [row[key] for row in rows.values() if key in row]) for key in in_order]
    return {"rows": rows, "columns": columns} if columns else None


def _column(key: tuple[str, str], cells: list[Cell]) -> JsonObject:
    values = [cell.value for cell in cells if cell.value is not None]
    is_comparable = len({cell.basis for cell in cells}) == 1
    has_a_best = is_comparable and len(set(values)) > 1 and all(cell.is_exact for cell in cells)
    return {
        "key": key,
        "group": key[0],
        "title": title(key[1]),
        "is_higher_better": cells[0].is_higher_better,
        "is_comparable": is_comparable,
        "best": (max if cells[0].is_higher_better else min)(values) if has_a_best else None,
    }


def _systems(saved: Saved) -> Iterator[tuple[str, str, dict[str, Cell]]]:
    result = saved.value
    for system in saved.systems:
        if saved.contract.startswith("judge"):
            is_set = system is not result
            cell = Cell(system["overall_score"], system["interval"] if is_set else None, True, result["signature"])
            yield "Judge", system["name" if is_set else "system"], {"overall_score": cell}
        else:
            # With a meeting's notes missing, a system is scored on fewer meetings than the others.
            faults = (
                [own["message"] for own in system["findings"] if own["severity"] == "error"]
                if "notes" in saved.contract
                else []
            )
            cells = {
                metric: Cell(
                    own["rate"],
                    own.get("interval"),
                    own.get("higher_is_better", False),
                    without_version(own["signature"]) + system["reference_digest"] + "".join(faults),
                    not (own["is_estimate"] or own["is_upper_bound"]),
                )
                for metric, own in system["metrics"].items()
            }
            yield "Speech" if saved.contract == "score_result" else "Notes", system["name"], cells
