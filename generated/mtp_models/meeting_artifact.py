# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import NonNegative, Ratio, Text

Timestamp = TypeAliasType("Timestamp", str)
"""
A date or a time in ISO 8601. Any other string gives a warning.
"""


SoftConfidence = TypeAliasType("SoftConfidence", int | float)
"""
A number that should be from 0 to 1. Any other gives a warning.
"""


NameProvenance = TypeAliasType(
    "NameProvenance",
    Literal[
        "platform", "calendar", "self_introduction", "user_correction", "voice_profile", "llm_inference", "unknown"
    ],
)
"""
Where a name or an identity came from.
"""


class Consent(Document):
    """
    Consent to the recording.
    """

    state: Literal["unknown", "granted", "denied", "not_required", "redacted"]
    """
    Whether consent was given.
    """
    evidence: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    How that is known.
    """
    granted_by_entity_id: Annotated[str | None, Field(alias="grantedByEntityId", exclude_if=is_absent)] = None
    """
    Who gave it.
    """
    granted_at: Annotated[Timestamp | None, Field(alias="grantedAt", exclude_if=is_absent)] = None
    """
    When it was given.
    """


class RetentionPolicy(Document):
    """
    What may be kept, and for whom.
    """

    retain_audio: Annotated[bool, Field(alias="retainAudio")]
    """
    Whether audio may be kept.
    """
    retain_transcript: Annotated[bool, Field(alias="retainTranscript")]
    """
    Whether the transcript may be kept.
    """
    scope: Literal["owner-private", "user-private", "agent-private", "global"]
    """
    Who may see it.
    """
    expires_at: Annotated[Timestamp | None, Field(alias="expiresAt", exclude_if=is_absent)] = None
    """
    When it must go.
    """


class Media(Document):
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
    mime_type: Annotated[Text, Field(alias="mimeType")]
    """
    Its media type.
    """
    checksum: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Its hash.
    """
    title: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    A name for people.
    """
    duration_ms: Annotated[int | float | None, Field(alias="durationMs", exclude_if=is_absent)] = None
    """
    Its length in milliseconds.
    """


class SourceStream(Document):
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
    media_ref_id: Annotated[str, Field(alias="mediaRefId")]
    """
    The file that holds it.
    """
    platform_participant_id: Annotated[str | None, Field(alias="platformParticipantId", exclude_if=is_absent)] = None
    """
    The tile that it belongs to.
    """
    label: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    A name for people.
    """
    channel: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Its channel in the file.
    """


class PlatformParticipant(Document):
    """
    A tile on the platform. One tile can carry several voices.
    """

    id: Text
    """
    Unique within its list.
    """
    display_name: Annotated[str | None, Field(alias="displayName", exclude_if=is_absent)] = None
    """
    The name on the tile.
    """
    session_id: Annotated[str | None, Field(alias="sessionId", exclude_if=is_absent)] = None
    """
    The platform's id for this attendance.
    """
    tile_id: Annotated[str | None, Field(alias="tileId", exclude_if=is_absent)] = None
    """
    The platform's id for the tile.
    """
    joined_at_ms: Annotated[int | float | None, Field(alias="joinedAtMs", exclude_if=is_absent)] = None
    """
    When it joined, in milliseconds.
    """
    left_at_ms: Annotated[int | float | None, Field(alias="leftAtMs", exclude_if=is_absent)] = None
    """
    When it left, in milliseconds.
    """


class SpeakerName(Document):
    """
    The name shown for a voice.
    """

    display_name: Annotated[str, Field(alias="displayName")]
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
    evidence_span_ids: Annotated[list[str] | None, Field(alias="evidenceSpanIds", exclude_if=is_absent)] = None
    """
    The spans that show it.
    """


class EntityBinding(Document):
    """
    A link from a voice to a known person. Entity ids point outside the artifact.
    """

    id: Text
    """
    Unique within its list.
    """
    diarized_speaker_id: Annotated[str, Field(alias="diarizedSpeakerId")]
    """
    The voice.
    """
    entity_id: Annotated[str | None, Field(alias="entityId")]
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
    merged_into_entity_id: Annotated[str | None, Field(alias="mergedIntoEntityId", exclude_if=is_absent)] = None
    """
    The person that it was merged into.
    """
    split_from_entity_id: Annotated[str | None, Field(alias="splitFromEntityId", exclude_if=is_absent)] = None
    """
    The person that it was split from.
    """
    deleted_at: Annotated[Timestamp | None, Field(alias="deletedAt", exclude_if=is_absent)] = None
    """
    When it was deleted.
    """


class Word(Document):
    """
    One word with its times.
    """

    text: Text
    """
    The word.
    """
    start_ms: Annotated[NonNegative, Field(alias="startMs")]
    """
    Start of the word, in milliseconds from the start of the recording.
    """
    end_ms: Annotated[int | float, Field(alias="endMs")]
    """
    End of the word; strictly after its start.
    """
    confidence: Annotated[SoftConfidence | None, Field(exclude_if=is_absent)] = None
    """
    How sure the producer is, from 0 to 1.
    """
    speaker_id: Annotated[str | None, Field(alias="speakerId", exclude_if=is_absent)] = None
    """
    Who said it.
    """
    source_stream_id: Annotated[str | None, Field(alias="sourceStreamId", exclude_if=is_absent)] = None
    """
    The stream on which it was heard.
    """


class Correction(Document):
    """
    One change to a span.
    """

    at_ms: Annotated[int | float, Field(alias="atMs")]
    """
    When it was made, in milliseconds.
    """
    reason: Literal["rename", "merge", "split", "delete", "text_edit"]
    """
    What kind of change.
    """
    corrected_by_entity_id: Annotated[str | None, Field(alias="correctedByEntityId", exclude_if=is_absent)] = None
    """
    Who made it.
    """
    previous_text: Annotated[str | None, Field(alias="previousText", exclude_if=is_absent)] = None
    """
    The text before.
    """
    previous_speaker_id: Annotated[str | None, Field(alias="previousSpeakerId", exclude_if=is_absent)] = None
    """
    The speaker before.
    """


class Note(Document):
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
    transcript_span_ids: Annotated[list[str], Field(alias="transcriptSpanIds")]
    """
    The spans that it rests on.
    """
    confidence: Annotated[SoftConfidence | None, Field(exclude_if=is_absent)] = None
    """
    How sure the producer is, from 0 to 1.
    """


class Decision(Document):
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
    transcript_span_ids: Annotated[list[str], Field(alias="transcriptSpanIds")]
    """
    The spans that it rests on.
    """
    confidence: Annotated[SoftConfidence | None, Field(exclude_if=is_absent)] = None
    """
    How sure the producer is, from 0 to 1.
    """


class ActionItem(Document):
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
    transcript_span_ids: Annotated[list[str], Field(alias="transcriptSpanIds")]
    """
    The spans that it rests on.
    """
    confidence: Annotated[SoftConfidence | None, Field(exclude_if=is_absent)] = None
    """
    How sure the producer is, from 0 to 1.
    """
    assignee_entity_id: Annotated[str | None, Field(alias="assigneeEntityId", exclude_if=is_absent)] = None
    """
    Who owns it.
    """
    due_at: Annotated[Timestamp | None, Field(alias="dueAt", exclude_if=is_absent)] = None
    """
    When it is due.
    """
    status: Annotated[Literal["open", "done", "dismissed"] | None, Field(exclude_if=is_absent)] = None
    """
    Its state.
    """


class EvidenceArtifact(Document):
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
    media_ref_id: Annotated[str | None, Field(alias="mediaRefId", exclude_if=is_absent)] = None
    """
    The file that holds it.
    """
    transcript_span_ids: Annotated[list[str] | None, Field(alias="transcriptSpanIds", exclude_if=is_absent)] = None
    """
    The spans that it bears on.
    """
    description: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Free text.
    """


class Provenance(Document):
    """
    Where an artifact came from.
    """

    created_at: Annotated[Timestamp | None, Field(alias="createdAt", exclude_if=is_absent)] = None
    """
    When it was made.
    """
    generator: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The program that made it.
    """
    benchmark_corpus: Annotated[str | None, Field(alias="benchmarkCorpus", exclude_if=is_absent)] = None
    """
    The corpus that it belongs to.
    """
    synthetic_speech: Annotated[bool | None, Field(alias="syntheticSpeech", exclude_if=is_absent)] = None
    """
    True if the speech is synthetic.
    """
    license: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The licence of its content.
    """
    citation: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    How to credit it.
    """


class Meeting(Document):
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
    capture_mode: Annotated[
        Literal["platform_bot", "bot_free_browser", "local_capture", "cloud_agent_capture", "imported_corpus"],
        Field(alias="captureMode"),
    ]
    """
    How it was captured.
    """
    consent: Consent
    """
    Consent to the recording.
    """
    retention_policy: Annotated[RetentionPolicy, Field(alias="retentionPolicy")]
    """
    What may be kept.
    """
    title: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Its title.
    """
    native_meeting_id: Annotated[str | None, Field(alias="nativeMeetingId", exclude_if=is_absent)] = None
    """
    The platform's own id for it.
    """
    started_at: Annotated[Timestamp | None, Field(alias="startedAt", exclude_if=is_absent)] = None
    """
    When it began.
    """
    ended_at: Annotated[Timestamp | None, Field(alias="endedAt", exclude_if=is_absent)] = None
    """
    When it ended.
    """


class DiarizedSpeaker(Document):
    """
    One voice.
    """

    id: Text
    """
    Unique within its list.
    """
    source_stream_ids: Annotated[list[str], Field(alias="sourceStreamIds")]
    """
    The streams on which it is heard.
    """
    platform_participant_ids: Annotated[
        list[str] | None, Field(alias="platformParticipantIds", exclude_if=is_absent)
    ] = None
    """
    The tiles that carry it.
    """
    entity_binding_id: Annotated[str | None, Field(alias="entityBindingId", exclude_if=is_absent)] = None
    """
    Its link to a known person.
    """
    name: Annotated[SpeakerName | None, Field(exclude_if=is_absent)] = None
    """
    Its name, if it has one.
    """
    status: Annotated[
        Literal["active", "unknown", "merged", "split", "deleted"] | None, Field(exclude_if=is_absent)
    ] = None
    """
    Its state.
    """


class TranscriptSpan(DocumentWithNulls):
    """
    A stretch of speech.
    """

    id: Text
    """
    Unique within its list.
    """
    start_ms: Annotated[NonNegative, Field(alias="startMs")]
    """
    Start of the span, in milliseconds from the start of the recording.
    """
    end_ms: Annotated[int | float, Field(alias="endMs")]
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
    source_stream_id: Annotated[str, Field(alias="sourceStreamId")]
    """
    The stream on which it was heard.
    """
    speaker_id: Annotated[str | None, Field(alias="speakerId", exclude_if=is_absent)] = None
    """
    Who said it.
    """
    platform_participant_id: Annotated[str | None, Field(alias="platformParticipantId", exclude_if=is_absent)] = None
    """
    The tile that carried it.
    """
    confidence: Annotated[SoftConfidence | None, Field(exclude_if=is_absent)] = None
    """
    How sure the producer is, from 0 to 1.
    """
    overlap: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether someone else speaks at the same time.
    """
    correction_history: Annotated[list[Correction] | None, Field(alias="correctionHistory", exclude_if=is_absent)] = (
        None
    )
    """
    Changes made afterwards.
    """
    timing: Any | None = None
    """
    Written by `mtp` when the times are not data: `estimated` for a guessed or adjusted time, `none` when the source has no times. Other values mean nothing to `mtp`.
    """


class MeetingArtifact(Document):
    """
    One meeting: its media, streams, participants, speakers, transcript, and notes tied to the transcript.
    """

    schema_version: Annotated[Literal["eliza.meeting_artifact.v1"], Field(alias="schemaVersion")]
    """
    Names this format.
    """
    artifact_id: Annotated[Text, Field(alias="artifactId")]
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
    source_streams: Annotated[list[SourceStream], Field(alias="sourceStreams")]
    """
    The audio streams.
    """
    platform_participants: Annotated[list[PlatformParticipant], Field(alias="platformParticipants")]
    """
    The tiles on the platform.
    """
    diarized_speakers: Annotated[list[DiarizedSpeaker], Field(alias="diarizedSpeakers")]
    """
    The voices.
    """
    entity_bindings: Annotated[list[EntityBinding], Field(alias="entityBindings")]
    """
    Links from voices to known people.
    """
    transcript_spans: Annotated[list[TranscriptSpan], Field(alias="transcriptSpans")]
    """
    What was said. Spans may overlap and come in any order.
    """
    notes: list[Note]
    """
    Generated notes.
    """
    action_items: Annotated[list[ActionItem], Field(alias="actionItems")]
    """
    Generated action items.
    """
    decisions: list[Decision]
    """
    Generated decisions.
    """
    evidence_artifacts: Annotated[list[EvidenceArtifact], Field(alias="evidenceArtifacts")]
    """
    Supporting material.
    """
    provenance: Annotated[Provenance | None, Field(exclude_if=is_absent)] = None
    """
    Where the artifact came from.
    """
