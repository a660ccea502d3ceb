"""Who speaks when in the reference and in the hypothesis, and where the two differ."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mtp_core.metrics.speech import Speech
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.transcripts.times import SECOND
from mtp_core.views.html.charts import COLOURS, bars, ticks
from mtp_core.views.html.view import Context

_WINDOW_S = 900
_MOST_WINDOWS = 16
_MOST_LANES = 16
_LONGEST_PAUSE = SECOND
_UNLABELLED = "(unlabelled)"
_ERROR_LABELS = {"miss": "Missed", "false_alarm": "False alarm", "confusion": "Confused", "unscored": "Not scored"}


class _Lane(NamedTuple):
    label: str
    style: str
    stretches: list[tuple[float, float]]


class _Confusion(NamedTuple):
    """Times are microseconds."""

    start: int
    end: int
    length: int
    heard: int
    """The speaker of the hypothesis."""


class SpeakerConfusion(NamedTuple):
    """Times are seconds."""

    recording: str
    speaker: str
    taken_for: str | None
    label: str
    start: float
    end: float
    seconds: float
    is_estimate: bool


def timeline_windows(pair: Pair, recording: Recording) -> list[Context]:
    """The timeline, cut into windows of about a quarter of an hour."""
    groups = _lane_groups(pair, recording)
    first, last = 0.0, 1.0
    for lanes in groups.values():
        for lane in lanes:
            for start, end in lane.stretches:
                first, last = min(first, start, end), max(last, start, end)
    count = min(max(round((last - first) / _WINDOW_S), 1), _MOST_WINDOWS)
    edges = [first + (last - first) * index / count for index in range(count + 1)]
    return [_window(groups, edges[index], edges[index + 1]) for index in range(count)]


def longest_confusions(pair: Pair, recording: Recording, count: int) -> list[SpeakerConfusion]:
    """When one speaker was taken for another. If it could be any of several who talk at once, all are named."""
    speakers_of = defaultdict(list)
    for (said, heard), pieces in sorted(recording.timeline.confusions().items()):
        for confusion in _joined(pieces, heard):
            speakers_of[confusion].append(pair.reference.speech.labels[said] or _UNLABELLED)
    mapping = recording.timeline.diarization_errors().mapping or ()
    partner_of = {hypothesis: reference or _UNLABELLED for reference, hypothesis in mapping}
    rows = []
    for confusion in sorted(speakers_of, key=lambda confusion: (-confusion.length, confusion))[:count]:
        label = pair.hypothesis.speech.labels[confusion.heard]
        rows.append(
            SpeakerConfusion(
                recording=pair.recording,
                speaker=" or ".join(speakers_of[confusion]),
                taken_for=partner_of.get(label),
                label=label or _UNLABELLED,
                start=confusion.start / SECOND,
                end=confusion.end / SECOND,
                seconds=confusion.length / SECOND,
                is_estimate=pair.has_guessed_times,
            )
        )
    return rows


def _joined(pieces: list[tuple[int, int]], heard: int) -> list[_Confusion]:
    """A confusion goes on across a short pause, which is no part of its length."""
    joined: list[_Confusion] = []
    for start, end in pieces:
        if joined and start - joined[-1].end <= _LONGEST_PAUSE:
            joined[-1] = joined[-1]._replace(end=end, length=joined[-1].length + end - start)
        else:
            joined.append(_Confusion(start, end, end - start, heard))
    return joined


def has_timeline(pair: Pair) -> bool:
    sides = pair.reference, pair.hypothesis
    is_timed = not any(side.lacks_times for side in sides) and any(len(side.speech.start) for side in sides)
    return is_timed and not pair.reference.lacks_speakers


def _lane_groups(pair: Pair, recording: Recording) -> dict[str, list[_Lane]]:
    """A speaker of the hypothesis has the colour and the rank of the reference speaker that DER pairs them with."""
    reference_rank = {label: index for index, label in enumerate(pair.reference.speech.turns.labels)}
    mapping = recording.timeline.diarization_errors().mapping or ()
    hypothesis_rank = {hypothesis: reference_rank[reference] for reference, hypothesis in mapping}
    errors = recording.timeline.errors_in_time()
    return {
        "Reference": _speaker_lanes(pair.reference.speech.turns, reference_rank),
        "Errors": [_Lane(_ERROR_LABELS[kind], kind, _in_seconds(stretches)) for kind, stretches in errors.items()],
        "Hypothesis": _speaker_lanes(pair.hypothesis.speech.turns, hypothesis_rank),
    }


def _speaker_lanes(speech: Speech, rank: dict[str | None, int]) -> list[_Lane]:
    stretches = np.stack([speech.start, speech.end], axis=1)
    unranked = len(speech.labels) + len(rank)
    lanes = []
    for index, label in sorted(enumerate(speech.labels), key=lambda speaker: rank.get(speaker[1], unranked)):
        style = "unpaired"
        if label in rank:
            style = f"voice{rank[label] % COLOURS}"
        lanes.append(_Lane(label or _UNLABELLED, style, _in_seconds(stretches[speech.speaker == index])))
    shown, others = lanes[:_MOST_LANES], lanes[_MOST_LANES:]
    if others:
        merged = []
        for lane in others:
            merged += lane.stretches
        shown.append(_Lane(f"({len(others)} more)", "unpaired", merged))
    return shown


def _in_seconds(stretches: np.ndarray) -> list[tuple[float, float]]:
    return [(start, end) for start, end in (stretches / SECOND).tolist()]


def _window(groups: dict[str, list[_Lane]], start: float, end: float) -> Context:
    """An empty lane is left out, unless it shows that a kind of error does not occur."""
    drawn: dict[str, list[tuple[str, str, str]]] = {name: [] for name in groups}
    for name, lanes in groups.items():
        for lane in lanes:
            path = bars(lane.stretches, start, end)
            if path or (name == "Errors" and lane.style != "unscored"):
                drawn[name].append((lane.label, lane.style, path))
    return {"groups": drawn, "ticks": ticks(start, end), "start": start, "end": end}
