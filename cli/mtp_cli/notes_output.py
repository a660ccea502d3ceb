"""The scores of notes as tables and as CSV."""

import textwrap
from collections import defaultdict

from mtp_cli.tables import MISSING, Table, difference_text, interval_text
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text

_ITEM_FIELDS = ("meeting", "section", "text", "owner", "due", "verdict", "reason", "score", "reference")
_MOST_SHOWN = 50


def tables(results: list[JsonObject]) -> list[Table]:
    def cell(score: JsonObject) -> str:
        if score["rate"] is None:
            return MISSING
        versus = (
            f"; {difference_text(score['against_first'], digits=3)}"
            if score["interval"] and score["against_first"]
            else ""
        )
        return f"{score['rate']:.3f}{interval_text(score['interval'], digits=3)}{versus}"

    rows = [
        [name, "higher" if score["higher_is_better"] else "lower", *(cell(own["metrics"][name]) for own in results)]
        for name, score in results[0]["metrics"].items()
    ]
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for name, score in (pair for own in results for pair in own["metrics"].items() if pair[1]["reason"]):
        reasons[score["reason"]][name] = None
    notes = [f"No {', '.join(names)}: {reason}" for reason, names in reasons.items()]
    notes.append(f"Checker: {results[0]['checker']}. Checkers make mistakes; `mtp calibrate` measures how many.")
    return [
        *filter(None, map(_faults, results)),
        Table(["Score", "Better", *(own["name"] for own in results)], rows, notes=notes),
    ]


def csv(results: list[JsonObject]) -> str:
    """One line for each row of the notes."""
    rows = (
        [own["name"], *(item[key] for key in _ITEM_FIELDS), " ".join(item["evidence"])]
        for own in results
        for item in own["items"]
    )
    return csv_text(["system", *_ITEM_FIELDS, "evidence"], rows)


def _faults(result: JsonObject) -> Table | None:
    faults, has_several = (
        [item for item in result["items"] if item["verdict"] != "supported"],
        len(result["meetings"]) > 1,
    )
    rows = [
        [
            *[item["meeting"]] * has_several,
            item["verdict"].replace("_", " "),
            _short(", ".join(filter(None, (item[key] for key in ("text", "owner", "due"))))),
            _short(item["reason"]),
            _short(" ".join(item["evidence"]), 24),
        ]
        for item in faults[:_MOST_SHOWN]
    ]
    more = [f"and {len(faults) - len(rows):,} more; `--format csv` lists every row"] if len(faults) > len(rows) else []
    return (
        Table([*["Meeting"] * has_several, "Verdict", "Row", "Why", "Evidence"], rows, result["name"], more)
        if rows
        else None
    )


def _short(text: str, width: int = 60) -> str:
    return textwrap.shorten(text, width, placeholder="…") if " " in text[:width] else text[:width]
