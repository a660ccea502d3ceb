"""One detail of a claim that the transcript gives otherwise, found by setting the claim against its rivals."""

import re

from mtp_core.base.wording import quote
from mtp_core.notes.checkers.semantic.assessment import Assessment, contradiction
from mtp_core.notes.checkers.semantic.entailment import Entailment
from mtp_core.notes.checkers.semantic.retrieval import Line, Retriever
from mtp_core.notes.checkers.semantic.rivals import rivals
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.ownership import answers, is_offer, may_have_taken_on

_BETWEEN_CLAUSES = re.compile(
    r", (?:and|but|while|though|although|so|as|which) |,? (?:because|since|so that|and that) |[;:] | and (?=[a-z]+ed )"
)
_WORDS_OF_A_CLAUSE = 4
_LINES_UNTIL_AN_OFFER = 8
_LEAST_SUPPORT_OF_AN_OFFER = -0.5
_TASK = re.compile(r"\b(?:will|(?:is|are|agreed|offered|promised|volunteered) to)\b")


class WrongDetails:
    def __init__(self, transcript: IndexedTranscript, retriever: Retriever, entailment: Entailment) -> None:
        self._transcript, self._retriever, self._entailment = transcript, retriever, entailment

    def find(self, sentence: str, support: float, best: list[int], source: str) -> Assessment | None:
        """`source` is the text around the best lines."""
        lines = [self._retriever.lines[place] for place in best]
        for rival in rivals(sentence, lines, self._transcript.reader, is_supported=support >= 0):
            theirs = self._entailment.support(source, rival.claim)
            if theirs < rival.least_support:
                continue
            lead = theirs - self._entailment.support(source, sentence)
            if lead < rival.least_lead:
                continue
            found = contradiction(min(support, -lead), rival.reason, best)
            if rival.replaced_speaker and self._may_be_theirs(sentence, rival.replaced_speaker, lines):
                return found._replace(is_contradicted=False, reason=f"{found.reason}, who speaks on this too")
            return found
        return None

    def find_in_a_clause(self, sentence: str, support: float, citable: list[int]) -> Assessment | None:
        """The models overlook a detail in a long sentence, and each clause may have a passage of its own."""
        retriever = self._retriever
        for clause in _clauses(sentence):
            places = retriever.evidence(clause, citable)
            if best := retriever.best(clause, places):
                found = self.find(clause, support, best, retriever.text_around(best, places))
                if found and found.is_contradicted:
                    return found
        return None

    def find_another_owner(self, sentence: str, support: float, best: list[int]) -> Assessment | None:
        """The models give a task to whoever raised it, though another person takes it on a little later."""
        reader, lines = self._transcript.reader, self._retriever.lines
        owner = next(iter(reader.terms(sentence)), None)
        if not owner or not owner.key.startswith("@") or not _TASK.search(sentence):
            return None
        discussion = range(best[0], min(best[0] + _LINES_UNTIL_AN_OFFER, len(lines)))
        offer = next((place for place in discussion if is_offer(lines[place].text)), None)
        if offer is None or any(self._may_point_to(lines[place], owner.key) for place in {*best, *discussion}):
            return None
        if not (volunteer := lines[offer].speaker):
            return None
        source = self._retriever.text(range(best[0], min(offer + 2, len(lines))))
        theirs = self._entailment.support(source, reader.with_first_speaker(sentence, volunteer))
        lead = theirs - self._entailment.support(source, sentence)
        if theirs < _LEAST_SUPPORT_OF_AN_OFFER or lead <= 0:
            return None
        reason = f"{quote(volunteer)} offers to do something at that point, and {quote(owner.text)} does not"
        return Assessment(min(support, -lead), reason, list(dict.fromkeys([offer, best[0]])), is_doubtful=True)

    def _may_point_to(self, line: Line, person: str) -> bool:
        """Whether the person makes an offer in this line, or is named in it."""
        reader = self._transcript.reader
        if reader.key_of(line.speaker) == person:
            return is_offer(line.text)
        return any(term.key == person for term in reader.terms(line.text))

    def _may_be_theirs(self, sentence: str, person: str, lines: list[Line]) -> bool:
        transcript = self._transcript
        if _TASK.search(sentence):
            return may_have_taken_on(transcript, lines[0].passage, person)
        # A question often has more of a topic's words than its answer.
        return any(
            transcript.reader.key_of(line.speaker) == person or answers(transcript, line.passage, person)
            for line in lines
        )


def _clauses(sentence: str) -> list[str]:
    """Those that can be checked alone. A simple sentence has none."""
    parts = _BETWEEN_CLAUSES.split(sentence.rstrip("."))
    return [f"{part}." for part in parts if len(parts) > 1 and len(part.split()) >= _WORDS_OF_A_CLAUSE]
