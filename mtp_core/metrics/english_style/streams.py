"""Normalising both sides of a recording, so that each word keeps its speaker and its place in time."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.metrics.assignment import best_pairs
from mtp_core.metrics.english_style.amounts import english_words
from mtp_core.metrics.english_style.respelling import respell
from mtp_core.metrics.english_style.word import Word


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
