"""Plain audio: sound files with no suite and no reference, and what can be measured of their transcripts."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from mtp_core.audio.stress.inputs import SOUND_SUFFIXES
from mtp_core.audio.suite import SUITE_NAME
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest, real_path, visible_files
from mtp_core.base.version import signature_of
from mtp_core.base.wording import printable, quote
from mtp_core.metrics.counts import Counts, pooled
from mtp_core.results.conditions import CLEAN
from mtp_core.scoring.errors.stretches import repeats
from mtp_core.scoring.sampled.clips import Heard, Meetings
from mtp_core.transcripts.transcript import Transcript
from mtp_models.dicts.audio_suite import SuiteItem
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_result import MetricScore, SystemScores

NO_REFERENCE = "plain audio has no reference; `mtp review` gives the WER from a few clips that a person checks"
FAILURE_RATE = "failure_rate"

_LOOPS = "looped_word_rate"
# People repeat themselves too, and here no reference tells what was said.
_FEWEST_IN_A_LOOP = 10


def is_plain_audio(path: PathLike) -> bool:
    if os.path.isdir(path):
        return not os.path.lexists(Path(path, SUITE_NAME))
    return os.path.isfile(path) and Path(path).suffix.lower() != ".json"


def plain_sounds(path: Path, run_folder: Path | None = None) -> dict[str, Path]:
    """By id: a file's path below the folder, without its suffix. What a run has saved there is no input."""
    if not path.is_dir():
        return {path.stem: path}
    saved = [real_path(run_folder / name) for name in ("outputs", "unfinished")] if run_folder else []
    sounds: dict[str, Path] = {}
    for file in visible_files(path):
        if file.suffix.lower() in SOUND_SUFFIXES and not any(map(real_path(file).is_relative_to, saved)):
            id_ = file.relative_to(path).with_suffix("").as_posix()
            if sounds.setdefault(id_, file) != file:
                raise DataError(printable(f"{file}: {sounds[id_]} is also the recording {quote(id_)}; keep only one"))
    if not sounds:
        advice = "give recordings, or make a suite with `mtp stress` or `mtp synth`"
        raise UsageError(f"{printable(str(path))} has no {SUITE_NAME} and no sound files; {advice}")
    return sounds


def plain_items(path: Path, run_folder: Path | None) -> tuple[Path, list[SuiteItem]]:
    """As a suite would list them, and the folder at which their paths start."""
    folder = path if path.is_dir() else path.parent
    return folder, [
        {
            "id": id_,
            "source": id_,
            "condition": CLEAN,
            "audio": file.relative_to(folder).as_posix(),
            "sha256": file_digest(file),
            "reference": "",
        }
        for id_, file in plain_sounds(path, run_folder).items()
    ]


def plain_scores(
    name: str, transcript: Transcript, attempts: Mapping[str, RunAttempt], error_rates: Iterable[str]
) -> SystemScores:
    """The loops and the failures. `error_rates` are those that a reference would have given."""
    meetings = Meetings(transcript, list(attempts))
    counts = {
        item: {_LOOPS: _looped(Heard(meetings.side(item)).keys), FAILURE_RATE: Counts(errors=int(failed), total=1)}
        for item, failed in ((item, bool(attempt["failure"])) for item, attempt in attempts.items())
    }
    measured = _LOOPS, FAILURE_RATE
    return {
        "name": name,
        "reference_digest": "none",
        "reference_digests": {item: attempt["audio_sha256"][:16] for item, attempt in attempts.items()},
        "metrics": {metric: _score(metric, pooled(own[metric] for own in counts.values())) for metric in measured},
        "left_out": {metric: NO_REFERENCE for metric in error_rates if metric not in measured},
        "recordings": {item: {metric: _score(metric, own[metric]) for metric in own} for item, own in counts.items()},
        "tags": {},
        "inputs": {
            item: {"reference": None, "hypothesis": attempt["transcript"], "offset_s": None, "tags": []}
            for item, attempt in attempts.items()
        },
        "explanation": None,
        "cross_check": None,
    }


def _looped(words: list[str]) -> Counts:
    codes: dict[str, int] = {}
    ids = np.array([codes.setdefault(word, len(codes)) for word in words if word], np.int64)
    loops = repeats(ids, np.ones(len(ids), bool), _FEWEST_IN_A_LOOP)
    return Counts(errors=sum(loop.words for loop in loops), total=len(ids))


def _score(metric: str, counts: Counts) -> MetricScore:
    return {
        "rate": counts.errors / counts.total if counts.total else None,
        "errors": counts.errors,
        "total": counts.total,
        "signature": signature_of(metric, "reference:none"),
        "parts": {},
        "mapping": None,
        "is_estimate": False,
        "is_upper_bound": False,
        "reason": None if counts.total else "the system gave no words",
    }
