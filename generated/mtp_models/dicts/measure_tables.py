# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict


class PacketRow(TypedDict):
    """
    One packet before or after the bottleneck queue.
    """

    time: float
    """
    Seconds since 1970.
    """
    src: NotRequired[str]
    """
    The sender's address.
    """
    dst: NotRequired[str]
    """
    The receiver's address.
    """
    src_port: NotRequired[int]
    """
    The sender's port.
    """
    dst_port: NotRequired[int]
    """
    The receiver's port.
    """
    protocol: NotRequired[int]
    """
    The IP protocol's number; 17 is UDP.
    """
    size: int
    """
    Bytes.
    """
    rtp_ssrc: NotRequired[int]
    """
    The RTP stream; empty unless the packet is RTP.
    """
    rtp_seq: NotRequired[int]
    """
    The RTP sequence number.
    """
    rtp_ts: NotRequired[int]
    """
    The RTP timestamp.
    """


class VideoRow(TypedDict):
    """
    One captured video frame.
    """

    timestamp: NotRequired[float]
    """
    When it was captured, in milliseconds.
    """
    qr_code_data: NotRequired[str]
    """
    Which sent frame it shows; empty if that is unreadable.
    """
    latency: NotRequired[float]
    """
    From sending to receiving, in milliseconds.
    """
    time_received: NotRequired[str]
    """
    When it arrived. A number on the packets' clock, in any unit from seconds to nanoseconds, places the video among the packets. Anything else is ignored.
    """
    ssim_score: NotRequired[float]
    """
    Its SSIM.
    """
    psnr_score: NotRequired[float]
    """
    Its PSNR in dB, or `inf`.
    """
    vif_score: NotRequired[float]
    """
    Its VIF.
    """
    vmaf_score: NotRequired[float]
    """
    Its VMAF.
    """


class AvaRow(TypedDict):
    """
    One face in one frame, as AVA-ActiveSpeaker has it. With no header, the columns are in this order.
    """

    video_id: NotRequired[str]
    """
    The video.
    """
    frame_timestamp: float
    """
    Seconds from its start.
    """
    entity_box_x1: float
    """
    The left of the face, from 0 to 1.
    """
    entity_box_y1: float
    """
    The top of the face, from 0 to 1.
    """
    entity_box_x2: float
    """
    The right of the face, from 0 to 1.
    """
    entity_box_y2: float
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
    score: NotRequired[float]
    """
    In a prediction: higher is more likely.
    """


class FrameRow(TypedDict):
    """
    One frame of one video stream, as it was labelled or predicted.
    """

    stream: str
    """
    The stream.
    """
    time: float
    """
    Seconds from its start.
    """
    face_count: NotRequired[int]
    """
    The faces in view.
    """
    speaker: NotRequired[str]
    """
    The track of the face that speaks, or `off_screen`. Empty or `none` is silence.
    """
    room_feed: NotRequired[bool]
    """
    Whether the stream shows a room.
    """
    visual_speaker: NotRequired[str]
    """
    In a prediction: `speaker` by the picture alone.
    """
    acoustic_speaker: NotRequired[str]
    """
    In a prediction: `speaker` by the sound alone.
    """


class EventRow(TypedDict):
    """
    One timestamped event.
    """

    session: NotRequired[str]
    """
    The call. Events pair only within one.
    """
    id: NotRequired[str]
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
    time_ms: NotRequired[float]
    """
    When, in milliseconds. One of the three times is needed.
    """
    time_s: NotRequired[float]
    """
    When, in seconds.
    """
    at: NotRequired[str]
    """
    When, in ISO 8601.
    """
    duration_ms: NotRequired[float]
    """
    Of `audio`, the length that was due; of `dropout`, the length that was lost.
    """


class TrialRow(TypedDict):
    """
    One comparison of a voice with a profile.
    """

    label: Literal["genuine", "target", "true", "1", "impostor", "imposter", "nontarget", "false", "0"]
    """
    Whether the voice is that of the profile.
    """
    score: float
    """
    Higher is more alike.
    """


class MeasureTables(TypedDict):
    """
    The rows of the tables that `mtp qoe` and `mtp measure` read. A column is a member. Headings and listed values may be in any case.
    """

    packets: NotRequired[list[PacketRow]]
    """
    A table of packets rows.
    """
    video: NotRequired[list[VideoRow]]
    """
    A table of video rows.
    """
    ava: NotRequired[list[AvaRow]]
    """
    A table of ava rows.
    """
    frames: NotRequired[list[FrameRow]]
    """
    A table of frames rows.
    """
    events: NotRequired[list[EventRow]]
    """
    A table of events rows.
    """
    trials: NotRequired[list[TrialRow]]
    """
    A table of trials rows.
    """
