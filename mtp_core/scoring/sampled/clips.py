"""Cutting a meeting into clips where the systems agree on a pause, and any system's words into those clips."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from mtp_core.base.errors import DataError
from mtp_core.base.findings import refusal
from mtp_core.base.wording import printable, quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.basic import without_punctuation
from mtp_core.metrics.codes import word_edits
from mtp_core.metrics.language import mixed_words
from mtp_core.scoring.alternatives import with_one_guess
from mtp_core.scoring.pair import Side
from mtp_core.scoring.pairing import describe_recordings, is_one_recording, rows_by_recording, sides_of, spelled_as
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript
from mtp_models.dicts.speech_review import ReviewedMeeting, SpeechReview

CLIP_S = 30
# A recogniser may give its last word the rest of its window.
MOST_OVERHANG_S = 30
_LEEWAY_S = 10
LONGEST_CLIP_S = CLIP_S + _LEEWAY_S
_AMPLE_PAUSE_S = 0.5
SURE_RUN = 3
"""So many words in a row match by no chance."""
_LEAST_OFFSET_S = 2


class Clip(NamedTuple):
    meeting: ReviewedMeeting
    position: int
    start_s: float
    end_s: float


def clips_of(review: SpeechReview, path: str | None = None) -> dict[str, Clip]:
    """All the clips of a review, by id. An item must be one of them, or its answer would be for other audio."""
    clips = {}
    for meeting in review["meetings"]:
        if any(len(texts) != len(meeting["cuts_s"]) - 1 for texts in meeting["versions"]):
            raise refusal(path or "the review", "damaged", f"the cuts of {quote(meeting['id'])} do not fit its words")
        lengths = np.diff(meeting["cuts_s"]).round(3)
        is_twice = f"{meeting['id']}#1" in clips
        if is_twice or meeting["cuts_s"][0] or lengths.min() < 0 or lengths.max() > LONGEST_CLIP_S:
            message = f"{quote(meeting['id'])} is there twice, or its cuts are not as they were drawn"
            raise refusal(path or "the review", "damaged", message)
        for position, times in enumerate(pairwise(meeting["cuts_s"])):
            clips[f"{meeting['id']}#{position + 1}"] = Clip(meeting, position, *times)
    unused = dict(clips)
    for item in review["items"]:
        clip = unused.pop(item["id"], None)
        if clip is None or (item["meeting"], item["start_s"], item["end_s"]) != (clip.meeting["id"], *clip[2:]):
            message = f"the item {quote(item['id'])} is there twice, or is not the clip that was drawn"
            raise refusal(path or "the review", "damaged", f"{message}; change only its `answer`")
    return clips


def ends_at_last_word(review: SpeechReview) -> bool:
    """Whether it was drawn without audio."""
    return any(finding["rule"] == "audio-missing" for finding in review.get("findings", ()))


def drawing_seed(review: SpeechReview) -> int:
    """It follows from all that is sampled, so nobody can look at the sample and then change the rest."""
    digest = hashlib.sha256(str(int(review["seed"])).encode())
    for meeting in sorted(review["meetings"], key=lambda meeting: meeting["id"]):
        cuts_ms = [round(1000 * cut) for cut in meeting["cuts_s"]]
        digest.update(json.dumps([meeting["id"], cuts_ms, meeting["versions"]]).encode())
    return int.from_bytes(digest.digest())


class Meetings:
    """One system's meetings. Each is unpacked when it is needed, since hundreds of hours would not fit at once."""

    def __init__(self, transcript: Transcript, ids: Sequence[str]) -> None:
        self.transcript = transcript
        self._rows = rows_by_recording(transcript.frame)
        self._own_ids = spelled_as(ids, {id_: id_ for id_ in transcript.recordings})
        if len(ids) == len(transcript.recordings) == 1 and is_one_recording(transcript):
            self._own_ids = {ids[0]: transcript.recordings[0]}
        if extra := [self._own_ids[id_] for id_ in sorted(self._own_ids.keys() - ids) if id_ in self._rows]:
            message = f"the review lacks {describe_recordings(extra)}; it has {describe_recordings(ids)}"
            raise DataError(f"{printable(transcript.path)}: {message}")
        self.missing = [id_ for id_ in ids if id_ not in self._own_ids]

    def side(self, meeting: str) -> Side:
        recording = self._own_ids.get(meeting)
        if recording is None or recording not in self._rows:
            return Side()
        own = replace(self.transcript, frame=self.transcript.frame[self._rows[recording]], recordings=(recording,))
        return sides_of(own)[recording]


class Heard:
    """What one system heard in one meeting, word by word. Times are seconds."""

    def __init__(self, side: Side) -> None:
        pieces = with_one_guess(side.speech, optional_words=False).pieces
        by_piece = list(map(mixed_words, pieces.texts))
        self.words = list(chain.from_iterable(by_piece))
        self.is_timed = bool(self.words) and not side.lacks_times and not side.has_clock_times
        self.starts, self.ends = pieces.start / SECOND, pieces.end / SECOND
        sizes = np.fromiter(map(len, by_piece), np.int64, len(by_piece))
        place = np.arange(len(self.words)) - (sizes.cumsum() - sizes).repeat(sizes) + 0.5
        self.middles: Array = self.starts.repeat(sizes) + place * ((self.ends - self.starts) / sizes.clip(1)).repeat(
            sizes
        )

    @cached_property
    def keys(self) -> list[str]:
        return keys_of(self.words)

    def lead_over(self, other: "Heard") -> float:
        """How much later its clock is. 0 unless the words show a difference that matters."""
        blocks = word_edits(other.keys, self.keys).as_matching_blocks()
        return _offset([self.middles[own] - other.middles[at] for at, own, size in blocks if size >= SURE_RUN])

    def move(self, seconds: float) -> None:
        self.starts, self.ends, self.middles = self.starts + seconds, self.ends + seconds, self.middles + seconds

    def bounds_by_time(self, cuts: Array) -> Array:
        """The position of the first word of each clip, and then the end. A word belongs where its middle lies."""
        bounds: Array = np.sort(self.middles).searchsorted(cuts)
        bounds[0], bounds[-1] = 0, len(self.words)
        return bounds

    def bounds_like(self, guide: Sequence[Sequence[str]], cuts: Array) -> Array:
        """The same by the keys that each clip should have, which needs no times, nor the same clock."""
        wanted = np.cumsum([0, *map(len, guide)])
        blocks = np.array([[0, 0, 0], *map(tuple, word_edits(list(chain(*guide)), self.keys).as_matching_blocks())])
        is_sure = blocks[:, 2] >= SURE_RUN
        is_sure[[0, -1]] = True
        earliest, latest = _between_matches(blocks[is_sure], wanted)
        if self.is_timed:
            is_known = (earliest == latest) & (earliest > 0) & (earliest < len(self.words))
            between = (self.middles[earliest[is_known] - 1] + self.middles[earliest[is_known]]) / 2
            bounds = self.bounds_by_time(cuts + _offset((between - cuts[is_known]).tolist()))
        else:
            edges = np.stack([blocks[:, :2], blocks[:, :2] + blocks[:, 2:]], axis=1).reshape(-1, 2)
            bounds = np.interp(wanted, *edges.T).round().astype(np.int64)
        bounds = np.maximum.accumulate(bounds.clip(earliest, latest))
        bounds[0], bounds[-1] = 0, len(self.words)
        return bounds


def _offset(gaps: Sequence[float]) -> float:
    offset = float(np.median(gaps)) if gaps else 0
    return offset if abs(offset) >= _LEAST_OFFSET_S else 0


def _between_matches(blocks: Array, wanted: Array) -> tuple[Array, Array]:
    """For positions of the guide: where the system's matched words before them end, and those after them start."""
    guide, own, size = blocks.T
    before = (guide.searchsorted(wanted, "left") - 1).clip(0)
    after = (guide + size).searchsorted(wanted, "right").clip(max=len(blocks) - 1)
    return own[before] + (wanted - guide[before]).clip(0, size[before]), own[after] + (wanted - guide[after]).clip(0)


def keys_of(words: Sequence[str]) -> list[str]:
    """What is compared of each word."""
    return without_punctuation("\n".join(words)).split("\n") if words else []


def in_clips(words: list[str], bounds: Array) -> list[list[str]]:
    return [words[start:end] for start, end in pairwise(bounds.tolist())]


def cut_times(timed: Sequence[Heard], duration_s: float) -> Array:
    """From 0 to the end. Silence is cut like speech, since all the systems may have missed what is said in it."""
    talk = [(np.sort(own.starts), np.maximum.accumulate(own.ends[own.starts.argsort()])) for own in timed]
    pauses = [(ends[:-1] + starts[1:]) / 2 for starts, ends in talk]
    times = np.sort(np.concatenate([np.arange(0, duration_s, _LEEWAY_S), *pauses]).round(3))
    clearance = sum((_clearance(times, *own) for own in talk), np.zeros(len(times)))
    return np.array([0, *_best_cuts(times, clearance, duration_s), duration_s])


def _clearance(times: Array, starts: Array, ends: Array) -> Array:
    """How far each time is from speech. Within speech, it is how far from a pause, and negative."""
    following = starts.searchsorted(times, "right")
    since = times - np.concatenate([[-np.inf], ends])[following]
    until = np.concatenate([starts, [np.inf]])[following] - times
    began = times - np.concatenate([[-np.inf], starts])[following]
    clearance: Array = np.where(since >= 0, np.minimum(since, until), np.maximum(since, -began))
    return clearance.clip(-_AMPLE_PAUSE_S, _AMPLE_PAUSE_S)


def _best_cuts(times: Array, clearance: Array, duration_s: float) -> Iterator[float]:
    cut = 0.0
    while duration_s - cut > LONGEST_CLIP_S:
        goal = min(cut + CLIP_S, (cut + duration_s) / 2)
        near = slice(*times.searchsorted([goal - _LEEWAY_S, goal + _LEEWAY_S]))
        # Among equal pauses, the nearest wins.
        cut = float(times[near][(clearance[near] - abs(times[near] - goal) / 100).argmax()])
        yield cut
