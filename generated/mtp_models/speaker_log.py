# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document

from .common import Ratio, Text

SpeakerEventName = TypeAliasType(
    "SpeakerEventName", Literal["enrolled", "recognized", "unknown_created", "corrected", "merged", "split", "deleted"]
)
"""
The events of a speaker log.
"""


RecognitionSignal = TypeAliasType(
    "RecognitionSignal",
    Literal[
        "platform_label",
        "calendar_attendee",
        "self_introduction",
        "user_correction",
        "voice_profile_match",
        "recurring_meeting_memory",
        "same_first_name_ambiguity",
        "borrowed_device_guardrail",
        "face_match",
    ],
)
"""
What a recognition rests on, or what casts doubt on it.
"""


class SpeakerEvent(Document):
    """
    One line of the log.
    """

    event: SpeakerEventName
    """
    What happened.
    """
    at: str | None = None
    """
    When it happened, in ISO 8601; UTC if it has no zone. Times never run backwards.
    """
    profile: Text | None = None
    """
    The voice profile's id. Needed by every event but `recognized` and `corrected`; a voice match needs it too.
    """
    into: Text | None = None
    """
    Needed by `merged`: the profile that remains. Needed by `split`: the profile that is taken out.
    """
    meeting: Text | None = None
    """
    The meeting within which `speaker` is unique.
    """
    speaker: Text | None = None
    """
    Needed by `recognized` and `corrected`: the id of a voice in the meeting.
    """
    name: Text | None = None
    """
    Needed by `enrolled` and `corrected`. For `recognized`, the name that is shown; by default the profile's.
    """
    consent: bool | None = None
    """
    Needed by `enrolled`: whether the person agreed to it.
    """
    confirmed: bool | None = None
    """
    Needed by `recognized`: true if the name is shown as a fact, false if it is a suggestion.
    """
    confidence: Ratio | None = None
    """
    Needed by `recognized`: how sure the product is.
    """
    signals: Annotated[list[RecognitionSignal] | None, Field(min_length=1)] = None
    """
    Needed by `recognized`: what bears on the name.
    """
