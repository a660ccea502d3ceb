"""The checker that needs no model: shared words, and rules for what word overlap cannot see."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, quote
from mtp_core.notes import vocabulary as known
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.checkers.reservations import is_tentative, reservation, telling
from mtp_core.notes.evidence import Said
from mtp_core.notes.ownership import is_offer, may_have_taken_on
from mtp_core.notes.terms import LIGHT_WEIGHT, OPPOSITES, REPORTING, Clause, Term, exclude_each_other

# What a word is worth by its distance, in clauses, from the one that matches best.
_CREDITS = ((3, 0.85), (12, 0.7))
_CREDIT_ELSEWHERE = 0.4
_CREDIT_OF_ANOTHER_SPEAKER = 0.5
_NEAR = _CREDITS[-1][0]
_CONTRADICTED, _DOUBTED = 0.6, 0.78
_BESIDE = 2
_ON_TOPIC = 0.75
_CONTRAST = re.compile(r"(?i)\b(?:rather than|instead of)\b")


class _Fault(NamedTuple):
    factor: float
    """What the score is multiplied by."""
    reason: str
    is_contradiction: bool = False
    """The passage says otherwise, and does not merely lack something."""


class _Reading(NamedTuple):
    """One clause of a claim against one place in the transcript."""

    coverage: float
    faults: list[_Fault]
    missing: list[str]
    passages: set[int]
    is_on_topic: bool = False
    """The sentence has the clause's words, so a detail that differs is no chance."""

    @property
    def score(self) -> float:
        return self.coverage * min((fault.factor for fault in self.faults), default=1)

    @property
    def contradiction(self) -> _Fault | None:
        """A passage that differs in more details may be about something else."""
        sure = [fault for fault in self.faults if fault.is_contradiction]
        others = [fault for fault in self.faults if fault.factor == _CONTRADICTED and not fault.is_contradiction]
        return sure[0] if sure and self.is_on_topic and not others else None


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
    claim_keys = frozenset(term.key for clause in clauses for term in clause.terms)
    # The passage that has most of the words decides, even where it contradicts them and a looser one does not.
    readings = [
        max(_readings(claim, clause, claim_keys), key=lambda reading: (reading.coverage, reading.score))
        for clause in clauses
    ]
    weights = [sum(term.weight for term in clause.terms) for clause in clauses]
    coverage = sum(reading.coverage * weight for reading, weight in zip(readings, weights, strict=True)) / sum(weights)
    faults = sorted(fault for reading in readings for fault in reading.faults)
    missing = list(dict.fromkeys(word for reading in readings for word in reading.missing))
    contradictions = [fault for reading in readings if (fault := reading.contradiction)]
    score = coverage
    if faults:
        score *= faults[0].factor
    # A fault that is found in a passage on another topic would only mislead.
    doubts = [fault for reading in readings for fault in reading.faults if reading.is_on_topic]
    passages = sorted({index for reading in readings for index in reading.passages})
    is_doubtful = True
    if contradictions:
        reason = contradictions[0].reason
    elif missing:
        reason = f"the closest passage does not mention {listing(missing[:6], 'or')}"
    elif doubts:
        reason = doubts[0].reason
    elif faults or coverage < LexicalChecker.threshold:
        reason = "no one passage was found that says this"
    elif reserved := reservation(claim, clauses, passages):
        reason = reserved
    else:
        reason, is_doubtful = "the transcript says this in much the same words", False
    return Check(
        score=round(score, 6),
        reason=reason,
        evidence=[claim.evidence.passages[i].id for i in passages],
        is_contradicted=bool(contradictions),
        is_doubtful=is_doubtful,
    )


def _check_bare(claim: Claim) -> Check:
    """A claim that says next to nothing, such as `We will.` or `They met.`, can only be found as it is."""
    wanted = [clause.words for clause in claim.evidence.reader.clauses(claim.text)]
    for said in claim.evidence.said:
        if wanted == [said.clause.words] and (claim.cited is None or said.passage in claim.cited):
            return Check(score=1, reason="it is a quote", evidence=[claim.evidence.passages[said.passage].id])
    return Check(score=0, reason="it has no words that could be checked")


def _clauses(claim: Claim) -> list[Clause]:
    """The claim's clauses, with names marked. A clause that says nothing alone is joined to its neighbour."""
    evidence = claim.evidence
    subject = {term.key for term in evidence.reader.terms(claim.subject or "")}

    def marked(term: Term) -> Term:
        if term.kind not in ("word", "name"):
            return term
        # A capital that opens a sentence marks a name only if the meeting never has that word in lower case.
        is_proper = term.is_capitalised and term.weight == 1 and not term.text.endswith(("ing", "ly", "ed"))
        if term.key in subject or term.key.startswith("@") or (is_proper and term.key not in evidence.common_words):
            return term._replace(kind="name")
        return term._replace(kind="word")

    clauses: list[Clause] = []
    for clause in evidence.reader.clauses(claim.text):
        clause = replace(clause, terms=list(map(marked, clause.terms)))
        if clauses and _belong_together(clauses[-1], clause):
            previous = clauses.pop()
            clauses.append(replace(clause, terms=previous.terms + clause.terms, words=previous.words | clause.words))
        elif clause.terms:
            clauses.append(clause)
    return clauses


def _belong_together(first: Clause, second: Clause) -> bool:
    return first.sentence == second.sentence and not (_says_something(first) and _says_something(second))


def _says_something(clause: Clause) -> bool:
    kinds = {term.kind for term in clause.terms if term.weight >= 0.5 and not term.key.startswith("@")}
    return "word" in kinds or kinds >= {"name", "number"}


def _readings(claim: Claim, clause: Clause, claim_keys: frozenset[str]) -> Iterator[_Reading]:
    """The clause against each of the places in the transcript that could be its source."""
    found = claim.evidence.search(clause.terms, claim.cited)
    if not found:
        faults = []
        if words := [term.text for term in clause.terms if term.weight >= 0.5]:
            faults.append(_Fault(_CONTRADICTED, f"nothing in the transcript is about {listing(words[:6])}"))
        yield _Reading(coverage=0, faults=faults, missing=[], passages=set())
        return
    said = claim.evidence.said
    anchors = {found[0][0], *(position for position, _ in found if said[position].clause.keys == clause.keys)}
    if clause.keys & REPORTING:
        # What someone is said to have said is looked for in that person's turns too.
        anchors.update([position for position, _ in found if said[position].speaker in clause.keys][:2])
    for position in sorted(anchors):
        yield _Comparison(claim, clause, claim_keys, position).reading()


class _Comparison:
    """One clause of a claim against one clause of the transcript, the anchor, and the clauses near that."""

    def __init__(self, claim: Claim, clause: Clause, claim_keys: frozenset[str], position: int) -> None:
        self._claim, self._clause, self._claim_keys = claim, clause, claim_keys
        said = claim.evidence.said
        self._anchor = said[position]
        around = range(max(position - _NEAR, 0), min(position + _NEAR + 1, len(said)))
        self._near = [
            (abs(i - position), said[i]) for i in around if claim.cited is None or said[i].passage in claim.cited
        ]
        self._sentence_terms: list[Term] = []
        for _, neighbour in self._near:
            if self._is_in_sentence(neighbour):
                self._sentence_terms += neighbour.clause.terms
        self._sentence_keys = {term.key for term in self._sentence_terms}
        self._reporter = None
        """The speaker in a claim such as `Mina said that ...`."""
        if clause.terms[0].key.startswith("@") and clause.keys & REPORTING:
            self._reporter = clause.terms[0].key
        self._reply_words: frozenset[str] = frozenset()
        for later in said[position : position + _NEAR]:
            if later.passage != self._anchor.passage:
                self._reply_words = later.clause.words
                break

    def reading(self) -> _Reading:
        counted = [term for term in self._clause.terms if not term.key.startswith("@")] or self._clause.terms
        earned = []
        missing = []
        passages = {self._anchor.passage}
        for term in counted:
            credit, passage = self._credit(term)
            earned.append(term.weight * credit)
            if term.weight > 0.5 and credit <= _CREDIT_ELSEWHERE and term.text.casefold() not in known.FILLERS:
                missing.append(term.text)
            if passage is not None:
                passages.add(passage)
        faults = [*self._polarity(), *self._details(), *self._names(), *self._certainty()]
        coverage = sum(earned) / sum(term.weight for term in counted)
        return _Reading(coverage, faults, missing, passages, self._is_on_topic())

    def _is_on_topic(self) -> bool:
        words = {term.key for term in self._clause.terms if term.kind == "word" and term.weight >= 0.5}
        said = self._anchor.clause.keys
        found = {key for key in words if key in self._sentence_keys or said & OPPOSITES.get(key, set())}
        # One word in common proves little, unless the passage has no other.
        others = {term.key for term in self._anchor.clause.terms if term.kind == "word" and term.weight >= 0.5} - words
        return len(found) >= _ON_TOPIC * len(words) and (len(found) > 1 or not others)

    def _credit(self, term: Term) -> tuple[float, int | None]:
        """How far the term counts as said, and the nearby passage that says it."""
        best_credit: float = 0
        best_passage = None
        if self._claim.cited is None and term.key in self._claim.evidence.places:
            best_credit = _CREDIT_ELSEWHERE
        for distance, said in self._near:
            if term.key not in said.clause.keys:
                continue
            credit: float = 1
            if not self._is_in_sentence(said):
                credit = next(worth for reach, worth in _CREDITS if distance <= reach)
            if self._reporter and self._reporter != said.speaker and self._reporter not in said.clause.keys:
                credit *= _CREDIT_OF_ANOTHER_SPEAKER
            if credit > best_credit:
                best_credit, best_passage = credit, said.passage
        return best_credit, best_passage

    def _is_in_sentence(self, said: Said) -> bool:
        return said.sentence == self._anchor.sentence

    def _polarity(self) -> Iterator[_Fault]:
        ours, theirs = self._clause, self._anchor.clause
        shared = ours.keys & theirs.keys
        claim_negates = any(term.is_negated for term in ours.terms if term.key in shared)
        evidence_negates = any(term.is_negated for term in theirs.terms if term.key in shared)
        # `Why don't we ship?` denies nothing, and `they lack a doctor` is no opposite of `they have no doctor`.
        negating, other = (ours, theirs) if claim_negates else (theirs, ours)
        first = next((term for term in telling(negating.terms) if term.is_negated), None)
        is_plain = not is_tentative(theirs, ours) and bool(first) and _before(first, negating) == _before(first, other)
        if claim_negates and not evidence_negates:
            reason = "the notes put this in the negative, but the transcript does not"
            if _CONTRAST.search(self._claim.text):
                rejected = next(term.text for term in ours.terms if term.is_negated and term.key in shared)
                reason = f"the notes choose something else over {quote(rejected)}, but the transcript does not"
            yield _Fault(_CONTRADICTED, reason, is_plain)
        if evidence_negates and not claim_negates:
            yield _Fault(_CONTRADICTED, "the notes state this, but the transcript denies it", is_plain)
        for term in ours.terms:
            opposites = OPPOSITES.get(term.key, ())
            rivals = [other for other in theirs.terms if other.key in opposites and other.key not in self._claim_keys]
            if rivals and term.key not in self._sentence_keys:
                yield self._replaced(term, rivals)

    def _details(self) -> Iterator[_Fault]:
        """Numbers and dates that the anchor lacks."""
        ours, theirs = self._clause, self._anchor.clause
        for term in ours.terms:
            if term.kind not in ("number", "date") or term.key in theirs.keys:
                continue
            rivals = [
                other
                for other in theirs.terms
                if other.kind == term.kind and other.key not in ours.keys and max(other.weight, term.weight) == 1
            ]
            same_kind = {other.key for other in self._sentence_terms if other.kind == term.kind}
            if rivals and (term.weight < 1 or term.key not in self._sentence_keys or len(same_kind) > 1):
                yield self._replaced(term, rivals)
            elif term.weight == 1 and self._credit(term)[1] is None:
                yield _Fault(_CONTRADICTED, f"the closest passage does not mention {quote(term.text)}")

    def _replaced(self, claimed: Term, rivals: list[Term]) -> _Fault:
        """Only a rival between the same words surely stands for the same thing."""
        ours, theirs = telling(self._clause.terms), telling(self._anchor.clause.terms)
        place = ours.index(claimed) if claimed in ours else len(ours)
        before = [term.key for term in ours[:place] if term.key in self._sentence_keys]
        beside = {*before[-1:], *(term.key for term in ours[place + 1 : place + 2])}
        for index, rival in enumerate(theirs):
            around = {term.key for term in theirs[max(index - _BESIDE, 0) : index + _BESIDE + 1]}
            if rival in rivals and beside <= around and self._exclude_each_other(claimed, rival):
                reason = f"the transcript says {quote(rival.text)} where the notes say {quote(claimed.text)}"
                return _Fault(_CONTRADICTED, reason, is_contradiction=True)
        return _Fault(_CONTRADICTED, f"the closest passage does not say {quote(claimed.text)} there")

    def _exclude_each_other(self, claimed: Term, rival: Term) -> bool:
        if claimed.kind != "name":
            return claimed.kind == "word" or exclude_each_other(claimed, rival)
        # A capital that opens a sentence suggests a name, but `Revenue` is no rival of `Sales`.
        evidence = self._claim.evidence
        names = evidence.names | {term.key for term in evidence.reader.terms(self._claim.text) if term.kind == "name"}
        names |= {term.key for term in evidence.reader.terms(self._claim.subject or "")}
        return {claimed.key, rival.key} <= names and exclude_each_other(claimed, rival._replace(kind="name"))

    def _names(self) -> Iterator[_Fault]:
        """Names that the anchor lacks, unless the anchor's speaker bears the name."""
        anchor = self._anchor
        others = [term for term in anchor.clause.terms if term.key not in self._clause.keys and self._is_name(term)]
        speaker = self._claim.evidence.passages[anchor.passage].speaker
        is_first_person = bool(anchor.clause.words & known.FIRST_PERSON)
        opens_with_another_name = bool(others) and anchor.clause.terms[0].text == others[0].text
        for term in self._clause.terms:
            if term.kind != "name" or term.key in anchor.clause.keys:
                continue
            if term.key == anchor.speaker and (is_first_person or self._reporter or not opens_with_another_name):
                continue
            is_subject = term is self._clause.terms[0]
            claims_to_speak = term.key == self._reporter or (is_first_person and term.key.startswith("@"))
            if others and not self._reporter:
                yield self._replaced(term, others)
            elif speaker and is_subject and claims_to_speak:
                factor = _DOUBTED if self._reporter else _CONTRADICTED
                yield _Fault(factor, f"{quote(speaker)} says this, not {quote(term.text)}", self._is_not_theirs(term))
            elif not self._is_named_nearby(term, is_subject=is_subject):
                yield _Fault(_CONTRADICTED, f"the closest passage does not mention {quote(term.text)}")

    def _is_not_theirs(self, person: Term) -> bool:
        """Whoever replies may agree with a statement, or take a task on."""
        evidence, passage = self._claim.evidence, self._anchor.passage
        if not person.key.startswith("@") or is_offer(evidence.passages[passage].text):
            return person.key.startswith("@")
        if self._reporter:
            return not self._is_named_nearby(person, is_subject=False)
        return not may_have_taken_on(evidence, passage, person.key)

    def _is_name(self, term: Term) -> bool:
        if term.key.startswith("@"):
            return True
        is_common = term.key in self._claim.evidence.common_words
        return term.is_capitalised and term.kind != "date" and not is_common and term.weight == 1

    def _is_named_nearby(self, name: Term, *, is_subject: bool) -> bool:
        """Whether the person is mentioned or speaks. A claim's subject must speak no later than in the reply."""
        for _, said in self._near:
            if name.key in said.clause.keys:
                return True
            if name.key == said.speaker and (not is_subject or said.passage <= self._anchor.passage + 1):
                return True
        return False

    def _certainty(self) -> Iterator[_Fault]:
        """A claim that states as a fact what the meeting only asked or supposed."""
        ours, theirs, reply = self._clause, self._anchor.clause, self._reply_words
        is_hedged = ours.words & (known.HEDGES | {"may", "would", "should", "can"})
        is_reported = ours.keys & (REPORTING - {"agre"})
        if ours.is_question or is_hedged or is_reported:
            return
        if theirs.is_question and (reply & known.DISSENT or not reply & known.ASSENT):
            yield _Fault(_DOUBTED, "the meeting only asks this")
        elif theirs.words & known.HEDGES and not reply & known.ASSENT:
            yield _Fault(_DOUBTED, f"the speaker is not certain, and says {quote(min(theirs.words & known.HEDGES))}")


def _before(term: Term | None, clause: Clause) -> list[str] | None:
    """The word before the term. Speakers say `I`, and not their names."""
    keys = [other.key for other in telling(clause.terms) if not other.key.startswith("@")]
    if term is None or term.key not in keys:
        return None
    return keys[: keys.index(term.key)][-1:]
