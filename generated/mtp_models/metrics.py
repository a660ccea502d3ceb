# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from mtp_models._base import Document, is_absent


class SpeechMetrics(Document):
    """
    What `mtp score` measures.
    """

    wer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate
    """
    cer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Character error rate
    """
    sa_wer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate under speakers' names
    """
    cpwer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate by speaker
    """
    tcpwer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate by speaker and time
    """
    orcwer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate allowing for overlap
    """
    tcorcwer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Timed word error rate allowing for overlap
    """
    wder: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Words given to the wrong speaker
    """
    der: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Diarization error rate
    """
    jer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Jaccard error rate
    """
    speaker_attribution_accuracy: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Attribution accuracy (ignores names)
    """
    keyword_precision: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Keyword precision
    """
    keyword_recall: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Keyword recall
    """
    keyword_f1: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Keyword F1
    """
    number_error_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Number error rate
    """
    negation_error_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Negation error rate
    """
    name_error_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Name error rate
    """
    wer_in_overlap: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    WER in overlap
    """
    wer_outside_overlap: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    WER outside overlap
    """
    invented_word_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Invented words
    """
    looped_word_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Words in loops
    """
    dropped_word_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Dropped words
    """


class NotesMetrics(Document):
    """
    What `mtp notes` measures.
    """

    summary_factuality: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Summary factuality
    """
    action_item_owner_date: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Tasks with owner and date
    """
    decision_extraction: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Decision extraction
    """
    open_question_extraction: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Open question extraction
    """
    memory_entity_correctness: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Memory entity correctness
    """
    hallucination_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Hallucination rate
    """
    omission_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Omission rate
    """
    source_grounding: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Source grounding
    """
    notes_factuality: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Notes factuality
    """
    action_item_extraction: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Action item extraction
    """


class DatasetMetrics(Document):
    """
    What only `mtp dataset score` measures.
    """

    agenda_topic_coverage: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Agenda topic coverage
    """
    query_answer_correctness: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Query answer correctness
    """
    quote_grounding: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Quote grounding
    """
    summary_faithfulness: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Summary faithfulness
    """


class VoiceAndFaceMetrics(Document):
    """
    What `mtp measure voice` and `mtp measure av` measure.
    """

    voice_profile_false_accept_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Voice profile false accept rate
    """
    voice_profile_false_reject_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Voice profile false reject rate
    """
    equal_error_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Equal error rate
    """
    active_speaker_accuracy: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Active speaker accuracy
    """
    active_speaker_f1: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Active speaker F1
    """
    active_speaker_map: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Active speaker mAP
    """
    face_count_accuracy: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Face count accuracy
    """
    audio_video_association_accuracy: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Audio-video association accuracy
    """
    off_screen_speaker_detection_accuracy: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Off-screen speaker detection accuracy
    """
    room_feed_heuristic_precision: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Room feed heuristic precision
    """
    room_feed_heuristic_recall: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Room feed heuristic recall
    """
    visual_acoustic_disagreement_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Visual-acoustic disagreement rate
    """


class LatencyMetrics(Document):
    """
    What `mtp measure latency` measures.
    """

    end_of_turn_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    End-of-turn latency
    """
    barge_in_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Barge-in latency
    """
    end_to_end_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    End-to-end latency
    """
    ttfa_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Time to first audio
    """
    final_transcript_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Final transcript latency
    """
    first_note_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    First note latency
    """
    unanswered_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Unanswered rate
    """
    failure_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Failure rate
    """
    dropout_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Dropout rate
    """
    retry_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Retry rate
    """
    retry_count: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Retry count
    """


class LiveMetrics(Document):
    """
    What only `mtp run --live` measures.
    """

    first_word_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    First word latency
    """
    missed_turn_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Missed turns
    """
    dropped_turn_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Turns not transcribed
    """
    false_cutoff_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    False cutoffs
    """
    missed_handover_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Missed changes of speaker with no pause
    """
    missed_barge_in_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Interruptions ignored
    """
    forced_final_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Forced finals
    """
    erasure_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Erasure
    """
    speaker_revision_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Speaker revisions
    """
    lost_word_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Words lost to the connection
    """


class NetworkMetrics(Document):
    """
    What `mtp qoe` measures.
    """

    throughput_kbps: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Throughput
    """
    packet_loss_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Packet loss rate
    """
    one_way_latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    One-way latency
    """
    rebuffer_ratio: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Rebuffer ratio
    """
    edge_freeze_ratio: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Edge freeze ratio
    """
    pause_ratio: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Video pause ratio
    """
    outage_ratio: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Outage ratio
    """
    dropped_call_count: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Dropped calls
    """
    freeze_count: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Freezes
    """
    concealed_audio_ratio: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Concealed audio ratio
    """
    outbound_packet_loss_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Outbound packet loss rate
    """
    jitter_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Jitter
    """
    round_trip_time_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Round-trip time
    """
    call_duration_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Call duration
    """
    video_duration_s: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Video duration
    """
    frame_count: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Frames
    """
    ssim: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Structural similarity
    """
    psnr_db: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Peak signal-to-noise ratio
    """
    vmaf: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Perceived video quality
    """
    vif: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Visual information fidelity
    """
    vif_scale_0: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    VIF scale 0
    """
    vif_scale_1: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    VIF scale 1
    """
    vif_scale_2: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    VIF scale 2
    """
    vif_scale_3: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    VIF scale 3
    """


class RunMetrics(Document):
    """
    What `mtp run` measures beside the scores. A baseline gates none of them, as they depend on the machine.
    """

    real_time_factor: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Real-time factor
    """
    cpu_seconds: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    CPU time
    """
    peak_memory_mb: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Peak memory
    """


class ResourceMetrics(Document):
    """
    What else a product uses.
    """

    wall_seconds: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Time taken
    """
    cpu_percent: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    CPU
    """
    memory_mb: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Memory
    """
    cloud_cost_usd: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Cloud cost
    """
    network_bytes: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Network traffic
    """
    network_bytes_sent: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Traffic to the product
    """
    network_bytes_received: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Traffic from the product
    """
    payload_bytes_sent: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Payload to the product
    """
    payload_bytes_received: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Payload from the product
    """
    send_lateness_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Lateness of mtp's sending
    """
    battery_percent_delta: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Battery change
    """


class QualityMetrics(Document):
    """
    Shares of checks, and the qualities and scores of a proof.
    """

    unsupported_claim_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Unsupported claim rate
    """
    overall_score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Overall score
    """
    qa_pass_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Privacy checks passed
    """
    transcript_quality: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Transcript quality
    """
    diarization_quality: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Diarization quality
    """
    speaker_identity_quality: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Speaker identity quality
    """
    consent_retention_quality: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Consent and retention quality
    """
    speaker_name_accuracy: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Speaker name accuracy
    """
    invariant_pass_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Invariants that hold
    """
    valid_file_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Valid files
    """
    score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Score
    """
    measured_score: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Measured score
    """


class OtherMetricNames(Document):
    """
    The names that manifests and data sets use for the metrics above.
    """

    speaker_attributed_wer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Speaker-attributed WER
    """
    overlap_aware_wer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Overlap-aware WER
    """
    cp_wer: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate by speaker
    """
    transcript_word_error_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Word error rate
    """
    diarization_error_rate: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Diarization error rate
    """
    action_item_f1: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Action item F1
    """
    decision_f1: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Decision F1
    """
    latency_ms: Annotated[int | float | None, Field(exclude_if=is_absent)] = None
    """
    Latency
    """
