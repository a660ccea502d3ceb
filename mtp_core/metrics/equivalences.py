"""A user's own spellings that count as the same, such as `Kubernetes` and `k8s`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

Equivalences = tuple[tuple[str, ...], ...]
"""Groups of spellings, as they were written."""
_Phrase = tuple[str, ...]


class CommonSpellings:
    def __init__(self, common: Mapping[_Phrase, _Phrase]) -> None:
        self._common = common
        self._lengths: dict[str, list[int]] = defaultdict(list)
        for first, length in sorted({(phrase[0], len(phrase)) for phrase in common}, reverse=True):
            self._lengths[first].append(length)

    def apply(self, tokens: list[str]) -> Iterator[tuple[int, str]]:
        """The new tokens, each with the position of the old one that it starts from. The longest phrase wins."""
        position = 0
        while position < len(tokens):
            phrases = (
                tuple(tokens[position : position + length]) for length in self._lengths.get(tokens[position], ())
            )
            phrase = next((phrase for phrase in phrases if phrase in self._common), (tokens[position],))
            for offset, token in enumerate(self._common.get(phrase, phrase)):
                yield position + min(offset, len(phrase) - 1), token
            position += len(phrase)


@lru_cache(maxsize=8)
def common_spellings(equivalences: Equivalences, tokenize: Callable[[str], list[str]]) -> CommonSpellings:
    """Each spelling becomes the first of its group. Groups that share a spelling are one group."""
    groups: dict[_Phrase, list[_Phrase]] = {}
    for spellings in equivalences:
        phrases = [phrase for spelling in spellings if (phrase := tuple(tokenize(spelling)))]
        earlier = [member for phrase in phrases for member in groups.get(phrase, ())]
        group = list(dict.fromkeys([*earlier, *phrases]))
        groups |= dict.fromkeys(group, group)
    return CommonSpellings({phrase: group[0] for phrase, group in groups.items()})
