# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document


class PacketRow(Document):
    """
    One packet before or after the bottleneck queue.
    """

    time: int | float
    """
    Seconds since 1970.
    """
    src: str | None = None
    """
    The sender's address.
    """
    dst: str | None = None
    """
    The receiver's address.
    """
    src_port: int | None = None
    """
    The sender's port.
    """
    dst_port: int | None = None
    """
    The receiver's port.
    """
    protocol: int | None = None
    """
    The IP protocol's number; 17 is UDP.
    """
    size: Annotated[int, Field(ge=0)]
    """
    Bytes.
    """
    rtp_ssrc: int | None = None
    """
    The RTP stream; empty unless the packet is RTP.
    """
    rtp_seq: int | None = None
    """
    The RTP sequence number.
    """
    rtp_ts: int | None = None
    """
    The RTP timestamp.
    """


class VideoRow(Document):
    """
    One captured video frame.
    """

    timestamp: int | float | None = None
    """
    When it was captured, in milliseconds.
    """
    qr_code_data: str | None = None
    """
    Which sent frame it shows; empty if that is unreadable.
    """
    latency: int | float | None = None
    """
    From sending to receiving, in milliseconds.
    """
    time_received: str | None = None
    """
    When it arrived. A number on the packets' clock, in any unit from seconds to nanoseconds, places the video among the packets. Anything else is ignored.
    """
    ssim_score: Annotated[int | float | None, Field(ge=-1.0, le=1.0)] = None
    """
    Its SSIM.
    """
    psnr_score: int | float | None = None
    """
    Its PSNR in dB, or `inf`.
    """
    vif_score: int | float | None = None
    """
    Its VIF.
    """
    vmaf_score: int | float | None = None
    """
    Its VMAF.
    """


class AvaRow(Document):
    """
    One face in one frame, as AVA-ActiveSpeaker has it. With no header, the columns are in this order.
    """

    video_id: str | None = None
    """
    The video.
    """
    frame_timestamp: int | float
    """
    Seconds from its start.
    """
    entity_box_x1: int | float
    """
    The left of the face, from 0 to 1.
    """
    entity_box_y1: int | float
    """
    The top of the face, from 0 to 1.
    """
    entity_box_x2: int | float
    """
    The right of the face, from 0 to 1.
    """
    entity_box_y2: int | float
    """
    The bottom of the face, from 0 to 1.
    """
    label: Literal[
        "speaking_audible", "speaking_and_audible", "speaking_not_audible", "speaking_but_not_audible", "not_speaking"
    ]
    """
    Whether the face speaks audibly. A prediction always says that it does.
    """
    entity_id: str
    """
    The face's track.
    """
    score: int | float | None = None
    """
    In a prediction: higher is more likely.
    """


class FrameRow(Document):
    """
    One frame of one video stream, as it was labelled or predicted.
    """

    stream: str
    """
    The stream.
    """
    time: int | float
    """
    Seconds from its start.
    """
    face_count: Annotated[int | None, Field(ge=0)] = None
    """
    The faces in view.
    """
    speaker: str | None = None
    """
    The track of the face that speaks, or `off_screen`. Empty or `none` is silence.
    """
    room_feed: bool | None = None
    """
    Whether the stream shows a room.
    """
    visual_speaker: str | None = None
    """
    In a prediction: `speaker` by the picture alone.
    """
    acoustic_speaker: str | None = None
    """
    In a prediction: `speaker` by the sound alone.
    """


class EventRow(Document):
    """
    One timestamped event.
    """

    session: str | None = None
    """
    The call. Events pair only within one.
    """
    id: str | None = None
    """
    The turn or request. With it, events pair only within one.
    """
    event: Literal[
        "speech_end",
        "turn_detected",
        "audio_start",
        "barge_in",
        "audio_stop",
        "request",
        "success",
        "failure",
        "retry",
        "final_transcript",
        "meeting_end",
        "first_note",
        "audio",
        "dropout",
    ]
    """
    What happened.
    """
    time_ms: int | float | None = None
    """
    When, in milliseconds. One of the three times is needed.
    """
    time_s: int | float | None = None
    """
    When, in seconds.
    """
    at: str | None = None
    """
    When, in ISO 8601.
    """
    duration_ms: Annotated[int | float | None, Field(ge=0.0)] = None
    """
    Of `audio`, the length that was due; of `dropout`, the length that was lost.
    """


class TrialRow(Document):
    """
    One comparison of a voice with a profile.
    """

    label: Literal["genuine", "target", "true", "1", "impostor", "imposter", "nontarget", "false", "0"]
    """
    Whether the voice is that of the profile.
    """
    score: int | float
    """
    Higher is more alike.
    """


class MeasureTables(Document):
    """
    The rows of the tables that `mtp qoe` and `mtp measure` read. A column is a member. Headings and listed values may be in any case.
    """

    packets: list[PacketRow] | None = None
    """
    A table of packets rows.
    """
    video: list[VideoRow] | None = None
    """
    A table of video rows.
    """
    ava: list[AvaRow] | None = None
    """
    A table of ava rows.
    """
    frames: list[FrameRow] | None = None
    """
    A table of frames rows.
    """
    events: list[EventRow] | None = None
    """
    A table of events rows.
    """
    trials: list[TrialRow] | None = None
    """
    A table of trials rows.
    """
