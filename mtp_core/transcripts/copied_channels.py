"""One voice recorded in stereo: a service that transcribes each channel gives all its words twice."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.split_words import UNSPACED_CHARACTERS
from mtp_core.transcripts.times import LATEST

Heard = tuple[str | None, str, int | None, int | None]
"""A channel, and some speech on it with its start and end."""

_Pair = tuple[tuple[str, str], int, int]
"""Two words in a row, and the time within which they were said."""

_WORD = re.compile(rf"[^\W{UNSPACED_CHARACTERS}]+|\w")
# Each channel is recognised alone, so copies differ: with one word in four changed, just over half of the pairs agree.
_LEAST_SHARE = 0.5
_FEWEST_PAIRS = 2


def copied_channels(draft: Draft, speech: Iterable[Heard]) -> set[str]:
    """The channels that say what another says, at the same time. The fullest of such channels is no copy."""
    words: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    for channel, text, start, end in speech:
        if channel is not None:
            times = (0, LATEST) if start is None or end is None else (start, end)
            words[channel] += [(word, *times) for word in _WORD.findall(text.casefold())]
    pairs = {
        channel: [((first, second), start, end) for (first, start, _), (second, _, end) in pairwise(said)]
        for channel, said in words.items()
    }
    originals: list[str] = []
    copies = set()
    for channel in sorted(pairs, key=lambda channel: (-len(pairs[channel]), channel)):
        original = next((other for other in originals if _is_copy(pairs[channel], pairs[other])), None)
        if original is None:
            originals.append(channel)
        else:
            copies.add(channel)
            message = f"channel {quote(channel)} has the speech of channel {quote(original)} again, and is left out"
            draft.warn((), "copied-channel", message)
    return copies


def _is_copy(pairs: list[_Pair], original: list[_Pair]) -> bool:
    needed = max(_LEAST_SHARE * len(original), _FEWEST_PAIRS)
    if len(pairs) < needed:
        return False
    starts, ends = defaultdict(list), defaultdict(list)
    for words, start, end in sorted(original, key=lambda pair: pair[1]):
        starts[words].append(start)
        ends[words].append(end)
    reached = {words: list(accumulate(times, max)) for words, times in ends.items()}
    shared = 0
    for words, start, end in pairs:
        begun = bisect_right(starts.get(words, ()), end - 1)
        shared += begun > 0 and reached[words][begun - 1] > start
    return shared >= needed
