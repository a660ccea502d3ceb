"""What the paced loop needs of a product, whatever its kind."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from mtp_core.audio.live.relay import Relay
from mtp_core.runner.jobs import Job
from mtp_core.vendors.interface import Stream

LONGEST_MESSAGE = 16 * 2**20


@dataclass(frozen=True, kw_only=True)
class Ending:
    """How a connection ended."""

    fault: str | None = None
    """In mtp's words. None if it ended as its protocol says."""
    detail: str = ""
    """In the product's words, for the private log."""
    code: int | None = None
    was_reached: bool = True
    may_retry: bool = False
    retry_after_s: float = 0
    cpu_seconds: float | None = None
    peak_memory_mb: float | None = None


class NotConnected(Exception):
    def __init__(self, ending: Ending) -> None:
        self.ending = ending


class Connection(Protocol):
    async def send(self, frame: bytes | str) -> None:
        """It never waits for the product, since the relay takes all. After the connection's end, it does nothing."""

    async def receive(self) -> bytes | str | None:
        """The next message, or None at the end."""

    async def end_audio(self, frames: list[str]) -> None:
        """Tell the product that no more comes. `frames` are its protocol's words for that."""

    async def close(self) -> None:
        """End the connection from this side."""

    async def ending(self) -> Ending:
        """Once `receive` has given None."""

    def process_id(self) -> int | None:
        """Of the process that does the product's work on this machine, if it can be found."""


class Product(Protocol):
    @property
    def digest(self) -> str: ...

    @property
    def protocol(self) -> str:
        """The name by which a log is decoded."""

    @property
    def host(self) -> str | None:
        """Where the audio goes over TCP. None for a command or a function."""

    @property
    def is_local(self) -> bool: ...

    @property
    def secrets(self) -> list[str]:
        """What it may repeat, and no log may hold."""

    @property
    def key_advice(self) -> str:
        """What to tell the user if it refuses its key."""

    @property
    def why_unmeasured(self) -> str: ...

    def new_stream(self) -> Stream: ...

    def connect(self, relay: Relay, job: Job) -> AbstractAsyncContextManager[Connection]:
        """Raises NotConnected."""
