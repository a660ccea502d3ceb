"""`synth`: from scripts to a suite of synthetic meetings."""

import itertools
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

from mtp_core.audio.files import write_blocks
from mtp_core.audio.suite import (
    SUITE_NAME,
    describe_input,
    earlier_files,
    keep_inputs,
    keep_private,
    safe_stem,
    staged,
    write_suite,
)
from mtp_core.audio.synth.meeting import SpokenTurn, cast, mixed, perform, written_out
from mtp_core.audio.synth.scripts import Script, read_scripts
from mtp_core.audio.synth.voices import DEFAULT_VOICES, SAMPLE_RATE, Voice, find_model, require_synth
from mtp_core.base.files import PathLike, file_digest, write_atomically
from mtp_core.base.findings import Finding
from mtp_core.base.progress import Progress
from mtp_core.results.conditions import CLEAN
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.synthetic import SYNTHETIC_KEY, SYNTHETIC_MESSAGE, SYNTHETIC_RULE
from mtp_core.transcripts.writers import format_transcript
from mtp_models.dicts.audio_suite import AudioSuite, SuiteItem

_COMMAND = "synth"
_LIBRARIES = ("inflect", "numpy", "onnxruntime", "piper-tts", "soundfile", "soxr")


def synth(
    script: PathLike,
    *,
    output: PathLike,
    voices: Sequence[PathLike] | None = None,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> AudioSuite:
    """Speak each script, write its audio with its exact reference, and return the `suite.json`.

    Args:
        script: A script or any transcript, a folder of them, a shipped script's name, or `builtin` for all six.
        output: The suite's folder. A suite that an earlier call wrote there is replaced.
        voices: Piper voices for the speakers that have none in the script: names such as `en_US-john-medium`, which
            are downloaded once, or `.onnx` files. By default, three English voices.
        seed: The same seed gives the same bytes on one machine.
        encoding: The encoding of a script that is not Unicode.
        progress: Called with the number of spoken turns and the number of all turns.

    Raises:
        DataError: A script cannot be read or spoken.
        OSError: A file cannot be opened or written.
        UsageError: A voice cannot be loaded, or the `synth` extra is missing.
    """
    require_synth()
    if isinstance(voices, str | Path):
        voices = [voices]
    names = [str(voice) for voice in voices or DEFAULT_VOICES]
    folder = Path(output)
    earlier = earlier_files(folder, _COMMAND)
    scripts, findings = read_scripts(script, folder, encoding)
    keep_inputs([script.path for script in scripts], earlier)
    find = cache(find_model)
    # Every script is checked before any is spoken.
    plans = []
    for as_typed in scripts:
        speakers = cast(as_typed, names, find)
        as_spoken, warnings = written_out(as_typed, speakers)
        plans.append((as_spoken, speakers))
        findings += warnings

    done, total = itertools.count(1), sum(len(as_spoken.lines) for as_spoken, _ in plans)

    def count_turn() -> None:
        if progress is not None:
            progress(next(done), total)

    with staged(folder, _COMMAND) as staging:
        items = [_write_item(staging, as_spoken, speakers, seed, count_turn) for as_spoken, speakers in plans]
        models = {voice.model.path for _, speakers in plans for voice in speakers.values()}
        inputs = [describe_input("script", path) for path in dict.fromkeys(script.path for script in scripts)]
        suite = write_suite(
            staging,
            items,
            settings={"command": _COMMAND, "conditions": [CLEAN], "seed": seed, "sample_rate": SAMPLE_RATE},
            inputs=inputs + [describe_input("voice", path) for path in sorted(models)],
            libraries={name: version(name) for name in _LIBRARIES},
            findings=[*findings, Finding(rule=SYNTHETIC_RULE, message=SYNTHETIC_MESSAGE)],
        )
        keep_private(staging / SUITE_NAME, [script.path for script in scripts])
    return suite


def _write_item(
    folder: Path, script: Script, speakers: dict[str, Voice], seed: int, count_turn: Callable[[], None]
) -> SuiteItem:
    turns = []

    def keep(turn: SpokenTurn) -> None:
        turns.append(turn)
        count_turn()

    # The reference has the audio file's id, so that the two folders pair as any others do.
    id_ = safe_stem(script.id)
    audio, reference = f"audio/{id_}.wav", f"reference/{id_}.seglst.json"
    mix = mixed(perform(script, speakers, seed, keep))
    write_blocks(folder / audio, mix.blocks(), SAMPLE_RATE, is_synthetic=True)
    write_atomically(folder / reference, _seglst(id_, turns))
    for file in audio, reference:
        keep_private(folder / file, [script.path])
    voices = {
        speaker: {"voice": voice.model.path.stem, "semitones": voice.semitones, "pace": voice.pace}
        for speaker, voice in speakers.items()
    }
    return {
        "id": id_,
        "source": id_,
        "condition": CLEAN,
        "audio": audio,
        "reference": reference,
        "sha256": file_digest(folder / audio),
        "reference_sha256": file_digest(folder / reference),
        "duration_s": mix.length / SAMPLE_RATE,
        "synthetic": True,
        "details": {"speakers": voices},
    }


def _seglst(id_: str, turns: list[SpokenTurn]) -> bytes:
    rows = [
        {
            "session_id": id_,
            "speaker": turn.speaker,
            "start_time": turn.start_ms / 1000,
            "end_time": turn.end_ms / 1000,
            "words": turn.text,
            SYNTHETIC_KEY: True,
        }
        for turn in turns
    ]
    return format_transcript(read_transcript(rows), "seglst")
