"""Which turn each signal of a turn's end belongs to, and whether it cut the speaker off."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtp_core.measuring.live.screen import Moment, ShownWord
from mtp_core.measuring.live.turns import SLACK_S, Spoken

_REPEAT_S = 0.25
_STEADY_S = 0.3
"""How much a steady lag may vary."""
_LEAST_LAG_S, _MOST_LAG_S = -3, 30
_FEWEST_STEADY = 5
_LEAST_STEADY = 0.75
"""Of the turns that need an end. Fewer turns, or a smaller share, could line up by chance."""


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


class _Lag(NamedTuple):
    seconds: float
    signal: Signal
    turn: int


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
        """The words decide, unless they leave a turn without an end and one steady lag explains more turns.

        A product that ends turns apart from its captions can be a whole turn ahead of them, or behind them.
        """
        listed = list(signals)
        ends = self._tie(listed, {})
        is_whole = all(index in ends.ended for index, turn in enumerate(self._turns) if not turn.is_aside)
        if is_whole or any(signal.word is not None for signal in listed):
            return ends
        steady = self._steady_turns(listed)
        ended = ends.cut_off | ends.ended
        lags = sorted(time - self._ends[turn] for turn, time in ended.items())
        explained = max((bisect_right(lags, lag + _STEADY_S) - n for n, lag in enumerate(lags)), default=0)
        return self._tie(listed, steady) if len(steady) > explained else ends

    def _steady_turns(self, signals: Sequence[Signal]) -> dict[Signal, int]:
        """The turn of each signal that has the commonest lag; nothing, unless most turns and signals have it."""
        if len(signals) >= 2 * len(self._turns):
            return {}
        lags = [
            _Lag(signal.time - self._ends[turn], signal, turn)
            for signal in signals
            for turn in range(
                bisect_left(self._ends, signal.time - _MOST_LAG_S), bisect_right(self._ends, signal.time - _LEAST_LAG_S)
            )
            if not self._turns[turn].is_aside
        ]
        turn_of: dict[Signal, int] = {}
        taken: set[int] = set()
        for lag in _commonest(sorted(lags, key=lambda lag: lag.seconds)):
            if lag.signal not in turn_of and lag.turn not in taken:
                turn_of[lag.signal] = lag.turn
                taken.add(lag.turn)
        due = {index for index, turn in enumerate(self._turns) if turn.needs_end}
        is_most = len(due & taken) >= _LEAST_STEADY * len(due) and 2 * len(taken) > len(signals)
        return turn_of if is_most and len(taken) >= _FEWEST_STEADY else {}

    def _tie(self, signals: Sequence[Signal], steady: Mapping[Signal, int]) -> TurnEnds:
        ends = TurnEnds()
        settled: set[int] = set()
        for signal in signals:
            if signal in steady:
                self._settle(signal, steady[signal], ends)
                settled.add(steady[signal])
                continue
            last = self._last_change(signal)
            turn = self._said[last.word].turn if last else -1
            if last and turn not in ends.ended and turn not in settled:
                # A late product shows its cutoff by going on with the turn after the final that it ended.
                goes_on = last.is_final and self._last_news[turn] > signal.sent.step
                if not (goes_on or self._is_before_end(signal, turn)):
                    ends.ended[turn] = signal.time
                elif not (last.is_final and self._said[last.word].is_break):
                    ends.cut_off[turn] = signal.time
            elif signal.time - ends.ended.get(turn, -_REPEAT_S) >= _REPEAT_S:
                self._place_by_time(signal, turn, ends)
        return ends

    def _settle(self, signal: Signal, turn: int, ends: TurnEnds) -> None:
        earlier = ends.ended.pop(turn, signal.time)
        if self._is_before_end(signal, turn):
            ends.cut_off[turn] = signal.time
        elif signal.time - earlier < _REPEAT_S:
            ends.ended[turn] = earlier
        else:
            ends.cut_off[turn], ends.ended[turn] = earlier, signal.time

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


def _commonest(lags: Sequence[_Lag]) -> Sequence[_Lag]:
    """Of sorted lags, the steady stretch that has the most turns. A tie goes to the slower one."""
    turns: Counter[int] = Counter()
    first, most, best = 0, 0, slice(0)
    for last, lag in enumerate(lags):
        turns[lag.turn] += 1
        while lag.seconds - lags[first].seconds > _STEADY_S:
            turns[lags[first].turn] -= 1
            if not turns[lags[first].turn]:
                del turns[lags[first].turn]
            first += 1
        if len(turns) >= most:
            most, best = len(turns), slice(first, last + 1)
    return lags[best]
