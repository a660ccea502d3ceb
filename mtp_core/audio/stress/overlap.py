"""One more talker, whose turns join the reference."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mtp_core.audio.decoding import Samples
from mtp_core.audio.files import resampled
from mtp_core.audio.stress.inputs import Details, Scene, SourceRecording
from mtp_core.audio.stress.mixing import add_at_snr
from mtp_core.audio.stress.references import follows_audio, has_words, to_samples, without_times
from mtp_core.audio.stress.track import Stretch, Track, merged
from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.frame import span_frame
from mtp_core.transcripts.times import MILLISECOND, SECOND
from mtp_core.transcripts.transcript import Transcript, spans_of

# Playing speech faster raises its formants with its pitch, by three semitones here, which makes it another voice.
_OTHER_VOICE_SPEED = 1.19
_SHORTEST_TURN = 300 * MILLISECOND
_LONGEST_WORDLESS_TURN = 2 * SECOND
_LONGEST_BRIDGED_GAP = 150 * MILLISECOND
_PAUSE_MS = (150, 600)
_REPEAT_AFTER = 20 * SECOND


@dataclass(frozen=True)
class _SoloTurn:
    """A piece of a recording with all that is said in it. Times are microseconds."""

    start: int
    end: int
    spans: list[FrameSpan]


@dataclass(frozen=True)
class _Talker:
    recording: SourceRecording
    speed: float
    placed: list[tuple[int, _SoloTurn]]
    """Each turn, after the time at which it now starts."""


def add_talker(scene: Scene, snr_db: float) -> Details:
    talker = next(_talkers(scene), None) or _whole_recording(scene)
    add_at_snr(scene, Track(_sound_of(scene, talker), scene.track.length), snr_db)
    reference = scene.reference
    names = _new_names(reference, talker)
    added = []
    for start, turn in talker.placed:
        for span in turn.spans:
            moved = _moved(span, turn.start, start, talker.speed, names.get(span.speaker))
            added.append(moved._replace(recording=scene.recording.id, id=None))
    if follows_audio(reference):
        scene.reference = replace(reference, frame=span_frame([*spans_of(reference), *added]))
    else:
        reference = without_times(reference)
        untimed = [span._replace(start=None, end=None, timing="none", words=()) for span in added]
        scene.reference = replace(reference, frame=span_frame([*spans_of(reference), *untimed]))
    scene.sources |= talker.recording.files
    scene.is_synthetic = scene.is_synthetic or talker.recording.is_synthetic
    origin = "another recording"
    if talker.recording is scene.recording:
        origin = "the same recording"
    return {
        "snr_db": snr_db,
        "talker_from": origin,
        "talker_source": talker.recording.id,
        "speed": talker.speed,
        "speakers": sorted(names.values()),
        "turns": len(added),
    }


def _talkers(scene: Scene) -> Iterator[_Talker]:
    """The speakers whose turns fit in, best first: those of other recordings, and those who say the most."""
    if not follows_audio(scene.reference):
        return
    recordings = scene.materials.recordings
    others = [recordings[index] for index in scene.rng.permutation(len(recordings))]
    others.remove(scene.recording)
    present = set(scene.reference.frame["speaker"])
    for recording in [*others, scene.recording]:
        if has_words(recording.reference) != has_words(scene.reference):
            continue
        by_speaker = _solo_turns(recording.reference)
        talk = {speaker: sum(turn.end - turn.start for turn in turns) for speaker, turns in by_speaker.items()}
        for speaker in sorted(talk, key=talk.__getitem__, reverse=True):
            speed = 1.0
            if speaker in present:
                speed = _OTHER_VOICE_SPEED  # The same name may be the same person.
            if placed := _place(scene, by_speaker[speaker], speed, must_move=recording is scene.recording):
                yield _Talker(recording, speed, placed)


def _solo_turns(reference: Transcript) -> dict[str | None, list[_SoloTurn]]:
    """Each speaker's exactly timed turns in which nobody else speaks, since that speech would have no reference."""
    turns: dict[str | None, list[_SoloTurn]] = defaultdict(list)
    if not follows_audio(reference):
        return turns
    spans = list(_short_spans(reference))
    busy = [*((span.start, span.end) for span in spans), *reference.unscored.select("start", "end").iter_rows()]
    starts, ends = np.sort(np.array(busy, np.int64).reshape(-1, 2), axis=0).T
    for span in spans:
        assert span.start is not None
        assert span.end is not None
        at_once = np.searchsorted(starts, span.end) - np.searchsorted(ends, span.start, side="right")
        if at_once == 1 and span.timing == "exact" and span.start >= 0 and span.end - span.start >= _SHORTEST_TURN:
            turns[span.speaker].append(_SoloTurn(span.start, span.end, [span]))
    return turns


def _short_spans(reference: Transcript) -> Iterator[FrameSpan]:
    """The spans. Those without words can be cut anywhere, and short pieces fit in more places."""
    for span in spans_of(reference):
        if span.text or span.start is None or span.end is None:
            yield span
            continue
        for start in range(span.start, span.end, _LONGEST_WORDLESS_TURN):
            yield span._replace(start=start, end=min(span.end, start + _LONGEST_WORDLESS_TURN))


def _place(scene: Scene, turns: list[_SoloTurn], speed: float, *, must_move: bool) -> list[tuple[int, _SoloTurn]]:
    """Lay the turns over the recording's speech. They repeat only when no unused turn has fitted for a while."""
    first = int(scene.rng.integers(len(turns)))
    unused = [*turns[first:], *turns[:first]]
    placed, last_end = [], 0
    for start, end in _busy_times(scene):
        position = start
        while position + _SHORTEST_TURN <= end:
            if not unused or position - last_end > _REPEAT_AFTER:
                unused, last_end = [*turns[first:], *turns[:first]], position
            for index, turn in enumerate(unused):
                turn_end = position + _scaled(turn.end - turn.start, speed)
                is_echo = must_move and position < turn.end and turn.start < turn_end
                if turn_end <= end and not is_echo:
                    placed.append((position, unused.pop(index)))
                    position = last_end = turn_end
                    break
            position += int(scene.rng.integers(*_PAUSE_MS)) * MILLISECOND
    return placed


def _busy_times(scene: Scene) -> list[Stretch]:
    """The recording's speech, in microseconds that are whole milliseconds."""
    per_millisecond = scene.sample_rate / 1000
    times = [
        (round(start / per_millisecond) * MILLISECOND, int(end / per_millisecond) * MILLISECOND)
        for start, end in scene.speech
    ]
    return merged(times, _LONGEST_BRIDGED_GAP)


def _whole_recording(scene: Scene) -> _Talker:
    """Where no turn can be cut out, all of the recording is played faster, and so can start later."""
    duration = scene.track.length * SECOND // scene.sample_rate
    turn = _SoloTurn(0, duration, list(spans_of(scene.recording.reference)))
    start = (duration - _scaled(duration, _OTHER_VOICE_SPEED)) // 2 // MILLISECOND * MILLISECOND
    return _Talker(scene.recording, _OTHER_VOICE_SPEED, [(start, turn)])


def _sound_of(scene: Scene, talker: _Talker) -> Iterator[Samples]:
    rate, source, position = scene.sample_rate, scene.materials.load(talker.recording.path), 0
    for start, turn in talker.placed:
        while position < to_samples(start, rate):
            silence = np.zeros(min(rate, to_samples(start, rate) - position), np.float32)
            position += len(silence)
            yield silence
        blocks = source.blocks([(to_samples(turn.start, rate), to_samples(turn.end, rate))])
        for block in resampled(blocks, round(rate * talker.speed), rate):
            position += len(block)
            yield block


def _new_names(reference: Transcript, talker: _Talker) -> dict[str | None, str]:
    """A new name for each added speaker. A reference that names nobody stays so."""
    taken = set(reference.frame["speaker"].drop_nulls())
    if not taken and not reference.frame.is_empty():
        return {}
    free = (f"added_talker_{number}" for number in itertools.count(1) if f"added_talker_{number}" not in taken)
    speakers: dict[str | None, None] = {}
    for _, turn in talker.placed:
        speakers |= dict.fromkeys(span.speaker for span in turn.spans)
    return dict(zip(speakers, free, strict=False))


def _moved(span: FrameSpan, old_start: int, new_start: int, speed: float, speaker: str | None) -> FrameSpan:
    def move(time: int | None) -> int | None:
        if time is None:
            return None
        return new_start + _scaled(time - old_start, speed)

    words = [word._replace(start=move(word.start), end=move(word.end), speaker=speaker) for word in span.words]
    return span._replace(speaker=speaker, start=move(span.start), end=move(span.end), words=words)


def _scaled(duration: int, speed: float) -> int:
    """The duration at that speed, in whole milliseconds as most formats hold them."""
    return round(duration / speed / MILLISECOND) * MILLISECOND
