"""An alignment as an array, with one operation for each row."""

from collections.abc import Iterator, Sequence

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.words import word_edits

OPERATIONS = ("correct", "substitution", "deletion", "insertion")
CORRECT, SUBSTITUTION, DELETION, INSERTION = range(4)

_OPERATION_OF_TAG = {"equal": CORRECT, "replace": SUBSTITUTION, "delete": DELETION, "insert": INSERTION}
_MOST_CELLS = 10_000


def operations_of(reference: list[str], hypothesis: list[str]) -> Array:
    """The alignment whose substitutions, deletions and insertions WER reports."""
    steps = word_edits(reference, hypothesis).as_opcodes()
    lengths = [max(step.src_end - step.src_start, step.dest_end - step.dest_start) for step in steps]
    return np.array([_OPERATION_OF_TAG[step.tag] for step in steps], np.int64).repeat(lengths)


def runs_of(is_member: Array) -> Iterator[tuple[int, int]]:
    """The start and the end of each run of true values."""
    edges = np.flatnonzero(np.diff(is_member.astype(np.int8), prepend=0, append=0)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def counts_before(is_member: Array) -> list[int]:
    """For each position, and for the end, the number of true values before it."""
    counts: list[int] = np.concatenate([[0], is_member.cumsum()]).tolist()
    return counts


def with_most_matches(operations: Array, reference: list[str], hypothesis: list[str]) -> Array:
    """An alignment with as few errors, in which each run of errors has as many correct words as it can.

    `a b` against `b c` is two substitutions, or a deletion and an insertion. Only the second sees that `b` was heard.
    """
    said_before, heard_before = counts_before(operations != INSERTION), counts_before(operations != DELETION)
    parts, done = [], 0
    for start, end in runs_of(operations != CORRECT):
        said = reference[said_before[start] : said_before[end]]
        heard = hypothesis[heard_before[start] : heard_before[end]]
        if len(said) * len(heard) <= _MOST_CELLS and not set(said).isdisjoint(heard):
            parts += [operations[done:start], np.array(_realigned(said, heard), np.int64)]
            done = end
    return np.concatenate([*parts, operations[done:]])


def _realigned(said: Sequence[str], heard: Sequence[str]) -> list[int]:
    error = len(said) + 1  # One error outweighs all the matches, which count -1 each.
    table = [[(column * error, INSERTION) for column in range(len(heard) + 1)]]
    for word in said:
        above = table[-1]
        row = [(above[0][0] + error, DELETION)]
        for column, other in enumerate(heard):
            paired = above[column][0] + error, SUBSTITUTION
            if word == other:
                paired = above[column][0] - 1, CORRECT
            row.append(min(paired, (above[column + 1][0] + error, DELETION), (row[-1][0] + error, INSERTION)))
        table.append(row)
    operations, line, column = [], len(said), len(heard)
    while line or column:
        _, operation = table[line][column]
        operations.append(operation)
        if operation != INSERTION:
            line -= 1
        if operation != DELETION:
            column -= 1
    return operations[::-1]
