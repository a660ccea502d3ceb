"""Normalised words in order, and the rewriting of a few among many."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import compress, count
from operator import itemgetter
from typing import NamedTuple


class Word(NamedTuple):
    """It does not know its place, so one object serves every occurrence."""

    text: str
    """What is compared."""
    written: str = ""
    """The word before it was normalised, in its own case. It is empty for an amount of several words."""
    mark: str = ""
    """The punctuation between the word before and this one."""
    readings: tuple[str, ...] = ()
    """The normalised words that an ambiguous word may stand for, such as `is` and `has` for `'s`."""
    digits: str = ""
    """What a spelled-out number gives to a longer one that is read in groups, as in `four oh five`."""

    def also_read_as(self, *readings: str) -> "Word":
        if not readings:
            return self
        return Word(self.text, self.written, self.mark, self.readings + readings, self.digits)


def texts_of(words: Sequence[Word]) -> list[str]:
    return list(map(itemgetter(0), words))


def positions_of(wanted: Set[str], texts: Iterable[str]) -> Iterator[int]:
    return compress(count(), map(wanted.__contains__, texts))


class Stream(NamedTuple):
    words: list[Word]
    lines: list[int]
    """The line of each word. A word that is made from several lines has the first of them."""


class Rewriter:
    """Goes through a stream once. What needs no change is copied in runs, not word by word."""

    def __init__(self, source: Stream) -> None:
        self._source = source
        self._lines: list[int] = []
        self.words: list[Word] = []
        """The result so far. A word of it may be exchanged for another."""
        self.position = 0
        """The first word of the source that is yet to be taken."""

    def keep_until(self, end: int) -> None:
        self.words += self._source.words[self.position : end]
        self._lines += self._source.lines[self.position : end]
        self.position = end

    def replace(self, length: int, words: Sequence[Word]) -> None:
        self.words += words
        self._lines += [self._source.lines[self.position]] * len(words)
        self.position += length

    def finished(self) -> Stream:
        if not self.position:
            return self._source
        self.keep_until(len(self._source.words))
        return Stream(self.words, self._lines)
