"""The import name of elizaOS's meeting-transcription-proof tool, served by mtp."""

from elizaos_meeting_transcription_proof.cli import build_report, main, validate_manifest
from elizaos_meeting_transcription_proof.dataset_adapters import build_adapter_contract, validate_adapter_contract
from elizaos_meeting_transcription_proof.network_qoe_adapters import (
    build_qoe_adapter_contract,
    validate_qoe_adapter_contract,
)
from elizaos_meeting_transcription_proof.zoom_vtt import parse_zoom_vtt

__all__ = [
    "build_adapter_contract",
    "build_qoe_adapter_contract",
    "build_report",
    "main",
    "parse_zoom_vtt",
    "validate_adapter_contract",
    "validate_manifest",
    "validate_qoe_adapter_contract",
]
