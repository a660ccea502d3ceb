"""A line of notes with its layout, whether it comes from Markdown, plain text or Word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from mtp_core.notes.terms import sentences

STAMP = r"\d{1,3}:\d\d(?::\d\d)?"
URL = re.compile(r"<?(?:https?://|www\.)\S+")
BULLET_MARKS = "•◦▪▫■□●○‣⁃∙·➢➤►▶–\uf0a7\uf0b7\uf0d8\uf0fc"
"""The last four are what Word's symbol fonts leave in pasted text."""

_BULLET = re.compile(rf"(?:[-*+—{BULLET_MARKS}]|(?P<number>\d{{1,3}}[.)]))\s+|(?:[o§Ø]|[a-z][.)])\t\s*")
_CHECKBOX = re.compile(r"(?:\[[ xX]?\]|[☐☑☒✅✓✔]\ufe0f?)\s*")
_PLAYER_LINK = re.compile(rf"{STAMP}(?: ?[-–] ?{STAMP})?|WATCH(?: \(.{{1,20}}\))?")
# Places in the recording, and what is left of a pair of brackets that held links to them.
_PLACE = re.compile(
    rf" ?\[{STAMP}\]| ?\(\d\d:\d\d(?::\d\d)?\)| ?[(\[]0\d?:\d\d(?::\d\d)?(?: ?[-–,] ?{STAMP}){{0,9}}[)\]]"
    r"|(?: [-–])? ?(?:\(\x00[\x00, ]{0,40}\)|\x00)| [-–] WATCH(?: \([\w ]{1,20}\))?(?:: https?://\S+)?$"
)
_INVISIBLE = str.maketrans("\xa0\u202f\u2011", "  -", "\xad\u200b\ufeff")


class Run(NamedTuple):
    """A piece of a line that has one format."""

    text: str
    is_bold: bool = False
    is_link: bool = False


@dataclass(frozen=True, kw_only=True)
class Line:
    number: int
    text: str = ""
    level: int = 0
    """Of a heading, from 1; 0 for any other line."""
    depth: int = 0
    """Of a list item, from 1; 0 for any other line."""
    after: Literal["gap", "break", "wrap"] = "gap"
    """What parts it from the line above: a new block, a break that was meant, or a line end that may only wrap."""
    is_indented: bool = False
    is_numbered: bool = False
    is_unticked: bool = False
    is_bold: bool = False
    lead_in: str = ""
    """The start of its text, up to the end of the bold words that open it."""
    is_link: bool = False
    outside_links: str = ""
    table: tuple[tuple[str, ...], ...] = ()
    """The cells of a whole table, row by row. Such a line has no text."""
    row_numbers: tuple[int, ...] = ()


def with_text(line: Line, runs: Iterable[Run]) -> Line:
    """The line with these runs as its text. Typed bullets and checkboxes become layout, and time stamps go."""
    runs = list(_without_player_links(runs))
    worded = [run for run in runs if any(map(str.isalpha, _PLACE.sub("", run.text)))]
    text = tidy(_PLACE.sub("", "".join(run.text for run in runs).translate(_INVISIBLE).rstrip()))
    if not line.level and not line.depth and (bullet := _BULLET.match(text)):
        depth = 1 + (line.is_indented or text[0] in "o◦○")
        line, text = replace(line, depth=depth, is_numbered=bool(bullet["number"]), after="gap"), text[bullet.end() :]
    if not line.level and (checkbox := _CHECKBOX.match(text)):
        is_unticked = checkbox[0].strip() in ("[ ]", "[]", "☐")
        line, text = replace(line, depth=line.depth or 1, is_unticked=is_unticked, after="gap"), text[checkbox.end() :]
    return replace(
        line,
        text=text,
        is_bold=bool(worded) and all(run.is_bold for run in worded),
        lead_in=_lead_in(text, runs),
        is_link=any(run.is_link for run in runs),
        outside_links="".join(run.text for run in runs if not run.is_link).strip(),
    )


def _lead_in(text: str, runs: list[Run]) -> str:
    opening = takewhile(lambda run: run.is_bold or not any(map(str.isalpha, run.text)), runs)
    bold = "".join(run.text for run in opening if run.is_bold).translate(_INVISIBLE).strip()
    before, found, after = text.partition(bold) if bold else ("", "", "")
    return before + found if after.strip() else ""


def tidy(text: str) -> str:
    """The text without long runs of white space, which every pattern would have to search again and again."""
    return re.sub(r"\s{9,}", " ", text).strip()


def ends_sentence(text: str) -> bool:
    """`Ask Dr.` ends none. A closing quote, bracket or citation may follow the full stop."""
    end = re.sub(r"(?:\s?\[[^\[\]]*\]|[\"'”’)])+$", "", text[-120:])
    return len(sentences(f"{end[-12:].rpartition(' ')[2]} X")) > 1


def _without_player_links(runs: Iterable[Run]) -> Iterable[Run]:
    """A link into the recording becomes a zero character, which no text holds."""
    for is_link, group in groupby(runs, key=lambda run: run.is_link):
        pieces = list(group)
        if is_link and _PLAYER_LINK.fullmatch("".join(run.text for run in pieces)):
            yield Run("\0")
        else:
            yield from pieces
