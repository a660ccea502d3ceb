"""What a heading means: the section that it opens, or the part of a task that its column holds."""

import re
import unicodedata
from collections.abc import Mapping
from typing import TypeAlias

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, quote
from mtp_core.notes.rows import SECTIONS

HeadingMeanings: TypeAlias = Mapping[str, str]
"""The user's own headings, each with its meaning: `{"Aufgaben": "action_items", "Teilnehmer": "skip"}`."""

SKIP, OWNER, DUE = "skip", "owner", "due"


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


def bare_title(heading: str) -> str:
    """The heading without the number, emoji and punctuation around it."""
    words = re.search(r"[^\W\d](?:.*\w)?", heading)
    if not words:
        return ""
    return words[0]


def _key(heading: str) -> str:
    return " ".join(bare_title(unicodedata.normalize("NFKC", heading)).casefold().split())
