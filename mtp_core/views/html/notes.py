"""What the page of `mtp notes` shows."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import cast

from mtp_core.results.ranges import ends_of_span, is_wide
from mtp_core.results.saved import Saved
from mtp_core.views.html.charts import dots
from mtp_core.views.html.view import Context, PageOptions, View
from mtp_core.views.notes import (
    RANGE_LEGEND,
    flagged,
    is_unclear,
    left_out_table,
    review_notes,
    runs_table,
    sample_text,
    source_text,
    verdict_text,
)
from mtp_core.views.wording import capitalised
from mtp_models.dicts.notes_result import NotesItem, NotesResult

_MOST_FLAGGED = 500
_LINE_MARK = re.compile(r"^ {0,3}(?:#{1,6}|[-*]) +(?=[^\d\s])", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\((https?://[^()\s]{1,500})\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*])(.{1,500}?)(?<=\S)\1(?![\w*])")


def _prepare(saved: Saved, _: PageOptions) -> Context:
    systems = cast(list[NotesResult], saved.systems)
    cards, metrics_by_reason = {}, defaultdict(list)
    for metric, score in systems[0]["metrics"].items():
        if any(
            system["metrics"][metric]["rate"] is not None
            or metric in (*system.get("ranges", ()), *system.get("estimates", ()))
            for system in systems
        ):
            cards[metric] = [_card_row(system, metric) for system in systems]
        else:
            metrics_by_reason[score["reason"]].append(metric)
    return {
        "systems": systems,
        "cards": cards,
        "range_legend": RANGE_LEGEND if any(system.get("ranges") for system in systems) else "",
        "review_notes": review_notes(systems),
        "not_computed": metrics_by_reason,
        "citing_nothing": [system["name"] for system in systems if _cites_nothing(system)],
        "flagged": [_flagged(system) for system in systems],
        "left_out": [_left_out(system) for system in systems],
        "runs": runs_table(systems),
        "has_reference": any(system["details"]["reference_items"] for system in systems),
    }


def _card_row(system: NotesResult, metric: str) -> Context:
    span = system.get("ranges", {}).get(metric)
    has_number = not (span and is_wide(ends_of_span(span)))
    by_meeting = [meeting.get(metric) for meeting in system["meetings"].values() if has_number]
    return {
        "name": system["name"],
        "score": system["metrics"][metric],
        "range": span,
        "has_number": has_number,
        "sample": sample_text(system, metric),
        "dots": dots(by_meeting),
    }


def _left_out(system: NotesResult) -> Context:
    table = left_out_table(system)
    return {"count": len(table.rows), "table": replace(table, rows=table.rows[:_MOST_FLAGGED], title="")}


def _cites_nothing(system: NotesResult) -> bool:
    return system.get("source_grounding") == 0 and not any(item.get("cited") for item in system["items"])


def _flagged(system: NotesResult) -> Context:
    items = flagged(system["items"])
    return {
        "shown": list(map(_row, items[:_MOST_FLAGGED])),
        "count": len(items),
        "unclear": sum(map(is_unclear, items)),
    }


def _row(item: NotesItem) -> Context:
    tone = "bad"
    if is_unclear(item):
        tone = "plain"
    elif item["verdict"] in ("omitted", "unscored", "bad_citation"):
        tone = "warn"
    # A row without excerpts has its whole spans.
    quotes = item.get("excerpts", item.get("quotes", []))
    return {
        **item,
        "tone": tone,
        "label": capitalised(verdict_text(item)),
        "text": _without_markdown(item["text"]),
        "reason": _without_markdown(item["reason"]).rstrip("."),
        "passages": [{"text": quote["text"], "source": source_text(quote)} for quote in quotes],
    }


def _without_markdown(text: str) -> str:
    """Models write Markdown in JSON too. A link keeps its address, as text."""
    text = _LINK.sub(r"\1 (\2)", _LINE_MARK.sub("", text))
    for _ in range(2):  # Emphasis can hold emphasis.
        text = _EMPHASIS.sub(r"\2", text)
    return text


VIEW = View(
    title="Notes, checked against the transcript",
    template="notes.html",
    prepare=_prepare,
    overview_heading="Notes",
)
