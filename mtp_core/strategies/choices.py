"""The choices from which an input is built. Each shrinks towards its first, or lowest, value."""

from collections.abc import Callable, Sequence
from functools import cache
from operator import itemgetter
from random import Random
from typing import TypeVar

from hypothesis import strategies as st

T = TypeVar("T")

_integers = cache(st.integers)


def independent(strategy: st.SearchStrategy[T]) -> st.SearchStrategy[T]:
    """The strategy's values, with no example a near copy of the one before.

    Hypothesis follows each example with about six mutations of it, so 300 examples would hold only 45 meetings.
    It does not mutate the items of a unique list, so each value is drawn as the only item of one.
    Such an item is never the simplest value, so the first example, and one in a hundred after it, is drawn directly.
    """
    in_a_list = st.lists(strategy, min_size=1, max_size=1, unique_by=id).map(itemgetter(0))
    return st.integers(0, 99).flatmap(lambda number: in_a_list if number else strategy)


class Choices:
    """Hypothesis makes these choices, and can shrink each of them."""

    def __init__(self, draw: st.DrawFn) -> None:
        self.draw = draw

    def number(self, lowest: int, highest: int) -> int:
        return self.draw(_integers(lowest, highest))

    def pick(self, options: Sequence[T]) -> T:
        return options[self.number(0, len(options) - 1)]

    def chance(self, probability: float) -> bool:
        return self.number(0, 99) >= 100 - round(100 * probability)

    def several(self, build: Callable[[], T], least: int, most: int, *, more: float = 0.7) -> list[T]:
        """`more` is the chance of each further item."""
        items: list[T] = []
        while len(items) < most and (item := self.maybe(build, 1 if len(items) < least else more)):
            items += item
        return items

    def shuffled(self, items: Sequence[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.number(0, len(left) - 1)) for _ in items]

    def maybe(self, build: Callable[[], T], probability: float) -> list[T]:
        """One item or none. Its choices are drawn as a group, so that shrinking can drop it whole."""
        return self.draw(_maybe(build, probability))

    def in_bulk(self) -> "Choices":
        """Many choices for the price of one, since Hypothesis allows an example only a few thousand."""
        return SeededChoices(self.draw, self.number(0, 2**20))


class SeededChoices(Choices):
    """The seed 0 makes the simplest choice every time."""

    def __init__(self, draw: st.DrawFn, seed: int) -> None:
        super().__init__(draw)
        self._random = Random(seed).random if seed else float

    def number(self, lowest: int, highest: int) -> int:
        return lowest + int(self._random() * (highest - lowest + 1))

    def chance(self, probability: float) -> bool:
        return self._random() >= 1 - probability

    def maybe(self, build: Callable[[], T], probability: float) -> list[T]:
        return [build()] if self.chance(probability) else []

    def in_bulk(self) -> Choices:
        return self


@st.composite
def _maybe(draw: st.DrawFn, build: Callable[[], T], probability: float) -> list[T]:
    return [build()] if Choices(draw).chance(probability) else []
