# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, is_absent

from .common import Text

CaptureItem = TypeAliasType("CaptureItem", Literal["audio", "transcript"])
"""
What a product keeps of a meeting.
"""


CaptureEventName = TypeAliasType(
    "CaptureEventName",
    Literal[
        "permission_asked",
        "permission_granted",
        "permission_denied",
        "permission_revoked",
        "consent_disclosed",
        "capture_started",
        "capture_paused",
        "capture_stopped",
        "bot_removed",
        "audio_received",
        "audio_deleted",
        "transcript_deleted",
        "shared",
        "exported",
        "made_private",
    ],
)
"""
The events of a capture log.
"""


class CaptureEvent(Document):
    """
    One line of the log.
    """

    event: CaptureEventName
    """
    What happened. `capture_started` also ends a pause.
    """
    meeting: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The meeting's id. Each meeting has its own state. Every event has one, or none has.
    """
    at: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    When it happened, in ISO 8601; UTC if it has no zone. Times never run backwards.
    """
    retain_audio: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `consent_disclosed`: whether people were told that the audio is kept.
    """
    retain_transcript: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `consent_disclosed`: whether people were told that the transcript is kept.
    """
    item: Annotated[CaptureItem | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `shared`, `exported` and `made_private`: what the event is about.
    """
    by: Annotated[Literal["user", "product"] | None, Field(exclude_if=is_absent)] = None
    """
    Who shared or exported it. By default, the product.
    """
