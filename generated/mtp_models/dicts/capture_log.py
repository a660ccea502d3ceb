# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Text

CaptureItem: TypeAlias = Literal["audio", "transcript"]
"""
What a product keeps of a meeting.
"""


CaptureEventName: TypeAlias = Literal[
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
]
"""
The events of a capture log.
"""


class CaptureEvent(TypedDict):
    """
    One line of the log.
    """

    event: CaptureEventName
    """
    What happened. `capture_started` also ends a pause.
    """
    meeting: NotRequired[Text]
    """
    The meeting's id. Each meeting has its own state. Every event has one, or none has.
    """
    at: NotRequired[str]
    """
    When it happened, in ISO 8601; UTC if it has no zone. Times never run backwards.
    """
    retain_audio: NotRequired[bool]
    """
    Needed by `consent_disclosed`: whether people were told that the audio is kept.
    """
    retain_transcript: NotRequired[bool]
    """
    Needed by `consent_disclosed`: whether people were told that the transcript is kept.
    """
    item: NotRequired[CaptureItem]
    """
    Needed by `shared`, `exported` and `made_private`: what the event is about.
    """
    by: NotRequired[Literal["user", "product"]]
    """
    Who shared or exported it. By default, the product.
    """
