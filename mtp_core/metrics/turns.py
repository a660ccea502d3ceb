"""Time metrics: DER, JER and speaker attribution accuracy."""

import math
from collections import defaultdict
from functools import cached_property
from itertools import accumulate, pairwise, product
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.assignment import Array, best_pairs
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import Speech, named_pairs
from mtp_core.transcripts.times import SECOND


class _Turns(NamedTuple):
    """Turns as indexes into the sorted boundaries. No two turns of one speaker overlap."""

    speaker: Array
    start: Array
    end: Array
    speakers: int
    had_overlap: bool


class Timeline:
    """Both sides' turns, cut at every boundary, with the scored time of each piece.

    `regions` and `unscored` have a row of start and end for each stretch. Without `regions`, all time is scored.
    """

    def __init__(
        self,
        reference: Speech,
        hypothesis: Speech,
        *,
        regions: Array | None = None,
        unscored: Array | None = None,
        collar_total: int = 0,
        skip_overlap: bool = False,
    ) -> None:
        reference, hypothesis = reference.turns, hypothesis.turns
        self._sides = reference, hypothesis
        reference_speakers, reference_times = _lasting_turns(reference)
        hypothesis_speakers, hypothesis_times = _lasting_turns(hypothesis)
        # Each of these arrays has a row of starts and a row of ends.
        removed = []
        if unscored is not None:
            removed.append(unscored.T)
        if collar_total:
            edges = reference_times.ravel() - collar_total // 2
            removed.append(np.stack([edges, edges + collar_total]))
        stretches = [reference_times, hypothesis_times, *removed]
        if regions is not None:
            stretches.append(regions.T)
        boundaries, located = _as_indexes(stretches)
        self._boundaries, self._size = boundaries, len(boundaries)
        self.reference = self._merged(reference_speakers, *located[0], speakers=len(reference.labels))
        self.hypothesis = self._merged(hypothesis_speakers, *located[1], speakers=len(hypothesis.labels))
        self._talking = [self._depth(turns.start, turns.end) for turns in (self.reference, self.hypothesis)]
        self._scored = boundaries[1:] - boundaries[:-1]
        for ends in located[2 : 2 + len(removed)]:
            self._scored *= self._depth(*ends) == 0
        if regions is not None:
            self._scored *= self._depth(*located[-1]) > 0
        if skip_overlap:
            self._scored *= self._talking[0] < 2

    def diarization_errors(self) -> Counts:
        return self._diarization_errors

    @cached_property
    def _diarization_errors(self) -> Counts:
        total, claimed, both = (int(self._scored @ depth) for depth in (*self._talking, np.minimum(*self._talking)))
        pairs = best_pairs(self._shared)
        right = sum(int(self._shared[pair]) for pair in pairs)
        parts = {"miss": total - both, "false_alarm": claimed - both, "confusion": both - right}
        return Counts(
            errors=sum(parts.values()) / SECOND,
            total=total / SECOND,
            parts={kind: time / SECOND for kind, time in parts.items()},
            mapping=named_pairs(*self._sides, pairs),
        )

    def attribution_errors(self) -> Counts:
        """The reference time that the mapped speaker does not have."""
        errors = self.diarization_errors()
        wrong = round(errors.parts["miss"] + errors.parts["confusion"], 6)
        return Counts(errors=wrong, total=errors.total, mapping=errors.mapping)

    def naming_errors(self) -> Counts:
        """The reference time that is not under the same label. Unlabelled speech has no name to get right."""
        reference, hypothesis = (side.labels for side in self._sides)
        column_of = {label: column for column, label in enumerate(hypothesis)}
        spoken = self._time_by_speaker(self.reference, self._scored)
        named = [(row, column_of.get(label)) for row, label in enumerate(reference) if label is not None]
        total = sum(int(spoken[row]) for row, _ in named)
        right = sum(int(self._shared[row, column]) for row, column in named if column is not None)
        return Counts(errors=(total - right) / SECOND, total=total / SECOND)

    def errors_in_time(self) -> dict[str, Array]:
        """When each part of DER occurs, and when speech is `unscored`, as rows of start and end."""
        said, heard = self._talking
        right = np.zeros_like(said)
        for pair in best_pairs(self._shared):
            right += np.minimum(*map(self._is_talking, (self.reference, self.hypothesis), pair))
        pieces = np.stack([self._boundaries[:-1], self._boundaries[1:]], axis=1)
        faults = {"miss": said > heard, "false_alarm": heard > said, "confusion": np.minimum(said, heard) > right}
        is_scored, has_speech = self._scored > 0, said + heard > 0
        times = {kind: pieces[has_fault & is_scored] for kind, has_fault in faults.items()}
        times["unscored"] = pieces[has_speech & ~is_scored]
        return times

    def confusions(self) -> dict[tuple[int, int], list[tuple[int, int]]]:
        """By reference and hypothesis speaker: the scored pieces in which both talk and neither's partner does."""
        pairs = best_pairs(self._shared)
        said = self._talking_alone(self.reference, self.hypothesis, dict(pairs))
        heard = self._talking_alone(self.hypothesis, self.reference, {column: row for row, column in pairs})
        boundaries = self._boundaries.tolist()
        pieces = defaultdict(list)
        for piece in sorted(said.keys() & heard.keys()):
            for speakers in product(said[piece], heard[piece]):
                pieces[speakers].append((boundaries[piece], boundaries[piece + 1]))
        return pieces

    def _talking_alone(self, turns: _Turns, others: _Turns, partners: dict[int, int]) -> dict[int, list[int]]:
        """By scored piece, the speakers who talk while their partner on the other side does not."""
        speakers = defaultdict(list)
        for speaker in range(turns.speakers):
            is_alone = (self._is_talking(turns, speaker) > 0) & (self._scored > 0)
            if speaker in partners:
                is_alone &= self._is_talking(others, partners[speaker]) == 0
            for piece in np.flatnonzero(is_alone).tolist():
                speakers[piece].append(speaker)
        return speakers

    def _is_talking(self, turns: _Turns, speaker: int) -> Array:
        by_speaker = turns.speaker == speaker
        return self._depth(turns.start[by_speaker], turns.end[by_speaker])

    def jaccard_errors(self) -> Counts:
        spoken, claimed = (self._time_by_speaker(turns, self._scored) for turns in (self.reference, self.hypothesis))
        overlap = self._shared / np.maximum(spoken[:, None] + claimed - self._shared, 1)
        pairs, speakers = best_pairs(overlap), int(np.count_nonzero(spoken))
        errors = speakers - math.fsum(overlap[pair] for pair in pairs)
        return Counts(errors=errors, total=speakers, mapping=named_pairs(*self._sides, pairs))

    @cached_property
    def _shared(self) -> Array:
        """The scored time in which each reference speaker and each hypothesis speaker both talk."""
        turns = self.reference
        shared = np.zeros((turns.speakers, self.hypothesis.speakers))
        edges = turns.speaker.searchsorted(np.arange(turns.speakers + 1)).tolist()
        for speaker, (first, last) in enumerate(pairwise(edges)):
            is_talking = self._depth(turns.start[first:last], turns.end[first:last])
            shared[speaker] = self._time_by_speaker(self.hypothesis, self._scored * is_talking)
        return shared

    def _time_by_speaker(self, turns: _Turns, time_of_piece: Array) -> Array:
        elapsed = np.zeros(len(time_of_piece) + 1, np.int64)
        time_of_piece.cumsum(out=elapsed[1:])
        return np.bincount(turns.speaker, elapsed[turns.end] - elapsed[turns.start], turns.speakers)

    def _depth(self, start: Array, end: Array) -> Array:
        """How many of the stretches cover each piece."""
        depth: Array = (np.bincount(start, minlength=self._size) - np.bincount(end, minlength=self._size)).cumsum()[:-1]
        return depth

    def _merged(self, speaker: Array, start: Array, end: Array, *, speakers: int) -> _Turns:
        """The turns by speaker and start, each clipped so that it does not overlap an earlier one of its speaker."""
        # Each speaker is shifted to a separate range, so one running maximum serves them all.
        order = (speaker * self._size + start).argsort()
        speaker, start, end = speaker[order], start[order], end[order]
        shift = speaker * self._size
        reached = np.maximum.accumulate(end + shift)
        clipped = np.maximum(start, np.concatenate([[0], reached[:-1]])[: len(start)] - shift)
        return _Turns(speaker, clipped, reached - shift, speakers, bool((clipped > start).any()))


def _lasting_turns(speech: Speech) -> tuple[Array, Array]:
    """The speakers of the turns that have a duration, and their times as a row of starts and a row of ends."""
    times = np.array([speech.start, speech.end])
    has_duration = speech.end > speech.start
    if has_duration.all():
        return speech.speaker, times
    return speech.speaker[has_duration], times[:, has_duration]


def _as_indexes(stretches: list[Array]) -> tuple[Array, list[Array]]:
    """Every distinct time in order, and the arrays with each time replaced by its index in that order."""
    times = np.concatenate(stretches, axis=1).ravel()
    # Turns come nearly in order, which the stable sort makes use of and `np.unique` does not.
    order = times.argsort(kind="stable")
    in_order = times[order]
    is_new = np.ones(len(times), bool)
    is_new[1:] = in_order[1:] != in_order[:-1]
    indexes = np.empty(len(times), np.int64)
    indexes[order] = is_new.cumsum() - 1
    edges = accumulate((stretch.shape[1] for stretch in stretches), initial=0)
    return in_order[is_new], [indexes.reshape(2, -1)[:, first:last] for first, last in pairwise(edges)]
