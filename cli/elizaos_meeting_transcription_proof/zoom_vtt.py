"""Zoom's WebVTT transcripts as meeting artifact segments."""

from mtp_core.compat.zoom_vtt import UNIDENTIFIED, ParsedTranscript, TranscriptSpan, iter_speaker_turns, parse_zoom_vtt

__all__ = ["UNIDENTIFIED", "ParsedTranscript", "TranscriptSpan", "iter_speaker_turns", "parse_zoom_vtt"]
