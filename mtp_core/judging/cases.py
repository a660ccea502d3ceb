"""What is judged: one text with its references, or a test set of many."""

import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.wording import closest, listing, printable, quote
from mtp_core.judging.rubrics import REFERENCES
from mtp_core.transcripts.reading import one_transcript
from mtp_core.transcripts.texts import Text, read_json_lines, read_text
from mtp_core.transcripts.times import Damage
from mtp_core.validation.validator import check_against

JUDGED = "summary"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """Where one system's output for one meeting, and its references, are to be read from."""

    meeting: str
    system: str
    sources: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Case:
    meeting: str
    system: str
    text: str
    references: dict[str, str]
    findings: list[Notice] = field(default_factory=list)


def is_test_set(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and (os.path.isdir(source) or os.fspath(source).endswith(".jsonl"))


def list_test_set(path: Path) -> list[Entry]:
    entries = list(_folder_entries(path) if path.is_dir() else _line_entries(path))
    if not entries:
        raise UsageError(
            f"{printable(str(path))} holds no test set: that has a folder for each meeting, with `transcript.*` and a "
            "file for each system; or is JSON Lines"
        )
    return entries


def load_cases(entries: list[Entry], *, judges_transcripts: bool) -> list[Case]:
    readers: dict[bool, Callable[[Any], Text]] = {True: _dialogue, False: read_text}
    # The systems of a meeting share its references, which are then read and held once.
    once = cache(lambda is_dialogue, source: readers[is_dialogue](source))

    def read(name: str, source: Any) -> Text:
        is_dialogue = name == "transcript" or (name == JUDGED and judges_transcripts)
        return once(is_dialogue, source) if isinstance(source, Hashable) else readers[is_dialogue](source)

    cases = []
    for entry in entries:
        texts = {name: read(name, source) for name, source in entry.sources.items()}
        for name, text in texts.items():
            # Empty lists of tasks and decisions say that there were none.
            if name in ("transcript", "golden_notes") and not text.text.strip():
                raise refusal(text.path, "empty", f"there are no words in this {name.replace('_', ' ')}")
        cases.append(
            Case(
                meeting=entry.meeting,
                system=entry.system,
                text=texts[JUDGED].text.strip(),
                references={name: texts[name].text.strip() or "(none)" for name in REFERENCES if name in texts},
                findings=[finding for text in texts.values() for finding in text.findings],
            )
        )
    references_of: dict[str, Case] = {}
    for case in cases:
        if (first := references_of.setdefault(case.meeting, case)).references != case.references:
            whose = listing([first.system, case.system])
            raise UsageError(f"{whose} have different references for {quote(case.meeting)}, so they cannot be compared")
    return cases


def _dialogue(source: Any) -> Text:
    transcript = one_transcript(source)
    lines: list[str] = []
    for speaker, run in groupby(transcript.frame.select("speaker", "text").iter_rows(), key=lambda row: row[0]):
        texts = [text for _, text in run if text]
        lines += [f"{speaker}: {' '.join(texts)}"] if speaker and texts else texts
    return Text("\n".join(lines), transcript.path, transcript.findings)


def _visible(folder: Path) -> list[Path]:
    return [
        own for own in sorted(folder.iterdir()) if not own.name.startswith((".", "~$")) and own.stem.lower() != "readme"
    ]


def _folder_entries(root: Path) -> Iterator[Entry]:
    for folder in filter(Path.is_dir, _visible(root)):
        if any(file.name == "journal.jsonl" for file in folder.iterdir()) and {
            file.suffix for file in _visible(folder)
        } <= {"", ".json", ".jsonl"}:
            continue  # Nothing but the results of a run.
        references: dict[str, Path] = {}
        outputs: dict[str, Path] = {}
        has_subfolder = (folder / "summaries").is_dir()
        for file in filter(
            Path.is_file, [*_visible(folder), *(_visible(folder / "summaries") if has_subfolder else ())]
        ):
            role = file.stem.lower().replace("-", "_").replace(" ", "_")
            is_reference = file.parent == folder and role in REFERENCES
            if file.parent == folder and not is_reference:
                if file.suffix == ".jsonl" or role in ("reference", "meta", "metadata", "overall"):
                    raise refusal(str(file), "test-set", "this would be judged as a system's output; move or rename it")
                if meant := "transcript" if "transcript" in role else closest(role, REFERENCES):
                    advice = f"name a reference `{meant}{file.suffix}`, and put systems' files in `summaries/`"
                    raise refusal(str(file), "test-set", f"this could be a reference or a system's output; {advice}")
                if file.suffix.lower() in (".wav", ".mp3", ".m4a", ".mp4", ".flac"):
                    continue
            found, name = (references, role) if is_reference else (outputs, file.stem)
            if found.setdefault(name, file) != file:
                raise refusal(str(file), "test-set", f"{printable(found[name].name)} is also {quote(name)}; keep one")
        if not outputs:
            raise refusal(str(folder), "test-set", "this meeting has no system's output, here or in `summaries/`")
        yield from (
            Entry(meeting=folder.name, system=name, sources={JUDGED: file, **references})
            for name, file in outputs.items()
        )


def _line_entries(path: Path) -> list[Entry]:
    lines_of: dict[tuple[str, str], int] = {}

    def read(number: int, row: dict[str, Any]) -> Entry:
        if problems := [f"{f.pointer} {f.message}".strip() for f in check_against(row, "judge_case").findings]:
            raise Damage("; ".join(problems))
        entry = _line_entry(row, path.parent, problems)
        if (earlier := lines_of.setdefault((entry.meeting, entry.system), number)) != number:
            problems.append(f"line {earlier} already gives {quote(entry.system)} for {quote(entry.meeting)}")
        if problems:
            raise Damage("; ".join(problems))
        return entry

    return read_json_lines(path, "test-set", read)


def _line_entry(row: dict[str, Any], folder: Path, problems: list[str]) -> Entry:
    known = [key for name in (JUDGED, *REFERENCES) for key in (name, f"{name}_text")]
    problems += [
        f"{quote(key)} is not read; did you mean `{closest(key, known)}`?"
        for key in row.keys() - known
        if closest(key, known)
    ]
    sources: dict[str, Any] = {}
    for name in (JUDGED, *REFERENCES):
        if name in row and f"{name}_text" in row:
            problems.append(f"give `{name}` or `{name}_text`, not both")
        elif name in row and not os.path.isfile(folder / row[name]):
            problems.append(f"there is no file {quote(row[name])}; the text itself goes in `{name}_text`")
        elif name in row or f"{name}_text" in row:
            sources[name] = folder / row[name] if name in row else row[f"{name}_text"].encode()
    if JUDGED not in sources and not problems:
        problems.append(f"give `{JUDGED}`, a path, or `{JUDGED}_text`")
    return Entry(meeting=row["meeting"], system=row.get("system", "system"), sources=sources)
