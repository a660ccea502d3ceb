"""Notes as rows in five sections, from JSON or from a meeting artifact."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import closest, listing, quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row
from mtp_core.transcripts.times import Damage
from mtp_core.validation.contracts import ARTIFACT, get_contract
from mtp_core.validation.positions import locate
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.meeting_artifact import MeetingArtifact
from mtp_models.dicts.notes_result import LeftOutReason

SECTIONS = tuple(get_contract("meeting_notes").root["properties"])
SUMMARY, ACTIONS, DECISIONS, QUESTIONS, MEMORY = SECTIONS

_ALIASES = {name.replace("_", ""): name for name in SECTIONS} | {
    "summary": SUMMARY,
    "notes": SUMMARY,
    "questions": QUESTIONS,
}
_TEXT = ("text", "claim", "title", "task", "fact")
_CITED = ("source_span_ids", "sourceSpanIds", "transcriptSpanIds")
_OWNER = ("owner", "assignee", "assigned_to", "assignedTo", "responsible", "who", "assigneeEntityId")
_DUE = ("due", "due_date", "dueDate", "dueAt", "deadline", "when")
_TASK_MEMBERS = {*_TEXT, *_OWNER, *_DUE, *_CITED, "id", "status", "confidence", "priority"}
_WORDING = ("fact", *_TEXT)
_READ = {ACTIONS: (_WORDING, _OWNER, _DUE), MEMORY: (_WORDING, ("name",), ("entity_id",))}
_NOBODY = re.compile(r"(?i)tb[dac]|n/?a|none|unassigned|unknown|unspecified|not (?:set|specified)|[-–—?]+")


@dataclass(frozen=True, kw_only=True)
class Note:
    section: str
    text: str
    owner: str | None = None
    """Who has the task; or whom the fact of a memory is about."""
    due: str | None = None
    entity_id: str | None = None
    cited: tuple[str, ...] = ()


_Unread = tuple[JsonPath, str, LeftOutReason]


class LeftOut(NamedTuple):
    """A line, or a part of one, that is no row."""

    line: int | None
    text: str
    reason: LeftOutReason


@dataclass(frozen=True)
class Notes:
    rows: list[Note] = field(default_factory=list)
    sections: frozenset[str] = frozenset()
    """Those that are present. An empty one says that there was nothing; an absent one says nothing."""
    path: str | None = None
    findings: list[Finding] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def stated(value: str | None) -> str | None:
    """An owner or a date, or None for a placeholder such as `TBD`."""
    value = (value or "").strip()
    if not value or _NOBODY.fullmatch(value):
        return None
    return value


def names_a_section(json_text: str, own_meaning: Callable[[str], str | None]) -> bool:
    """Whether a key of this JSON, which may be damaged, is a section or marks an artifact."""
    keys = re.findall(r'"([^"\n]{1,40})"\s*+:', json_text)
    return any(key == "schemaVersion" or _section_of(key, own_meaning) for key in keys)


def _section_of(key: str, own_meaning: Callable[[str], str | None]) -> str | None:
    if own_meaning(key) in SECTIONS:
        return own_meaning(key)
    return _ALIASES.get(re.sub("[_ -]", "", key.lower()))


def json_notes(draft: Draft, own_meaning: Callable[[str], str | None]) -> Notes:
    """`own_meaning` gives the meaning of a key that the user named as a heading."""
    document = draft.source.json
    if isinstance(document, dict) and "schemaVersion" in document:
        document = _from_artifact(valid_value(document, ARTIFACT))
    members = document if isinstance(document, dict) else {}
    sections = {key: _section_of(key, own_meaning) for key in members if own_meaning(key) != "skip"}
    if not any(sections.values()) and document != {}:
        raise draft.refusal((), "unknown-format", f"notes are an object with any of {listing(SECTIONS, 'or')}")
    rows = []
    for key, section in sections.items():
        if section:
            rows += _section(draft, key, section, members[key])
        elif meant := closest(key, SECTIONS):
            draft.damage((key,), f"this is no section; did you mean `{meant}`?")
        elif isinstance(members[key], list) and members[key]:
            draft.warn((key,), "unknown-section", "this is none of the five sections; only what it states is checked")
    for fault in draft.source.document.faults:
        draft.warn(fault.path, fault.rule, fault.message)
    present = frozenset(section for key, section in sections.items() if section and members[key] is not None)
    findings = draft.notices()
    unread: list[_Unread] = []
    if document is draft.source.json:  # An artifact's other members describe the recording.
        for key, value in members.items():
            unread += _unread_of(key, value, sections.get(key, "skip"))
    return Notes(rows, present, draft.source.path, findings, _placed(draft.source.json_text, unread))


def _unread_of(key: str, value: Any, section: str | None) -> Iterator[_Unread]:
    if section not in SECTIONS:
        reason: LeftOutReason = "skipped" if section else "transcript" if key.lower() == "transcript" else "margin"
        yield from _texts(value, (key,), reason)
        return
    for index, item in enumerate(value if isinstance(value, list) else ()):
        if isinstance(item, dict):
            read = {*_CITED, "id", *(_first_given(item, names) for names in _READ.get(section, (_WORDING,)))}
            for name in item:
                if name not in read:
                    yield from _texts(item[name], (key, index, name), "margin")


def _first_given(item: JsonObject, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if item.get(name) is not None and str(item[name]).strip()), None)


def _texts(value: Any, path: JsonPath, reason: LeftOutReason) -> Iterator[_Unread]:
    """Each text in the value. A key is a name, unless it has several words."""
    if isinstance(key := path[-1], str) and " " in key.strip():
        yield path, key, reason
    if isinstance(value, dict | list):
        for step, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(member, (*path, step), reason)
    elif isinstance(value, str) and value.strip():
        yield path, value.strip(), reason


def _placed(json_text: str, unread: list[_Unread]) -> list[LeftOut]:
    positions = locate(json_text, [path for path, _, _ in unread]) if unread else {}
    return [LeftOut(positions[path][0], text, reason) for path, text, reason in unread]


def _section(draft: Draft, key: str, section: str, items: Any) -> list[Note]:
    from mtp_core.notes.terms import sentences

    if isinstance(items, str) and section == SUMMARY:
        items = sentences(items)
    if not isinstance(items, list | None):
        draft.damage((key,), f"must be a list, not {quote(items)}")
        return []
    rows = []
    unread: set[str] = set()
    for index, item in enumerate(items or ()):
        with draft.at((key, index)):
            if not isinstance(item, dict | str):
                raise Damage(f"must be an object, not {quote(item)}")
            if isinstance(item, str):
                item = {"text": item}
            unread |= item.keys() - _TASK_MEMBERS
            rows.append(note_of(section, Row(draft, item)))
    if section == ACTIONS and unread:
        draft.warn(
            (key,), "unknown-member", f"{listing(sorted(unread)[:5])} is not checked; a task has `owner` and `due`"
        )
    return rows


def note_of(section: str, row: Row) -> Note:
    text = row.label(*_WORDING)
    if not text and section == MEMORY:
        text = row.label("name")
    cited = row.get(*_CITED) or []
    if not text:
        raise Damage("`text` is missing")
    if not isinstance(cited, list) or not all(type(id_) in (str, int) for id_ in cited):
        raise Damage("`source_span_ids` must be a list of ids")
    note = Note(section=section, text=text, cited=tuple(map(str, cited)))
    if section == ACTIONS:
        return replace(note, owner=stated(row.label(*_OWNER)), due=stated(row.label(*_DUE)))
    if section == MEMORY:
        return replace(note, owner=stated(row.label("name")), entity_id=row.label("entity_id"))
    return note


def _from_artifact(artifact: MeetingArtifact) -> JsonObject:
    """An owner is an entity's id. The name of the voice that is bound to it is what a transcript can show."""
    voices = {voice["id"]: voice.get("name", {}).get("displayName") for voice in artifact["diarizedSpeakers"]}
    names = {binding["entityId"]: voices[binding["diarizedSpeakerId"]] for binding in artifact["entityBindings"]}

    def owner(entity: str | None) -> str | None:
        return entity and (names.get(entity) or re.sub(r"^(?:entity|person|user)[-_:]", "", entity))

    tasks = [{**task, "owner": owner(task.get("assigneeEntityId"))} for task in artifact["actionItems"]]
    sections: JsonObject = {SUMMARY: artifact["notes"], ACTIONS: tasks, DECISIONS: artifact["decisions"]}
    return {name: [row for row in rows if row["text"].strip()] for name, rows in sections.items()}
