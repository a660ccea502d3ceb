# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Ratio, Text

SpeakerEventName: TypeAlias = Literal[
    "enrolled", "recognized", "unknown_created", "corrected", "merged", "split", "deleted"
]
"""
The events of a speaker log.
"""


RecognitionSignal: TypeAlias = Literal[
    "platform_label",
    "calendar_attendee",
    "self_introduction",
    "user_correction",
    "voice_profile_match",
    "recurring_meeting_memory",
    "same_first_name_ambiguity",
    "borrowed_device_guardrail",
    "face_match",
]
"""
What a recognition rests on, or what casts doubt on it.
"""


class SpeakerEvent(TypedDict):
    """
    One line of the log.
    """

    event: SpeakerEventName
    """
    What happened.
    """
    at: NotRequired[str]
    """
    When it happened, in ISO 8601; UTC if it has no zone. Times never run backwards.
    """
    profile: NotRequired[Text]
    """
    The voice profile's id. Needed by every event but `recognized` and `corrected`; a voice match needs it too.
    """
    into: NotRequired[Text]
    """
    Needed by `merged`: the profile that remains. Needed by `split`: the profile that is taken out.
    """
    meeting: NotRequired[Text]
    """
    The meeting within which `speaker` is unique.
    """
    speaker: NotRequired[Text]
    """
    Needed by `recognized` and `corrected`: the id of a voice in the meeting.
    """
    name: NotRequired[Text]
    """
    Needed by `enrolled` and `corrected`. For `recognized`, the name that is shown; by default the profile's.
    """
    consent: NotRequired[bool]
    """
    Needed by `enrolled`: whether the person agreed to it.
    """
    confirmed: NotRequired[bool]
    """
    Needed by `recognized`: true if the name is shown as a fact, false if it is a suggestion.
    """
    confidence: NotRequired[Ratio]
    """
    Needed by `recognized`: how sure the product is.
    """
    signals: NotRequired[list[RecognitionSignal]]
    """
    Needed by `recognized`: what bears on the name.
    """
