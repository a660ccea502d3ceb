"""What is judged: one text with its references, or a test set, which is a folder, JSON Lines or a list of rows."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.files import visible_entries
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import closest, listing, printable, quote
from mtp_core.judging.journal import JOURNAL_NAME
from mtp_core.judging.rubrics import REFERENCES
from mtp_core.transcripts.reading import one_transcript
from mtp_core.transcripts.text_files import Text, read_json_lines, read_text
from mtp_core.transcripts.times import Damage
from mtp_core.validation.validator import check_against

JUDGED = "summary"

_ROLES = (JUDGED, *REFERENCES)
_INLINE_KEYS = tuple(f"{role}_text" for role in _ROLES)
_MEDIA_SUFFIXES = (".wav", ".mp3", ".m4a", ".mp4", ".flac")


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
    keys = {key for row in source if isinstance(row, Mapping) for key in row}
    return bool(keys & {JUDGED, f"{JUDGED}_text"}) or ("meeting" in keys and not keys & {"text", "words"})


def list_test_set(source: Any, encoding: str | None = None) -> list[CaseSources]:
    if isinstance(source, list | tuple):
        return _row_entries(source)
    path = Path(source)
    entries: list[CaseSources] = []
    if path.is_dir():
        for folder in _visible(path):
            if folder.is_dir() and not _is_output_of_a_run(folder):
                entries += _meeting_entries(folder)
    else:
        entries = _line_entries(path, encoding)
    if not entries:
        raise UsageError(
            f"{printable(str(path))} holds no test set: that has a folder for each meeting, with `transcript.*` and a "
            "file for each system; or is JSON Lines"
        )
    return entries


def _visible(folder: Path) -> list[Path]:
    return [path for path in visible_entries(folder) if path.stem.lower() != "readme"]


def _is_output_of_a_run(folder: Path) -> bool:
    has_journal = any(file.name == JOURNAL_NAME for file in folder.iterdir())
    return has_journal and all(file.suffix in ("", ".json", ".jsonl") for file in _visible(folder))


def _meeting_entries(folder: Path) -> Iterator[CaseSources]:
    references: dict[str, Path] = {}
    outputs: dict[str, Path] = {}
    for file in filter(Path.is_file, _visible(folder)):
        role = file.stem.lower().replace("-", "_").replace(" ", "_")
        if role in REFERENCES:
            _add_once(references, role, file)
            continue
        _refuse_unclear_name(file, role)
        if file.suffix.lower() not in _MEDIA_SUFFIXES:
            _add_once(outputs, file.stem, file)
    if (folder / "summaries").is_dir():
        for file in filter(Path.is_file, _visible(folder / "summaries")):
            _add_once(outputs, file.stem, file)
    if not outputs:
        raise refusal(str(folder), "test-set", "this meeting has no system's output, here or in `summaries/`")
    for system, file in outputs.items():
        yield CaseSources(meeting=folder.name, system=system, sources={JUDGED: file, **references})


def _add_once(files: dict[str, Path], name: str, file: Path) -> None:
    if name in files:
        raise refusal(str(file), "test-set", f"{printable(files[name].name)} is also {quote(name)}; keep one")
    files[name] = file


def _refuse_unclear_name(file: Path, role: str) -> None:
    """Refuse a file that would be judged as a system's output, but whose name suggests something else."""
    if file.suffix == ".jsonl" or role in ("reference", "meta", "metadata", "overall"):
        raise refusal(str(file), "test-set", "this would be judged as a system's output; move or rename it")
    meant = closest(role, REFERENCES)
    if "transcript" in role:
        meant = "transcript"
    if meant:
        advice = f"name a reference `{meant}{file.suffix}`, and put systems' files in `summaries/`"
        raise refusal(str(file), "test-set", f"this could be a reference or a system's output; {advice}")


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
