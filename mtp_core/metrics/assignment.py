"""Pairing speakers one to one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def best_pairs(gain: Array) -> list[tuple[int, int]]:
    """The rows and columns whose gains have the largest sum. Gains are not negative, and 0 makes no pair."""
    if not gain.size:
        return []
    pairs = [(row, column) for row, column in enumerate(gain.argmax(axis=1).tolist()) if gain[row, column] > 0]
    # If each row can have its best column, nothing does better.
    if len({column for _, column in pairs}) == len(pairs):
        return pairs
    rows, columns = _least_cost_pairs(-gain.astype(float))
    return [(row, column) for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if gain[row, column] > 0]


def _least_cost_pairs(cost: Array) -> tuple[Array, Array]:
    """The rows in order, and their columns. Every row or every column is paired, whichever are fewer."""
    if cost.shape[0] <= cost.shape[1]:
        return np.arange(len(cost)), _Assignment(cost).solve()
    rows = _Assignment(np.ascontiguousarray(cost.T)).solve()
    columns = np.argsort(rows)
    return rows[columns], columns


class _Assignment:
    """Shortest augmenting paths (Crouse 2016), for no more rows than columns.

    Stored results hold the speaker mappings of scipy's `linear_sum_assignment`. To resolve ties as it does, keep the
    order in which columns are searched, and the order of the additions.
    """

    def __init__(self, cost: Array) -> None:
        rows, columns = cost.shape
        self._cost = cost
        self._row_price, self._column_price = np.zeros(rows), np.zeros(columns)
        self._column_of, self._row_of = np.full(rows, -1), np.full(columns, -1)

    def solve(self) -> Array:
        """Each row's column."""
        for new_row in range(len(self._cost)):
            visited, distance, reached_from = self._search(new_row)
            column, taken = visited[-1], visited[:-1]
            self._row_price[new_row] += distance[column]
            if taken:
                slack = distance[column] - distance[taken]
                self._row_price[self._row_of[taken]] += slack
                self._column_price[taken] -= slack
            while column >= 0:
                row = reached_from[column]
                self._row_of[column] = row
                self._column_of[row], column = column, self._column_of[row]
        return self._column_of

    def _search(self, row: int) -> tuple[list[int], Array, Array]:
        """Visit columns, nearest first, until one is free. Also gives each column's distance, and the row before it."""
        size = len(self._row_of)
        distance, reached_from = np.full(size, np.inf), np.full(size, -1)
        remaining = np.arange(size)[::-1].copy()
        visited, so_far = [], 0.0
        while row >= 0:
            through_row = (so_far + self._cost[row] - self._row_price[row] - self._column_price)[remaining]
            is_shorter = through_row < distance[remaining]
            distance[remaining[is_shorter]] = through_row[is_shorter]
            reached_from[remaining[is_shorter]] = row
            distances = distance[remaining]
            so_far = distances.min()
            nearest = np.flatnonzero(distances == so_far)
            free = nearest[self._row_of[remaining[nearest]] < 0]
            place = nearest[0]
            if len(free):
                place = free[-1]
            visited.append(int(remaining[place]))
            row = self._row_of[visited[-1]]
            remaining[place] = remaining[-1]
            remaining = remaining[:-1]
        return visited, distance, reached_from
