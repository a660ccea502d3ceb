"""A verdict on every row of one meeting's notes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from mtp_core.base.wording import listing, quote
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.matching import match, same_due, same_owner
from mtp_core.notes.rows import ACTIONS, MEMORY, SECTIONS, Note, Notes
from mtp_core.notes.terms import date_spellings
from mtp_models.dicts.notes_result import NotesItem

Verdict = Literal["supported", "unsupported", "wrong_owner", "wrong_date", "bad_citation", "omitted", "unscored"]


class _Outcome(NamedTuple):
    """How one claim about a row fared."""

    verdict_if_failed: Verdict
    check: Check
    """By the cited passages if they support the claim, and otherwise by the whole transcript."""
    by_citation: Check | None


@dataclass(frozen=True, kw_only=True)
class Item:
    """A row of the notes with its verdict."""

    note: Note
    verdict: Verdict
    reason: str
    is_supported: bool | None = None
    """By the transcript, whatever it cites. None if it was omitted, or the checker gave no answer."""
    is_grounded: bool | None = None
    counterpart: Note | None = None
    has_same_details: bool = False
    score: float | None = None
    evidence: tuple[str, ...] = ()

    def to_dict(self, meeting: str) -> NotesItem:
        note = self.note
        return {
            "meeting": meeting,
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
            "reference": self.counterpart.text if self.counterpart else None,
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
        if self.reference is None:
            return []
        return list(dict.fromkeys(map(key_of, self.reference.rows)))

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

    def _steps(self, note: Note) -> Iterator[tuple[Verdict, list[Claim]]]:
        """The row's claims, each with the verdict if it fails. A claim holds if any of its spellings holds."""
        task = note.text.rstrip(".")
        if note.section == MEMORY and note.owner and note.owner.casefold() not in note.text.casefold():
            yield "unsupported", [Claim(text=f"{note.owner} {task}.", evidence=self.evidence, subject=note.owner)]
            return
        yield "unsupported", [Claim(text=note.text, evidence=self.evidence)]
        if task[1:2].islower():
            task = task[0].lower() + task[1:]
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

    def _outcomes(self, note: Note, checks: Mapping[Claim, Check], threshold: float) -> Iterator[_Outcome]:
        cited = self._cited(note)
        for verdict, spellings in self._steps(note):
            by_citation = None
            if cited:
                by_citation = _best(checks, spellings, cited)
            if by_citation and _passes(by_citation, threshold):
                yield _Outcome(verdict, by_citation, by_citation)
            else:
                yield _Outcome(verdict, _best(checks, spellings, None), by_citation)

    def _item(self, note: Note, checks: Mapping[Claim, Check], threshold: float) -> Item:
        outcomes = list(self._outcomes(note, checks, threshold))
        failed = [outcome for outcome in outcomes if not _passes(outcome.check, threshold)]
        verdict: Verdict = "supported"
        check = outcomes[0].check
        if failed:
            verdict, check = failed[0].verdict_if_failed, failed[0].check
        is_supported: bool | None = not failed
        if check.score is None:
            verdict, is_supported = "unscored", None
        unknown_spans = [id_ for id_ in note.cited if id_ not in self.evidence.index_of]
        is_grounded = not unknown_spans and _is_grounded(outcomes[0].by_citation, threshold)
        counterpart = self._counterparts.get(key_of(note))
        has_owner = counterpart is not None and same_owner(note, counterpart, self.evidence.reader)
        has_due = counterpart is not None and same_due(note, counterpart, self.evidence.reader)

        # A row that the transcript supports can still differ from the reference, or cite the wrong spans.
        reason = check.reason
        if is_supported:
            if counterpart and note.section == ACTIONS and not has_owner:
                verdict, reason = "wrong_owner", _reference_has("owner", counterpart.owner)
            elif counterpart and note.section == ACTIONS and not has_due:
                verdict, reason = "wrong_date", _reference_has("date", counterpart.due)
            elif unknown_spans:
                verdict, reason = "bad_citation", f"the transcript has no span {listing(unknown_spans)}"
            elif note.cited and is_grounded is False:
                verdict, reason = "bad_citation", "the cited spans do not support it, though others do"
        return Item(
            note=note,
            verdict=verdict,
            reason=reason,
            is_supported=is_supported,
            is_grounded=is_grounded,
            counterpart=counterpart,
            has_same_details=has_owner and has_due,
            score=check.score,
            evidence=tuple(check.evidence),
        )


def key_of(note: Note) -> Note:
    """Rows that differ only in their citations and in their last full stop are one row."""
    return replace(note, text=note.text.rstrip(".") or note.text, cited=())


def _best(checks: Mapping[Claim, Check], spellings: list[Claim], cited: frozenset[int] | None) -> Check:
    return max((checks[replace(claim, cited=cited)] for claim in spellings), key=_rank)


def _rank(check: Check) -> float:
    if check.score is None:
        return -1
    return check.score


def _is_grounded(by_citation: Check | None, threshold: float) -> bool | None:
    if by_citation is None:
        return False
    if by_citation.score is None:
        return None
    return _passes(by_citation, threshold)


def _reference_has(detail: str, value: str | None) -> str:
    if value:
        return f"the reference has the {detail} {quote(value)}"
    return f"the reference has no {detail}"


def _passes(check: Check, threshold: float) -> bool:
    return check.score is not None and check.score >= threshold
