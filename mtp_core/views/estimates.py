"""The tables of audio with no reference: a run on it, and the word error rates that a review gives."""

from mtp_core.base.wording import counted
from mtp_core.views.scores import failures_table, resources_table
from mtp_core.views.tables import Cell, Change, Figure, Table, TableOptions, without_empty_columns
from mtp_models.dicts.score_estimate import ScoreEstimate
from mtp_models.dicts.score_result import ScoreResult


def plain_run_tables(result: ScoreResult, _: TableOptions) -> list[Table]:
    rows: list[list[Cell]] = []
    for system in result["systems"]:
        loops = system["metrics"].get("looped_word_rate")
        figure = Figure(loops["rate"] if loops else None, "looped_word_rate")
        words = round(loops["total"] or 0) if loops else None
        rows.append([system["name"], len(system["inputs"]), len(system.get("failures", ())), words, figure])
    notes = [
        "Plain audio has no reference, so there is no error rate.",
        "For the WER, check a few clips: `mtp review RUN -o review.json`, and then `mtp score review.json RUN`.",
    ]
    summary = Table(["System", "Recordings", "Failed", "Words", "Words in loops %"], rows, notes=notes)
    return [table for table in (summary, resources_table(result), failures_table(result["systems"])) if table.rows]


def estimate_tables(result: ScoreEstimate, _: TableOptions) -> list[Table]:
    first, *others = result["systems"]
    rows: list[list[Cell]] = [
        [
            system["name"],
            Figure(system["wer"], "wer", interval=system["interval"]),
            Change(system["versus_first"]) if n else "",
        ]
        for n, system in enumerate(result["systems"])
    ]
    sample, notes = result["sample"], []
    if any(system["interval"] for system in result["systems"]):
        drawn = f"{counted(sample['answered'], 'clip')} of {sample['total']:,}"
        notes.append(f"The rates are estimated from {drawn}, with 95 % intervals.")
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
