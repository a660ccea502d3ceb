"""The `meeting_scoring` functions of elizaOS's tool, on mtp's metrics. New code is better served by `score`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from mtp_core.base.errors import DataError
from mtp_core.compat.zoom_vtt import UNIDENTIFIED
from mtp_core.results.gates import no_worse_than
from mtp_core.results.metrics import get_metric
from mtp_core.transcripts.times import LATEST, MILLISECOND

if TYPE_CHECKING:
    from mtp_core.metrics.speech import Speech

Spans: TypeAlias = Iterable[object]
"""Each item is a `Span`, a row of an artifact's `transcriptSpans`, or any mapping or object with such fields."""


class MetricComparison(TypedDict):
    candidate: float
    baseline: float
    improvement: float
    lower_is_better: bool
    passed: bool


class BaselineComparison(TypedDict):
    metrics: dict[str, MetricComparison]
    noise_threshold: float
    passed: bool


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
    """WER under the `basic` normaliser.

    Args:
        reference_text: What was said.
        hypothesis_text: What the system wrote.
    """
    from mtp_core.metrics.normalizers import basic
    from mtp_core.metrics.words import word_errors

    counts = word_errors(basic(reference_text).split(), basic(hypothesis_text).split())
    return _rate(counts.errors, counts.total)


def transcript_wer(reference: Spans, hypothesis: Spans) -> float:
    """WER of the spans' texts, joined in the order given.

    Args:
        reference: The true spans.
        hypothesis: The system's spans.
    """
    return word_error_rate(_joined_text(reference), _joined_text(hypothesis))


def diarization_error_rate(reference: Spans, hypothesis: Spans) -> float:
    """DER with no collar and with overlap scored.

    Args:
        reference: The true spans.
        hypothesis: The system's spans.
    """
    return _der_and_attribution(reference, hypothesis)[0]


def speaker_attribution_accuracy(reference: Spans, hypothesis: Spans) -> float:
    """The share of the reference's time that the mapped speaker has.

    Args:
        reference: The true spans.
        hypothesis: The system's spans.
    """
    return _der_and_attribution(reference, hypothesis)[1]


def score_transcript(reference: Spans, hypothesis: Spans) -> dict[str, float]:
    """WER, DER and attribution accuracy, to six decimals.

    Args:
        reference: The true spans.
        hypothesis: The system's spans.
    """
    reference, hypothesis = _spans(reference), _spans(hypothesis)
    wer = transcript_wer(reference, hypothesis)
    der, attribution = _der_and_attribution(reference, hypothesis)
    return {
        "transcript_word_error_rate": round(wer, 6),
        "diarization_error_rate": round(der, 6),
        "speaker_attribution_accuracy": round(attribution, 6),
    }


def compare_to_baseline(
    reference: Spans, candidate_hypothesis: Spans, baseline_hypothesis: Spans, noise_threshold: float = 0.01
) -> BaselineComparison:
    """Score two systems, and say for each metric whether the candidate has kept up with the baseline.

    Args:
        reference: The true spans.
        candidate_hypothesis: The spans of the system under test.
        baseline_hypothesis: The spans of the system to compare with.
        noise_threshold: A metric passes unless the candidate is worse than the baseline by more than this.
    """
    reference = _spans(reference)
    candidate = score_transcript(reference, candidate_hypothesis)
    baseline = score_transcript(reference, baseline_hypothesis)
    metrics: dict[str, MetricComparison] = {}
    for name in candidate:
        metric = get_metric(name)
        if metric.higher_is_better:
            improvement = candidate[name] - baseline[name]
        else:
            improvement = baseline[name] - candidate[name]
        metrics[name] = {
            "candidate": candidate[name],
            "baseline": baseline[name],
            "improvement": round(improvement, 6),
            "lower_is_better": not metric.higher_is_better,
            "passed": no_worse_than(baseline[name], noise_threshold, higher_is_better=metric.higher_is_better).allows(
                candidate[name]
            ),
        }
    return {
        "metrics": metrics,
        "noise_threshold": noise_threshold,
        "passed": all(row["passed"] for row in metrics.values()),
    }


def _joined_text(spans: Spans) -> str:
    return " ".join(span.text for span in _spans(spans))


def _der_and_attribution(reference: Spans, hypothesis: Spans) -> tuple[float, float]:
    from mtp_core.metrics.turns import Timeline

    timeline = Timeline(_speech(_spans(reference)), _speech(_spans(hypothesis)))
    diarization, attribution = timeline.diarization_errors(), timeline.attribution_errors()
    der = _rate(diarization.errors, diarization.total)
    if not attribution.total:
        return der, 1 - der
    return der, 1 - attribution.errors / attribution.total


def _speech(spans: list[Span]) -> "Speech":
    import numpy as np

    from mtp_core.metrics.speech import Speech

    codes: dict[str, int] = {}
    rows = []
    for index, span in enumerate(spans):
        start, end = span.start_ms * MILLISECOND, span.end_ms * MILLISECOND
        if isinstance(span, _UntimedSpan) or not -LATEST < start <= end < LATEST:
            raise DataError(f"span {index} has no times, or ends before it starts, so it has no DER")
        code = codes.setdefault(span.speaker, len(codes))
        rows.append((code, round(start), round(end)))
    speakers, starts, ends = np.array(rows, np.int64).reshape(-1, 3).T
    return Speech(labels=list(codes), speaker=speakers, start=starts, end=ends)


def _rate(errors: float, total: float) -> float:
    """These functions return floats, so an empty reference gives 0 if nothing was added to it, and else 1."""
    if total:
        return errors / total
    return float(errors > 0)


def _spans(items: Spans) -> list[Span]:
    return [_as_span(index, item) for index, item in enumerate(items)]


def _as_span(index: int, item: object) -> Span:
    if isinstance(item, Span):
        return item
    try:
        start = round(float(_field(item, "startMs", "start_ms")))
        end = round(float(_field(item, "endMs", "end_ms")))
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"span {index} needs the numbers `startMs` and `endMs`") from None
    text = str(_field(item, "text") or "")
    speaker = _field(item, "speakerId", "speaker", "speaker_label")
    if speaker is None:
        speaker = UNIDENTIFIED
    if _field(item, "timing") == "none":
        return _UntimedSpan(start, end, text, str(speaker))
    return Span(start, end, text, str(speaker))


def _field(item: object, *names: str) -> Any:
    """The first of these keys or attributes that is neither None nor an empty string."""
    for name in names:
        if isinstance(item, Mapping):
            value = item.get(name)
        else:
            value = getattr(item, name, None)
        if value is not None and value != "":
            return value
    return None
