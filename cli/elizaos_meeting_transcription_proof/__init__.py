"""The import name of elizaOS's meeting-transcription-proof tool, served by mtp."""

from elizaos_meeting_transcription_proof.cli import build_report, main, validate_manifest
from elizaos_meeting_transcription_proof.dataset_adapters import build_adapter_contract, validate_adapter_contract
from elizaos_meeting_transcription_proof.meeting_scoring import (
    compare_to_baseline,
    diarization_error_rate,
    score_transcript,
    word_error_rate,
)
from elizaos_meeting_transcription_proof.network_qoe_adapters import (
    build_qoe_adapter_contract,
    validate_qoe_adapter_contract,
)
from elizaos_meeting_transcription_proof.zoom_vtt import parse_zoom_vtt

__all__ = [
    "build_adapter_contract",
    "build_qoe_adapter_contract",
    "build_report",
    "compare_to_baseline",
    "diarization_error_rate",
    "main",
    "parse_zoom_vtt",
    "score_transcript",
    "validate_adapter_contract",
    "validate_manifest",
    "validate_qoe_adapter_contract",
    "word_error_rate",
]
