"""Joins the lines of hard-wrapped text. Notes also put one row on each line, so a line end may be meant."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mtp_core.notes import vocabulary as known
from mtp_core.notes.headings import Headings
from mtp_core.notes.lines import Line, ends_sentence
from mtp_core.notes.statements import VERBS
from mtp_core.notes.tasks import is_only_fields

_CANNOT_END_A_ROW = frozenset(
    "a an and as at because between but by for from of or than that the to whose with".split()
)
_LABEL = re.compile(r"\[[^\]]{1,40}\] |@|[^:.]{1,40}: ")
# Text that was wrapped in a proportional font has lines of unequal length.
_FULL_LINE = 0.8
_USUAL_WIDTH = 60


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
