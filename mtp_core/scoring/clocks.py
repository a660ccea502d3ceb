"""A hypothesis that counts its time from another moment than the reference, or covers only part of it.

Landmarks show both. A landmark is a run of letters that opens a word, and that each side has exactly once. Finding
these costs a small fraction of an alignment, and needs no normaliser.
"""

import string
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mtp_core.base.findings import Finding
from mtp_core.base.wording import counted
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Pieces, Speech, shifted
from mtp_core.results.coverage import describe_part
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.score_result import CoveredPart

_LENGTH = 12
"""In bytes: about three English words, or four Chinese characters."""
_PUNCTUATION = string.punctuation.encode()
_WIDE_PUNCTUATION = "’‘“”„«»…–—¿¡。，、！？：；"
_FIRST_BYTE_OF_WIDE_CHARACTER = 0xE0

_FEWEST_LANDMARKS = 20
_FEWEST_CHARACTERS = 40
_FEWEST_PIECES = 3
_FEWEST_TIMES = 4
"""Of those that each file gives."""
_LEAST_OFFSET = 2 * SECOND
_MOST_DOUBT = 3 * SECOND
_JITTER = SECOND
"""How far a product's time for a word may lie from the reference's, on one clock."""
_LEAST_AGREEMENT = 0.7
_STRETCHES = 8
_OTHER_UNIT = 8
"""No clock drifts by such a factor."""

_LEAST_MISSING_SHARE = 0.05
_LEAST_MISSING_LETTERS = 80
_LEAST_MISSING_TIME = 30 * SECOND
_LANDMARKS_AT_AN_END = 9
_LETTERS_AT_AN_END = 600


class Places(NamedTuple):
    """Where one side has each landmark. Times are microseconds."""

    position: Array
    """The letters before it."""
    piece: Array
    """Its segment, or its timed word."""
    time: Array
    """Its piece's start, and a share of the piece's time for the letters before it."""
    doubt: Array
    """How far that time is from one that the file gives."""


class Letters:
    """One side's text in small letters, without spaces and punctuation, as UTF-8."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        text = "\n".join(self.pieces.texts).lower()
        if not text.isascii():
            for mark in _WIDE_PUNCTUATION:
                text = text.replace(mark, "")
        data = np.frombuffer(b" " + text.encode(errors="replace").translate(None, _PUNCTUATION), np.uint8)
        kept = np.flatnonzero(data > ord(" "))
        letters = data[kept]
        self.count = len(letters)
        self.edges = np.concatenate([[0], kept.searchsorted(np.flatnonzero(data == ord("\n"))), [self.count]])
        """The position at which each piece starts, and then the end."""
        # Scripts without spaces have wide characters, any of which may open a word.
        opens_word = (data[kept - 1] <= ord(" ")) | (letters >= _FIRST_BYTE_OF_WIDE_CHARACTER)
        starts = np.flatnonzero(opens_word[: max(self.count - _LENGTH + 1, 0)])
        # A stride of one byte reads eight bytes from any position as one number.
        numbers: Array = np.ndarray((max(self.count - 7, 0),), np.uint64, letters, strides=(1,))
        keys = numbers[starts] * np.uint64(0x9E3779B97F4A7C15) + numbers[starts + _LENGTH - 8]
        order = keys.argsort()
        keys, starts = keys[order], starts[order]
        differs = np.concatenate([[True], keys[1:] != keys[:-1], [True]])[: len(keys) + 1]
        is_single = differs[:-1] & differs[1:]
        self.keys, self.starts = keys[is_single], starts[is_single]

    def places(self, positions: Array) -> Places:
        piece = (self.edges.searchsorted(positions, "right") - 1).clip(max=len(self.pieces.start) - 1)
        start, duration = self.pieces.start[piece], self.pieces.end[piece] - self.pieces.start[piece]
        share = (positions - self.edges[piece]) / np.maximum(self.edges[piece + 1] - self.edges[piece], 1)
        return Places(positions, piece, start + share * duration, np.minimum(share, 1 - share) * duration)


class Landmarks:
    """`said` and `heard` have an entry for each landmark, in the order of the hypothesis."""

    def __init__(self, reference: Pieces, hypothesis: Pieces) -> None:
        self.reference, self.hypothesis = Letters(reference), Letters(hypothesis)
        _, said, heard = np.intersect1d(
            self.reference.keys, self.hypothesis.keys, assume_unique=True, return_indices=True
        )
        said, heard = self.reference.starts[said], self.hypothesis.starts[heard]
        order = heard.argsort()
        self.said, self.heard = self.reference.places(said[order]), self.hypothesis.places(heard[order])

    def __len__(self) -> int:
        return len(self.said.position)


def placed(pair: Pair, *, finds_offset: bool) -> Pair:
    """The pair with its hypothesis on the reference's clock, and with the part that the hypothesis covers."""
    reference, hypothesis = pair.reference, pair.hypothesis
    if reference.is_silent or hypothesis.is_silent:
        return pair
    if reference.lacks_words or hypothesis.lacks_words:
        part = _part_by_times(pair)
        return replace(pair, covered=part) if part else pair
    if _is_too_short(pair) or _is_level_at_both_ends(pair):
        return pair
    landmarks = Landmarks(reference.speech.pieces, hypothesis.speech.pieces)
    if 2 * len(landmarks) < _FEWEST_LANDMARKS:
        return pair
    pair = replace(pair, covered=_part_by_words(landmarks, is_timed=not reference.lacks_times))
    if pair.lacks_times or not _shows_clocks(landmarks):
        return pair
    if not pair.has_estimates and _has_other_unit(landmarks):
        return replace(pair, has_other_time_unit=True)
    if not finds_offset or hypothesis.offset is not None or hypothesis.keeps_its_clock:
        return pair
    return _on_one_clock(pair, landmarks)


def _is_too_short(pair: Pair) -> bool:
    """Whether it can show neither a clock nor a missing part. This spares the search in sets of utterances."""
    sides = pair.reference.speech, pair.hypothesis.speech
    said, heard = (sum(map(len, side.texts)) for side in sides)
    if min(said, heard) < _FEWEST_CHARACTERS:
        return True
    has_times = not pair.lacks_times and min(len(side.pieces.texts) for side in sides) >= _FEWEST_PIECES
    # A tenth of the hypothesis may be punctuation that the reference lacks.
    return said - 0.9 * heard < _LEAST_MISSING_LETTERS and (not has_times or _are_brief_and_level(*sides))


def _are_brief_and_level(said: Speech, heard: Speech) -> bool:
    """Two utterances that start and end together are on one clock."""
    start, end = said.start.min(), said.end.max()
    apart = max(abs(heard.start.min() - start), abs(heard.end.max() - end))
    return bool(end - start < _LEAST_MISSING_TIME and apart <= _JITTER)


def _is_level_at_both_ends(pair: Pair) -> bool:
    """Whether both sides open with the same words at the same time, and close so. That spares the rest a search."""
    said, heard = _ends(pair.reference.speech.pieces), _ends(pair.hypothesis.speech.pieces)
    if said is None or heard is None:
        return False
    landmarks = Landmarks(said.pieces, heard.pieces)
    is_on_time = pair.lacks_times | (abs(landmarks.said.time - landmarks.heard.time) <= _JITTER)
    opens = landmarks.said.piece < said.opening, landmarks.heard.piece < heard.opening
    ends = is_on_time[opens[0] & opens[1]], is_on_time[~opens[0] & ~opens[1]]
    return all(len(end) >= _LANDMARKS_AT_AN_END and 2 * np.count_nonzero(end) > len(end) for end in ends)


class _Ends(NamedTuple):
    pieces: Pieces
    opening: int
    """How many of the pieces open the recording. The others close it."""


def _ends(pieces: Pieces) -> _Ends | None:
    """None if either end is so large a share of the recording that a missing part could hide in it."""
    until = np.fromiter(map(len, pieces.texts), np.int64, len(pieces.texts)).cumsum()
    total = until[-1]
    opening, closing = until.searchsorted([_LETTERS_AT_AN_END, total - _LETTERS_AT_AN_END]).tolist()
    if opening >= closing or max(until[opening], total - until[closing - 1]) > _LEAST_MISSING_SHARE * total:
        return None
    rows = np.concatenate([np.arange(opening + 1), np.arange(closing, len(until))])
    texts = [*pieces.texts[: opening + 1], *pieces.texts[closing:]]
    return _Ends(Pieces(texts, pieces.segments[rows], pieces.start[rows], pieces.end[rows]), opening + 1)


def _shows_clocks(landmarks: Landmarks) -> bool:
    pieces = (np.count_nonzero(np.bincount(side.piece)) for side in (landmarks.said, landmarks.heard))
    return len(landmarks) >= _FEWEST_LANDMARKS and bool(min(pieces) >= _FEWEST_PIECES)


def _has_other_unit(landmarks: Landmarks) -> bool:
    tenth = len(landmarks) // 10
    shorter, longer = sorted(np.ptp(np.sort(side.time)[tenth:-tenth]) for side in (landmarks.said, landmarks.heard))
    return bool(longer >= _OTHER_UNIT * shorter > 0)


def _on_one_clock(pair: Pair, landmarks: Landmarks) -> Pair:
    gaps = _surest_gaps(landmarks)
    if len(gaps) < _FEWEST_TIMES:
        return pair
    offset = 1000 * round(float(np.median(gaps)) / 1000)
    if abs(offset) < _LEAST_OFFSET or (not pair.has_estimates and _ends_agree(landmarks, offset)):
        return pair
    if not _is_constant(gaps, offset):
        return replace(pair, has_unsteady_clock=not pair.has_estimates)
    moved = replace(pair.hypothesis, speech=shifted(pair.hypothesis.speech, offset), found_offset=offset)
    return replace(pair, hypothesis=moved)


def _surest_gaps(landmarks: Landmarks) -> Array:
    """How much later the reference has some landmarks: if they suffice, only those whose times both files give."""
    gaps, doubt = landmarks.said.time - landmarks.heard.time, landmarks.said.doubt + landmarks.heard.doubt
    is_near = doubt <= _MOST_DOUBT
    exact: Array = gaps[doubt == 0]
    near: Array = gaps[is_near]
    # A few exact times in a long recording may all be chance, or all lie in one stretch.
    return exact if len(exact) >= max(_FEWEST_TIMES, len(near) / 50) else near


def _ends_agree(landmarks: Landmarks, offset: int) -> bool:
    """A product that opens each segment with the silence before it starts early, but on the same clock."""
    said, heard = landmarks.said, landmarks.heard
    letters_left = (
        letters.edges[places.piece + 1] - places.position
        for letters, places in ((landmarks.reference, said), (landmarks.hypothesis, heard))
    )
    end_together = np.equal(*letters_left)
    gaps = (landmarks.reference.pieces.end[said.piece] - landmarks.hypothesis.pieces.end[heard.piece])[end_together]
    return len(gaps) >= _FEWEST_TIMES and bool(abs(np.median(gaps)) < min(abs(offset) / 2, _JITTER))


def _is_constant(gaps: Array, offset: int) -> bool:
    """Most landmarks must agree, and so must all stretches of the recording."""
    if np.mean(abs(gaps - offset) <= _JITTER) < _LEAST_AGREEMENT:
        return False
    stretches = np.array_split(gaps, min(max(len(gaps) // 3, 2), _STRETCHES))
    noise = np.median(abs(np.diff(gaps)))
    return bool(np.ptp([np.median(stretch) for stretch in stretches]) <= min(_JITTER / 2 + noise, _JITTER))


def _part_by_words(landmarks: Landmarks, *, is_timed: bool) -> CoveredPart | None:
    """The hypothesis's words outside its landmarks are taken to cover as many words of the reference."""
    total, leads = landmarks.reference.count, landmarks.said.position - landmarks.heard.position
    count = min(_LANDMARKS_AT_AN_END, len(landmarks))
    start = int(np.sort(leads[:count])[count // 2])
    end = int(np.sort(leads[-count:])[count // 2]) + landmarks.hypothesis.count
    least = max(_LEAST_MISSING_SHARE * total, _LEAST_MISSING_LETTERS)
    if max(start, total - end) < least or end <= max(start, 0):
        return None
    start, end = (
        start if start >= _LEAST_MISSING_LETTERS else 0,
        end if total - end >= _LEAST_MISSING_LETTERS else total,
    )
    times = landmarks.reference.places(np.array([start, end - 0.01])).time
    return _part(start / total, end / total, times if is_timed else None)


def _part_by_times(pair: Pair) -> CoveredPart | None:
    if pair.lacks_times or pair.has_unknown_offset or pair.regions is not None:
        return None
    said, heard = pair.reference.speech, pair.hypothesis.speech
    if max(heard.start[0] - said.start[0], said.end.max() - heard.end.max()) < _LEAST_MISSING_TIME:
        return None
    times = np.array([heard.start.min(), heard.end.max()]).clip(said.start.min(), said.end.max())
    start, end, total = (_speech_before(said, time) for time in (*times, said.end.max()))
    if max(start, total - end) < max(_LEAST_MISSING_SHARE * total, _LEAST_MISSING_TIME) or end <= start:
        return None
    return _part(start / total, end / total, times)


def _speech_before(speech: Speech, time: int) -> int:
    return int((np.minimum(speech.end, time) - speech.start).clip(min=0).sum())


def _part(start_share: float, end_share: float, times: Array | None) -> CoveredPart:
    start_s = end_s = None
    if times is not None:
        start_s, end_s = (round(float(time) / SECOND, 1) for time in times)
    return {"start_share": round(start_share, 3), "end_share": round(end_share, 3), "start_s": start_s, "end_s": end_s}


def clock_notices(pairs: list[Pair], *, reads_times: bool) -> Iterator[Finding]:
    if offsets := {pair.recording: pair.hypothesis.found_offset for pair in pairs if pair.hypothesis.found_offset}:
        low, high = (f"{extreme(offsets.values()) / SECOND:+g} s" for extreme in (min, max))
        amount = low if low == high else f"{low} to {high}"
        message = f"the words show another clock in {describe_recordings(offsets)}, so the times are moved by {amount}"
        yield Finding(rule="clock-shift", message=message)
    if reads_times and (ids := [pair.recording for pair in pairs if pair.has_unsteady_clock]):
        message = f"the times of {describe_recordings(ids)} are off by an amount that varies, and are scored as written"
        yield Finding(rule="unsteady-clock", message=message)
    if parts := {pair.recording: pair.covered for pair in pairs if pair.covered}:
        (recording, part), *others = parts.items()
        message = f"the hypothesis covers only {describe_part(part)} of {describe_recordings([recording])}"
        if others:
            message += f", and only part of {counted(len(others), 'other')}"
        yield Finding(rule="partial-hypothesis", message=f"{message}; the rest counts as missed")
