"""The words that both sides of a recording surely share. They show the sides' clocks, and what an export covers.

A landmark is a run of letters that opens a word, and that each side has exactly once. Finding these costs a small
fraction of an alignment, and needs no normaliser.
"""

import string
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Speech

_LENGTH = 12
"""In bytes: about three English words, or four Chinese characters."""
_PUNCTUATION = string.punctuation.encode()
_WIDE_PUNCTUATION = "’‘“”„«»…–—¿¡。，、！？：；"
_FIRST_BYTE_OF_WIDE_CHARACTER = 0xE0


class Places(NamedTuple):
    """Where one side has each landmark. Times are microseconds."""

    position: Array
    """The letters before it."""
    piece: Array
    """Its segment, or its timed word."""
    time: Array
    """Its piece's start, and a share of the piece's time for the letters before it."""
    doubt: Array
    """How far that time is from one that the file gives."""


class Letters:
    """One side's text in small letters, without spaces and punctuation, as UTF-8."""

    def __init__(self, speech: Speech) -> None:
        self.pieces = speech.pieces
        text = "\n".join(self.pieces.texts).lower()
        if not text.isascii():
            for mark in _WIDE_PUNCTUATION:
                text = text.replace(mark, "")
        data = np.frombuffer(b" " + text.encode(errors="replace").translate(None, _PUNCTUATION), np.uint8)
        kept = np.flatnonzero(data > ord(" "))
        letters = data[kept]
        self.count = len(letters)
        self.edges = np.concatenate([[0], kept.searchsorted(np.flatnonzero(data == ord("\n"))), [self.count]])
        """The position at which each piece starts, and then the end."""
        # Scripts without spaces have wide characters, any of which may open a word.
        opens_word = (data[kept - 1] <= ord(" ")) | (letters >= _FIRST_BYTE_OF_WIDE_CHARACTER)
        starts = np.flatnonzero(opens_word[: max(self.count - _LENGTH + 1, 0)])
        # A stride of one byte reads eight bytes from any position as one number.
        numbers: Array = np.ndarray((max(self.count - 7, 0),), np.uint64, letters, strides=(1,))
        keys = numbers[starts] * np.uint64(0x9E3779B97F4A7C15) + numbers[starts + _LENGTH - 8]
        order = keys.argsort()
        keys, starts = keys[order], starts[order]
        differs = np.concatenate([[True], keys[1:] != keys[:-1], [True]])[: len(keys) + 1]
        is_single = differs[:-1] & differs[1:]
        self.keys, self.starts = keys[is_single], starts[is_single]

    def places(self, positions: Array) -> Places:
        piece = (self.edges.searchsorted(positions, "right") - 1).clip(max=len(self.pieces.start) - 1)
        start, duration = self.pieces.start[piece], self.pieces.end[piece] - self.pieces.start[piece]
        share = (positions - self.edges[piece]) / np.maximum(self.edges[piece + 1] - self.edges[piece], 1)
        return Places(positions, piece, start + share * duration, np.minimum(share, 1 - share) * duration)


class Landmarks:
    """`said` and `heard` have an entry for each landmark, in the order of the hypothesis."""

    def __init__(self, reference: Speech, hypothesis: Speech) -> None:
        self.reference, self.hypothesis = Letters(reference), Letters(hypothesis)
        _, said, heard = np.intersect1d(
            self.reference.keys, self.hypothesis.keys, assume_unique=True, return_indices=True
        )
        said, heard = self.reference.starts[said], self.hypothesis.starts[heard]
        order = heard.argsort()
        self.said, self.heard = self.reference.places(said[order]), self.hypothesis.places(heard[order])

    def __len__(self) -> int:
        return len(self.said.position)
