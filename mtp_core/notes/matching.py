"""Pairing generated rows with the reference's, one to one, by what they say."""

from collections.abc import Sequence

import numpy as np

from mtp_core.metrics.assignment import best_pairs
from mtp_core.notes.rows import Note
from mtp_core.notes.terms import OPPOSITES, Reader, Term, date_spellings

SIMILAR = 0.6

_TIE_BREAK = 0.01
_VAGUE_TIME = {"next", "end", "latest", "due", "befor", "later", "until", "eod"}


def match(
    generated: Sequence[Note], reference: Sequence[Note], reader: Reader, at_least: float = SIMILAR
) -> dict[int, int]:
    """For each generated row that has a counterpart, its index. Of two alike, the one with the right details wins."""
    ours, theirs = ([reader.terms(row.text) for row in rows] for rows in (generated, reference))
    gain = np.zeros((len(ours), len(theirs)))
    for i, j in np.ndindex(gain.shape):
        alike = 1.0
        if generated[i].text.casefold() != reference[j].text.casefold():
            alike = similarity(ours[i], theirs[j])
        if alike >= at_least:
            details = same_owner(generated[i], reference[j], reader) + same_due(generated[i], reference[j], reader)
            gain[i, j] = 1 + alike + _TIE_BREAK * details
    return dict(best_pairs(gain))


def similarity(first: list[Term], second: list[Term]) -> float:
    """The weighted share of terms that both rows have; 0 if one row contradicts the other."""
    ours = {term.key: term for term in first}
    theirs = {term.key: term for term in second}
    shared = ours.keys() & theirs.keys()
    if not shared:
        return 0
    we_negate = {key for key in shared if ours[key].is_negated}
    they_negate = {key for key in shared if theirs[key].is_negated}
    if (we_negate or they_negate) and we_negate.isdisjoint(they_negate):
        return 0
    only_ours = [term for key, term in ours.items() if key not in shared]
    only_theirs = [term for key, term in theirs.items() if key not in shared]
    if any(_conflict(term, other) for term in only_ours for other in only_theirs):
        return 0
    if _numbers_and_dates(first) != _numbers_and_dates(second) and _shape(first) == _shape(second):
        return 0
    both = sum(ours[key].weight + theirs[key].weight for key in shared)
    alike = both / (both + sum(term.weight for term in (*only_ours, *only_theirs)))
    # Words that only one row has are detail. Where both rows have such words, they may be rivals: `cut` and `approve`.
    if any(term.weight == 1 for term in only_ours) and any(term.weight == 1 for term in only_theirs):
        return alike**2
    return alike


def _conflict(term: Term, other: Term) -> bool:
    """Whether two different terms are rival numbers, dates or names, or opposite words."""
    if term.kind == other.kind and term.kind != "word" and max(term.weight, other.weight) == 1:
        return True
    return other.key in OPPOSITES.get(term.key, ())


def _numbers_and_dates(terms: list[Term]) -> list[str]:
    return [term.key for term in terms if term.kind in ("number", "date")]


def _shape(terms: list[Term]) -> list[str]:
    """The words, with a placeholder for each number, date and name."""
    return [term.key if term.kind == "word" else term.kind for term in terms]


def same_owner(first: Note, second: Note, reader: Reader) -> bool:
    """`Mina` is `Mina Park`, but `Mina` is not `Mina and Omar`."""
    if first.entity_id and second.entity_id and first.entity_id.casefold() != second.entity_id.casefold():
        return False
    ours, theirs = _owners(first, reader), _owners(second, reader)
    return len(ours) == len(theirs) and all(any(_nested(a, b) for b in theirs) for a in ours)


def _owners(note: Note, reader: Reader) -> list[set[str]]:
    names = (note.owner or "").replace(" and ", "&").replace("/", "&").split("&")
    return [_keys(name, reader) for name in names]


def same_due(first: Note, second: Note, reader: Reader) -> bool:
    """`by Monday` is `Monday`, and so is a date that falls on one."""
    ours, theirs = (
        [_keys(text, reader) - _VAGUE_TIME or _keys(text, reader) for text in date_spellings(row.due or "")]
        for row in (first, second)
    )
    if len(ours) == len(theirs) > 1:
        return (first.due or "")[:10] == (second.due or "")[:10]
    weeks = {word for row in (first, second) for word in (row.due or "").lower().split()} & {"last", "this", "next"}
    return len(weeks) < 2 and any(_nested(a, b) for a in ours for b in theirs)


def _keys(text: str, reader: Reader) -> set[str]:
    return {term.key for term in reader.terms(text)} or set(text.casefold().split())


def _nested(first: set[str], second: set[str]) -> bool:
    return first == second or (bool(first and second) and (first <= second or second <= first))
