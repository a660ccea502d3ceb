"""An estimate of how many `basic` word errors are only differences of English style."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mtp_core.metrics.counts import Counts, pooled
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.metrics.words import word_errors

_EXCERPTS = 40
_EXCERPT_LENGTH = 500
"""In characters. The sample is about 4,000 words, however large the corpus is."""
_LONGEST = 4 * _EXCERPT_LENGTH
_PHRASE = re.compile(r"(?= ([a-z]+ [a-z]+ [a-z]+) )")
_MOST_PHRASES_TRIED = 20
_COMMON_WORDS = frozenset("the and of to that you it this with have for are they what".split())
_LEAST_SHARE_OF_COMMON_WORDS = 0.08
"""They are a fifth of spoken English, and rare in other languages."""

Texts = tuple[Sequence[str], Sequence[str]]
"""The segments of one recording's reference and hypothesis."""


class StyleSample(NamedTuple):
    """The word errors of the same excerpts under two normalisers."""

    basic: Counts
    english: Counts


def sample_style(recordings: Sequence[Texts]) -> StyleSample | None:
    """None if the reference is not English, or if the two sides have too little in common to be sampled."""
    excerpts = list(_excerpts(recordings))
    basic = [Tokenizer("basic", "word").both(*excerpt) for excerpt in excerpts]
    said = [word for reference, _ in basic for word in reference]
    if sum(word in _COMMON_WORDS for word in said) <= _LEAST_SHARE_OF_COMMON_WORDS * len(said):
        return None
    english = [Tokenizer("english", "word").both(*excerpt) for excerpt in excerpts]
    return StyleSample(*(pooled(word_errors(*sides) for sides in sample) for sample in (basic, english)))


def _excerpts(recordings: Sequence[Texts]) -> Iterator[tuple[str, str]]:
    """Passages at even distances through the references, each with the same passage of the hypothesis."""
    lengths = [sum(map(len, reference)) + len(reference) for reference, _ in recordings]
    is_small = sum(lengths) <= 2 * _EXCERPTS * _EXCERPT_LENGTH
    step = max(sum(lengths) // _EXCERPTS, 1)
    next_start = step // 2
    for texts, length in zip(recordings, lengths, strict=True):
        starts = range(next_start, length, step)
        next_start += len(starts) * step - length
        if not starts and not is_small:
            continue
        reference, hypothesis = (" ".join(side) for side in texts)
        if is_small or length <= _LONGEST:
            # A hypothesis that runs on and on would make the sample as slow as the scoring.
            if len(hypothesis) <= 2 * length + _LONGEST:
                yield reference, hypothesis
            continue
        for start in starts:
            if excerpt := _excerpt(reference, hypothesis, start):
                yield excerpt


def _excerpt(reference: str, hypothesis: str, start: int) -> tuple[str, str] | None:
    first = _shared_phrase(reference, hypothesis, start)
    if first is None:
        return None
    last = _shared_phrase(reference, hypothesis, first[0] + _EXCERPT_LENGTH)
    if last is None or not 0 < last[1] - first[1] <= _LONGEST:
        return None
    return reference[first[0] : last[0]], hypothesis[first[1] : last[1]]


def _shared_phrase(reference: str, hypothesis: str, start: int) -> tuple[int, int] | None:
    """Where each side has the first three words from `start` on that both have exactly once."""
    for match in islice(_PHRASE.finditer(reference[start : start + _EXCERPT_LENGTH].lower()), _MOST_PHRASES_TRIED):
        for phrase in f" {match[1]} ", f" {match[1].upper()} ":
            if hypothesis.count(phrase) == 1 and reference.count(phrase) + reference.count(phrase.swapcase()) == 1:
                return start + match.start(), hypothesis.index(phrase)
    return None
