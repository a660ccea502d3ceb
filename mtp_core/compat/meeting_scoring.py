"""The `meeting_scoring` functions of elizaOS's tool, on mtp's metrics. New code is better served by `score`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mtp_core.base.errors import DataError
from mtp_core.compat.zoom_vtt import UNIDENTIFIED
from mtp_core.transcripts.times import LATEST, MILLISECOND

_LOWER_IS_BETTER = {
    "transcript_word_error_rate": True,
    "diarization_error_rate": True,
    "speaker_attribution_accuracy": False,
}


@dataclass(frozen=True)
class Span:
    """One speaker's stretch of speech."""

    start_ms: int
    end_ms: int
    text: str
    speaker: str

    @property
    def duration_ms(self) -> int:
        return max(self.end_ms - self.start_ms, 0)


class _UntimedSpan(Span):
    """Its times only keep the order."""


def word_error_rate(reference_text: str, hypothesis_text: str) -> float:
    """WER under the `basic` normaliser."""
    from mtp_core.metrics.normalizers import basic
    from mtp_core.metrics.words import word_errors

    counts = word_errors(basic(reference_text).split(), basic(hypothesis_text).split())
    return _rate(counts.errors, counts.total)


def transcript_wer(reference: Iterable[Any], hypothesis: Iterable[Any]) -> float:
    """WER of the spans' texts, joined in the order given."""
    return word_error_rate(*(" ".join(span.text for span in _spans(side)) for side in (reference, hypothesis)))


def diarization_error_rate(reference: Iterable[Any], hypothesis: Iterable[Any]) -> float:
    """DER with no collar and with overlap scored."""
    return _time_rates(reference, hypothesis)[0]


def speaker_attribution_accuracy(reference: Iterable[Any], hypothesis: Iterable[Any]) -> float:
    """The share of the reference's time that the mapped speaker has."""
    return _time_rates(reference, hypothesis)[1]


def score_transcript(reference: Iterable[Any], hypothesis: Iterable[Any]) -> dict[str, float]:
    """WER, DER and attribution accuracy, to six decimals."""
    sides = _spans(reference), _spans(hypothesis)
    rates = transcript_wer(*sides), *_time_rates(*sides)
    return {name: round(rate, 6) for name, rate in zip(_LOWER_IS_BETTER, rates, strict=True)}


def compare_to_baseline(
    reference: Iterable[Any],
    candidate_hypothesis: Iterable[Any],
    baseline_hypothesis: Iterable[Any],
    noise_threshold: float = 0.01,
) -> dict[str, Any]:
    """A metric passes unless the candidate is worse than the baseline by more than the threshold."""
    reference = _spans(reference)
    candidate, baseline = (
        score_transcript(reference, candidate_hypothesis),
        score_transcript(reference, baseline_hypothesis),
    )
    metrics = {}
    for name, lower_is_better in _LOWER_IS_BETTER.items():
        improvement = round(
            baseline[name] - candidate[name] if lower_is_better else candidate[name] - baseline[name], 6
        )
        metrics[name] = {
            "candidate": candidate[name],
            "baseline": baseline[name],
            "improvement": improvement,
            "lower_is_better": lower_is_better,
            "passed": improvement >= -noise_threshold,
        }
    return {
        "metrics": metrics,
        "noise_threshold": noise_threshold,
        "passed": all(row["passed"] for row in metrics.values()),
    }


def _time_rates(reference: Iterable[Any], hypothesis: Iterable[Any]) -> tuple[float, float]:
    import numpy as np

    from mtp_core.metrics.speech import Speech
    from mtp_core.metrics.turns import Timeline

    def speech(spans: list[Span]) -> Speech:
        for index, span in enumerate(spans):
            if (
                isinstance(span, _UntimedSpan)
                or not -LATEST < span.start_ms * MILLISECOND <= span.end_ms * MILLISECOND < LATEST
            ):
                raise DataError(f"span {index} has no times, or ends before it starts, so it has no DER")
        codes = {label: code for code, label in enumerate(dict.fromkeys(span.speaker for span in spans))}
        rows = [
            (codes[span.speaker], round(span.start_ms * MILLISECOND), round(span.end_ms * MILLISECOND))
            for span in spans
        ]
        speaker, start, end = np.array(rows, np.int64).reshape(-1, 3).T
        return Speech(labels=list(codes), speaker=speaker, start=start, end=end)

    timeline = Timeline(speech(_spans(reference)), speech(_spans(hypothesis)))
    errors, wrong = timeline.diarization_errors(), timeline.attribution_errors()
    return _rate(errors.errors, errors.total), 1 - _rate(wrong.errors if wrong.total else errors.errors, wrong.total)


def _rate(errors: float, total: float) -> float:
    """These functions return floats, so an empty reference gives 0 if nothing was added to it, and else 1."""
    return errors / total if total else float(errors > 0)


def _spans(items: Iterable[Any]) -> list[Span]:
    return [item if isinstance(item, Span) else _span(index, item) for index, item in enumerate(items)]


def _span(index: int, item: Any) -> Span:
    def first(*names: str) -> Any:
        values = (item.get(name) if isinstance(item, Mapping) else getattr(item, name, None) for name in names)
        return next((value for value in values if value is not None and value != ""), None)

    try:
        start, end = (round(float(first(f"{key}Ms", f"{key}_ms"))) for key in ("start", "end"))
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"span {index} needs the numbers `startMs` and `endMs`") from None
    speaker = first("speakerId", "speaker", "speaker_label")
    kind = _UntimedSpan if first("timing") == "none" else Span
    return kind(start, end, str(first("text") or ""), UNIDENTIFIED if speaker is None else str(speaker))
