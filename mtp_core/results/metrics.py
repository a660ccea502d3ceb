"""The table of metrics: what each one is called, what it is measured in, and which way is better."""

from dataclasses import dataclass
from typing import Literal

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice

Unit = Literal["ratio", "ms", "count", "points", "dB", "kbit/s", "%", "MB", "s", "USD", "bytes", "×"]
Direction = Literal["higher", "lower"]


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    """In plain words, without the unit."""
    unit: Unit
    better: Direction
    short: str | None = None
    """The name that the field uses for it, such as `WER`."""
    scorer: str | None = None
    """For a metric of `mtp score`: its `Scorer`, as `module:name` below `mtp_core.scoring`."""
    same_as: str | None = None
    """For the name that a manifest or a data set uses: the metric that is computed for it."""

    @property
    def higher_is_better(self) -> bool:
        return self.better == "higher"

    @property
    def title(self) -> str:
        """The heading of a column."""
        return self.short or self.label


# fmt: off
_SPEECH = (
    Metric("wer", "Word error rate", "ratio", "lower", "WER", "scorers:WER"),
    Metric("cer", "Character error rate", "ratio", "lower", "CER", "scorers:CER"),
    Metric("sa_wer", "Word error rate under speakers' names", "ratio", "lower", "SA-WER", "scorers:SA_WER"),
    Metric("cpwer", "Word error rate by speaker", "ratio", "lower", "cpWER", "scorers:CPWER"),
    Metric("tcpwer", "Word error rate by speaker and time", "ratio", "lower", "tcpWER", "scorers:TCPWER"),
    Metric("orcwer", "Word error rate allowing for overlap", "ratio", "lower", "ORC-WER", "scorers:ORCWER"),
    Metric("tcorcwer", "Timed word error rate allowing for overlap", "ratio", "lower", "tcORC-WER", "scorers:TCORCWER"),
    Metric("wder", "Words given to the wrong speaker", "ratio", "lower", "WDER", "scorers:WDER"),
    Metric("der", "Diarization error rate", "ratio", "lower", "DER", "scorers:DER"),
    Metric("jer", "Jaccard error rate", "ratio", "lower", "JER", "scorers:JER"),
    Metric("speaker_attribution_accuracy", "Attribution accuracy (ignores names)", "ratio", "higher",
           scorer="scorers:ATTRIBUTION"),
    Metric("speaker_name_accuracy", "Speaker name accuracy", "ratio", "higher"),
)
_SPEECH_ERRORS = (
    Metric("keyword_precision", "Keyword precision", "ratio", "higher", scorer="error_scorers:KEYWORD_PRECISION"),
    Metric("keyword_recall", "Keyword recall", "ratio", "higher", scorer="error_scorers:KEYWORD_RECALL"),
    Metric("keyword_f1", "Keyword F1", "ratio", "higher", scorer="error_scorers:KEYWORD_F1"),
    Metric("number_error_rate", "Number error rate", "ratio", "lower", scorer="error_scorers:NUMBERS"),
    Metric("negation_error_rate", "Negation error rate", "ratio", "lower", scorer="error_scorers:NEGATIONS"),
    Metric("name_error_rate", "Name error rate", "ratio", "lower", scorer="error_scorers:NAMES"),
    Metric("wer_in_overlap", "WER in overlap", "ratio", "lower", scorer="error_scorers:IN_OVERLAP"),
    Metric("wer_outside_overlap", "WER outside overlap", "ratio", "lower", scorer="error_scorers:OUTSIDE_OVERLAP"),
    Metric("invented_word_rate", "Invented words", "ratio", "lower", scorer="error_scorers:INVENTED"),
    Metric("looped_word_rate", "Words in loops", "ratio", "lower", scorer="error_scorers:LOOPED"),
    Metric("dropped_word_rate", "Dropped words", "ratio", "lower", scorer="error_scorers:DROPPED"),
)
_NOTES = (
    Metric("summary_factuality", "Summary factuality", "ratio", "higher"),
    Metric("action_item_owner_date", "Tasks with owner and date", "ratio", "higher"),
    Metric("decision_extraction", "Decision extraction", "ratio", "higher"),
    Metric("open_question_extraction", "Open question extraction", "ratio", "higher"),
    Metric("memory_entity_correctness", "Memory entity correctness", "ratio", "higher"),
    Metric("hallucination_rate", "Hallucination rate", "ratio", "lower"),
    Metric("omission_rate", "Omission rate", "ratio", "lower"),
    Metric("source_grounding", "Source grounding", "ratio", "higher"),
    Metric("notes_factuality", "Notes factuality", "ratio", "higher"),
    Metric("action_item_extraction", "Action item extraction", "ratio", "higher"),
    Metric("unsupported_claim_rate", "Unsupported claim rate", "ratio", "lower"),
    Metric("overall_score", "Overall score", "points", "higher"),
)
_DATA_SETS = (
    Metric("agenda_topic_coverage", "Agenda topic coverage", "ratio", "higher"),
    Metric("query_answer_correctness", "Query answer correctness", "ratio", "higher"),
    Metric("quote_grounding", "Quote grounding", "ratio", "higher"),
    Metric("summary_faithfulness", "Summary faithfulness", "ratio", "higher"),
)
_VOICES_AND_FACES = (
    Metric("voice_profile_false_accept_rate", "Voice profile false accept rate", "ratio", "lower"),
    Metric("voice_profile_false_reject_rate", "Voice profile false reject rate", "ratio", "lower"),
    Metric("equal_error_rate", "Equal error rate", "ratio", "lower"),
    Metric("active_speaker_accuracy", "Active speaker accuracy", "ratio", "higher"),
    Metric("active_speaker_f1", "Active speaker F1", "ratio", "higher"),
    Metric("active_speaker_map", "Active speaker mAP", "ratio", "higher"),
    Metric("face_count_accuracy", "Face count accuracy", "ratio", "higher"),
    Metric("audio_video_association_accuracy", "Audio-video association accuracy", "ratio", "higher"),
    Metric("off_screen_speaker_detection_accuracy", "Off-screen speaker detection accuracy", "ratio", "higher"),
    Metric("room_feed_heuristic_precision", "Room feed heuristic precision", "ratio", "higher"),
    Metric("room_feed_heuristic_recall", "Room feed heuristic recall", "ratio", "higher"),
    Metric("visual_acoustic_disagreement_rate", "Visual-acoustic disagreement rate", "ratio", "lower"),
)
_LATENCY = (
    Metric("end_of_turn_latency_ms", "End-of-turn latency", "ms", "lower"),
    Metric("barge_in_latency_ms", "Barge-in latency", "ms", "lower"),
    Metric("end_to_end_latency_ms", "End-to-end latency", "ms", "lower"),
    Metric("ttfa_ms", "Time to first audio", "ms", "lower"),
    Metric("final_transcript_latency_ms", "Final transcript latency", "ms", "lower"),
    Metric("first_note_latency_ms", "First note latency", "ms", "lower"),
    Metric("unanswered_rate", "Unanswered rate", "ratio", "lower"),
    Metric("failure_rate", "Failure rate", "ratio", "lower"),
    Metric("dropout_rate", "Dropout rate", "ratio", "lower"),
    Metric("retry_rate", "Retry rate", "ratio", "lower"),
    Metric("retry_count", "Retry count", "count", "lower"),
)
_NETWORK = (
    Metric("throughput_kbps", "Throughput", "kbit/s", "higher"),
    Metric("packet_loss_rate", "Packet loss rate", "ratio", "lower"),
    Metric("one_way_latency_ms", "One-way latency", "ms", "lower"),
    Metric("rebuffer_ratio", "Rebuffer ratio", "ratio", "lower"),
    Metric("edge_freeze_ratio", "Edge freeze ratio", "ratio", "lower"),
    Metric("pause_ratio", "Video pause ratio", "ratio", "lower"),
    Metric("outage_ratio", "Outage ratio", "ratio", "lower"),
    Metric("dropped_call_count", "Dropped calls", "count", "lower"),
    Metric("freeze_count", "Freezes", "count", "lower"),
    Metric("concealed_audio_ratio", "Concealed audio ratio", "ratio", "lower"),
    Metric("outbound_packet_loss_rate", "Outbound packet loss rate", "ratio", "lower"),
    Metric("jitter_ms", "Jitter", "ms", "lower"),
    Metric("round_trip_time_ms", "Round-trip time", "ms", "lower"),
    Metric("call_duration_s", "Call duration", "s", "higher"),
    Metric("video_duration_s", "Video duration", "s", "higher"),
    Metric("frame_count", "Frames", "count", "higher"),
    Metric("ssim", "Structural similarity", "ratio", "higher", "SSIM"),
    Metric("psnr_db", "Peak signal-to-noise ratio", "dB", "higher", "PSNR"),
    Metric("vmaf", "Perceived video quality", "points", "higher", "VMAF"),
    Metric("vif", "Visual information fidelity", "ratio", "higher", "VIF"),
    *(Metric(f"vif_scale_{scale}", f"VIF scale {scale}", "ratio", "higher") for scale in range(4)),
)
_RESOURCES = (
    Metric("real_time_factor", "Real-time factor", "×", "lower"),
    Metric("cpu_percent", "CPU", "%", "lower"),
    Metric("memory_mb", "Memory", "MB", "lower"),
    Metric("cloud_cost_usd", "Cloud cost", "USD", "lower"),
    Metric("network_bytes", "Network traffic", "bytes", "lower"),
    Metric("battery_percent_delta", "Battery change", "%", "higher"),
)
_QUALITIES = (
    Metric("qa_pass_rate", "Privacy checks passed", "ratio", "higher"),
    Metric("transcript_quality", "Transcript quality", "ratio", "higher"),
    Metric("diarization_quality", "Diarization quality", "ratio", "higher"),
    Metric("speaker_identity_quality", "Speaker identity quality", "ratio", "higher"),
    Metric("consent_retention_quality", "Consent and retention quality", "ratio", "higher"),
)
_OTHER_NAMES = (
    Metric("speaker_attributed_wer", "Speaker-attributed WER", "ratio", "lower", same_as="sa_wer"),
    Metric("overlap_aware_wer", "Overlap-aware WER", "ratio", "lower", same_as="tcorcwer"),
    Metric("cp_wer", "Word error rate by speaker", "ratio", "lower", "cpWER", same_as="cpwer"),
    Metric("transcript_word_error_rate", "Word error rate", "ratio", "lower", same_as="wer"),
    Metric("diarization_error_rate", "Diarization error rate", "ratio", "lower", same_as="der"),
    Metric("action_item_f1", "Action item F1", "ratio", "higher", same_as="action_item_extraction"),
    Metric("decision_f1", "Decision F1", "ratio", "higher", same_as="decision_extraction"),
    Metric("latency_ms", "Latency", "ms", "lower", same_as="final_transcript_latency_ms"),
)
# fmt: on
_GROUPS = (
    _SPEECH,
    _SPEECH_ERRORS,
    _NOTES,
    _DATA_SETS,
    _VOICES_AND_FACES,
    _LATENCY,
    _NETWORK,
    _RESOURCES,
    _QUALITIES,
    _OTHER_NAMES,
)

METRICS = {metric.id: metric for group in _GROUPS for metric in group}

_PERCENTILES = ("p5", "p50", "p95", "p99")


def get_metric(metric_id: str) -> Metric:
    """The metric, or a percentile of one, such as `p95_ttfa_ms`. An unlisted id is an error: it has no direction."""
    percentile, _, base_id = metric_id.partition("_")
    if percentile in _PERCENTILES and base_id in METRICS:
        base = METRICS[base_id]
        name = base.short or base.label[0].lower() + base.label[1:]
        return Metric(metric_id, f"{percentile.upper()} {name}", base.unit, base.better)
    check_choice("metric", metric_id, METRICS)
    return METRICS[metric_id]


def find_metric(metric_id: str) -> Metric | None:
    """None for an unlisted id, which a result of a later release may hold."""
    try:
        return get_metric(metric_id)
    except UsageError:
        return None
