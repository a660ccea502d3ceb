"""Later words that take a claim back, anywhere in the meeting. A citation does not hide them."""

import re

from mtp_core.notes.checkers.semantic.assessment import Assessment, contradiction
from mtp_core.notes.checkers.semantic.entailment import Entailment
from mtp_core.notes.checkers.semantic.retrieval import ON_TOPIC, Retriever

_LINES_OF_A_REPLY = 4
_TAKES_THAT_BACK = re.compile(
    r"(?i)\b(?:(?:scratch|scrap|forget|cancel|strike) (?:that|it|what I said)(?=[,.!;]|$)|take (?:that|it) back)"
)
_CHANGES_THE_PLAN = re.compile(
    r"(?i)\b(?:(?:scratch|scrap|forget|cancel|drop) (?:about|the)|never mind|second thoughts?|change of plans?"
    r"|chang\w+ (?:my|our) minds?|correction|I was wrong|I misspoke|make (?:that|it)(?= \d| \w+day)|no longer"
    r"|after all|any ?more|instead(?! of)|is off|called off|cancell?ed|(?:won't|not) (?:do|be doing) (?:that|it)"
    r"|actually,? (?:no|let's|(?:we|I) (?:won't|can't)))\b"
)


class Retractions:
    def __init__(self, retriever: Retriever, entailment: Entailment) -> None:
        self._retriever, self._entailment = retriever, entailment
        self._cues = [
            place
            for place, line in enumerate(retriever.lines)
            if _TAKES_THAT_BACK.search(line.text) or _CHANGES_THE_PLAN.search(line.text)
        ]

    def find(self, sentence: str, support: float, best: list[int]) -> Assessment | None:
        retriever, said_at = self._retriever, min(best)

        def support_of(*places: int) -> float:
            return self._entailment.support(retriever.text(sorted(set(places))), sentence)

        for cue in reversed([cue for cue in self._cues if cue > said_at]):
            later = range(cue, min(cue + 2, len(retriever.lines)))
            is_direct = self._takes_back(cue, said_at)
            if not is_direct and retriever.ranked(sentence, later)[0][1] < ON_TOPIC:
                continue
            if support_of(*later, *(place for place in best if place > cue)) >= 0:
                return None  # The claim is the new plan.
            shown = [said_at, *later]
            if support_of(said_at) >= 0 and (is_direct or support_of(*shown) < 0):
                return contradiction(min(support, support_of(*later)), "this was said, but later taken back", shown)
            if support >= 0:
                return Assessment(support, "later words may take this back", shown, is_doubtful=True)
        return None

    def _takes_back(self, cue: int, said_at: int) -> bool:
        """Whether the cue is such as `Scratch that`, and nothing else was said that it could mean."""
        lines = self._retriever.lines
        if cue > said_at + _LINES_OF_A_REPLY or not _TAKES_THAT_BACK.search(lines[cue].text):
            return False
        return all(len(line.keys) <= 1 for line in lines[said_at + 1 : cue])
