"""The table of claims: what a product can claim in a proof, and the metrics that measure each claim."""

from dataclasses import dataclass

from mtp_models.dicts.proof_manifest import Claim


@dataclass(frozen=True)
class ClaimMeasure:
    label: str
    sources: tuple[str, ...]
    """The members of `recompute` that can measure it."""
    metrics: tuple[str, ...]
    """The most telling come first."""
    quality: str | None = None
    """The quality that it adds to the score."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_IDENTITY = _names("speaker_attributed_wer voice_profile_false_accept_rate voice_profile_false_reject_rate")
_NOTES = _names("""
    hallucination_rate omission_rate notes_factuality summary_factuality source_grounding action_item_extraction
    action_item_owner_date decision_extraction open_question_extraction memory_entity_correctness
""")
_LATENCY = _names("""
    p95_end_to_end_latency_ms p95_final_transcript_latency_ms end_to_end_latency_ms final_transcript_latency_ms
    end_of_turn_latency_ms barge_in_latency_ms ttfa_ms first_note_latency_ms missed_turn_rate first_word_latency_ms
    failure_rate retry_rate dropout_rate unanswered_rate dropped_turn_rate false_cutoff_rate missed_barge_in_rate
    erasure_rate speaker_revision_rate lost_word_rate
""")
_AUDIO_VISUAL = _names("""
    active_speaker_f1 audio_video_association_accuracy active_speaker_map active_speaker_accuracy face_count_accuracy
    off_screen_speaker_detection_accuracy room_feed_heuristic_precision room_feed_heuristic_recall
    visual_acoustic_disagreement_rate
""")
_NETWORK = _names("""
    packet_loss_rate rebuffer_ratio concealed_audio_ratio outbound_packet_loss_rate one_way_latency_ms
    round_trip_time_ms jitter_ms throughput_kbps vmaf ssim psnr_db outage_ratio dropped_call_count
""")

CLAIMS: dict[Claim, ClaimMeasure] = {
    "transcription": ClaimMeasure("Transcription", ("speech",), ("wer", "cer"), "transcript_quality"),
    "diarization": ClaimMeasure("Who spoke when", ("speech",), ("der", "jer"), "diarization_quality"),
    "speaker_identity": ClaimMeasure("Speakers' names", ("speech", "voice"), _IDENTITY, "speaker_identity_quality"),
    "notes": ClaimMeasure("Notes", ("notes",), _NOTES),
    "latency": ClaimMeasure("Latency", ("latency",), _LATENCY),
    "audio_visual": ClaimMeasure("Picture and sound", ("audio_visual",), _AUDIO_VISUAL),
    "privacy": ClaimMeasure("Privacy", ("logs",), ("qa_pass_rate",), "consent_retention_quality"),
    "network": ClaimMeasure("Network", ("network",), _NETWORK),
}

CLAIMED_METRICS = {metric for claim in CLAIMS.values() for metric in claim.metrics}
QUALITIES = {claim.quality: claim for claim in CLAIMS.values() if claim.quality}
ENOUGH_CASES = 20
"""A number that rests on fewer gets a caveat."""
RESOURCE_METRICS = ("real_time_factor", "cpu_percent", "memory_mb")
"""What `mtp run` records."""
