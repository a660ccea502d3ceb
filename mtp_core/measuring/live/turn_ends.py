"""Which turn each signal of a turn's end belongs to, and whether it cut the speaker off."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mtp_core.measuring.live.screen import Moment, ShownWord
from mtp_core.measuring.live.turns import SLACK_S, Spoken

_REPEAT_S = 0.25


class Signal(NamedTuple):
    """An `end_of_turn`, or the start of a spoken reply."""

    sent: Moment
    time: float
    """When it took effect."""
    word: int | None = None
    """The last word that was said before it, if its protocol tells."""


@dataclass
class TurnEnds:
    ended: dict[int, float] = field(default_factory=dict)
    """By turn: the time of the signal that ended it."""
    cut_off: dict[int, float] = field(default_factory=dict)
    """By turn: the time of the last signal that came too soon."""


class _Change(NamedTuple):
    step: int
    word: int
    is_final: bool


class EndFinder:
    def __init__(self, spoken: Spoken, heard: Mapping[int, ShownWord]) -> None:
        """`heard` has, by the position of a word that was said, the word that stands for it."""
        self._turns, self._said = spoken
        self._ends = [turn.end for turn in self._turns]
        self._changes: list[_Change] = []
        self._last_news: dict[int, int] = {}
        """By turn: the step at which the last of its words first showed."""
        for position, word in heard.items():
            said = self._said[position]
            shown, fixed = word.shown_as(said.text).step, word.fixed_as(said.text).step
            self._changes += [_Change(shown, position, is_final=False), _Change(fixed, position, is_final=True)]
            self._last_news[said.turn] = max(shown, self._last_news.get(said.turn, 0))
        self._changes.sort()
        self._steps = [change.step for change in self._changes]

    def find(self, signals: Iterable[Signal]) -> TurnEnds:
        ends = TurnEnds()
        for signal in signals:
            last = self._last_change(signal)
            turn = self._said[last.word].turn if last else -1
            if last and turn not in ends.ended:
                # A late product shows its cutoff by going on with the turn after the final that it ended.
                goes_on = last.is_final and self._last_news[turn] > signal.sent.step
                if not (goes_on or self._is_before_end(signal, turn)):
                    ends.ended[turn] = signal.time
                elif not (last.is_final and self._said[last.word].is_break):
                    ends.cut_off[turn] = signal.time
            elif signal.time - ends.ended.get(turn, -_REPEAT_S) >= _REPEAT_S:
                self._place_by_time(signal, turn, ends)
        return ends

    def _last_change(self, signal: Signal) -> _Change | None:
        if signal.word is not None:
            return _Change(signal.sent.step, signal.word, is_final=False)
        count = bisect_left(self._steps, signal.sent.step)
        return self._changes[count - 1] if count else None

    def _is_before_end(self, signal: Signal, turn: int) -> bool:
        return round(self._ends[turn] - signal.time, 6) > SLACK_S

    def _place_by_time(self, signal: Signal, last_turn: int, ends: TurnEnds) -> None:
        """For a signal that follows no words of an open turn: a product may end a turn before it gives the words."""
        over = bisect_right(self._ends, signal.time + SLACK_S + 1e-9) - 1
        while over >= 0 and self._turns[over].is_aside:
            over -= 1
        following = next((n for n in range(over + 1, len(self._turns)) if not self._turns[n].is_aside), None)
        is_in_turn = following is not None and self._turns[following].start < signal.time
        # Of a product that is behind, nothing but its words can tell which turn it means.
        open_turns = (turn for turn in range(last_turn + 1, over) if turn not in ends.ended)
        if any(self._turns[turn].needs_end and self._last_news.get(turn, 0) > signal.sent.step for turn in open_turns):
            return
        is_open = over > last_turn and over not in ends.ended
        if is_open and not (is_in_turn and over in ends.cut_off):
            ends.ended[over] = signal.time
        elif following is not None and is_in_turn:
            ends.cut_off[following] = signal.time
