# Written by `make generate` from contracts/. Do not edit.


from typing import Any, Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import NonNegative, Ratio, Text

Timestamp: TypeAlias = str
"""
A date or a time in ISO 8601. Any other string gives a warning.
"""


SoftConfidence: TypeAlias = float
"""
A number that should be from 0 to 1. Any other gives a warning.
"""


NameProvenance: TypeAlias = Literal[
    "platform", "calendar", "self_introduction", "user_correction", "voice_profile", "llm_inference", "unknown"
]
"""
Where a name or an identity came from.
"""


class Consent(TypedDict):
    """
    Consent to the recording.
    """

    state: Literal["unknown", "granted", "denied", "not_required", "redacted"]
    """
    Whether consent was given.
    """
    evidence: NotRequired[str]
    """
    How that is known.
    """
    grantedByEntityId: NotRequired[str]
    """
    Who gave it.
    """
    grantedAt: NotRequired[Timestamp]
    """
    When it was given.
    """


class RetentionPolicy(TypedDict):
    """
    What may be kept, and for whom.
    """

    retainAudio: bool
    """
    Whether audio may be kept.
    """
    retainTranscript: bool
    """
    Whether the transcript may be kept.
    """
    scope: Literal["owner-private", "user-private", "agent-private", "global"]
    """
    Who may see it.
    """
    expiresAt: NotRequired[Timestamp]
    """
    When it must go.
    """


class Media(TypedDict):
    """
    A stored file, addressed by its content.
    """

    id: Text
    """
    Unique within its list.
    """
    url: str
    """
    `/api/media/`, the file's hash (normally SHA-256) and an extension.
    """
    mimeType: Text
    """
    Its media type.
    """
    checksum: NotRequired[str]
    """
    Its hash.
    """
    title: NotRequired[str]
    """
    A name for people.
    """
    durationMs: NotRequired[float]
    """
    Its length in milliseconds.
    """


class SourceStream(TypedDict):
    """
    One audio stream.
    """

    id: Text
    """
    Unique within its list.
    """
    kind: Literal[
        "local_mic",
        "system_audio",
        "tab_audio",
        "bot_participant_audio",
        "mixed_room_mic",
        "recording",
        "imported_corpus_audio",
        "mobile_mic",
        "cloud_agent_audio",
    ]
    """
    Where the sound came from.
    """
    mediaRefId: str
    """
    The file that holds it.
    """
    platformParticipantId: NotRequired[str]
    """
    The tile that it belongs to.
    """
    label: NotRequired[str]
    """
    A name for people.
    """
    channel: NotRequired[float]
    """
    Its channel in the file.
    """


class PlatformParticipant(TypedDict):
    """
    A tile on the platform. One tile can carry several voices.
    """

    id: Text
    """
    Unique within its list.
    """
    displayName: NotRequired[str]
    """
    The name on the tile.
    """
    sessionId: NotRequired[str]
    """
    The platform's id for this attendance.
    """
    tileId: NotRequired[str]
    """
    The platform's id for the tile.
    """
    joinedAtMs: NotRequired[float]
    """
    When it joined, in milliseconds.
    """
    leftAtMs: NotRequired[float]
    """
    When it left, in milliseconds.
    """


class SpeakerName(TypedDict):
    """
    The name shown for a voice.
    """

    displayName: str
    """
    The name.
    """
    provenance: NameProvenance
    """
    Where it came from.
    """
    confidence: Ratio
    """
    How sure the name is.
    """
    evidenceSpanIds: NotRequired[list[str]]
    """
    The spans that show it.
    """


class EntityBinding(TypedDict):
    """
    A link from a voice to a known person. Entity ids point outside the artifact.
    """

    id: Text
    """
    Unique within its list.
    """
    diarizedSpeakerId: str
    """
    The voice.
    """
    entityId: str | None
    """
    The person, or null.
    """
    status: Literal["active", "merged", "split", "deleted", "revoked", "unknown"]
    """
    Its state.
    """
    confidence: Ratio
    """
    How sure the link is.
    """
    provenance: NameProvenance
    """
    Where it came from.
    """
    mergedIntoEntityId: NotRequired[str]
    """
    The person that it was merged into.
    """
    splitFromEntityId: NotRequired[str]
    """
    The person that it was split from.
    """
    deletedAt: NotRequired[Timestamp]
    """
    When it was deleted.
    """


class Word(TypedDict):
    """
    One word with its times.
    """

    text: Text
    """
    The word.
    """
    startMs: NonNegative
    """
    Start of the word, in milliseconds from the start of the recording.
    """
    endMs: float
    """
    End of the word; strictly after its start.
    """
    confidence: NotRequired[SoftConfidence]
    """
    How sure the producer is, from 0 to 1.
    """
    speakerId: NotRequired[str]
    """
    Who said it.
    """
    sourceStreamId: NotRequired[str]
    """
    The stream on which it was heard.
    """


class Correction(TypedDict):
    """
    One change to a span.
    """

    atMs: float
    """
    When it was made, in milliseconds.
    """
    reason: Literal["rename", "merge", "split", "delete", "text_edit"]
    """
    What kind of change.
    """
    correctedByEntityId: NotRequired[str]
    """
    Who made it.
    """
    previousText: NotRequired[str]
    """
    The text before.
    """
    previousSpeakerId: NotRequired[str]
    """
    The speaker before.
    """


class Note(TypedDict):
    """
    A generated note.
    """

    id: Text
    """
    Unique within its list.
    """
    text: str
    """
    Its wording.
    """
    transcriptSpanIds: list[str]
    """
    The spans that it rests on.
    """
    confidence: NotRequired[SoftConfidence]
    """
    How sure the producer is, from 0 to 1.
    """


class Decision(TypedDict):
    """
    A decision that was taken.
    """

    id: Text
    """
    Unique within its list.
    """
    text: str
    """
    Its wording.
    """
    transcriptSpanIds: list[str]
    """
    The spans that it rests on.
    """
    confidence: NotRequired[SoftConfidence]
    """
    How sure the producer is, from 0 to 1.
    """


class ActionItem(TypedDict):
    """
    A task that was agreed.
    """

    id: Text
    """
    Unique within its list.
    """
    text: str
    """
    Its wording.
    """
    transcriptSpanIds: list[str]
    """
    The spans that it rests on.
    """
    confidence: NotRequired[SoftConfidence]
    """
    How sure the producer is, from 0 to 1.
    """
    assigneeEntityId: NotRequired[str]
    """
    Who owns it.
    """
    dueAt: NotRequired[Timestamp]
    """
    When it is due.
    """
    status: NotRequired[Literal["open", "done", "dismissed"]]
    """
    Its state.
    """


class EvidenceArtifact(TypedDict):
    """
    Supporting material.
    """

    id: Text
    """
    Unique within its list.
    """
    kind: Literal["media", "log", "metrics", "screenshot", "video", "benchmark_report"]
    """
    What it is.
    """
    mediaRefId: NotRequired[str]
    """
    The file that holds it.
    """
    transcriptSpanIds: NotRequired[list[str]]
    """
    The spans that it bears on.
    """
    description: NotRequired[str]
    """
    Free text.
    """


class Provenance(TypedDict):
    """
    Where an artifact came from.
    """

    createdAt: NotRequired[Timestamp]
    """
    When it was made.
    """
    generator: NotRequired[str]
    """
    The program that made it.
    """
    benchmarkCorpus: NotRequired[str]
    """
    The corpus that it belongs to.
    """
    syntheticSpeech: NotRequired[bool]
    """
    True if the speech is synthetic.
    """
    license: NotRequired[str]
    """
    The licence of its content.
    """
    citation: NotRequired[str]
    """
    How to credit it.
    """


class Meeting(TypedDict):
    """
    The meeting that was recorded.
    """

    id: Text
    """
    Identifies the meeting.
    """
    platform: Literal["google_meet", "teams", "zoom", "discord", "local", "imported_corpus", "unknown"]
    """
    Where it took place.
    """
    captureMode: Literal["platform_bot", "bot_free_browser", "local_capture", "cloud_agent_capture", "imported_corpus"]
    """
    How it was captured.
    """
    consent: Consent
    """
    Consent to the recording.
    """
    retentionPolicy: RetentionPolicy
    """
    What may be kept.
    """
    title: NotRequired[str]
    """
    Its title.
    """
    nativeMeetingId: NotRequired[str]
    """
    The platform's own id for it.
    """
    startedAt: NotRequired[Timestamp]
    """
    When it began.
    """
    endedAt: NotRequired[Timestamp]
    """
    When it ended.
    """


class DiarizedSpeaker(TypedDict):
    """
    One voice.
    """

    id: Text
    """
    Unique within its list.
    """
    sourceStreamIds: list[str]
    """
    The streams on which it is heard.
    """
    platformParticipantIds: NotRequired[list[str]]
    """
    The tiles that carry it.
    """
    entityBindingId: NotRequired[str]
    """
    Its link to a known person.
    """
    name: NotRequired[SpeakerName]
    """
    Its name, if it has one.
    """
    status: NotRequired[Literal["active", "unknown", "merged", "split", "deleted"]]
    """
    Its state.
    """


class TranscriptSpan(TypedDict):
    """
    A stretch of speech.
    """

    id: Text
    """
    Unique within its list.
    """
    startMs: NonNegative
    """
    Start of the span, in milliseconds from the start of the recording.
    """
    endMs: float
    """
    End of the span; strictly after its start.
    """
    text: str
    """
    What was said.
    """
    words: list[Word]
    """
    The words that have times; may be empty.
    """
    sourceStreamId: str
    """
    The stream on which it was heard.
    """
    speakerId: NotRequired[str]
    """
    Who said it.
    """
    platformParticipantId: NotRequired[str]
    """
    The tile that carried it.
    """
    confidence: NotRequired[SoftConfidence]
    """
    How sure the producer is, from 0 to 1.
    """
    overlap: NotRequired[bool]
    """
    Whether someone else speaks at the same time.
    """
    correctionHistory: NotRequired[list[Correction]]
    """
    Changes made afterwards.
    """
    timing: NotRequired[Any]
    """
    Written by `mtp` when the times are not data: `estimated` for a guessed or adjusted time, `none` when the source has no times. Other values mean nothing to `mtp`.
    """


class MeetingArtifact(TypedDict):
    """
    One meeting: its media, streams, participants, speakers, transcript, and notes tied to the transcript.
    """

    schemaVersion: Literal["eliza.meeting_artifact.v1"]
    """
    Names this format.
    """
    artifactId: Text
    """
    Identifies this artifact.
    """
    meeting: Meeting
    """
    The meeting that was recorded.
    """
    media: list[Media]
    """
    The stored files.
    """
    sourceStreams: list[SourceStream]
    """
    The audio streams.
    """
    platformParticipants: list[PlatformParticipant]
    """
    The tiles on the platform.
    """
    diarizedSpeakers: list[DiarizedSpeaker]
    """
    The voices.
    """
    entityBindings: list[EntityBinding]
    """
    Links from voices to known people.
    """
    transcriptSpans: list[TranscriptSpan]
    """
    What was said. Spans may overlap and come in any order.
    """
    notes: list[Note]
    """
    Generated notes.
    """
    actionItems: list[ActionItem]
    """
    Generated action items.
    """
    decisions: list[Decision]
    """
    Generated decisions.
    """
    evidenceArtifacts: list[EvidenceArtifact]
    """
    Supporting material.
    """
    provenance: NotRequired[Provenance]
    """
    Where the artifact came from.
    """
