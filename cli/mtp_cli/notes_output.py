"""The scores of notes as tables and as CSV."""

import textwrap
from collections import defaultdict
from typing import Final

from mtp_cli.tables import MISSING, Table, difference_text, interval_text
from mtp_core.base.tables import csv_text
from mtp_core.results.metrics import get_metric
from mtp_core.results.notes_wording import flagged, range_text, source_text, verdict_text
from mtp_models.dicts.notes_result import NotesResult

_ITEM_FIELDS: Final = ("meeting", "section", "text", "owner", "due", "verdict", "reason", "score", "reference")
_MOST_SHOWN = 50


def tables(results: list[NotesResult]) -> list[Table]:
    rows = []
    for name in results[0]["metrics"]:
        rows.append([name, get_metric(name).better, *(_cell(result, name) for result in results)])
    rows.append(["copied from the transcript", "", *map(_copied, results)])
    notes = _why_missing(results)
    if any(result["ranges"] for result in results):
        notes.append("In brackets: the score if every unclear row went one way, and if every one went the other.")
    notes.append(f"Checker: {results[0]['checker']}. Checkers make mistakes; `mtp calibrate` measures how many.")
    if "usage" in results[0]:
        notes.append(_spending(results[0]))
    scores = Table(["Score", "Better", *(result["name"] for result in results)], rows, notes=notes)
    return [*filter(None, map(_faults, results)), scores]


def csv(results: list[NotesResult]) -> str:
    """One line for each row of the notes."""
    rows = []
    for result in results:
        for item in result["items"]:
            cells = [item[key] for key in _ITEM_FIELDS]
            rows.append([result["name"], *cells, " ".join(item["evidence"]), item["certainty"]])
    return csv_text(["system", *_ITEM_FIELDS, "evidence", "certainty"], rows)


def _spending(result: NotesResult) -> str:
    spent = "not counted by the server"
    if usage := result["usage"]:
        spent = f"{usage['input_tokens']:,} in, {usage['output_tokens']:,} out"
    if result["cost"] is not None:
        spent += f"; cost {result['cost']:.4f}"
    return f"Tokens: {spent}."


def _copied(result: NotesResult) -> str:
    if result["copied"]["rate"] is None:
        return MISSING
    return f"{result['copied']['rate']:.3f}"


def _cell(result: NotesResult, metric: str) -> str:
    score = result["metrics"][metric]
    if score["rate"] is None:
        return MISSING
    text = f"{score['rate']:.3f}{interval_text(score['interval'], digits=3)}"
    if score["interval"] and score["against_first"]:
        text += f"; {difference_text(score['against_first'], digits=3)}"
    if span := result["ranges"].get(metric):
        text += f" ({range_text(span)})"
    return text


def _why_missing(results: list[NotesResult]) -> list[str]:
    """One line for each reason, naming the metrics that have no rate because of it."""
    metrics_by_reason: dict[str, list[str]] = defaultdict(list)
    for result in results:
        for name, score in result["metrics"].items():
            if score["reason"] and name not in metrics_by_reason[score["reason"]]:
                metrics_by_reason[score["reason"]].append(name)
    return [f"No {', '.join(names)}: {reason}" for reason, names in metrics_by_reason.items()]


def _faults(result: NotesResult) -> Table | None:
    faults = flagged(result["items"])
    if not faults:
        return None
    header = ["Meeting", "Verdict", "Row", "Why", "Evidence"]
    rows = [
        [
            item["meeting"],
            verdict_text(item),
            _short(", ".join(filter(None, [item["text"], item["owner"], item["due"]]))),
            _short(item["reason"], 70),
            _short("; ".join(f"{source_text(quote)}: {quote['text']}" for quote in item["excerpts"]), 70),
        ]
        for item in faults[:_MOST_SHOWN]
    ]
    if len(result["meetings"]) == 1:
        header, rows = header[1:], [row[1:] for row in rows]
    notes = []
    if len(faults) > len(rows):
        notes.append(f"and {len(faults) - len(rows):,} more; `--format csv` lists every row")
    return Table(header, rows, result["name"], notes)


def _short(text: str, width: int = 60) -> str:
    if " " not in text[:width]:
        return text[:width]
    return textwrap.shorten(text, width, placeholder="…")
