"""The table of `mtp calibrate --plant`."""

from mtp_core.views import tables, wording
from mtp_models.dicts.planted_calibration import CheckedRow, FlagCounts, PlantedCalibration

_MOST_ROWS_SHOWN = 5


def as_text(result: PlantedCalibration) -> str:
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
    return tables.as_text(
        [tables.Table(["Kind", "Rows", "Surely flagged", "Flagged", "Cannot tell"], rows, title, notes)]
    )


def _cells(name: str, counts: FlagCounts) -> list[str]:
    sure, flagged = _percent(counts["sure_rate"], counts["sure_interval"]), _percent(counts["rate"], counts["interval"])
    return [name, str(counts["rows"]), sure, flagged, str(counts["unclear"])]


def _percent(rate: float | None, interval: list[float] | None) -> str:
    if rate is None:
        return wording.MISSING
    return f"{100 * rate:.0f} %{tables.interval_text(interval, scale=100, digits=0)}"


def _wording(row: CheckedRow) -> str:
    details = [f"{name}: {value}" for name, value in (("owner", row["owner"]), ("due", row["due"])) if value]
    if details:
        return f"{row['text']} ({', '.join(details)})"
    return row["text"]
