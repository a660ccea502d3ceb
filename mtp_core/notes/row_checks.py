"""A verdict on every row of one meeting's notes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from mtp_core.base.wording import listing, quote
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.dates import spoken_forms
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.matching import Matching, RowsToMatch, may_be_same_due, same_due, same_owner, same_people
from mtp_core.notes.ownership import may_have_taken_on
from mtp_core.notes.rows import ACTIONS, MEMORY, Note, Notes
from mtp_models.dicts.notes_result import NotesItem, RowVerdict


class _Outcome(NamedTuple):
    """How one claim about a row fared."""

    verdict_if_failed: RowVerdict
    check: Check
    """By the cited passages if they support the claim, and otherwise by the whole transcript."""
    by_citation: Check | None


@dataclass(frozen=True, kw_only=True)
class Item:
    """A row of the notes with its verdict."""

    note: Note
    verdict: RowVerdict
    reason: str
    is_supported: bool | None = None
    """By the transcript, whatever it cites. None if it was omitted, or the checker gave no answer."""
    is_grounded: bool | None = None
    counterpart: Note | None = None
    has_same_details: bool = False
    score: float | None = None
    evidence: tuple[str, ...] = ()
    excerpts: list[tuple[int, str]] | None = None
    is_sure: bool = True
    """Of the verdict."""
    is_support_sure: bool = True
    is_grounding_sure: bool = True
    may_have_same_details: bool = False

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
            "certainty": "sure" if self.is_sure else "unclear",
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
    held_on: date | None = None

    def claims(self, checks: Mapping[Claim, Check], threshold: float) -> Iterator[Claim]:
        """What must be checked next. A claim is put to the whole transcript only if its citation fails it."""
        for note in self.generated.rows:
            for _, spellings in self._steps(note):
                cited = self._cited(note)
                if cited and not all(replace(claim, cited=cited) in checks for claim in spellings):
                    yield from (replace(claim, cited=cited) for claim in spellings)
                elif not cited or not passes(_best(checks, spellings, cited, threshold), threshold):
                    yield from (claim for claim in spellings if claim not in checks)

    def items(self, checks: Mapping[Claim, Check], threshold: float, matching: Matching) -> list[Item]:
        items = []
        for note in self.generated.rows:
            outcomes = list(self._outcomes(note, checks, threshold))
            item = self._with_owner_in_doubt(_against_transcript(note, outcomes, threshold), matching)
            item = self._against_reference(item, matching)
            items.append(self._with_citations(item, outcomes[0].by_citation, threshold))
        found = {*matching.pairs.values(), *matching.covered}
        return items + [_omitted(row, matching) for row in self.reference_rows if row not in found]

    @cached_property
    def reference_rows(self) -> list[Note]:
        if self.reference is None:
            return []
        return list(dict.fromkeys(map(key_of, self.reference.rows)))

    @property
    def rows_to_match(self) -> RowsToMatch:
        generated = sorted(set(map(key_of, self.generated.rows)), key=repr)
        return RowsToMatch(generated, sorted(self.reference_rows, key=repr), self.evidence)

    def _steps(self, note: Note) -> Iterator[tuple[RowVerdict, list[Claim]]]:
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
            dates = [day.removeprefix("by ").removeprefix("By ") for day in spoken_forms(note.due, self.held_on)]
            yield (
                "wrong_date",
                [Claim(text=f"Someone will {task} by {day}.", evidence=self.evidence, subject=day) for day in dates],
            )

    def _cited(self, note: Note) -> frozenset[int]:
        return frozenset(index for id_ in note.cited for index in self.evidence.index_of.get(id_, ()))

    def _outcomes(self, note: Note, checks: Mapping[Claim, Check], threshold: float) -> Iterator[_Outcome]:
        cited = self._cited(note)
        for verdict, spellings in self._steps(note):
            by_citation = None
            if cited:
                by_citation = _best(checks, spellings, cited, threshold)
            if by_citation and passes(by_citation, threshold):
                yield _Outcome(verdict, by_citation, by_citation)
            else:
                yield _Outcome(verdict, _best(checks, spellings, None, threshold), by_citation)

    def _with_owner_in_doubt(self, item: Item, matching: Matching) -> Item:
        note, evidence = item.note, self.evidence
        if item.verdict != "wrong_owner" or not item.is_sure or not note.owner:
            return item
        counterpart = matching.pairs.get(key_of(note))
        passages = [index for id_ in item.evidence for index in evidence.index_of.get(id_, ())]
        owners = {term.key for term in evidence.reader.terms(note.owner)}
        if counterpart and same_people(note, counterpart, evidence.reader):
            doubt = f"the reference also gives the task to {quote(note.owner)}"
        elif any(may_have_taken_on(evidence, passage, owner) for passage in passages for owner in owners):
            doubt = f"{quote(note.owner)} speaks at that point, and may have taken the task on"
        else:
            return item
        return replace(item, reason=f"{item.reason}; but {doubt}", is_sure=False, is_support_sure=False)

    def _against_reference(self, item: Item, matching: Matching) -> Item:
        """A row that the transcript supports can still differ from the reference."""
        note, reader = item.note, self.evidence.reader
        counterpart = matching.pairs.get(key_of(note))
        if counterpart is None:
            return item
        may_have_owner = same_people(note, counterpart, reader)
        has_owner = same_owner(note, counterpart, reader) or (may_have_owner and matching.is_by_meaning)
        has_due = same_due(note, counterpart, reader, self.held_on)
        may_have_due = has_due or may_be_same_due(note, counterpart, reader, self.held_on)
        item = replace(
            item,
            counterpart=counterpart,
            has_same_details=has_owner and has_due,
            may_have_same_details=may_have_owner and may_have_due,
        )
        if note.section != ACTIONS or item.has_same_details:
            return item
        # A reference that gives no owner or date does not contradict one.
        if not has_owner:
            is_sure = bool(counterpart.owner) and not may_have_owner
            return _with_wrong_detail(item, "wrong_owner", _reference_has("owner", counterpart.owner), is_sure)
        is_sure = bool(counterpart.due) and not may_have_due
        return _with_wrong_detail(item, "wrong_date", _reference_has("date", counterpart.due), is_sure)

    def _with_citations(self, item: Item, by_citation: Check | None, threshold: float) -> Item:
        if unknown := [id_ for id_ in item.note.cited if id_ not in self.evidence.index_of]:
            item = replace(item, is_grounded=False)
            reason = f"the transcript has no span {listing(unknown)}"
        else:
            is_sure = by_citation is None or is_check_sure(by_citation, threshold)
            item = replace(item, is_grounded=_is_grounded(by_citation, threshold), is_grounding_sure=is_sure)
            reason = "the cited spans do not support it, though others do"
        if item.verdict == "supported" and item.note.cited and item.is_grounded is False:
            return replace(item, verdict="bad_citation", reason=reason, is_sure=item.is_grounding_sure)
        return item


def _against_transcript(note: Note, outcomes: list[_Outcome], threshold: float) -> Item:
    failed = [outcome for outcome in outcomes if not passes(outcome.check, threshold)]
    verdict: RowVerdict = "supported"
    check = outcomes[0].check
    is_supported: bool | None = not failed
    if failed:
        verdict, check = failed[0].verdict_if_failed, failed[0].check
        # One contradicted claim condemns a row.
        telling = next((outcome.check for outcome in failed if outcome.check.is_contradicted), check)
    else:
        # One doubtful claim puts a row in doubt.
        telling = next((outcome.check for outcome in outcomes if outcome.check.is_doubtful), check)
    if check.score is None:
        verdict, is_supported, telling = "unscored", None, check
    is_sure = is_check_sure(telling, threshold)
    return Item(
        note=note,
        verdict=verdict,
        reason=telling.reason,
        is_supported=is_supported,
        score=check.score,
        evidence=tuple(check.evidence),
        excerpts=telling.excerpts,
        is_sure=is_sure,
        is_support_sure=is_sure,
    )


def _with_wrong_detail(item: Item, verdict: RowVerdict, reason: str, is_sure: bool) -> Item:
    """The reference finds a fault in a supported task, or settles one that the transcript left unclear."""
    if item.is_supported or (is_sure and item.verdict == verdict and not item.is_sure):
        return replace(item, verdict=verdict, reason=reason, is_sure=is_sure)
    return item


def _omitted(row: Note, matching: Matching) -> Item:
    if row in matching.unclear:
        reason = "no row of the notes was found to say this, though one may in other words"
        return Item(note=row, verdict="omitted", reason=reason, is_sure=False)
    return Item(note=row, verdict="omitted", reason="no row of the notes says this")


def is_check_sure(check: Check, threshold: float) -> bool:
    if passes(check, threshold):
        return not check.is_doubtful
    return check.is_contradicted


def key_of(note: Note) -> Note:
    """Rows that differ only in their citations and in their last full stop are one row."""
    return replace(note, text=note.text.rstrip(".") or note.text, cited=())


def _best(
    checks: Mapping[Claim, Check], spellings: list[Claim], cited: frozenset[int] | None, threshold: float
) -> Check:
    """If no spelling of a date holds, a contradiction of any one counts."""
    answers = [checks[replace(claim, cited=cited)] for claim in spellings]
    best = max(answers, key=_rank)
    contradiction = next((answer for answer in answers if answer.is_contradicted), None)
    if contradiction and not best.is_contradicted and not passes(best, threshold):
        return replace(best, is_contradicted=True, reason=contradiction.reason, excerpts=contradiction.excerpts)
    return best


def _rank(check: Check) -> float:
    if check.score is None:
        return -1
    return check.score


def _is_grounded(by_citation: Check | None, threshold: float) -> bool | None:
    if by_citation is None:
        return False
    if by_citation.score is None:
        return None
    return passes(by_citation, threshold)


def _reference_has(detail: str, value: str | None) -> str:
    if value:
        return f"the reference has the {detail} {quote(value)}"
    return f"the reference has no {detail}"


def passes(check: Check, threshold: float) -> bool:
    return check.score is not None and check.score >= threshold
