"""What NIST's formats say that the span frame has no column for: channels, and words that have alternatives."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

Stretch = tuple[int, int]
SpanKey = tuple[str | None, int | None, int | None, str]
"""A span's speaker, start, end and text."""


class Phrase(NamedTuple):
    """One or more words. Only CTM gives them times."""

    text: str
    start: int | None = None
    end: int | None = None


Choice = Sequence[Sequence[Phrase]]
"""The alternatives for one part of a span. Plain speech has one, and an empty one means that nothing need be said."""


class SpanMarks(NamedTuple):
    channel: str
    choices: Sequence[Choice] = ()
    """The whole span, part by part; empty if it has no alternatives. The frame's text has the first of each."""


@dataclass(frozen=True, kw_only=True)
class NistMarks:
    """The marks of one recording."""

    channels: tuple[str, ...] = ()
    spans: Mapping[SpanKey, Sequence[SpanMarks]] = field(default_factory=dict)
    """By content, which survives a new order of the rows. Empty with one channel and no alternatives."""
    unscored_by_channel: Mapping[str, Sequence[Stretch]] = field(default_factory=dict)
    """Empty with one channel."""

    @property
    def has_choices(self) -> bool:
        return any(marks.choices for alike in self.spans.values() for marks in alike)

    def of_spans(self, keys: Iterable[SpanKey]) -> Iterator[SpanMarks]:
        """The marks of each span. Two channels can hold the same span, so equal spans take their marks in turn."""
        remaining = {key: iter(alike) for key, alike in self.spans.items()}
        plain = SpanMarks(min(self.channels, default="1"))
        for key in keys:
            yield next(remaining.get(key, iter(())), plain)


def nist_marks(
    channels: Iterable[str],
    spans: Iterable[tuple[SpanKey, SpanMarks]],
    unscored_by_channel: Mapping[str, Sequence[Stretch]],
) -> NistMarks:
    channels = tuple(sorted(channels))
    by_content = defaultdict(list)
    for key, marks in spans:
        if marks.choices or len(channels) > 1:
            by_content[key].append(marks)
    if len(channels) == 1:
        unscored_by_channel = {}
    return NistMarks(channels=channels, spans=dict(by_content), unscored_by_channel=dict(unscored_by_channel))


def first_phrases(choices: Iterable[Choice]) -> list[Phrase]:
    """The first alternative that says something, of each choice."""
    return [phrase for choice in choices for phrase in next(filter(None, choice), ())]
