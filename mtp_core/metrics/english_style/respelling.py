"""Normalising both sides of a recording, and giving the hypothesis the reference's spelling of the same words.

No rule for one side alone can say whether `healthcare` is one word or two, or whether `'s` is `is` or `has`.
The reference never changes, so every system is scored against the same words.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.metrics.assignment import best_pairs
from mtp_core.metrics.codes import encode, word_edits
from mtp_core.metrics.english_style.amounts import english_words
from mtp_core.metrics.english_style.streams import Rewriter, Stream, Word, texts_of
from mtp_core.metrics.english_style.vocabulary import AFTER_IN, FALSE_COMPOUNDS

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
_SHORT_PASSAGE = 30
_MOST_OPTIONS = 200
"""In one passage, since each is tried against the whole passage."""


class Lines(NamedTuple):
    """One side's segments or timed words, in the order of time."""

    texts: Sequence[str]
    speakers: Sequence[int]


# Words hold no cycles, yet the collector would scan them again and again as they pile up.
@garbage_collection_paused()
def words_by_line(reference: Lines, hypothesis: Lines) -> tuple[list[list[str]], list[list[str]]]:
    """The normalised words of each line. A word that is made from several lines goes to the first of them."""
    said_by_speaker = _normalise_streams(reference)
    said = _in_order(said_by_speaker)
    heard = respell(said.words, _in_order(_normalise_streams(hypothesis)))
    if len(said_by_speaker) > 1 or len(set(hypothesis.speakers)) > 1:
        heard = _respell_by_speaker(said_by_speaker, heard, hypothesis.speakers)
    return _by_line(said, len(reference.texts)), _by_line(heard, len(hypothesis.texts))


def _normalise_streams(side: Lines) -> list[Stream]:
    lines_by_speaker = defaultdict(list)
    for line, speaker in enumerate(side.speakers):
        lines_by_speaker[speaker].append(line)
    streams = []
    for lines in lines_by_speaker.values():
        stream = english_words("\n".join([side.texts[line].replace("\n", " ") for line in lines]))
        if len(lines_by_speaker) > 1:
            stream = Stream(stream.words, [lines[line] for line in stream.lines])
        streams.append(stream)
    return streams


def _respell_by_speaker(said: list[Stream], stream: Stream, speakers: Sequence[int]) -> Stream:
    """Where people talk at once, two spellings of a word line up only in the streams of its speaker."""
    by_speaker: dict[int, Stream] = defaultdict(lambda: Stream([], []))
    for line, (start, end) in enumerate(_line_spans(stream, len(speakers))):
        if start < end:
            own = by_speaker[speakers[line]]
            own.words.extend(stream.words[start:end])
            own.lines.extend(stream.lines[start:end])
    heard = list(by_speaker.values())
    codes = encode(*(texts_of(own.words) for own in (*said, *heard)))
    rows, columns = codes[: len(said)], codes[len(said) :]
    lengths = np.add.outer(*(np.array(list(map(len, side)), np.int64) for side in (rows, columns)))
    for row, column in best_pairs(lengths - cdist(rows, columns, scorer=Levenshtein.distance, dtype=np.int64)):
        heard[column] = respell(said[row].words, heard[column])
    return _in_order(heard)


def _in_order(streams: list[Stream]) -> Stream:
    if len(streams) == 1:
        return streams[0]
    words = list(chain.from_iterable(stream.words for stream in streams))
    lines = list(chain.from_iterable(stream.lines for stream in streams))
    return Stream([words[position] for position in sorted(range(len(lines)), key=lines.__getitem__)], sorted(lines))


def _line_spans(stream: Stream, length: int) -> Iterator[tuple[int, int]]:
    return pairwise([bisect_left(stream.lines, line) for line in range(length + 1)])


def _by_line(stream: Stream, length: int) -> list[list[str]]:
    texts = texts_of(stream.words)
    return [texts[start:end] for start, end in _line_spans(stream, length)]


class _Span(NamedTuple):
    start: int
    end: int


_Passage = tuple[Word, ...]
_Change = tuple[_Span, _Passage]
"""Some words of the hypothesis, and the reference's spelling of them."""


def respell(reference: list[Word], hypothesis: Stream) -> Stream:
    """The hypothesis, with each change of spelling that lowers its number of errors."""
    rewriter = Rewriter(hypothesis)
    for said_from, said_to, heard_from, heard_to in _passages_with_errors(reference, hypothesis.words):
        said, heard = tuple(reference[said_from:said_to]), tuple(hypothesis.words[heard_from:heard_to])
        changes = _changes_in_short_passage if max(len(said), len(heard)) <= _SHORT_PASSAGE else _changes
        for span, words in changes(said, heard):
            rewriter.keep_until(heard_from + span.start)
            rewriter.replace(span.end - span.start, words)
    return rewriter.finished()


def _passages_with_errors(reference: list[Word], hypothesis: list[Word]) -> Iterator[tuple[int, int, int, int]]:
    """The passages between runs of two or more correct words, with one correct word at each end."""
    said_from = heard_from = 0
    for said, heard, size in word_edits(texts_of(reference), texts_of(hypothesis)).as_matching_blocks():
        if size < 2:
            continue
        if said or heard:
            yield said_from, said + 1, heard_from, heard + 1
        said_from, heard_from = said + size - 1, heard + size - 1
    yield said_from, len(reference), heard_from, len(hypothesis)


# The metrics of speakers meet the passages of WER again.
@lru_cache(maxsize=2_000)
def _changes_in_short_passage(reference: _Passage, hypothesis: _Passage) -> list[_Change]:
    if _may_respell(reference, hypothesis) or _may_respell(hypothesis, reference):
        return _changes(reference, hypothesis)
    return []


def _may_respell(ones: _Passage, others: _Passage) -> bool:
    """A quick test, which most passages fail: whether a word of `ones` has readings, or opens as two `others` do."""
    texts = ""
    for word in ones:
        if word.readings:
            return True
        texts += " " + word.text
    letters = digits = ""
    for word in others:
        own = word.text if word.text.isalpha() else _letters(word)
        if letters and own and f" {letters}{own}" in texts:
            return True
        if digits and word.digits and f" {digits}{word.digits}" in texts:
            return True
        letters, digits = own, word.digits
    return False


def _changes(reference: _Passage, hypothesis: _Passage) -> list[_Change]:
    options = list(_equivalents(reference, hypothesis))
    options += [(said, heard) for heard, said in _equivalents(hypothesis, reference)]
    if len(options) > _MOST_OPTIONS and len(cuts := _cuts(reference, hypothesis)) > 2:
        return [
            (_Span(heard + span.start, heard + span.end), words)
            for (said, heard), (said_to, heard_to) in pairwise(cuts)
            for span, words in _changes(reference[said:said_to], hypothesis[heard:heard_to])
        ]
    wanted, texts = texts_of(reference), texts_of(hypothesis)
    errors = Levenshtein.distance(wanted, texts) if options else 0
    # Working from the end keeps the positions of the earlier options valid. Longer spellings go first.
    options.sort(key=lambda option: (-option[1].end, option[1].start, option[0].start - option[0].end))
    changes, untouched = [], len(hypothesis)
    for said, heard in options:
        if heard.end > untouched:
            continue
        trial = texts[: heard.start] + wanted[said.start : said.end] + texts[heard.end :]
        if (fewer := Levenshtein.distance(wanted, trial, score_cutoff=errors)) < errors:
            changes.append((heard, reference[said.start : said.end]))
            texts, errors, untouched = trial, fewer, heard.start
    return changes[::-1]


def _cuts(reference: _Passage, hypothesis: _Passage) -> list[tuple[int, int]]:
    """Positions some words apart at which the letters of both sides agree, and a word begins on both."""
    said, heard = texts_of(reference), texts_of(hypothesis)
    said_at, heard_at = (
        {letter: word for word, letter in enumerate(accumulate(map(len, side), initial=0))} for side in (said, heard)
    )
    cuts = [(0, 0)]
    for first, other_first, size in Levenshtein.editops("".join(said), "".join(heard)).as_matching_blocks():
        for offset in range(size):
            one, other = said_at.get(first + offset), heard_at.get(other_first + offset)
            if one and other and max(one - cuts[-1][0], other - cuts[-1][1]) >= _REACH:
                cuts.append((one, other))
    return [*cuts, (len(said), len(heard))]


def _equivalents(ones: _Passage, others: _Passage) -> Iterator[tuple[_Span, _Span]]:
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
                if texts_of(others[start : start + len(reading)]) == reading:
                    yield _Span(position, position + 1), _Span(start, start + len(reading))
        if word.text[:2] in by_opening or word.text[:_OPENING] in by_opening:
            starts = (by_opening.get(word.text[:length], []) for length in (2, _OPENING))
            for start in sorted({start for some in starts for start in _near(some, position, position + shift)}):
                if count := _count_parts(word, others, start):
                    yield _Span(position, position + 1), _Span(start, start + count)


def _starts_by_opening(words: _Passage) -> dict[str, list[int]]:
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


def _count_parts(whole: Word, words: _Passage, start: int) -> int:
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
