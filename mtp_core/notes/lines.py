"""A line of notes with its layout, from Markdown, plain text or Word, and the joining of hard-wrapped lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, NamedTuple

from mtp_core.notes import vocabulary as known
from mtp_core.notes.headings import Headings
from mtp_core.notes.tasks import VERBS, is_only_fields
from mtp_core.notes.terms import sentences

STAMP = r"\d{1,3}:\d\d(?::\d\d)?"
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

_CANNOT_END_A_ROW = frozenset(
    "a an and as at because between but by for from of or than that the to whose with".split()
)
_LABEL = re.compile(r"\[[^\]]{1,40}\] |@|[^:.]{1,40}: ")
# Text that was wrapped in a proportional font has lines of unequal length.
_FULL_LINE = 0.8
_USUAL_WIDTH = 60


class Run(NamedTuple):
    """A piece of a line that has one format."""

    text: str
    is_bold: bool = False
    is_italic: bool = False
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
    is_italic: bool = False
    is_link: bool = False
    outside_links: str = ""
    table: tuple[tuple[str, ...], ...] = ()
    """The cells of a whole table, row by row. Such a line has no text."""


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
        is_italic=bool(worded) and all(run.is_italic for run in worded),
        is_link=any(run.is_link for run in runs),
        outside_links="".join(run.text for run in runs if not run.is_link).strip(),
    )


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


def unwrapped(lines: list[Line], headings: Headings) -> Iterator[Line]:
    block: list[Line] = []
    for line in lines:
        if line.after == "gap":
            yield from _joined(block, headings)
            block = []
        block.append(line)
    yield from _joined(block, headings)


def _joined(block: list[Line], headings: Headings) -> Iterator[Line]:
    width = max((len(line.text) for line in block), default=0)
    last_full_stop = max((index for index, line in enumerate(block) if ends_sentence(line.text)), default=-1)
    looks_wrapped = width >= _USUAL_WIDTH or any(line.text[:1].islower() for line in block)
    rows: list[list[Line]] = []
    for index, line in enumerate(block):
        is_prose = index <= last_full_stop and (looks_wrapped or (index > 0 and _completes(block[index - 1], line)))
        if rows and _may_join(rows[-1], line, headings) and _runs_on(rows[-1], line, width, is_prose=is_prose):
            rows[-1].append(line)
        else:
            rows.append([line])
    for row in rows:
        yield replace(
            row[0],
            text=" ".join(line.text for line in row),
            is_bold=all(line.is_bold for line in row),
            is_link=any(line.is_link for line in row),
            outside_links=" ".join(line.outside_links for line in row),
        )


def _may_join(row: list[Line], line: Line, headings: Headings) -> bool:
    first = row[0]
    if first.level or first.table or line.level or is_only_fields(line.text):
        return False
    if len(row) == 1 and not first.depth and (headings.is_known(first.text) or (first.is_bold and not line.is_bold)):
        return False
    if line.text[0].islower() and (ends_sentence(line.text) or row[-1].text.split()[-1] in _CANNOT_END_A_ROW):
        return True
    return not headings.is_known(line.text.partition(": ")[0])


def _runs_on(row: list[Line], line: Line, width: int, *, is_prose: bool) -> bool:
    """`is_prose` is whether the block looks like sentences, of which one ends in this line or a later one."""
    above, opening = row[-1].text, line.text.split()[0]
    if above.endswith(":") and len(above.split()) <= 4:
        return False
    if line.is_indented and (row[0].depth or not row[0].is_indented) and not _is_name_only(row):
        return True
    if opening[0].islower():
        return True
    if line.after == "break" or ends_sentence(above):
        return False
    if above.split()[-1] in _CANNOT_END_A_ROW or (above.endswith(",") and len(above.split()) > 3):
        return True
    word = opening.lower()
    if _LABEL.match(line.text) or word in VERBS or (word in known.FUNCTION_WORDS and word not in ("i", "may")):
        return False
    is_full = len(above) + 1 + len(opening) > _FULL_LINE * width
    return is_prose and is_full and (len(row) > 1 or (len(above.split()) > 2 and not above.istitle()))


def _completes(above: Line, line: Line) -> bool:
    """Whether the line ends a sentence, and has no subject and verb of its own."""
    has_verb = any(re.fullmatch(r"will|is|are|was|has|to|said|\w{3,}ed\.?", word) for word in line.text.split()[1:3])
    return ends_sentence(line.text) and len(above.text.split()) > 3 and not has_verb


def _is_name_only(row: list[Line]) -> bool:
    """A name or a title above indented lines heads them."""
    return len(row) == 1 and len(row[0].text.split()) <= 3 and row[0].text.istitle()
