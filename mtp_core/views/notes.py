"""The tables of `notes`, and how they and its page word a row's verdict."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Final

from mtp_core.base.wording import clock, counted
from mtp_core.results.metrics import get_metric
from mtp_core.results.ranges import WIDEST, ends_of_span, range_text
from mtp_core.views.general import estimate_text
from mtp_core.views.judge import spending_text
from mtp_core.views.tables import Cell, Table, TableOptions, difference_text, interval_text
from mtp_core.views.wording import MISSING, quantity
from mtp_models.dicts.notes_comparison import NotesComparison
from mtp_models.dicts.notes_result import NotesItem, NotesResult, Quote

_ITEM_FIELDS: Final = ("meeting", "section", "text", "owner", "due", "verdict", "reason", "score", "reference")
_MOST_SHOWN = 50
_SUSPICIONS = {
    "wrong_owner": "cannot tell the owner",
    "wrong_date": "cannot tell the date",
    "bad_citation": "cannot tell the citation",
    "omitted": "cannot tell if omitted",
    "unscored": "unscored",
}
_LEFT_OUT = {
    "title": "title",
    "detail": "detail of the call",
    "notice": "notice or link",
    "placeholder": "placeholder",
    "transcript": "attached transcript",
    "margin": "outside the body",
    "skipped": "skipped by your heading",
}
RANGE_LEGEND = (
    "A row for which the checker cannot tell counts for neither side, and leaves a range. A score has no number if its "
    f"range is over {100 * WIDEST:.0f} points wide; a better checker or a review narrows it."
)


def notes_tables(result: NotesResult | NotesComparison, options: TableOptions) -> list[Table]:
    results = _systems(result)
    faults = [_faults(system, lists_all=options.in_detail) for system in results]
    left_out = [left_out_table(system) for system in results if options.in_detail]
    tables = (*faults, *left_out, _scores(results), _differences(results), runs_table(results))
    return [table for table in tables if table.rows]


def _systems(result: NotesResult | NotesComparison) -> list[NotesResult]:
    if result["kind"] == "mtp.notes_comparison.v1":
        return result["systems"]
    return [result]


def _scores(results: list[NotesResult]) -> Table:
    rows = []
    for name in results[0]["metrics"]:
        rows.append([name, get_metric(name).better, *(_cell(result, name) for result in results)])
    rows.append(["copied from the transcript", "", *map(_copied, results)])
    notes = _why_missing(results)
    if any(result["ranges"] for result in results):
        notes.append(RANGE_LEGEND)
    notes += review_notes(results)
    notes += filter(None, map(_left_out_note, results))
    notes.append(f"Checker: {results[0]['checker']}. Checkers make mistakes; `mtp calibrate` measures how many.")
    if "usage" in results[0]:
        notes.append(spending_text(results[0]))
    names = [result["name"] for result in results]
    return Table(["Score", "Better", *names], rows, notes=notes, system_columns=len(names))


def review_notes(results: list[NotesResult]) -> list[str]:
    notes = []
    if any(result["metrics"][name]["interval"] for result in results for name in result.get("estimates", ())):
        notes.append("An estimate is of all the rows, from a random sample of them, and has its 95 % interval.")
    if names := [name for name in results[0]["review"]["reviewers"] if name] if "review" in results[0] else []:
        notes.append(f"The names given in the review: {', '.join(dict.fromkeys(names))}.")
    for result in results:
        if (review := result.get("review")) and review["agreement"] is not None:
            alpha = "" if review["alpha"] is None else f" (Krippendorff's alpha {review['alpha']:.2f})"
            rows = f"{counted(review['shared_rows'], 'row')} of {result['name']}"
            notes.append(f"The reviews agree on {100 * review['agreement']:.0f} % of {rows}{alpha}.")
    return notes


def sample_text(result: NotesResult, metric: str) -> str:
    """What a score from a review rests on; empty for any other."""
    if not (estimate := result.get("estimates", {}).get(metric)):
        return ""
    if result["metrics"][metric]["interval"]:
        return estimate_text(estimate["sample"])
    return f"exact, {counted(estimate['sample']['total'], 'row')} reviewed"


def _left_out_note(result: NotesResult) -> str:
    reasons = Counter(left["reason"] for left in result.get("left_out", ()))
    if not reasons:
        return ""
    kinds = ", ".join(f"{_LEFT_OUT[reason]}: {count:,}" for reason, count in reasons.most_common())
    amount = counted(reasons.total(), "line")
    return f"Left out of {result['name']}: {amount} ({kinds}). `--per-claim` lists them."


def left_out_table(result: NotesResult) -> Table:
    rows: list[list[Cell]] = [
        [left["meeting"], str(left["line"] or MISSING), _LEFT_OUT[left["reason"]], left["text"]]
        for left in result.get("left_out", ())
    ]
    start = int(len(result["meetings"]) == 1)
    header = ["Meeting", "Line", "Taken for", "Text"][start:]
    return Table(header, [row[start:] for row in rows], f"Left out of {result['name']}", folded_columns=1)


def runs_table(results: list[NotesResult]) -> Table:
    """The failures, time and memory of the note-takers that mtp ran."""
    ran = [result for result in results if "run" in result]
    cells, notes = defaultdict(list), []
    for result in ran:
        for row in result["measurements"]:
            if row["metric"] not in result["metrics"]:
                cells[row["metric"]].append(MISSING if row["value"] is None else quantity(row["value"], row["metric"]))
                notes += [f"Not measured for {result['name']}: {row['reason']}."] * (row["value"] is None)
        failures = [(meeting, attempt["failure"]) for meeting, attempt in result["run"]["attempts"].items()]
        notes += [f"{result['name']} on {meeting}: {why}" for meeting, why in failures if why][:_MOST_SHOWN]
    names = [result["name"] for result in ran]
    rows: list[list[Cell]] = [[metric, *values] for metric, values in cells.items()]
    return Table(["Run", *names], rows, notes=list(dict.fromkeys(notes)), system_columns=len(names))


def _differences(results: list[NotesResult]) -> Table:
    """One meeting gives no interval, and so no test."""
    first, *others = results
    rows = []
    for name in first["metrics"]:
        scores = [result["metrics"][name] for result in others]
        if any(score["against_first"] and score["against_first"]["interval"] for score in scores):
            rows.append([name, *(difference_text(score["against_first"], digits=3) for score in scores)])
    names = [result["name"] for result in others]
    return Table(["Score", *names], rows, f"Differences from {first['name']}", system_columns=len(names))


def detail_table(result: NotesResult | NotesComparison) -> Table:
    """Each row of the notes."""
    rows: list[list[Cell]] = []
    for system in _systems(result):
        for item in system["items"]:
            cells = [item[key] for key in _ITEM_FIELDS]
            rows.append([system["name"], *cells, " ".join(item["evidence"]), item["certainty"]])
    return Table(["system", *_ITEM_FIELDS, "evidence", "certainty"], rows)


def _copied(result: NotesResult) -> str:
    if result["copied"]["rate"] is None:
        return MISSING
    return f"{result['copied']['rate']:.3f}"


def _cell(result: NotesResult, metric: str) -> str:
    score = result["metrics"][metric]
    text = MISSING
    if score["rate"] is not None:
        text = f"{score['rate']:.3f}{interval_text(score['interval'], digits=3)}"
    if sample := sample_text(result, metric):
        ends = interval_text(score["interval"], digits=3) if score["rate"] is None else ""
        return f"{text}{ends} ({sample})"
    if span := result["ranges"].get(metric):
        text += f" ({range_text(ends_of_span(span))}, {counted(span['unclear_rows'], 'row')} unclear)"
    return text


def _why_missing(results: list[NotesResult]) -> list[str]:
    """One line for each reason, naming the metrics that have no rate because of it, and the systems unless all."""
    systems: dict[tuple[str, str], list[str]] = defaultdict(list)
    for result in results:
        for name, score in result["metrics"].items():
            if score["reason"] and name not in result["ranges"]:
                systems[name, score["reason"]].append(result["name"])
    metrics: dict[str, list[str]] = defaultdict(list)
    for (name, reason), lacking in systems.items():
        whose = f" for {', '.join(lacking)}" if len(lacking) < len(results) else ""
        metrics[f"{whose}: {reason}"].append(name)
    return [f"No {', '.join(names)}{why}" for why, names in metrics.items()]


def _faults(result: NotesResult, *, lists_all: bool) -> Table:
    faults = result["items"] if lists_all else flagged(result["items"])
    header = ["Meeting", "Verdict", "Row", "Why", "Evidence"]
    rows = [
        [
            item["meeting"],
            verdict_text(item),
            _short(", ".join(filter(None, [item["text"], item["owner"], item["due"]]))),
            _short(item["reason"], 70),
            _short("; ".join(f"{source_text(quote)}: {quote['text']}" for quote in item["excerpts"]), 70),
        ]
        for item in faults[: None if lists_all else _MOST_SHOWN]
    ]
    if len(result["meetings"]) == 1:
        header, rows = header[1:], [row[1:] for row in rows]
    notes = []
    if len(faults) > len(rows):
        notes.append(f"and {len(faults) - len(rows):,} more; `--per-claim` lists every row")
    return Table(header, rows, result["name"], notes, folded_columns=3)


def _short(text: str, width: int = 60) -> str:
    if " " not in text[:width]:
        return text[:width]
    return textwrap.shorten(text, width, placeholder="…")


def is_unclear(item: NotesItem) -> bool:
    return item.get("certainty") == "unclear"


def flagged(items: Iterable[NotesItem]) -> list[NotesItem]:
    """The rows to look at: sure faults, and then the unclear rows."""
    return sorted((item for item in items if item["verdict"] != "supported" or is_unclear(item)), key=is_unclear)


def verdict_text(item: NotesItem) -> str:
    if is_unclear(item):
        return _SUSPICIONS.get(item["verdict"], "cannot tell")
    return item["verdict"].replace("_", " ")


def source_text(quote: Quote) -> str:
    """Who said it and when, such as `Mina at 12:05`. With no time, the span's id stands in."""
    start_s = quote.get("start_s")
    if start_s is None:
        return ", ".join(filter(None, [quote["speaker"], quote["id"]]))
    return " at ".join(filter(None, [quote["speaker"], clock(max(start_s, 0))]))
