"""WER, DER and speaker attribution of lists of spans."""

from mtp_core.compat.meeting_scoring import (
    Span,
    compare_to_baseline,
    diarization_error_rate,
    score_transcript,
    speaker_attribution_accuracy,
    transcript_wer,
    word_error_rate,
)

__all__ = [
    "Span",
    "compare_to_baseline",
    "diarization_error_rate",
    "score_transcript",
    "speaker_attribution_accuracy",
    "transcript_wer",
    "word_error_rate",
]
