"""Running the scorers on a source's files, with the results under the manifest's names."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.measuring.audio_visual import measure_av
from mtp_core.measuring.latency import measure_latency
from mtp_core.measuring.voice import measure_voice
from mtp_core.metrics.counts import pooled
from mtp_core.metrics.speech import renamed
from mtp_core.notes.api import score_notes
from mtp_core.notes.checkers import Checker
from mtp_core.proof.recompute.evidence import Evidence
from mtp_core.proof.recompute.places import SECTION
from mtp_core.proof.recompute.values import Value, measured, signed
from mtp_core.scoring.corpus import Corpus, CorpusScorer
from mtp_core.scoring.planning import plan
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scores import Score, Scores
from mtp_core.transcripts.reading import read_transcript

Values = dict[str, Value]

NAME_ACCURACY = "speaker_name_accuracy"

_SPEECH = (SECTION, "speech")
_PAIRS_FOR_A_STRAY = 19
_SPEECH_OPTIONS = ("normalize", "unit", "collar_total_s", "skip_overlap", "word_collar_s")


class Heard(NamedTuple):
    values: Values
    scores: Scores


class Measurer:
    def __init__(self, evidence: Evidence, checker: Checker) -> None:
        self._evidence, self._checker = evidence, checker
        self._read = cache(read_transcript)
        self._scored: dict[str, tuple[Scores, dict[str, Score]]] = {}
        """Routes often share one baseline, and baseline rows the product's transcript."""

    def speech(self, names: Mapping[str, str], reference: JsonPath, hypothesis: JsonPath, own: JsonObject) -> Heard:
        """`names` gives the scorer's name for each of the manifest's. `own` may have an offset and a speaker map."""
        evidence, settings = self._evidence, self._evidence.settings(*_SPEECH) or {}
        said, heard = (evidence.path(*place, may_be_folder=True) for place in (reference, hypothesis))
        # The regions belong to the reference of `speech`, and mean nothing for another.
        is_usual = evidence.settings(*reference) == settings.get("reference")
        uem = evidence.path(*_SPEECH, "uem") if "uem" in settings and is_usual else None
        options = {key: settings[key] for key in _SPEECH_OPTIONS if key in settings}
        given: JsonObject = {key: own[key] for key in ("offset_s", "speaker_map") if key in own}
        metrics = list(names.values())
        if (key := repr((metrics, said, heard, uem, given))) not in self._scored:
            chosen = plan(metrics=[metric for metric in metrics if metric != NAME_ACCURACY], uem=uem, **options)
            job = chosen.corpus_of_transcripts(self._read(said), self._read(heard), **given)
            scores = chosen.scorer.score(job)
            by_name = (
                {NAME_ACCURACY: _name_accuracy(chosen.scorer, job, scores["der"])} if NAME_ACCURACY in metrics else {}
            )
            self._scored[key] = scores, scores.metrics | by_name
        scores, by_metric = self._scored[key]
        evidence.remark((own.to_dict() for own in scores.findings if own.rule != "not-computed"), hypothesis)
        evidence.keep_apart(said, heard, hypothesis)
        files = evidence.names(said, heard, uem)
        values = {name: _of_score(name, _with_inputs(by_metric[own], own, given), files) for name, own in names.items()}
        return Heard(values, scores)

    def notes(self, generated: JsonPath) -> tuple[Values, JsonObject]:
        evidence, place = self._evidence, (SECTION, "notes")
        notes, said = (evidence.path(*own, may_be_folder=True) for own in (generated, (*place, "transcript")))
        truth = (
            evidence.path(*place, "reference", may_be_folder=True) if "reference" in evidence.settings(*place) else None
        )
        result = score_notes(notes, said, reference=truth, checker=self._checker)
        if error := next((own["message"] for own in result["findings"] if own["severity"] == "error"), None):
            raise DataError(error)
        evidence.remark(result["findings"], generated)
        evidence.keep_apart(truth, notes, generated)
        files = evidence.names(notes, said, truth)
        values = {
            name: measured(name, own["rate"], own["signature"], files, own["reason"])
            for name, own in result["metrics"].items()
        }
        return values, result

    def latency(self, events: JsonPath) -> Values:
        table, settings = self._evidence.path(*events), self._evidence.settings(SECTION, "latency") or {}
        result = measure_latency(table, columns=settings.get("columns"))
        # A few strays are in any real log. Beyond one in twenty, they could be all of the slowest 5 %.
        pairs = max(count for name, count in result["counts"].items() if name.endswith(("_pairs", "_requests")))
        are_few = _PAIRS_FOR_A_STRAY * result["counts"]["unpaired_events"] <= pairs
        return self._of_measurement(result, events, [table], harmless=["unpaired"] * are_few)

    def audio_visual(self) -> Values:
        place = (SECTION, "audio_visual")
        settings = self._evidence.settings(*place)
        truth, predictions = (
            [self._evidence.path(*place, side, index) for index in range(len(settings[side]))]
            for side in ("truth", "predictions")
        )
        options = {key: settings[key] for key in ("threshold", "columns") if key in settings}
        return self._of_measurement(
            measure_av(truth, predictions, **options), (*place, "predictions", 0), [*truth, *predictions]
        )

    def voice(self) -> Values:
        settings, trials = self._evidence.settings(SECTION, "voice"), self._evidence.path(SECTION, "voice", "trials")
        result = measure_voice(trials, threshold=settings["threshold"], columns=settings.get("columns"))
        return self._of_measurement(result, (SECTION, "voice", "trials"), [trials])

    def _of_measurement(
        self, result: JsonObject, place: JsonPath, files: list[Path], harmless: Collection[str] = ()
    ) -> Values:
        self._evidence.remark(result["findings"], place, harmless)
        settings = {} if result["threshold"] is None else {"threshold": f"{result['threshold']:g}"}
        names = self._evidence.names(*files)
        return {
            name: measured(name, number, signed(name, **settings), names, result["missing"].get(name))
            for name, number in result["metrics"].items()
        }


def _of_score(name: str, score: Score, files: tuple[str, ...]) -> Value:
    doubt = (
        "it would rest on guessed times"
        if score.is_estimate
        else "the exact search is too large, so there is only an upper bound"
        if score.is_upper_bound
        else None
    )
    return measured(name, None if doubt else score.rate, score.signature, files, score.reason or doubt)


def _with_inputs(score: Score, metric: str, given: Mapping[str, Any]) -> Score:
    """A signature leaves out the offset and the speaker map, yet a reader of a report must know of both."""
    parts = [f"offset_s:{given['offset_s']:g}"] if given.get("offset_s") else []
    if given.get("speaker_map") and metric in ("sa_wer", NAME_ACCURACY):
        parts.append(
            f"speaker_map:{hashlib.sha256(ascii(sorted(given['speaker_map'].items())).encode()).hexdigest()[:8]}"
        )
    head, _, version = score.signature.rpartition("|")
    return replace(score, signature="|".join([head, *parts, version]))


def _name_accuracy(run: CorpusScorer, job: Corpus, der: Score) -> Score:
    """It needs what DER needs, and scores the same time."""
    signature = NAME_ACCURACY + der.signature.removeprefix("der")
    if der.rate is None:
        return replace(der, signature=signature)
    named = (
        replace(
            pair, hypothesis=replace(pair.hypothesis, speech=renamed(pair.hypothesis.speech, pair.hypothesis.names))
        )
        for pair in job.pairs
    )
    counts = pooled(Recording(pair, run.settings).timeline.naming_errors() for pair in named)
    rate = 1 - counts.errors / counts.total if counts.total else None
    reason = None if counts.total else "the reference names no speaker in the scored time"
    return Score(rate=rate, signature=signature, is_estimate=der.is_estimate, reason=reason)
