"""Word metrics that ignore time: WER, CER, speaker-attributed WER and cpWER.

An alignment's gain is 2 for each match and 1 for each substitution, so its errors are the tokens of both sides less its
gain. Gains add up over pairs of speakers, and an unpaired speaker gains nothing, so no side needs padding.
"""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sized
from operator import itemgetter

import numpy as np
from rapidfuzz.distance import Editops, Levenshtein
from rapidfuzz.process import cdist

from mtp_core.metrics.assignment import Array, best_pairs
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import named_pairs
from mtp_core.metrics.tokens import Tokens, encode

_FEWEST_CELLS_FOR_THREADS = 10_000_000
_KINDS = {"substitutions": "replace", "deletions": "delete", "insertions": "insert"}


def word_edits(reference: list[str], hypothesis: list[str]) -> Editops:
    # More words than characters are wrong, and a band that proves too narrow is searched again.
    return Levenshtein.editops(*encode(reference, hypothesis), score_hint=2 * _hint(reference))


def word_errors(reference: list[str], hypothesis: list[str]) -> Counts:
    steps = word_edits(reference, hypothesis).as_list()
    kinds = Counter(map(itemgetter(0), steps))
    parts: dict[str, float] = {name: kinds[tag] for name, tag in _KINDS.items()}
    return Counts(errors=len(steps), total=len(reference), parts=parts)


def character_errors(reference: str, hypothesis: str) -> Counts:
    """CER. The errors are not split by kind, which would take twice as long as the distance."""
    said, heard = (unicodedata.normalize("NFC", side) for side in (reference, hypothesis))
    return Counts(errors=Levenshtein.distance(said, heard, score_hint=_hint(said)), total=len(said))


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
    return len(reference) + len(hypothesis) - Levenshtein.distance(reference, hypothesis, score_hint=_hint(reference))


def _hint(reference: Sized) -> int:
    """A usual distance, with which rapidfuzz searches a narrow band first. It never changes the result."""
    return len(reference) // 8
