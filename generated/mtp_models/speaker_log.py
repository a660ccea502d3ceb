# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, is_absent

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
    at: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    When it happened, in ISO 8601; UTC if it has no zone. Times never run backwards.
    """
    profile: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The voice profile's id. Needed by every event but `recognized` and `corrected`; a voice match needs it too.
    """
    into: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `merged`: the profile that remains. Needed by `split`: the profile that is taken out.
    """
    meeting: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The meeting within which `speaker` is unique.
    """
    speaker: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `recognized` and `corrected`: the id of a voice in the meeting.
    """
    name: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `enrolled` and `corrected`. For `recognized`, the name that is shown; by default the profile's.
    """
    consent: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `enrolled`: whether the person agreed to it.
    """
    confirmed: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `recognized`: true if the name is shown as a fact, false if it is a suggestion.
    """
    confidence: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `recognized`: how sure the product is.
    """
    signals: Annotated[list[RecognitionSignal] | None, Field(exclude_if=is_absent)] = None
    """
    Needed by `recognized`: what bears on the name.
    """
