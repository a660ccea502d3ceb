"""Scoring a transcript that a manifest names, with the results under the manifest's names."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.metrics.counts import pooled
from mtp_core.metrics.speech import renamed
from mtp_core.proof.recompute.declared import computed_as
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.values import Value, Values, measured
from mtp_core.scoring.corpus import Corpus
from mtp_core.scoring.planning import plan
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.transcripts.reading import read_transcript

NAME_ACCURACY = "speaker_name_accuracy"

_SPEECH = (SECTION, "speech")
_SHARED_OPTIONS = ("normalize", "unit", "collar_total_s", "skip_overlap", "word_collar_s")
_TRANSCRIPT_OPTIONS = ("offset_s", "speaker_map")
_USE_SPEAKER_NAMES = ("sa_wer", NAME_ACCURACY)


class ScoredTranscript(NamedTuple):
    values: Values
    scores: Scores


class TranscriptScorer:
    """Routes often share one baseline, and baseline rows the product's transcript, so each is scored once."""

    def __init__(self, evidence: EvidenceReader) -> None:
        self._evidence = evidence
        self._read = cache(read_transcript)
        self._scored: dict[str, tuple[Scores, dict[str, Score]]] = {}

    def score(
        self, names: Sequence[str], reference: JsonPath, hypothesis: JsonPath, source: JsonObject
    ) -> ScoredTranscript:
        """`reference` and `hypothesis` are places in the manifest. `source` may have an offset and a speaker map."""
        evidence = self._evidence
        speech = evidence.settings(*_SPEECH) or {}
        reference_file = evidence.path(*reference, may_be_folder=True)
        hypothesis_file = evidence.path(*hypothesis, may_be_folder=True)
        uem = None
        # The regions belong to the reference of `speech`, and mean nothing for another.
        if "uem" in speech and evidence.settings(*reference) == speech.get("reference"):
            uem = evidence.path(*_SPEECH, "uem")
        options = {key: source[key] for key in _TRANSCRIPT_OPTIONS if key in source}
        inputs = [computed_as(name) for name in names], reference_file, hypothesis_file, uem, options
        if repr(inputs) not in self._scored:
            self._scored[repr(inputs)] = self._score_files(*inputs)
        scores, by_metric = self._scored[repr(inputs)]

        evidence.pass_on((notice.to_dict() for notice in scores.findings if notice.rule != "not-computed"), hypothesis)
        evidence.warn_if_same_file(reference_file, hypothesis_file, hypothesis)
        files = evidence.names(reference_file, hypothesis_file, uem)
        values = {name: _value_of(name, by_metric[computed_as(name)], options, files) for name in names}
        return ScoredTranscript(values, scores)

    def _score_files(
        self, metrics: list[str], reference: Path, hypothesis: Path, uem: Path | None, options: JsonObject
    ) -> tuple[Scores, dict[str, Score]]:
        speech = self._evidence.settings(*_SPEECH) or {}
        shared = {key: speech[key] for key in _SHARED_OPTIONS if key in speech}
        scoring = plan(metrics=[metric for metric in metrics if metric != NAME_ACCURACY], uem=uem, **shared)
        corpus = scoring.corpus_of_transcripts(self._read(reference), self._read(hypothesis), **options)
        scores = scoring.scorer.score(corpus)
        by_metric = dict(scores.metrics)
        if NAME_ACCURACY in metrics:
            by_metric[NAME_ACCURACY] = _name_accuracy(corpus, scoring.scorer.settings, scores["der"])
        return scores, by_metric


def _value_of(name: str, score: Score, options: JsonObject, files: tuple[str, ...]) -> Value:
    rate, reason = score.rate, score.reason
    if score.is_estimate:
        rate, reason = None, reason or "it would rest on guessed times"
    elif score.is_upper_bound:
        rate, reason = None, reason or "the exact search is too large, so there is only an upper bound"
    return measured(name, rate, _full_signature(score, computed_as(name), options), files, reason)


def _full_signature(score: Score, metric: str, options: JsonObject) -> str:
    """A score's signature leaves out the offset and the speaker map, but a reader of a report must know of both."""
    settings, _, version = score.signature.rpartition("|")
    parts = [settings]
    if options.get("offset_s"):
        parts.append(f"offset_s:{options['offset_s']:g}")
    if options.get("speaker_map") and metric in _USE_SPEAKER_NAMES:
        digest = hashlib.sha256(ascii(sorted(options["speaker_map"].items())).encode()).hexdigest()
        parts.append(f"speaker_map:{digest[:8]}")
    return "|".join([*parts, version])


def _name_accuracy(corpus: Corpus, settings: ScoreSettings, der: Score) -> Score:
    """It needs what DER needs, and scores the same time."""
    signature = NAME_ACCURACY + der.signature.removeprefix("der")
    if der.rate is None:
        return replace(der, signature=signature)
    errors = []
    for pair in corpus.pairs:
        named = replace(pair.hypothesis, speech=renamed(pair.hypothesis.speech, pair.hypothesis.names))
        errors.append(Recording(replace(pair, hypothesis=named), settings).timeline.naming_errors())
    counts = pooled(errors)
    if not counts.total:
        reason = "the reference names no speaker in the scored time"
        return Score(rate=None, signature=signature, is_estimate=der.is_estimate, reason=reason)
    return Score(rate=1 - counts.errors / counts.total, signature=signature, is_estimate=der.is_estimate)
