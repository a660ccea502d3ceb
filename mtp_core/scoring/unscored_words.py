"""Leaving out the words of a hypothesis that lie in time which the reference ignores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Speech, TimedText
from mtp_core.scoring.pair import Pair
from mtp_core.transcripts.nist_marks import Choice, Phrase


def scored_hypothesis(pair: Pair) -> Speech:
    """Without the words whose midpoint lies in unscored time of their channel, as in NIST's sclite."""
    speech = pair.hypothesis.speech
    if pair.hypothesis.lacks_times or not speech.texts:
        return speech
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
