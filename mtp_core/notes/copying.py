"""How much of the notes is copied from the transcript. Pasted lines are true, and yet they are no notes."""

import regex

from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.rows import Notes
from mtp_core.notes.terms import UNSPACED

_SHORTEST_RUN = 6
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]+", regex.V1)
_NOT_SAID = regex.compile(r"\{\w+\}|\b(?:u[mh]+|erm?|hm+|mm+)\b")


def copied_words(notes: Notes, evidence: IndexedTranscript) -> tuple[int, int]:
    """The words that lie in a run of six that the transcript has too, and all words."""
    rows = [_words(row.text) for row in notes.rows]
    wanted = {run for row in rows for run in _runs(row)}
    said = _words(" ".join(passage.text for passage in evidence.passages))
    found = wanted.intersection(_runs(said))
    copied = 0
    for row in rows:
        starts = [start for start, run in enumerate(_runs(row)) if run in found]
        copied += len({start + step for start in starts for step in range(_SHORTEST_RUN)})
    return copied, sum(map(len, rows))


def _words(text: str) -> list[str]:
    return list(_WORD.findall(_NOT_SAID.sub(" ", text.casefold())))


def _runs(words: list[str]) -> "zip[tuple[str, ...]]":
    return zip(*(words[step:] for step in range(_SHORTEST_RUN)), strict=False)
