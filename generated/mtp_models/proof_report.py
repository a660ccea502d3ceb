# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Literal

from typing_extensions import TypeAliasType

from mtp_models._base import Document

from .common import Count, Finding, Ratio, Sha256
from .proof_manifest import (
    AdversarialCases,
    AudioVisualCases,
    BaselineComparisons,
    CapturePaths,
    DatasetSources,
    Lane,
    Metrics,
    NameCases,
    NotesScores,
    ParityMatrix,
    QaReviews,
    Scenarios,
    SpeakerOperations,
)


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


class ReportNumber(Document):
    """
    One number or machine verdict.
    """

    section: str
    """
    The manifest's section.
    """
    row: str | None
    """
    The row's id; null in `metrics`.
    """
    name: str
    """
    The member, with `/` between the steps to it.
    """
    status: Literal["recomputed", "declared"]
    """
    Whether it was recomputed from the evidence, and agrees.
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
    shown_with: list[str] | None = None
    """
    For a quality number: the metrics and the QA flows that bear on it.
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


class ReportGate(Document):
    """
    A condition that the caller set.
    """

    name: Literal["require_publishable", "require_verified", "min_score", "max", "min"]
    """
    The gate.
    """
    metric: str | None = None
    """
    For `max` and `min`: the metric, as the caller named it.
    """
    limit: int | float | None = None
    """
    For `max` and `min`: the last value that passes.
    """
    minimum: int | float | None = None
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


class ProofReport(Document):
    """
    The outcome of a valid proof manifest. The optional members are those that `mtp` adds to the elizaOS report; it always writes them.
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
    score: Ratio
    """
    1 in the mock lane; in the real lane, the lowest quality metric.
    """
    publishable: bool
    """
    True in the real lane when every route passes, unless it is an example. Neither the score nor a warning bears on it.
    """
    generated_at_unix: Count
    """
    When the report was made, in whole seconds.
    """
    manifest_path: str
    """
    Absolute path of the manifest, links resolved.
    """
    provider_mode: str
    """
    The provider, trimmed and lower-cased.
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
    metrics: Metrics
    """
    The known metrics that the manifest declares.
    """
    evidence_files: dict[str, str]
    """
    Absolute path of each kind of evidence; empty in the mock lane.
    """
    scenarios: Scenarios
    """
    The scenarios that were run, normalised.
    """
    dataset_sources: DatasetSources
    """
    The data sets that were used, normalised.
    """
    capture_paths: CapturePaths
    """
    The ways in which meetings are captured, normalised.
    """
    speaker_operations: SpeakerOperations
    """
    The operations on speaker profiles, normalised.
    """
    speaker_name_provenance: NameCases
    """
    How speakers get their names, normalised.
    """
    audio_visual_cases: AudioVisualCases
    """
    The audio-visual cases, normalised.
    """
    generated_artifact_scores: NotesScores
    """
    The scores of generated notes, normalised.
    """
    baseline_comparisons: BaselineComparisons
    """
    The comparisons with other systems, normalised.
    """
    adversarial_cases: AdversarialCases
    """
    The adversarial cases, normalised.
    """
    qa_review_checklist: QaReviews
    """
    The QA reviews, normalised.
    """
    parity_matrix: ParityMatrix
    """
    One row per deployment route, normalised.
    """
    parity_matrix_summary: ParitySummary
    """
    Counts over the routes.
    """
    mtp_version: str | None = None
    """
    The release that made the report.
    """
    manifest_sha256: Sha256 | None = None
    """
    Digest of the manifest's bytes.
    """
    evidence_digests: dict[str, EvidenceDigest] | None = None
    """
    Size and digest of each kind of evidence; empty in the mock lane.
    """
    verified: bool | None = None
    """
    True in the real lane when there is no warning, and all 30 detailed metrics were recomputed.
    """
    not_verified_reasons: list[str] | None = None
    """
    Why `verified` is false; empty when it is true.
    """
    example: bool | None = None
    """
    Whether the manifest says that its evidence is invented.
    """
    recomputation: Recomputation | None = None
    """
    Whether numbers were recomputed.
    """
    numbers: list[ReportNumber] | None = None
    """
    Each number and machine verdict of the manifest, and where it comes from.
    """
    remarks: list[str] | None = None
    """
    What the readers and the metrics said of the evidence.
    """
    file_digests: dict[str, EvidenceDigest] | None = None
    """
    Every other file that the manifest names, by its path in the bundle.
    """
    manifest_from_report: str | None = None
    """
    In a saved report: the manifest's path from the report's folder.
    """
    not_publishable_reasons: list[str] | None = None
    """
    Why `publishable` is false; empty when it is true.
    """
    warnings: list[Finding] | None = None
    """
    The manifest's warnings.
    """
    signer: Signer | None = None
    """
    In a signed report: the key that signed it.
    """
    gates: list[ReportGate] | None = None
    """
    The gates that were asked for, with their outcomes.
    """
