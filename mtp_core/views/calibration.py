"""The tables of `calibrate`: against labels, and on planted errors."""

from collections.abc import Mapping
from typing import Any

from mtp_core.base.wording import counted
from mtp_core.views.tables import Table, interval_text
from mtp_core.views.wording import MISSING
from mtp_models.dicts.calibration import Calibration
from mtp_models.dicts.planted_calibration import CheckedRow, FlagCounts, PlantedCalibration

_MOST_ROWS_SHOWN = 5
_MOST_UNSCORED_SHOWN = 10


def calibration_table(result: Calibration) -> Table:
    # Each key of `intervals` names a figure at the top of the result.
    figures: Mapping[str, Any] = result
    intervals: Mapping[str, Any] = result["intervals"]
    rows = [
        [name, f"{figures[name]:.3f}{interval_text(ends, digits=3)}"]
        for name, ends in intervals.items()
        if figures[name] is not None
    ]
    unscored = [row for row in result["rows"] if row["score"] is None]
    size = f"{counted(len(result['rows']), 'row')} from {counted(result['sources'], 'source')}"
    title = f"{result['checker']} at {result['threshold']:g}, on {size}"
    notes = [f"No {name}: {why}" for name, why in result["missing"].items() if not why.startswith("the labels are")]
    notes += [f"{row['id']} has no score: {row['reason']}" for row in unscored[:_MOST_UNSCORED_SHOWN]]
    return Table(["Figure", "Value (95 % interval)"], rows, title, notes)


def planted_table(result: PlantedCalibration) -> Table:
    by_kind = {kind.replace("_", " ").capitalize(): counts for kind, counts in result["caught_by_kind"].items()}
    totals = {"All planted errors": result["caught"], "True rows (false alarms)": result["false_alarms"]}
    rows = [_cells(name, counts) for name, counts in (by_kind | totals).items()]
    notes = ["A good checker surely flags most planted errors, and flags few true rows. Ranges are 95 % intervals."]
    notes += [f"{name}: {counts['reason']}" for name, counts in (by_kind | totals).items() if counts["reason"]]
    missed = [
        f"Missed ({error['kind'].replace('_', ' ')}): {_wording(error['planted'])}"
        for error in result["errors"]
        if error["planted"]["verdict"] == "supported"
    ]
    alarms = [
        f"False alarm: {_wording(row)}"
        for row in result["trusted_rows"]
        if row["verdict"] not in ("supported", "unscored") and row["certainty"] == "sure"
    ]
    for examples in missed, alarms:
        notes += examples[:_MOST_ROWS_SHOWN]
        if len(examples) > _MOST_ROWS_SHOWN:
            notes.append(f"And {len(examples) - _MOST_ROWS_SHOWN} more; `--format json` has every row.")
    title = f"{result['checker']} at {result['threshold']:g}, with seed {result['seed']}"
    return Table(["Kind", "Rows", "Surely flagged", "Flagged", "Cannot tell"], rows, title, notes)


def _cells(name: str, counts: FlagCounts) -> list[str]:
    sure, flagged = _percent(counts["sure_rate"], counts["sure_interval"]), _percent(counts["rate"], counts["interval"])
    return [name, str(counts["rows"]), sure, flagged, str(counts["unclear"])]


def _percent(rate: float | None, interval: list[float] | None) -> str:
    if rate is None:
        return MISSING
    return f"{100 * rate:.0f} %{interval_text(interval, scale=100, digits=0)}"


def _wording(row: CheckedRow) -> str:
    details = [f"{name}: {value}" for name, value in (("owner", row["owner"]), ("due", row["due"])) if value]
    if details:
        return f"{row['text']} ({', '.join(details)})"
    return row["text"]
