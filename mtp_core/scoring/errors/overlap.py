"""WER's errors, split by whether another speaker was talking."""

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.operations import DELETION, INSERTION, SUBSTITUTION
from mtp_core.metrics.tokens import Tokens
from mtp_core.scoring.alignment import Alignment

_KINDS = {"substitutions": SUBSTITUTION, "deletions": DELETION, "insertions": INSERTION}


def is_covered(times: Array, starts: Array, ends: Array) -> Array:
    """Whether each time lies in one of the stretches, which may overlap."""
    covered: Array = np.searchsorted(np.sort(starts), times, "right") > np.searchsorted(np.sort(ends), times, "right")
    return covered


def errors_by_overlap(alignment: Alignment, *, in_overlap: bool) -> Counts:
    """An insertion goes with the word before it. Only the reference's times count, so all systems share a total."""
    is_row_in_overlap = np.append(_is_in_overlap(alignment.reference.tokens), False)[alignment.last_said]
    operations = alignment.operation[is_row_in_overlap == in_overlap]
    parts: dict[str, float] = {kind: int(np.sum(operations == operation)) for kind, operation in _KINDS.items()}
    return Counts(errors=sum(parts.values()), total=int(np.sum(operations != INSERTION)), parts=parts)


def _is_in_overlap(reference: Tokens) -> Array:
    speech, middles = reference.speech, reference.midpoints()
    is_in_overlap = np.zeros(len(reference), bool)
    for speaker, stream in enumerate(reference.streams):
        others = speech.speaker != speaker
        is_in_overlap[stream] = is_covered(middles[stream], speech.start[others], speech.end[others])
    return is_in_overlap
