# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import Count, Finding, NonNegative, Ratio, Sha256
from .notes_result import ScoreRange
from .proof_manifest import (
    AdversarialCase,
    AudioVisualCase,
    BaselineComparison,
    CapturePath,
    Claim,
    DatasetSource,
    Lane,
    NameCase,
    NotesScore,
    QaReview,
    Route,
    Scenario,
    SpeakerOperation,
)
from .result import FindingRows, MeasurementRows, RowSample


class Signer(Document):
    """
    A key. Only `mtp verify --key` shows that it did sign.
    """

    algorithm: Literal["P-256", "Ed25519"]
    """
    The kind of key.
    """
    key_sha256: Sha256
    """
    Digest of the public key, as DER.
    """


class ParitySummary(Document):
    """
    Counts over the routes.
    """

    required_lane_count: Count
    """
    Routes that the contract demands.
    """
    pass_count: Count
    """
    Routes that pass.
    """
    fail_count: Count
    """
    Routes that fail.
    """
    skip_count: Count
    """
    Routes skipped.
    """
    non_skipped_lane_count: Count
    """
    Active routes.
    """
    scenario_count: Count
    """
    Scenarios that the contract demands.
    """
    baseline_regression_count: Count
    """
    Active routes with a regression.
    """
    artifact_schema: list[str]
    """
    The artifacts of the active routes.
    """
    evidence_platforms: list[str]
    """
    The platforms of the active routes.
    """
    publishable: bool
    """
    Whether every route passes and the core platforms are covered. It is computed in the mock lane too.
    """


Recomputation = TypeAliasType("Recomputation", Literal["done", "absent", "skipped"])
"""
`absent`: the manifest has no `recompute` section. `skipped`: the caller turned it off.
"""


class EvidenceDigest(Document):
    """
    What an evidence file held when the report was made.
    """

    path: str
    """
    The path as the manifest gives it.
    """
    size_bytes: int | None
    """
    Its size; null when it was not read.
    """
    sha256: str | None
    """
    Its SHA-256; null when it was not read.
    """
    reason: str | None
    """
    Why it was not read; otherwise null.
    """


class ReportGate(DocumentWithNulls):
    """
    A condition that the caller set. It has the members of a `ScoreGate` too.
    """

    name: Literal["require_publishable", "require_verified", "min_score", "max", "min", "baseline"]
    """
    The gate.
    """
    metric: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The metric, as the caller named it. For any other gate, its name.
    """
    limit: float | None = None
    """
    The worst value that passes, or null if there is none.
    """
    minimum: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    For `min_score`: the lowest score that passes.
    """
    passed: bool
    """
    Whether it holds.
    """
    message: str
    """
    The outcome in words.
    """
    value: float | None = None
    """
    What was held to the limit, or null.
    """


class ReportMetrics(Document):
    """
    The product's numbers.
    """

    transcript_quality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Quality of the words.
    """
    diarization_quality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Quality of who spoke when.
    """
    speaker_identity_quality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
    """
    Quality of speakers' names.
    """
    consent_retention_quality: Annotated[Ratio | None, Field(exclude_if=is_absent)] = None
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


class MeasuredQuality(Document):
    """
    Each is from 0 to 1, or null if it was not measured.
    """

    transcript_quality: float | None
    """
    1 − WER.
    """
    diarization_quality: float | None
    """
    1 − DER.
    """
    speaker_identity_quality: float | None
    """
    1 − the worst of speaker-attributed WER and the two rates of voice profiles.
    """
    consent_retention_quality: float | None
    """
    The share of QA flows that pass.
    """


class ScoredCorpus(Document):
    """
    The size of the reference.
    """

    recordings: Count
    """
    How many were scored.
    """
    sources: Count
    """
    How many distinct recordings those are copies of.
    """
    is_synthetic: bool
    """
    Whether some of the speech is synthetic.
    """


CaveatTopic = TypeAliasType(
    "CaveatTopic", Literal["size", "settings", "synthetic", "perfect", "audio", "failures", "scope", "review"]
)
"""
What a caveat is about.
"""


class ReportNumber(DocumentWithNulls):
    """
    One number or machine verdict.
    """

    section: str
    """
    The manifest's section; or `stressors`, `baselines` or `results`, whose numbers only the report has.
    """
    row: str | None
    """
    The row's id; null in `metrics`.
    """
    name: str
    """
    The member, with `/` between the steps to it.
    """
    status: Literal["recomputed", "recorded", "declared"]
    """
    Whether it was recomputed from the evidence, recorded by `mtp run`, or only declared.
    """
    declared: float | bool | str | None
    """
    What the manifest says; null if it says nothing.
    """
    recomputed: float | bool | str | None
    """
    What the evidence gives.
    """
    signature: str | None
    """
    The method and its settings, the checker among them.
    """
    files: list[str]
    """
    The evidence behind it.
    """
    reason: str | None
    """
    Why it was not recomputed.
    """
    higher_is_better: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    For a number of `results`: its direction.
    """
    shown_with: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    For a quality number: the metrics and the QA flows that bear on it.
    """
    total: float | None = None
    """
    Its denominator; null for a verdict, and for what is only declared.
    """
    total_unit: str | None = None
    """
    What the denominator counts, such as `word`.
    """
    interval: list[int | float] | None = None
    """
    Its 95 % confidence interval, or null.
    """
    sample: Annotated[RowSample | None, Field(exclude_if=is_absent)] = None
    """
    Of an estimate from a review.
    """
    interval_note: str | None = None
    """
    How the interval was made, or why there is none.
    """
    range: Annotated[ScoreRange | None, Field(exclude_if=is_absent)] = None
    """
    For a score of notes that unclear rows could move: how far.
    """


class Caveat(Document):
    """
    One thing that the numbers rest on.
    """

    topic: CaveatTopic
    """
    What it is about.
    """
    message: str
    """
    The caveat in words.
    """


class ProofReport(DocumentWithNulls):
    """
    The outcome of a valid proof manifest. The optional members are those that `mtp` adds to the elizaOS report. In the scoped lane, the lists of rows are empty.
    """

    kind: Literal["meeting_transcription_proof_report"]
    """
    Names this format.
    """
    version: Literal[1]
    """
    The version of this format.
    """
    issue: Literal[12486]
    """
    A constant that the elizaOS registry expects.
    """
    lane: Lane
    """
    The lane in which the manifest was validated.
    """
    score: float | None
    """
    1 in the mock lane; the lowest quality, declared or measured, in the real lane; `measured_score` in the scoped lane.
    """
    publishable: bool
    """
    True in the real lane when every route passes, unless it is an example or a quality is overstated. Neither the score nor another warning bears on it.
    """
    generated_at_unix: Count
    """
    When the report was made, in whole seconds.
    """
    manifest_path: str
    """
    Absolute path of the manifest, links resolved. In the scoped lane, its path from the working directory, or only its name.
    """
    provider_mode: str
    """
    The provider, or the scoped lane's `product`, trimmed and lower-cased.
    """
    surfaces: list[str]
    """
    The surfaces, sorted.
    """
    capture_modes: list[str]
    """
    The capture modes, sorted.
    """
    stressors: list[str]
    """
    The stressors, sorted.
    """
    adapter_ids: list[str]
    """
    The distinct adapter ids, sorted.
    """
    metrics: ReportMetrics
    """
    The known metrics that the manifest declares; in the scoped lane, the recomputed ones.
    """
    evidence_files: dict[str, str]
    """
    Absolute path of each kind of evidence; empty in the mock lane.
    """
    scenarios: list[Scenario]
    """
    The scenarios that were run, normalised.
    """
    dataset_sources: list[DatasetSource]
    """
    The data sets that were used, normalised.
    """
    capture_paths: list[CapturePath]
    """
    The ways in which meetings are captured, normalised.
    """
    speaker_operations: list[SpeakerOperation]
    """
    The operations on speaker profiles, normalised.
    """
    speaker_name_provenance: list[NameCase]
    """
    How speakers get their names, normalised.
    """
    audio_visual_cases: list[AudioVisualCase]
    """
    The audio-visual cases, normalised.
    """
    generated_artifact_scores: list[NotesScore]
    """
    The scores of generated notes, normalised.
    """
    baseline_comparisons: list[BaselineComparison]
    """
    The comparisons with other systems, normalised.
    """
    adversarial_cases: list[AdversarialCase]
    """
    The adversarial cases, normalised.
    """
    qa_review_checklist: list[QaReview]
    """
    The QA reviews, normalised.
    """
    parity_matrix: list[Route]
    """
    One row per deployment route, normalised.
    """
    parity_matrix_summary: ParitySummary
    """
    Counts over the routes.
    """
    mtp_version: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The release that made the report.
    """
    manifest_sha256: Annotated[Sha256 | None, Field(exclude_if=is_absent)] = None
    """
    Digest of the manifest's bytes.
    """
    evidence_digests: Annotated[dict[str, EvidenceDigest] | None, Field(exclude_if=is_absent)] = None
    """
    Size and digest of each kind of evidence; empty in the mock lane.
    """
    verified: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    True when there is no warning and the metrics were recomputed: all 30 in the real lane, or those of the claims in the scoped lane.
    """
    not_verified_reasons: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    Why `verified` is false; empty when it is true.
    """
    example: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether the manifest says that its evidence is invented.
    """
    recomputation: Annotated[Recomputation | None, Field(exclude_if=is_absent)] = None
    """
    Whether numbers were recomputed.
    """
    numbers: Annotated[list[ReportNumber] | None, Field(exclude_if=is_absent)] = None
    """
    Each number and machine verdict of the manifest, and where it comes from.
    """
    remarks: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    What the readers and the metrics said of the evidence.
    """
    file_digests: Annotated[dict[str, EvidenceDigest] | None, Field(exclude_if=is_absent)] = None
    """
    Every other file that the manifest names, by its path in the bundle.
    """
    manifest_from_report: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    In a saved report: the manifest's path from the report's folder. The scoped lane leaves it out if it would pass the root.
    """
    not_publishable_reasons: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    Why `publishable` is false; empty when it is true.
    """
    warnings: Annotated[list[Finding] | None, Field(exclude_if=is_absent)] = None
    """
    The manifest's warnings.
    """
    signer: Annotated[Signer | None, Field(exclude_if=is_absent)] = None
    """
    In a signed report: the key that signed it.
    """
    gates: Annotated[list[ReportGate] | None, Field(exclude_if=is_absent)] = None
    """
    The gates that were asked for, with their outcomes.
    """
    measured_quality: Annotated[MeasuredQuality | None, Field(exclude_if=is_absent)] = None
    """
    The four qualities, as the evidence gives them.
    """
    measured_score: float | None = None
    """
    The lowest measured quality. Null if there is none, or if evidence that is named for one cannot give it.
    """
    not_measured_reasons: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    Why each null quality is null, and `measured_score` if it is.
    """
    product: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Scoped lane: the product.
    """
    claims: Annotated[list[Claim] | None, Field(exclude_if=is_absent)] = None
    """
    Scoped lane: what is claimed.
    """
    not_claimed: Annotated[list[Claim] | None, Field(exclude_if=is_absent)] = None
    """
    Scoped lane: what is not claimed, and was not tested.
    """
    reference_digests: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    By source, such as `speech`: a digest of the references. A baseline must have the same.
    """
    corpus: Annotated[ScoredCorpus | None, Field(exclude_if=is_absent)] = None
    """
    What the product's transcripts were scored on.
    """
    caveats: Annotated[list[Caveat] | None, Field(exclude_if=is_absent)] = None
    """
    What a reader must know beside the headline. A caveat fails nothing.
    """
    warning_subjects: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    By a warning's pointer: the metric or the row that it is about, in words.
    """
    passed: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether every gate passes and no finding is an error.
    """
    measurements: Annotated[MeasurementRows | None, Field(exclude_if=is_absent)] = None
    """
    Every number, as rows.
    """
    findings: Annotated[FindingRows | None, Field(exclude_if=is_absent)] = None
    """
    Errors and warnings.
    """
