"""A system that is a Python function."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mtp_core.audio.systems.interface import Transcription, TranscriptionJob
from mtp_core.base.errors import MtpError
from mtp_core.runner.function import SHARES_THE_PROCESS, call_timed, function_digest
from mtp_core.runner.jobs import SystemFailed
from mtp_core.transcripts.reading import TranscriptSource, as_transcript
from mtp_core.transcripts.writers import write_transcript

Transcriber = Callable[[Path], TranscriptSource]
"""Takes the audio file. A string that it returns is the transcript's text, in any format; a `Path` is its file."""


@dataclass(frozen=True)
class Function:
    function: Transcriber
    digest: str
    why_unmeasured = SHARES_THE_PROCESS

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        answer, wall_seconds = call_timed(self.function, job.audio, job.timeout_s)
        return Transcription(output=_save(answer, job.folder), wall_seconds=wall_seconds)


def wrap_function(function: Transcriber) -> Function:
    return Function(function, function_digest(function))


def _save(answer: TranscriptSource | None, folder: Path) -> Path:
    if answer is None:
        raise SystemFailed("unreadable output: it returned None")
    if isinstance(answer, str):
        answer = answer.encode(errors="replace")
    if isinstance(answer, bytes):
        file = folder / "transcript.txt"
        file.write_bytes(answer)
        return file
    try:
        transcript = as_transcript(answer)
    except (MtpError, OSError) as error:
        raise SystemFailed("unreadable output: it returned no transcript", str(error)) from None
    (file,) = write_transcript(transcript, folder / "transcript.parquet")
    return file
