"""The alignment behind WER, cut into paragraphs where the reference's speaker changes."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple

from mtp_core.base.json_values import JsonObject
from mtp_core.metrics.tokens import Tokens
from mtp_core.metrics.words import word_edits
from mtp_core.transcripts.times import SECOND

_WORDS_IN_A_PARAGRAPH = 120


class _AlignedWord(NamedTuple):
    paragraph: int
    """The position of its paragraph's first word in the reference."""
    position: int
    """Its own position in the reference; for an insertion, that of the word before."""
    operation: str
    reference: str
    hypothesis: str


def diff_paragraphs(
    reference: Tokens, hypothesis: Tokens, separator: str, *, is_timed: bool, window: tuple[float, float] | None = None
) -> Iterator[JsonObject]:
    """`window` keeps only the words between two times, in microseconds."""
    aligned = list(_aligned_words(reference, hypothesis))
    if window and reference.texts:
        times = reference.midpoints()
        aligned = [word for word in aligned if window[0] <= times[word.position] <= window[1]]
    for first_word, words in groupby(aligned, attrgetter("paragraph")):
        speaker, start = None, None
        if reference.texts:
            speaker = reference.speech.labels[reference.speaker[first_word]]
            if is_timed:
                start = reference.speech.start[reference.segment[first_word]] / SECOND
        yield {"speaker": speaker, "start": start, "runs": list(_runs(words, separator))}


def _aligned_words(reference: Tokens, hypothesis: Tokens) -> Iterator[_AlignedWord]:
    # An empty reference still has one paragraph, for the insertions.
    paragraph_of = _paragraph_starts(reference.speaker.tolist()) or [0]
    for edit in word_edits(reference.texts, hypothesis.texts).as_opcodes():
        expected = reference.texts[edit.src_start : edit.src_end]
        found = hypothesis.texts[edit.dest_start : edit.dest_end]
        if edit.tag == "equal":
            found = found[:0]
        for offset, (expected_word, found_word) in enumerate(zip_longest(expected, found, fillvalue="")):
            if expected:
                position = edit.src_start + offset
            else:  # An insertion goes to whoever spoke last.
                position = max(edit.src_start - 1, 0)
            yield _AlignedWord(paragraph_of[position], position, edit.tag, expected_word, found_word)


def _paragraph_starts(speakers: list[int]) -> list[int]:
    """For each word, the position at which its paragraph starts."""
    starts, start = [], 0
    for position, speaker in enumerate(speakers):
        if speaker != speakers[start] or position - start >= _WORDS_IN_A_PARAGRAPH:
            start = position
        starts.append(start)
    return starts


def _runs(words: Iterable[_AlignedWord], separator: str) -> Iterator[tuple[str, str, str]]:
    """Neighbours with the same operation, joined: the operation, the reference's text and the hypothesis's."""
    for operation, group in groupby(words, attrgetter("operation")):
        run = list(group)
        reference = separator.join(word.reference for word in run)
        hypothesis = separator.join(word.hypothesis for word in run)
        yield operation, reference.strip(), hypothesis.strip()
