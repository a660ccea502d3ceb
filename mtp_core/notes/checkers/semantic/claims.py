"""Checking one sentence against one meeting."""

import re
from dataclasses import replace
from functools import cached_property
from statistics import fmean

from mtp_core.base.wording import listing
from mtp_core.notes.checkers import Check
from mtp_core.notes.checkers.semantic.entailment import CLEAR, Entailment, as_statement, chance, log_odds
from mtp_core.notes.checkers.semantic.models import Embedder
from mtp_core.notes.checkers.semantic.retrieval import Line, Retriever, in_digits
from mtp_core.notes.checkers.semantic.rivals import rivals
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.ownership import answers, may_have_taken_on

# How much a line bears on a claim, as `Retriever.ranked` gives it.
_ON_TOPIC = 0.45
_NEARLY_THE_BEST = 0.75
_MOST_LINES_SHOWN = 3
_LINES_OF_A_REPLY = 4
_NOT_MENTIONED = -1.0
"""The log-odds of a claim whose owner or date the passages lack."""
# These are log-odds of support.
_NEARLY_YES = -0.75
_NO = -1.0
_FIRM_NO = -2.0
_LIKELY = 0.5
_BETWEEN_CLAUSES = re.compile(
    r", (?:and|but|while|though|although|so|as|which) |,? (?:because|since|so that|and that) |[;:] | and (?=[a-z]+ed )"
)
_WORDS_OF_A_CLAUSE = 4
_TASK = re.compile(r"\b(?:will|(?:is|are|agreed|offered|promised|volunteered) to)\b")
_TAKES_THAT_BACK = re.compile(
    r"(?i)\b(?:(?:scratch|scrap|forget|cancel|strike) (?:that|it|what I said)(?=[,.!;]|$)|take (?:that|it) back)"
)
_CHANGES_THE_PLAN = re.compile(
    r"(?i)\b(?:(?:scratch|scrap|forget|cancel|drop) (?:about|the)|never mind|second thoughts?|change of plans?"
    r"|chang\w+ (?:my|our) minds?|correction|I was wrong|I misspoke|make (?:that|it)(?= \d| \w+day)|no longer"
    r"|after all|any ?more|instead(?! of)|is off|called off|cancell?ed|(?:won't|not) (?:do|be doing) (?:that|it)"
    r"|actually,? (?:no|let's|(?:we|I) (?:won't|can't)))\b"
)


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
            return Check(score=None, reason="the model cannot read this: it is too long, or not in Latin script")
        best = self._best_lines(sentence, places)
        support = self._entailment.support(source, as_statement(sentence))
        if sentence.endswith("?"):
            return self._by_support(support, best)
        fault = self._fault(sentence, support, best, places)
        if support < 0 and not (fault and fault.is_contradicted):
            fault = self._contradicted_clause(sentence, support, cited) or fault
        if fault:
            return fault
        if _NEARLY_YES < support < 0:
            # The models lean to no where a claim sums up, so a narrow no is asked again in other words.
            support = fmean([support, log_odds(self._entailment.stance(source, sentence).confirms)])
        check = self._by_support(support, best)
        if support < 0:
            return check
        if missing := self._missing(subject or "", places):
            check = self._answer(_NOT_MENTIONED, "", best)
        if missing := missing or self._missing(sentence, places):
            return replace(check, is_doubtful=True, reason=f"the passages on this do not mention {listing(missing)}")
        return check

    def _by_support(self, support: float, best: list[int]) -> Check:
        if support >= 0:
            return self._answer(support, "the transcript says this", best)
        if best:
            return self._answer(support, "the closest passages do not clearly say this", best)
        return self._answer(support, "no passage on this topic was found", best)

    def _fault(self, sentence: str, support: float, best: list[int], places: list[int]) -> Check | None:
        """What is wrong with the claim, in the most exact words that can be found."""
        if not best:
            return None
        nearby = self._retriever.text(self._around(best, places))
        return (
            self._wrong_detail(sentence, support, best, nearby)
            or self._retraction(sentence, support, best)
            or self._denied_or_not_said(sentence, support, best, nearby)
        )

    def _contradicted_clause(self, sentence: str, support: float, cited: frozenset[int] | None) -> Check | None:
        """The models overlook one wrong detail in a long sentence, and each clause may have a passage of its own."""
        retriever = self._retriever
        for clause in _clauses(sentence):
            places = retriever.evidence(clause, retriever.within(cited))
            if best := self._best_lines(clause, places):
                fault = self._wrong_detail(clause, support, best, retriever.text(self._around(best, places)))
                if fault and fault.is_contradicted:
                    return fault
        return None

    def _best_lines(self, sentence: str, places: list[int]) -> list[int]:
        """The lines that bear most on the claim, best first. A question comes with its answer."""
        ranked = self._retriever.ranked(sentence, places)
        least = max(_ON_TOPIC, _NEARLY_THE_BEST * ranked[0][1])
        best = [place for place, bearing in ranked if bearing >= least]
        if best and self._retriever.lines[best[0]].text.endswith("?") and best[0] + 1 in places:
            best.insert(1, best[0] + 1)
        return list(dict.fromkeys(best))[:_MOST_LINES_SHOWN]

    def _denied_or_not_said(self, sentence: str, support: float, best: list[int], source: str) -> Check | None:
        if support >= _NO:
            return None
        stance = self._entailment.stance(source, sentence)
        if stance.denies >= CLEAR or (stance.denies >= _LIKELY and support < _FIRM_NO):
            return self._contradicted(support, "the closest passages say otherwise", best)
        if stance.is_silent >= CLEAR:
            return self._answer(support, "no passage was found that says this, or says otherwise", [])
        return None

    def _wrong_detail(self, sentence: str, support: float, best: list[int], source: str) -> Check | None:
        lines = [self._retriever.lines[place] for place in best]
        for rival in rivals(sentence, lines, self._transcript.reader, is_supported=support >= 0):
            theirs = self._entailment.support(source, rival.claim)
            if theirs < rival.least_support:
                continue
            ours = self._entailment.support(source, sentence)
            if theirs - ours >= rival.least_lead:
                check = self._contradicted(min(support, ours - theirs), rival.reason, best)
                if rival.replaced_speaker and self._may_be_theirs(sentence, rival.replaced_speaker, lines):
                    return replace(check, is_contradicted=False, reason=f"{check.reason}, who speaks on this too")
                return check
        return None

    def _may_be_theirs(self, sentence: str, person: str, lines: list[Line]) -> bool:
        transcript = self._transcript
        if _TASK.search(sentence):
            return may_have_taken_on(transcript, lines[0].passage, person)
        # A question often has more of a topic's words than its answer.
        return any(
            transcript.reader.key_of(line.speaker) == person or answers(transcript, line.passage, person)
            for line in lines
        )

    def _retraction(self, sentence: str, support: float, best: list[int]) -> Check | None:
        """Later words that take the claim back, anywhere in the meeting. A citation does not hide them."""
        retriever, said_at = self._retriever, min(best)

        def support_of(*places: int) -> float:
            return self._entailment.support(retriever.text(sorted(set(places))), sentence)

        for cue in reversed([cue for cue in self._cues if cue > said_at]):
            later = range(cue, min(cue + 2, len(retriever.lines)))
            is_direct = self._takes_back(cue, said_at)
            if not is_direct and retriever.ranked(sentence, later)[0][1] < _ON_TOPIC:
                continue
            if support_of(*later, *(place for place in best if place > cue)) >= 0:
                return None  # The claim is the new plan.
            shown = [said_at, *later]
            if support_of(said_at) >= 0 and (is_direct or support_of(*shown) < 0):
                return self._contradicted(
                    min(support, support_of(*later)), "this was said, but later taken back", shown
                )
            if support >= 0:
                return replace(self._answer(support, "later words may take this back", shown), is_doubtful=True)
        return None

    def _takes_back(self, cue: int, said_at: int) -> bool:
        """Whether the cue is such as `Scratch that`, and nothing else was said that it could mean."""
        lines = self._retriever.lines
        if cue > said_at + _LINES_OF_A_REPLY or not _TAKES_THAT_BACK.search(lines[cue].text):
            return False
        return all(len(line.keys) <= 1 for line in lines[said_at + 1 : cue])

    @cached_property
    def _cues(self) -> list[int]:
        return [
            place
            for place, line in enumerate(self._retriever.lines)
            if _TAKES_THAT_BACK.search(line.text) or _CHANGES_THE_PLAN.search(line.text)
        ]

    def _missing(self, text: str, places: list[int]) -> list[str]:
        """The numbers, dates and speakers of the text that these lines lack. The models overlook them."""
        reader = self._transcript.reader
        said = {term.key for term in reader.terms(self._retriever.text(places))}
        details = [term for term in reader.terms(text) if term.kind in ("number", "date") or term.key.startswith("@")]
        return [term.text for term in details if term.weight == 1 and term.key not in said]

    def _around(self, best: list[int], places: list[int]) -> list[int]:
        return [place for place in places if any(abs(place - near) <= 1 for near in best)]

    def _contradicted(self, support: float, reason: str, best: list[int]) -> Check:
        """It is doubtful too, in case a low threshold lets it pass."""
        return replace(self._answer(support, reason, best), is_contradicted=True, is_doubtful=True)

    def _answer(self, support: float, reason: str, best: list[int]) -> Check:
        lines, passages = self._retriever.lines, self._transcript.passages
        return Check(
            score=round(chance(support), 3),
            reason=reason,
            evidence=list(dict.fromkeys(passages[lines[place].passage].id for place in best)),
            excerpts=[(lines[place].passage, lines[place].text) for place in best],
        )


def _clauses(sentence: str) -> list[str]:
    """Those that can be checked alone. A simple sentence has none."""
    parts = _BETWEEN_CLAUSES.split(sentence.rstrip("."))
    return [f"{part}." for part in parts if len(parts) > 1 and len(part.split()) >= _WORDS_OF_A_CLAUSE]
