"""From a bullet, a paragraph or a table to rows: sentences, citations, owners and dates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from mtp_core.notes.headings import DUE, LIST, OWNER, SKIP, TEXT, Headings, is_head_label
from mtp_core.notes.lines import ends_sentence
from mtp_core.notes.rows import ACTIONS, MEMORY, SUMMARY, Note, stated
from mtp_core.notes.tasks import VERBS, is_due_date, is_person, task_of
from mtp_core.notes.terms import sentences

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


def table_entries(table: Sequence[Sequence[str]], section: str, owner: str | None, headings: Headings) -> list[Entry]:
    """An entry for each row below the head. A table of tasks is one under any heading of the summary."""
    head, *body = table
    columns = [headings.column_of(cell) for cell in head]
    has_tasks = any(cell.lower() == "action" or headings.section_of(cell) == ACTIONS for cell in head)
    if section in (SUMMARY, LIST) and has_tasks and (OWNER in columns or DUE in columns):
        section = ACTIONS
    if section == LIST:
        return []
    if _is_data(head, columns):
        body, columns = list(table), [TEXT, *map(_column_by_content, list(zip_longest(*table, fillvalue=""))[1:])]
    entries = []
    for row in body:
        if (
            section == SUMMARY
            and len(row) == 2
            and (headings.section_of(row[0]) in (LIST, SKIP) or is_head_label(row[0]))
        ):
            continue
        cells: dict[str, list[str]] = {TEXT: [], OWNER: [], DUE: []}
        for role, cell in zip(columns, row, strict=False):
            if role != SKIP and section == ACTIONS:
                cells[role].append(cell)
            elif role != SKIP:
                cells[TEXT].append(cell)
        text, named_owner, due = (" ".join(parts).strip() for parts in cells.values())
        if text:
            note = Note(section=section, text=text, owner=stated(named_owner) or owner, due=stated(due))
            entries.append(Entry(note, has_owner_column=bool(stated(named_owner))))
    return entries


def _is_data(row: Sequence[str], columns: list[str]) -> bool:
    """Whether a table's first row is no head, since it holds a sentence or a task."""
    if OWNER in columns or DUE in columns:
        return False
    phrases = [cell for cell in row if len(cell.split()) > 2]
    return any(ends_sentence(phrase) or phrase.split()[0].lower() in VERBS for phrase in phrases)


def _column_by_content(cells: Sequence[str]) -> str:
    filled = [cell for cell in cells if stated(cell)]
    if all(map(is_due_date, filled)):
        return DUE
    if all(map(is_person, filled)):
        return OWNER
    return TEXT
