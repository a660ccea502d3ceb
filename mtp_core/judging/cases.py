"""What is judged: a text with its references, read into memory."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.wording import listing, quote
from mtp_core.judging.rubrics import REFERENCES
from mtp_core.transcripts.reading import one_transcript
from mtp_core.transcripts.texts import Text, read_text

JUDGED = "summary"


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
    findings: list[Notice] = field(default_factory=list)


def load_cases(entries: list[CaseSources], *, judges_transcripts: bool) -> list[Case]:
    # The systems of a meeting share its references, which are then read and held once.
    read_once = cache(_read)
    cases = []
    for entry in entries:
        texts = {}
        for role, source in entry.sources.items():
            is_dialogue = role == "transcript" or (role == JUDGED and judges_transcripts)
            if isinstance(source, Hashable):
                texts[role] = read_once(source, is_dialogue)
            else:
                texts[role] = _read(source, is_dialogue)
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
    )


def _check_shared_references(cases: list[Case]) -> None:
    first_of_meeting: dict[str, Case] = {}
    for case in cases:
        first = first_of_meeting.setdefault(case.meeting, case)
        if first.references != case.references:
            whose = listing([first.system, case.system])
            raise UsageError(f"{whose} have different references for {quote(case.meeting)}, so they cannot be compared")


def _read(source: Any, is_dialogue: bool) -> Text:
    """A dialogue is a transcript in any format, written out with a line for each turn."""
    if not is_dialogue:
        return read_text(source)
    transcript = one_transcript(source)
    lines: list[str] = []
    for speaker, turn in groupby(transcript.frame.select("speaker", "text").iter_rows(), key=lambda row: row[0]):
        texts = [text for _, text in turn if text]
        if speaker and texts:
            lines.append(f"{speaker}: {' '.join(texts)}")
        else:
            lines += texts
    return Text("\n".join(lines), transcript.path, transcript.findings)
