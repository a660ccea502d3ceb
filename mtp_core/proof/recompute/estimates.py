"""The WER that a review of speech gives, and what a reader must know of that sample."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import counted, quote
from mtp_core.metrics.intervals import basis_of
from mtp_core.proof.recompute.audio import check_audio, sounds_beside
from mtp_core.proof.recompute.caveats import ENOUGH_RECORDINGS, MOST_FORGIVEN_SHARE, note_reviewer
from mtp_core.proof.recompute.corpora import system_at
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SPEECH
from mtp_core.proof.recompute.runs import RUN
from mtp_core.proof.recompute.values import Value, Values, measured
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.planning import plan
from mtp_core.scoring.runs import Source
from mtp_core.scoring.sampled.estimates import WORD_OPTIONS, ReviewSample, Scored, rate_and_interval
from mtp_core.transcripts.synthetic import SYNTHETIC_MESSAGE, SYNTHETIC_RULE
from mtp_core.transcripts.transcript import digests_of
from mtp_models.dicts.score_result import SystemScores

REVIEW = (*SPEECH, "review")

_ONLY_WER = "a review gives only WER"


class ReviewedSpeech:
    """The review that is named at a place of the manifest."""

    def __init__(self, evidence: EvidenceReader, place: JsonPath) -> None:
        self._evidence, self._place = evidence, place
        self._file = evidence.path(*place)
        speech = evidence.settings(*SPEECH) or {}
        self._options: JsonObject = {"normalize": "basic"} | {
            name: speech[name] for name in WORD_OPTIONS if name in speech
        }
        self._key = "review", self._file, self._options
        scoring = plan(metrics=["wer"], **self._options)
        self._sample = evidence.remembered(self._key, partial(ReviewSample, self._file, scoring))
        evidence.pass_on((finding.to_dict() for finding in self._sample.findings), place)
        note_reviewer(evidence, self._sample.review.get("reviewer"))

    def product(self, names: Sequence[str]) -> Values:
        """Also notes in the report what the numbers rest on."""
        evidence, sample, hypothesis = self._evidence, self._sample, (*SPEECH, "hypothesis")
        if {"reference", "pairs"} & evidence.settings(*SPEECH).keys():
            raise DataError("a `review` takes the place of `reference` and `pairs`; give only one of them")
        values, scored = self.values(names, hypothesis, SPEECH), self.scored(hypothesis, SPEECH)
        lengths = {meeting["id"]: meeting["cuts_s"][-1] for meeting in sample.review["meetings"]}
        is_synthetic = any(finding.rule == SYNTHETIC_RULE for finding in scored.findings)
        evidence.found.corpus = {"recordings": len(lengths), "sources": len(lengths), "is_synthetic": is_synthetic}
        evidence.found.reference_digests["speech"] = sample.digest
        if is_synthetic:
            evidence.caveat("synthetic", SYNTHETIC_MESSAGE)
        minutes = counted(round(sum(lengths.values()) / 60), "minute")
        audio = f"{minutes} in {counted(len(lengths), 'recording')}"
        if len(lengths) < ENOUGH_RECORDINGS:
            evidence.caveat("size", f"the review stands for only {audio}, so other meetings may differ widely")
        drawn = f"drawn with the seed {sample.review['seed']} from {audio} that the proof's maker chose"
        evidence.caveat("review", f"the review has {counted(len(sample.answers), 'answer')}, on clips {drawn}")
        self._check_product(scored)
        self._check_settings()
        check_audio(evidence, lengths)
        if unreviewed := sounds_beside(evidence, lengths):
            message = f"the review lacks {unreviewed}, so its sample does not stand for all the audio"
            evidence.add_finding("evidence-incomplete", self._place, message)
        return values

    def values(self, names: Sequence[str], hypothesis: JsonPath, source: JsonPath) -> Values:
        """Of the transcripts that are named at `hypothesis`. The `source` may have their `format` and `system`."""
        evidence, size = self._evidence, self._sample.size
        scored = self.scored(hypothesis, source)
        failed = self._source(hypothesis, source).failures
        notices = [finding.to_dict() for finding in scored.findings if finding.rule != "not-computed"]
        evidence.pass_on(notices, hypothesis, ["missing-hypothesis"] if scored.missing == list(failed) else [])
        if failed:
            evidence.caveat("failures", f"a system failed on {describe_recordings(failed)}, which counts as all missed")
        wer = Value(reason=scored.reason)
        if scored.estimate:
            rate, interval = rate_and_interval(scored.estimate)
            note = f"from a random sample of {counted(size['total'], 'clip')}" if interval else "every clip was checked"
            files = evidence.names(evidence.path(*hypothesis, may_be_folder=True), self._file)
            basis = basis_of(size["answered"], "clip", note, interval)
            wer = replace(
                measured("wer", rate, self._sample.signature, files, None, basis), sample=size if interval else None
            )
        return {name: wer if name == "wer" else Value(reason=_ONLY_WER) for name in names}

    def scored(self, hypothesis: JsonPath, source: JsonPath) -> Scored:
        own = self._source(hypothesis, source)
        return self._evidence.remembered((self._key, hypothesis), partial(self._sample.score, own))

    def why_not_covered(self, hypothesis: JsonPath, source: JsonPath) -> str | None:
        """None if the reviewer's clips were drawn from these very transcripts, and give their WER."""
        scored, name = self.scored(hypothesis, source), quote(self._evidence.declared(*hypothesis))
        if scored.missing or not scored.was_drawn_from:
            return f"the review was not drawn from {name}"
        return scored.reason

    def check_against_run(self, system: SystemScores, hypothesis: JsonPath, source: JsonPath) -> None:
        recorded = {attempt["transcript_sha256"] for attempt in system["attempts"].values()} - {None}
        own = set(digests_of(self._source(hypothesis, source).transcript).values())
        if own != recorded or len(system["attempts"]) != len(self._sample.review["meetings"]):
            message = f"the items or the transcripts of {quote(system['name'])} are not those that the run recorded"
            self._evidence.add_finding("run-mismatch", RUN, message)

    def _source(self, hypothesis: JsonPath, source: JsonPath) -> Source:
        evidence, lenient = self._evidence, bool(self._options.get("lenient"))
        return system_at(evidence, hypothesis, source, evidence.settings(*source, "format"), lenient=lenient)

    def _check_product(self, scored: Scored) -> None:
        evidence = self._evidence
        if scored.longer:
            message = f"the words of {describe_recordings(scored.longer)} go on for longer than the review's clips"
            evidence.add_finding("evidence-incomplete", self._place, f"{message}, so not all of it was sampled")
        if not (scored.estimate and (interval := rate_and_interval(scored.estimate)[1])):
            return
        if not scored.was_drawn_from:
            message = "the sample was not drawn from this transcript, whose maker may thus have known the clips"
            evidence.caveat("review", message)
        # The systems' words outside the sample move the estimate, and nobody has checked those.
        if scored.alone and (alone := rate_and_interval(scored.alone))[1]:
            rate, (low, high) = alone[0], alone[1] or interval
            message = f"the checked clips alone give a WER of {100 * rate:.1f} % ({100 * low:.1f} to {100 * high:.1f})"
            if interval[1] < low:
                message += ", so the lower estimate rests on words that nobody checked; review more clips"
                evidence.add_finding("unlikely-sample", self._place, message)
            else:
                evidence.caveat("review", message)

    def _check_settings(self) -> None:
        evidence, options = self._evidence, self._options
        if options.get("lenient"):
            evidence.add_finding("lenient-setting", (*SPEECH, "lenient"), "a transcript may be damaged or misread")
        if options.get("unit") == "char" and not self._sample.is_unspaced:
            message = "with `unit: char`, WER counts characters and not words"
            evidence.add_finding("lenient-setting", (*SPEECH, "unit"), message)
        if options.get("equivalences"):
            self._check_equivalences()

    def _check_equivalences(self) -> None:
        hypothesis = (*SPEECH, "hypothesis")
        options: JsonObject = self._options | {"equivalences": None}
        strict = ReviewSample(self._file, plan(metrics=["wer"], **options))
        own, plain = self.scored(hypothesis, SPEECH).estimate, strict.score(self._source(hypothesis, SPEECH)).estimate
        forgiven = max(plain.value - own.value, 0) if own and plain else 0
        message = f"the author's equivalences of spelling forgive {100 * forgiven:.1f} points of WER"
        if forgiven > MOST_FORGIVEN_SHARE:
            self._evidence.add_finding("lenient-setting", (*SPEECH, "equivalences"), message)
        else:
            self._evidence.caveat("settings", message)
