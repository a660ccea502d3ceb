"""What is judged: one text with its references, or a test set, which is a folder, JSON Lines or a list of rows."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import closest, listing, printable, quote
from mtp_core.judging.folders import (
    TRANSCRIPT,
    files_by_meeting,
    has_meeting_folders,
    is_folder,
    meeting_folders,
    transcript_of_meetings,
)
from mtp_core.judging.rubrics import REFERENCES
from mtp_core.transcripts.reading import one_transcript
from mtp_core.transcripts.text_files import Text, read_json_lines, read_text
from mtp_core.transcripts.times import Damage
from mtp_core.validation.validator import check_against

JUDGED = "summary"

_ROLES = (JUDGED, *REFERENCES)
_INLINE_KEYS = tuple(f"{role}_text" for role in _ROLES)


@dataclass(frozen=True, kw_only=True)
class CaseSources:
    """Where one system's output for one meeting, and its references, are read from."""

    meeting: str
    system: str
    sources: dict[str, Any]
    """By role: `JUDGED`, or one of `REFERENCES`."""


@dataclass(frozen=True, kw_only=True)
class Case:
    meeting: str
    system: str
    text: str
    references: dict[str, str]
    findings: list[Finding] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """Those that the texts were read from."""


def load_cases(entries: list[CaseSources], *, judges_transcripts: bool, encoding: str | None = None) -> list[Case]:
    # The systems of a meeting share its references, which are then read and held once.
    read_once = cache(_read)
    cases = []
    for entry in entries:
        texts = {}
        for role, source in entry.sources.items():
            is_dialogue = role == "transcript" or (role == JUDGED and judges_transcripts)
            if isinstance(source, Hashable):
                texts[role] = read_once(source, is_dialogue, encoding)
            else:
                texts[role] = _read(source, is_dialogue, encoding)
        cases.append(_case(entry, texts))
    _check_shared_references(cases)
    return cases


def _case(entry: CaseSources, texts: dict[str, Text]) -> Case:
    findings = []
    for role, text in texts.items():
        # Empty lists of tasks and decisions say that there were none.
        if role in ("transcript", "golden_notes") and not text.text.strip():
            raise refusal(text.path, "empty", f"there are no words in this {role.replace('_', ' ')}")
        findings += text.findings
    return Case(
        meeting=entry.meeting,
        system=entry.system,
        text=texts[JUDGED].text.strip(),
        references={role: texts[role].text.strip() or "(none)" for role in REFERENCES if role in texts},
        findings=findings,
        files=[text.path for text in texts.values() if os.path.exists(text.path)],
    )


def _check_shared_references(cases: list[Case]) -> None:
    first_of_meeting: dict[str, Case] = {}
    for case in cases:
        first = first_of_meeting.setdefault(case.meeting, case)
        if first.references != case.references:
            whose = listing([first.system, case.system])
            raise UsageError(f"{whose} have different references for {quote(case.meeting)}, so they cannot be compared")


def _read(source: Any, is_dialogue: bool, encoding: str | None) -> Text:
    """A dialogue is a transcript in any format, written out with a line for each turn."""
    if not is_dialogue:
        return read_text(source, encoding)
    transcript = one_transcript(source, encoding)
    lines: list[str] = []
    for speaker, turn in groupby(transcript.frame.select("speaker", "text").iter_rows(), key=lambda row: row[0]):
        texts = [text for _, text in turn if text]
        if speaker and texts:
            lines.append(f"{speaker}: {' '.join(texts)}")
        else:
            lines += texts
    return Text("\n".join(lines), transcript.path, transcript.findings)


def is_test_set(source: object) -> bool:
    """False for one text. A parsed transcript can be a list of rows too, but its rows hold speech."""
    if isinstance(source, str | os.PathLike):
        return os.path.isdir(source) or os.fspath(source).endswith(".jsonl")
    if not isinstance(source, list | tuple):
        return False
    if _are_folders(source):
        return True
    keys = {key for row in source if isinstance(row, Mapping) for key in row}
    return bool(keys & {JUDGED, f"{JUDGED}_text"}) or ("meeting" in keys and not keys & {"text", "words"})


def list_test_set(source: Any, references: Mapping[str, Any], encoding: str | None = None) -> list[CaseSources]:
    """`references` are by role. Only folders that are laid out by system take any."""
    folders = source if _are_folders(source) else [source]
    if references and all(map(is_folder, folders)):
        return _entries_by_system(folders, references, encoding)
    if references:
        raise UsageError("a test set holds its own references, so give none beside it")
    if _are_folders(source):
        raise UsageError(f"give the meetings of these folders with {option('transcript')}")
    if isinstance(source, list | tuple):
        return _row_entries(source)
    entries = list(_entries_by_meeting(source)) if is_folder(source) else _line_entries(Path(source), encoding)
    if not entries:
        raise UsageError(
            f"{printable(str(source))} holds no test set: that has a folder for each meeting, with `transcript.*` and "
            f"a file for each system; or is JSON Lines. A folder of one system's files needs {option('transcript')}"
        )
    return entries


def _are_folders(source: object) -> bool:
    return isinstance(source, list | tuple) and bool(source) and all(map(is_folder, source))


def _entries_by_meeting(folder: PathLike) -> Iterator[CaseSources]:
    for found in meeting_folders(folder):
        if not found.outputs:
            raise refusal(str(found.path), "test-set", "this meeting has no system's output, here or in `summaries/`")
        for system, file in found.outputs.items():
            yield CaseSources(meeting=found.path.name, system=system, sources={JUDGED: file, **found.references})


def _entries_by_system(
    folders: Sequence[PathLike], references: Mapping[str, Any], encoding: str | None
) -> list[CaseSources]:
    by_role: dict[str, Mapping[str, Any]] = {}
    if TRANSCRIPT in references:
        said = transcript_of_meetings(references[TRANSCRIPT], encoding)
        by_role[TRANSCRIPT] = {meeting: said.select(meeting) for meeting in said.recordings}
    for role, source in references.items():
        if role != TRANSCRIPT and not is_folder(source):
            raise UsageError(f"give a folder for {option(role)}, with a file for each meeting")
        if role != TRANSCRIPT:
            by_role[role] = files_by_meeting(source, role, by_role.get(TRANSCRIPT))
    systems = {}
    for folder in folders:
        if has_meeting_folders(folder):
            raise UsageError("a test set holds its own references, so give none beside it")
        if (name := os.path.basename(os.path.abspath(folder))) in systems:
            raise UsageError(f"two systems' folders are named {quote(name)}; give each its own name")
        systems[name] = files_by_meeting(folder, name, by_role.get(TRANSCRIPT))
    meetings = list(dict.fromkeys(meeting for files in (*by_role.values(), *systems.values()) for meeting in files))
    # To judge a system without the meetings on which it failed would flatter it.
    for name, files in (*by_role.items(), *systems.items()):
        if lacking := [meeting for meeting in meetings if meeting not in files]:
            raise DataError(f"{quote(name)} has no file for {listing(lacking[:10])}")
    if not meetings:
        raise UsageError("these folders hold no meeting")
    entries = []
    for meeting in meetings:
        shared = {role: files[meeting] for role, files in by_role.items()}
        for system, files in systems.items():
            entries.append(CaseSources(meeting=meeting, system=system, sources={JUDGED: files[meeting], **shared}))
    return entries


def _line_entries(path: Path, encoding: str | None) -> list[CaseSources]:
    first_lines: dict[tuple[str, str], int] = {}

    def read(number: int, row: JsonObject) -> CaseSources:
        _check_row(row)
        problems = _misspelt_keys(row)
        entry = _line_entry(row, path.parent, problems)
        first_line = first_lines.setdefault((entry.meeting, entry.system), number)
        if first_line != number:
            problems.append(f"line {first_line} already gives {quote(entry.system)} for {quote(entry.meeting)}")
        if problems:
            raise Damage("; ".join(problems))
        return entry

    return read_json_lines(path, "test-set", read, encoding)


def _row_entries(rows: Sequence[object]) -> list[CaseSources]:
    """Rows in memory have the keys of a line. In place of a path they take whatever `Judge.run` takes."""
    entries: dict[tuple[str, str], CaseSources] = {}
    faults = []
    for number, row in enumerate(rows, 1):
        try:
            entry = _row_entry(row)
            if entries.setdefault((entry.meeting, entry.system), entry) is not entry:
                raise Damage(f"an earlier row already gives {quote(entry.system)} for {quote(entry.meeting)}")
        except Damage as damage:
            faults.append(Finding(severity="error", rule="test-set", path="<rows>", line=number, message=str(damage)))
    if faults:
        raise InvalidInput(faults)
    return list(entries.values())


def _row_entry(row: object) -> CaseSources:
    if not isinstance(row, Mapping):
        raise Damage("each row must be a mapping")
    given = {key: value for key, value in row.items() if value is not None}
    _check_row({key: value for key, value in given.items() if key in ("meeting", "system", *_INLINE_KEYS)})
    problems = _misspelt_keys(given)
    entry = _line_entry(given, Path(), problems)
    if problems:
        raise Damage("; ".join(problems))
    return entry


def _check_row(row: JsonObject) -> None:
    if findings := check_against(row, "judge_case").findings:
        raise Damage("; ".join(f"{finding.pointer} {finding.message}".strip() for finding in findings))


def _misspelt_keys(row: JsonObject) -> list[str]:
    known = [*_ROLES, *_INLINE_KEYS]
    problems = []
    for key in row:
        if key not in known and (meant := closest(key, known)):
            problems.append(f"{quote(key)} is not read; did you mean `{meant}`?")
    return problems


def _line_entry(row: JsonObject, folder: Path, problems: list[str]) -> CaseSources:
    """Appends to `problems` what is wrong with the row."""
    sources: dict[str, Any] = {}
    for role in _ROLES:
        inline = f"{role}_text"
        if role in row and inline in row:
            problems.append(f"give `{role}` or `{inline}`, not both")
        elif inline in row:
            sources[role] = row[inline].encode()
        elif role in row and not isinstance(row[role], str):
            sources[role] = row[role]
        elif role in row and os.path.isfile(folder / row[role]):
            sources[role] = folder / row[role]
        elif role in row:
            problems.append(f"there is no file {quote(row[role])}; the text itself goes in `{inline}`")
    if JUDGED not in sources and not problems:
        problems.append(f"give `{JUDGED}`, a path, or `{JUDGED}_text`")
    return CaseSources(meeting=row["meeting"], system=row.get("system", "system"), sources=sources)
