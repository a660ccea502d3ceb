"""The errors in one class of words: numbers, negations, the speakers' names, or words that were said in overlap."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.tokens import Tokenizer, Tokens
from mtp_core.metrics.word_classes import is_negation, is_number, names_in
from mtp_core.metrics.words import CORRECT, DELETION, INSERTION, SUBSTITUTION, counts_before, runs_of
from mtp_core.scoring.alignment import AlignedSide, Alignment
from mtp_core.scoring.errors.keywords import occurrences
from mtp_core.scoring.errors.written_errors import Spellings

_MOST_ROWS_QUOTED = 4

_KINDS = {"substitutions": SUBSTITUTION, "deletions": DELETION, "insertions": INSERTION}


class _Mistake(NamedTuple):
    kind: str
    words: int
    start: int
    end: int


class WordClass:
    """`is_said` and `is_heard` say for each token of a side whether it is in the class."""

    def __init__(
        self, alignment: Alignment, is_said: Array, is_heard: Array, *, is_interchangeable: bool = False
    ) -> None:
        self._alignment = alignment
        # The index -1, of a row without that side's word, finds the appended value.
        self._is_said = np.append(is_said, False)[alignment.said]
        self._is_heard = np.append(is_heard, False)[alignment.heard]
        self._is_interchangeable = is_interchangeable
        self._total = int(self._is_said.sum())
        self._forgive_order_of_overlap()

    def counts(self) -> Counts:
        parts: dict[str, float] = {"changed": 0, "lost": 0, "added": 0}
        if self._is_interchangeable:
            del parts["changed"]
        for mistake in self._mistakes():
            parts[mistake.kind] += mistake.words
        return Counts(errors=sum(parts.values()), total=self._total, parts=parts)

    def examples(self) -> Spellings:
        spellings = Spellings()
        for _, _, start, end in self._mistakes():
            if end - start > _MOST_ROWS_QUOTED:
                members = start + np.flatnonzero(self._is_said[start:end] | self._is_heard[start:end])
                start, end = int(members[0]), int(members[-1]) + 1
                end = min(end, start + 3 * _MOST_ROWS_QUOTED)
            spellings.add(self._alignment.said_in(start, end), self._alignment.heard_in(start, end))
        return spellings

    def _forgive_order_of_overlap(self) -> None:
        """A `no` said during another's turn may be written before that turn or after it. It is not lost and added."""
        alignment = self._alignment
        is_wrong = alignment.operation != CORRECT
        spare = defaultdict(list)
        for row in np.flatnonzero(self._is_heard & is_wrong).tolist():
            spare[alignment.hypothesis.texts[alignment.heard[row]]].append(row)
        for row in np.flatnonzero(self._is_said & is_wrong).tolist():
            token = alignment.said[row]
            rows = spare[alignment.reference.texts[token]]
            # An inserted word stands between two words of the reference.
            before = alignment.last_said[rows]
            after = np.minimum(before + 1, len(alignment.reference.texts) - 1)
            is_beside = _is_simultaneous(alignment.reference, token, before)
            is_beside |= _is_simultaneous(alignment.reference, token, after)
            if is_beside.any():
                self._is_said[row] = False
                self._is_heard[rows.pop(int(is_beside.argmax()))] = False

    def _mistakes(self) -> Iterator[_Mistake]:
        """A run of errors is taken whole, because which of its words the alignment pairs is chance."""
        said_before, heard_before = counts_before(self._is_said), counts_before(self._is_heard)
        for start, end in runs_of(self._alignment.operation != CORRECT):
            said, heard = said_before[end] - said_before[start], heard_before[end] - heard_before[start]
            if self._is_interchangeable:
                said, heard = max(said - heard, 0), max(heard - said, 0)
            if said and heard:
                yield _Mistake("changed", said, start, end)
            elif said:
                yield _Mistake("lost", said, start, end)
            elif heard:
                yield _Mistake("added", heard, start, end)


def _is_simultaneous(reference: AlignedSide, token: int, others: Array) -> Array:
    """For each of the other tokens: whether it is another speaker's, in a segment that overlaps the token's."""
    start, end = reference.segment_times[token]
    starts, ends = reference.segment_times[others].T
    speakers = reference.tokens.speaker
    is_simultaneous: Array = (starts < end) & (ends > start) & (speakers[others] != speakers[token])
    return is_simultaneous


def numbers(alignment: Alignment) -> WordClass:
    said, heard = (
        np.array([is_number(token, form.text) for token, form in zip(side.texts, side.written, strict=True)], bool)
        for side in (alignment.reference, alignment.hypothesis)
    )
    return WordClass(alignment, said, heard)


def negations(alignment: Alignment) -> WordClass:
    """`do not` for `don't` keeps the meaning, so it is no error here."""
    said, heard = (
        np.array([*map(is_negation, side.texts)], bool) for side in (alignment.reference, alignment.hypothesis)
    )
    return WordClass(alignment, said, heard, is_interchangeable=True)


def names(alignment: Alignment, tokenizer: Tokenizer) -> WordClass:
    labels = alignment.pair.reference.speech.labels
    phrases = {tuple(tokenizer(name)) for label in labels for name in names_in(label)} - {()}
    return WordClass(alignment, _is_name(alignment.reference, phrases), _is_name(alignment.hypothesis, phrases))


def _is_name(side: AlignedSide, phrases: set[tuple[str, ...]]) -> Array:
    """Where a transcript has capitals, they tell `Will` from `will`."""
    is_name = np.zeros(len(side.texts), bool)
    has_capitals = any(text != text.lower() for text in side.tokens.speech.texts)
    for phrase, start in occurrences(phrases, side.texts):
        if not (has_capitals and side.written[start].text.islower()):
            is_name[start : start + len(phrase)] = True
    return is_name


def is_covered(times: Array, starts: Array, ends: Array) -> Array:
    """Whether each time lies in one of the stretches, which may overlap."""
    covered: Array = np.searchsorted(np.sort(starts), times, "right") > np.searchsorted(np.sort(ends), times, "right")
    return covered


def errors_by_overlap(alignment: Alignment, *, in_overlap: bool) -> Counts:
    """An insertion goes with the word before it. Only the reference's times count, so all systems share a total."""
    is_row_in_overlap = np.append(_is_in_overlap(alignment.reference.tokens), False)[alignment.last_said]
    operations = alignment.operation[is_row_in_overlap == in_overlap]
    parts: dict[str, float] = {kind: int(np.sum(operations == operation)) for kind, operation in _KINDS.items()}
    return Counts(errors=sum(parts.values()), total=int(np.sum(operations != INSERTION)), parts=parts)


def _is_in_overlap(reference: Tokens) -> Array:
    speech, middles = reference.speech, reference.midpoints()
    is_in_overlap = np.zeros(len(reference), bool)
    for speaker, stream in enumerate(reference.streams):
        others = speech.speaker != speaker
        is_in_overlap[stream] = is_covered(middles[stream], speech.start[others], speech.end[others])
    return is_in_overlap
