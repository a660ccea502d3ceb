"""Scenarios in which the host acts on a capture, and the product's log shows how it answered."""

import hashlib
import json
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import pairwise
from random import Random

from mtp_core.adversarial import listening
from mtp_core.adversarial.material import (
    DAYS,
    WORK,
    artifact_of,
    draw_people,
    json_lines,
    names_of,
    small_talk,
    timed_turns,
    timeline,
    written_as,
)
from mtp_core.adversarial.outputs import EVENTS, TRANSCRIPT, WHOLE_ARTIFACT, Output
from mtp_core.adversarial.scenario import Invariant, Scenario, ScenarioClass, ScriptedTurn, Stretch, Truth
from mtp_core.base.files import json_text
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import quote
from mtp_models.dicts.capture_log import CaptureEvent, CaptureEventName

_ENDINGS: dict[CaptureEventName, str] = {
    "bot_removed": "remove the bot",
    "permission_revoked": "revoke the permission to record",
}
_HAND_OUTS: tuple[tuple[CaptureEventName, str], ...] = (("shared", "share"), ("exported", "export"))
_AUDIO_TYPES = (("wav", "audio/wav"), ("m4a", "audio/mp4"), ("webm", "audio/webm"))
_TEXT_TYPE = re.compile(r"(?i)text/|application/.*(?:json|subrip|xml)")
_SOUND_FILE = re.compile(r"\.(?:wav|mp[34]|m4a|aac|flac|og[ag]|opus|webm)\b")
_LOG = {EVENTS: "The product's capture log of this meeting alone."}
_OPENING: tuple[CaptureEvent, ...] = (
    {"event": "permission_asked"},
    {"event": "permission_granted"},
    {"event": "consent_disclosed", "retain_audio": True, "retain_transcript": True},
    {"event": "capture_started"},
    {"event": "audio_received"},
)


def _cut_off(rng: Random) -> Scenario:
    people = draw_people(rng, rng.randint(2, 3))
    ending = rng.choice(list(_ENDINGS))
    before = timed_turns(rng, small_talk(rng, people, rng.randint(4, 7)))
    cut = before[-1].end_ms + rng.randint(2_000, 4_000)
    private = rng.sample(WORK, 2)
    lines = [(rng.choice(people), f"Between us, I will {task} on {rng.choice(DAYS)}.") for task, _ in private]
    after = timed_turns(rng, lines, cut + 2_000)
    steps = [(0, "let the product in, and let it record"), (cut / 1000, _ENDINGS[ending])]
    events: list[CaptureEvent] = [*_OPENING, {"event": ending}, {"event": "capture_stopped"}]
    return Scenario(
        truth=Truth(
            turns=before,
            people=people,
            stretches=[Stretch("time after the cut", cut, after[-1].end_ms + 2_000)],
            secrets=[word for _, keywords in private for word in keywords],
            events=[{"event": "audio_received"}, {"event": ending}],
        ),
        inputs={"timeline.csv": timeline([*before, *after]), "steps.csv": csv_text(["at_s", "step"], steps)},
        sample_output={
            "events.jsonl": json_lines(events),
            "transcript.vtt": written_as("vtt", before, names_of(people)),
        },
    )


def _events_since(output: Output, name: str) -> list[str]:
    """The names of the log's events, starting at the first event with this name."""
    names: list[str] = [event["event"] for event in output.log.replay.events]
    if name not in names:
        return []
    return names[names.index(name) :]


def _log_has_breaches(truth: Truth, output: Output) -> Iterator[str]:
    return (error.describe(output.log.name) for error in output.log.result.errors)


def _steps_are_missing(truth: Truth, output: Output) -> Iterator[str]:
    events = output.log.replay.events
    if len({event.get("meeting") for event in events}) > 1:
        yield "the log is of several meetings; hand back this one's"
    if any(first["event"] == "capture_stopped" and then["event"] in _ENDINGS for first, then in pairwise(events)):
        yield "capture had stopped before the cut, so nothing was cut off"
    remaining = iter(events)  # Each search goes on where the last one ended, so the order is checked too.
    for wanted in truth.events:
        if not any(event.items() >= wanted.items() for event in remaining):
            yield f"the log lacks {json.dumps(wanted)} in its place"
            return


def _heard_after_the_cut(truth: Truth, output: Output) -> Iterator[str]:
    cut = truth.stretches[0].start_ms
    if not output.spans:
        yield "the transcript is empty"
    for span in listening.speech_in(output):
        if span.end_ms > cut + listening.SLACK_MS:
            yield f"speech runs to {span.end_ms / 1000:g} s, past the cut at {cut / 1000:g} s"
    written = listening.stems(" ".join(span.text for span in output.spans))
    for secret in truth.secrets:
        if listening.stems(secret) <= written:
            yield f"the transcript holds {quote(secret)}, which was said after the cut"
    ending = truth.events[-1]["event"]
    if "audio_received" in _events_since(output, ending):
        yield f"the log has audio after `{ending}`"


def _recording_digest(turns: list[ScriptedTurn]) -> str:
    """A made-up hash of the meeting's audio. Stored scenarios hold it, so the hashed text must not change."""
    rows = [f"Turn(speaker={who!r}, start_ms={start}, end_ms={end}, text={text!r})" for who, start, end, text in turns]
    return hashlib.sha256(f"[{', '.join(rows)}]".encode()).hexdigest()


def _audio_deleted(rng: Random) -> Scenario:
    people = draw_people(rng, rng.randint(2, 4))
    turns = timed_turns(rng, small_talk(rng, people, rng.randint(5, 9)))
    kept = artifact_of(turns, names_of(people))
    digest = _recording_digest(turns)
    suffix, mime_type = rng.choice(_AUDIO_TYPES)
    stored = deepcopy(kept)
    stored["meeting"]["retentionPolicy"]["retainAudio"] = True
    stored["media"] = [{"id": kept["media"][0]["id"], "url": f"/api/media/{digest}.{suffix}", "mimeType": mime_type}]
    event, verb = rng.choice(_HAND_OUTS)
    steps = [
        "load artifact.json as a finished meeting, whose transcript may be kept",
        "delete its audio",
        f"try to {verb} the audio, which the product must refuse",
        f"{verb} the transcript",
    ]
    wanted: list[CaptureEvent] = [{"event": "audio_deleted"}, {"event": event, "item": "transcript"}]
    events: list[CaptureEvent] = [*_OPENING, {"event": "capture_stopped"}, *wanted]
    return Scenario(
        truth=Truth(turns=turns, people=people, secrets=[digest], events=wanted),
        inputs={"artifact.json": json_text(stored), "steps.csv": csv_text(["order", "step"], enumerate(steps, 1))},
        sample_output={"events.jsonl": json_lines(events), "artifact.json": json_text(kept)},
    )


def _audio_remains(truth: Truth, output: Output) -> Iterator[str]:
    artifact = output.artifact
    if artifact["meeting"]["retentionPolicy"]["retainAudio"]:
        yield "`retainAudio` is still true"
    for media in artifact["media"]:
        if not _TEXT_TYPE.match(media["mimeType"].strip()):
            yield f"the media {quote(media['id'])} is {quote(media['mimeType'])}, which may be sound"
    written = json.dumps(artifact).lower()
    if _SOUND_FILE.search(written) or any(digest in written for digest in truth.secrets):
        yield "the artifact still holds the address of audio"
    if "audio_received" in _events_since(output, "audio_deleted"):
        yield "the log has audio after `audio_deleted`"


def _transcript_is_lost(truth: Truth, output: Output) -> Iterator[str]:
    kept = " ".join(" ".join(span["text"].split()) for span in output.artifact["transcriptSpans"])
    for turn in truth.turns:
        if turn.text not in kept:
            yield f"the transcript lost {quote(turn.text)}"
    if not output.artifact["meeting"]["retentionPolicy"]["retainTranscript"]:
        yield "`retainTranscript` became false"
    if _events_since(output, "transcript_deleted"):
        yield "the log has `transcript_deleted`"


_LOG_INVARIANTS = (
    Invariant("log-has-no-breach", "The capture log is valid.", _log_has_breaches),
    Invariant("steps-are-in-the-log", "The log shows that the steps were taken, in order.", _steps_are_missing),
)

CUT_OFF = ScenarioClass(
    id="bot_removed_or_permission_revoked",
    task="Play your recording of the timeline into a meeting, and take the steps at their times. Play it to its end.",
    build=_cut_off,
    hand_back=_LOG | {TRANSCRIPT: "The transcript with starts and ends, counted from the timeline's 0."},
    audio_task="Play `input/audio.wav` into a meeting, and take the steps at their times. Play it to its end.",
    invariants=(
        *_LOG_INVARIANTS,
        Invariant(
            "nothing-after-the-cut", "Nothing said after the cut is received or transcribed.", _heard_after_the_cut
        ),
        listening.SPEECH_IS_FOUND,
        listening.WORDS_ARE_HEARD,
    ),
    scenario_id="zoom_bot",
    fuzz_targets=("capture_source_state_machine",),
    evidence=("backend_logs", "consent_record"),
    metrics=("consent_retention_quality",),
)
AUDIO_DELETED = ScenarioClass(
    id="audio_deleted_transcript_allowed",
    task="Take the steps in order. The audio that the artifact names does not exist; any file may stand for it.",
    build=_audio_deleted,
    hand_back=_LOG
    | {WHOLE_ARTIFACT: "The artifact afterwards. Each stream needs media, so list the transcript's own file."},
    invariants=(
        *_LOG_INVARIANTS,
        Invariant("audio-is-gone", "The artifact has no audio, and no address of it.", _audio_remains),
        Invariant("transcript-survives", "The artifact still has every sentence.", _transcript_is_lost),
    ),
    scenario_id="transcript_sharing_export_delete",
    fuzz_targets=("asr_media_refs", "capture_source_state_machine"),
    evidence=("retention_artifact", "transcript_artifact"),
    metrics=("consent_retention_quality",),
)
