"""The word diarization error rate, and the alignment with fixed ties that it rests on."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.metrics.assignment import best_pairs
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import named_pairs
from mtp_core.metrics.tokens import Tokens

_BITS_KEPT = 2**28
_BLOCK_HEIGHT = 512


def word_diarization_errors(reference: Tokens, hypothesis: Tokens) -> Counts:
    rows, columns = np.array(aligned_pairs(reference.ids.tolist(), hypothesis.ids.tolist()), np.int64).reshape(-1, 2).T
    together = np.zeros((len(reference.speech.labels), len(hypothesis.speech.labels)), np.int64)
    np.add.at(together, (reference.speaker[rows], hypothesis.speaker[columns]), 1)
    pairs = best_pairs(together)
    return Counts(
        errors=len(rows) - sum(int(together[pair]) for pair in pairs),
        total=len(rows),
        mapping=named_pairs(reference.speech, hypothesis.speech, pairs),
    )


def aligned_pairs(reference: list[int], hypothesis: list[int], bits_kept: int = _BITS_KEPT) -> list[tuple[int, int]]:
    """The matches and substitutions, traced from the end: an insertion first, then a deletion, then a pair.

    rapidfuzz breaks ties in another way. Rows of the edit matrix are bit vectors here (Myers 1999), and hold only the
    band that a best alignment can pass through (Ukkonen 1985). Where they are too many to keep, each block of rows is
    computed again from its first row when the trace reaches it.
    """
    positions: dict[int, int] = defaultdict(int)
    for position, word in enumerate(hypothesis):
        positions[word] |= 1 << position
    pairs, column = [], len(hypothesis) - 1
    for block in reversed(_blocks(reference, hypothesis, positions, bits_kept)):
        if column < 0:
            break
        rows = block.rows or list(_rows(block.words, block.matches(positions), column + 1 - block.low, *block.entry))
        for row in reversed(range(len(rows))):
            insertions, _, deletions = rows[row]
            while column >= 0 and insertions >> (column - block.low) & 1:
                column -= 1
            if column >= 0 and not deletions >> (column - block.low) & 1:
                pairs.append((block.start + row, column))
                column -= 1
    return pairs[::-1]


@dataclass
class _Block:
    """Some rows of the edit matrix, cut to the columns from `low` on."""

    start: int
    words: list[int]
    low: int
    width: int
    entry: tuple[int, int]
    """Where the cost rises and falls along the row above the block."""
    rows: list[tuple[int, int, int]] | None = None

    def matches(self, positions: dict[int, int]) -> dict[int, int]:
        full = (1 << self.width) - 1
        return {word: positions[word] >> self.low & full for word in set(self.words) if word in positions}


def _blocks(reference: list[int], hypothesis: list[int], positions: dict[int, int], bits_kept: int) -> list[_Block]:
    surplus = len(hypothesis) - len(reference)
    distance = Levenshtein.distance(reference, hypothesis, score_hint=len(reference) // 8)
    # A step away from the diagonals between the two corners costs one error, and the step back another.
    slack = (distance - abs(surplus)) // 2 + 1
    height = min(max(bits_kept // (len(hypothesis) + 1), 1), _BLOCK_HEIGHT)
    keeps_rows = len(reference) * (distance + height) <= bits_kept
    blocks = []
    rises, falls, low, high = 0, 0, 0, 0
    for start in range(0, len(reference), height):
        new_low = max(start + min(surplus, 0) - slack, 0)
        new_high = min(start + height + max(surplus, 0) + slack, len(hypothesis))
        # The columns that enter the band are reached by insertions.
        rises |= (1 << (new_high - low)) - (1 << (high - low))
        entry = rises >> (new_low - low), falls >> (new_low - low)
        low, high = new_low, new_high
        block = _Block(start, reference[start : start + height], low, high - low, entry)
        rows = list(_rows(block.words, block.matches(positions), block.width, *entry))
        rises, falls, _ = rows[-1]
        if keeps_rows:
            block.rows = rows
        blocks.append(block)
    return blocks


def _rows(
    words: list[int], positions: dict[int, int], width: int, rises: int, falls: int
) -> Iterator[tuple[int, int, int]]:
    """For each word: where the cost rises and falls along its row, and where it is higher than in the row above."""
    full = (1 << width) - 1
    rises, falls = rises & full, falls & full
    for word in words:
        equal = positions.get(word, 0) & full
        as_diagonal = ((((equal & rises) + rises) ^ rises) | equal | falls) & full
        higher = falls | (full ^ (as_diagonal | rises))
        lower, shifted = as_diagonal & rises, (higher << 1 | 1) & full
        rises, falls = (lower << 1 & full) | (full ^ (as_diagonal | shifted)), shifted & as_diagonal
        yield rises, falls, higher
