"""The checker that needs no model: shared words, and rules for what word overlap cannot see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.evidence import Said
from mtp_core.notes.terms import LIGHT_WEIGHT, OPPOSITES, REPORTING, Clause, Term

# What a word is worth by its distance, in clauses, from the one that matches best.
_CREDITS = ((3, 0.85), (12, 0.7))
_CREDIT_ELSEWHERE = 0.4
_CREDIT_OF_ANOTHER_SPEAKER = 0.5
_NEAR = _CREDITS[-1][0]
_CONTRADICTED, _DOUBTED = 0.6, 0.78
_CLOSE_TO_THE_BEST = 0.8
_MOST_ANCHORS = 6
_SHORT_CLAIM = 4


class _Reading(NamedTuple):
    """One clause of a claim against one place in the transcript."""

    coverage: float
    faults: list[tuple[float, str]]
    missing: list[str]
    passages: set[int]

    @property
    def score(self) -> float:
        return self.coverage * min((factor for factor, _ in self.faults), default=1)


@dataclass(frozen=True)
class LexicalChecker:
    threshold: float = 0.8
    name: str = "lexical"

    def check(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Check]:
        return [_check(claim) for claim in claims]


def _check(claim: Claim) -> Check:
    clauses = _clauses(claim)
    if all(term.weight == LIGHT_WEIGHT for clause in clauses for term in clause.terms):
        return _check_bare(claim)
    whole = frozenset(term.key for clause in clauses for term in clause.terms)
    # The passage that has most of the words decides, even where it contradicts them and a looser one does not.
    readings = [max(_readings(claim, clause, whole), key=lambda own: (own.coverage, own.score)) for clause in clauses]
    weights = [sum(term.weight for term in clause.terms) for clause in clauses]
    coverage = sum(reading.coverage * weight for reading, weight in zip(readings, weights, strict=True)) / sum(weights)
    faults = sorted(fault for reading in readings for fault in reading.faults)
    missing = list(dict.fromkeys(word for reading in readings for word in reading.missing))
    lack = f"the evidence lacks {listing(missing[:6])}" if missing else "its words are in the evidence"
    score = coverage * (faults[0][0] if faults else 1)
    scattered = not missing and coverage < LexicalChecker.threshold
    return Check(
        score=round(score, 6),
        reason=faults[0][1] if faults else "its words are not said together" if scattered else lack,
        evidence=[claim.evidence.passages[i].id for i in sorted({i for own in readings for i in own.passages})],
    )


def _check_bare(claim: Claim) -> Check:
    """A claim that says next to nothing, such as `We will.` or `They met.`, can only be found as it is."""
    wanted = [clause.words for clause in claim.evidence.reader.clauses(claim.text)]
    for said in claim.evidence.said:
        if wanted == [said.clause.words] and (claim.cited is None or said.passage in claim.cited):
            return Check(score=1, reason="it is a quote", evidence=[claim.evidence.passages[said.passage].id])
    return Check(score=0, reason="it has no words that could be checked")


def _clauses(claim: Claim) -> list[Clause]:
    evidence = claim.evidence
    subject = {term.key for term in evidence.reader.terms(claim.subject or "")}

    def marked(term: Term) -> Term:
        # A capital that opens a sentence marks a name only if the meeting never has that word in lower case.
        is_proper = term.is_capitalised and term.weight == 1 and not term.text.endswith(("ing", "ly", "ed"))
        is_name = (
            term.key in subject or term.key.startswith("@") or (is_proper and term.key not in evidence.common_words)
        )
        return term._replace(kind="name" if is_name else "word") if term.kind in ("word", "name") else term

    clauses: list[Clause] = []
    for clause in evidence.reader.clauses(claim.text):
        clause = replace(clause, terms=list(map(marked, clause.terms)))
        if (
            clauses
            and clauses[-1].sentence == clause.sentence
            and not (_says_something(clause) and _says_something(clauses[-1]))
        ):
            clauses[-1] = replace(
                clause, terms=clauses[-1].terms + clause.terms, words=clauses[-1].words | clause.words
            )
        elif clause.terms:
            clauses.append(clause)
    return clauses


def _says_something(clause: Clause) -> bool:
    kinds = {term.kind for term in clause.terms if term.weight >= 0.5 and not term.key.startswith("@")}
    return "word" in kinds or kinds >= {"name", "number"}


def _readings(claim: Claim, clause: Clause, whole: frozenset[str]) -> Iterator[_Reading]:
    found = claim.evidence.search(clause.terms, claim.cited)
    if not found:
        words = [term.text for term in clause.terms if term.weight >= 0.5]
        yield _Reading(
            0, [(_CONTRADICTED, f"nothing in the evidence is about {listing(words[:6])}")] if words else [], [], set()
        )
        return
    said = claim.evidence.said

    def context(position: int) -> int:
        return len(whole & {key for own in said[max(position - 3, 0) : position + 4] for key in own.clause.keys})

    close = [position for position, shared in found if shared >= _CLOSE_TO_THE_BEST * found[0][1]]
    anchors = {found[0][0], *sorted(close, key=context, reverse=True)[:_MOST_ANCHORS]}
    anchors.update(position for position in close if said[position].clause.keys == clause.keys)
    # What someone is said to have said is looked for in that person's turns too.
    anchors.update(
        [position for position, _ in found if said[position].speaker in clause.keys][:2]
        if clause.keys & REPORTING
        else ()
    )
    for position in sorted(anchors):
        yield _Comparison(claim, clause, whole, position).reading()


class _Comparison:
    def __init__(self, claim: Claim, clause: Clause, whole: frozenset[str], position: int) -> None:
        self._claim, self._clause, self._whole = claim, clause, whole
        said = claim.evidence.said
        self._anchor = said[position]
        around = range(max(position - _NEAR, 0), min(position + _NEAR + 1, len(said)))
        self._near = [
            (abs(i - position), said[i]) for i in around if claim.cited is None or said[i].passage in claim.cited
        ]
        self._sentence = {term.key for _, own in self._near if self._is_in_sentence(own) for term in own.clause.terms}
        leading = clause.terms[0].key
        self._reporter = leading if leading.startswith("@") and clause.keys & REPORTING else None
        self._reply = next(
            (own for own in said[position : position + _NEAR] if own.passage != self._anchor.passage), None
        )

    def reading(self) -> _Reading:
        counted = [term for term in self._clause.terms if not term.key.startswith("@")] or self._clause.terms
        credits = [self._credit(term) for term in counted]
        coverage = sum(term.weight * credit for term, (credit, _) in zip(counted, credits, strict=True))
        missing = [
            term.text
            for term, (credit, _) in zip(counted, credits, strict=True)
            if term.weight > 0.5 and credit <= _CREDIT_ELSEWHERE
        ]
        return _Reading(
            coverage / sum(term.weight for term in counted),
            [*self._polarity(), *self._details(), *self._order(), *self._swaps(), *self._names(), *self._certainty()],
            missing,
            {self._anchor.passage, *(passage for _, passage in credits if passage is not None)},
        )

    def _credit(self, term: Term) -> tuple[float, int | None]:
        best: tuple[float, int | None] = (
            _CREDIT_ELSEWHERE if self._claim.cited is None and term.key in self._claim.evidence.places else 0,
            None,
        )
        for distance, said in self._near:
            if term.key in said.clause.keys:
                credit = (
                    1 if self._is_in_sentence(said) else next(worth for reach, worth in _CREDITS if distance <= reach)
                )
                if self._reporter and self._reporter != said.speaker and self._reporter not in said.clause.keys:
                    credit *= _CREDIT_OF_ANOTHER_SPEAKER
                best = (credit, said.passage) if credit > best[0] else best
        return best

    def _is_in_sentence(self, said: Said) -> bool:
        return (said.passage, said.clause.sentence) == (self._anchor.passage, self._anchor.clause.sentence)

    def _polarity(self) -> Iterator[tuple[float, str]]:
        ours, theirs = self._clause, self._anchor.clause
        shared = ours.keys & theirs.keys
        claimed, heard = (any(term.is_negated for term in own.terms if term.key in shared) for own in (ours, theirs))
        if claimed != heard:
            denier, other = ("claim", "evidence") if claimed else ("evidence", "claim")
            yield _CONTRADICTED, f"the {denier} negates this, and the {other} does not"
        for term in ours.terms:
            rivals = [
                own.text
                for own in theirs.terms
                if own.key in OPPOSITES.get(term.key, ()) and own.key not in self._whole
            ]
            if rivals and term.key not in self._sentence:
                yield _CONTRADICTED, f"the evidence has {quote(rivals[0])}, not {quote(term.text)}"

    def _details(self) -> Iterator[tuple[float, str]]:
        ours, theirs = self._clause, self._anchor.clause
        for term in (term for term in ours.terms if term.kind in ("number", "date") and term.key not in theirs.keys):
            rivals = [
                own.text
                for own in theirs.terms
                if own.kind == term.kind and own.key not in ours.keys and max(own.weight, term.weight) == 1
            ]
            if rivals and (
                term.weight < 1 or term.key not in self._sentence or len(self._sentence_of_kind(term.kind)) > 1
            ):
                yield _CONTRADICTED, f"the evidence has {quote(rivals[0])}, not {quote(term.text)}"
            elif term.weight == 1 and self._credit(term)[1] is None:
                yield _CONTRADICTED, f"{quote(term.text)} is not in the evidence"

    def _order(self) -> Iterator[tuple[float, str]]:
        """`Mina pays Omar` has every word of `Omar pays Mina`."""
        ours, theirs = self._clause, self._anchor.clause
        if ours.words != theirs.words or ours.words & {"and", "or", "with"}:
            return
        for kind in "number", "date", "name":
            details = {term.key for term in ours.terms if term.kind == kind}
            keys = [[term.key for term in own.terms] for own in (ours, theirs)]
            shapes = [[None if key in details else key for key in own] for own in keys]
            if shapes[0] == shapes[1] and keys[0] != keys[1]:
                yield _CONTRADICTED, f"the evidence has these {kind}s the other way round"

    def _swaps(self) -> Iterator[tuple[float, str]]:
        """In a short claim, or beside a number, another word in a word's place is no mere paraphrase."""
        ours, theirs = ([term for term in own.terms if term.weight == 1] for own in (self._clause, self._anchor.clause))
        is_short = sum(term.kind == "word" for term in ours) <= _SHORT_CLAIM
        for step in 1, -1:
            for beside, term in pairwise(ours[::step]):
                if term.kind == "word" and term.key not in self._sentence and (is_short or beside.kind == "number"):
                    for shared, other in pairwise(theirs[::step]):
                        if shared.key == beside.key and other.kind == "word" and other.key not in self._whole:
                            yield _DOUBTED, f"the evidence has {quote(other.text)}, not {quote(term.text)}"

    def _sentence_of_kind(self, kind: str) -> set[str]:
        return {
            term.key
            for _, own in self._near
            if self._is_in_sentence(own)
            for term in own.clause.terms
            if term.kind == kind
        }

    def _names(self) -> Iterator[tuple[float, str]]:
        anchor, common = self._anchor, self._claim.evidence.common_words
        others = [
            term.text
            for term in anchor.clause.terms
            if term.key not in self._clause.keys
            and (
                term.key.startswith("@")
                or (term.is_capitalised and term.kind != "date" and term.key not in common and term.weight == 1)
            )
        ]
        speaker = self._claim.evidence.passages[anchor.passage].speaker
        for term in (term for term in self._clause.terms if term.kind == "name" and term.key not in anchor.clause.keys):
            is_own, is_subject = bool(anchor.clause.words & known.FIRST_PERSON), term is self._clause.terms[0]
            if term.key == anchor.speaker and (
                is_own or self._reporter or not others or anchor.clause.terms[0].text != others[0]
            ):
                continue
            if others and not self._reporter:
                yield _CONTRADICTED, f"the evidence has {quote(others[0])}, not {quote(term.text)}"
            elif speaker and is_subject and (term.key == self._reporter or (is_own and term.key.startswith("@"))):
                yield (
                    (_DOUBTED if self._reporter else _CONTRADICTED),
                    f"{quote(speaker)} says this, not {quote(term.text)}",
                )
            elif not any(
                term.key in own.clause.keys
                or (term.key == own.speaker and (not is_subject or own.passage <= anchor.passage + 1))
                for _, own in self._near
            ):
                yield _CONTRADICTED, f"{quote(term.text)} is not in the evidence"

    def _certainty(self) -> Iterator[tuple[float, str]]:
        ours, theirs = self._clause, self._anchor.clause
        reply = self._reply.clause.words if self._reply else frozenset()
        if (
            ours.is_question
            or ours.words & (known.HEDGES | {"may", "would", "should", "can"})
            or ours.keys & REPORTING - {"agre"}
        ):
            return
        if theirs.is_question and (reply & known.DISSENT or not reply & known.ASSENT):
            yield _DOUBTED, "the evidence only asks this"
        elif theirs.words & known.HEDGES and not reply & known.ASSENT:
            yield _DOUBTED, f"the evidence is not certain of this ({quote(min(theirs.words & known.HEDGES))})"
