"""Finding the few hundred words of a whole meeting that a small model should read."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mtp_core.notes.checkers.semantic.models import Embedder
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.terms import as_written, sentences, with_digits

MOST_WORDS = 300
ON_TOPIC = 0.45
"""How much a line must bear on a claim, as `Retriever.ranked` gives it."""

_NEARLY_THE_BEST = 0.75
_MOST_BEST_LINES = 3
_LONGEST_LINE = 60
_WORDS_IN_A_STRETCH = 30
_WORTH_OF_SHARED_WORDS = 0.6
_FILLER = re.compile(r"(?<![\w-])(?:[Uu]h+|[Uu]m+|[Ee]h|[Ee]rm?|[Mm]m+ ?- ?hmm|[Hh]m+|Mm+)(?![\w-])(?: ?[,.])?")
_REPEATED = re.compile(r"(?i)\b((?:[a-z']+ ){1,3})\1+")
# Text that was taken from a page can lose the unbreakable spaces around a number.
_LOST_SPACE = re.compile(r"\b[A-Za-z][a-z]{2,}(?=\d)|\b(?:at|of|to|by|in|on)(?=\d)|\d(?=[a-z]{4})")
_STRAY_LETTER = re.compile(r"(?<!\S)[b-hj-w] (?=[a-zI])")
_INTRODUCTION = re.compile(r"\b(?:I'm|I am|[Mm]y name is|[Mm]y name's) ([A-Z][a-z]+)\b(?=[,.]| and\b)")
_NUMBER_WORDS = re.compile(
    r"\b(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+ty|\w+teen|hundred|thousand)\b"
)


class Line(NamedTuple):
    """A sentence of the transcript, without its fillers."""

    passage: int
    speaker: str | None
    text: str
    keys: frozenset[str]


class Retriever:
    def __init__(self, transcript: IndexedTranscript, embedder: Embedder) -> None:
        self._transcript, self._embedder = transcript, embedder
        self.lines = [
            Line(index, passage.speaker, text, self.topic(in_digits(text)))
            for index, passage in enumerate(transcript.passages)
            for text in _short_sentences(_cleaned(passage.text))
        ]
        self.names = {line.speaker: name[1] for line in self.lines if (name := _INTRODUCTION.search(line.text))}
        """The names by which speakers introduce themselves."""
        self._uses = Counter(key for line in self.lines for key in line.keys)

    def topic(self, text: str) -> frozenset[str]:
        """Who is named must not choose the evidence, since that is what may be wrong."""
        terms = self._transcript.reader.terms(text)
        return frozenset(term.key for term in terms if term.weight >= 0.5 and not term.key.startswith("@"))

    def within(self, cited: Collection[int] | None) -> list[int]:
        return [place for place, line in enumerate(self.lines) if cited is None or line.passage in cited]

    def evidence(self, claim: str, places: list[int]) -> list[int]:
        """The lines to read. Each further stretch is chosen for the words that the others lack."""
        if self.size(places) <= MOST_WORDS:
            return places
        stretches = list(self._stretches(places))
        texts = [" ".join(self.lines[place].text for place in stretch) for stretch in stretches]
        closeness = self._embedder.similarities(claim, texts)
        keys = [frozenset().union(*(self.lines[place].keys for place in stretch)) for stretch in stretches]
        weights = self._weights(claim)
        chosen: list[int] = []
        left = list(range(len(stretches)))
        while left and self.size(chosen) < MOST_WORDS - _WORDS_IN_A_STRETCH:
            best = max(left, key=lambda index: closeness[index] + _shared(weights, keys[index]))
            taken = [best]
            if not chosen:
                taken += [best - 1, best + 1]
            for index in taken:
                if index in left:
                    left.remove(index)
                    chosen += stretches[index]
            weights |= {key: weights[key] / 3 for key in keys[best] & weights.keys()}
        return sorted(chosen)

    def ranked(self, claim: str, places: Sequence[int]) -> list[tuple[int, float]]:
        """The lines with how much each bears on the claim, best first."""
        closeness = self._embedder.similarities(claim, [self.lines[place].text for place in places])
        weights = self._weights(claim)
        scores = [
            near + _shared(weights, self.lines[place].keys) for place, near in zip(places, closeness, strict=True)
        ]
        return sorted(zip(places, scores, strict=True), key=lambda pair: -pair[1])

    def best(self, claim: str, places: list[int]) -> list[int]:
        """The lines that bear most on the claim, best first. A question comes with its answer."""
        ranked = self.ranked(claim, places)
        least = max(ON_TOPIC, _NEARLY_THE_BEST * ranked[0][1])
        best = [place for place, bearing in ranked if bearing >= least]
        if best and self.lines[best[0]].text.endswith("?") and best[0] + 1 in places:
            best.insert(1, best[0] + 1)
        return list(dict.fromkeys(best))[:_MOST_BEST_LINES]

    def text_around(self, best: list[int], places: list[int]) -> str:
        return self.text([place for place in places if any(abs(place - near) <= 1 for near in best)])

    def text(self, places: Sequence[int]) -> str:
        """As turns, each with its speaker."""
        turns = []
        for speaker, lines in groupby((self.lines[place] for place in places), key=lambda line: line.speaker):
            words = " ".join(in_digits(line.text) for line in lines)
            if speaker is None:
                turns.append(words)
            elif speaker in self.names and self.names[speaker] not in speaker:
                turns.append(f"{speaker} ({self.names[speaker]}): {words}")
            else:
                turns.append(f"{speaker}: {words}")
        return "\n".join(turns)

    def size(self, places: Sequence[int]) -> int:
        return sum(max(len(self.lines[place].text.split()), len(self.lines[place].text) // 12) for place in places)

    def _stretches(self, places: list[int]) -> Iterator[list[int]]:
        stretch: list[int] = []
        for place in places:
            stretch.append(place)
            if self.size(stretch) >= _WORDS_IN_A_STRETCH:
                yield stretch
                stretch = []
        if stretch:
            yield stretch

    def _weights(self, claim: str) -> dict[str, float]:
        """Each term's part of the claim, rare ones counting more."""
        rarity = {key: math.log(2 + len(self.lines) / (1 + self._uses[key])) for key in sorted(self.topic(claim))}
        total = sum(rarity.values())
        return {key: value / total for key, value in rarity.items()}


@lru_cache(maxsize=10_000)
def in_digits(text: str) -> str:
    """The models do not know that `twenty five` is `25`."""
    text = re.sub(r"\btwice\b", "2 times", text)
    if not _NUMBER_WORDS.search(text.lower()) and "half" not in text:
        return text
    text = re.sub(r"(?<=\d)0{6}\b", " million", re.sub(r"(?<=\d)0{9}\b", " billion", with_digits(text)))
    # `Twelve fifty`, of a price.
    return re.sub(r"(?<![\d.,] )(?<![\d.,])\b(\d\d?) ([1-9]\d)\b(?! \d)", r"\1.\2", text)


def _shared(weights: dict[str, float], keys: frozenset[str]) -> float:
    return _WORTH_OF_SHARED_WORDS * sum(weight for key, weight in weights.items() if key in keys)


def _cleaned(text: str) -> str:
    text = _FILLER.sub(" ", as_written(text))
    text = re.sub(r" (?=[,.?!;:](?!\d)|'(?:s|m|d|re|ve|ll)\b|n't\b)", "", " ".join(text.split()))
    text = _REPEATED.sub(_said_once, _STRAY_LETTER.sub("", _LOST_SPACE.sub(r"\g<0> ", text)))
    return re.sub(r",(?=[,.?])|^[,.] ?", "", text)


def _said_once(repeated: re.Match[str]) -> str:
    """`Twenty twenty` is no stutter."""
    if _NUMBER_WORDS.search(repeated[1].lower()):
        return repeated[0]
    return repeated[1]


def _short_sentences(text: str) -> Iterator[str]:
    """Some transcripts have no full stops."""
    for sentence in sentences(text):
        words = sentence.split()
        if any(map(str.isalnum, sentence)):
            length = math.ceil(len(words) / math.ceil(len(words) / _LONGEST_LINE))
            yield from (" ".join(words[start : start + length]) for start in range(0, len(words), length))
