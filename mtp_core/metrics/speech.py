"""One side of one recording, as plain arrays that any executor can send to a worker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.transcripts.nist_marks import Choice

TimedText = tuple[str, int, int]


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
