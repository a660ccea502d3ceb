# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import Count, NonNegative, Ratio, Text
from .recompute import BundlePath, Recompute

MockProvider = TypeAliasType("MockProvider", str)
"""
`mock`, in any letter case, with any white space around it.
"""


RealProvider = TypeAliasType("RealProvider", str)
"""
The name of a provider that is no stand-in.
"""


StringSet = TypeAliasType("StringSet", list[str])
"""
Strings in any order. Repeats and empty strings are ignored.
"""


FilledSet = TypeAliasType("FilledSet", list[str])
"""
A set with at least one string that is not empty.
"""


NamingPolicy = TypeAliasType("NamingPolicy", Text)
"""
Text that does not rest a name on a sensitive attribute.
"""


FilePath = TypeAliasType("FilePath", Text)
"""
A path from the manifest's folder. In the real lane, a missing file gives a warning.
"""


ProofFile = TypeAliasType("ProofFile", Any)
"""
A path from the manifest's folder. Any other value gives a warning.
"""


RowEvidence = TypeAliasType(
    "RowEvidence",
    list[
        Literal[
            "audio",
            "video",
            "backend_logs",
            "frontend_logs",
            "screenshots",
            "metrics",
            "model_trajectories",
            "transcript_artifact",
            "speaker_profile_artifact",
            "consent_record",
            "retention_artifact",
            "",
        ]
    ],
)
"""
The kinds of evidence behind a row. An empty set gives a warning.
"""


class TranscriptSchema(Document):
    """
    What the product promises about its transcripts.
    """

    required_fields: StringSet
    """
    The fields that every transcript has.
    """


class QualityMetrics(Document):
    """
    The four declared quality numbers. The lowest is the score of a real run.
    """

    transcript_quality: Ratio
    """
    Quality of the words.
    """
    diarization_quality: Ratio
    """
    Quality of who spoke when.
    """
    speaker_identity_quality: Ratio
    """
    Quality of speakers' names.
    """
    consent_retention_quality: Ratio
    """
    Quality of consent and retention handling.
    """


class VoiceMetrics(Document):
    """
    Speech and speaker metrics.
    """

    wer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate.
    """
    cer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Character error rate.
    """
    speaker_attributed_wer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate with each word under its speaker's name.
    """
    der: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Diarization error rate.
    """
    jer: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Jaccard error rate.
    """
    overlap_aware_wer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate over all simultaneous speakers: tcORC-WER with a 5 s collar.
    """
    active_speaker_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of active-speaker decisions that are right.
    """
    voice_profile_false_accept_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of impostor trials accepted.
    """
    voice_profile_false_reject_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of genuine trials rejected.
    """
    notes_factuality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of generated rows that the transcript supports.
    """
    action_item_extraction: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    F1 of action items, whatever their owner and date.
    """
    keyword_precision: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of the keywords in the transcript that were said.
    """
    keyword_recall: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of the spoken keywords that the transcript has right.
    """
    keyword_f1: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    F1 of the keywords.
    """
    number_error_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Numbers changed, lost or added, over the numbers said.
    """
    negation_error_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Negations lost or added, over the negations said.
    """
    name_error_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Errors in the speakers' names where they are spoken, over the names said.
    """
    wer_in_overlap: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate while another speaker talks.
    """
    wer_outside_overlap: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate while one speaker talks.
    """
    invented_word_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Words in runs where the reference is silent, over the reference's words.
    """
    looped_word_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Words in repetition loops, over the reference's words.
    """
    dropped_word_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of the reference's words that lie in dropped stretches.
    """


class LatencyMetrics(Document):
    """
    Latencies in milliseconds.
    """

    end_of_turn_latency_ms: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    From the end of speech to its detection.
    """
    barge_in_latency_ms: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    From an interruption until playback stops.
    """
    p95_end_to_end_latency_ms: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    95th percentile of the whole round trip.
    """


class AudioVisualMetrics(Document):
    """
    Audio-visual metrics.
    """

    face_count_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of frames with the right number of faces.
    """
    active_speaker_f1: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    F1 of active-speaker detection.
    """
    active_speaker_map: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Mean average precision of active-speaker detection.
    """
    audio_video_association_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of voices tied to the right face track.
    """
    off_screen_speaker_detection_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Accuracy of telling that the speaker is off screen.
    """
    room_feed_heuristic_precision: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Precision of telling that a feed shows a room.
    """
    room_feed_heuristic_recall: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Recall of telling that a feed shows a room.
    """
    visual_acoustic_disagreement_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    How often picture and sound name different speakers.
    """


class NotesMetrics(Document):
    """
    Scores for generated notes.
    """

    summary_factuality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of summary claims that are supported.
    """
    action_item_owner_date: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Action items with the right owner and date.
    """
    decision_extraction: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Decisions found.
    """
    open_question_extraction: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Open questions found.
    """
    memory_entity_correctness: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Remembered entities that are right.
    """
    hallucination_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of generated rows without support; lower is better.
    """
    omission_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of reference rows left out; lower is better.
    """
    source_grounding: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of rows that cite their evidence.
    """


class Metrics(Document):
    """
    The declared numbers.
    """

    transcript_quality: Ratio
    """
    Quality of the words.
    """
    diarization_quality: Ratio
    """
    Quality of who spoke when.
    """
    speaker_identity_quality: Ratio
    """
    Quality of speakers' names.
    """
    consent_retention_quality: Ratio
    """
    Quality of consent and retention handling.
    """
    wer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate.
    """
    cer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Character error rate.
    """
    speaker_attributed_wer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate with each word under its speaker's name.
    """
    der: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Diarization error rate.
    """
    jer: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Jaccard error rate.
    """
    overlap_aware_wer: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate over all simultaneous speakers: tcORC-WER with a 5 s collar.
    """
    active_speaker_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of active-speaker decisions that are right.
    """
    voice_profile_false_accept_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of impostor trials accepted.
    """
    voice_profile_false_reject_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of genuine trials rejected.
    """
    notes_factuality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of generated rows that the transcript supports.
    """
    action_item_extraction: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    F1 of action items, whatever their owner and date.
    """
    keyword_precision: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of the keywords in the transcript that were said.
    """
    keyword_recall: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of the spoken keywords that the transcript has right.
    """
    keyword_f1: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    F1 of the keywords.
    """
    number_error_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Numbers changed, lost or added, over the numbers said.
    """
    negation_error_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Negations lost or added, over the negations said.
    """
    name_error_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Errors in the speakers' names where they are spoken, over the names said.
    """
    wer_in_overlap: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate while another speaker talks.
    """
    wer_outside_overlap: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate while one speaker talks.
    """
    invented_word_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Words in runs where the reference is silent, over the reference's words.
    """
    looped_word_rate: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    Words in repetition loops, over the reference's words.
    """
    dropped_word_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of the reference's words that lie in dropped stretches.
    """
    end_of_turn_latency_ms: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    From the end of speech to its detection.
    """
    barge_in_latency_ms: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    From an interruption until playback stops.
    """
    p95_end_to_end_latency_ms: Annotated[NonNegative | None, Field(exclude_if=is_absent)] = None
    """
    95th percentile of the whole round trip.
    """
    face_count_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of frames with the right number of faces.
    """
    active_speaker_f1: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    F1 of active-speaker detection.
    """
    active_speaker_map: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Mean average precision of active-speaker detection.
    """
    audio_video_association_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of voices tied to the right face track.
    """
    off_screen_speaker_detection_accuracy: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Accuracy of telling that the speaker is off screen.
    """
    room_feed_heuristic_precision: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Precision of telling that a feed shows a room.
    """
    room_feed_heuristic_recall: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Recall of telling that a feed shows a room.
    """
    visual_acoustic_disagreement_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    How often picture and sound name different speakers.
    """
    summary_factuality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of summary claims that are supported.
    """
    action_item_owner_date: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Action items with the right owner and date.
    """
    decision_extraction: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Decisions found.
    """
    open_question_extraction: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Open questions found.
    """
    memory_entity_correctness: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Remembered entities that are right.
    """
    hallucination_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of generated rows without support; lower is better.
    """
    omission_rate: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of reference rows left out; lower is better.
    """
    source_grounding: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Share of rows that cite their evidence.
    """


class Evidence(Document):
    """
    One file per kind of evidence, as a path from the manifest's folder.
    """

    audio: Text
    """
    A recording of the sound.
    """
    video: Text
    """
    A recording of the picture.
    """
    backend_logs: Text
    """
    Server logs.
    """
    frontend_logs: Text
    """
    Client logs.
    """
    screenshots: Text
    """
    A screenshot of the product.
    """
    metrics: Text
    """
    The measured numbers.
    """
    model_trajectories: Text
    """
    The model's requests and replies.
    """
    transcript_artifact: Text
    """
    The transcript.
    """
    speaker_profile_artifact: Text
    """
    The speaker profiles.
    """
    consent_record: Text
    """
    The record of consent.
    """
    retention_artifact: Text
    """
    The record of retention and deletion.
    """


class Adapter(Document):
    """
    One platform adapter.
    """

    id: str
    """
    The platform.
    """
    capture_modes: list[str]
    """
    Its capture modes, each one of `capture_modes`.
    """


Adapters = TypeAliasType("Adapters", list[Adapter])
"""
The platform adapters.
"""


MetricNameSet = TypeAliasType(
    "MetricNameSet",
    list[
        Literal[
            "transcript_quality",
            "diarization_quality",
            "speaker_identity_quality",
            "consent_retention_quality",
            "wer",
            "cer",
            "speaker_attributed_wer",
            "der",
            "jer",
            "overlap_aware_wer",
            "active_speaker_accuracy",
            "voice_profile_false_accept_rate",
            "voice_profile_false_reject_rate",
            "notes_factuality",
            "action_item_extraction",
            "keyword_precision",
            "keyword_recall",
            "keyword_f1",
            "number_error_rate",
            "negation_error_rate",
            "name_error_rate",
            "wer_in_overlap",
            "wer_outside_overlap",
            "invented_word_rate",
            "looped_word_rate",
            "dropped_word_rate",
            "end_of_turn_latency_ms",
            "barge_in_latency_ms",
            "p95_end_to_end_latency_ms",
            "face_count_accuracy",
            "active_speaker_f1",
            "active_speaker_map",
            "audio_video_association_accuracy",
            "off_screen_speaker_detection_accuracy",
            "room_feed_heuristic_precision",
            "room_feed_heuristic_recall",
            "visual_acoustic_disagreement_rate",
            "summary_factuality",
            "action_item_owner_date",
            "decision_extraction",
            "open_question_extraction",
            "memory_entity_correctness",
            "hallucination_rate",
            "omission_rate",
            "source_grounding",
            "",
        ]
    ],
)
"""
A set of `MetricName` values. Repeats and empty strings are ignored.
"""


class DatasetSource(Document):
    """
    One data set.
    """

    id: Text
    """
    Its name.
    """
    source_url: Text
    """
    Where it is published.
    """
    license: Text
    """
    Its licence.
    """
    version: Text
    """
    The version used.
    """
    checksum: Text
    """
    A hash of the data: hex digits, with an optional `algorithm:` prefix.
    """
    conditions: StringSet
    """
    The acoustic conditions in it.
    """
    splits: FilledSet
    """
    The splits used.
    """
    sample_count: int
    """
    How many samples.
    """
    duration_seconds: int | float
    """
    Their total length.
    """
    annotation_types: FilledSet
    """
    The labels that it provides.
    """
    target_metrics: MetricNameSet
    """
    The metrics measured on it.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """


DatasetSources = TypeAliasType("DatasetSources", list[DatasetSource])
"""
The data sets that were used.
"""


class SpeakerOperation(Document):
    """
    One operation on speaker profiles.
    """

    id: Text
    """
    Its name.
    """
    surface: Text
    """
    The surface, which should be one of `surfaces`.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    metrics: MetricNameSet
    """
    The metrics that bear on it.
    """
    privacy_control: Text
    """
    The user's control over it.
    """
    confidence_policy: Text
    """
    How confidence is acted on.
    """


SpeakerOperations = TypeAliasType("SpeakerOperations", list[SpeakerOperation])
"""
The operations on speaker profiles.
"""


NameSignalSet = TypeAliasType(
    "NameSignalSet",
    list[
        Literal[
            "platform_label",
            "calendar_attendee",
            "self_introduction",
            "user_correction",
            "voice_profile_match",
            "recurring_meeting_memory",
            "same_first_name_ambiguity",
            "borrowed_device_guardrail",
            "",
        ]
    ],
)
"""
A set of `NameSignal` values. Repeats and empty strings are ignored.
"""


IdentitySourceSet = TypeAliasType(
    "IdentitySourceSet",
    list[Literal["voice_profile", "user_correction", "calendar_participant", "platform_roster", "none", ""]],
)
"""
A set of `IdentitySource` values. Repeats and empty strings are ignored.
"""


class IdentityPolicy(Document):
    """
    What may be inferred from a face.
    """

    face_identity_binding: Literal["forbidden_without_explicit_opt_in"]
    """
    A face gives an identity only after an explicit opt-in.
    """
    sensitive_attribute_policy: Literal["forbidden"]
    """
    Sensitive attributes are never inferred.
    """
    allowed_identity_sources: IdentitySourceSet
    """
    What may give an identity.
    """


AudioVisualCoverageSet = TypeAliasType(
    "AudioVisualCoverageSet",
    list[
        Literal[
            "video_frames",
            "face_tracks",
            "audio_streams",
            "transcripts",
            "speaker_ids",
            "source_metadata",
            "active_speaker_labels",
            "person_count_labels",
            "off_screen_speaker_labels",
            "audio_video_association_labels",
            "room_feed_labels",
            "",
        ]
    ],
)
"""
A set of `AudioVisualCoverage` values. Repeats and empty strings are ignored.
"""


AudioVisualTaskSet = TypeAliasType(
    "AudioVisualTaskSet",
    list[
        Literal[
            "face_count",
            "active_speaker",
            "off_screen_speaker",
            "audio_video_association",
            "room_feed",
            "visual_acoustic_disagreement",
            "",
        ]
    ],
)
"""
A set of `AudioVisualTask` values. Repeats and empty strings are ignored.
"""


AudioVisualMetricSet = TypeAliasType(
    "AudioVisualMetricSet",
    list[
        Literal[
            "face_count_accuracy",
            "active_speaker_f1",
            "active_speaker_map",
            "audio_video_association_accuracy",
            "off_screen_speaker_detection_accuracy",
            "room_feed_heuristic_precision",
            "room_feed_heuristic_recall",
            "visual_acoustic_disagreement_rate",
            "",
        ]
    ],
)
"""
A set of `AudioVisualMetric` values. Repeats and empty strings are ignored.
"""


class AudioVisualCase(Document):
    """
    One audio-visual case.
    """

    id: Text
    """
    Its name.
    """
    dataset: Text
    """
    The data set behind it.
    """
    coverage: AudioVisualCoverageSet
    """
    The material in it.
    """
    tasks: AudioVisualTaskSet
    """
    The tasks tested.
    """
    metrics: AudioVisualMetricSet
    """
    The metrics measured.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    identity_policy: IdentityPolicy
    """
    What may be inferred from a face.
    """


AudioVisualCases = TypeAliasType("AudioVisualCases", list[AudioVisualCase])
"""
The audio-visual cases.
"""


BaselineMetricSet = TypeAliasType(
    "BaselineMetricSet",
    list[
        Literal[
            "wer",
            "cer",
            "der",
            "jer",
            "cpwer",
            "wder",
            "speaker_name_accuracy",
            "action_item_f1",
            "decision_f1",
            "unsupported_claim_rate",
            "latency_ms",
            "privacy_capture_mode",
            "",
        ]
    ],
)
"""
A set of `BaselineMetric` values. Repeats and empty strings are ignored.
"""


FuzzTargetSet = TypeAliasType(
    "FuzzTargetSet",
    list[
        Literal[
            "canonical_artifact_schema",
            "transcript_span_alignment",
            "rttm_diarization_segments",
            "speaker_profile_lifecycle",
            "capture_source_state_machine",
            "asr_media_refs",
            "meeting_notes_grounding",
            "importer_response_shapes",
            "",
        ]
    ],
)
"""
A set of `FuzzTarget` values. Repeats and empty strings are ignored.
"""


class RouteMetrics(Document):
    """
    What was measured on a route.
    """

    wer: NonNegative
    """
    Word error rate.
    """
    cer: NonNegative
    """
    Character error rate.
    """
    der: NonNegative
    """
    Diarization error rate.
    """
    jer: Ratio
    """
    Jaccard error rate.
    """
    cp_wer: NonNegative
    """
    Concatenated minimum-permutation word error rate.
    """
    wder: Ratio
    """
    Word diarization error rate.
    """
    failure_rate: Ratio
    """
    Share of requests that failed.
    """
    dropout_rate: Ratio
    """
    Share of audio lost.
    """
    ttfa_ms: NonNegative
    """
    Time to first audio.
    """
    final_transcript_latency_ms: NonNegative
    """
    Time until the transcript is final.
    """
    first_note_latency_ms: NonNegative
    """
    Time until the first note.
    """
    cpu_percent: NonNegative
    """
    Processor use; above 100 on several cores.
    """
    memory_mb: NonNegative
    """
    Memory use.
    """
    cloud_cost_usd: NonNegative
    """
    Cloud cost.
    """
    network_bytes: NonNegative
    """
    Bytes sent and received.
    """
    retry_count: NonNegative
    """
    Retries; may be a mean.
    """
    battery_percent_delta: int | float
    """
    Change in battery charge.
    """
    thermal_state: Text
    """
    The device's thermal state.
    """
    privacy_mode: Literal[
        "browser_fallback", "cloud_processed", "hybrid_local_cloud", "local_only", "native_device", "offline_local"
    ]
    """
    Where data is processed.
    """


class RouteBaseline(Document):
    """
    What a route was compared with.
    """

    baseline_id: Text
    """
    The run compared with.
    """
    comparison_report: FilePath
    """
    Path of the comparison.
    """
    regression: bool
    """
    Whether the route got worse.
    """


PlatformSet = TypeAliasType("PlatformSet", list[Literal["cloud", "desktop", "mobile", "browser", "native", ""]])
"""
A set of `Platform` values. Repeats and empty strings are ignored.
"""


ScenarioIdSet = TypeAliasType(
    "ScenarioIdSet",
    list[
        Literal[
            "clean_single_speaker",
            "zoom_bot",
            "zoom_bot_free",
            "google_meet_bot",
            "google_meet_bot_free",
            "on_device_capture",
            "cloud_agent_capture",
            "hybrid_local_cloud",
            "multiple_people_single_stream",
            "shared_room_microphone",
            "speech_over_music",
            "speech_over_noise",
            "speech_over_babble",
            "overlapped_speech",
            "far_field_room",
            "known_speaker_recognition",
            "unknown_speaker_creation",
            "speaker_name_correction",
            "voice_profile_deletion",
            "transcript_sharing_export_delete",
            "",
        ]
    ],
)
"""
A set of `ScenarioId` values. Repeats and empty strings are ignored.
"""


Surface = TypeAliasType("Surface", Literal["zoom", "google_meet", "on_device", "cloud_agent", "hybrid_local_cloud"])
"""
Where a meeting can be captured.
"""


CaptureMode = TypeAliasType("CaptureMode", Literal["bot", "bot_free"])
"""
With or without a bot in the call.
"""


TranscriptField = TypeAliasType(
    "TranscriptField",
    Literal["meeting_id", "source", "consent", "segments", "speakers", "artifacts", "retention_policy"],
)
"""
What every transcript must hold.
"""


AdapterId = TypeAliasType("AdapterId", Literal["zoom", "google_meet"])
"""
The platforms that need an adapter.
"""


Stressor = TypeAliasType("Stressor", Literal["music", "noise", "babble", "overlap", "far_field"])
"""
Acoustic conditions that must be tested.
"""


EvidenceType = TypeAliasType(
    "EvidenceType",
    Literal[
        "audio",
        "video",
        "backend_logs",
        "frontend_logs",
        "screenshots",
        "metrics",
        "model_trajectories",
        "transcript_artifact",
        "speaker_profile_artifact",
        "consent_record",
        "retention_artifact",
    ],
)
"""
The kinds of evidence.
"""


ScenarioId = TypeAliasType(
    "ScenarioId",
    Literal[
        "clean_single_speaker",
        "zoom_bot",
        "zoom_bot_free",
        "google_meet_bot",
        "google_meet_bot_free",
        "on_device_capture",
        "cloud_agent_capture",
        "hybrid_local_cloud",
        "multiple_people_single_stream",
        "shared_room_microphone",
        "speech_over_music",
        "speech_over_noise",
        "speech_over_babble",
        "overlapped_speech",
        "far_field_room",
        "known_speaker_recognition",
        "unknown_speaker_creation",
        "speaker_name_correction",
        "voice_profile_deletion",
        "transcript_sharing_export_delete",
    ],
)
"""
The scenarios that must be run.
"""


BaselineCondition = TypeAliasType(
    "BaselineCondition",
    Literal[
        "speech_over_music",
        "speech_over_noise",
        "speech_over_babble",
        "overlapped_speech",
        "far_field_reverberant_room",
        "multiple_people_single_stream",
        "shared_room_microphone",
    ],
)
"""
The conditions under which baselines are compared.
"""


DatasetCondition = TypeAliasType(
    "DatasetCondition",
    Literal[
        "speech_over_music",
        "speech_over_noise",
        "speech_over_babble",
        "overlapped_speech",
        "far_field_reverberant_room",
        "multiple_people_single_stream",
        "shared_room_microphone",
        "audiovisual_meeting",
    ],
)
"""
The conditions that the data sets must cover.
"""


AnnotationType = TypeAliasType(
    "AnnotationType",
    Literal["transcript", "diarization", "speaker_identity", "active_speaker_video", "noise_music_babble_labels"],
)
"""
The labels that the data sets must provide.
"""


CapturePathId = TypeAliasType(
    "CapturePathId",
    Literal[
        "zoom_bot",
        "zoom_bot_free",
        "google_meet_bot",
        "google_meet_bot_free",
        "on_device_capture",
        "cloud_agent_capture",
        "hybrid_local_cloud",
    ],
)
"""
The capture paths that must be shown.
"""


OperationId = TypeAliasType(
    "OperationId",
    Literal[
        "known_speaker_enrollment",
        "known_speaker_recognition",
        "unknown_speaker_creation",
        "speaker_name_correction",
        "duplicate_speaker_merge",
        "incorrect_speaker_split",
        "voice_profile_deletion",
        "post_deletion_non_recognition",
        "multi_speaker_single_stream_attribution",
        "shared_room_uncertainty",
    ],
)
"""
The speaker operations that must be shown.
"""


NameCaseId = TypeAliasType(
    "NameCaseId",
    Literal[
        "platform_roster_name",
        "calendar_attendee_name",
        "self_introduction_name",
        "user_correction_name",
        "voice_profile_match_name",
        "recurring_speaker_memory",
        "same_first_name_ambiguity",
        "borrowed_device_guardrail",
    ],
)
"""
The naming cases that must be shown.
"""


NameSource = TypeAliasType(
    "NameSource",
    Literal[
        "platform_roster",
        "calendar_attendee",
        "self_introduction",
        "user_correction",
        "voice_profile",
        "speaker_memory",
    ],
)
"""
Where a speaker's name can come from.
"""


NameSignal = TypeAliasType(
    "NameSignal",
    Literal[
        "platform_label",
        "calendar_attendee",
        "self_introduction",
        "user_correction",
        "voice_profile_match",
        "recurring_meeting_memory",
        "same_first_name_ambiguity",
        "borrowed_device_guardrail",
    ],
)
"""
What bears on a speaker's name.
"""


NameResolution = TypeAliasType(
    "NameResolution",
    Literal["apply_name", "prefer_user_correction", "request_confirmation", "withhold_name", "preserve_unknown"],
)
"""
What the product does with a candidate name.
"""


AudioVisualCaseId = TypeAliasType(
    "AudioVisualCaseId",
    Literal[
        "ava_active_speaker",
        "misp_2025_meeting",
        "easycom_license_permitting",
        "synthetic_room_feed_smoke",
        "off_screen_speaker",
        "visual_acoustic_disagreement",
        "audio_video_association",
    ],
)
"""
The audio-visual cases that must be shown.
"""


AudioVisualCoverage = TypeAliasType(
    "AudioVisualCoverage",
    Literal[
        "video_frames",
        "face_tracks",
        "audio_streams",
        "transcripts",
        "speaker_ids",
        "source_metadata",
        "active_speaker_labels",
        "person_count_labels",
        "off_screen_speaker_labels",
        "audio_video_association_labels",
        "room_feed_labels",
    ],
)
"""
The material in an audio-visual case.
"""


AudioVisualTask = TypeAliasType(
    "AudioVisualTask",
    Literal[
        "face_count",
        "active_speaker",
        "off_screen_speaker",
        "audio_video_association",
        "room_feed",
        "visual_acoustic_disagreement",
    ],
)
"""
The audio-visual tasks.
"""


AudioVisualMetric = TypeAliasType(
    "AudioVisualMetric",
    Literal[
        "face_count_accuracy",
        "active_speaker_f1",
        "active_speaker_map",
        "audio_video_association_accuracy",
        "off_screen_speaker_detection_accuracy",
        "room_feed_heuristic_precision",
        "room_feed_heuristic_recall",
        "visual_acoustic_disagreement_rate",
    ],
)
"""
The audio-visual metrics that the cases must cover.
"""


IdentitySource = TypeAliasType(
    "IdentitySource", Literal["voice_profile", "user_correction", "calendar_participant", "platform_roster", "none"]
)
"""
What may give a face an identity.
"""


ScoreId = TypeAliasType(
    "ScoreId",
    Literal[
        "summary_factuality",
        "action_item_owner_date",
        "decision_extraction",
        "open_question_extraction",
        "memory_entity_correctness",
        "hallucination_rate",
        "omission_rate",
        "source_grounding",
    ],
)
"""
The scores for generated notes.
"""


JudgeMode = TypeAliasType("JudgeMode", Literal["deterministic", "live_model", "manual"])
"""
How a score was reached.
"""


DetailedMetric = TypeAliasType(
    "DetailedMetric",
    Literal[
        "wer",
        "cer",
        "speaker_attributed_wer",
        "der",
        "jer",
        "overlap_aware_wer",
        "active_speaker_accuracy",
        "voice_profile_false_accept_rate",
        "voice_profile_false_reject_rate",
        "notes_factuality",
        "action_item_extraction",
        "end_of_turn_latency_ms",
        "barge_in_latency_ms",
        "p95_end_to_end_latency_ms",
        "face_count_accuracy",
        "active_speaker_f1",
        "active_speaker_map",
        "audio_video_association_accuracy",
        "off_screen_speaker_detection_accuracy",
        "room_feed_heuristic_precision",
        "room_feed_heuristic_recall",
        "visual_acoustic_disagreement_rate",
        "summary_factuality",
        "action_item_owner_date",
        "decision_extraction",
        "open_question_extraction",
        "memory_entity_correctness",
        "hallucination_rate",
        "omission_rate",
        "source_grounding",
    ],
)
"""
The measured metrics that the real lane demands. This list never grows: every other metric is optional.
"""


MeasuredMetric = TypeAliasType(
    "MeasuredMetric",
    Literal[
        "wer",
        "cer",
        "speaker_attributed_wer",
        "der",
        "jer",
        "overlap_aware_wer",
        "active_speaker_accuracy",
        "voice_profile_false_accept_rate",
        "voice_profile_false_reject_rate",
        "notes_factuality",
        "action_item_extraction",
        "keyword_precision",
        "keyword_recall",
        "keyword_f1",
        "number_error_rate",
        "negation_error_rate",
        "name_error_rate",
        "wer_in_overlap",
        "wer_outside_overlap",
        "invented_word_rate",
        "looped_word_rate",
        "dropped_word_rate",
        "end_of_turn_latency_ms",
        "barge_in_latency_ms",
        "p95_end_to_end_latency_ms",
        "face_count_accuracy",
        "active_speaker_f1",
        "active_speaker_map",
        "audio_video_association_accuracy",
        "off_screen_speaker_detection_accuracy",
        "room_feed_heuristic_precision",
        "room_feed_heuristic_recall",
        "visual_acoustic_disagreement_rate",
        "summary_factuality",
        "action_item_owner_date",
        "decision_extraction",
        "open_question_extraction",
        "memory_entity_correctness",
        "hallucination_rate",
        "omission_rate",
        "source_grounding",
    ],
)
"""
Every metric of `metrics` that can be recomputed. An optional one is recomputed if it is declared.
"""


MetricName = TypeAliasType(
    "MetricName",
    Literal[
        "transcript_quality",
        "diarization_quality",
        "speaker_identity_quality",
        "consent_retention_quality",
        "wer",
        "cer",
        "speaker_attributed_wer",
        "der",
        "jer",
        "overlap_aware_wer",
        "active_speaker_accuracy",
        "voice_profile_false_accept_rate",
        "voice_profile_false_reject_rate",
        "notes_factuality",
        "action_item_extraction",
        "keyword_precision",
        "keyword_recall",
        "keyword_f1",
        "number_error_rate",
        "negation_error_rate",
        "name_error_rate",
        "wer_in_overlap",
        "wer_outside_overlap",
        "invented_word_rate",
        "looped_word_rate",
        "dropped_word_rate",
        "end_of_turn_latency_ms",
        "barge_in_latency_ms",
        "p95_end_to_end_latency_ms",
        "face_count_accuracy",
        "active_speaker_f1",
        "active_speaker_map",
        "audio_video_association_accuracy",
        "off_screen_speaker_detection_accuracy",
        "room_feed_heuristic_precision",
        "room_feed_heuristic_recall",
        "visual_acoustic_disagreement_rate",
        "summary_factuality",
        "action_item_owner_date",
        "decision_extraction",
        "open_question_extraction",
        "memory_entity_correctness",
        "hallucination_rate",
        "omission_rate",
        "source_grounding",
    ],
)
"""
Every metric of `metrics`.
"""


BaselineId = TypeAliasType(
    "BaselineId",
    Literal[
        "eliza_current_baseline",
        "otter_product_baseline",
        "granola_product_baseline",
        "zoom_native_notes_baseline",
        "google_meet_gemini_notes_baseline",
        "whisperx_pyannote_open_source_baseline",
        "nemo_sortformer_open_source_baseline",
    ],
)
"""
The systems that must be compared.
"""


BaselineType = TypeAliasType("BaselineType", Literal["external_product", "open_source", "internal_baseline"])
"""
The kinds of baseline.
"""


RunStatus = TypeAliasType("RunStatus", Literal["run", "imported", "not_run"])
"""
Whether a baseline was run.
"""


ReviewStatus = TypeAliasType("ReviewStatus", Literal["reviewed", "not_applicable"])
"""
Whether a person reviewed a comparison.
"""


BaselineMetric = TypeAliasType(
    "BaselineMetric",
    Literal[
        "wer",
        "cer",
        "der",
        "jer",
        "cpwer",
        "wder",
        "speaker_name_accuracy",
        "action_item_f1",
        "decision_f1",
        "unsupported_claim_rate",
        "latency_ms",
        "privacy_capture_mode",
    ],
)
"""
The metrics on which baselines are compared. `cpwer` here is `cp_wer` in parity rows.
"""


AdversarialClass = TypeAliasType(
    "AdversarialClass",
    Literal[
        "overlapping_similar_voices",
        "duplicate_display_names",
        "borrowed_laptop_identity",
        "transcript_prompt_injection",
        "side_conversation_not_action_item",
        "sarcastic_or_negated_action_item",
        "music_noise_false_vad",
        "bot_removed_or_permission_revoked",
        "audio_deleted_transcript_allowed",
        "malformed_artifact_shape",
    ],
)
"""
The kinds of adversarial case.
"""


FuzzTarget = TypeAliasType(
    "FuzzTarget",
    Literal[
        "canonical_artifact_schema",
        "transcript_span_alignment",
        "rttm_diarization_segments",
        "speaker_profile_lifecycle",
        "capture_source_state_machine",
        "asr_media_refs",
        "meeting_notes_grounding",
        "importer_response_shapes",
    ],
)
"""
The parts of a product that must be fuzzed.
"""


QaFlow = TypeAliasType(
    "QaFlow",
    Literal["permission_denied", "capture_stopped", "speaker_correction", "delete_audio", "share_privacy_state"],
)
"""
The flows that QA must review.
"""


QaVerdict = TypeAliasType("QaVerdict", Literal["pass", "fail", "needs_human"])
"""
The outcome of a review.
"""


RouteId = TypeAliasType(
    "RouteId",
    Literal[
        "local_asr_local_llm_local_tts",
        "local_asr_cloud_llm_local_tts",
        "cloud_asr_cloud_llm_cloud_tts",
        "cloud_asr_local_llm_local_tts",
        "native_talkmode_stt_tts",
        "browser_web_speech_fallback",
        "offline_mode",
        "degraded_network_mode",
        "mobile_bridge_local_inference",
    ],
)
"""
The deployment routes.
"""


RouteStatus = TypeAliasType("RouteStatus", Literal["pass", "fail", "skip"])
"""
The outcome on a route. A route that is not skipped is active.
"""


RouteEvidence = TypeAliasType("RouteEvidence", Literal["baseline_comparison", "metrics_json", "resource_logs"])
"""
The evidence that an active route needs.
"""


RouteArtifact = TypeAliasType(
    "RouteArtifact",
    Literal["baseline_comparison", "metrics_json", "resource_logs", "privacy_mode", "transcript_artifact"],
)
"""
The artifacts that an active route produces.
"""


CorePlatform = TypeAliasType("CorePlatform", Literal["cloud", "desktop", "mobile"])
"""
The platforms that a publishable run covers.
"""


Platform = TypeAliasType("Platform", Literal["cloud", "desktop", "mobile", "browser", "native"])
"""
The platforms on which evidence is gathered.
"""


PrivacyMode = TypeAliasType(
    "PrivacyMode",
    Literal[
        "browser_fallback", "cloud_processed", "hybrid_local_cloud", "local_only", "native_device", "offline_local"
    ],
)
"""
Where a route processes data.
"""


Lane = TypeAliasType("Lane", Literal["mocked_plumbing", "real_product", "scoped_product"])
"""
`mocked_plumbing` checks the shape only; `real_product` is the publishable claim; `scoped_product` proves only what it lists in `claims`.
"""


LowerIsBetter = TypeAliasType("LowerIsBetter", Literal["hallucination_rate", "omission_rate"])
"""
The scores that count faults.
"""


Claim = TypeAliasType(
    "Claim",
    Literal[
        "transcription", "diarization", "speaker_identity", "notes", "latency", "audio_visual", "privacy", "network"
    ],
)
"""
Something that a product does.
"""


class Scenario(Document):
    """
    One scenario.
    """

    id: Text
    """
    Its name.
    """
    surface: Text
    """
    The surface, which should be one of `surfaces`.
    """
    capture_mode: Text
    """
    The capture mode, which should be one of `capture_modes`.
    """
    evidence: list[EvidenceType]
    """
    The kinds of evidence behind this row.
    """


Scenarios = TypeAliasType("Scenarios", list[Scenario])
"""
The scenarios that were run.
"""


class CapturePath(Document):
    """
    One capture path.
    """

    id: Text
    """
    Its name.
    """
    surface: Text
    """
    The surface, which should be one of `surfaces`.
    """
    capture_mode: CaptureMode
    """
    With or without a bot.
    """
    participant_metadata: Text
    """
    Where the roster comes from.
    """
    consent_disclosure: Text
    """
    How people are told of the recording.
    """
    media_streams: StringSet
    """
    The streams captured.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """


CapturePaths = TypeAliasType("CapturePaths", list[CapturePath])
"""
The ways in which meetings are captured.
"""


class NameCase(Document):
    """
    One way in which a speaker gets, or does not get, a name.
    """

    id: Text
    """
    Its name.
    """
    source: NameSource
    """
    Where the name comes from.
    """
    surface: Text
    """
    The surface, which should be one of `surfaces`.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    signals: NameSignalSet
    """
    What bears on the name.
    """
    confidence: Ratio
    """
    How sure the name is.
    """
    conflict_policy: NamingPolicy
    """
    What happens when sources disagree.
    """
    confidence_policy: NamingPolicy
    """
    How confidence is acted on.
    """
    privacy_policy: Text
    """
    Where names may go.
    """
    expected_resolution: NameResolution
    """
    What the product does with the name.
    """


NameCases = TypeAliasType("NameCases", list[NameCase])
"""
How speakers get their names.
"""


class NotesScore(Document):
    """
    One score of generated notes against its threshold.
    """

    id: Literal[
        "summary_factuality",
        "action_item_owner_date",
        "decision_extraction",
        "open_question_extraction",
        "memory_entity_correctness",
        "hallucination_rate",
        "omission_rate",
        "source_grounding",
    ]
    """
    The score.
    """
    judge_mode: JudgeMode
    """
    How it was reached.
    """
    observed_score: Ratio
    """
    The measured value.
    """
    threshold: Ratio
    """
    The value to meet.
    """
    higher_is_better: bool
    """
    The direction of the score.
    """
    passed: bool
    """
    Whether the threshold is met. A truthful false is valid.
    """
    proof: dict[str, Any]
    """
    The files that show the score. The keys depend on `judge_mode`.
    """


NotesScores = TypeAliasType("NotesScores", list[NotesScore])
"""
The scores of generated notes.
"""


class BaselineComparison(DocumentWithNulls):
    """
    One comparison with another system.
    """

    id: Text
    """
    Its name.
    """
    system: Text
    """
    The system compared with.
    """
    comparison_type: BaselineType
    """
    What kind of system.
    """
    run_status: RunStatus
    """
    Whether it was run.
    """
    not_run_reason: Any | None = None
    """
    Why it was not run. It must be text when `run_status` is `not_run`.
    """
    capture_mode: Text
    """
    How the system got its audio.
    """
    privacy_mode: Text
    """
    Where it processes data.
    """
    conditions: StringSet
    """
    The conditions compared under.
    """
    metrics: BaselineMetricSet
    """
    The metrics compared.
    """
    eliza_artifact: Text
    """
    Path of the product's output.
    """
    baseline_artifact: Text
    """
    Path of the other system's output.
    """
    manual_review_status: ReviewStatus
    """
    Whether a person reviewed it.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    failure_policy: Text
    """
    What happens when this row fails.
    """


BaselineComparisons = TypeAliasType("BaselineComparisons", list[BaselineComparison])
"""
The comparisons with other systems.
"""


class AdversarialCase(Document):
    """
    One adversarial case.
    """

    id: Text
    """
    Its name.
    """
    class_: Annotated[AdversarialClass, Field(alias="class")]
    """
    Its kind.
    """
    fuzz_targets: FuzzTargetSet
    """
    The parts that it fuzzes.
    """
    synthetic_speech: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    True if the scenario's speech was synthetic.
    """
    seed: Count
    """
    The seed that reproduces it.
    """
    scenario_id: Text
    """
    The scenario that it disturbs, which should be a row of `scenarios`.
    """
    expected_invariants: FilledSet
    """
    What must still hold.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    metrics: MetricNameSet
    """
    The metrics that bear on it.
    """
    failure_policy: Text
    """
    What happens when this row fails.
    """


AdversarialCases = TypeAliasType("AdversarialCases", list[AdversarialCase])
"""
The adversarial cases.
"""


class QaReview(Document):
    """
    One review of a flow.
    """

    id: Text
    """
    Its name.
    """
    flow: QaFlow
    """
    The flow.
    """
    surface: Text
    """
    Where it was reviewed: a surface or a capture path.
    """
    verdict: QaVerdict
    """
    The person's verdict.
    """
    machine_verdict: QaVerdict
    """
    The automatic verdict.
    """
    reviewed_artifacts: FilledSet
    """
    What was looked at.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    failure_policy: Text
    """
    What happens when this row fails.
    """


QaReviews = TypeAliasType("QaReviews", list[QaReview])
"""
The QA reviews.
"""


class ActiveRoute(Document):
    """
    A route that was run.
    """

    id: Literal[
        "local_asr_local_llm_local_tts",
        "local_asr_cloud_llm_local_tts",
        "cloud_asr_cloud_llm_cloud_tts",
        "cloud_asr_local_llm_local_tts",
        "native_talkmode_stt_tts",
        "browser_web_speech_fallback",
        "offline_mode",
        "degraded_network_mode",
        "mobile_bridge_local_inference",
    ]
    """
    The route.
    """
    status: Literal["pass", "fail"]
    """
    Its outcome.
    """
    scenario_ids: ScenarioIdSet
    """
    The scenarios run on it.
    """
    artifact_schema: FilledSet
    """
    The artifacts that it produces.
    """
    metrics: RouteMetrics
    """
    What was measured.
    """
    baseline: RouteBaseline
    """
    What it was compared with.
    """
    evidence: StringSet
    """
    The evidence gathered. These names are unrelated to `EvidenceType`.
    """
    evidence_platforms: PlatformSet
    """
    Where the evidence was gathered.
    """


class SkippedRoute(Document):
    """
    A route that was not run. The members of an active route are ignored here.
    """

    id: Literal[
        "local_asr_local_llm_local_tts",
        "local_asr_cloud_llm_local_tts",
        "cloud_asr_cloud_llm_cloud_tts",
        "cloud_asr_local_llm_local_tts",
        "native_talkmode_stt_tts",
        "browser_web_speech_fallback",
        "offline_mode",
        "degraded_network_mode",
        "mobile_bridge_local_inference",
    ]
    """
    The route.
    """
    status: Literal["skip"]
    """
    Its outcome.
    """
    scenario_ids: ScenarioIdSet
    """
    The scenarios run on it.
    """
    artifact_schema: FilledSet
    """
    The artifacts that it produces.
    """
    skip_reason: Text
    """
    Why it was skipped.
    """


Route = TypeAliasType("Route", ActiveRoute | SkippedRoute)
"""
One deployment route.
"""


ParityMatrix = TypeAliasType("ParityMatrix", list[Route])
"""
One row per deployment route.
"""


class ProofManifest(DocumentWithNulls):
    """
    What both lanes demand of a manifest.
    """

    provider_mode: str
    """
    `mock`, or the name of the real provider. It decides the lane unless the caller does.
    """
    surfaces: StringSet
    """
    The surfaces tested.
    """
    capture_modes: StringSet
    """
    The capture modes tested.
    """
    stressors: StringSet
    """
    The acoustic stressors tested.
    """
    transcript_schema: TranscriptSchema
    """
    What the product promises about its transcripts.
    """
    metrics: Metrics
    """
    The declared numbers.
    """
    evidence: Any | None = None
    """
    The evidence files, as in `Evidence`. The real lane demands them; the mock lane never reads this member.
    """
    adapters: Adapters
    """
    The platform adapters.
    """
    scenarios: Scenarios
    """
    The scenarios that were run.
    """
    dataset_sources: DatasetSources
    """
    The data sets that were used.
    """
    capture_paths: CapturePaths
    """
    The ways in which meetings are captured.
    """
    speaker_operations: SpeakerOperations
    """
    The operations on speaker profiles.
    """
    speaker_name_provenance: NameCases
    """
    How speakers get their names.
    """
    audio_visual_cases: AudioVisualCases
    """
    The audio-visual cases.
    """
    generated_artifact_scores: NotesScores
    """
    The scores of generated notes.
    """
    baseline_comparisons: BaselineComparisons
    """
    The comparisons with other systems.
    """
    adversarial_cases: AdversarialCases
    """
    The adversarial cases.
    """
    qa_review_checklist: QaReviews
    """
    The QA reviews.
    """
    parity_matrix: ParityMatrix
    """
    One row per deployment route.
    """
    recompute: Annotated[Recompute | None, Field(exclude_if=is_absent)] = None
    """
    The evidence from which the numbers are recomputed.
    """
    example: Any | None = None
    """
    `true` says that the evidence is invented. Such a manifest is never publishable.
    """


class ScopedManifest(Document):
    """
    A manifest that claims some things only, and needs only their evidence.
    """

    product: Text
    """
    The product's name and version.
    """
    claims: list[Claim]
    """
    What is claimed. The report lists the rest as not claimed. It may be empty beside `results`.
    """
    metrics: Annotated[dict[str, int | float] | None, Field(exclude_if=is_absent)] = None
    """
    The declared numbers, which `mtp fill` writes. Each must follow from the evidence.
    """
    recompute: Recompute
    """
    The evidence behind the claims.
    """
    results: Annotated[dict[str, BundlePath] | None, Field(exclude_if=is_absent)] = None
    """
    By any name: one system's result that cannot be recomputed, such as a judge's. The report shows its `measurements` as only declared.
    """
    evidence: Annotated[dict[str, BundlePath] | None, Field(exclude_if=is_absent)] = None
    """
    Other files or folders, under any names. They are hashed, and not read.
    """
    example: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    `true` says that the evidence is invented.
    """
