"""The text of notes that is no row. All of it is listed, and none of it may hold a claim."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from mtp_core.notes.boilerplate import split_notice
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.rows import SUMMARY, LeftOut, Note, Notes
from mtp_core.notes.statements import is_statement
from mtp_core.notes.terms import UNSPACED, sentences

_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]+", regex.V1)
# Of its runs of three words. A transcript with half of its words wrong still has an eighth.
_LEAST_SHARE_SAID = 0.1


def split_statements(text: str) -> tuple[list[str], str]:
    """The sentences that state something about the meeting, and the rest of the text."""
    text, notice = split_notice(text)
    stated: list[str] = []
    others: list[str] = []
    for sentence in sentences(text):
        (stated if is_statement(sentence) else others).append(sentence)
    return stated, " ".join([*others, notice]).strip()


def with_every_claim(notes: Notes, evidence: IndexedTranscript) -> Notes:
    """A product answers for its margins too, and for a transcript that is not this meeting's. A reference does not."""
    attached = [part.text for part in notes.left_out if part.reason == "transcript"]
    suspect = {"margin"} if _was_said(attached, evidence) else {"margin", "transcript"}
    rows = list(notes.rows)
    left_out: list[LeftOut] = []
    for part in notes.left_out:
        stated, rest = split_statements(part.text) if part.reason in suspect else ([], part.text)
        rows += [Note(section=SUMMARY, text=sentence) for sentence in stated]
        if rest:
            left_out.append(part._replace(text=rest))
    return replace(notes, rows=rows, left_out=left_out)


def _was_said(lines: list[str], evidence: IndexedTranscript) -> bool:
    runs = [run for line in lines for run in _runs(line.rpartition(": ")[2])]
    if not runs:
        return True
    said = set(_runs(" ".join(passage.text for passage in evidence.passages)))
    return sum(run in said for run in runs) >= _LEAST_SHARE_SAID * len(runs)


def _runs(text: str) -> Iterator[tuple[str, str, str]]:
    words = _WORD.findall(text.casefold())
    return zip(words, words[1:], words[2:], strict=False)
