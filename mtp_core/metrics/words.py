"""Word metrics that ignore time (WER, CER, speaker-attributed WER and cpWER), and the alignment behind WER.

An alignment's gain is 2 for each match and 1 for each substitution, so its errors are the tokens of both sides less its
gain. Gains add up over pairs of speakers, and an unpaired speaker gains nothing, so no side needs padding.
"""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import itemgetter

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from mtp_core.metrics.assignment import Array, best_pairs
from mtp_core.metrics.codes import usual_distance, word_edits
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import named_pairs
from mtp_core.metrics.tokens import Tokens

_FEWEST_CELLS_FOR_THREADS = 10_000_000
_KINDS = {"substitutions": "replace", "deletions": "delete", "insertions": "insert"}

OPERATIONS = ("correct", "substitution", "deletion", "insertion")
CORRECT, SUBSTITUTION, DELETION, INSERTION = range(4)

_OPERATION_OF_TAG = {"equal": CORRECT, "replace": SUBSTITUTION, "delete": DELETION, "insert": INSERTION}
_MOST_CELLS = 10_000


def word_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Counts:
    steps = word_edits(reference, hypothesis).as_list()
    kinds = Counter(map(itemgetter(0), steps))
    parts: dict[str, float] = {name: kinds[tag] for name, tag in _KINDS.items()}
    return Counts(errors=len(steps), total=len(reference), parts=parts)


def pooled_distance(pairs: Iterable[tuple[list[str], list[str]]]) -> Counts:
    """The errors of `word_errors`, but not their kinds, which take an alignment."""
    errors = total = 0
    for reference, hypothesis in pairs:
        errors += Levenshtein.distance(reference, hypothesis, score_hint=len(reference) // 4)
        total += len(reference)
    return Counts(errors=errors, total=total)


def character_errors(reference: str, hypothesis: str) -> Counts:
    """CER. The errors are not split by kind, which would take twice as long as the distance."""
    said, heard = (unicodedata.normalize("NFC", side) for side in (reference, hypothesis))
    return Counts(errors=Levenshtein.distance(said, heard, score_hint=usual_distance(said)), total=len(said))


def speaker_attributed_errors(reference: Tokens, hypothesis: Tokens, names: Mapping[str | None, str]) -> Counts:
    """`names` renames speakers of the hypothesis. Two with one name become one stream."""
    streams = defaultdict(list)
    for label, stream in zip(hypothesis.speech.labels, hypothesis.streams, strict=True):
        streams[names.get(label, label)].append(stream)
    positions = {name: np.sort(np.concatenate(parts)) for name, parts in streams.items()}
    gain = 0
    for label, stream in zip(reference.speech.labels, reference.streams, strict=True):
        if label in positions:
            gain += alignment_gain(reference.codes(stream), hypothesis.codes(positions[label]))
    return Counts(errors=len(reference) + len(hypothesis) - gain, total=len(reference))


def stream_gains(reference: Tokens, hypothesis: Tokens) -> Array:
    """The gain of each reference speaker with each hypothesis speaker."""
    rows, columns = ([side.codes(stream) for stream in side.streams] for side in (reference, hypothesis))
    lengths = np.add.outer(*(np.array([len(codes) for codes in side], np.int64) for side in (rows, columns)))
    workers = 1
    if len(reference) * len(hypothesis) >= _FEWEST_CELLS_FOR_THREADS:
        workers = min(lengths.size, os.cpu_count() or 1)
    gains: Array = lengths - cdist(rows, columns, scorer=Levenshtein.distance, dtype=np.int64, workers=workers)
    return gains


def errors_under_best_pairing(reference: Tokens, hypothesis: Tokens, gains: Array) -> Counts:
    pairs = best_pairs(gains)
    return Counts(
        errors=len(reference) + len(hypothesis) - sum(int(gains[pair]) for pair in pairs),
        total=len(reference),
        mapping=named_pairs(reference.speech, hypothesis.speech, pairs),
    )


def alignment_gain(reference: str, hypothesis: str) -> int:
    return (
        len(reference)
        + len(hypothesis)
        - Levenshtein.distance(reference, hypothesis, score_hint=usual_distance(reference))
    )


def operations_of(reference: Sequence[str], hypothesis: Sequence[str]) -> Array:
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
