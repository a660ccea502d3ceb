"""A reference as turns, and as words that each have a turn and a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from mtp_core.metrics.basic import basic
from mtp_core.metrics.language import mixed_words, with_spaced_marks
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.non_speech import SOUND
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript, origins_of, spans_of

SLACK_S = 0.1
"""How far off a reference's times may be. It is also the shortest pause that can be heard as one."""

_LONGEST_HOLD_S = 1
_LONGEST_DOUBT_S = 3
_SENTENCE_ENDS = tuple(".?!。？！؟।")


class SaidWord(NamedTuple):
    text: str
    turn: int
    start: float
    end: float
    """Without word times, its share of its line."""
    is_break: bool = False
    """Whether it ends a line and a sentence, and its speaker goes on with no pause."""


@dataclass(kw_only=True)
class Turn:
    speaker: str | None
    start: float
    end: float
    lines: list[FrameSpan] = field(default_factory=list)
    words: range = range(0)
    """Its positions among the reference's words."""
    is_aside: bool = False
    """It lies within another's turn, as `yeah` often does. No answer to it is due."""
    overlaps: bool = False
    is_handover: bool = False
    """Another speaker is talking at its end, or starts with no pause."""
    may_go_on: bool = False
    """Its speaker is the next to talk, soon enough that a listener may well wait."""
    is_soon_followed: bool = False
    """The next turn starts before every listener would have taken the silence for an end."""

    @property
    def needs_end(self) -> bool:
        return not (self.is_aside or self.is_handover or self.may_go_on)


class Spoken(NamedTuple):
    turns: list[Turn]
    """In the order in which they end."""
    words: list[SaidWord]
    """Turn by turn."""


@lru_cache(maxsize=2**15)
def _tokens_of_word(written: str) -> tuple[str, ...]:
    return tuple(mixed_words(basic(with_spaced_marks(written))))


def tokens_of(text: str) -> list[str]:
    """Words without case or punctuation; characters, in the scripts that have no spaces."""
    return [token for written in SOUND.sub(" ", text).split() for token in _tokens_of_word(written)]


def why_untimed(reference: Transcript) -> str | None:
    if (reference.frame["timing"] != "exact").any() or origins_of(reference)[0].has_clock_times:
        return "the reference does not give the start and the end of each line in the audio"
    return None


def spoken_in(reference: Transcript) -> Spoken:
    """The reference must have times."""
    lines = list(spans_of(reference))
    if any(line.text for line in lines):
        lines = [line for line in lines if tokens_of(line.text)]
    turns = _joined(sorted(lines, key=_extent))
    _relate(turns)
    turns.sort(key=lambda turn: (turn.end, turn.start))
    words: list[SaidWord] = []
    for index, turn in enumerate(turns):
        first = len(words)
        words += _words_of(turn, index)
        turn.words, turn.lines = range(first, len(words)), []
    return Spoken(turns, words)


def _extent(line: FrameSpan) -> tuple[float, float]:
    """A line is often padded, so the times of its words are sharper."""
    start, end = line.start or 0, line.end or 0
    if _has_word_times(line):
        start, end = line.words[0].start or 0, max(word.end or 0 for word in line.words)
    return start / SECOND, end / SECOND


def _has_word_times(line: FrameSpan) -> bool:
    is_timed = bool(line.words) and all(word.end is not None for word in line.words)
    return is_timed and tokens_of(" ".join(word.text for word in line.words)) == tokens_of(line.text)


def _joined(lines: list[FrameSpan]) -> list[Turn]:
    """A speaker's lines are one turn, unless a pause is long or another speaker has the floor in it."""
    turns: list[Turn] = []
    latest: dict[str | None, Turn] = {}
    for line in lines:
        start, end = _extent(line)
        turn = latest.get(line.speaker)
        # With no labels, each line may be another speaker's.
        if turn is None or line.speaker is None or not _goes_on(turn, start, latest):
            turn = latest[line.speaker] = Turn(speaker=line.speaker, start=start, end=end)
            turns.append(turn)
        turn.end = max(turn.end, end)
        turn.lines.append(line)
    return turns


def _goes_on(turn: Turn, start: float, latest: dict[str | None, Turn]) -> bool:
    pause = round(start - turn.end, 6)
    if pause < SLACK_S:
        return True
    return pause < _LONGEST_HOLD_S and not any(other.end > turn.end + SLACK_S for other in latest.values())


def _relate(turns: list[Turn]) -> None:
    """`turns` are in the order in which they start."""
    going_on: list[Turn] = []
    for turn in turns:
        going_on = [other for other in going_on if round(turn.start - other.end, 6) < SLACK_S]
        for other in going_on:
            earlier, later = sorted((other, turn), key=lambda each: each.end)
            earlier.is_handover |= later.end > earlier.end
            earlier.is_aside |= later.start <= earlier.start and later.end > earlier.end + SLACK_S
            other.overlaps |= turn.start < other.end
            turn.overlaps |= turn.start < other.end
        going_on.append(turn)
    floor = [turn for turn in turns if not turn.is_aside]
    for turn, following in pairwise(floor):
        is_same_speaker = turn.speaker is not None and following.speaker == turn.speaker
        turn.is_soon_followed = following.start - turn.end < _LONGEST_HOLD_S
        turn.may_go_on = is_same_speaker and following.start - turn.end < _LONGEST_DOUBT_S


def _words_of(turn: Turn, index: int) -> Iterator[SaidWord]:
    for number, line in enumerate(turn.lines, 1):
        pieces = [(line.text, line.start or 0, line.end or 0)]
        if _has_word_times(line):
            pieces = [(word.text, word.start or 0, word.end or 0) for word in line.words]
        words = [word for text, start, end in pieces for word in _spread(text, index, start / SECOND, end / SECOND)]
        if words and number < len(turn.lines) and line.text.endswith(_SENTENCE_ENDS):
            words[-1] = words[-1]._replace(is_break=_extent(turn.lines[number])[0] - words[-1].end < SLACK_S)
        yield from words


def _spread(text: str, turn: int, start: float, end: float) -> Iterator[SaidWord]:
    tokens = tokens_of(text)
    edges = [0, *accumulate(map(len, tokens))]
    for token, before, after in zip(tokens, edges, edges[1:], strict=False):
        pace = (end - start) / edges[-1]
        yield SaidWord(token, turn, start + pace * before, start + pace * after)
