"""What a replay finds."""

from typing import NamedTuple

PERMISSION_DENIED = "permission_denied"
CAPTURE_STOPPED = "capture_stopped"
SPEAKER_CORRECTION = "speaker_correction"
DELETE_AUDIO = "delete_audio"
SHARE_PRIVACY_STATE = "share_privacy_state"


class Breach(NamedTuple):
    position: int
    """The event's place in the log, from 0."""
    rule: str
    message: str
    flows: tuple[str, ...] = ()
    """The QA flows that it fails."""
