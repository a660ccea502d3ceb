"""What a heading means: the section that it opens, or the part of a task that its column holds."""

import re
import unicodedata
from collections.abc import Mapping
from typing import TypeAlias

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, quote
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, QUESTIONS, SECTIONS, SUMMARY

HeadingMeanings: TypeAlias = Mapping[str, str]
"""The user's own headings, each with its meaning: `{"Aufgaben": "action_items", "Teilnehmer": "skip"}`."""

SKIP, OWNER, DUE = "skip", "owner", "due"
LIST = "list"
"""Names, agenda items and the like. They claim nothing, though a sentence among them does."""
TRANSCRIPT = "transcript"
TEXT, STATE = "text", "state"

WHEN_AND_WHERE = r"date|time|date (?:and|&) time|location"

_LONGEST_TITLE = 100
_TITLES: dict[str, str] = {
    ACTIONS: r"action(?:s| items?| points?)|tasks?|to[- ]?do(?:'?s| list)?|next steps|follow[- ]?ups?",
    DECISIONS: r"decisions?(?: made| taken)?|resolutions?|agreements?",
    QUESTIONS: r"(?:open|unresolved|outstanding) (?:questions?|issues?|items|points)|questions|parking lot",
    MEMORY: r"memory(?: entities)?|memories|entities|facts to remember",
    SUMMARY: r"summary|overview|notes|details|discussion|highlights|(?:key|main) (?:points|takeaways)|takeaways|recap"
    r"|outline|topics(?: discussed)?|purpose|minutes|tl;?dr|discussion points",
    LIST: r"(?:attendees|participants|present|invited|invitees|absent|apologies|(?:in )?attendance)(?: \(\d+)?"
    rf"|agenda|{WHEN_AND_WHERE}|(?:summary )?keywords|tags|attachments|meeting records",
    TRANSCRIPT: r"(?:full |raw |call |verbatim |attached |.* [-–—] |appendix.{0,4} )?(?:meeting )?transcript(?: \(.*)?",
}
_ADJECTIVE = (
    r"(?:(?:key|meeting|executive|suggested|recommended|proposed|quick|full|general|detailed|ai|follow[- ]?up) ){0,2}"
)
_QUALIFIER = r"(?:(?: and| &| for| from| [—–-]|:) .*| ?\(.*)?"
_DISOWNED = re.compile(r"(?i)(?:not|non|excluded|ignored)\b")
_COLUMNS = {
    OWNER: r"(?:action |task )?(?:owner|assignee)(?:s|\(s\))?|who|responsible(?: person| party)?|name|dri|lead"
    r"|assigned(?: to)?|person(?: responsible| in charge)?",
    DUE: r"due.*|deadline|(?:by )?when|(?:target )?date|eta|timeline",
    SKIP: r"#|no\.?|id|timestamp",
    STATE: r"status|priority",
}


class Headings:
    """The English headings that products write, and the user's own, which come first."""

    def __init__(self, meanings: HeadingMeanings | None = None) -> None:
        self._own: dict[str, str] = {}
        if not isinstance(meanings, Mapping | None):
            raise UsageError("give the headings as a mapping, such as {'Aufgaben': 'action_items'}")
        for heading, meaning in (meanings or {}).items():
            if not isinstance(heading, str) or not _key(heading):
                raise UsageError(f"the heading {quote(heading)} has no word")
            check_choice("meaning of a heading", str(meaning), (*SECTIONS, SKIP, OWNER, DUE))
            if self._own.setdefault(_key(heading), meaning) != meaning:
                raise UsageError(f"the heading {quote(heading)} has two meanings")

    def section_of(self, heading: str, *, is_marked: bool = False) -> str | None:
        """A section, SKIP, LIST or TRANSCRIPT. A heading that is marked as one may hold more words than the title."""
        title = _key(heading[: 2 * _LONGEST_TITLE])[:_LONGEST_TITLE]
        if self._own.get(title) in (*SECTIONS, SKIP):
            return self._own[title]
        if is_disowned(title):
            return None
        for section, titles in _TITLES.items():
            before, after = _ADJECTIVE, ""
            if is_marked and section in (ACTIONS, DECISIONS, QUESTIONS):
                before = r"(?:.*\b)?"
            if is_marked and section in SECTIONS:
                after = _QUALIFIER
            if re.fullmatch(f"{before}(?:{titles}){after}", title):
                return section
        return None

    def is_known(self, text: str) -> bool:
        return len(text) <= _LONGEST_TITLE and self.section_of(text) is not None

    def opens_section(self, text: str) -> bool:
        return self.section_of(text) in SECTIONS

    def own_meaning(self, heading: str) -> str | None:
        return self._own.get(_key(heading[: 2 * _LONGEST_TITLE]))

    def column_of(self, heading: str) -> str:
        """OWNER, DUE, TEXT, STATE, or SKIP for a column that is not read."""
        if (own := self.own_meaning(heading)) in _COLUMNS:
            return str(own)
        for role, headings in _COLUMNS.items():
            if re.fullmatch(headings, heading.lower().rstrip(":")):
                return role
        return TEXT


def is_disowned(title: str) -> bool:
    """As in `Not action items`."""
    return bool(_DISOWNED.match(title))


def bare_title(heading: str) -> str:
    """The heading without the number, emoji and punctuation around it."""
    words = re.search(r"[^\W\d](?:.*\w)?", heading)
    if not words:
        return ""
    return words[0]


def _key(heading: str) -> str:
    return " ".join(bare_title(unicodedata.normalize("NFKC", heading)).casefold().split())
