"""A good assignment of segments to streams, for when the best is out of reach."""

from collections.abc import Callable
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.metrics.assignment import Array, best_pairs
from mtp_core.metrics.orc_problem import OrcProblem, advance
from mtp_core.metrics.orc_untimed import UntimedSweep

_VOTES = {"equal": 2, "replace": 1}
_MOST_SWEEPS = 5
_MOST_STEPS = 1_000_000_000
_MOST_CELLS = 100_000_000


def by_speakers(problem: OrcProblem, stream_gains: Array) -> Array:
    """Each segment goes where cpWER sends its speaker, so the result is never above cpWER."""
    stream_of = np.zeros(len(stream_gains), np.int64)
    for speaker, stream in best_pairs(stream_gains):
        stream_of[speaker] = stream
    choice: Array = stream_of[problem.reference.speaker[problem.edges[:-1]]]
    return choice


def by_alignment(problem: OrcProblem) -> Array:
    """Each segment goes to the stream that holds most of its matches in the WER alignment."""
    reference, hypothesis = problem.reference, problem.hypothesis
    segment_of = np.arange(len(problem.edges) - 1).repeat(np.diff(problem.edges))
    votes = np.zeros((len(problem.edges) - 1, len(problem.streams)), np.int32)
    for step in Levenshtein.opcodes(reference.codes(), hypothesis.codes(), score_hint=len(reference) // 10):
        if step.tag in _VOTES:
            cells = segment_of[step.src_start : step.src_end], hypothesis.speaker[step.dest_start : step.dest_end]
            np.add.at(votes, cells, _VOTES[step.tag])
    choice: Array = votes.argmax(axis=1)
    return choice


def improved(problem: OrcProblem, choice: Array) -> Array:
    """Move one segment at a time to the stream where it gains most, while that helps and is affordable."""
    steps = (np.maximum(problem.last - problem.first, 0) * np.diff(problem.edges)).sum()
    if steps > _MOST_STEPS or len(choice) * len(problem.hypothesis) > _MOST_CELLS:
        return choice
    sweep: Callable[[Array], Array] = partial(_sweep, problem)
    if not problem.is_timed:
        sweep = UntimedSweep(problem)
    for _ in range(_MOST_SWEEPS):
        before, choice = choice, sweep(choice)
        if (choice == before).all():
            break
    return choice


def _sweep(problem: OrcProblem, choice: Array) -> Array:
    # `behind[k][j]` is the gain of the earlier segments on the first j tokens of stream k, and `ahead[k][j]` that of
    # the later segments on its last j tokens.
    behind: list[Array] = [np.zeros(len(stream.ids) + 1, problem.dtype) for stream in problem.streams]
    ahead, without = list(behind), []
    for segment, stream in reversed(list(enumerate(choice.tolist()))):
        without.append(ahead[stream])
        ahead[stream] = _with_segment(problem, ahead[stream], segment, stream, step=-1)
    choice = choice.copy()
    for segment, present in enumerate(choice.tolist()):
        ahead[present] = without.pop()
        near = np.flatnonzero(problem.first[:, segment] < problem.last[:, segment]).tolist()
        options = {stream: _with_segment(problem, behind[stream], segment, stream) for stream in [present, *near]}
        benefits = {
            k: (option + ahead[k][::-1]).max() - (behind[k] + ahead[k][::-1]).max() for k, option in options.items()
        }
        choice[segment] = best = max(benefits, key=benefits.__getitem__)
        behind[best] = options[best]
    return choice


def _with_segment(problem: OrcProblem, best: Array, segment: int, stream: int, step: int = 1) -> Array:
    """The gains of a stream after it takes the segment. With a `step` of -1, `best` runs from the stream's end."""
    first, last = int(problem.first[stream, segment]), int(problem.last[stream, segment])
    if first >= last:
        return best
    best = best.copy()
    start = first if step == 1 else len(best) - 1 - last
    advance(best[start : start + last - first + 1], problem.gain_rows(segment, stream, first, last, step))
    return np.maximum.accumulate(best)
