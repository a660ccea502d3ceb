"""Matching rows by their meaning: embeddings propose, and entailment decides."""

import numpy as np

from mtp_core.metrics.assignment import best_pairs
from mtp_core.notes.checkers.semantic.entailment import CLEAR, Entailment, as_statement, chance
from mtp_core.notes.checkers.semantic.models import Embedder
from mtp_core.notes.checkers.semantic.retrieval import in_digits
from mtp_core.notes.matching import Matching, RowsToMatch, match_by_words, same_due, same_people
from mtp_core.notes.rows import ACTIONS, DECISIONS, MEMORY, Note
from mtp_core.notes.terms import Reader

_MOST_PROPOSED = 3
_SAME_TOPIC = 0.3
_TIE_BREAK = 0.05
# These are log-odds.
_LEAST_SUPPORT = -0.25
_CLEARLY_NOT = -2.0


class RowMatcher:
    def __init__(self, entailment: Entailment, embedder: Embedder) -> None:
        self._entailment, self._embedder = entailment, embedder

    def match(self, rows: RowsToMatch) -> Matching:
        if not all(self._entailment.can_read(row.text) for row in rows.reference):
            return match_by_words(rows)
        generated = [row for row in rows.generated if self._entailment.can_read(row.text)]
        pairs = self._pairs(generated, rows.reference, rows.evidence.reader)
        covered, unclear = set(), set()
        for wanted in set(rows.reference) - set(pairs.values()):
            # A task that stands for another task cannot stand for this one too.
            free = [row for row in generated if row not in pairs or row.section not in (ACTIONS, MEMORY)]
            is_said = self._is_said(wanted, self._proposed(wanted, free))
            if is_said:
                covered.add(wanted)
            elif is_said is None:
                unclear.add(wanted)
        return Matching(pairs, frozenset(covered), frozenset(unclear), is_by_meaning=True)

    def _is_said(self, wanted: Note, rows: list[Note]) -> bool | None:
        """Whether these rows together say it. None if the models cannot tell."""
        if not rows:
            return False
        source, claim = " ".join(map(_in_full, rows)), _in_full(wanted)
        support = self._entailment.support(source, claim)
        if not _CLEARLY_NOT < support < _LEAST_SUPPORT:
            return support >= _LEAST_SUPPORT
        stance = self._entailment.stance(source, claim)
        if stance.confirms >= CLEAR:
            return True
        if stance.is_silent >= CLEAR:
            return False
        return None

    def _pairs(self, generated: list[Note], reference: list[Note], reader: Reader) -> dict[Note, Note]:
        gain = np.zeros((len(generated), len(reference)))
        for column, wanted in enumerate(reference):
            for row in self._proposed(wanted, [row for row in generated if row.section == wanted.section]):
                if alike := self._alike(row, wanted):
                    details = same_people(row, wanted, reader) + same_due(row, wanted, reader)
                    gain[generated.index(row), column] = 1 + alike + _TIE_BREAK * details
        return {generated[ours]: reference[theirs] for ours, theirs in best_pairs(gain)}

    def _proposed(self, wanted: Note, rows: list[Note]) -> list[Note]:
        closeness = self._embedder.similarities(wanted.text, [row.text for row in rows])
        ranked = sorted(zip(rows, closeness, strict=True), key=lambda pair: -pair[1])
        # Rows with one wording differ in owner or date, and all are candidates.
        texts = list(dict.fromkeys(row.text for row, near in ranked if near >= _SAME_TOPIC))[:_MOST_PROPOSED]
        return [row for row, _ in ranked if row.text in texts]

    def _alike(self, ours: Note, theirs: Note) -> float:
        """0 unless each row follows from the other."""
        if ours.text.casefold() == theirs.text.casefold():
            return 1
        first, second = _statement(ours), _statement(theirs)
        forward = self._entailment.support(first, second)
        if forward < _LEAST_SUPPORT:
            return 0
        backward = self._entailment.support(second, first)
        if backward < _LEAST_SUPPORT:
            return 0
        return chance((forward + backward) / 2)


def _statement(row: Note) -> str:
    """A task in the imperative states nothing that could follow."""
    text = in_digits(row.text)
    if row.section == ACTIONS:
        return f"Someone will {text[:1].lower()}{text[1:]}."
    if text.endswith("?"):
        return as_statement(text)
    return f"{text}."


def _in_full(row: Note) -> str:
    """With what its section says of it: an opinion is no decision."""
    if row.section == MEMORY and row.owner:
        return f"{row.owner}: {_statement(row)}"
    if row.section == DECISIONS:
        return f"It was agreed: {_statement(row)}"
    return _statement(row)
