"""ORC-WER and tcORC-WER: each whole reference segment goes to the hypothesis stream that suits it best.

The search is exact where that is affordable. Elsewhere a greedy search gives an upper bound.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.metrics.assignment import Array, best_pairs
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.timed_words import timed_stream_gains, timed_streams
from mtp_core.metrics.tokens import Tokens
from mtp_core.metrics.words import alignment_gain, stream_gains

_CELLS_AT_ONCE = 2**20

MOST_EXACT_CELLS = 50_000_000
MOST_EXACT_STEPS = 4_000_000_000

_MOST_AXES = 60  # numpy allows 64.

_VOTES = {"equal": 2, "replace": 1}
_MOST_SWEEPS = 5
_MOST_SWEPT_STEPS = 1_000_000_000
_MOST_SWEPT_CELLS = 100_000_000

_FREE_BITS = np.array([[(byte >> shift & 3).bit_count() for shift in (0, 2, 4, 6)] for byte in range(256)], np.int8)
"""For each byte, how many bits of each of its four tokens are set."""


class OrcProblem:
    """Each reference segment goes to one hypothesis stream. With a collar of None, time plays no part."""

    def __init__(self, reference: Tokens, hypothesis: Tokens, collar: int | None) -> None:
        self.reference, self.hypothesis, self.is_timed = reference, hypothesis, collar is not None
        starts = np.flatnonzero(np.diff(reference.segment, prepend=-1))
        self.edges: Array = np.append(starts, len(reference))
        """Where each segment that has tokens starts, and where the last one ends."""
        self.streams = timed_streams(hypothesis)
        self.dtype: type[np.signedinteger] = np.int16 if 2 * len(reference) < 2**15 else np.int32
        if collar is None:
            self._opens: Array = np.full(len(reference), -np.inf)
            self._closes: Array = np.full(len(reference), np.inf)
        else:
            self._opens, self._closes = reference.intervals(collar)
        spans = np.minimum.reduceat(self._opens, starts), np.maximum.reduceat(self._closes, starts)
        windows = np.array([stream.window(*spans) for stream in self.streams])
        self.first: Array = windows[:, 0]
        self.last: Array = windows[:, 1]
        """By stream and segment: the range of the stream's tokens that the segment can reach."""

    def gain_rows(self, segment: int, stream: int, first: int, last: int, step: int = 1) -> Iterator[Array]:
        """For each token of the segment, its gain with each token of the stream from `first` to `last`."""
        ids, times = self.streams[stream].ids[first:last], self.streams[stream].times[first:last]
        stop, height = self.edges[segment + 1], max(_CELLS_AT_ONCE // (last - first), 1)
        for start in range(self.edges[segment], stop, height)[::step]:
            rows = slice(start, min(start + height, stop))
            gains = (self.reference.ids[rows, None] == ids).astype(self.dtype) + 1
            if self.is_timed:
                gains *= (self._opens[rows, None] < times) & (times < self._closes[rows, None])
            yield from gains[::step, ::step]

    def gain_of(self, choice: Array) -> int:
        """The gain when each segment goes to the stream that `choice` names."""
        destination = choice.repeat(np.diff(self.edges))
        gain = 0
        for index, (stream, positions) in enumerate(zip(self.streams, self.hypothesis.streams, strict=True)):
            assigned = np.flatnonzero(destination == index)
            if self.is_timed:
                gain += stream.gain(self.reference.ids[assigned], self._opens[assigned], self._closes[assigned])
            else:
                gain += alignment_gain(self.reference.codes(assigned), self.hypothesis.codes(positions))
        return gain


def advance(best: Array, gain_rows: Iterator[Array]) -> None:
    """Take in more reference tokens. `best[j]` is the best gain that uses no more than `j` tokens of the stream."""
    before, after = best[:-1], best[1:]
    for gains in gain_rows:
        if best.ndim > 1:
            gains = gains[:, None]
        np.maximum(after, before + gains, out=after)
        np.maximum.accumulate(best, out=best)


def orc_errors(reference: Tokens, hypothesis: Tokens, collar: int | None) -> Counts:
    """With a collar, tcORC-WER. Where the exact search is too large, the result is marked as an upper bound."""
    gain, is_exact = _gain(reference, hypothesis, collar)
    return Counts(errors=len(reference) + len(hypothesis) - gain, total=len(reference), is_upper_bound=not is_exact)


def _gain(reference: Tokens, hypothesis: Tokens, collar: int | None) -> tuple[int, bool]:
    """The best gain that was found (see `words`), and whether it is known to be the best possible."""
    if len(reference) == 0 or len(hypothesis) == 0:
        return 0, True
    problem = OrcProblem(reference, hypothesis, collar)
    if len(problem.streams) == 1:
        return problem.gain_of(np.zeros(len(problem.edges) - 1, np.int64)), True
    if (search := ExactSearch(problem)).is_affordable():
        return search.gain(), True
    if collar is None:
        gains = stream_gains(reference, hypothesis)
    else:
        gains = timed_stream_gains(reference, hypothesis, collar)
    choice = max(by_speakers(problem, gains), by_alignment(problem), key=problem.gain_of)
    ceiling = _gain_in_any_order(reference, hypothesis)
    gain = problem.gain_of(choice)
    if gain < ceiling:
        gain = problem.gain_of(improved(problem, choice))
    return gain, gain == ceiling


def _gain_in_any_order(reference: Tokens, hypothesis: Tokens) -> int:
    """An upper bound on the gain: what it would be if tokens could be paired in any order."""
    size = int(max(reference.ids.max(), hypothesis.ids.max())) + 1
    matches = np.minimum(*(np.bincount(side.ids, minlength=size) for side in (reference, hypothesis))).sum()
    return int(matches) + min(len(reference), len(hypothesis))


class ExactSearch:
    """The best of all assignments.

    The state between two segments is a table with an axis for each stream: the best gain so far that uses no more than
    so many of its tokens. An axis needs only the positions that both an earlier and a later segment can reach, so under
    a collar the table spans a few seconds of speech, and most streams have no axis at all.
    """

    def __init__(self, problem: OrcProblem) -> None:
        self._problem = problem
        self._is_near = problem.first < problem.last
        lengths = np.array([[len(stream.ids)] for stream in problem.streams])
        reached_later = np.hstack([np.where(self._is_near, problem.first, lengths), lengths])
        reached_before = np.hstack([0 * lengths, np.where(self._is_near, problem.last, 0)])
        # By stream, and for the state before each segment: the positions that its axis runs from and to.
        self._low = np.minimum.accumulate(reached_later[:, ::-1], axis=1)[:, ::-1]
        self._high = np.maximum(np.maximum.accumulate(reached_before, axis=1), self._low)

    def is_affordable(self) -> bool:
        low, high, problem = self._low, self._high, self._problem
        sizes = high - low + 1
        if ((sizes[:, :-1] > 1) | self._is_near).sum(axis=0).max() > _MOST_AXES:
            return False
        kept = np.maximum(high[:, :-1] - low[:, 1:], 0) + 1.0
        with np.errstate(over="ignore"):
            worked = (
                kept.prod(axis=0) / kept * (np.maximum(problem.last, high[:, :-1]) - low[:, :-1] + 1) * self._is_near
            )
            states = sizes.astype(float).prod(axis=0)
            steps = (worked.sum(axis=0) * np.diff(problem.edges) + states[1:] * self._is_near.sum(axis=0)).sum()
        return bool(max(worked.max(), states.max()) <= MOST_EXACT_CELLS and steps <= MOST_EXACT_STEPS)

    def gain(self) -> int:
        table, axes = np.zeros((), self._problem.dtype), list[int]()
        for segment in np.flatnonzero(self._is_near.any(axis=0)).tolist():
            near = np.flatnonzero(self._is_near[:, segment]).tolist()
            axes = axes + [stream for stream in near if stream not in axes]
            table = table.reshape(table.shape + (1,) * (len(axes) - table.ndim))
            best = self._after(table, axes, segment, near[0])
            for stream in near[1:]:
                best = np.maximum(best, self._after(table, axes, segment, stream))
            axes = [stream for stream, size in zip(axes, best.shape, strict=True) if size > 1]
            table = best.squeeze()
        return int(table)

    def _after(self, table: Array, axes: list[int], segment: int, stream: int) -> Array:
        """The next state if the segment goes to this stream."""
        low, next_low, next_high = (
            edge[axes].tolist()
            for edge in (self._low[:, segment], self._low[:, segment + 1], self._high[:, segment + 1])
        )
        axis = axes.index(stream)
        passed = [
            slice(min(new - old, size - 1), None) for old, new, size in zip(low, next_low, table.shape, strict=True)
        ]
        first, last = int(self._problem.first[stream, segment]), int(self._problem.last[stream, segment])
        top = max(last, low[axis] + table.shape[axis] - 1)
        passed[axis] = slice(None)
        # Past an axis's end the gain stays as it is, which is what `clip` gives.
        work = table[tuple(passed)].swapaxes(0, axis).take(np.arange(top - low[axis] + 1), axis=0, mode="clip")
        reach = work[first - low[axis] :]
        columns = reach.reshape(len(reach), -1)
        if columns.shape[1] == 1:
            columns = columns[:, 0]
        advance(columns, self._problem.gain_rows(segment, stream, first, top))
        work = work[min(next_low[axis], top) - low[axis] :].swapaxes(0, axis)
        for index, (start, stop) in enumerate(zip(next_low, next_high, strict=True)):
            if work.shape[index] != stop - start + 1:
                work = work.take(np.arange(stop - start + 1), axis=index, mode="clip")
        return work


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
    if steps > _MOST_SWEPT_STEPS or len(choice) * len(problem.hypothesis) > _MOST_SWEPT_CELLS:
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


class _Streams:
    """A state has a zero bit for each symbol that the alignment so far has used."""

    def __init__(self, streams: list[list[int]]) -> None:
        self.masks: list[int] = []
        self._bits_of: dict[int, int] = defaultdict(int)
        self._size = 1
        for ids in streams:
            self.masks.append(((1 << 2 * len(ids)) - 1) << 2 * self._size)
            for position, token in enumerate(ids, self._size):
                self._bits_of[token] |= 2 << 2 * position
            self._size += len(ids) + 1
        self.unused = sum(self.masks)
        self._marks = self.unused // 3

    def after(self, free: int, segment: list[int]) -> int:
        """The state if every stream took the segment."""
        marks, unused, bits_of = self._marks, self.unused, self._bits_of
        for token in segment:
            hits = free & marks
            free = ((free + hits) | (free ^ hits)) & unused
            if token in bits_of:
                hits = free & bits_of[token]
                free = ((free + hits) | (free ^ hits)) & unused
        return free

    def with_stream(self, free: int, other: int, stream: int) -> int:
        """The state `free`, but with one stream as it is in `other`."""
        return free ^ ((free ^ other) & self.masks[stream])

    def free_bits(self, free: int) -> Array:
        """By position: 2 less the gain that the token adds."""
        packed = np.frombuffer(free.to_bytes(self._size // 4 + 1, "little"), np.uint8)
        return _FREE_BITS.take(packed, axis=0).ravel()[: self._size]


class UntimedSweep:
    """The greedy sweep where time plays no part, on bits (see `timed_words`).

    All streams lie end to end in one integer, with two bits for each token, so one pass tries a segment on every
    stream. A gap on each side of a stream stops the carries.
    """

    def __init__(self, problem: OrcProblem) -> None:
        streams = [stream.ids.tolist() for stream in problem.streams]
        self._forward = _Streams(streams)
        self._backward = _Streams([ids[::-1] for ids in reversed(streams)])
        self._gaps = np.cumsum([0, *(len(ids) + 1 for ids in streams[:-1])])
        self._segments = [ids.tolist() for ids in np.split(problem.reference.ids, problem.edges[1:-1])]

    def __call__(self, choice: Array) -> Array:
        """Move each segment in turn to the stream where it gains most. On a tie it stays."""
        forward, backward = self._forward, self._backward
        chosen = choice.tolist()
        ahead, without = backward.unused, []
        for segment, stream in zip(reversed(self._segments), reversed(chosen), strict=True):
            without.append(ahead)
            # The backward streams are in reverse order.
            ahead = backward.with_stream(ahead, backward.after(ahead, segment[::-1]), -1 - stream)
        behind = forward.unused
        for index, segment in enumerate(self._segments):
            later = backward.free_bits(without.pop())[::-1]
            option = forward.after(behind, segment)
            benefits = self._best_splits(option, later) - self._best_splits(behind, later)
            if benefits.max() > benefits[chosen[index]]:
                chosen[index] = int(benefits.argmax())
            behind = forward.with_stream(behind, option, chosen[index])
        return np.array(chosen, choice.dtype)

    def _best_splits(self, behind: int, later: Array) -> Array:
        """By stream: the most that is gained by giving its first tokens to the earlier segments, not the later."""
        gained = (later - self._forward.free_bits(behind)).cumsum(dtype=np.int32)
        best: Array = np.maximum.reduceat(gained, self._gaps) - gained[self._gaps]
        return best
