"""Tokens as the characters of a string, which rapidfuzz aligns much faster than a list."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from itertools import count

import numpy as np
from rapidfuzz.distance import Editops, Levenshtein

from mtp_core.metrics.assignment import Array

_FAST_CODES = 256


def encode(*sides: Iterable[str]) -> list[str]:
    """One code point for each distinct token. The commonest get the first 256, which rapidfuzz looks up fastest."""
    codes: dict[str, str] = defaultdict(map(chr, count()).__next__)
    encoded = ["".join(map(codes.__getitem__, side)) for side in sides]
    if len(codes) <= _FAST_CODES:
        return encoded
    ids = [as_ids(side) for side in encoded]
    ranks = np.empty(len(codes), "<u4")
    ranks[np.argsort(-np.bincount(np.concatenate(ids)))] = np.arange(len(codes))
    return [as_codes(ranks.take(side)) for side in ids]


def as_ids(codes: str) -> Array:
    return np.frombuffer(codes.encode("utf-32-le", "surrogatepass"), "<u4")


def as_codes(ids: Array) -> str:
    return ids.tobytes().decode("utf-32-le", "surrogatepass")


def usual_distance(reference: Sized) -> int:
    """With this hint, rapidfuzz searches a narrow band first. It never changes a distance."""
    return len(reference) // 8


def word_edits(reference: Sequence[str], hypothesis: Sequence[str]) -> Editops:
    """Of two lists of tokens, or of their codes."""
    if not isinstance(reference, str):
        reference, hypothesis = encode(reference, hypothesis)
    # More words than characters are wrong, and a band that proves too narrow is searched again.
    return Levenshtein.editops(reference, hypothesis, score_hint=2 * usual_distance(reference))
