"""Pairing speakers one to one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def best_pairs(gain: Array) -> list[tuple[int, int]]:
    """The rows and columns whose gains have the largest sum. Gains are not negative, and 0 makes no pair."""
    if not gain.size:
        return []
    rows = np.flatnonzero(gain.any(axis=1))
    columns = gain.argmax(axis=1)[rows]
    # If each row can have its best column, nothing does better; and scipy takes 0.6 s to import.
    if len(set(columns.tolist())) < len(columns):
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(gain, maximize=True)
    return [(row, column) for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if gain[row, column] > 0]
