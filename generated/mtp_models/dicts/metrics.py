# Written by `make generate` from contracts/. Do not edit.


from typing import NotRequired

from typing_extensions import TypedDict


class SpeechMetrics(TypedDict):
    """
    What `mtp score` measures.
    """

    wer: NotRequired[float]
    """
    Word error rate
    """
    cer: NotRequired[float]
    """
    Character error rate
    """
    sa_wer: NotRequired[float]
    """
    Word error rate under speakers' names
    """
    cpwer: NotRequired[float]
    """
    Word error rate by speaker
    """
    tcpwer: NotRequired[float]
    """
    Word error rate by speaker and time
    """
    orcwer: NotRequired[float]
    """
    Word error rate allowing for overlap
    """
    tcorcwer: NotRequired[float]
    """
    Timed word error rate allowing for overlap
    """
    wder: NotRequired[float]
    """
    Words given to the wrong speaker
    """
    der: NotRequired[float]
    """
    Diarization error rate
    """
    jer: NotRequired[float]
    """
    Jaccard error rate
    """
    speaker_attribution_accuracy: NotRequired[float]
    """
    Attribution accuracy (ignores names)
    """
    keyword_precision: NotRequired[float]
    """
    Keyword precision
    """
    keyword_recall: NotRequired[float]
    """
    Keyword recall
    """
    keyword_f1: NotRequired[float]
    """
    Keyword F1
    """
    number_error_rate: NotRequired[float]
    """
    Number error rate
    """
    negation_error_rate: NotRequired[float]
    """
    Negation error rate
    """
    name_error_rate: NotRequired[float]
    """
    Name error rate
    """
    wer_in_overlap: NotRequired[float]
    """
    WER in overlap
    """
    wer_outside_overlap: NotRequired[float]
    """
    WER outside overlap
    """
    invented_word_rate: NotRequired[float]
    """
    Invented words
    """
    looped_word_rate: NotRequired[float]
    """
    Words in loops
    """
    dropped_word_rate: NotRequired[float]
    """
    Dropped words
    """


class NotesMetrics(TypedDict):
    """
    What `mtp notes` measures.
    """

    summary_factuality: NotRequired[float]
    """
    Summary factuality
    """
    action_item_owner_date: NotRequired[float]
    """
    Tasks with owner and date
    """
    decision_extraction: NotRequired[float]
    """
    Decision extraction
    """
    open_question_extraction: NotRequired[float]
    """
    Open question extraction
    """
    memory_entity_correctness: NotRequired[float]
    """
    Memory entity correctness
    """
    hallucination_rate: NotRequired[float]
    """
    Hallucination rate
    """
    omission_rate: NotRequired[float]
    """
    Omission rate
    """
    source_grounding: NotRequired[float]
    """
    Source grounding
    """
    notes_factuality: NotRequired[float]
    """
    Notes factuality
    """
    action_item_extraction: NotRequired[float]
    """
    Action item extraction
    """


class DatasetMetrics(TypedDict):
    """
    What only `mtp dataset score` measures.
    """

    agenda_topic_coverage: NotRequired[float]
    """
    Agenda topic coverage
    """
    query_answer_correctness: NotRequired[float]
    """
    Query answer correctness
    """
    quote_grounding: NotRequired[float]
    """
    Quote grounding
    """
    summary_faithfulness: NotRequired[float]
    """
    Summary faithfulness
    """


class VoiceAndFaceMetrics(TypedDict):
    """
    What `mtp measure voice` and `mtp measure av` measure.
    """

    voice_profile_false_accept_rate: NotRequired[float]
    """
    Voice profile false accept rate
    """
    voice_profile_false_reject_rate: NotRequired[float]
    """
    Voice profile false reject rate
    """
    equal_error_rate: NotRequired[float]
    """
    Equal error rate
    """
    active_speaker_accuracy: NotRequired[float]
    """
    Active speaker accuracy
    """
    active_speaker_f1: NotRequired[float]
    """
    Active speaker F1
    """
    active_speaker_map: NotRequired[float]
    """
    Active speaker mAP
    """
    face_count_accuracy: NotRequired[float]
    """
    Face count accuracy
    """
    audio_video_association_accuracy: NotRequired[float]
    """
    Audio-video association accuracy
    """
    off_screen_speaker_detection_accuracy: NotRequired[float]
    """
    Off-screen speaker detection accuracy
    """
    room_feed_heuristic_precision: NotRequired[float]
    """
    Room feed heuristic precision
    """
    room_feed_heuristic_recall: NotRequired[float]
    """
    Room feed heuristic recall
    """
    visual_acoustic_disagreement_rate: NotRequired[float]
    """
    Visual-acoustic disagreement rate
    """


class LatencyMetrics(TypedDict):
    """
    What `mtp measure latency` measures.
    """

    end_of_turn_latency_ms: NotRequired[float]
    """
    End-of-turn latency
    """
    barge_in_latency_ms: NotRequired[float]
    """
    Barge-in latency
    """
    end_to_end_latency_ms: NotRequired[float]
    """
    End-to-end latency
    """
    ttfa_ms: NotRequired[float]
    """
    Time to first audio
    """
    final_transcript_latency_ms: NotRequired[float]
    """
    Final transcript latency
    """
    first_note_latency_ms: NotRequired[float]
    """
    First note latency
    """
    unanswered_rate: NotRequired[float]
    """
    Unanswered rate
    """
    failure_rate: NotRequired[float]
    """
    Failure rate
    """
    dropout_rate: NotRequired[float]
    """
    Dropout rate
    """
    retry_rate: NotRequired[float]
    """
    Retry rate
    """
    retry_count: NotRequired[float]
    """
    Retry count
    """


class LiveMetrics(TypedDict):
    """
    What only `mtp run --live` measures.
    """

    first_word_latency_ms: NotRequired[float]
    """
    First word latency
    """
    missed_turn_rate: NotRequired[float]
    """
    Missed turns
    """
    dropped_turn_rate: NotRequired[float]
    """
    Turns not transcribed
    """
    false_cutoff_rate: NotRequired[float]
    """
    False cutoffs
    """
    missed_handover_rate: NotRequired[float]
    """
    Missed changes of speaker with no pause
    """
    missed_barge_in_rate: NotRequired[float]
    """
    Interruptions ignored
    """
    forced_final_rate: NotRequired[float]
    """
    Forced finals
    """
    erasure_rate: NotRequired[float]
    """
    Erasure
    """
    speaker_revision_rate: NotRequired[float]
    """
    Speaker revisions
    """
    lost_word_rate: NotRequired[float]
    """
    Words lost to the connection
    """


class NetworkMetrics(TypedDict):
    """
    What `mtp qoe` measures.
    """

    throughput_kbps: NotRequired[float]
    """
    Throughput
    """
    packet_loss_rate: NotRequired[float]
    """
    Packet loss rate
    """
    one_way_latency_ms: NotRequired[float]
    """
    One-way latency
    """
    rebuffer_ratio: NotRequired[float]
    """
    Rebuffer ratio
    """
    edge_freeze_ratio: NotRequired[float]
    """
    Edge freeze ratio
    """
    pause_ratio: NotRequired[float]
    """
    Video pause ratio
    """
    outage_ratio: NotRequired[float]
    """
    Outage ratio
    """
    dropped_call_count: NotRequired[float]
    """
    Dropped calls
    """
    freeze_count: NotRequired[float]
    """
    Freezes
    """
    concealed_audio_ratio: NotRequired[float]
    """
    Concealed audio ratio
    """
    outbound_packet_loss_rate: NotRequired[float]
    """
    Outbound packet loss rate
    """
    jitter_ms: NotRequired[float]
    """
    Jitter
    """
    round_trip_time_ms: NotRequired[float]
    """
    Round-trip time
    """
    call_duration_s: NotRequired[float]
    """
    Call duration
    """
    video_duration_s: NotRequired[float]
    """
    Video duration
    """
    frame_count: NotRequired[float]
    """
    Frames
    """
    ssim: NotRequired[float]
    """
    Structural similarity
    """
    psnr_db: NotRequired[float]
    """
    Peak signal-to-noise ratio
    """
    vmaf: NotRequired[float]
    """
    Perceived video quality
    """
    vif: NotRequired[float]
    """
    Visual information fidelity
    """
    vif_scale_0: NotRequired[float]
    """
    VIF scale 0
    """
    vif_scale_1: NotRequired[float]
    """
    VIF scale 1
    """
    vif_scale_2: NotRequired[float]
    """
    VIF scale 2
    """
    vif_scale_3: NotRequired[float]
    """
    VIF scale 3
    """


class RunMetrics(TypedDict):
    """
    What `mtp run` measures beside the scores. A baseline gates none of them, as they depend on the machine.
    """

    real_time_factor: NotRequired[float]
    """
    Real-time factor
    """
    cpu_seconds: NotRequired[float]
    """
    CPU time
    """
    peak_memory_mb: NotRequired[float]
    """
    Peak memory
    """


class ResourceMetrics(TypedDict):
    """
    What else a product uses.
    """

    wall_seconds: NotRequired[float]
    """
    Time taken
    """
    cpu_percent: NotRequired[float]
    """
    CPU
    """
    memory_mb: NotRequired[float]
    """
    Memory
    """
    cloud_cost_usd: NotRequired[float]
    """
    Cloud cost
    """
    network_bytes: NotRequired[float]
    """
    Network traffic
    """
    network_bytes_sent: NotRequired[float]
    """
    Traffic to the product
    """
    network_bytes_received: NotRequired[float]
    """
    Traffic from the product
    """
    payload_bytes_sent: NotRequired[float]
    """
    Payload to the product
    """
    payload_bytes_received: NotRequired[float]
    """
    Payload from the product
    """
    send_lateness_ms: NotRequired[float]
    """
    Lateness of mtp's sending
    """
    battery_percent_delta: NotRequired[float]
    """
    Battery change
    """


class QualityMetrics(TypedDict):
    """
    Shares of checks, and the qualities and scores of a proof.
    """

    unsupported_claim_rate: NotRequired[float]
    """
    Unsupported claim rate
    """
    overall_score: NotRequired[float]
    """
    Overall score
    """
    qa_pass_rate: NotRequired[float]
    """
    Privacy checks passed
    """
    transcript_quality: NotRequired[float]
    """
    Transcript quality
    """
    diarization_quality: NotRequired[float]
    """
    Diarization quality
    """
    speaker_identity_quality: NotRequired[float]
    """
    Speaker identity quality
    """
    consent_retention_quality: NotRequired[float]
    """
    Consent and retention quality
    """
    speaker_name_accuracy: NotRequired[float]
    """
    Speaker name accuracy
    """
    invariant_pass_rate: NotRequired[float]
    """
    Invariants that hold
    """
    valid_file_rate: NotRequired[float]
    """
    Valid files
    """
    score: NotRequired[float]
    """
    Score
    """
    measured_score: NotRequired[float]
    """
    Measured score
    """


class OtherMetricNames(TypedDict):
    """
    The names that manifests and data sets use for the metrics above.
    """

    speaker_attributed_wer: NotRequired[float]
    """
    Speaker-attributed WER
    """
    overlap_aware_wer: NotRequired[float]
    """
    Overlap-aware WER
    """
    cp_wer: NotRequired[float]
    """
    Word error rate by speaker
    """
    transcript_word_error_rate: NotRequired[float]
    """
    Word error rate
    """
    diarization_error_rate: NotRequired[float]
    """
    Diarization error rate
    """
    action_item_f1: NotRequired[float]
    """
    Action item F1
    """
    decision_f1: NotRequired[float]
    """
    Decision F1
    """
    latency_ms: NotRequired[float]
    """
    Latency
    """
