"""What the page of a score result shows. Its timelines and word diffs come from the transcripts, read again."""

from collections.abc import Iterator
from itertools import groupby, zip_longest
from operator import itemgetter
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.html.charts import bars, round_up, ticks
from mtp_core.html.presenting import SAVED_NAME
from mtp_core.metrics.speech import Speech
from mtp_core.metrics.tokens import Tokens
from mtp_core.metrics.words import word_edits
from mtp_core.results.metrics import METRICS
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.registry import SCORERS
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.transcripts.times import SECOND

_WINDOW_S = 900
_MOST_WINDOWS = 16
_MOST_LANES = 16
_COLOURS = 8
_WORDS_IN_A_PARAGRAPH = 120
_ERRORS = {"miss": "Missed", "false_alarm": "False alarm", "confusion": "Confused", "unscored": "Not scored"}


class Lane(NamedTuple):
    label: str
    style: str
    stretches: list[tuple[float, float]]


def speech_view(saved: Saved, bundle: Path | None, most_recordings: int) -> JsonObject:
    systems = saved.value["systems"]
    cards = {
        name: (metric, [(own["name"], own["metrics"].get(name) or _lack(own, name)) for own in systems])
        for name, metric in METRICS.items()
        if any(name in own["metrics"] for own in systems)
    }
    errors = [score for metric, scores in cards.values() for _, score in scores if not metric.higher_is_better]
    return {
        "cards": cards,
        "scores": [score for _, scores in cards.values() for _, score in scores],
        "top": round_up(
            max((end for own in errors for end in (own["rate"] or 0, *(own.get("interval") or ()))), default=1)
        ),
        "details": [_details(system, saved.folder, bundle, most_recordings) for system in systems],
    }


def _lack(system: JsonObject, name: str) -> JsonObject:
    return {"rate": None, "reason": system["left_out"].get(name, "it was not asked for")}


def _details(system: JsonObject, folder: Path | None, bundle: Path | None, most: int) -> JsonObject:
    if not system.get("recipe"):
        return {"lack": "the result does not record its input files"}
    try:
        located = locate_inputs(system["recipe"], folder, bundle)
        if changed := next(located.changed_files(), None):
            return {
                "lack": f"{quote(PurePath(changed[0]).name)} {changed[1]}. If the files were moved, give `--bundle`"
            }
        run, job = corpus_of_recipe(system[SAVED_NAME], located.recipe)
    except (MtpError, OSError) as error:
        return {"lack": str(error).partition("\n")[0]}
    rated = [name for name, score in system["metrics"].items() if score["errors"] is not None and name in SCORERS]
    first = next(iter(rated), "")
    pairs = [pair for pair in job.pairs if pair.recording in system["recordings"]]
    pairs.sort(key=lambda pair: -(system["recordings"][pair.recording].get(first, {}).get("errors") or 0))
    has_words = run.reads_words and any(SCORERS[name].reads_words for name in rated)
    return {
        "recordings": [_recording(pair, run.settings, has_words=has_words) for pair in pairs[:most]],
        "ranked_by": METRICS[first].title if first else "name",
        "left_out": len(pairs[most:]),
    }


def _recording(pair: Pair, settings: ScoreSettings, *, has_words: bool) -> JsonObject:
    recording, sides = Recording(pair, settings), (pair.reference, pair.hypothesis)
    is_timed = not any(side.lacks_times for side in sides) and any(len(side.speech.start) for side in sides)
    has_speakers = is_timed and not pair.reference.lacks_speakers
    joint = " " if settings.unit == "word" else ""
    return {
        "id": pair.recording,
        "gap": joint,
        "is_estimate": any(side.has_estimates for side in sides) or pair.has_unknown_offset,
        "windows": list(_windows(_lanes(pair, recording))) if has_speakers else [],
        "turns": list(_turns(*recording.wer_tokens, joint, is_timed=not pair.reference.lacks_times))
        if has_words
        else [],
    }


def _lanes(pair: Pair, recording: Recording) -> dict[str, list[Lane]]:
    """A speaker of the hypothesis has the colour and the rank of the one that DER pairs them with."""
    said, heard = pair.reference.speech, pair.hypothesis.speech
    rank = {label: index for index, label in enumerate(said.labels)}
    partner = {theirs: rank[ours] for ours, theirs in recording.timeline.diarization_errors().mapping or ()}
    return {
        "Reference": _speaker_lanes(said, rank),
        "Errors": [
            Lane(_ERRORS[kind], kind, list(map(tuple, (pieces / SECOND).tolist())))
            for kind, pieces in recording.timeline.errors_in_time().items()
        ],
        "Hypothesis": _speaker_lanes(heard, partner),
    }


def _speaker_lanes(speech: Speech, rank: dict[str | None, int]) -> list[Lane]:
    times, lanes = np.stack([speech.start, speech.end], axis=1) / SECOND, []
    for index, label in sorted(
        enumerate(speech.labels), key=lambda own: rank.get(own[1], len(speech.labels) + len(rank))
    ):
        style = f"voice{rank[label] % _COLOURS}" if label in rank else "unpaired"
        lanes.append(Lane(label or "(unlabelled)", style, list(map(tuple, times[speech.speaker == index].tolist()))))
    if rest := lanes[_MOST_LANES:]:
        lanes[_MOST_LANES:] = [
            Lane(f"({len(rest)} more)", "unpaired", [own for lane in rest for own in lane.stretches])
        ]
    return lanes


def _windows(groups: dict[str, list[Lane]]) -> Iterator[JsonObject]:
    edges = [edge for lanes in groups.values() for lane in lanes for own in lane.stretches for edge in own]
    first, last = min(0, *edges), max(1, *edges)
    count = min(max(round((last - first) / _WINDOW_S), 1), _MOST_WINDOWS)
    for index in range(count):
        start, end = (first + (last - first) * own / count for own in (index, index + 1))
        drawn = {
            name: [(own.label, own.style, bars(own.stretches, start, end)) for own in lanes]
            for name, lanes in groups.items()
        }
        shown = {
            name: [own for own in lanes if own[2] or (name == "Errors" and own[1] != "unscored")]
            for name, lanes in drawn.items()
        }
        yield {"groups": shown, "ticks": ticks(start, end)}


def _turns(reference: Tokens, hypothesis: Tokens, joint: str, *, is_timed: bool) -> Iterator[JsonObject]:
    """WER's own alignment, cut where the reference's speaker changes. An insertion goes to whoever spoke last."""
    paragraph_of: list[int] = []
    speakers = reference.speaker.tolist()
    for position, speaker in enumerate(speakers):
        goes_on = position and speaker == speakers[position - 1] and position - paragraph_of[-1] < _WORDS_IN_A_PARAGRAPH
        paragraph_of.append(paragraph_of[-1] if goes_on else position)
    steps: list[tuple[int, str, str, str]] = []
    for edit in word_edits(reference.texts, hypothesis.texts).as_opcodes():
        said, heard = reference.texts[edit.src_start : edit.src_end], hypothesis.texts[edit.dest_start : edit.dest_end]
        for offset, (ours, theirs) in enumerate(zip_longest(said, () if edit.tag == "equal" else heard, fillvalue="")):
            position = edit.src_start + offset if said else max(edit.src_start - 1, 0)
            steps.append((paragraph_of[position] if paragraph_of else -1, edit.tag, ours, theirs))
    for first, own in groupby(steps, itemgetter(0)):
        runs = [(tag, list(zip(*run, strict=True))[2:]) for tag, run in groupby(own, itemgetter(1))]
        yield {
            "speaker": reference.speech.labels[speakers[first]] if speakers else None,
            "start": reference.speech.start[reference.segment[first]] / SECOND if speakers and is_timed else None,
            "runs": [(tag, *(joint.join(side).strip() for side in sides)) for tag, sides in runs],
        }
