# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from mtp_models._base import Document


class SpeechMetrics(Document):
    """
    What `mtp score` measures.
    """

    wer: int | float | None = None
    """
    Word error rate
    """
    cer: int | float | None = None
    """
    Character error rate
    """
    sa_wer: int | float | None = None
    """
    Word error rate under speakers' names
    """
    cpwer: int | float | None = None
    """
    Word error rate by speaker
    """
    tcpwer: int | float | None = None
    """
    Word error rate by speaker and time
    """
    orcwer: int | float | None = None
    """
    Word error rate allowing for overlap
    """
    tcorcwer: int | float | None = None
    """
    Timed word error rate allowing for overlap
    """
    wder: int | float | None = None
    """
    Words given to the wrong speaker
    """
    der: int | float | None = None
    """
    Diarization error rate
    """
    jer: int | float | None = None
    """
    Jaccard error rate
    """
    speaker_attribution_accuracy: int | float | None = None
    """
    Attribution accuracy (ignores names)
    """
    keyword_precision: int | float | None = None
    """
    Keyword precision
    """
    keyword_recall: int | float | None = None
    """
    Keyword recall
    """
    keyword_f1: int | float | None = None
    """
    Keyword F1
    """
    number_error_rate: int | float | None = None
    """
    Number error rate
    """
    negation_error_rate: int | float | None = None
    """
    Negation error rate
    """
    name_error_rate: int | float | None = None
    """
    Name error rate
    """
    wer_in_overlap: int | float | None = None
    """
    WER in overlap
    """
    wer_outside_overlap: int | float | None = None
    """
    WER outside overlap
    """
    invented_word_rate: int | float | None = None
    """
    Invented words
    """
    looped_word_rate: int | float | None = None
    """
    Words in loops
    """
    dropped_word_rate: int | float | None = None
    """
    Dropped words
    """


class NotesMetrics(Document):
    """
    What `mtp notes` measures.
    """

    summary_factuality: int | float | None = None
    """
    Summary factuality
    """
    action_item_owner_date: int | float | None = None
    """
    Tasks with owner and date
    """
    decision_extraction: int | float | None = None
    """
    Decision extraction
    """
    open_question_extraction: int | float | None = None
    """
    Open question extraction
    """
    memory_entity_correctness: int | float | None = None
    """
    Memory entity correctness
    """
    hallucination_rate: int | float | None = None
    """
    Hallucination rate
    """
    omission_rate: int | float | None = None
    """
    Omission rate
    """
    source_grounding: int | float | None = None
    """
    Source grounding
    """
    notes_factuality: int | float | None = None
    """
    Notes factuality
    """
    action_item_extraction: int | float | None = None
    """
    Action item extraction
    """


class DatasetMetrics(Document):
    """
    What only `mtp dataset score` measures.
    """

    agenda_topic_coverage: int | float | None = None
    """
    Agenda topic coverage
    """
    query_answer_correctness: int | float | None = None
    """
    Query answer correctness
    """
    quote_grounding: int | float | None = None
    """
    Quote grounding
    """
    summary_faithfulness: int | float | None = None
    """
    Summary faithfulness
    """


class VoiceAndFaceMetrics(Document):
    """
    What `mtp measure voice` and `mtp measure av` measure.
    """

    voice_profile_false_accept_rate: int | float | None = None
    """
    Voice profile false accept rate
    """
    voice_profile_false_reject_rate: int | float | None = None
    """
    Voice profile false reject rate
    """
    equal_error_rate: int | float | None = None
    """
    Equal error rate
    """
    active_speaker_accuracy: int | float | None = None
    """
    Active speaker accuracy
    """
    active_speaker_f1: int | float | None = None
    """
    Active speaker F1
    """
    active_speaker_map: int | float | None = None
    """
    Active speaker mAP
    """
    face_count_accuracy: int | float | None = None
    """
    Face count accuracy
    """
    audio_video_association_accuracy: int | float | None = None
    """
    Audio-video association accuracy
    """
    off_screen_speaker_detection_accuracy: int | float | None = None
    """
    Off-screen speaker detection accuracy
    """
    room_feed_heuristic_precision: int | float | None = None
    """
    Room feed heuristic precision
    """
    room_feed_heuristic_recall: int | float | None = None
    """
    Room feed heuristic recall
    """
    visual_acoustic_disagreement_rate: int | float | None = None
    """
    Visual-acoustic disagreement rate
    """


class LatencyMetrics(Document):
    """
    What `mtp measure latency` measures.
    """

    end_of_turn_latency_ms: int | float | None = None
    """
    End-of-turn latency
    """
    barge_in_latency_ms: int | float | None = None
    """
    Barge-in latency
    """
    end_to_end_latency_ms: int | float | None = None
    """
    End-to-end latency
    """
    ttfa_ms: int | float | None = None
    """
    Time to first audio
    """
    final_transcript_latency_ms: int | float | None = None
    """
    Final transcript latency
    """
    first_note_latency_ms: int | float | None = None
    """
    First note latency
    """
    unanswered_rate: int | float | None = None
    """
    Unanswered rate
    """
    failure_rate: int | float | None = None
    """
    Failure rate
    """
    dropout_rate: int | float | None = None
    """
    Dropout rate
    """
    retry_rate: int | float | None = None
    """
    Retry rate
    """
    retry_count: int | float | None = None
    """
    Retry count
    """


class LiveMetrics(Document):
    """
    What only `mtp run --live` measures.
    """

    first_word_latency_ms: int | float | None = None
    """
    First word latency
    """
    missed_turn_rate: int | float | None = None
    """
    Missed turns
    """
    dropped_turn_rate: int | float | None = None
    """
    Turns not transcribed
    """
    false_cutoff_rate: int | float | None = None
    """
    False cutoffs
    """
    missed_handover_rate: int | float | None = None
    """
    Missed changes of speaker with no pause
    """
    missed_barge_in_rate: int | float | None = None
    """
    Interruptions ignored
    """
    forced_final_rate: int | float | None = None
    """
    Forced finals
    """
    erasure_rate: int | float | None = None
    """
    Erasure
    """
    speaker_revision_rate: int | float | None = None
    """
    Speaker revisions
    """
    lost_word_rate: int | float | None = None
    """
    Words lost to the connection
    """


class NetworkMetrics(Document):
    """
    What `mtp qoe` measures.
    """

    throughput_kbps: int | float | None = None
    """
    Throughput
    """
    packet_loss_rate: int | float | None = None
    """
    Packet loss rate
    """
    one_way_latency_ms: int | float | None = None
    """
    One-way latency
    """
    rebuffer_ratio: int | float | None = None
    """
    Rebuffer ratio
    """
    edge_freeze_ratio: int | float | None = None
    """
    Edge freeze ratio
    """
    pause_ratio: int | float | None = None
    """
    Video pause ratio
    """
    outage_ratio: int | float | None = None
    """
    Outage ratio
    """
    dropped_call_count: int | float | None = None
    """
    Dropped calls
    """
    freeze_count: int | float | None = None
    """
    Freezes
    """
    concealed_audio_ratio: int | float | None = None
    """
    Concealed audio ratio
    """
    outbound_packet_loss_rate: int | float | None = None
    """
    Outbound packet loss rate
    """
    jitter_ms: int | float | None = None
    """
    Jitter
    """
    round_trip_time_ms: int | float | None = None
    """
    Round-trip time
    """
    call_duration_s: int | float | None = None
    """
    Call duration
    """
    video_duration_s: int | float | None = None
    """
    Video duration
    """
    frame_count: int | float | None = None
    """
    Frames
    """
    ssim: int | float | None = None
    """
    Structural similarity
    """
    psnr_db: int | float | None = None
    """
    Peak signal-to-noise ratio
    """
    vmaf: int | float | None = None
    """
    Perceived video quality
    """
    vif: int | float | None = None
    """
    Visual information fidelity
    """
    vif_scale_0: int | float | None = None
    """
    VIF scale 0
    """
    vif_scale_1: int | float | None = None
    """
    VIF scale 1
    """
    vif_scale_2: int | float | None = None
    """
    VIF scale 2
    """
    vif_scale_3: int | float | None = None
    """
    VIF scale 3
    """


class RunMetrics(Document):
    """
    What `mtp run` measures beside the scores. A baseline gates none of them, as they depend on the machine.
    """

    real_time_factor: int | float | None = None
    """
    Real-time factor
    """
    cpu_seconds: int | float | None = None
    """
    CPU time
    """
    peak_memory_mb: int | float | None = None
    """
    Peak memory
    """


class ResourceMetrics(Document):
    """
    What else a product uses.
    """

    cpu_percent: int | float | None = None
    """
    CPU
    """
    memory_mb: int | float | None = None
    """
    Memory
    """
    cloud_cost_usd: int | float | None = None
    """
    Cloud cost
    """
    network_bytes: int | float | None = None
    """
    Network traffic
    """
    network_bytes_sent: int | float | None = None
    """
    Traffic to the product
    """
    network_bytes_received: int | float | None = None
    """
    Traffic from the product
    """
    payload_bytes_sent: int | float | None = None
    """
    Payload to the product
    """
    payload_bytes_received: int | float | None = None
    """
    Payload from the product
    """
    send_lateness_ms: int | float | None = None
    """
    Lateness of mtp's sending
    """
    battery_percent_delta: int | float | None = None
    """
    Battery change
    """


class QualityMetrics(Document):
    """
    Shares of checks, and the qualities and scores of a proof.
    """

    unsupported_claim_rate: int | float | None = None
    """
    Unsupported claim rate
    """
    overall_score: int | float | None = None
    """
    Overall score
    """
    qa_pass_rate: int | float | None = None
    """
    Privacy checks passed
    """
    transcript_quality: int | float | None = None
    """
    Transcript quality
    """
    diarization_quality: int | float | None = None
    """
    Diarization quality
    """
    speaker_identity_quality: int | float | None = None
    """
    Speaker identity quality
    """
    consent_retention_quality: int | float | None = None
    """
    Consent and retention quality
    """
    speaker_name_accuracy: int | float | None = None
    """
    Speaker name accuracy
    """
    invariant_pass_rate: int | float | None = None
    """
    Invariants that hold
    """
    valid_file_rate: int | float | None = None
    """
    Valid files
    """
    score: int | float | None = None
    """
    Score
    """
    measured_score: int | float | None = None
    """
    Measured score
    """


class OtherMetricNames(Document):
    """
    The names that manifests and data sets use for the metrics above.
    """

    speaker_attributed_wer: int | float | None = None
    """
    Speaker-attributed WER
    """
    overlap_aware_wer: int | float | None = None
    """
    Overlap-aware WER
    """
    cp_wer: int | float | None = None
    """
    Word error rate by speaker
    """
    transcript_word_error_rate: int | float | None = None
    """
    Word error rate
    """
    diarization_error_rate: int | float | None = None
    """
    Diarization error rate
    """
    action_item_f1: int | float | None = None
    """
    Action item F1
    """
    decision_f1: int | float | None = None
    """
    Decision F1
    """
    latency_ms: int | float | None = None
    """
    Latency
    """
