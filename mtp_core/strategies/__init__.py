"""Hypothesis strategies for mtp's documents, with which other services fuzz their own code."""

from mtp_core.base.extras import require_extra

require_extra("fuzz", "hypothesis", "mtp_core.strategies")

from mtp_core.strategies.documents import DrawnDocument, artifacts, documents, manifests  # noqa: E402
from mtp_core.strategies.logs import capture_logs, speaker_logs  # noqa: E402
from mtp_core.strategies.transcript_files import rttm  # noqa: E402

__all__ = ["DrawnDocument", "artifacts", "capture_logs", "documents", "manifests", "rttm", "speaker_logs"]
