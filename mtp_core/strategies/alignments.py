"""Words and speakers' turns, with the speaker of each word."""

from collections import Counter
from dataclasses import dataclass
from typing import TypedDict

from hypothesis import strategies as st

from mtp_core.strategies import speech
from mtp_core.strategies.choices import Choices, independent

_SPEAKERS = ("A", "B", "SPEAKER_00", "0", "José", "a")
# On a coarse grid, edges often meet, and one turn often lies inside another.
_STEPS = 24


class DrawnWord(TypedDict):
    text: str
    start_ms: int
    end_ms: int


class DrawnTurn(TypedDict):
    speaker: str
    start_ms: int
    end_ms: int


@dataclass(frozen=True)
class DrawnAlignment:
    words: list[DrawnWord]
    turns: list[DrawnTurn]
    speakers: list[str | None]
    """For each word, the speaker whose turns overlap it most in sum, or None if no turn overlaps it."""


def alignments() -> st.SearchStrategy[DrawnAlignment]:
    """Words and turns, either of which may be unsorted or empty. No word has a tie, and no speaker overlaps itself."""
    return independent(_alignments())


@st.composite
def _alignments(draw: st.DrawFn) -> DrawnAlignment:
    choices = Choices(draw)
    origin = speech.moment_ms(choices) if choices.chance(0.5) else 0
    step = choices.pick((100, 100, 1, 37, 1000))

    def stretch(lengths: tuple[int, ...]) -> tuple[int, int]:
        start = origin + step * choices.number(0, _STEPS)
        return start, start + step * choices.pick(lengths)

    turns: list[DrawnTurn] = []
    words: list[DrawnWord] = []
    cast = choices.several(lambda: choices.pick(_SPEAKERS), 2, 4, more=0.5)

    def add_turn(speaker: str, start: int, end: int) -> None:
        if not any(turn["speaker"] == speaker and _overlap(turn, start, end) for turn in turns):
            turns.append({"speaker": speaker, "start_ms": start, "end_ms": end})

    def add_word(start: int, end: int) -> None:
        words.append({"text": speech.word(choices), "start_ms": start, "end_ms": end})

    def add_interruption() -> None:
        """One speaker has most of a word, though its middle and the longest turn are another's."""
        start, _ = stretch((0,))
        edges = [start + step * edge for edge in (0, 2, 5, 7)]
        for speaker, first, last in zip((cast[0], cast[1], cast[0]), edges, edges[1:], strict=False):
            add_turn(speaker, first, last)
        add_word(edges[0], edges[-1])

    def add_monologue() -> None:
        """A turn that began long before the words, and before many short turns of another speaker."""
        start = max(origin - choices.pick((40_000, 600_000)), 0)
        add_turn(cast[0], start, origin + step * choices.number(1, _STEPS))
        for remark in range(start + 1000, origin - 1000, 3000)[: choices.pick((0, 12, 120))]:
            add_turn(cast[1], remark, remark + 500)

    choices.maybe(add_interruption, 0.2)
    choices.maybe(add_monologue, 0.15)
    for add in (
        lambda: add_turn(choices.pick(cast), *stretch((4, 1, 2, 3, 6, 10, _STEPS, 0))),
        lambda: add_word(*stretch((2, 1, 3, 4, 5, 8, 0))),
    ):
        choices.several(add, int(not choices.chance(0.1)), 10, more=0.8)
    if not choices.chance(0.4):
        turns.sort(key=lambda turn: turn["start_ms"])
    if not choices.chance(0.2):
        words.sort(key=lambda word: word["start_ms"])
    words = [word for word in words if _has_one_answer(word, turns)]
    return DrawnAlignment(words, turns, [next(iter(_speakers_by_overlap(word, turns)), None) for word in words])


def _overlap(turn: DrawnTurn, start: int, end: int) -> int:
    return max(min(turn["end_ms"], end) - max(turn["start_ms"], start), 0)


def _speakers_by_overlap(word: DrawnWord, turns: list[DrawnTurn]) -> dict[str, int]:
    overlaps: Counter[str] = Counter()
    for turn in turns:
        overlaps[turn["speaker"]] += _overlap(turn, word["start_ms"], word["end_ms"])
    return dict((+overlaps).most_common())


def _has_one_answer(word: DrawnWord, turns: list[DrawnTurn]) -> bool:
    # A word of no length overlaps nothing, yet a sound aligner may give it to the turn around it.
    if word["start_ms"] == word["end_ms"]:
        return not any(turn["start_ms"] <= word["start_ms"] <= turn["end_ms"] for turn in turns)
    first, second, *_ = *_speakers_by_overlap(word, turns).values(), 0, -1
    return first != second
