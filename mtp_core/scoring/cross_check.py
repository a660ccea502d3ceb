"""The same numbers from jiwer and pyannote.metrics. A difference is explained only if it can be reproduced."""

import math
import unicodedata
import warnings
from dataclasses import dataclass
from typing import Any, Literal

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.speech import Speech
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.settings import Settings
from mtp_core.transcripts.times import SECOND

CHECKED = ("wer", "cer", "der", "jer")

_SELF_OVERLAP = "pyannote counts a speaker's overlapping turns twice; with them merged it agrees"
_JER_MAPPING = "pyannote pairs speakers by shared time; with the pairing that minimises JER it agrees"
_TOLERANCE = 1e-4  # pyannote keeps times as floats, and drops slivers under a microsecond.

Numbers = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class PeerCheck:
    recording: str
    metric: str
    peer: str
    errors: float
    total: float
    status: Literal["agrees", "explained", "disagrees"]
    explanation: str | None = None


def cross_check(
    pair: Pair, words: tuple[list[str], list[str]], counts: dict[str, Counts], settings: Settings
) -> list[PeerCheck]:
    checks = []
    for name in (name for name in CHECKED if name in counts):
        peer = "jiwer" if name in ("wer", "cer") else "pyannote.metrics"
        attempts = [(None, _jiwer(name, *words, settings))] if peer == "jiwer" else _pyannote(name, pair, settings)
        ours = counts[name].errors, counts[name].total
        fitting = [
            why
            for why, theirs in attempts
            if all(math.isclose(*both, abs_tol=_TOLERANCE) for both in zip(ours, theirs, strict=True))
        ]
        errors, total = attempts[0][1]
        checks.append(
            PeerCheck(
                recording=pair.recording,
                metric=name,
                peer=peer,
                errors=errors,
                total=total,
                status="disagrees" if not fitting else "explained" if fitting[0] else "agrees",
                explanation=fitting[0] if fitting else None,
            )
        )
    return checks


def _jiwer(name: str, reference: list[str], hypothesis: list[str], settings: Settings) -> Numbers:
    import jiwer

    if name == "wer":
        result: Any = jiwer.process_words(" ".join(reference), " ".join(hypothesis))
    else:
        separator = " " if settings.unit == "word" else ""
        said, heard = (unicodedata.normalize("NFC", separator.join(side)) for side in (reference, hypothesis))
        result = jiwer.process_characters(said, heard)
    missed = result.substitutions + result.deletions
    return missed + result.insertions, missed + result.hits


def _pyannote(name: str, pair: Pair, settings: Settings) -> list[tuple[str | None, Numbers]]:
    """pyannote's own answer, then its answer under each of mtp's conventions that can make a difference."""
    from pyannote.metrics.diarization import DiarizationErrorRate, JaccardErrorRate

    reference, hypothesis = _annotation(pair.reference.speech), _annotation(pair.hypothesis.speech)
    everything = (reference.get_timeline() | hypothesis.get_timeline()).extent()
    scored = _timeline(pair.regions) if pair.regions is not None else _timeline(None).add(everything)
    scored = scored.extrude(_timeline(pair.unscored)) if pair.unscored is not None and scored else scored
    if not scored:
        return [(None, (0, 0))]
    merged = reference.support(), hypothesis.support()
    with warnings.catch_warnings(action="ignore"):
        if name == "jer":
            parts = JaccardErrorRate().compute_components(reference, hypothesis, uem=scored)
            return [
                (None, (parts["speaker error"], parts["speaker count"])),
                (_JER_MAPPING, _least_jer(*merged, scored)),
            ]
        collar = settings.collar_total / SECOND
        metric = DiarizationErrorRate(collar=collar, skip_overlap=settings.skip_overlap)
        attempts: list[tuple[str | None, Numbers]] = [(None, _der(metric, reference, hypothesis, scored))]
        if any(len(own) < len(whole) for own, whole in zip(merged, (reference, hypothesis), strict=True)):
            # The collar still lies around the turns as they were written.
            scored = metric.extrude(scored, reference, collar=collar)
            attempts.append(
                (_SELF_OVERLAP, _der(DiarizationErrorRate(skip_overlap=settings.skip_overlap), *merged, scored))
            )
    return attempts


def _der(metric: Any, reference: Any, hypothesis: Any, scored: Any) -> Numbers:
    parts = metric.compute_components(reference, hypothesis, uem=scored)
    return parts["missed detection"] + parts["false alarm"] + parts["confusion"], parts["total"]


def _least_jer(reference: Any, hypothesis: Any, scored: Any) -> Numbers:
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

    rows = [] if stretches is None else stretches.tolist()
    return Timeline([Segment(start / SECOND, end / SECOND) for start, end in rows]).support()
