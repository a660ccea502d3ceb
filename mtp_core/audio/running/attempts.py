"""Running one system on one item. This is the unit of work for an executor, and for resuming."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from mtp_core.audio.systems.command import Command
from mtp_core.audio.systems.interface import STDERR_NAME, System, SystemFailed, Transcription, TranscriptionJob
from mtp_core.audio.systems.secrets import masked, secrets_given
from mtp_core.base.errors import DataError, MtpError
from mtp_core.base.files import (
    MAX_BYTES,
    copy_file,
    create_file,
    file_digest,
    files_of,
    json_text,
    permissions_of,
    write_atomically,
)
from mtp_core.base.findings import InvalidInput
from mtp_core.base.locking import scratch_folder
from mtp_core.base.wording import counted, printable
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.run_attempt import RunAttempt

_ATTEMPT_NAME = "attempt.json"
_PRIVATE = 0o600
_LONGEST_LOG = 2**20
_ROOM_TO_WRITE = 2**16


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
    log = plan.folder / STDERR_NAME
    create_file(log, _PRIVATE).close()
    try:
        transcription = _transcribe_apart(plan, log, stop)
        transcript = _fullest_transcript(transcription.output, plan.encoding)
    except SystemFailed as failure:
        attempt["failure"] = str(failure)
        _end_log(log, failure.detail.replace(f"{plan.folder}{os.sep}", ""))
    else:
        _end_log(log, "")
        # The folder's own permissions show the umask.
        transcript.chmod(permissions_of(plan.audio, plan.folder))
        attempt["transcript"] = transcript.relative_to(plan.run_folder).as_posix()
        attempt["transcript_sha256"] = file_digest(transcript)
        attempt["wall_seconds"] = transcription.wall_seconds
        attempt["cpu_seconds"] = transcription.cpu_seconds
        attempt["peak_memory_mb"] = transcription.peak_memory_mb
    # Written last, so that only a whole attempt has this file.
    write_atomically(plan.folder / _ATTEMPT_NAME, json_text(attempt))
    return attempt


def _transcribe_apart(plan: AttemptPlan, log: Path, stop: Event | None) -> Transcription:
    """The system works in a scratch folder, far from the references. What it wrote there is then kept."""
    with scratch_folder() as scratch:
        audio, folder = scratch / "audio" / plan.audio.name, scratch / "written"
        audio.parent.mkdir()
        folder.mkdir()
        copy_file(plan.audio, audio)
        if plan.audio_sha256 and file_digest(audio) != plan.audio_sha256:
            raise DataError(f"{printable(str(plan.audio))}: the file has changed during the run; make the suite again")
        job = TranscriptionJob(
            item_id=plan.item_id, audio=audio, folder=folder, log=log, timeout_s=plan.timeout_s, stop=stop
        )
        try:
            transcription = plan.system.transcribe(job)
        except SystemFailed:
            _keep_written(folder, plan.folder)
            raise
        _mask_output(transcription.output, plan.system, job)
        _keep_written(folder, plan.folder)
    return replace(transcription, output=plan.folder / transcription.output.relative_to(folder))


def _mask_output(output: Path, system: System, job: TranscriptionJob) -> None:
    secrets = secrets_given(system.arguments if isinstance(system, Command) else ())
    for file in files_of(output):
        if file.is_file() and file.stat().st_size <= MAX_BYTES:
            content = file.read_bytes()
            if (safe := masked(content, secrets, [job.audio.parent, job.folder])) != content:
                file.unlink()  # It may be a link to a file of the user's.
                file.write_bytes(safe)


def _keep_written(written: Path, folder: Path) -> None:
    """Any file but the transcript may be a log with a secret, so all are private at first."""
    # Past a quota, a system's own writes may have failed with no word. This one then raises.
    write_atomically(written.with_name("room"), bytes(_ROOM_TO_WRITE))
    for file in filter(Path.is_file, files_of(written)):
        target = folder / file.relative_to(written)
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            copy_file(file, target, _PRIVATE)


def _end_log(log: Path, last_lines: str) -> None:
    """Only the end of a long log is kept."""
    with log.open("r+b") as stream:
        stream.seek(max(log.stat().st_size - _LONGEST_LOG, 0))
        content = stream.read() + last_lines.encode(errors="replace")
        stream.seek(0)
        stream.write(content)
        stream.truncate()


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
