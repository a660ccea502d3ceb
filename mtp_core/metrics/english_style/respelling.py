"""Normalising both sides of a recording, and giving the hypothesis the reference's spelling of the same words.

No rule for one side alone can say whether `healthcare` is one word or two, or whether `'s` is `is` or `has`.
The reference never changes, so every system is scored against the same words.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.metrics.assignment import best_pairs
from mtp_core.metrics.english_style.amounts import english_words
from mtp_core.metrics.english_style.vocabulary import AFTER_IN, FALSE_COMPOUNDS, Word

_MOST_PARTS = 4
_MOST_CHARACTERS = 16
"""Of an acronym or a number that is read out one character at a time."""
_NEVER_PARTS = frozenset({"a", "no", "not"})
"""`a typical` is not `atypical`, and `not able` is not `notable`."""
_SAME_WITH_NO = frozenset({"nobody", "noone"})
_OPENING = 4
"""The letters by which the parts of a compound are looked up."""
_REACH = 12
"""How many words apart two spellings may be, counted from either end of a run of errors."""


class Lines(NamedTuple):
    """One side's segments or timed words, in the order of time."""

    texts: Sequence[str]
    speakers: Sequence[int]


# Words hold no cycles, yet the collector would scan them again and again as they pile up.
@garbage_collection_paused()
def words_by_line(reference: Lines, hypothesis: Lines) -> tuple[list[list[str]], list[list[str]]]:
    """The normalised words of each line. A word that is made from several lines goes to the first of them."""
    said = _normalise_streams(reference)
    heard = respell(_in_order(said), _in_order(_normalise_streams(hypothesis)))
    if len(said) > 1 or len(set(hypothesis.speakers)) > 1:
        heard = _respell_by_speaker(said, heard, hypothesis.speakers)
    return _by_line(_in_order(said), len(reference.texts)), _by_line(heard, len(hypothesis.texts))


def _normalise_streams(side: Lines) -> list[list[Word]]:
    lines_by_speaker = defaultdict(list)
    for line, speaker in enumerate(side.speakers):
        lines_by_speaker[speaker].append(line)
    streams = []
    for lines in lines_by_speaker.values():
        stream = english_words("\n".join(side.texts[line].replace("\n", " ") for line in lines))
        for word in stream:
            word.line = lines[word.line]
        streams.append(stream)
    return streams


def _respell_by_speaker(said: list[list[Word]], words: list[Word], speakers: Sequence[int]) -> list[Word]:
    """Where people talk at once, two spellings of a word line up only in the streams of its speaker."""
    by_speaker = defaultdict(list)
    for word in words:
        by_speaker[speakers[word.line]].append(word)
    heard = list(by_speaker.values())
    # rapidfuzz compares strings much faster than lists.
    codes: dict[str, str] = defaultdict(map(chr, count()).__next__)
    said_texts, heard_texts = (
        ["".join([codes[word.text] for word in stream]) for stream in side] for side in (said, heard)
    )
    gains = np.zeros((len(said), len(heard)), np.int64)
    for row, column in np.ndindex(gains.shape):
        one, other = said_texts[row], heard_texts[column]
        gains[row, column] = len(one) + len(other) - Levenshtein.distance(one, other)
    for row, column in best_pairs(gains):
        heard[column] = respell(said[row], heard[column])
    return _in_order(heard)


def _in_order(streams: list[list[Word]]) -> list[Word]:
    if len(streams) == 1:
        return streams[0]
    return sorted(chain.from_iterable(streams), key=attrgetter("line"))


def _by_line(words: list[Word], length: int) -> list[list[str]]:
    lines: list[list[str]] = [[] for _ in range(length)]
    for word in words:
        lines[word.line].append(word.text)
    return lines


class _Span(NamedTuple):
    start: int
    end: int


def respell(reference: list[Word], hypothesis: list[Word]) -> list[Word]:
    """The hypothesis, with each change of spelling that lowers its number of errors."""
    respelled: list[Word] = []
    done = 0
    for said, heard in _passages_with_errors(reference, hypothesis):
        respelled += hypothesis[done : heard.start]
        respelled += _respell_passage(reference[said.start : said.end], hypothesis[heard.start : heard.end])
        done = heard.end
    return respelled + hypothesis[done:]


def _texts(words: list[Word]) -> list[str]:
    return [word.text for word in words]


def _passages_with_errors(reference: list[Word], hypothesis: list[Word]) -> Iterator[tuple[_Span, _Span]]:
    """The passages between runs of two or more correct words, with one correct word at each end."""
    said_from = heard_from = 0
    for block in Levenshtein.editops(_texts(reference), _texts(hypothesis)).as_matching_blocks():
        if block.size < 2:
            continue
        if (block.a, block.b) != (0, 0):
            yield _Span(said_from, block.a + 1), _Span(heard_from, block.b + 1)
        said_from, heard_from = block.a + block.size - 1, block.b + block.size - 1
    yield _Span(said_from, len(reference)), _Span(heard_from, len(hypothesis))


def _respell_passage(reference: list[Word], hypothesis: list[Word]) -> list[Word]:
    options = list(_equivalents(reference, hypothesis))
    options += [(said, heard) for heard, said in _equivalents(hypothesis, reference)]
    if not options:
        return hypothesis
    wanted = _texts(reference)
    errors = Levenshtein.distance(wanted, _texts(hypothesis))
    hypothesis = list(hypothesis)
    texts = _texts(hypothesis)
    # Working from the end keeps the positions of the earlier options valid. Longer spellings go first.
    options.sort(key=lambda option: (-option[1].end, option[1].start, option[0].start - option[0].end))
    untouched = len(hypothesis)
    for said, heard in options:
        if heard.end > untouched:
            continue
        trial = texts[: heard.start] + wanted[said.start : said.end] + texts[heard.end :]
        if (fewer := Levenshtein.distance(wanted, trial, score_cutoff=errors)) < errors:
            line = hypothesis[heard.start].line
            hypothesis[heard.start : heard.end] = [
                replace(word, line=line) for word in reference[said.start : said.end]
            ]
            texts, errors, untouched = trial, fewer, heard.start
    return hypothesis


def _equivalents(ones: list[Word], others: list[Word]) -> Iterator[tuple[_Span, _Span]]:
    """Each word of `ones` with each run of `others` that is another way to write it."""
    by_opening = _starts_by_opening(others)
    by_text: dict[str, list[int]] = defaultdict(list)
    shift = len(others) - len(ones)
    for position, word in enumerate(ones):
        if word.readings and not by_text:
            for start, other in enumerate(others):
                by_text[other.text].append(start)
        for reading in map(str.split, word.readings):
            for start in _near(by_text[reading[0]], position, position + shift):
                if _texts(others[start : start + len(reading)]) == reading:
                    yield _Span(position, position + 1), _Span(start, start + len(reading))
        if word.text[:2] in by_opening or word.text[:_OPENING] in by_opening:
            starts = (by_opening.get(word.text[:length], []) for length in (2, _OPENING))
            for start in sorted({start for some in starts for start in _near(some, position, position + shift)}):
                if count := _count_parts(word, others, start):
                    yield _Span(position, position + 1), _Span(start, start + count)


def _starts_by_opening(words: list[Word]) -> dict[str, list[int]]:
    """Where a compound or a string of digits may start, by the opening of what its first two parts spell."""
    starts: dict[str, list[int]] = {}
    letters = [word.text if word.text.isalpha() else _letters(word) for word in words]
    for start in range(len(words) - 1):
        if letters[start] and letters[start + 1]:
            opening = letters[start] + letters[start + 1]
            starts.setdefault(opening[:_OPENING] if len(opening) >= _OPENING else opening[:2], []).append(start)
        if words[start].digits and words[start + 1].digits:
            starts.setdefault((words[start].digits + words[start + 1].digits)[:2], []).append(start)
    return starts


def _near(positions: list[int], one: int, other: int) -> list[int]:
    """Those of the sorted positions that are within reach of either of two places."""
    if not positions:
        return []
    near: set[int] = set()
    for place in one, other:
        near.update(positions[bisect_left(positions, place - _REACH) : bisect_left(positions, place + _REACH)])
    return sorted(near)


def _count_parts(whole: Word, words: list[Word], start: int) -> int:
    """How many words from `start` on make up a compound, an acronym or a string of digits. 0 if they do not."""
    is_number = whole.text.isdigit()
    if is_number and (whole.written != whole.text or len(whole.text) < 3):
        return 0
    parts: list[str] = []
    rest = whole.text
    while rest and start + len(parts) < len(words) and len(parts) < _MOST_CHARACTERS:
        word = words[start + len(parts)]
        part = word.digits if is_number else _letters(word)
        if not part or not rest.startswith(part):
            return 0
        parts.append(part)
        rest = rest.removeprefix(part)
    if rest or len(parts) < 2:
        return 0
    if is_number or all(len(part) == 1 for part in parts) or whole.text in _SAME_WITH_NO:
        return len(parts)
    if len(parts) > _MOST_PARTS or _NEVER_PARTS.intersection(parts):
        return 0
    if _changes_meaning(parts, is_hyphenated=words[start + 1].mark == "-"):
        return 0
    return len(parts)


def _changes_meaning(parts: list[str], *, is_hyphenated: bool) -> bool:
    """As words, `in` and `less` do not negate: `in sufficient numbers`, `worth less than that`."""
    if "".join(parts) in FALSE_COMPOUNDS or parts[0] == "the":
        return True
    if is_hyphenated:
        return False
    if parts[0] == "in":
        return "".join(parts[1:]) not in AFTER_IN
    return parts[1:] == ["less"]


def _letters(word: Word) -> str:
    """What a word gives to a compound. A spelled-out number gives its letters, as in `some one`."""
    for form in word.text.lstrip("'"), word.written.casefold():
        if form.isalpha():
            return form
    return ""
