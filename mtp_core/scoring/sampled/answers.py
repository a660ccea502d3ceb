"""A system's errors in one clip, against what the person heard in it.

The two may put words on different sides of a cut: a few where the system times each word, and many where it times only
long segments, or by another clock. Such a word is a false deletion in one clip, which shows when the system's words
beyond the cut are added, and a false insertion in the other, which cannot be told from an invented word. Over all clips
the two are equally many, so each of the first kind is taken off twice.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher

from mtp_core.metrics.codes import word_edits
from mtp_core.metrics.language import mixed_text, mixed_words
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.metrics.words import pooled_distance
from mtp_core.scoring.sampled.clips import SURE_RUN, Heard, keys_of

FEW_WORDS = 5
"""So many may cross a cut although the times are good."""
_FARTHEST_WORDS = 1000
_SLACK_WORDS = 15


def words_beyond(said: list[str], keys: list[str], start: int, end: int, *, may_be_far: bool) -> tuple[int, int]:
    """How far the keys that were said reach before `keys[start:end]`, and after it."""
    runs = _runs(said, keys, start, end)
    if may_be_far and 4 * sum(size for _, _, size in runs) < len(said):
        nearest = max(start - _FARTHEST_WORDS, 0)
        matcher = SequenceMatcher(None, said, keys[nearest : end + _FARTHEST_WORDS], autojunk=False)
        at, own, size = matcher.find_longest_match()
        runs = [(at, nearest + own, size)] if size > FEW_WORDS else runs
    if not runs:
        return 0, 0
    at, own, _ = max(runs, key=lambda run: run[2])
    runs = _runs(said, keys, max(own - at - _SLACK_WORDS, 0), own - at + len(said) + _SLACK_WORDS)
    if not runs:
        return 0, 0
    (first_at, first, _), (last_at, last, size) = runs[0], runs[-1]
    # Misheard words before the first run and after the last are the clip's too, but a long stretch may be missing.
    before = min(start, start - first + min(first_at, FEW_WORDS)) if first < start else 0
    after = min(len(keys), last + min(len(said) - last_at, size + FEW_WORDS)) - end if last + size > end else 0
    return before, after


def _runs(said: list[str], keys: list[str], start: int, end: int) -> list[tuple[int, int, int]]:
    """The sure matches: where each is in `said`, where in `keys`, and its length."""
    blocks = word_edits(said, keys[start:end]).as_matching_blocks()
    return [(at, start + own, size) for at, own, size in blocks if size >= SURE_RUN]


def errors_and_words(
    answer: str, heard: Heard, start: int, end: int, tokenizer: Tokenizer, *, is_misplaced: bool
) -> tuple[float, float]:
    """Its words are sought far away only if the review's own are misplaced too: a text may be said twice."""
    said, words = keys_of(mixed_words(answer)), heard.words
    before, after = words_beyond(said, heard.keys, start, end, may_be_far=is_misplaced)
    crossed = sum(len(tokenizer(mixed_text(own))) for own in (words[start - before : start], words[end : end + after]))
    return _errors(answer, said, words, start - before, end + after, tokenizer) - crossed, len(tokenizer(answer))


def _errors(answer: str, said: list[str], words: Sequence[str], start: int, end: int, tokenizer: Tokenizer) -> float:
    def errors(first: int, last: int) -> float:
        return pooled_distance([tokenizer.both(answer, mixed_text(words[first:last]))]).errors

    before, after = keys_of(words[max(start - FEW_WORDS, 0) : start]), keys_of(words[end : end + FEW_WORDS])
    firsts = [start - count for count in range(1, len(before) + 1) if before[-count:] == said[:count]]
    lasts = [end + count for count in range(1, len(after) + 1) if after[:count] == said[-count:]]
    inside = errors(start, end)
    at_start = inside - min([inside, *(errors(first, end) for first in firsts)])
    at_end = inside - min([inside, *(errors(start, last) for last in lasts)])
    return inside - 2 * (at_start + at_end)
