"""Checking one sentence against one meeting."""

from typing import NamedTuple

from mtp_core.base.wording import listing
from mtp_core.notes import vocabulary as known
from mtp_core.notes.checkers import Check
from mtp_core.notes.checkers.reservations import NOT_TAKEN_ON, ONLY_RAISED, TAKEN_BACK, is_tentative, lacks_an_offer
from mtp_core.notes.checkers.semantic.entailment import CLEAR, Entailment, as_statement, chance, log_odds
from mtp_core.notes.checkers.semantic.models import Embedder
from mtp_core.notes.checkers.semantic.retrieval import ON_TOPIC, Retriever, in_digits
from mtp_core.notes.checkers.semantic.rivals import rivals
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.terms import REPORTING, stem

# Degrees of support, in log-odds. From 0, a sentence is supported.
_SURE_YES = 1.0
_YES_TO_A_RIVAL = -0.5
_NARROW_NO = -0.75
_NO = -1.0
_FIRM_NO = -2.0
_SURE_NO = -3.0
_LEAD_OF_A_RIVAL = 1.0

_LINES_OF_A_REPLY = 4


class _Assessment(NamedTuple):
    support: float
    reason: str
    places: list[int]
    """The lines to show, best first."""
    is_contradicted: bool = False
    is_doubtful: bool = True


class SentenceChecker:
    def __init__(self, transcript: IndexedTranscript, entailment: Entailment, embedder: Embedder) -> None:
        self._transcript, self._entailment = transcript, entailment
        self._retriever = Retriever(transcript, embedder)

    def check(self, sentence: str, cited: frozenset[int] | None, subject: str | None = None) -> Check:
        """`subject` is a name or a date that the evidence must have."""
        retriever = self._retriever
        sentence = in_digits(sentence)
        places = retriever.evidence(sentence, retriever.within(cited))
        if not places:
            return Check(score=0, reason="nothing is said in these spans", excerpts=[])
        source = retriever.text(places)
        if not self._entailment.can_read(sentence) or not self._entailment.can_read(source):
            return Check(score=None, reason="the model cannot read this: it is too long, or in a script that it lacks")
        best = retriever.best(sentence, places)
        nearby = retriever.text_around(best, places)
        support = self._entailment.support(source, as_statement(sentence))
        found = None
        if best and not sentence.endswith("?"):
            found = self._wrong_detail(sentence, support, best, nearby) or self._denied(sentence, support, best, nearby)
        if found is None:
            found = self._by_support(sentence, support, best, source)
        if found.support >= 0 and (missing := self._missing(subject or "", source)):
            found = _Assessment(_NO, f"the passages on this do not mention {listing(missing)}", best)
        if not found.is_doubtful and (doubt := self._doubt(sentence, best, nearby or source)):
            found = found._replace(reason=doubt, is_doubtful=True)
        return self._as_check(found)

    def _wrong_detail(self, sentence: str, support: float, best: list[int], source: str) -> _Assessment | None:
        for rival in rivals(sentence, [self._retriever.lines[place] for place in best], self._transcript):
            theirs = self._entailment.support(source, rival.claim)
            if theirs < _YES_TO_A_RIVAL:
                continue
            if (lead := theirs - self._entailment.support(source, sentence)) >= _LEAD_OF_A_RIVAL:
                return _Assessment(min(support, -lead), rival.reason, best, is_contradicted=rival.excludes_the_claim)
        return None

    def _denied(self, sentence: str, support: float, best: list[int], source: str) -> _Assessment | None:
        if support >= _NO:
            return None
        stance = self._entailment.stance(source, sentence)
        if stance.is_silent >= CLEAR:
            return _Assessment(support, "no passage was found that says this, or says otherwise", [])
        if stance.denies >= CLEAR or (stance.denies >= 0.5 and support < _FIRM_NO) or support < _SURE_NO:
            return _Assessment(support, "the closest passages say otherwise", best, is_contradicted=True)
        return None

    def _by_support(self, sentence: str, support: float, best: list[int], source: str) -> _Assessment:
        if support >= _SURE_YES:
            return _Assessment(support, "the transcript says this", best, is_doubtful=False)
        # The models lean to no where a claim sums up, so a narrow no is put to them in other words.
        if support >= 0 or (
            support > _NARROW_NO
            and support + log_odds(self._entailment.stance(source, as_statement(sentence)).confirms) >= 0
        ):
            return _Assessment(max(support, 0), "the transcript seems to say this, though not clearly", best)
        if best:
            return _Assessment(support, "the closest passages do not clearly say this", best)
        return _Assessment(support, "no passage on this topic was found", best)

    def _doubt(self, sentence: str, best: list[int], source: str) -> str | None:
        """The models overlook a detail that the passages lack, take a wish for a decision, and read no further."""
        if missing := self._missing(sentence, source):
            return f"the passages on this do not mention {listing(missing)}"
        reader, lines = self._transcript.reader, self._retriever.lines
        claimed = reader.clauses(sentence)
        # That someone proposed a thing stays true, whatever became of it.
        if not best or not claimed or claimed[0].keys & (REPORTING - {stem("agree")}):
            return None
        if any(is_tentative(clause, claimed[0]) for clause in reader.clauses(lines[best[0]].text)):
            return ONLY_RAISED
        if lacks_an_offer(sentence, self._transcript, (lines[place].passage for place in best)):
            return NOT_TAKEN_ON
        said_at = min(best)
        later = [place for place in range(said_at + 1, len(lines)) if known.TAKING_BACK.search(lines[place].text)]
        for place, bearing in self._retriever.ranked(sentence, later):
            if place <= said_at + _LINES_OF_A_REPLY or bearing >= ON_TOPIC:
                return TAKEN_BACK
        return None

    def _missing(self, text: str, source: str) -> list[str]:
        reader = self._transcript.reader
        said = {term.key for term in reader.terms(source)}
        details = [term for term in reader.terms(text) if term.kind in ("number", "date") or term.key.startswith("@")]
        return [term.text for term in details if term.weight == 1 and term.key not in said]

    def _as_check(self, found: _Assessment) -> Check:
        lines, passages = self._retriever.lines, self._transcript.passages
        return Check(
            score=round(chance(found.support), 3),
            reason=found.reason,
            evidence=list(dict.fromkeys(passages[lines[place].passage].id for place in found.places)),
            is_contradicted=found.is_contradicted,
            is_doubtful=found.is_doubtful,
            excerpts=[(lines[place].passage, lines[place].text) for place in sorted(found.places)],
        )
