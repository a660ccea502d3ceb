"""Running one system on one item. This is the unit of work for an executor, and for resuming."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from mtp_core.audio.live.system import LiveSystem
from mtp_core.audio.systems.command import Command
from mtp_core.audio.systems.endpoint import Endpoint
from mtp_core.audio.systems.interface import STDERR_NAME, System, SystemFailed, Transcription, TranscriptionJob
from mtp_core.base.errors import DataError, MtpError
from mtp_core.base.files import (
    file_digest,
    files_of,
    json_text,
    permissions_of,
    real_path,
    write_atomically,
)
from mtp_core.base.findings import InvalidInput
from mtp_core.base.forking import refuse_after_fork
from mtp_core.base.wording import counted, printable
from mtp_core.measuring.live.log import LOG_NAME, was_disturbed
from mtp_core.runner.isolation import private_log, run_apart
from mtp_core.runner.jobs import Job
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.run_attempt import RunAttempt

_ATTEMPT_NAME = "attempt.json"


@dataclass(frozen=True, kw_only=True)
class AttemptPlan:
    system: System
    item_id: str = ""
    audio: Path
    audio_sha256: str
    audio_seconds: float
    run_folder: Path
    folder: Path
    """This attempt's folder, inside the run's."""
    timeout_s: float | None
    runs_alone: bool
    encoding: str | None = None


def finished_attempt(plan: AttemptPlan) -> RunAttempt | None:
    """The attempt of an earlier start, if the same system transcribed the same audio and its output is untouched."""
    if not (attempt := _saved_attempt(plan.folder)):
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
    if "live_log" in attempt:
        log = BundleFile(plan.run_folder, attempt["live_log"])
        if log.unreadable or file_digest(log.path) != attempt.get("live_log_sha256") or was_disturbed(log.path):
            return None
    return attempt


def transcript_with_speech(run_folder: Path, folder: Path) -> Path | None:
    """That of the attempt in the folder, unless it failed or heard nothing."""
    attempt = _saved_attempt(folder)
    if not attempt or not attempt["transcript"]:
        return None
    file = BundleFile(real_path(run_folder), attempt["transcript"])
    if file.unreadable:
        return None
    with suppress(MtpError):  # Such as one in the encoding that its run was given.
        if read_transcript(file.path).frame.is_empty():
            return None
    return file.path


def _saved_attempt(folder: Path) -> RunAttempt | None:
    try:
        attempt: RunAttempt = valid_value(folder / _ATTEMPT_NAME, "run_attempt")
    except (DataError, OSError):
        return None
    return attempt


def make_attempt(plan: AttemptPlan, stop: Event | None = None) -> RunAttempt:
    refuse_after_fork()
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
        with private_log(plan.folder) as log:
            transcription = _transcribe_apart(plan, log, stop)
            transcript = _fullest_transcript(transcription.output, plan.encoding)
    except SystemFailed as failure:
        attempt["failure"] = str(failure)
    else:
        # The folder's own permissions show the umask.
        transcript.chmod(permissions_of(plan.audio, plan.folder))
        attempt["transcript"] = transcript.relative_to(plan.run_folder).as_posix()
        attempt["transcript_sha256"] = file_digest(transcript)
        attempt["wall_seconds"] = transcription.wall_seconds
        attempt["cpu_seconds"] = transcription.cpu_seconds
        attempt["peak_memory_mb"] = transcription.peak_memory_mb
    if isinstance(plan.system, LiveSystem) and (live_log := plan.folder / LOG_NAME).is_file():
        live_log.chmod(permissions_of(plan.audio, plan.folder))
        attempt["live_log"] = live_log.relative_to(plan.run_folder).as_posix()
        attempt["live_log_sha256"] = file_digest(live_log)
    # Written last, so that only a whole attempt has this file.
    write_atomically(plan.folder / _ATTEMPT_NAME, json_text(attempt))
    return attempt


def _transcribe_apart(plan: AttemptPlan, log: Path, stop: Event | None) -> Transcription:
    def transcribe(job: Job, audio: Path) -> Transcription:
        if plan.audio_sha256 and file_digest(audio) != plan.audio_sha256:
            raise DataError(f"{printable(str(plan.audio))}: the file has changed during the run; make the suite again")
        return plan.system.transcribe(TranscriptionJob(**vars(job), audio=audio))

    job = Job(item_id=plan.item_id, folder=plan.folder, log=log, timeout_s=plan.timeout_s, stop=stop)
    arguments = plan.system.arguments if isinstance(plan.system, Command | Endpoint) else ()
    return run_apart(transcribe, plan.audio, job, arguments)


def _fullest_transcript(output: Path, encoding: str | None) -> Path:
    """Many tools write one transcript in several formats, and logs beside them."""
    files = [file for file in files_of(output) if file.is_file() and file != output / STDERR_NAME]
    if not files:
        raise SystemFailed("no output: it wrote no file into `{output}`")
    readable, problems = {}, []
    cause = "it is not one transcript in a known format"
    for file in files:
        try:
            transcript = read_transcript(file, encoding=encoding)
        except (MtpError, OSError) as error:
            problems.append(str(error).splitlines()[0])
            if isinstance(error, InvalidInput) and (first := error.findings[0]).rule == "encoding":
                cause = str(replace(first, path=file.name))
            continue
        if len(transcript.recordings) == 1 and transcript.format != "uem":
            readable[file] = transcript
        else:
            problems.append(f"{file} holds {counted(len(transcript.recordings), 'recording')}, not one transcript")
    if not readable:
        raise SystemFailed(f"unreadable output: {cause}", problems[0])
    return max(readable, key=lambda file: _fullness(readable[file]))


def _fullness(transcript: Transcript) -> tuple[bool, ...]:
    """Any text reads as a plain transcript, a log included, so a real format comes first."""
    frame = transcript.frame
    has_words = bool((frame["text"] != "").any())
    has_speakers = bool(frame["speaker"].is_not_null().any())
    has_times = bool((frame["timing"] == "exact").any())
    has_word_times = bool(frame["words"].list.len().sum())
    return transcript.format != "text", has_words, has_speakers, has_times, has_word_times
