"""How tables and pages word a result of `mtp notes`. One from an earlier release has no `certainty` and no times."""

from collections.abc import Iterable

from mtp_core.base.wording import counted
from mtp_models.dicts.notes_result import NotesItem, Quote, ScoreRange

_SUSPICIONS = {
    "wrong_owner": "cannot tell the owner",
    "wrong_date": "cannot tell the date",
    "bad_citation": "cannot tell the citation",
    "omitted": "cannot tell if omitted",
    "unscored": "unscored",
}


def range_text(span: ScoreRange) -> str:
    """Such as `2 % to 71 %, 31 rows unclear`."""
    return f"{100 * span['low']:.0f} % to {100 * span['high']:.0f} %, {counted(span['unclear_rows'], 'row')} unclear"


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
    minutes, second = divmod(int(max(start_s, 0)), 60)
    time = f"{minutes}:{second:02}"
    if minutes >= 60:
        time = f"{minutes // 60}:{minutes % 60:02}:{second:02}"
    return " at ".join(filter(None, [quote["speaker"], time]))
