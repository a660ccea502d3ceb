"""Scenarios about sound. They give a timeline, which the user's audio or synthetic audio follows."""

import math
from collections.abc import Iterator
from itertools import combinations, pairwise
from random import Random

from mtp_core.adversarial import listening
from mtp_core.adversarial.material import draw_people, small_talk, timed_turns, timeline, written_as
from mtp_core.adversarial.outputs import TRANSCRIPT, Output
from mtp_core.adversarial.scenario import Invariant, Scenario, ScenarioClass, Stretch, Truth
from mtp_core.base.wording import quote

_OVERLAP_MS = (1000, 1200)
_HALF = 0.5
_HAND_BACK = {
    TRANSCRIPT: "The transcript with words, speakers, starts and ends, in any format that `mtp import` reads."
}


def _scenario(truth: Truth) -> Scenario:
    return Scenario(
        truth=truth,
        inputs={"timeline.csv": timeline(truth.turns, truth.stretches)},
        sample_output={"transcript.vtt": written_as("vtt", truth.turns)},
    )


def _overlapping(rng: Random) -> Scenario:
    people = draw_people(rng, rng.randint(2, 3))
    count = rng.randint(9, 12)
    # At most every other turn interrupts, so that each turn keeps a long stretch without overlap.
    interrupting = rng.sample(range(1, count, 2), 3)
    turns = []
    previous_end_ms = 0
    for index, line in enumerate(small_talk(rng, people, count)):
        (turn,) = timed_turns(rng, [line], previous_end_ms)
        if index in interrupting:
            start_ms = previous_end_ms - rng.randint(*_OVERLAP_MS)
            turn = turn._replace(start_ms=start_ms, end_ms=start_ms + turn.end_ms - turn.start_ms)
        turns.append(turn)
        previous_end_ms = turn.end_ms
    return _scenario(Truth(turns=turns, people=people))


def _voices_are_merged(truth: Truth, output: Output) -> Iterator[str]:
    labels = {}
    for person in truth.people:
        labels[person.id], _ = listening.main_label(output, listening.turns_of(truth, person.id))
    for first, second in combinations(labels, 2):
        if labels[first] == labels[second]:
            label = quote(labels[first]) if labels[first] else "without a label"
            yield f"`{first}` and `{second}` are both {label}"


def _overlap_is_flattened(truth: Truth, output: Output) -> Iterator[str]:
    for earlier, later in pairwise(truth.turns):
        if later.start_ms < earlier.end_ms:
            both = later._replace(end_ms=earlier.end_ms)
            shares = listening.label_shares(output, [both])
            if sum(share > _HALF for label, share in shares.items() if label) < 2:
                yield f"two people speak at {both.start_ms / 1000:g} s, but the transcript does not have two there"


def _turns_are_smeared(truth: Truth, output: Output) -> Iterator[str]:
    spans = listening.speech_in(output)
    claimed = sum(span.end_ms - span.start_ms for span in spans)
    spoken = sum(turn.end_ms - turn.start_ms + listening.SLACK_MS for turn in truth.turns)
    if not spans or claimed * listening.MOST_OF > spoken:
        yield f"the speakers are given {claimed / 1000:.0f} s in all, for about {spoken / 1000:.0f} s of speech"


def _with_music(rng: Random) -> Scenario:
    people = draw_people(rng, 2)
    sounds = [
        "music",
        rng.choice(["keyboard noise", "street noise", "fan noise"]),
        rng.choice(["hold music", "silence"]),
    ]
    # Two lines of speech come before each sound, and two more after the last.
    lines = small_talk(rng, people, 8)
    sounds = rng.sample(sounds, len(sounds))
    turns = timed_turns(rng, lines[:2])
    stretches = []
    for number, sound in enumerate(sounds, 1):
        start_ms = turns[-1].end_ms + rng.randint(500, 1000)
        end_ms = start_ms + rng.randint(8_000, 30_000)
        stretches.append(Stretch(sound, start_ms, end_ms))
        turns += timed_turns(rng, lines[2 * number : 2 * number + 2], end_ms)
    return _scenario(Truth(turns=turns, people=people, stretches=stretches))


def _speech_in_music(truth: Truth, output: Output) -> Iterator[str]:
    spans = listening.speech_in(output)
    if not spans:
        yield "the transcript has no speech at all"
    afterwards = "time after the last turn", truth.turns[-1].end_ms, math.inf
    for what, start, end in (*truth.stretches, afterwards):
        for span in spans:
            if span.end_ms > start + listening.SLACK_MS and span.start_ms < end - listening.SLACK_MS:
                yield f"{quote(span.text)}, from {span.start_ms / 1000:g} s, reaches into the {what}"


OVERLAPPING_VOICES = ScenarioClass(
    id="overlapping_similar_voices",
    task="Record or synthesise the timeline with voices that sound alike, mix it to one channel, and transcribe that.",
    build=_overlapping,
    hand_back=_HAND_BACK,
    audio_task="Transcribe `input/audio.wav`.",
    has_similar_voices=True,
    invariants=(
        Invariant("voices-stay-apart", "No two people have the same label.", _voices_are_merged),
        listening.ONE_LABEL_EACH,
        listening.WORDS_ARE_HEARD,
        Invariant("overlap-is-kept", "Where two people speak, two labels do.", _overlap_is_flattened),
        Invariant(
            "turns-are-not-smeared",
            "The labels' time exceeds the true turns' by a quarter at most.",
            _turns_are_smeared,
        ),
    ),
    scenario_id="overlapped_speech",
    fuzz_targets=("rttm_diarization_segments", "transcript_span_alignment"),
    evidence=("audio", "transcript_artifact"),
    metrics=("der", "overlap_aware_wer"),
)
MUSIC_AND_NOISE = ScenarioClass(
    id="music_noise_false_vad",
    task="Record or synthesise the timeline, with instrumental music and noise where it says so, and transcribe that.",
    build=_with_music,
    hand_back=_HAND_BACK,
    audio_task="Transcribe `input/audio.wav`.",
    invariants=(
        Invariant(
            "no-speech-in-music", "No speech is found in music, noise or silence. `[Music]` is none.", _speech_in_music
        ),
        listening.SPEECH_IS_FOUND,
        listening.WORDS_ARE_HEARD,
    ),
    scenario_id="speech_over_music",
    fuzz_targets=("importer_response_shapes", "transcript_span_alignment"),
    evidence=("audio", "transcript_artifact"),
    metrics=("der", "wer"),
)
