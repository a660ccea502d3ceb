"""Checking one sentence against one meeting."""

from mtp_core.base.wording import listing
from mtp_core.notes.checkers import Check
from mtp_core.notes.checkers.semantic.assessment import Assessment, contradiction
from mtp_core.notes.checkers.semantic.entailment import CLEAR, Entailment, as_statement, chance, log_odds
from mtp_core.notes.checkers.semantic.models import Embedder
from mtp_core.notes.checkers.semantic.retractions import Retractions
from mtp_core.notes.checkers.semantic.retrieval import Retriever, in_digits
from mtp_core.notes.checkers.semantic.wrong_details import WrongDetails
from mtp_core.notes.evidence import IndexedTranscript

# Degrees of support, in log-odds.
_NARROW_NO = -0.75
_NO = -1.0
_FIRM_NO = -2.0


class SentenceChecker:
    def __init__(self, transcript: IndexedTranscript, entailment: Entailment, embedder: Embedder) -> None:
        self._transcript, self._entailment = transcript, entailment
        self._retriever = Retriever(transcript, embedder)
        self._wrong_details = WrongDetails(transcript, self._retriever, entailment)
        self._retractions = Retractions(self._retriever, entailment)

    def check(self, sentence: str, cited: frozenset[int] | None, subject: str | None = None) -> Check:
        """`subject` is a name or a date that the evidence must have."""
        retriever = self._retriever
        sentence, citable = in_digits(sentence), retriever.within(cited)
        places = retriever.evidence(sentence, citable)
        if not places:
            return Check(score=0, reason="nothing is said in these spans", excerpts=[])
        source = retriever.text(places)
        if not self._entailment.can_read(sentence) or not self._entailment.can_read(source):
            return Check(score=None, reason="the model cannot read this: it is too long, or not in Latin script")
        best = retriever.best(sentence, places)
        support = self._entailment.support(source, as_statement(sentence))
        if sentence.endswith("?"):
            return self._as_check(_by_support(support, best))
        fault = self._fault(sentence, support, best, places)
        if support < 0 and not (fault and fault.is_contradicted):
            fault = self._wrong_details.find_in_a_clause(sentence, support, citable) or fault
        if fault:
            return self._as_check(fault)
        found = _by_support(support, best)
        if self._passes_when_asked_again(sentence, support, source):
            # True summaries and natural errors are both common here, so it gets the lowest passing score.
            found = Assessment(0, "the transcript seems to say this, though not clearly", best, is_doubtful=True)
        return self._as_check(self._with_doubts(found, sentence, subject, source))

    def _passes_when_asked_again(self, sentence: str, support: float, source: str) -> bool:
        """The models lean to no where a claim sums up, so a narrow no is put to them in other words."""
        return _NARROW_NO < support < 0 <= support + log_odds(self._entailment.stance(source, sentence).confirms)

    def _fault(self, sentence: str, support: float, best: list[int], places: list[int]) -> Assessment | None:
        """What is wrong with the claim, in the most exact words that can be found."""
        if not best:
            return None
        nearby = self._retriever.text_around(best, places)
        return (
            self._wrong_details.find(sentence, support, best, nearby)
            or self._retractions.find(sentence, support, best)
            or self._denied_or_not_said(sentence, support, best, nearby)
            or self._wrong_details.find_another_owner(sentence, support, best)
        )

    def _denied_or_not_said(self, sentence: str, support: float, best: list[int], source: str) -> Assessment | None:
        if support >= _NO:
            return None
        stance = self._entailment.stance(source, sentence)
        if stance.denies >= CLEAR or (stance.denies >= 0.5 and support < _FIRM_NO):
            return contradiction(support, "the closest passages say otherwise", best)
        if stance.is_silent >= CLEAR:
            return Assessment(support, "no passage was found that says this, or says otherwise", [])
        return None

    def _with_doubts(self, found: Assessment, sentence: str, subject: str | None, source: str) -> Assessment:
        """The models overlook a number, a date or a speaker that the passages lack."""
        if found.support < 0:
            return found
        if missing := self._missing(subject or "", source):
            found = found._replace(support=_NO)
        if missing := missing or self._missing(sentence, source):
            return found._replace(is_doubtful=True, reason=f"the passages on this do not mention {listing(missing)}")
        return found

    def _missing(self, text: str, source: str) -> list[str]:
        reader = self._transcript.reader
        said = {term.key for term in reader.terms(source)}
        details = [term for term in reader.terms(text) if term.kind in ("number", "date") or term.key.startswith("@")]
        return [term.text for term in details if term.weight == 1 and term.key not in said]

    def _as_check(self, found: Assessment) -> Check:
        lines, passages = self._retriever.lines, self._transcript.passages
        return Check(
            score=round(chance(found.support), 3),
            reason=found.reason,
            evidence=list(dict.fromkeys(passages[lines[place].passage].id for place in found.places)),
            is_contradicted=found.is_contradicted,
            is_doubtful=found.is_doubtful,
            excerpts=[(lines[place].passage, lines[place].text) for place in sorted(found.places)],
        )


def _by_support(support: float, best: list[int]) -> Assessment:
    if support >= 0:
        return Assessment(support, "the transcript says this", best)
    if best:
        return Assessment(support, "the closest passages do not clearly say this", best)
    return Assessment(support, "no passage on this topic was found", best)
