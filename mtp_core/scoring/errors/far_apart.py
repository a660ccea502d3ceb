"""An alignment in which no word is substituted for one that was said at another time."""

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.operations import CORRECT, DELETION, INSERTION, SUBSTITUTION
from mtp_core.scoring.alignment import Alignment

_MOST_CHANCE_MATCHES = 2
_MOST_CELLS = 4_000_000


def without_far_substitutions(alignment: Alignment) -> Alignment:
    """WER pairs invented words with dropped ones, since that is fewer errors. Each then hides the other."""
    operation = alignment.operation
    is_paired = (alignment.said >= 0) & (alignment.heard >= 0)
    is_far = np.zeros(len(operation), bool)
    is_far[is_paired] = alignment.are_far_apart(alignment.said[is_paired], alignment.heard[is_paired])
    is_false = is_far & (operation == SUBSTITUTION)
    if not is_false.any():
        return alignment
    wrong = np.flatnonzero(operation != CORRECT)
    pieces, done = [], 0
    for run in np.split(wrong, np.flatnonzero(np.diff(wrong) > _MOST_CHANCE_MATCHES + 1) + 1):
        start, end = int(run[0]), int(run[-1]) + 1
        # Where the correct words on both sides are far apart too, a clock has drifted.
        has_drifted = start > 0 and end < len(operation) and is_far[start - 1] and is_far[end]
        if is_false[start:end].any() and not has_drifted:
            pieces += [operation[done:start], _realigned(alignment, slice(start, end), is_false)]
            done = end
    operations = np.concatenate([*pieces, operation[done:]]).astype(operation.dtype)
    return Alignment(alignment.pair, alignment.reference, alignment.hypothesis, operations)


def _realigned(alignment: Alignment, rows: slice, is_false: Array) -> Array:
    """Splitting the pairs is not enough: they may have pushed correct words out of their places."""
    said, heard = (tokens[tokens >= 0] for tokens in (alignment.said[rows], alignment.heard[rows]))
    if len(said) * len(heard) > _MOST_CELLS:
        return _split(alignment.operation[rows], is_false[rows])
    said_texts = np.array([alignment.reference.texts[token] for token in said.tolist()])
    heard_texts = np.array([alignment.hypothesis.texts[token] for token in heard.tolist()])
    is_same = said_texts[:, None] == heard_texts
    error = len(said) + 1  # A match earns 1, so matches only decide between equally few errors.
    pair_costs = np.where(alignment.are_far_apart(said[:, None], heard), 3 * error, error)
    pair_costs[is_same] = -1
    return _cheapest_operations(pair_costs, error)


def _split(operation: Array, is_false: Array) -> Array:
    """The insertions come first, so that they do not cut a dropped stretch into single words."""
    return np.concatenate([np.full(int(is_false.sum()), INSERTION), np.where(is_false, DELETION, operation)])


def _cheapest_operations(pair_costs: Array, error: int) -> Array:
    """Levenshtein's table, with a cost of its own for each pair. The libraries take only one cost for all."""
    said, heard = pair_costs.shape
    insertions = error * np.arange(heard + 1)
    costs = np.tile(insertions, (said + 1, 1))
    for row in range(said):
        best = costs[row] + error
        best[1:] = np.minimum(best[1:], costs[row, :-1] + pair_costs[row])
        costs[row + 1] = np.minimum.accumulate(best - insertions) + insertions
    operations = []
    while said or heard:
        if said and heard and costs[said, heard] == costs[said - 1, heard - 1] + pair_costs[said - 1, heard - 1]:
            said, heard = said - 1, heard - 1
            if pair_costs[said, heard] < 0:
                operations.append(CORRECT)
            else:
                operations.append(SUBSTITUTION)
        elif said and costs[said, heard] == costs[said - 1, heard] + error:
            said -= 1
            operations.append(DELETION)
        else:
            heard -= 1
            operations.append(INSERTION)
    return np.array(operations[::-1])
