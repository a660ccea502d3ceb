"""Running one system on one item. This is the unit of work for an executor, and for resuming."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from mtp_core.audio.systems.interface import System, SystemFailed, TranscriptionJob
from mtp_core.base.errors import DataError, MtpError
from mtp_core.base.files import file_digest, files_of, json_text, write_atomically
from mtp_core.base.wording import counted
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.run_attempt import RunAttempt

_ATTEMPT_NAME = "attempt.json"


@dataclass(frozen=True, kw_only=True)
class AttemptPlan:
    system: System
    audio: Path
    audio_sha256: str
    audio_seconds: float
    run_folder: Path
    folder: Path
    """This attempt's folder, inside the run's."""
    timeout_s: float | None
    runs_alone: bool


def finished_attempt(plan: AttemptPlan) -> RunAttempt | None:
    """The attempt of an earlier start, if the same system transcribed the same audio and its output is untouched."""
    try:
        attempt: RunAttempt = valid_value(plan.folder / _ATTEMPT_NAME, "run_attempt")
    except (DataError, OSError):
        return None
    if (attempt["system_digest"], attempt["audio_sha256"]) != (plan.system.digest, plan.audio_sha256):
        return None
    if not attempt["transcript"]:
        return None
    if plan.timeout_s and (attempt["wall_seconds"] or 0) > plan.timeout_s:
        return None
    transcript = BundleFile(plan.run_folder, attempt["transcript"])
    if transcript.unreadable or file_digest(transcript.path) != attempt["transcript_sha256"]:
        return None
    return attempt


def make_attempt(plan: AttemptPlan, stop: Event | None = None) -> RunAttempt:
    shutil.rmtree(plan.folder, ignore_errors=True)
    plan.folder.mkdir(parents=True)
    attempt: RunAttempt = {
        "kind": "mtp.run_attempt.v1",
        "system_digest": plan.system.digest,
        "audio_sha256": plan.audio_sha256,
        "audio_seconds": plan.audio_seconds,
        "transcript": None,
        "transcript_sha256": None,
        "failure": None,
        "wall_seconds": None,
        "cpu_seconds": None,
        "peak_memory_mb": None,
        "ran_alone": plan.runs_alone,
    }
    try:
        job = TranscriptionJob(audio=plan.audio, folder=plan.folder, timeout_s=plan.timeout_s, stop=stop)
        transcription = plan.system.transcribe(job)
        transcript = _fullest_transcript(transcription.output)
    except SystemFailed as failure:
        attempt["failure"] = str(failure).replace(f"{plan.folder}{os.sep}", "")
    else:
        attempt["transcript"] = transcript.relative_to(plan.run_folder).as_posix()
        attempt["transcript_sha256"] = file_digest(transcript)
        attempt["wall_seconds"] = transcription.wall_seconds
        attempt["cpu_seconds"] = transcription.cpu_seconds
        attempt["peak_memory_mb"] = transcription.peak_memory_mb
    # Written last, so that only a whole attempt has this file.
    write_atomically(plan.folder / _ATTEMPT_NAME, json_text(attempt))
    return attempt


def _fullest_transcript(output: Path) -> Path:
    """Many tools write one transcript in several formats, and logs beside them."""
    files = files_of(output)
    if not files:
        raise SystemFailed("no output: it wrote no file into `{output}`")
    readable, problems = {}, []
    for file in files:
        try:
            transcript = read_transcript(file)
        except (MtpError, OSError) as error:
            problems.append(str(error).splitlines()[0])
            continue
        if len(transcript.recordings) == 1 and transcript.format != "uem":
            readable[file] = transcript
        else:
            problems.append(f"{file} holds {counted(len(transcript.recordings), 'recording')}, not one transcript")
    if not readable:
        raise SystemFailed(f"unreadable output: {problems[0]}")
    return max(readable, key=lambda file: _fullness(readable[file]))


def _fullness(transcript: Transcript) -> tuple[bool, ...]:
    """Any text reads as a plain transcript, a log included, so a real format comes first."""
    frame = transcript.frame
    has_words = bool((frame["text"] != "").any())
    has_speakers = bool(frame["speaker"].is_not_null().any())
    has_times = bool((frame["timing"] == "exact").any())
    has_word_times = bool(frame["words"].list.len().sum())
    return transcript.format != "text", has_words, has_speakers, has_times, has_word_times
