"""A system that is a Python function."""

import inspect
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path

from mtp_core.audio.systems.interface import (
    POLL_S,
    SystemFailed,
    Transcription,
    TranscriptionJob,
    digest_of,
    timed_out,
)
from mtp_core.base.errors import MtpError
from mtp_core.transcripts.reading import TranscriptSource, as_transcript
from mtp_core.transcripts.writers import write_transcript

Transcriber = Callable[[Path], TranscriptSource]
"""Takes the audio file. A string that it returns is the transcript's text, in any format; a `Path` is its file."""


@dataclass(frozen=True)
class Function:
    function: Transcriber
    digest: str
    why_unmeasured = "a function shares its process with mtp, so its CPU time and memory cannot be told apart"

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        answer: Future[TranscriptSource] = Future()
        start = time.perf_counter()
        # A thread cannot be killed, so one that is too slow is left behind, and does not hold up the exit.
        threading.Thread(target=self._call, args=(job.audio, answer), daemon=True).start()
        while not wait([answer], POLL_S).done:
            if job.timeout_s and time.perf_counter() - start > job.timeout_s:
                raise timed_out(job.timeout_s)
        wall_seconds = time.perf_counter() - start
        if error := answer.exception():
            raise SystemFailed(f"crash: it raised {type(error).__name__}", "".join(traceback.format_exception(error)))
        return Transcription(output=_save(answer.result(), job.folder), wall_seconds=wall_seconds)

    def _call(self, audio: Path, answer: Future[TranscriptSource]) -> None:
        try:
            answer.set_result(self.function(audio))
        except BaseException as error:  # Even `sys.exit` in a product must not end the run.
            answer.set_exception(error)


def wrap_function(function: Transcriber) -> Function:
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = ""
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return Function(function, digest_of("function", name, source))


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
