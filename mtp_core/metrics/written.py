"""Tracing each normalised token back to the words that were written, and to their time."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.metrics.tokens import Tokenizer, Tokens


class Written(NamedTuple):
    """The source of one token. `don't` is the source of two tokens, and `twenty five` of one."""

    text: str
    position: int
    """That of its first word among the side's written words. Tokens from the same words share it."""
    start: int
    end: int
    is_whole_piece: bool
    """Whether the times are those of a timed word or a whole segment, and not a share of one."""


class _Word(NamedTuple):
    text: str
    piece: int
    start: int
    end: int
    is_first: bool
    is_last: bool


@garbage_collection_paused()
def written_forms(tokens: Tokens, tokenizer: Tokenizer) -> list[Written]:
    """One for each token."""
    words = list(_written_words(tokens, tokenizer))
    forms = []
    for first, last, count in _merged(_sources(tokens, words, _remembering(tokenizer))):
        text = words[first].text if first == last else tokenizer.join(word.text for word in words[first : last + 1])
        is_whole_piece = words[first].is_first and words[last].is_last
        end = max(words[first].end, words[last].end)
        forms += [Written(text, first, words[first].start, end, is_whole_piece)] * count
    return forms


@lru_cache(maxsize=4)
def _remembering(tokenizer: Tokenizer) -> Callable[[str], list[str]]:
    """The recordings of a corpus share most of their words."""
    return lru_cache(maxsize=2**15)(tokenizer)


def _written_words(tokens: Tokens, tokenizer: Tokenizer) -> Iterator[_Word]:
    """Each word has a share of its piece's time, by its length."""
    texts, _, starts, ends = tokens.pieces
    for piece, (text, start, end) in enumerate(zip(texts, starts.tolist(), ends.tolist(), strict=True)):
        words = tokenizer.split(text)
        length, done = sum(map(len, words)), 0
        for word in words:
            before, done = done, done + len(word)
            times = start + (end - start) * before // length, start + (end - start) * done // length
            yield _Word(word, piece, *times, before == 0, done == length)


def _sources(tokens: Tokens, words: list[_Word], tokenize: Callable[[str], list[str]]) -> list[tuple[int, int]]:
    """Each token's first and last word, found by aligning the tokens with those of the words taken one by one."""
    apart = [(index, token) for index, word in enumerate(words) for token in tokenize(word.text)]
    owners = [index for index, _ in apart]
    pieces: list[int] = tokens.piece.tolist()
    keys_apart = [(words[index].piece, token) for index, token in apart]
    keys = list(zip(pieces, tokens.texts, strict=True))
    if keys == keys_apart:
        return [(index, index) for index in owners]

    sources: list[tuple[int, int]] = []
    word_pieces = [word.piece for word in words]
    steps = Levenshtein.opcodes(keys_apart, keys, score_hint=len(keys) // 16)
    for is_equal, group in groupby(steps, lambda step: step.tag == "equal"):
        run = list(group)
        indexes = owners[run[0].src_start : run[-1].src_end]
        if is_equal:
            sources += [(index, index) for index in indexes]
            continue
        changed = list(dict.fromkeys(indexes))
        for piece, members in groupby(pieces[run[0].dest_start : run[-1].dest_end]):
            _extend_last(sources, [index for index in changed if word_pieces[index] < piece], tokens, words)
            own = [index for index in changed if word_pieces[index] == piece]
            changed = [index for index in changed if word_pieces[index] > piece]
            count = len(list(members))
            if len(own) == count:
                sources += [(index, index) for index in own]
            elif own:
                sources += [(own[0], own[-1])] * count
            elif sources and word_pieces[sources[-1][1]] >= piece:
                sources += [sources[-1]] * count
            else:
                first = min(bisect_left(word_pieces, piece), len(words) - 1)
                sources += [(first, first)] * count
        _extend_last(sources, changed, tokens, words)
    return sources


def _extend_last(sources: list[tuple[int, int]], indexes: list[int], tokens: Tokens, words: list[_Word]) -> None:
    """Words with no token of their own are part of the token before, if they follow it in its speaker's speech."""
    if not sources:
        return
    first, last = sources[-1]
    speaker_of_segment, segments = tokens.speech.speaker, tokens.pieces.segments
    speaker = speaker_of_segment[segments[words[last].piece]]
    for index in indexes:
        if index == last + 1 and speaker_of_segment[segments[words[index].piece]] == speaker:
            last = index
    sources[-1] = first, last


def _merged(sources: list[tuple[int, int]]) -> Iterator[tuple[int, int, int]]:
    """Join the sources that share a word: the first word, the last word and the number of tokens."""
    if not sources:
        return
    (first, last), count = sources[0], 0
    for start, end in sources:
        if start > last:
            yield first, last, count
            first, count = start, 0
        last, count = max(last, end), count + 1
    yield first, last, count
