"""One table of systems, across the results of `score`, `notes` and `judge`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mtp_core.html.text import title
from mtp_core.saved import Saved
from mtp_core.validation.findings import JsonObject
from mtp_core.wording import check_choice

_COLUMNS = {
    "Speech": ("wer", "cpwer", "der"),
    "Notes": (
        "notes_factuality",
        "action_item_owner_date",
        "decision_extraction",
        "hallucination_rate",
        "omission_rate",
    ),
    "Judge": ("overall_score",),
}


class Cell(NamedTuple):
    value: float | None
    interval: list[float] | None
    is_higher_better: bool
    basis: str
    """Equal for two numbers that may be compared."""
    is_exact: bool = True


def overview(results: Sequence[Saved], rename: Mapping[str, str]) -> JsonObject | None:
    found = [(saved, *own) for saved in results for own in _systems(saved)]
    for name in rename:
        check_choice("system", name, [own[2] for own in found] or ["(none)"])
    rows: dict[str, dict[tuple[str, str], Cell]] = {}
    for saved, group, name, own in found:
        # Where none of the usual metrics was computed, those that were take their place.
        cells = {(group, metric): own[metric] for metric in [usual for usual in _COLUMNS[group] if usual in own] or own}
        name = rename.get(name, name)
        while any(key in rows.get(name, ()) for key in cells):
            name += f" ({saved.file.name if saved.file else 'again'})"
        rows.setdefault(name, {}).update(cells)
    keys = sorted(
        dict.fromkeys(key for row in rows.values() for key in row), key=lambda key: list(_COLUMNS).index(key[0])
    )
    return (
        {"rows": rows, "columns": [_column(key, [row[key] for row in rows.values() if key in row]) for key in keys]}
        if rows
        else None
    )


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
    for system in result.get("systems", [result]):
        if saved.contract.startswith("judge"):
            name = system["name" if "systems" in result else "system"]
            yield (
                "Judge",
                name,
                {"overall_score": Cell(system["overall_score"], system.get("interval"), True, result["signature"])},
            )
        elif saved.contract.startswith(("score", "notes")):
            cells = {
                metric: Cell(
                    own["rate"],
                    own.get("interval"),
                    own.get("higher_is_better", False),
                    own["signature"].partition("|mtp:")[0] + system["reference_digest"],
                    not (own["is_estimate"] or own["is_upper_bound"]),
                )
                for metric, own in system["metrics"].items()
            }
            yield "Speech" if saved.contract == "score_result" else "Notes", system["name"], cells
