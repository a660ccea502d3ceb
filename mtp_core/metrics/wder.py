"""The word diarization error rate, and the alignment with fixed ties that it rests on."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from mtp_core.metrics.assignment import best_pairs
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import named_pairs
from mtp_core.metrics.tokens import Tokens

_BITS_KEPT = 2**28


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

    rapidfuzz breaks ties in another way. Rows of the edit matrix are bit vectors here (Myers 1999), and only one block
    of them is kept at a time: each block is computed again from its first row when the trace reaches it.
    """
    positions: dict[int, int] = defaultdict(int)
    for position, word in enumerate(hypothesis):
        positions[word] |= 1 << position
    block = max(bits_kept // (len(hypothesis) + 1), 1)
    starts = range(0, len(reference), block)
    entries = [((1 << len(hypothesis)) - 1, 0)]
    for start in starts[:-1]:
        *_, (rises, falls, _) = _rows(reference[start : start + block], positions, len(hypothesis), *entries[-1])
        entries.append((rises, falls))
    pairs, column = [], len(hypothesis) - 1
    for start, entry in reversed(list(zip(starts, entries, strict=False))):
        rows = [
            (rises, drops) for rises, _, drops in _rows(reference[start : start + block], positions, column + 1, *entry)
        ]
        for row in reversed(range(len(rows))):
            insertions, deletions = rows[row]
            while column >= 0 and insertions >> column & 1:
                column -= 1
            if column >= 0 and not deletions >> column & 1:
                pairs.append((start + row, column))
                column -= 1
    return pairs[::-1]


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
