"""The table of word error rates that are estimated from a review."""

from mtp_core.base.wording import counted
from mtp_core.views.general import figure_of
from mtp_core.views.tables import Cell, Change, Table, TableOptions, without_empty_columns
from mtp_models.dicts.score_estimate import ScoreEstimate


def estimate_tables(result: ScoreEstimate, _: TableOptions) -> list[Table]:
    first, *others = result["systems"]
    rows: list[list[Cell]] = [
        [system["name"], figure_of(row, "wer")._replace(note=""), Change(system["versus_first"]) if n else ""]
        for n, (system, row) in enumerate(zip(result["systems"], result["measurements"], strict=True))
    ]
    sample, notes = result["sample"], []
    if any(system["interval"] for system in result["systems"]):
        notes.append(
            f"Estimated from {sample['answered']:,} of {counted(sample['total'], 'clip')}, with 95 % intervals."
        )
        notes.append(f"{counted(result['more_to_halve'], 'more clip')} would halve them.")
        if any(_holds_zero(system["versus_first"]["interval"]) for system in others if system["versus_first"]):
            notes.append("Where the interval of a difference holds 0, the sample cannot tell which system is better.")
    elif sample["answered"] == sample["total"]:
        notes.append("Every clip has an answer, so the rates are exact.")
    if result["reviewer"]:
        notes.append(f"The reviewer gave the name {result['reviewer']}.")
    header = ["System", "WER %", f"Less {first['name']}, in points"]
    return [without_empty_columns(Table(header, rows, notes=[*notes, f"Settings: {result['signature']}"]))]


def _holds_zero(ends: list[float] | None) -> bool:
    return ends is not None and ends[0] <= 0 <= ends[1]
