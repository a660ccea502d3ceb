"""Hypothesis strategies with which other services fuzz their own code. Each input comes with its right answer."""

from mtp_core.base.extras import require_extra

require_extra("fuzz", "hypothesis", "fuzzing")

from mtp_core.strategies.alignments import DrawnAlignment, alignments  # noqa: E402
from mtp_core.strategies.documents import DrawnDocument, artifacts, documents, manifests  # noqa: E402
from mtp_core.strategies.fuzzing import fuzz_system  # noqa: E402
from mtp_core.strategies.logs import capture_logs, speaker_logs  # noqa: E402
from mtp_core.strategies.mangling import mangled_bytes, mangled_json  # noqa: E402
from mtp_core.strategies.transcript_files import DrawnTranscript, rttm, transcript_files  # noqa: E402

__all__ = [
    "DrawnAlignment",
    "DrawnDocument",
    "DrawnTranscript",
    "alignments",
    "artifacts",
    "capture_logs",
    "documents",
    "fuzz_system",
    "mangled_bytes",
    "mangled_json",
    "manifests",
    "rttm",
    "speaker_logs",
    "transcript_files",
]
