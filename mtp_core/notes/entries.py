"""From a bullet, a paragraph or a table to rows: sentences, citations, owners and dates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat, zip_longest
from typing import NamedTuple

from mtp_core.notes.boilerplate import is_detail_label
from mtp_core.notes.headings import DUE, LIST, OWNER, SKIP, STATE, TEXT, Headings
from mtp_core.notes.rows import ACTIONS, MEMORY, SUMMARY, Note, stated
from mtp_core.notes.statements import is_order, is_statement
from mtp_core.notes.tasks import is_due_date, is_person, task_of
from mtp_core.notes.terms import sentences
from mtp_models.dicts.notes_result import LeftOutReason

# An id ends with a digit, or is a UUID. Each is matched whole and never given back, so the search is linear.
_ID = r"(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|[A-Za-z][\w-]*+(?<=\d))"
_CITATION = re.compile(rf"\s{{0,8}}\[((?:{_ID}[,; ]*+)++)\](?!\()")
_CITATION_AFTER_STOP = re.compile(rf"([.?!])((?:\s{{0,8}}\[(?:[^\[\]]*+(?<=\d)|(?:{_ID}[,; ]*+)++)\])++)")


@dataclass
class Entry:
    """What one bullet, paragraph or table row says."""

    note: Note
    is_prose: bool = False
    """Prose holds a row in each sentence."""
    has_owner_column: bool = False
    fields: list[str] = field(default_factory=list)
    """The lines such as `Owner: Mina` below a task."""


def rows_of(entry: Entry) -> Iterator[Note]:
    texts = ["; ".join([entry.note.text, *entry.fields])]
    if entry.is_prose:
        # A citation after a full stop moves before it, so that it stays with its sentence.
        texts = sentences(_CITATION_AFTER_STOP.sub(r"\2\1", texts[0]))
    for text in texts:
        owner = ""
        if entry.note.section == ACTIONS and (speaker := re.match(r"\[Speaker[ _]?\d+\]", text)):
            owner, text = speaker[0], text[speaker.end() :]
        cited = tuple(id_ for ids in _CITATION.findall(text) for id_ in re.findall(r"[\w-]+", ids))
        row = replace(entry.note, text=(owner + _CITATION.sub("", text)).strip() or text, cited=cited)
        if row.section == ACTIONS:
            task = task_of(row.text)
            row = replace(task, owner=task.owner or row.owner, due=task.due or row.due, cited=cited)
            if entry.has_owner_column and task.owner and task.owner != entry.note.owner:
                row = replace(row, text=_CITATION.sub("", text).strip(" .,;"), owner=entry.note.owner)
        elif row.section == MEMORY and ": " in row.text:
            name, fact = row.text.split(": ", 1)
            row = replace(row, owner=name, text=fact)
        yield row


class Aside(NamedTuple):
    """The cells of a table's row that make no entry."""

    cells: Sequence[str]
    reason: LeftOutReason


def table_parts(
    table: Sequence[Sequence[str]], section: str, owner: str | None, headings: Headings
) -> Iterator[tuple[int, Entry | Aside]]:
    """What each row gives, with its index. A table of tasks is one under any heading of the summary."""
    head = table[0]
    columns = [headings.column_of(cell) for cell in head]
    has_tasks = any(cell.lower() == "action" or headings.section_of(cell) == ACTIONS for cell in head)
    if section in (SUMMARY, LIST) and has_tasks and (OWNER in columns or DUE in columns):
        section = ACTIONS
    has_head = not _is_data(head, columns)
    if not has_head:
        columns = [TEXT, *map(_column_by_content, list(zip_longest(*table, fillvalue=""))[1:])]
    roles = [_role(column, headings.own_meaning(cell), section) for cell, column in zip(head, columns, strict=False)]
    for index, row in enumerate(table):
        meaning = headings.section_of(row[0]) if section == SUMMARY and len(row) == 2 else None
        if meaning == SKIP:
            yield index, Aside(row, "skipped")
        elif section == LIST or meaning == LIST or (section == SUMMARY and len(row) == 2 and is_detail_label(row[0])):
            yield index, Aside(row, "detail")
        elif has_head and not index:
            yield index, Aside(row, "title")
        else:
            cells: dict[str, list[str]] = {TEXT: [], OWNER: [], DUE: [], SKIP: [], STATE: []}
            for cell, role in zip(row, chain(roles, repeat(TEXT)), strict=False):
                cells[role].append(cell)
            yield index, Aside(cells[SKIP], "skipped")
            yield index, Aside(cells[STATE], "detail")
            text, named_owner, due = (" ".join(cells[role]).strip() for role in (TEXT, OWNER, DUE))
            if text:
                note = Note(section=section, text=text, owner=stated(named_owner) or owner, due=stated(due))
                yield index, Entry(note, has_owner_column=bool(stated(named_owner)))
            else:
                yield index, Aside([named_owner, due], "detail")


def _role(column: str, own_meaning: str | None, section: str) -> str:
    """Only the user can have a column skipped unread. In a summary, a status is a part of the claim."""
    if column == SKIP:
        return SKIP if own_meaning == SKIP else STATE
    if section == ACTIONS or (column == STATE and section != SUMMARY):
        return column
    return TEXT


def _is_data(row: Sequence[str], columns: list[str]) -> bool:
    """Whether a table's first row is no head, since it holds a statement or a task."""
    if OWNER in columns or DUE in columns:
        return False
    return any(is_statement(cell) or (len(cell.split()) > 2 and is_order(cell)) for cell in row)


def _column_by_content(cells: Sequence[str]) -> str:
    filled = [cell for cell in cells if stated(cell)]
    if all(map(is_due_date, filled)):
        return DUE
    if all(map(is_person, filled)):
        return OWNER
    return TEXT
