"""`stress`: from recordings and their references to a suite."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from mtp_core.audio.files import require_audio, write_blocks
from mtp_core.audio.stress import inputs
from mtp_core.audio.stress.conditions import ConditionStep, default_conditions, parse_condition
from mtp_core.audio.stress.inputs import Materials, Scene, SourceRecording, check_fit
from mtp_core.audio.stress.references import follows_audio, reference_file
from mtp_core.audio.stress.track import Track
from mtp_core.audio.suite import (
    SUITE_NAME,
    describe_input,
    earlier_files,
    item_id,
    keep_inputs,
    keep_private,
    safe_stem,
    staged,
    write_suite,
)
from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, file_digest, real_path
from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice, printable, quote
from mtp_core.results.conditions import CLEAN
from mtp_core.transcripts.reading import TranscriptSource, as_transcript
from mtp_core.transcripts.transcript import Transcript, digests_of, origins_of
from mtp_models.dicts.audio_suite import AudioSuite, SuiteInput, SuiteItem

_COMMAND = "stress"
_SAMPLE_RATES = range(8000, 48001)
_CACHED_SOUNDS = 8


@dataclass(frozen=True, kw_only=True)
class Plan:
    conditions: dict[str, list[ConditionStep]]
    seed: int
    audio_format: str
    materials: Materials


def make_items(recording: SourceRecording, plan: Plan, folder: Path) -> Iterator[SuiteItem]:
    """Write the recording under each condition."""
    rate = plan.materials.sample_rate
    track = plan.materials.load(recording.path)
    check_fit(recording, track, rate)
    clean, clean_scale = _within_full_scale(track)
    shared_reference = _write_reference(recording, folder, safe_stem(recording.id), recording.files)
    for condition, steps in plan.conditions.items():
        id_ = item_id(recording.id, condition)
        scene = Scene(
            recording=recording,
            materials=plan.materials,
            rng=_generator(plan.seed, recording.id, condition),
            track=clean,
            reference=recording.reference,
            is_synthetic=recording.is_synthetic,
            sources=recording.files,
        )
        scale, made = 1.0, []
        for step in steps:
            made.append({"kind": step.kind, **step.apply(scene)})
            scene.track, factor = _within_full_scale(scene.track)
            scale *= factor
        audio = f"audio/{id_}.{plan.audio_format}"
        write_blocks(folder / audio, scene.track.blocks(), rate, is_synthetic=scene.is_synthetic)
        keep_private(folder / audio, scene.sources)
        reference = shared_reference
        if scene.reference is not recording.reference or scene.is_synthetic != recording.is_synthetic:
            reference = _write_reference(scene, folder, id_, scene.sources)
        yield {
            "id": id_,
            "source": recording.id,
            "condition": condition,
            "audio": audio,
            "reference": reference,
            "sha256": file_digest(folder / audio),
            "reference_sha256": file_digest(folder / reference),
            "duration_s": scene.track.length / rate,
            "synthetic": scene.is_synthetic,
            "details": {"scale": clean_scale * scale, "steps": made},
        }


def _generator(seed: int, source: str, condition: str) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([seed, source, condition]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _within_full_scale(track: Track) -> tuple[Track, float]:
    """The track, scaled down as a whole if it would clip, and the factor."""
    if track.peak <= 1:
        return track, 1.0
    # A little room, so that the one highest sample does not look clipped.
    factor = 0.99 / track.peak
    return track.scaled(factor), factor


def _write_reference(holder: SourceRecording | Scene, folder: Path, stem: str, sources: set[Path]) -> str:
    suffix, content = reference_file(holder.reference, is_synthetic=holder.is_synthetic)
    path = f"references/{stem}{suffix}"
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_bytes(content)
    keep_private(folder / path, sources)
    return path


def stress(
    audio: PathLike,
    reference: TranscriptSource | None = None,
    *,
    output: PathLike,
    conditions: Sequence[str] | None = None,
    noise: PathLike | None = None,
    music: PathLike | None = None,
    babble: PathLike | None = None,
    room: PathLike | None = None,
    seed: int = 0,
    sample_rate: int = 16000,
    audio_format: str = "wav",
    encoding: str | None = None,
    progress: Progress | None = None,
) -> AudioSuite:
    """Write each recording under each condition, with its reference, and return the `suite.json`.

    Args:
        audio: A sound or video file, or a folder of them. Without a `reference`, a suite, whose clean items are used.
        reference: What was said, or who spoke when: anything that `score` takes.
        output: The suite's folder. An earlier suite in it is replaced.
        conditions: Such as `noise:10` or `room:0.7+babble:10`. By default, some of each kind. `clean` is always made.
        noise: A file or a folder to use in place of generated noise.
        music: The same for music.
        babble: The same for babble. Up to six of its files sound at once.
        room: A file or a folder of impulse responses, for the condition `room`.
        seed: The same seed gives the same bytes.
        sample_rate: Of the written audio, from 8,000 to 48,000 Hz.
        audio_format: `wav` or `flac`.
        encoding: The encoding of a reference that is not Unicode.
        progress: Called with the number of finished items and the number of all items.

    Raises:
        DataError: A file is cut, empty, silent or not audio, or does not fit its reference.
        OSError: A file cannot be opened or written.
        UsageError: A condition or an option is wrong, or the `audio` extra is missing.
    """
    require_audio()
    check_choice("audio format", audio_format, ("wav", "flac"))
    if sample_rate not in _SAMPLE_RATES:
        raise UsageError(f"the sample rate must be from 8000 to 48000 Hz, not {sample_rate}")
    steps = _steps_by_condition(conditions, has_responses=room is not None)
    folder = Path(output)
    earlier = earlier_files(folder, _COMMAND)
    transcript = None if reference is None else as_transcript(reference, encoding)
    recordings, findings = _read_recordings(Path(audio), transcript, folder, earlier)
    _check_ids(recordings, steps)
    given = {"noise": noise, "music": music, "babble": babble, "room": room}
    files = {kind: inputs.sound_files(Path(path), earlier) for kind, path in given.items() if path is not None}
    for paths in [recording.path for recording in recordings], *files.values():
        keep_inputs(paths, earlier)
    load = lru_cache(_CACHED_SOUNDS)(partial(inputs.load_sound, sample_rate=sample_rate, findings=findings))
    materials = Materials(sample_rate=sample_rate, recordings=recordings, files=files, load=load)
    plans = {}
    for recording in recordings:
        own_steps = steps
        if conditions is None and not follows_audio(recording.reference):
            own_steps = _without_overlap(steps, recording, findings)
        plans[recording] = Plan(conditions=own_steps, seed=seed, audio_format=audio_format, materials=materials)
    total = sum(len(plan.conditions) for plan in plans.values())

    with staged(folder, _COMMAND) as staging:
        items: list[SuiteItem] = []
        for recording, plan in plans.items():
            for item in make_items(recording, plan, staging):
                items.append(item)
                if progress is not None:
                    progress(len(items), total)
        suite = write_suite(
            staging,
            items,
            settings={
                "command": _COMMAND,
                "conditions": [name for name in steps if any(name in plan.conditions for plan in plans.values())],
                "seed": seed,
                "sample_rate": sample_rate,
                "audio_format": audio_format,
            },
            inputs=_inputs_of(materials),
            libraries=_libraries(),
            findings=[*dict.fromkeys(findings), *_assumptions(materials)],
        )
        keep_private(staging / SUITE_NAME, [staging / item["audio"] for item in items])
    return suite


def _steps_by_condition(conditions: Sequence[str] | None, *, has_responses: bool) -> dict[str, list[ConditionStep]]:
    if isinstance(conditions, str):
        conditions = [conditions]
    if conditions is None:
        conditions = default_conditions(has_responses=has_responses)
    return {condition: parse_condition(condition, has_responses=has_responses) for condition in [CLEAN, *conditions]}


def _without_overlap(
    conditions: dict[str, list[ConditionStep]], recording: inputs.SourceRecording, findings: list[Finding]
) -> dict[str, list[ConditionStep]]:
    """Without times, a second talker's words have no place among the first's, so a perfect transcript scores badly."""
    message = f"has no times for {quote(recording.id)} that a second talker could be fitted to, so none is added"
    findings.append(Finding(rule="no-overlap", path=origins_of(recording.reference)[0].path, message=message))
    return {name: steps for name, steps in conditions.items() if all(step.kind != "overlap" for step in steps)}


def _read_recordings(
    audio: Path, transcript: Transcript | None, folder: Path, earlier: dict[Path, str | None]
) -> tuple[list[inputs.SourceRecording], list[Finding]]:
    if transcript is None:
        return inputs.clean_recordings(audio), []
    if Path(transcript.path).is_dir() and real_path(folder).is_relative_to(real_path(transcript.path)):
        raise UsageError(f"{printable(str(folder))} is inside the folder of references; write the suite elsewhere")
    keep_inputs(map(Path, digests_of(transcript)), earlier)
    recordings = inputs.pair_recordings(audio, transcript, earlier)
    return recordings, [*transcript.findings, *inputs.unpaired_notices(transcript, recordings)]


def _check_ids(recordings: list[inputs.SourceRecording], conditions: dict[str, list[ConditionStep]]) -> None:
    sources: dict[str, str] = {}
    for recording in recordings:
        for condition in conditions:
            name = item_id(recording.id, condition).casefold()
            if name in sources:
                pair = f"{quote(sources[name])} and {quote(recording.id)}"
                raise UsageError(f"the recordings {pair} would get the same file name; rename one of them")
            sources[name] = recording.id


def _assumptions(materials: Materials) -> list[Finding]:
    notices = []
    for recording in materials.recordings:
        if not follows_audio(recording.reference) or recording.reference.frame.is_empty():
            message = f"does not say when {quote(recording.id)} has speech, so levels are set over the whole recording"
            notices.append(Finding(rule="whole-level", path=origins_of(recording.reference)[0].path, message=message))
    used_kinds = {kind for kind, _ in materials.used}
    for kind in materials.files:
        if kind not in used_kinds:
            notices.append(Finding(rule="unused-sounds", message=f"no condition used the files of {option(kind)}"))
    return notices


def _inputs_of(materials: Materials) -> list[SuiteInput]:
    rows = [describe_input("audio", recording.path) for recording in materials.recordings]
    for path, digest in digests_of(*(recording.reference for recording in materials.recordings)).items():
        rows.append({"role": "reference", "name": Path(path).name, "sha256": digest})
    return rows + [describe_input(kind, path) for kind, path in sorted(materials.used)]


def _libraries() -> dict[str, str]:
    import av
    import soundfile

    versions = {name: version(name) for name in ("av", "numpy", "pyroomacoustics", "scipy", "soundfile", "soxr")}
    return versions | {"ffmpeg": av.ffmpeg_version_info, "libsndfile": soundfile.__libsndfile_version__}
