"""How a vendor's file describes its batch API: as a generator that yields calls, and is sent their replies."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import quote

from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.interface import Settings
from mtp_core.vendors.members import text_at


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    """Under the base URL."""
    query: dict[str, str] = field(default_factory=dict)
    json: JsonObject | None = None
    form: dict[str, str] = field(default_factory=dict)
    audio_field: str | None = None
    """The form's field for the audio."""
    audio_is_body: bool = False
    is_poll: bool = False
    """Whether to wait a little first."""


Calls = Generator[Call, JsonObject, None]
"""The last reply is the transcript. A reply that is no success is thrown into the generator, as `Rejected`."""


class Rejected(Exception):
    """The server answered with an error. The message has its own words."""

    def __init__(self, status: int, text: str, retry_after_s: float | None = None) -> None:
        super().__init__(text)
        self.status, self.retry_after_s = status, retry_after_s


class JobFailed(Exception):
    """The server took the job, and then gave it up. The message has its own words."""


class BatchApi(ABC):
    """One system's use of an API, over all its items."""

    url: ClassVar[str]
    first_path: ClassVar[str]
    """Of the first call. Users may give it as part of the address."""
    most_bytes: int
    most_seconds: float = math.inf

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def calls(self) -> Calls:
        """Transcribe one file."""


def job_id(reply: JsonObject) -> str:
    """As one step of a path."""
    return quote(text_at(reply, "id"), safe="")
