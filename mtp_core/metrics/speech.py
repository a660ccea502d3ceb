"""One side of one recording, as plain arrays that any executor can send to a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.transcripts.nist_marks import Choice, Phrase

TimedText = tuple[str, int, int]


class Pieces(NamedTuple):
    """The smallest timed pieces of speech: words where they have times, else segments."""

    texts: Sequence[str]
    segments: Array
    start: Array
    end: Array


def _none() -> Array:
    return np.zeros(0, np.int64)


@dataclass(frozen=True, kw_only=True)
class Speech:
    """Segments in start order. Times are microseconds, and 0 where there are none."""

    labels: Sequence[str | None] = ()
    speaker: Array = field(default_factory=_none)
    """Each segment's index into `labels`."""
    start: Array = field(default_factory=_none)
    end: Array = field(default_factory=_none)
    texts: Sequence[str] = ()
    words: dict[int, list[TimedText]] = field(default_factory=dict)
    """For some segments, the words with their own times. These stand in for the segment's text."""
    choices: dict[int, Sequence[Choice]] = field(default_factory=dict)
    """For some segments, the alternative wordings. Scoring settles them before a metric sees the speech."""
    word_turns: "Speech | None" = None
    """Where words have times: the turns that they make up, with no text."""

    @property
    def turns(self) -> "Speech":
        """When each speaker talks, for the time metrics."""
        return self.word_turns or self

    @cached_property
    def pieces(self) -> Pieces:
        if not self.words:
            return Pieces(self.texts, np.arange(len(self.texts)), self.start, self.end)
        wholes = zip(self.texts, self.start.tolist(), self.end.tolist(), strict=True)
        by_segment = [self.words.get(index, [whole]) for index, whole in enumerate(wholes)]
        pieces = [piece for segment in by_segment for piece in segment]
        segments = np.arange(len(by_segment)).repeat([len(segment) for segment in by_segment])
        start, end = (np.array([piece[edge] for piece in pieces], np.int64) for edge in (1, 2))
        return Pieces([piece[0] for piece in pieces], segments, start, end)


def shifted(speech: Speech, offset: int) -> Speech:
    def moved(phrase: Phrase) -> Phrase:
        if phrase.start is None or phrase.end is None:
            return phrase
        return Phrase(phrase.text, phrase.start + offset, phrase.end + offset)

    if not offset:
        return speech
    return replace(
        speech,
        start=speech.start + offset,
        end=speech.end + offset,
        words={
            index: [(text, start + offset, end + offset) for text, start, end in words]
            for index, words in speech.words.items()
        },
        choices={
            index: [[list(map(moved, alternative)) for alternative in choice] for choice in choices]
            for index, choices in speech.choices.items()
        },
        word_turns=speech.word_turns and shifted(speech.word_turns, offset),
    )


def named_pairs(
    reference: Speech, hypothesis: Speech, pairs: list[tuple[int, int]]
) -> list[tuple[str | None, str | None]]:
    return [(reference.labels[row], hypothesis.labels[column]) for row, column in pairs]


def renamed(speech: Speech, names: Mapping[str | None, str]) -> Speech:
    """Two speakers who get one name become one."""
    given = [names.get(label, label) for label in speech.labels]
    labels = list(dict.fromkeys(given))
    speaker = np.array([*map(labels.index, given)], np.int64)[speech.speaker]
    return replace(
        speech, labels=labels, speaker=speaker, word_turns=speech.word_turns and renamed(speech.word_turns, names)
    )
