"""The original's command line, its two functions and its constants."""

import argparse
from pathlib import Path
from typing import Any

import mtp_core
from mtp_cli.console import describe_failure, echo, note
from mtp_core.base.files import real_path
from mtp_core.base.wording import printable
from mtp_core.compat.constants import (
    ALLOWED_AUDIO_VISUAL_IDENTITY_SOURCES,
    BASELINE_COMPARISON_TYPES,
    BASELINE_REVIEW_STATUSES,
    BASELINE_RUN_STATUSES,
    CONFIRMED_SPEAKER_NAME_RESOLUTIONS,
    FORBIDDEN_SPEAKER_NAME_POLICY_TERMS,
    GENERATED_ARTIFACT_JUDGE_MODES,
    KNOWN_METRICS,
    LANES,
    LATENCY_METRICS,
    PARITY_EVIDENCE_PLATFORMS,
    PARITY_LANE_STATUSES,
    PARITY_NON_NEGATIVE_METRICS,
    PARITY_NUMERIC_METRICS,
    PARITY_PRIVACY_MODES,
    PARITY_RATIO_METRICS,
    PARITY_REQUIRED_EVIDENCE_PLATFORMS,
    PARITY_STRING_METRICS,
    QA_VERDICTS,
    RATIO_METRICS,
    REQUIRED_ADVERSARIAL_CLASSES,
    REQUIRED_ADVERSARIAL_FIELDS,
    REQUIRED_AUDIO_VISUAL_CASES,
    REQUIRED_AUDIO_VISUAL_COVERAGE,
    REQUIRED_AUDIO_VISUAL_FIELDS,
    REQUIRED_AUDIO_VISUAL_METRICS,
    REQUIRED_AUDIO_VISUAL_TASKS,
    REQUIRED_BASELINE_COMPARISON_FIELDS,
    REQUIRED_BASELINE_COMPARISONS,
    REQUIRED_BASELINE_CONDITIONS,
    REQUIRED_BASELINE_METRICS,
    REQUIRED_CAPTURE_MODES,
    REQUIRED_CAPTURE_PATH_FIELDS,
    REQUIRED_CAPTURE_PATHS,
    REQUIRED_DATASET_ANNOTATIONS,
    REQUIRED_DATASET_CONDITIONS,
    REQUIRED_DATASET_FIELDS,
    REQUIRED_DETAILED_METRICS,
    REQUIRED_EVIDENCE,
    REQUIRED_FUZZ_TARGETS,
    REQUIRED_GENERATED_ARTIFACT_SCORE_FIELDS,
    REQUIRED_GENERATED_ARTIFACT_SCORE_IDS,
    REQUIRED_PARITY_ARTIFACT_SCHEMA,
    REQUIRED_PARITY_EVIDENCE,
    REQUIRED_PARITY_LANES,
    REQUIRED_PARITY_METRICS,
    REQUIRED_QA_FIELDS,
    REQUIRED_QA_FLOWS,
    REQUIRED_QUALITY_METRICS,
    REQUIRED_SCENARIO_FIELDS,
    REQUIRED_SCENARIOS,
    REQUIRED_SPEAKER_NAME_PROVENANCE_CASES,
    REQUIRED_SPEAKER_NAME_PROVENANCE_FIELDS,
    REQUIRED_SPEAKER_NAME_RESOLUTIONS,
    REQUIRED_SPEAKER_NAME_SIGNALS,
    REQUIRED_SPEAKER_NAME_SOURCES,
    REQUIRED_SPEAKER_OPERATION_FIELDS,
    REQUIRED_SPEAKER_OPERATIONS,
    REQUIRED_SURFACES,
)
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.report.normalise import report_content
from mtp_core.proof.validate import check_fully
from mtp_core.results.kinds import REPORT_NAME
from mtp_core.validation.documents import read_value
from mtp_core.validation.lanes import MOCK_LANE
from mtp_fixtures import MOCK_MANIFEST

__all__ = [
    "ALLOWED_AUDIO_VISUAL_IDENTITY_SOURCES",
    "BASELINE_COMPARISON_TYPES",
    "BASELINE_REVIEW_STATUSES",
    "BASELINE_RUN_STATUSES",
    "CONFIRMED_SPEAKER_NAME_RESOLUTIONS",
    "FORBIDDEN_SPEAKER_NAME_POLICY_TERMS",
    "GENERATED_ARTIFACT_JUDGE_MODES",
    "KNOWN_METRICS",
    "LANES",
    "LATENCY_METRICS",
    "PARITY_EVIDENCE_PLATFORMS",
    "PARITY_LANE_STATUSES",
    "PARITY_NON_NEGATIVE_METRICS",
    "PARITY_NUMERIC_METRICS",
    "PARITY_PRIVACY_MODES",
    "PARITY_RATIO_METRICS",
    "PARITY_REQUIRED_EVIDENCE_PLATFORMS",
    "PARITY_STRING_METRICS",
    "QA_VERDICTS",
    "RATIO_METRICS",
    "REQUIRED_ADVERSARIAL_CLASSES",
    "REQUIRED_ADVERSARIAL_FIELDS",
    "REQUIRED_AUDIO_VISUAL_CASES",
    "REQUIRED_AUDIO_VISUAL_COVERAGE",
    "REQUIRED_AUDIO_VISUAL_FIELDS",
    "REQUIRED_AUDIO_VISUAL_METRICS",
    "REQUIRED_AUDIO_VISUAL_TASKS",
    "REQUIRED_BASELINE_COMPARISONS",
    "REQUIRED_BASELINE_COMPARISON_FIELDS",
    "REQUIRED_BASELINE_CONDITIONS",
    "REQUIRED_BASELINE_METRICS",
    "REQUIRED_CAPTURE_MODES",
    "REQUIRED_CAPTURE_PATHS",
    "REQUIRED_CAPTURE_PATH_FIELDS",
    "REQUIRED_DATASET_ANNOTATIONS",
    "REQUIRED_DATASET_CONDITIONS",
    "REQUIRED_DATASET_FIELDS",
    "REQUIRED_DETAILED_METRICS",
    "REQUIRED_EVIDENCE",
    "REQUIRED_FUZZ_TARGETS",
    "REQUIRED_GENERATED_ARTIFACT_SCORE_FIELDS",
    "REQUIRED_GENERATED_ARTIFACT_SCORE_IDS",
    "REQUIRED_PARITY_ARTIFACT_SCHEMA",
    "REQUIRED_PARITY_EVIDENCE",
    "REQUIRED_PARITY_LANES",
    "REQUIRED_PARITY_METRICS",
    "REQUIRED_QA_FIELDS",
    "REQUIRED_QA_FLOWS",
    "REQUIRED_QUALITY_METRICS",
    "REQUIRED_SCENARIOS",
    "REQUIRED_SCENARIO_FIELDS",
    "REQUIRED_SPEAKER_NAME_PROVENANCE_CASES",
    "REQUIRED_SPEAKER_NAME_PROVENANCE_FIELDS",
    "REQUIRED_SPEAKER_NAME_RESOLUTIONS",
    "REQUIRED_SPEAKER_NAME_SIGNALS",
    "REQUIRED_SPEAKER_NAME_SOURCES",
    "REQUIRED_SPEAKER_OPERATIONS",
    "REQUIRED_SPEAKER_OPERATION_FIELDS",
    "REQUIRED_SURFACES",
    "build_report",
    "main",
    "validate_manifest",
]


def validate_manifest(manifest: dict[str, Any], *, lane: str, manifest_path: Path) -> dict[str, Any]:
    """The manifest's normalised content. Raises a ValueError that lists every fault.

    Args:
        manifest: The parsed manifest.
        lane: `mocked_plumbing` or `real_product`.
        manifest_path: Where it was read from. Its relative paths start at that folder.
    """
    document = read_value(manifest, real_path(manifest_path).parent)
    recomputation = Recomputation()
    result = check_fully(document, recomputation, lane=lane)
    if not result.valid:
        raise mtp_core.InvalidDocument(result)
    return report_content(document.value, lane, document.folder, recomputation.found.values)


def build_report(*, lane: str, manifest_path: Path) -> dict[str, Any]:
    """The report of a manifest. Raises a ValueError that lists every fault.

    Args:
        lane: `mocked_plumbing` or `real_product`.
        manifest_path: The manifest's path.
    """
    return dict(mtp_core.build_report(manifest_path, lane=lane))


def main(argv: list[str] | None = None) -> int:
    """Run the command, and return its exit code.

    Args:
        argv: Its arguments. By default, those of this process.
    """
    parser = argparse.ArgumentParser(
        prog="meeting-transcription-proof", description="Validate a proof manifest and write its report."
    )
    parser.add_argument("--lane", choices=sorted(LANES), default=MOCK_LANE, help="default: %(default)s")
    parser.add_argument("--manifest", type=Path, default=MOCK_MANIFEST, help="default: the bundled mock manifest")
    parser.add_argument("--output", type=Path, required=True, help="folder that receives the report")
    # The original has no such flag, so this also shows which of the two is running.
    parser.add_argument("--version", action="version", version=f"mtp {mtp_core.__version__}")
    options = parser.parse_args(argv)
    try:
        report = mtp_core.write_report(options.manifest, options.output, lane=options.lane, page=False)
    except (mtp_core.MtpError, OSError) as error:
        # The original exits with 1 for an unreadable file too.
        note(describe_failure(error))
        return 1
    for warning in report["warnings"]:
        note(mtp_core.Finding(**warning).describe(str(options.manifest)))
    if options.lane != MOCK_LANE:
        for reason in report["not_publishable_reasons"]:
            note(f"not publishable: {reason}")
    echo(printable(str(options.output / REPORT_NAME)))
    return 0
