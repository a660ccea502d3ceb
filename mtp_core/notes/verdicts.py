"""A verdict on every row of one meeting's notes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing, quote
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.matching import match, same_due, same_owner
from mtp_core.notes.rows import ACTIONS, MEMORY, SECTIONS, Note, Notes
from mtp_core.notes.terms import date_spellings


@dataclass(frozen=True, kw_only=True)
class Item:
    note: Note
    verdict: str
    reason: str
    is_supported: bool | None = None
    """By the transcript, whatever it cites. None if it was omitted, or the checker gave no answer."""
    is_grounded: bool | None = None
    counterpart: Note | None = None
    has_same_details: bool = False
    score: float | None = None
    evidence: tuple[str, ...] = ()

    def to_dict(self) -> JsonObject:
        note = self.note
        return {
            "section": note.section,
            "text": note.text,
            "owner": note.owner,
            "due": note.due,
            "cited": list(note.cited),
            "verdict": self.verdict,
            "reason": self.reason,
            "supported": self.is_supported,
            "grounded": self.is_grounded,
            "score": self.score,
            "evidence": list(self.evidence),
            "reference": self.counterpart and self.counterpart.text,
        }


@dataclass(frozen=True, kw_only=True)
class Meeting:
    id: str
    generated: Notes
    reference: Notes | None
    evidence: IndexedTranscript

    def claims(self, checks: Mapping[Claim, Check], threshold: float) -> Iterator[Claim]:
        """What must be checked next. A claim is put to the whole transcript only if its citation fails it."""
        for note in self.generated.rows:
            for _, spellings in self._steps(note):
                cited = self._cited(note)
                if cited and not all(replace(claim, cited=cited) in checks for claim in spellings):
                    yield from (replace(claim, cited=cited) for claim in spellings)
                elif not cited or not _passes(_best(checks, spellings, cited), threshold):
                    yield from (claim for claim in spellings if claim not in checks)

    def items(self, checks: Mapping[Claim, Check], threshold: float) -> list[Item]:
        items = [self._item(note, checks, threshold) for note in self.generated.rows]
        matched = set(self._counterparts.values())
        omitted = [row for row in self.reference_rows if row not in matched]
        return items + [Item(note=row, verdict="omitted", reason="no generated row says this") for row in omitted]

    @cached_property
    def reference_rows(self) -> list[Note]:
        return list(dict.fromkeys(map(key_of, self.reference.rows))) if self.reference else []

    @cached_property
    def _counterparts(self) -> dict[Note, Note]:
        pairs: dict[Note, Note] = {}
        for section in SECTIONS:
            # Sorted, so that equally good matches do not depend on the order of the rows.
            ours, theirs = (
                sorted({key_of(row) for row in rows if row.section == section}, key=repr)
                for rows in (self.generated.rows, self.reference_rows)
            )
            pairs |= {ours[i]: theirs[j] for i, j in match(ours, theirs, self.evidence.reader).items()}
        return pairs

    def _steps(self, note: Note) -> Iterator[tuple[str, list[Claim]]]:
        """Each verdict that the row can get, and the spellings of a claim of which one must hold to escape it."""
        task = note.text.rstrip(".")
        if note.section == MEMORY and note.owner and note.owner.casefold() not in note.text.casefold():
            yield "unsupported", [Claim(text=f"{note.owner} {task}.", evidence=self.evidence, subject=note.owner)]
            return
        yield "unsupported", [Claim(text=note.text, evidence=self.evidence)]
        task = task[0].lower() + task[1:] if task[1:2].islower() else task
        if note.section == ACTIONS and note.owner:
            yield "wrong_owner", [Claim(text=f"{note.owner} will {task}.", evidence=self.evidence, subject=note.owner)]
        if note.due:
            dates = [date.removeprefix("by ").removeprefix("By ") for date in date_spellings(note.due)]
            yield (
                "wrong_date",
                [Claim(text=f"Someone will {task} by {date}.", evidence=self.evidence, subject=date) for date in dates],
            )

    def _cited(self, note: Note) -> frozenset[int]:
        return frozenset(index for id_ in note.cited for index in self.evidence.index_of.get(id_, ()))

    def _item(self, note: Note, checks: Mapping[Claim, Check], threshold: float) -> Item:
        cited, outcomes = self._cited(note), []
        for verdict, spellings in self._steps(note):
            there = _best(checks, spellings, cited) if cited else None
            outcomes.append(
                (verdict, there if there and _passes(there, threshold) else _best(checks, spellings, None), there)
            )
        verdict, check, _ = next(
            (own for own in outcomes if not _passes(own[1], threshold)), ("supported", *outcomes[0][1:])
        )
        by_citation = outcomes[0][2]
        unknown = [id_ for id_ in note.cited if id_ not in self.evidence.index_of]
        is_grounded = (
            False
            if unknown or not by_citation
            else None
            if by_citation.score is None
            else _passes(by_citation, threshold)
        )
        counterpart, reader = self._counterparts.get(key_of(note)), self.evidence.reader
        has_owner, has_due = (bool(counterpart and same(note, counterpart, reader)) for same in (same_owner, same_due))
        item = Item(
            note=note,
            verdict="unscored" if check.score is None else verdict,
            reason=check.reason,
            is_supported=None if check.score is None else verdict == "supported",
            is_grounded=is_grounded,
            counterpart=counterpart,
            has_same_details=has_owner and has_due,
            score=check.score,
            evidence=tuple(check.evidence),
        )
        if item.verdict != "supported":
            return item
        if counterpart and note.section == ACTIONS and not item.has_same_details:
            verdict, what, theirs = (
                ("wrong_date", "date", counterpart.due) if has_owner else ("wrong_owner", "owner", counterpart.owner)
            )
            return replace(
                item,
                verdict=verdict,
                reason=f"the reference has {f'the {what} {quote(theirs)}' if theirs else f'no {what}'}",
            )
        if note.cited and is_grounded is False:
            fault = (
                f"the transcript has no span {listing(unknown)}"
                if unknown
                else "the cited spans do not support it, though others do"
            )
            return replace(item, verdict="bad_citation", reason=fault)
        return item


def key_of(note: Note) -> Note:
    """Rows that differ only in their citations and in their last full stop are one row."""
    return replace(note, text=note.text.rstrip(".") or note.text, cited=())


def _best(checks: Mapping[Claim, Check], spellings: list[Claim], cited: frozenset[int] | None) -> Check:
    return max(
        (checks[replace(claim, cited=cited)] for claim in spellings),
        key=lambda check: -1 if check.score is None else check.score,
    )


def _passes(check: Check, threshold: float) -> bool:
    return check.score is not None and check.score >= threshold
