"""One piece of work for a system, and how it ends."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import printable

STDERR_NAME = "stderr.txt"
"""The private log of an attempt."""
POLL_S = 0.1
"""How often a wait looks for an interruption."""
UNREACHED = "crash: nothing answered at its address"

_TAIL_BYTES = 4096
_LONGEST_LAST_LINE = 200


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that a system is told. The reference is no part of it."""

    item_id: str
    folder: Path
    """An empty folder for all that the system writes. It is not in the run, which holds the references."""
    log: Path
    """The private log, which exists and is empty."""
    timeout_s: float | None
    stop: Event | None
    """Is set when the run is interrupted. An executor's workers have none."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    output: Path
    """The system's answer, or a folder that holds it."""
    wall_seconds: float | None = None
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None


class SystemFailed(Exception):
    """The system gave no answer for this input.

    The message is in mtp's words, and is saved and shared. `detail` has the system's own words, which may hold a
    secret, so it goes only to the terminal and the private log.
    """

    def __init__(self, message: str, detail: str = "", *, exit_code: int | None = None) -> None:
        super().__init__(message)
        self.exit_code = exit_code
        self.detail = detail


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def check_timeout(timeout_s: float | None) -> None:
    if timeout_s is not None and not 0 < timeout_s < math.inf:
        raise UsageError(f"the timeout must be a number of seconds above 0, not {timeout_s:g}")


def timed_out(timeout_s: float | None) -> SystemFailed:
    return SystemFailed(f"timeout: it did not finish within {timeout_s:g} s")


def last_words(log: Path) -> str:
    """The log's last line, for the terminal alone."""
    with log.open("rb") as stream:
        stream.seek(max(log.stat().st_size - _TAIL_BYTES, 0))
        lines = stream.read().decode(errors="replace").strip().splitlines()
    if not lines:
        return ""
    return printable(lines[-1].strip()[:_LONGEST_LAST_LINE])
