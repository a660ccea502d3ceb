"""The same numbers from jiwer and pyannote.metrics. A difference is explained only if it can be reproduced."""

import math
import unicodedata
import warnings
from typing import Any, NamedTuple

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import Speech
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.score_result import PeerCheck

PEERS = {"wer": "jiwer", "cer": "jiwer", "der": "pyannote.metrics", "jer": "pyannote.metrics"}

_SELF_OVERLAP = "pyannote counts a speaker's overlapping turns twice; with them merged it agrees"
_JER_MAPPING = "pyannote pairs speakers by shared time; with the pairing that minimises JER it agrees"
_TOLERANCE = 1e-4  # pyannote keeps times as floats, and drops slivers under a microsecond.


class _PeerCounts(NamedTuple):
    errors: float
    total: float
    convention: str | None = None
    """The convention of mtp that the peer was made to follow, if any."""


def cross_check(recording: Recording, counts: dict[str, Counts]) -> list[PeerCheck]:
    checks = []
    for metric_id, peer in PEERS.items():
        if metric_id not in counts:
            continue
        if peer == "jiwer":
            answers = [_jiwer(metric_id, recording)]
        else:
            answers = _pyannote(metric_id, recording.pair, recording.settings)
        check: PeerCheck = {
            "recording": recording.pair.recording,
            "metric": metric_id,
            "peer": peer,
            "errors": answers[0].errors,
            "total": answers[0].total,
            "status": "disagrees",
            "explanation": None,
        }
        if agreeing := [answer for answer in answers if _agrees(counts[metric_id], answer)]:
            check["explanation"] = agreeing[0].convention
            check["status"] = "explained" if agreeing[0].convention else "agrees"
        checks.append(check)
    return checks


def _agrees(ours: Counts, theirs: _PeerCounts) -> bool:
    has_same_errors = math.isclose(ours.errors, theirs.errors, abs_tol=_TOLERANCE)
    return has_same_errors and math.isclose(ours.total, theirs.total, abs_tol=_TOLERANCE)


def _jiwer(metric_id: str, recording: Recording) -> _PeerCounts:
    import jiwer

    if metric_id == "wer":
        said, heard = (" ".join(words) for words in recording.words)
        result: Any = jiwer.process_words(said, heard)
    else:
        texts = map(recording.tokenizer.join, recording.words)
        said, heard = (unicodedata.normalize("NFC", text) for text in texts)
        result = jiwer.process_characters(said, heard)
    missed = result.substitutions + result.deletions
    omitted = len(recording.wording.omitted)
    if metric_id == "cer":
        omitted = recording.omitted_characters
    return _PeerCounts(missed + result.insertions, missed + result.hits + omitted)


def _pyannote(metric_id: str, pair: Pair, settings: ScoreSettings) -> list[_PeerCounts]:
    """pyannote's own answer, then its answer under each of mtp's conventions that can make a difference."""
    reference, hypothesis = _annotation(pair.reference.speech.turns), _annotation(pair.hypothesis.speech.turns)
    scored = _timeline(pair.regions)
    if pair.regions is None:
        scored.add((reference.get_timeline() | hypothesis.get_timeline()).extent())
    if scored and pair.unscored is not None:
        scored = scored.extrude(_timeline(pair.unscored))
    if not scored:
        return [_PeerCounts(0, 0)]
    with warnings.catch_warnings(action="ignore"):
        if metric_id == "jer":
            return _pyannote_jer(reference, hypothesis, scored)
        return _pyannote_der(reference, hypothesis, scored, settings)


def _pyannote_jer(reference: Any, hypothesis: Any, scored: Any) -> list[_PeerCounts]:
    from pyannote.metrics.diarization import JaccardErrorRate

    parts = JaccardErrorRate().compute_components(reference, hypothesis, uem=scored)
    return [
        _PeerCounts(parts["speaker error"], parts["speaker count"]),
        _PeerCounts(*_least_jer(reference.support(), hypothesis.support(), scored), _JER_MAPPING),
    ]


def _pyannote_der(reference: Any, hypothesis: Any, scored: Any, settings: ScoreSettings) -> list[_PeerCounts]:
    from pyannote.metrics.diarization import DiarizationErrorRate

    collar = settings.collar_total / SECOND
    metric = DiarizationErrorRate(collar=collar, skip_overlap=settings.skip_overlap)
    answers = [_PeerCounts(*_der(metric, reference, hypothesis, scored))]
    merged_reference, merged_hypothesis = reference.support(), hypothesis.support()
    if len(merged_reference) < len(reference) or len(merged_hypothesis) < len(hypothesis):
        # The collar still lies around the turns as they were written.
        scored = metric.extrude(scored, reference, collar=collar)
        metric = DiarizationErrorRate(skip_overlap=settings.skip_overlap)
        answers.append(_PeerCounts(*_der(metric, merged_reference, merged_hypothesis, scored), _SELF_OVERLAP))
    return answers


def _der(metric: Any, reference: Any, hypothesis: Any, scored: Any) -> tuple[float, float]:
    parts = metric.compute_components(reference, hypothesis, uem=scored)
    return parts["missed detection"] + parts["false alarm"] + parts["confusion"], parts["total"]


def _least_jer(reference: Any, hypothesis: Any, scored: Any) -> tuple[float, float]:
    from scipy.optimize import linear_sum_assignment

    reference, hypothesis = reference.crop(scored), hypothesis.crop(scored)
    overlap = reference * hypothesis
    for row, speaker in enumerate(reference.labels()):
        for column, other in enumerate(hypothesis.labels()):
            overlap[row, column] /= (
                reference.label_duration(speaker) + hypothesis.label_duration(other) - overlap[row, column]
            )
    return len(overlap) - float(overlap[linear_sum_assignment(overlap, maximize=True)].sum()), len(overlap)


def _annotation(speech: Speech) -> Any:
    from pyannote.core import Annotation, Segment

    annotation = Annotation()
    for track, (speaker, start, end) in enumerate(
        zip(speech.speaker, speech.start.tolist(), speech.end.tolist(), strict=True)
    ):
        annotation[Segment(start / SECOND, end / SECOND), track] = f"speaker {speaker}"
    return annotation


def _timeline(stretches: Array | None) -> Any:
    from pyannote.core import Segment, Timeline

    if stretches is None:
        return Timeline()
    return Timeline([Segment(start / SECOND, end / SECOND) for start, end in stretches.tolist()]).support()
