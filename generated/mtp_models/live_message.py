# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import DocumentWithNulls, is_absent

LiveMessageType = TypeAliasType(
    "LiveMessageType", Literal["ready", "partial", "final", "end_of_turn", "audio", "stop_audio", "note"]
)
"""
`ready` starts the audio and the clock. A `partial` replaces the last partial. A `final` fixes a stretch and clears the partial. `end_of_turn` says that the speaker of the last words has finished. `audio` is the product's own speech, played in order as it arrives, and `stop_audio` drops what has not been played. A `note` holds notes.
"""


class LiveMessage(DocumentWithNulls):
    """
    What a product sends in `mtp`'s live protocol, while it gets 16 kHz mono 16-bit PCM: a line of a command's output, or a text frame. Other types and members are ignored.
    """

    type: LiveMessageType
    """
    What the message is.
    """
    text: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `partial`, `final` and `note`.
    """
    speaker: str | int | None = None
    """
    Who spoke the text.
    """
    start: float | None = None
    """
    Where a final's text begins, in seconds of audio. It is scored, and no latency rests on it.
    """
    end: float | None = None
    """
    Where it ends.
    """
    id: str | int | None = None
    """
    A later final with the same id revises this one.
    """
    pcm: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `audio`: 16 kHz mono 16-bit PCM, in base64.
    """
