# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import NonNegative, Sha256

LiveEvent: TypeAlias = Literal[
    "begin",
    "connecting",
    "connected",
    "audio_started",
    "message",
    "sent",
    "undelivered",
    "impaired",
    "audio_ended",
    "closed",
    "end",
]
"""
A log runs from `begin` to `end`. Each try at a connection, or start of a command, runs from `connecting` to `closed`, and has `connected` once the product is ready; a later try is a retry. `audio_started` is time 0 of the audio, and `audio_ended` is when the product was told that no more comes. A `message` is one that the product sent; its errors are only in the private log. `sent` tells of chunks of audio, `undelivered` of audio that the product never took, and `impaired` of the relay.
"""


class LiveLog(TypedDict):
    """
    One line of `live.jsonl`, which `mtp run --live` writes for each item and system as the audio plays. Every live number is computed from this log and the reference.
    """

    event: LiveEvent
    """
    What happened.
    """
    at: NonNegative
    """
    When, in seconds since the log began, on one monotonic clock.
    """
    kind: NotRequired[Literal["mtp.live_log.v1"]]
    """
    Needed by `begin`: names this format.
    """
    protocol: NotRequired[str]
    """
    Needed by `begin`: what the messages speak, `mtp` or a vendor's name.
    """
    audio_sha256: NotRequired[Sha256]
    """
    Needed by `begin`: of the item's audio.
    """
    audio_seconds: NotRequired[NonNegative]
    """
    Needed by `begin`: the audio's length, without the silence that follows it.
    """
    network: NotRequired[str]
    """
    In `begin`: the relay's condition, such as `delay:150+stall:4`.
    """
    catch_up: NotRequired[Literal["burst", "paced", "drop"]]
    """
    In `begin`: what is done with audio that had to wait. It is sent at once, or at the pace of speech, or dropped.
    """
    compression: NotRequired[bool]
    """
    In `connected`: whether the messages are compressed on the wire.
    """
    text: NotRequired[str]
    """
    In `message`: a vendor's frame as it came, or the members that `mtp`'s protocol defines, with keys hidden. Absent if the message breaks its protocol.
    """
    late_ms: NotRequired[list[float]]
    """
    Needed by `sent`: for each chunk since the last such line, how long after its deadline `mtp` had it ready. Waiting for the product or the network is no part of this.
    """
    start: NotRequired[NonNegative]
    """
    Needed by `undelivered`: where the stretch begins, in seconds of audio.
    """
    end: NotRequired[NonNegative]
    """
    Needed by `undelivered`: where it ends.
    """
    impairment: NotRequired[Literal["stall", "reset"]]
    """
    Needed by `impaired`: what the relay did.
    """
    seconds: NotRequired[NonNegative]
    """
    In `impaired`: how long a stall lasts from now.
    """
    clean: NotRequired[bool]
    """
    Needed by `closed`: whether the connection ended as its protocol says, after all the audio. A command must exit with 0.
    """
    code: NotRequired[int | None]
    """
    In `closed`: the WebSocket's close code, the HTTP status or the exit code.
    """
    reason: NotRequired[str]
    """
    In `closed`: what went wrong, in `mtp`'s words.
    """
    payload_bytes_sent: NotRequired[int]
    """
    Needed by `closed`: the audio and messages that this connection took.
    """
    payload_bytes_received: NotRequired[int]
    """
    Needed by `closed`: the messages that it gave.
    """
    network_bytes_sent: NotRequired[int]
    """
    In `closed`: all that went to the product over TCP, if it was counted.
    """
    network_bytes_received: NotRequired[int]
    """
    In `closed`: all that came from it.
    """
    failure: NotRequired[str | None]
    """
    In `end`: why the item failed, if it did.
    """
