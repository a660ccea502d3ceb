"""What the page of `mtp notes` shows."""

import re
from collections import defaultdict

from mtp_core.base.json_values import JsonObject
from mtp_core.html.cards import metric_cards
from mtp_core.html.view import PageOptions, View
from mtp_core.results.saved import Saved
from mtp_core.views.notes import flagged, is_unclear, range_text, source_text, verdict_text
from mtp_core.views.wording import capitalised
from mtp_models.dicts.notes_result import NotesItem

_MOST_FLAGGED = 500
_LINE_MARK = re.compile(r"^ {0,3}(?:#{1,6}|[-*]) +(?=[^\d\s])", re.MULTILINE)
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\((https?://[^()\s]{1,500})\)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*])(.{1,500}?)(?<=\S)\1(?![\w*])")


def _prepare(saved: Saved, _: PageOptions) -> JsonObject:
    systems = saved.systems
    cards = metric_cards(systems, _scores_by_meeting)
    empty = [metric for metric, rows in cards.items() if all(row["score"]["rate"] is None for row in rows)]
    metrics_by_reason = defaultdict(list)
    for metric in empty:
        metrics_by_reason[cards.pop(metric)[0]["score"]["reason"]].append(metric)
    return {
        "systems": systems,
        "cards": cards,
        "ranges": {system["name"]: _ranges(system) for system in systems},
        "not_computed": metrics_by_reason,
        "citing_nothing": [system["name"] for system in systems if _cites_nothing(system)],
        "flagged": [_flagged(system) for system in systems],
        "has_reference": any(system["details"]["reference_items"] for system in systems),
    }


def _scores_by_meeting(system: JsonObject, metric: str) -> list[float | None]:
    return [meeting.get(metric) for meeting in system["meetings"].values()]


def _cites_nothing(system: JsonObject) -> bool:
    return system.get("source_grounding") == 0 and not any(item.get("cited") for item in system["items"])


def _ranges(system: JsonObject) -> JsonObject:
    return {metric: span | {"text": range_text(span)} for metric, span in system.get("ranges", {}).items()}


def _flagged(system: JsonObject) -> JsonObject:
    items = flagged(system["items"])
    return {
        "shown": list(map(_row, items[:_MOST_FLAGGED])),
        "count": len(items),
        "unclear": sum(map(is_unclear, items)),
    }


def _row(item: NotesItem) -> JsonObject:
    tone = "bad"
    if is_unclear(item):
        tone = "plain"
    elif item["verdict"] in ("omitted", "unscored", "bad_citation"):
        tone = "warn"
    # An earlier release wrote only whole spans.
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
