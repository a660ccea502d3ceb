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
        is_same_text = generated[i].text.casefold() == reference[j].text.casefold()
        if (alike := 1 if is_same_text else similarity(ours[i], theirs[j])) >= at_least:
            details = same_owner(generated[i], reference[j], reader) + same_due(generated[i], reference[j], reader)
            gain[i, j] = 1 + alike + _TIE_BREAK * details
    return dict(best_pairs(gain))


def similarity(first: list[Term], second: list[Term]) -> float:
    """The weighted share of terms that both have; 0 if one contradicts the other."""
    ours, theirs = ({term.key: term for term in terms} for terms in (first, second))
    shared = ours.keys() & theirs.keys()
    denied = [{key for key in shared if own[key].is_negated} for own in (ours, theirs)]
    if not shared or (any(denied) and not denied[0] & denied[1]):
        return 0
    only_ours, only_theirs = ([term for key, term in own.items() if key not in shared] for own in (ours, theirs))
    for term in only_ours:
        for other in only_theirs:
            if (
                term.kind == other.kind != "word" and max(term.weight, other.weight) == 1
            ) or other.key in OPPOSITES.get(term.key, ()):
                return 0
    both = sum(ours[key].weight + theirs[key].weight for key in shared)
    alike = both / (both + sum(term.weight for term in (*only_ours, *only_theirs)))
    details = [[term.key for term in own if term.kind in ("number", "date")] for own in (first, second)]
    shapes = [[term.key if term.kind == "word" else term.kind for term in own] for own in (first, second)]
    if details[0] != details[1] and shapes[0] == shapes[1]:
        return 0
    # Words that only one row has are detail. Where each has its own, they may be rivals: `cut` and `approve`.
    has_rivals = all(any(term.weight == 1 for term in own) for own in (only_ours, only_theirs))
    return alike**2 if has_rivals else alike


def same_owner(first: Note, second: Note, reader: Reader) -> bool:
    """`Mina` is `Mina Park`, but `Mina` is not `Mina and Omar`."""
    if first.entity_id and second.entity_id and first.entity_id.casefold() != second.entity_id.casefold():
        return False
    people = [
        [_keys(name, reader) for name in (row.owner or "").replace(" and ", "&").replace("/", "&").split("&")]
        for row in (first, second)
    ]
    return len(people[0]) == len(people[1]) and all(any(_nested(a, b) for b in people[1]) for a in people[0])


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
