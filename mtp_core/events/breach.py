"""What a replay finds."""

from typing import Final, NamedTuple

# The five QA flows.
PERMISSION_DENIED: Final = "permission_denied"
CAPTURE_STOPPED: Final = "capture_stopped"
SPEAKER_CORRECTION: Final = "speaker_correction"
DELETE_AUDIO: Final = "delete_audio"
SHARE_PRIVACY_STATE: Final = "share_privacy_state"


class Breach(NamedTuple):
    """An event that breaks a rule."""

    position: int
    """The event's place in the log, from 0."""
    rule: str
    message: str
    flows: tuple[str, ...] = ()
    """The QA flows that it fails."""
