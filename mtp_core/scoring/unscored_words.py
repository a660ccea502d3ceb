"""Leaving out the words of a hypothesis that lie in time which the reference ignores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.basic import without_punctuation
from mtp_core.metrics.codes import encode
from mtp_core.metrics.language import mixed_text, mixed_words
from mtp_core.metrics.speech import Speech, TimedText
from mtp_core.scoring.pair import Pair
from mtp_core.transcripts.nist_marks import Choice, Phrase

_SURE_RUN = 4
_MOST_CELLS = 20_000_000


def scored_hypothesis(pair: Pair) -> Speech:
    """Without the words whose midpoint lies in unscored time of their channel, as in NIST's sclite."""
    speech = pair.hypothesis.speech
    if not speech.texts:
        return speech
    if pair.hypothesis.lacks_times:
        return speech if pair.unscored is None else _without_added_words(pair.reference.speech, speech, pair.unscored)
    if pair.unscored is None and not pair.reference.marks.unscored_by_channel:
        return speech
    # A segment on a channel that the reference lacks, or on none, is heard on all of them.
    is_mixed = np.ones(len(speech.texts), bool)
    if pair.reference.marks.unscored_by_channel and pair.hypothesis.marks.channels:
        channels = np.array(pair.hypothesis.segment_channels or pair.hypothesis.marks.channels[:1] * len(is_mixed))
        is_mixed = ~np.isin(channels, pair.reference.marks.channels)
        for channel, stretches in pair.reference.marks.unscored_by_channel.items():
            speech = _without_words(speech, stretches, channels == channel)
    if pair.unscored is not None:
        speech = _without_words(speech, pair.unscored.tolist(), is_mixed)
    return speech


def _without_added_words(reference: Speech, hypothesis: Speech, unscored: Array) -> Speech:
    """With no times to go by, any words are ignored that stand where the reference has an ignored stretch."""
    said, heard = ([mixed_words(text) for text in side.texts] for side in (reference, hypothesis))
    words_before = np.cumsum([0, *map(len, said)])
    gaps = set(words_before[reference.start.searchsorted(unscored[:, 0])].tolist())
    codes = encode(*([without_punctuation(word) for words in side for word in words] for side in (said, heard)))
    ignored = set(_added_at(gaps, *codes))
    positions, texts = count(), list(hypothesis.texts)
    for index, words in enumerate(heard):
        if len(kept := [word for word in words if next(positions) not in ignored]) < len(words):
            texts[index] = mixed_text(kept)
    return replace(hypothesis, texts=texts, words={})


def _added_at(gaps: set[int], said: str, heard: str) -> Iterator[int]:
    """The positions in `heard` that a cheapest alignment inserts at the gaps, where that costs nothing."""
    blocks = Levenshtein.editops(said, heard).as_matching_blocks()
    # Only the passages between runs of correct words are aligned again.
    middles = [(a + size // 2, b + size // 2) for a, b, size in blocks if size >= _SURE_RUN]
    for (a, b), (next_a, next_b) in pairwise([(0, 0), *middles, (len(said), len(heard))]):
        is_gap = [position in gaps for position in range(a, next_a + 1)]
        if any(is_gap) and len(is_gap) * (next_b - b) <= _MOST_CELLS:
            yield from (b + position for position in _free_insertions(said[a:next_a], heard[b:next_b], is_gap))


def _free_insertions(said: str, heard: str, is_gap: list[bool]) -> Iterator[int]:
    """Levenshtein's table, with a row before each word of `said` and one after the last."""
    heard_codes, columns = np.array([*map(ord, heard)], np.int64), np.arange(len(heard) + 1)
    costs = [columns * (not is_gap[0])]
    for word, is_free in zip(said, is_gap[1:], strict=True):
        best, insertions = costs[-1] + 1, columns * (not is_free)
        best[1:] = np.minimum(best[1:], costs[-1][:-1] + (heard_codes != ord(word)))
        costs.append(np.minimum.accumulate(best - insertions) + insertions)
    row, column = len(said), len(heard)
    while column:
        if row and costs[row][column] == costs[row - 1][column - 1] + (said[row - 1] != heard[column - 1]):
            row, column = row - 1, column - 1
        elif row and costs[row][column] == costs[row - 1][column] + 1:
            row -= 1
        else:
            column -= 1
            if is_gap[row]:
                yield column


def _without_words(speech: Speech, stretches: Sequence[Sequence[int]], is_affected: Array) -> Speech:
    kept, choices = dict(speech.words), dict(speech.choices)
    for start, end in stretches:
        for index in np.flatnonzero(is_affected & (speech.start < end) & (speech.end > start)).tolist():
            times = int(speech.start[index]), int(speech.end[index])
            if index in choices:
                choices[index] = [_outside(choice, start, end, times) for choice in choices[index]]
                continue
            if index not in kept:
                kept[index] = _spread_words(speech.texts[index], *times)
            kept[index] = [word for word in kept[index] if not 2 * start <= word[1] + word[2] < 2 * end]
    return replace(speech, words=kept, choices=choices)


def _outside(choice: Choice, start: int, end: int, segment_times: tuple[int, int]) -> Choice:
    def is_scored(phrase: Phrase) -> bool:
        if phrase.start is None or phrase.end is None:
            return not 2 * start <= sum(segment_times) < 2 * end
        return not 2 * start <= phrase.start + phrase.end < 2 * end

    return [list(filter(is_scored, alternative)) for alternative in choice]


def _spread_words(text: str, start: int, end: int) -> list[TimedText]:
    """Give each word a share of the segment's time, by its length."""
    words = text.split()
    lengths = [len(word) for word in words]
    shares = np.cumsum([0, *lengths]) / max(sum(lengths), 1)
    edges = np.rint(start + shares * (end - start)).astype(np.int64).tolist()
    return list(zip(words, edges, edges[1:], strict=False))
