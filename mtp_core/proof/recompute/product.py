"""Measuring the product itself from the sources of `recompute`, in any lane."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from mtp_core.base.errors import DataError
from mtp_core.notes.checkers.choice import checker_at_hand
from mtp_core.proof.recompute.audio import check_audio, seconds_until_last_speech
from mtp_core.proof.recompute.caveats import check_cases, check_markup, check_notes, check_speech
from mtp_core.proof.recompute.citations import NOTES
from mtp_core.proof.recompute.estimates import REVIEW, ReviewedSpeech
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.live import LIVE_RUN, LiveRun, caveat_on_missing
from mtp_core.proof.recompute.measurements import (
    audio_visual_values,
    latency_values,
    network_values,
    notes_values,
    qa_values,
    voice_values,
)
from mtp_core.proof.recompute.places import SECTION, SPEECH
from mtp_core.proof.recompute.reused_evidence import SYSTEMS, ReuseCheck, check_notes_differ, check_recordings
from mtp_core.proof.recompute.runs import RUN, check_against_run, check_conditions, resource_values, system_of_run
from mtp_core.proof.recompute.speech import TranscriptScorer
from mtp_core.proof.recompute.values import ScoredTranscript, Values
from mtp_models.dicts.score_result import SystemScores

_PRODUCT = "the product"
_EVENTS = (SECTION, "latency", "events")
_LABELS = {
    "notes": "notes",
    "latency": "latency",
    "audio_visual": "audio-visual",
    "voice": "voice-profile",
    "network": "network",
}


class ProductMeasurer:
    def __init__(self, evidence: EvidenceReader) -> None:
        self._evidence = evidence
        self._speech: ScoredTranscript | None = None
        self._run: SystemScores | None = None
        self.reviewed: ReviewedSpeech | None = None
        self.reuse = ReuseCheck(evidence)
        self.transcripts = TranscriptScorer(evidence)
        notes = evidence.declared(SECTION, "notes") or {}
        # A model that is not on this machine is no fault of the evidence, so this may raise.
        self.checker = checker_at_hand(notes.get("checker", "lexical"), notes.get("threshold"))

    def measure(self, sources: Collection[str], speech_metrics: Sequence[str]) -> dict[str, Values]:
        """The values of each of these sources that can be used. They are also kept in `found.product`."""
        evidence = self._evidence
        measures: dict[str, Callable[[], Values]] = {
            "speech": partial(self._measure_speech, speech_metrics),
            "notes": self._measure_notes,
            "latency": self._measure_latency,
            "audio_visual": partial(audio_visual_values, evidence),
            "voice": partial(voice_values, evidence),
            "logs": partial(qa_values, evidence),
            "network": partial(network_values, evidence),
            "run": self._measure_resources,
        }
        by_source = {}
        for source, measure in measures.items():
            if source in sources and (values := evidence.attempt((SECTION, source), measure)):
                by_source[source] = values
                evidence.found.product |= values
                if source in _LABELS:
                    check_cases(evidence, _LABELS[source], values)
        evidence.attempt((SECTION,), partial(self._check_reuse, by_source))
        return by_source

    def _check_reuse(self, sources: Collection[str]) -> None:
        if self._speech:
            pairs = self._speech.corpus.pairs
            check_recordings(self._evidence, pairs, self._run)
            self.reuse.transcripts(SYSTEMS, _PRODUCT, SPEECH, pairs, self._run["name"] if self._run else None)
        if "notes" in sources:
            check_notes_differ(self._evidence, (SECTION, "notes", "generated"))
            self.reuse.files(SYSTEMS, _PRODUCT, (SECTION, "notes", "generated"), "notes")
        if "latency" in sources and self._evidence.settings(*_EVENTS):
            self.reuse.files(SYSTEMS, _PRODUCT, _EVENTS, "events")

    def _measure_speech(self, names: Sequence[str]) -> Values:
        if self._evidence.settings(*REVIEW):
            reviewed = ReviewedSpeech(self._evidence, REVIEW)
            values = reviewed.product(names)
            self.reviewed = reviewed
            return values
        found = self._evidence.found
        self._speech = scored = self.transcripts.score_product(names)
        found.speech[scored.corpus.name] = scored
        found.reference_digests["speech"] = scored.scores.reference_digest
        check_speech(self._evidence, scored)
        check_markup(self._evidence, scored)
        check_audio(self._evidence, {pair.recording: seconds_until_last_speech(pair) for pair in scored.corpus.pairs})
        for stressor, values in scored.by_stressor.items():
            found.report_only |= {("stressors", stressor, name): value for name, value in values.items()}
        return scored.values

    def _measure_notes(self) -> Values:
        values, result = notes_values(self._evidence, (SECTION, "notes", "generated"), self.checker)
        self._evidence.found.results[NOTES] = self._evidence.portable(result)
        self._evidence.found.reference_digests["notes"] = result["reference_digest"]
        check_notes(self._evidence, self.checker, result["copied"]["rate"])
        return values

    def _measure_latency(self) -> Values:
        evidence = self._evidence
        if not evidence.settings(*LIVE_RUN):
            return latency_values(evidence, _EVENTS)
        if evidence.settings(*_EVENTS):
            raise DataError("give `events` or `run`, not both")
        run = LiveRun(evidence, LIVE_RUN)
        if self._speech:
            run.check_references(self._speech.corpus)
        values = run.values()
        caveat_on_missing(evidence, values)
        if not evidence.settings(SECTION, "stressors"):
            for condition, its in run.by_condition().items():
                known = {name: value for name, value in its.items() if value.value is not None}
                evidence.found.report_only |= {("stressors", condition, name): value for name, value in known.items()}
        return values

    def _measure_resources(self) -> Values:
        self._run = system = system_of_run(self._evidence, RUN)
        if self._speech:
            check_against_run(self._evidence, system, self._speech.corpus)
            check_conditions(self._evidence, system)
        elif self.reviewed:
            self.reviewed.check_against_run(system, (*SPEECH, "hypothesis"), SPEECH)
        return resource_values(self._evidence, RUN, system)
