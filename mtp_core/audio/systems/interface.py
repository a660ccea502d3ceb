"""What the runner needs of a system that transcribes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mtp_core.runner.jobs import POLL_S as POLL_S
from mtp_core.runner.jobs import STDERR_NAME as STDERR_NAME
from mtp_core.runner.jobs import Job, Outcome
from mtp_core.runner.jobs import SystemFailed as SystemFailed
from mtp_core.runner.jobs import digest_of as digest_of
from mtp_core.runner.jobs import last_words as last_words
from mtp_core.runner.jobs import timed_out as timed_out

Transcription = Outcome


@dataclass(frozen=True, kw_only=True)
class TranscriptionJob(Job):
    audio: Path
    """A copy, alone in its folder, so that the system can neither read the suite nor change it."""


class System(Protocol):
    @property
    def digest(self) -> str:
        """Changes when the system does, so that a run never resumes from another system's outputs."""

    @property
    def why_unmeasured(self) -> str | None:
        """Why some of its resources cannot be measured."""

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        """Raises SystemFailed."""
