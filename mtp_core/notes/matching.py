"""Pairing generated rows with the reference's, one to one, by what they say."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from mtp_core.metrics.assignment import best_pairs
from mtp_core.notes import vocabulary as known
from mtp_core.notes.dates import days_meant
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.rows import QUESTIONS, SECTIONS, Note
from mtp_core.notes.terms import OPPOSITES, Reader, Term, date_spellings

SIMILAR = 0.6

_TIE_BREAK = 0.01
_VAGUE_TIME = {"next", "end", "latest", "due", "befor", "later", "until", "eod"}
_EVERYONE = re.compile(
    r"(?i)every(?:one|body)|(?:(?:all|each|every)(?: of)? ?)?(?:the )?(?:whole |entire )?"
    r"(?:team ?)?(?:group|members?|participants?|attendees?|us|hands)?"
)


class RowsToMatch(NamedTuple):
    """One meeting's distinct rows, sorted so that equally good matches do not depend on their order in the notes."""

    generated: list[Note]
    reference: list[Note]
    evidence: IndexedTranscript


@dataclass(frozen=True)
class Matching:
    pairs: dict[Note, Note] = field(default_factory=dict)
    """From a generated row to the reference's row of the same section, one to one."""
    covered: frozenset[Note] = frozenset()
    """Rows of the reference that the notes say, though in several rows or in another section."""
    unclear: frozenset[Note] = frozenset()
    """Rows of the reference that the notes may say."""
    is_by_meaning: bool = False


@runtime_checkable
class Matcher(Protocol):
    """A checker that matches rows by their meaning. With any other, their words are compared."""

    def match_rows(self, meetings: Sequence[RowsToMatch]) -> list[Matching]: ...


def match_by_words(rows: RowsToMatch) -> Matching:
    reader = rows.evidence.reader
    pairs: dict[Note, Note] = {}
    for section in SECTIONS:
        ours, theirs = ([row for row in side if row.section == section] for side in (rows.generated, rows.reference))
        pairs |= {ours[i]: theirs[j] for i, j in match(ours, theirs, reader).items()}

    def topic(row: Note) -> set[str]:
        return {term.key for term in reader.terms(row.text) if term.weight >= 0.5}

    # Words cannot tell a paraphrase, so a row that is left over may be one: in its section, on its topic,
    # or, if its words are its own, of any statement.
    spare = [row for row in rows.generated if rows.reference and row not in pairs]
    sections, words = {row.section for row in spare}, {key for row in spare for key in topic(row)}
    if not all(rows.evidence.has_words_of(row.text) for row in spare):
        sections |= set(SECTIONS) - {QUESTIONS}
    unclear = frozenset(row for row in rows.reference if row.section in sections or len(topic(row) & words) > 1)
    return Matching(pairs, unclear=unclear)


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


def same_people(first: Note, second: Note, reader: Reader) -> bool:
    """As `same_owner`, and `All team members` is `Everyone`."""
    return same_owner(first, second, reader) or (is_everyone(first.owner) and is_everyone(second.owner))


def is_everyone(owner: str | None) -> bool:
    return bool(owner and _EVERYONE.fullmatch(owner.strip()))


def _owners(note: Note, reader: Reader) -> list[set[str]]:
    owner = note.owner or ""
    names = re.split(r",? and |[&/]", owner)
    if len(names) > 1 or owner.count(",") > 1:  # One comma alone may be that of `Park, Mina`.
        names = [name for part in names for name in part.split(",")]
    return [_keys(name, reader) for name in names]


def may_be_same_due(first: Note, second: Note, reader: Reader, held_on: date | None) -> bool:
    """Whether two dates that are not known to be the same could be so, as `tomorrow` and `Friday` could."""
    if not first.due or not second.due:
        return False
    if held_on and days_meant(first.due, held_on) and days_meant(second.due, held_on):
        return False
    ours, theirs = ({term.key for term in reader.terms(row.due or "")} for row in (first, second))
    kinds = set(known.WEEKDAYS), set(known.MONTHS.values()), {"yesterday", "today", "tomorrow"}
    return not any(ours & kind and theirs & kind for kind in kinds)


def same_due(first: Note, second: Note, reader: Reader, held_on: date | None = None) -> bool:
    """`by Monday` is `Monday`, and so is a date that falls on one."""
    if held_on:
        our_days, their_days = (days_meant(row.due or "", held_on) for row in (first, second))
        if our_days and their_days:
            return bool(our_days & their_days)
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
