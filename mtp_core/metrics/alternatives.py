"""Choosing among alternative wordings, on one side or both, so that the word errors are fewest.

A side is a list of choices, a choice a list of alternatives, and an alternative a list of tokens. The edit matrix has
a row for each token of one side, and a column for each place in each alternative of the other.
"""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array


class Alternative(NamedTuple):
    tokens: Sequence[int]
    is_omission: bool = False
    """Whether this leaves out an optional word."""


Choices = Sequence[Sequence[Alternative]]

# Fewest errors first. Among equals, sclite's weights decide, because the choice changes the number of reference words.
_ERROR = 2**22
_SUBSTITUTION = _ERROR + 4
_GAP = _ERROR + 3
_OMISSION = 2
_CELLS_KEPT = 2**22


def best_alternatives(reference: Choices, hypothesis: Choices) -> tuple[list[int], list[int]]:
    """The index of the alternative to take in each choice of each side."""
    for_reference = _best_against(reference, hypothesis)
    chosen = [[choice[index]] for choice, index in zip(reference, for_reference, strict=True)]
    return for_reference, _best_against(hypothesis, chosen)


def _best_against(choices: Choices, other: Choices) -> list[int]:
    """Going forward, take the alternative with the least cost so far plus the least cost of the rest."""
    if all(len(choice) == 1 for choice in choices):
        return [0] * len(choices)
    forward, backward = _Columns(other), _Columns(_reversed(other))
    # The costs of the rest are kept for one block of choices at a time, and computed again for each block.
    size = max(isqrt(len(choices)), _CELLS_KEPT // len(forward.first_row), 1)
    blocks = [choices[start : start + size] for start in range(0, len(choices), size)]
    rests_after_blocks = [backward.first_row]
    for block in reversed(blocks[1:]):
        rests_after_blocks.append(backward.rows_through(_reversed(block), rests_after_blocks[-1])[-1])
    taken, row = [], forward.first_row
    for block in blocks:
        rests = backward.rows_through(_reversed(block[1:]), rests_after_blocks.pop())
        for choice in block:
            rest = rests.pop()[::-1]
            rows = [forward.after(alternative, row) for alternative in choice]
            taken.append(int(np.argmin([(candidate + rest).min() for candidate in rows])))
            row = rows[taken[-1]]
    return taken


def _reversed(choices: Choices) -> Choices:
    return [
        [alternative._replace(tokens=alternative.tokens[::-1]) for alternative in reversed(choice)]
        for choice in reversed(choices)
    ]


class _Columns:
    """The other side. An alternative of n tokens has n + 1 columns, so reversing the side reverses the columns."""

    def __init__(self, choices: Choices) -> None:
        parts = _joined(choices)
        alternatives = [(number, tokens) for number, part in enumerate(parts) for tokens in part]
        widths = np.array([len(tokens) + 1 for _, tokens in alternatives])
        part_of = np.array([number for number, _ in alternatives]).repeat(widths)
        self._tokens = np.array([token for _, tokens in alternatives for token in (-1, *tokens)])
        behind = np.concatenate([np.arange(width) for width in widths]) * _GAP
        ahead = (widths.repeat(widths) - 1) * _GAP - behind
        shortest = np.cumsum([0, *(min(map(len, part)) for part in parts)]) * _GAP

        self._is_plain = len(alternatives) == 1
        self.first_row: Array = shortest[part_of] + behind
        # This is far above any cost, so that no running minimum passes from one alternative into the next.
        barrier = 2**62 // (len(alternatives) + 2)
        self._mismatch = np.where(self._tokens < 0, barrier, _SUBSTITUTION)
        self._slope = behind + np.arange(len(alternatives)).repeat(widths) * barrier
        self._to_next_part = ahead - shortest[part_of + 1]
        self._first_width = int(np.count_nonzero(part_of == 0))
        self._last_of_earlier_part = np.searchsorted(part_of, part_of[self._first_width :]) - 1

    def rows_through(self, choices: Choices, row: Array) -> list[Array]:
        """The given row, and the least costs after each choice."""
        rows = [row]
        for choice in choices:
            rows.append(np.minimum.reduce([self.after(alternative, rows[-1]) for alternative in choice]))
        return rows

    def after(self, alternative: Alternative, row: Array) -> Array:
        if alternative.is_omission:
            return row + _OMISSION
        for token in alternative.tokens:
            paired = row[:-1] + self._mismatch[1:] * (self._tokens[1:] != token)
            row = row + _GAP
            np.minimum(row[1:], paired, out=row[1:])
            row = self._with_insertions(row)
        return row

    def _with_insertions(self, row: Array) -> Array:
        """Let each cost spread to the right: within its alternative, and by the shortest way into later parts."""
        row = np.minimum.accumulate(row - self._slope) + self._slope
        if not self._is_plain:
            leaving = np.minimum.accumulate(row + self._to_next_part)[self._last_of_earlier_part]
            later = slice(self._first_width, None)
            np.minimum(row[later], leaving + self.first_row[later], out=row[later])
        return row


def _joined(choices: Choices) -> list[list[list[int]]]:
    """The tokens of each alternative, with neighbouring parts that have no alternatives made one."""
    parts: list[list[list[int]]] = []
    for choice in choices:
        if len(choice) == 1 and parts and len(parts[-1]) == 1:
            parts[-1][0] += choice[0].tokens
        else:
            parts.append([list(alternative.tokens) for alternative in choice])
    return parts or [[[]]]
