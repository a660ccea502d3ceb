# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent


class PacketRow(Document):
    """
    One packet before or after the bottleneck queue.
    """

    time: int | float
    """
    Seconds since 1970.
    """
    src: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The sender's address.
    """
    dst: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The receiver's address.
    """
    src_port: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The sender's port.
    """
    dst_port: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The receiver's port.
    """
    protocol: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The IP protocol's number; 17 is UDP.
    """
    size: int
    """
    Bytes.
    """
    rtp_ssrc: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The RTP stream; empty unless the packet is RTP.
    """
    rtp_seq: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The RTP sequence number.
    """
    rtp_ts: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The RTP timestamp.
    """


class VideoRow(Document):
    """
    One captured video frame.
    """

    timestamp: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    When it was captured, in milliseconds.
    """
    qr_code_data: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Which sent frame it shows; empty if that is unreadable.
    """
    latency: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    From sending to receiving, in milliseconds.
    """
    time_received: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    When it arrived. A number on the packets' clock, in any unit from seconds to nanoseconds, places the video among the packets. Anything else is ignored.
    """
    ssim_score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Its SSIM.
    """
    psnr_score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Its PSNR in dB, or `inf`.
    """
    vif_score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Its VIF.
    """
    vmaf_score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Its VMAF.
    """


class AvaRow(Document):
    """
    One face in one frame, as AVA-ActiveSpeaker has it. With no header, the columns are in this order.
    """

    video_id: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
    score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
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
    face_count: Annotated[int | None, Field(exclude_if=is_absent)] = None
    """
    The faces in view.
    """
    speaker: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The track of the face that speaks, or `off_screen`. Empty or `none` is silence.
    """
    room_feed: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether the stream shows a room.
    """
    visual_speaker: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    In a prediction: `speaker` by the picture alone.
    """
    acoustic_speaker: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    In a prediction: `speaker` by the sound alone.
    """


class EventRow(Document):
    """
    One timestamped event.
    """

    session: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The call. Events pair only within one.
    """
    id: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
    time_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    When, in milliseconds. One of the three times is needed.
    """
    time_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    When, in seconds.
    """
    at: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    When, in ISO 8601.
    """
    duration_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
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

    packets: Annotated[list[PacketRow] | None, Field(exclude_if=is_absent)] = None
    """
    A table of packets rows.
    """
    video: Annotated[list[VideoRow] | None, Field(exclude_if=is_absent)] = None
    """
    A table of video rows.
    """
    ava: Annotated[list[AvaRow] | None, Field(exclude_if=is_absent)] = None
    """
    A table of ava rows.
    """
    frames: Annotated[list[FrameRow] | None, Field(exclude_if=is_absent)] = None
    """
    A table of frames rows.
    """
    events: Annotated[list[EventRow] | None, Field(exclude_if=is_absent)] = None
    """
    A table of events rows.
    """
    trials: Annotated[list[TrialRow] | None, Field(exclude_if=is_absent)] = None
    """
    A table of trials rows.
    """
