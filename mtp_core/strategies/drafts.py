"""A transcript file before it is saved, and the meeting that it is written from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from mtp_core.strategies import speech
from mtp_core.strategies.choices import Choices

_MOST_UTTERANCES = 8
_LONG_MEETING = 110


class DrawnSpan(TypedDict):
    recording: str | None
    speaker: str | None
    start_ms: int
    end_ms: int
    text: str


class Utterance(NamedTuple):
    speaker: str | None
    start_ms: int
    end_ms: int
    words: list[str]

    def span(self, recording: str | None = None) -> DrawnSpan:
        speaker, start, end, words = self
        return {"recording": recording, "speaker": speaker, "start_ms": start, "end_ms": end, "text": " ".join(words)}


class Damage(NamedTuple):
    position: int
    line: str
    """What replaces the line at that position."""
    ends_the_file: bool = False


@dataclass
class Draft:
    lines: list[str] = field(default_factory=list)
    spans: list[DrawnSpan] = field(default_factory=list)
    damages: list[Damage] = field(default_factory=list)
    """The ways in which the file could be damaged."""

    def add(self, line: str, *damaged: str, cut: str | None = None) -> None:
        self.damages += (Damage(len(self.lines), version) for version in damaged)
        if cut:
            self.damages.append(Damage(len(self.lines), cut, ends_the_file=True))
        self.lines.append(line)


Writer = Callable[[Choices, int], Draft]
"""Takes the least number of utterances, which is 0 unless the file will be damaged."""


def cast(choices: Choices, names: Sequence[str]) -> list[str]:
    """Sometimes two of them differ only in case."""
    chosen = choices.several(lambda: choices.pick(names), 1, 4, more=0.75)
    folded = [name.casefold() for name in names]
    twins = [name for name in names if folded.count(name.casefold()) > 1]
    return twins if twins and choices.chance(0.15) else chosen


def meeting(
    choices: Choices,
    speakers: Sequence[str | None],
    least: int,
    write: Callable[[Choices, Utterance], None],
    *,
    in_turn: bool = False,
) -> None:
    """Unless they speak `in_turn`, people overlap, start together and are listed out of order.

    Each utterance is written as soon as it is drawn, so that shrinking can drop it together with its layout.
    """
    opening_ms = speech.moment_ms(choices)
    last = Utterance(None, opening_ms, opening_ms, [])

    def utter(choices: Choices) -> None:
        nonlocal last
        pause = speech.length_ms(choices)
        later = [last.end_ms, last.end_ms + pause, last.end_ms + pause, last.end_ms + 60 * pause]
        at_once = [(last.start_ms + last.end_ms) // 2, last.start_ms, max(last.start_ms - pause, 0)]
        start = choices.pick(later if in_turn else later + at_once)
        length = 0 if not in_turn and choices.chance(0.06) else speech.length_ms(choices)
        words = last.words if len(last.words) == 1 and choices.chance(0.15) else speech.words(choices)
        last = Utterance(choices.pick(speakers), start, start + length, words)
        write(choices, last)

    if not least and choices.chance(0.04):
        return
    choices.several(lambda: utter(choices), max(least, 1), _MOST_UTTERANCES)
    if choices.chance(0.02):
        bulk = choices.in_bulk()
        for _ in range(_LONG_MEETING):
            utter(bulk)
