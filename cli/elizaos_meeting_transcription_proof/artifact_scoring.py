"""The eight scores of generated notes."""

from mtp_core.compat.artifact_scoring import GENERATED_ARTIFACT_SCORE_IDS, score_generated_artifacts

__all__ = ["GENERATED_ARTIFACT_SCORE_IDS", "score_generated_artifacts"]
