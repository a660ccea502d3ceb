"""People's answers about rows of notes: which row an answer belongs to, and which rows were a random sample."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from mtp_core.base.errors import DataError
from mtp_core.base.wording import listing, printable, quote
from mtp_core.metrics.survey import chance_of_at_most, in_drawn_order
from mtp_core.notes.row_checks import Meeting, key_of
from mtp_core.notes.rows import Note
from mtp_core.results.reviews import read_review
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.notes_review import DrawableRow, NotesReview

ReviewSources = DocumentSource | Sequence[DocumentSource]

_RIGHT = ("supported", "present")
_TOO_UNLIKELY = 0.05


class Row(NamedTuple):
    """What a person can be asked about: a generated row, or a row of the reference beside one system's notes."""

    id: str
    meeting: str
    note: Note
    is_of_reference: bool


def rows_of(meetings: Iterable[Meeting]) -> list[Row]:
    """One system's rows. An id holds all that its answer depends on, and no name of a system or a meeting."""
    rows = []
    seen: Counter[str] = Counter()
    for meeting in meetings:
        said = _digest([(passage.speaker, passage.text) for passage in meeting.evidence.passages])
        written = _digest(sorted(map(_wording, meeting.generated.rows)))
        wanted = {key_of(note): note for note in meeting.reference.rows} if meeting.reference else {}
        for notes, against in ((meeting.generated.rows, None), (list(wanted.values()), written)):
            for note in notes:
                id_ = _digest([said, against, _wording(note)])
                # A repeat counts in the rates, so it has its own chance to be drawn.
                seen[id_] += 1
                rows.append(Row(f"{id_}#{seen[id_]}", meeting.id, note, against is not None))
    return rows


def _wording(note: Note) -> list[str]:
    return [note.section, key_of(note).text, note.owner or "", note.due or ""]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]


class Review:
    """One file."""

    def __init__(self, source: DocumentSource) -> None:
        self.value: NotesReview = read_review(source, "notes_review")
        self.path = os.fspath(source) if isinstance(source, str | os.PathLike) else None
        self.rows = {row["id"]: row for row in self.value["rows"]}
        self.answers = {id_: answer for id_, row in self.rows.items() if (answer := row.get("answer"))}
        given = dict(self._given())
        self.answers |= given
        order = in_drawn_order(self.rows, self.value["seed"])
        last = max((place for place, id_ in enumerate(order, 1) if id_ in given), default=0)
        self.sample = set(order[:last])
        """The rows up to the last answer. One that was skipped, or deleted from the items, is still among them."""

    def _given(self) -> Iterator[tuple[str, str]]:
        seen = set()
        for number, item in enumerate(self.value["items"], 1):
            place = f"{printable(self.path or 'the review')}: item {number}"
            if item["id"] not in self.rows or item["id"] in seen:
                raise DataError(f"{place} has the id {quote(item['id'])}, which is used above or is none of its rows")
            seen.add(item["id"])
            if not (answer := item["answer"]):
                continue
            whose, allowed = "the notes", ["supported", "unsupported"]
            if self.rows[item["id"]]["notes"] is not None:
                whose, allowed = "the reference", ["present", "omitted"]
            if answer not in allowed:
                raise DataError(f"{place} is a row of {whose}, so its answer is {listing(allowed, 'or')}")
            yield item["id"], answer

    def earlier_rows(self, system: str, now: Collection[str]) -> list[DrawableRow]:
        """The rows that the system had then. One with a new name is the one with which it shares most."""
        if not any(row["system"] == system for row in self.rows.values()):
            shared = Counter(self.rows[id_]["system"] for id_ in now if id_ in self.rows)
            system = max(sorted(shared), key=shared.__getitem__, default=system)
        return [row for row in self.rows.values() if row["system"] == system]

    def mended(self, earlier: Collection[str], now: Collection[str]) -> set[str]:
        """The sampled rows that are gone, if too many are for chance. Mending them leaves the others as they were."""
        gone = {id_ for id_ in earlier if id_ not in now}
        sampled = self.sample.intersection(earlier)
        if all(is_right(self.answers.get(id_)) for id_ in gone & sampled):
            return set()
        chance = chance_of_at_most(len(sampled - gone), len(sampled), len(earlier) - len(gone), len(earlier))
        return gone & sampled if chance < _TOO_UNLIKELY else set()


def is_right(answer: str | None) -> bool:
    return answer in _RIGHT


def read_reviews(sources: ReviewSources | None) -> list[Review]:
    """A file that is given twice is one person."""
    if sources is None:
        return []
    is_one = isinstance(sources, str | bytes) or not isinstance(sources, Sequence)
    reviews = map(Review, cast(Sequence[DocumentSource], [sources] if is_one else sources))
    return list({os.path.realpath(review.path) if review.path else review: review for review in reviews}.values())


def votes_of(reviews: Iterable[Review]) -> dict[str, list[bool]]:
    """By id, whether each person who answered finds the row right."""
    votes: dict[str, list[bool]] = {}
    for review in reviews:
        for id_, answer in review.answers.items():
            votes.setdefault(id_, []).append(is_right(answer))
    return votes


def agreed(votes: Mapping[str, list[bool]]) -> dict[str, bool]:
    return {id_: said[0] for id_, said in votes.items() if len(set(said)) == 1}
