"""Tying each word of the final captions to the word that was said.

The words decide. Time rules out what had not been said yet, and chooses between repeats of a phrase. Each word is
tried in only a few places, so the work grows with the length of the meeting, and hardly with the product's lag.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from rapidfuzz.distance import Indel

from mtp_core.measuring.live.screen import ShownWord
from mtp_core.measuring.live.turns import Spoken
from mtp_core.metrics.codes import word_edits

Ties = dict[int, int]
"""By the position of a shown word, that of the word which was said."""

_PLACES = 4
"""How many repeats of a word are tried on each side of a likely place."""
_SHORTEST_WORD_S = 0.01
_FORESIGHT_S = 0.5
_REACH_S = 20
"""How far out of order a product may give the words of people who talk at once."""
_VOICES_AT_ONCE = 3
_RUN_BONUS = 0.3
_LONG_LEAP = 2
_EDGE_BONUS = 0.01
_COST_OF_A_SECOND = 1e-7
"""So small that time never outweighs a word."""
_SAME_LAG_S = 5
_COST_OF_DOUBT = 0.1
"""For a word whose lag is not the usual one. Many of those outweigh a few words that match by chance."""
_LEAST_CORRECT = 0.2
"""Of the shown words. With fewer, a wrong word is no mishearing of anything."""
_LEAST_LIKENESS = 0.5


class _Link(NamedTuple):
    score: float
    shown: int
    said: int
    before: "_Link | None"


def tie_words(spoken: Spoken, shown: Sequence[ShownWord]) -> Ties:
    if not (shown and spoken.words):
        return {}
    return _Matcher(spoken, shown).ties()


class _Matcher:
    def __init__(self, spoken: Spoken, shown: Sequence[ShownWord]) -> None:
        self.turns, self.said, self.shown = spoken.turns, spoken.words, shown
        self.arrival = [word.fixed_as(word.text).time for word in shown]
        self.lag = 0.0
        pace = max(median(word.end - word.start for word in self.said), _SHORTEST_WORD_S)
        sizes = [len(list(words)) for _, words in groupby(word.stretch for word in shown)]
        self.lead = [pace * left for size in sizes for left in reversed(range(size))]
        """About how long before the last word of its final each word was said."""

    def ties(self) -> Ties:
        near = self._near(range(len(self.said)))
        guide = self._guide()

        def places(position: int) -> set[int]:
            return near(position, guide[position])

        # The first round finds the product's usual lag, by which the second tells repeats apart.
        _, ties = self._best_chain(range(len(self.shown)), places, cost_of_doubt=0)
        lags = sorted(self.arrival[one] - self.said[other].end for one, other in ties.items() if not self.lead[one])
        lags = lags or [0]
        # After an outage, that round may have taken a repeated passage for an earlier one.
        usual, quick = lags[len(lags) // 2], lags[len(lags) // 10]
        rounds = []
        for lag in [usual] if usual - quick < _SAME_LAG_S else [usual, quick]:
            self.lag = lag
            rounds.append((*self._best_chain(range(len(self.shown)), places), lag))
        _, ties, self.lag = max(rounds, key=lambda result: result[0])
        ties = self._without_strays(ties)
        in_order = dict(ties)
        for _ in range(_VOICES_AT_ONCE - 1):
            ties |= self._out_of_order(ties, in_order)
        if len(ties) >= _LEAST_CORRECT * len(self.shown):
            self._add_misheard(ties)
        return ties

    def _guide(self) -> list[int]:
        """Where the words alone would put each shown word."""
        guide = []
        for step in word_edits([word.text for word in self.said], [word.text for word in self.shown]).as_opcodes():
            guide += [min(step.src_start + n, step.src_end) for n in range(step.dest_end - step.dest_start)]
        return guide

    def _near(self, free: Iterable[int]) -> Callable[[int, int], set[int]]:
        """Finds the repeats of a shown word among the `free` words: around a position, and around its likely time."""
        by_text = defaultdict(list)
        for position in free:
            by_text[self.said[position].text].append(position)
        by_time = {text: sorted(found, key=lambda one: self.said[one].end) for text, found in by_text.items()}
        times = {text: [self.said[one].end for one in found] for text, found in by_time.items()}

        def near(position: int, guess: int) -> set[int]:
            text = self.shown[position].text
            if text not in by_text:
                return set()
            found = _around(by_text[text], bisect_left(by_text[text], guess))
            found += _around(by_time[text], bisect_left(times[text], self._likely_time(position)))
            return {other for other in found if self._is_possible(position, other)}

        return near

    def _likely_time(self, position: int) -> float:
        return self.arrival[position] - self.lead[position] - self.lag

    def _is_possible(self, position: int, other: int) -> bool:
        return self.turns[self.said[other].turn].start <= self.arrival[position] + _FORESIGHT_S

    def _is_run(self, position: int, other: int) -> bool:
        """Whether this pair and the pair before it are in one final and in one turn."""
        is_one_final = self.shown[position - 1].stretch == self.shown[position].stretch
        return is_one_final and self.said[other - 1].turn == self.said[other].turn

    def _leap_cost(self, before: _Link, position: int, other: int) -> float:
        """One final seldom passes over many words on its way to another turn."""
        is_one_final = self.shown[before.shown].stretch == self.shown[position].stretch
        if not is_one_final or self.said[before.said].turn == self.said[other].turn:
            return 0
        passed = max((other - before.said) - (position - before.shown), 0)
        return passed / (passed + _LONG_LEAP)

    def _shared_edges(self, position: int, other: int) -> int:
        """A final often starts and ends where a turn does."""
        words = self.turns[self.said[other].turn].words
        return (not self.lead[position - 1] and other == words[0]) + (not self.lead[position] and other == words[-1])

    def _best_chain(
        self, positions: Iterable[int], places: Callable[[int], set[int]], cost_of_doubt: float = _COST_OF_DOUBT
    ) -> tuple[float, Ties]:
        """The most pairs that are in the same order on both sides, with their score."""
        ends: list[int] = []
        best: list[_Link] = []  # The best chain that ends at or before each of `ends`. The scores rise.
        latest: dict[int, _Link] = {}  # By the word that was said.
        for position in positions:
            links, likely = {}, self._likely_time(position)
            for other in sorted(places(position)):
                index = bisect_left(ends, other)
                before = best[index - 1] if index else None
                score = before.score - self._leap_cost(before, position, other) if before else 0
                for near in filter(None, map(latest.get, range(other - _PLACES, other))):
                    is_run = (near.shown, near.said) == (position - 1, other - 1) and self._is_run(position, other)
                    gain = _RUN_BONUS if is_run else -self._leap_cost(near, position, other)
                    if near.score + gain > score:
                        score, before = near.score + gain, near
                off = abs(self.said[other].end - likely)
                score += 1 - _COST_OF_A_SECOND * off - cost_of_doubt * (off > _SAME_LAG_S)
                score += _EDGE_BONUS * self._shared_edges(position, other)
                links[other] = _Link(score, position, other, before)
            for other, link in links.items():
                first = last = bisect_left(ends, other)
                known = bisect_right(ends, other)
                if known and best[known - 1].score >= link.score:
                    continue
                while last < len(best) and best[last].score <= link.score:
                    last += 1
                ends[first:last], best[first:last] = [other], [link]
            latest |= links
        pairs, end = [], best[-1] if best else None
        while end:
            pairs.append((end.shown, end.said))
            end = end.before
        return best[-1].score if best else 0, dict(reversed(pairs))

    def _without_strays(self, ties: Ties) -> Ties:
        """A misheard word of one turn easily matches a `the` in a turn that was skipped."""
        runs = [
            (one, other) for one, other in ties.items() if ties.get(one - 1) == other - 1 and self._is_run(one, other)
        ]
        sure_finals = {self.shown[one].stretch for one, _ in runs}
        sure_turns = {self.said[other].turn for _, other in runs}
        matches = Counter(self.said[other].turn for other in ties.values())
        sure_turns.update(turn for turn, count in matches.items() if 2 * count >= len(self.turns[turn].words))
        return {
            one: other
            for one, other in ties.items()
            if self.said[other].turn in sure_turns or self.shown[one].stretch not in sure_finals
        }

    def _out_of_order(self, ties: Ties, in_order: Ties) -> Ties:
        """Where people talk at once, one chain holds only one of them."""
        if not in_order:
            return {}
        taken, anchors = set(ties.values()), list(in_order)
        near = self._near(other for other in range(len(self.said)) if other not in taken)

        def places(position: int) -> set[int]:
            index = bisect_left(anchors, position)
            beside = [in_order[anchor] for anchor in anchors[max(index - 1, 0) : index + 1]]
            times = [self.said[other].end for other in beside]
            found = near(position, beside[0])
            return {other for other in found if any(abs(self.said[other].end - time) <= _REACH_S for time in times)}

        _, found = self._best_chain((position for position in range(len(self.shown)) if position not in ties), places)

        def is_no_accident(position: int, other: int) -> bool:
            turn = self.turns[self.said[other].turn]
            is_run = found.get(position - 1) == other - 1 or found.get(position + 1) == other + 1
            is_whole_final = len(turn.words) == 1 and not self.lead[position] and not self.lead[position - 1]
            return is_run or is_whole_final or turn.overlaps

        return {position: other for position, other in found.items() if is_no_accident(position, other)}

    def _add_misheard(self, ties: Ties) -> None:
        """A wrong word stands for a word that nothing else does, beside those that its neighbours stand for."""
        taken = set(ties.values())
        for step in 1, -1:
            for position in range(len(self.shown))[::step]:
                if position in ties or position - step not in ties:
                    continue
                other = ties[position - step] + step
                is_free = 0 <= other < len(self.said) and other not in taken
                if is_free and self._is_run(max(position, position - step), max(other, other - step)):
                    ties[position] = other
                    taken.add(other)
        tied_finals = {self.shown[position].stretch for position in ties}
        heard = Counter(self.said[other].turn for other in taken)
        edges = [(-1, -1), *sorted(ties.items()), (len(self.shown), len(self.said))]
        for (first, first_said), (last, last_said) in pairwise(edges):
            if last - first == 1:
                continue
            free = [other for other in range(first_said + 1, last_said) if other not in taken]
            for position, other in self._paired(range(first + 1, last), free):
                # A stray word at the edge of a final is no late answer to the turn before.
                turn = self.said[other].turn
                is_apart = self.shown[position].stretch not in tied_finals
                is_apart |= not heard[turn] and len(self.turns[turn].words) <= last - first - 1
                likeness = Indel.normalized_similarity(self.shown[position].text, self.said[other].text)
                if self._is_possible(position, other) and (is_apart or likeness >= _LEAST_LIKENESS):
                    ties[position] = other
                    taken.add(other)

    def _paired(self, positions: range, free: list[int]) -> Iterator[tuple[int, int]]:
        """In order. Where more was said than shown, time tells which words were passed over."""
        index = 0
        for done, position in enumerate(positions):
            likely = self._likely_time(position)
            while len(free) - index > len(positions) - done:
                here, following = (abs(self.said[free[index + step]].end - likely) for step in (0, 1))
                if following > here:
                    break
                index += 1
            if index < len(free):
                yield position, free[index]
            index += 1


def _around(positions: list[int], index: int) -> list[int]:
    return positions[max(index - _PLACES, 0) : index + _PLACES]
