# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

LiveMessageType: TypeAlias = Literal["ready", "partial", "final", "end_of_turn", "audio", "stop_audio", "note"]
"""
`ready` starts the audio and the clock. A `partial` replaces the last partial. A `final` fixes a stretch and clears the partial. `end_of_turn` says that the speaker of the last words has finished. `audio` is the product's own speech, played in order as it arrives, and `stop_audio` drops what has not been played. A `note` holds notes.
"""


class LiveMessage(TypedDict):
    """
    What a product sends in `mtp`'s live protocol, while it gets 16 kHz mono 16-bit PCM: a line of a command's output, or a text frame. Other types and members are ignored.
    """

    type: LiveMessageType
    """
    What the message is.
    """
    text: NotRequired[str]
    """
    Needed by `partial`, `final` and `note`.
    """
    speaker: NotRequired[str | int | None]
    """
    Who spoke the text.
    """
    start: NotRequired[float | None]
    """
    Where a final's text begins, in seconds of audio. It is scored, and no latency rests on it.
    """
    end: NotRequired[float | None]
    """
    Where it ends.
    """
    id: NotRequired[str | int | None]
    """
    A later final with the same id revises this one.
    """
    pcm: NotRequired[str]
    """
    Needed by `audio`: 16 kHz mono 16-bit PCM, in base64.
    """
