"""One draft of a clip from the words of all the systems. A draft from one of them would flatter it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein


class Version(NamedTuple):
    """One system's words, and what is compared of each."""

    words: list[str]
    keys: list[str]


class Stretch(NamedTuple):
    words: list[str]
    rivals: list[list[str]]
    """What other systems have in their place. There are none where all agree."""


def draft_of(versions: Sequence[Version], dice: Random) -> list[Stretch]:
    """Where the systems differ, it has the words that are nearest to the others'. The dice settle a tie."""
    # Even where all agree, capitals and punctuation would tell whose words these are.
    base, *others = dice.sample(versions, len(versions))
    stretches = []
    edges = [[0] * len(versions), *_agreed_edges(base, others), [len(own.words) for own in (base, *others)]]
    for number, (starts, ends) in enumerate(pairwise(edges)):
        if number % 2:
            stretches.append(Stretch(base.words[starts[0] : ends[0]], []))
        elif starts != ends:
            spans = zip((base, *others), starts, ends, strict=True)
            parts = [Version(own.words[start:end], own.keys[start:end]) for own, start, end in spans]
            stretches.append(_settled(parts, dice))
    return stretches


def _agreed_edges(base: Version, others: Sequence[Version]) -> Iterator[list[int]]:
    """For each run of words that all have: its start in each version, and then its end."""
    runs = [([0], len(base.keys))]
    for other in others:
        blocks = Levenshtein.editops(base.keys, other.keys).as_matching_blocks()
        runs = [
            ([*(start + first - starts[0] for start in starts), own + first - at], last - first)
            for starts, length in runs
            for at, own, size in blocks
            if (first := max(starts[0], at)) < (last := min(starts[0] + length, at + size))
        ]
    for starts, length in runs:
        yield starts
        yield [start + length for start in starts]


def _settled(parts: list[Version], dice: Random) -> Stretch:
    distances = [sum(Levenshtein.distance(part.keys, other.keys) for other in parts) for part in parts]
    chosen = dice.choice([part for part, distance in zip(parts, distances, strict=True) if distance == min(distances)])
    rivals = {tuple(part.keys): part.words for part in parts if part.keys != chosen.keys}
    return Stretch(chosen.words, [rivals[keys] for keys in sorted(rivals)])
