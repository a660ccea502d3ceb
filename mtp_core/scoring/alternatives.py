"""Settling alternations and optional words, so that the word metrics compare plain text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from mtp_core.base.errors import DataError
from mtp_core.base.wording import quote
from mtp_core.metrics.alternatives import Alternative, best_alternatives
from mtp_core.metrics.english_style.vocabulary import FILLERS
from mtp_core.metrics.speech import Speech
from mtp_core.transcripts.nist_marks import Choice, Phrase

_OPTIONAL_WORD = re.compile(r"(?<!\S)\(([^\s()]+)\)(?!\S)")
_MOST_VARIANTS = 1_024


class Wording(NamedTuple):
    reference: Speech
    hypothesis: Speech
    omitted: Sequence[str] = ()
    """The reference's optional tokens that were left out. They count as correct."""


@dataclass
class _Part:
    """A stretch of one segment, with its alternatives."""

    segment: int
    alternatives: Choice
    optional: Sequence[Sequence[Phrase]] = ()
    """For each alternative, the optional words that it leaves out; empty if there are none."""
    taken: int = 0

    def omitted(self, alternative: int) -> Sequence[Phrase]:
        if not self.optional:
            return ()
        return self.optional[alternative]


@dataclass
class _OpenSide:
    speech: Speech
    parts: list[_Part] = field(default_factory=list)

    def parts_of(self, label: str | None) -> list[_Part]:
        speaker = self.speech.labels.index(label)
        return [part for part in self.parts if self.speech.speaker[part.segment] == speaker]

    def settled(self) -> Speech:
        texts, words = list(self.speech.texts), {}
        for segment, parts in groupby(self.parts, lambda part: part.segment):
            phrases = [phrase for part in parts for phrase in part.alternatives[part.taken]]
            texts[segment] = " ".join(phrase.text for phrase in phrases)
            timed = [(text, start, end) for text, start, end in phrases if start is not None and end is not None]
            if timed:
                words[segment] = timed
        return replace(self.speech, texts=texts, words=words, choices={})


def has_choices(speech: Speech, *, optional_words: bool) -> bool:
    return bool(speech.choices) or (optional_words and any(map(_OPTIONAL_WORD.search, speech.texts)))


def with_one_guess(hypothesis: Speech, *, optional_words: bool) -> Speech:
    """Only the first of its alternatives. Only a hesitation stays optional, or `(hall) (kiln)` would be two guesses."""
    if not has_choices(hypothesis, optional_words=optional_words):
        return hypothesis
    parts = list(_parts(hypothesis, optional_words=False))
    if optional_words:
        for part in parts:
            phrases = part.alternatives[0]
            part.alternatives = [[phrase._replace(text=_OPTIONAL_WORD.sub(_guess, phrase.text)) for phrase in phrases]]
    return _OpenSide(hypothesis, parts).settled()


def _guess(optional: re.Match[str]) -> str:
    word = optional[1]
    is_hesitation = word.lower() in FILLERS or word.startswith(("%", "-")) or word.endswith("-")
    return optional[0] if is_hesitation else word


class WordingChooser:
    def __init__(
        self, reference: Speech, hypothesis: Speech, tokenize: Callable[[str], list[str]], *, optional_words: bool
    ) -> None:
        self._sides = [_OpenSide(side, list(_parts(side, optional_words))) for side in (reference, hypothesis)]
        self._tokenize = cache(tokenize)
        self._ids: dict[str, int] = defaultdict(lambda: len(self._ids))

    def in_order_of_time(self) -> Wording:
        """The wording with the fewest errors between all the words of each side."""
        self._choose(*(side.parts for side in self._sides))
        return self._wording()

    def by_speaker(self, pairs: Sequence[tuple[str | None, str | None]]) -> Wording:
        """Choose again within each pair of speakers, where simultaneous speech cannot mislead the alignment."""
        reference, hypothesis = self._sides
        for said_by, heard_from in pairs:
            self._choose(reference.parts_of(said_by), hypothesis.parts_of(heard_from))
        return self._wording()

    def _choose(self, *sides: list[_Part]) -> None:
        reference, hypothesis = ([self._encoded(part) for part in parts] for parts in sides)
        for parts, indexes in zip(sides, best_alternatives(reference, hypothesis), strict=True):
            for part, index in zip(parts, indexes, strict=True):
                part.taken = index

    def _encoded(self, part: _Part) -> list[Alternative]:
        encoded = []
        for index, phrases in enumerate(part.alternatives):
            ids = [self._ids[token] for token in self._tokens(phrases)]
            encoded.append(Alternative(ids, is_omission=not ids and bool(part.omitted(index))))
        return encoded

    def _tokens(self, phrases: Sequence[Phrase]) -> list[str]:
        return self._tokenize(" ".join(phrase.text for phrase in phrases))

    def _wording(self) -> Wording:
        reference, hypothesis = self._sides
        omitted = [token for part in reference.parts for token in self._tokens(part.omitted(part.taken))]
        return Wording(reference.settled(), hypothesis.settled(), omitted)


def _parts(speech: Speech, optional_words: bool) -> Iterator[_Part]:
    """At least one part for each segment."""
    for segment, text in enumerate(speech.texts):
        if segment in speech.choices:
            choices = speech.choices[segment]
        elif segment in speech.words:
            choices = [[[Phrase(*word) for word in speech.words[segment]]]]
        else:
            choices = [[[Phrase(text)]]]
        for choice in choices:
            if not optional_words:
                yield _Part(segment, choice)
            elif len(choice) == 1:
                yield from _split_at_optional_words(segment, choice[0])
            else:
                yield _with_omissions(segment, choice)


def _pieces(phrases: Sequence[Phrase]) -> Iterator[tuple[Phrase, bool]]:
    """Each optional word without its brackets, and each stretch between them; and whether it is optional."""
    for phrase in phrases:
        for index, text in enumerate(_OPTIONAL_WORD.split(phrase.text)):
            if text.strip():
                yield phrase._replace(text=text.strip()), index % 2 == 1


def _split_at_optional_words(segment: int, phrases: Sequence[Phrase]) -> Iterator[_Part]:
    plain: list[Phrase] = []
    for phrase, is_optional in _pieces(phrases):
        if is_optional:
            yield _Part(segment, [plain])
            yield _Part(segment, [[phrase], []], optional=[[], [phrase]])
            plain = []
        else:
            plain.append(phrase)
    yield _Part(segment, [plain])


def _with_omissions(segment: int, choice: Choice) -> _Part:
    """An alternative with optional words becomes several: one for each set of them that is left out."""
    alternatives: list[Sequence[Phrase]] = []
    optional: list[Sequence[Phrase]] = []
    for phrases in choice:
        variants: list[tuple[list[Phrase], list[Phrase]]] = [([], [])]
        for phrase, is_optional in _pieces(phrases):
            grown = [([*said, phrase], omitted) for said, omitted in variants]
            if is_optional:
                grown += [(said, [*omitted, phrase]) for said, omitted in variants]
            if len(grown) > _MOST_VARIANTS:
                raise DataError(f"too many words are optional in the alternative {quote(phrases[0].text)}")
            variants = grown
        alternatives += [said for said, _ in variants]
        optional += [omitted for _, omitted in variants]
    return _Part(segment, alternatives, optional)
