# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import NonNegative, Sha256


class RunAttempt(Document):
    """
    What became of one item in one system.
    """

    kind: Literal["mtp.run_attempt.v1"]
    """
    Names this format.
    """
    system_digest: Sha256
    """
    A digest of the command, model or function. The command itself may hold a secret, and is not kept.
    """
    audio_sha256: Sha256
    """
    Of the audio that the system got.
    """
    audio_seconds: NonNegative
    """
    The audio's length.
    """
    transcript: str | None
    """
    The path of the output that was scored, from the run's folder; null after a failure.
    """
    transcript_sha256: str | None
    """
    Of that output; null after a failure.
    """
    failure: str | None
    """
    What went wrong, or null. The system's own words stay in the private log.
    """
    wall_seconds: float | None
    """
    The time on the clock; null if it was not measured.
    """
    cpu_seconds: float | None
    """
    User and system time of the process tree; null if it was not measured.
    """
    peak_memory_mb: float | None
    """
    The most resident memory of the process tree; null if it was not measured.
    """
    ran_alone: bool
    """
    Whether no other item of the run could be running.
    """
    live_log: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    In a live run: the path of its log, from the run's folder.
    """
    live_log_sha256: Annotated[Sha256 | None, Field(exclude_if=is_absent)] = None
    """
    Of that log.
    """
