"""How a vendor's file describes its live protocol."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from mtp_core.base.json_values import JsonObject

Message = JsonObject
"""A message of mtp's protocol. A vendor's text may also have `words`, `order`, `channel`, `forced` and `estimated`."""


class BadMessage(ValueError):
    """A message of a known type lacks a member, or has one of the wrong type."""


@dataclass(frozen=True)
class Settings:
    """What the user chose."""

    model: str = ""
    language: str | None = None


class Stream(ABC):
    """One connection in a live protocol.

    A runner sends `opening()`, waits for `ready` if `waits_for_ready`, sends each `audio()`, sends `ending()`, and
    reads on until `is_finished` or the close. All that comes goes to `decode`, whose answers depend only on what came
    before, so a saved stream decodes as it did live.
    """

    url: str = ""
    rate: ClassVar[int] = 16_000
    """Of the audio, which is mono 16-bit PCM."""
    waits_for_ready: ClassVar[bool] = True
    server_closes: ClassVar[bool] = True
    """Whether the server closes the connection after its last message. If not, the client does, once `is_finished`."""
    shortest_audio_ms: ClassVar[int] = 0
    """`audio` pads a shorter chunk with silence."""

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.is_finished = False
        """Whether the server has said all that it will."""
        self.acknowledged_chunks: int | None = None
        """None in a protocol without acknowledgements."""
        self.restarts = 0
        """How often a saved stream goes on with another connection, whose times and speakers start again."""

    @classmethod
    def recognises(cls, message: JsonObject) -> bool:
        """Whether a saved message can only be of this protocol."""
        return False

    @property
    def is_cut_short(self) -> bool:
        """Whether the messages so far show that more was to come."""
        return False

    def query(self) -> dict[str, str]:
        return {}

    def headers(self) -> dict[str, str]:
        """Other than the key's."""
        return {}

    def opening(self) -> list[str]:
        return []

    def audio(self, pcm: bytes) -> bytes | str:
        """The frame for a chunk: binary or text."""
        return pcm.ljust(self.shortest_audio_ms * self.rate // 1000 * 2, b"\0")

    @abstractmethod
    def ending(self) -> list[str]:
        """What follows the audio."""

    def decode(self, received: str | bytes | JsonObject) -> list[Message]:
        """What one frame says, in mtp's protocol. Its messages are one update of the captions.

        An unknown message says nothing. A failure is `{"type": "error", "text": ..., "refused": ...}`, where the text
        has the server's own words, and `refused` tells that it will not take the key.

        Raises:
            BadMessage: The frame is no JSON object, or is damaged.
        """
        if not isinstance(received, dict):
            try:
                received = json.loads(received)
            except (ValueError, RecursionError):
                raise BadMessage("the message is not JSON") from None
        if not isinstance(received, dict):
            raise BadMessage("the message is not a JSON object")
        return self._decode(received)

    def shareable(self, frame: str, messages: list[Message]) -> str | None:
        """What a log that is shared may keep of a frame and its messages. An error may say anything."""
        return None if any(message["type"] == "error" for message in messages) else frame

    @abstractmethod
    def _decode(self, message: JsonObject) -> list[Message]: ...


def error(text: object, *, refused: bool = False) -> Message:
    return {"type": "error", "text": str(text), "refused": refused}


def present(**members: Any) -> JsonObject:
    return {name: value for name, value in members.items() if value is not None}


def spoken(kind: str, text: str, words: list[JsonObject], **others: Any) -> Message:
    """A partial or a final, with the extent and the first speaker of its words."""
    starts = [word["start"] for word in words if "start" in word]
    ends = [word["end"] for word in words if "end" in word]
    speaker = next((word["speaker"] for word in words if "speaker" in word), None)
    found = present(speaker=speaker, start=min(starts, default=None), end=max(ends, default=None), words=words or None)
    return {"type": kind, "text": text, **found, **present(**others)}
