"""Scoring a transcript that a manifest names, with the results under the manifest's names."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.metrics.counts import pooled
from mtp_core.metrics.intervals import basis_of
from mtp_core.metrics.speech import renamed
from mtp_core.proof.recompute.corpora import pairs_corpus, system_at, with_speaker_maps, with_stressors
from mtp_core.proof.recompute.evidence import EvidenceReader, Unusable
from mtp_core.proof.recompute.places import SECTION, SPEECH
from mtp_core.proof.recompute.runs import RUN, system_of_run
from mtp_core.proof.recompute.values import ScoredTranscript, Value, Values, measured
from mtp_core.results.conditions import value_of
from mtp_core.results.metrics import computed_as
from mtp_core.scoring import runs
from mtp_core.scoring.applicability import names_nobody
from mtp_core.scoring.corpus import Corpus, CorpusScorer
from mtp_core.scoring.errors.keywords import read_keywords
from mtp_core.scoring.planning import ScoringPlan, plan
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scorers import KEYWORD_METRICS, SCORERS
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.scoring.statistics import pooled_with_statistics, resampling_for, tags_with_statistics
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.synthetic import SYNTHETIC_RULE
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.score_result import MetricScore

NAME_ACCURACY = "speaker_name_accuracy"
ANONYMOUS = "the transcript has anonymous labels, not names; give a `speaker_map`"
SCORING_OPTIONS = (
    "normalize",
    "unit",
    "collar_total_s",
    "skip_overlap",
    "max_pause_s",
    "word_collar_s",
    "optional_words",
    "equivalences",
    "hypothesis_alternatives",
    "find_offsets",
    "lenient",
)

_TRANSCRIPT_OPTIONS = ("offset_s", "speaker_map")
_USE_SPEAKER_NAMES = ("sa_wer", NAME_ACCURACY)
_TOTAL_UNITS = {
    "cer": "character",
    "jer": "speaker",
    "number_error_rate": "number",
    "negation_error_rate": "negation",
    "name_error_rate": "name",
    **dict.fromkeys(KEYWORD_METRICS, "keyword"),
}


class TranscriptScorer:
    """Routes often share one baseline, and baseline rows the product's transcript, so each is scored once."""

    def __init__(self, evidence: EvidenceReader) -> None:
        self._evidence = evidence

    def score_product(self, names: Sequence[str]) -> ScoredTranscript:
        speech = self._evidence.settings(*SPEECH)
        if "pairs" in speech:
            return self.score_system(names, SPEECH)
        return self.score(names, (*SPEECH, "reference"), (*SPEECH, "hypothesis"), speech)

    def score_system(self, names: Sequence[str], source: JsonPath) -> ScoredTranscript:
        """The system of the pairs file that is named in the source at that place."""
        evidence = self._evidence
        uem = self._uem()
        scoring = self._plan(names, uem, was_fed=self._was_fed(source))
        corpus = pairs_corpus(evidence, scoring, source, (names, source))
        if source == SPEECH:
            corpus = with_stressors(evidence, corpus)
        else:
            corpus = replace(corpus, pairs=[replace(pair, tags=()) for pair in corpus.pairs])
        files = evidence.names(evidence.path(*SPEECH, "pairs"), uem)
        score = partial(self._score, names, scoring, corpus, {}, files)
        scored = evidence.remembered((names, source), score)
        # A run's record shows that a missing or empty transcript is what the system gave, and was not left out.
        harmless = []
        if evidence.is_declared("recompute", "run"):
            harmless += ["missing-hypothesis", "cut-short", "no-words"]
        self._pass_on(scored, (*SPEECH, "pairs") if source == SPEECH else (*source, "system"), harmless)
        return scored

    def score(
        self, names: Sequence[str], reference: JsonPath, hypothesis: JsonPath, source: JsonObject
    ) -> ScoredTranscript:
        """`reference` and `hypothesis` are places in the manifest. `source` may have a format, an offset and a map."""
        evidence = self._evidence
        reference_file = evidence.path(*reference, may_be_folder=True)
        hypothesis_file = evidence.path(*hypothesis, may_be_folder=True)
        uem = None
        # The regions belong to the reference of `speech`, and mean nothing for another.
        if evidence.settings(*reference) == evidence.settings(*SPEECH, "reference"):
            uem = self._uem()
        options = {key: source[key] for key in _TRANSCRIPT_OPTIONS if key in source}
        said = evidence.once(read_transcript, reference_file, encoding=evidence.encoding_of("speech"))
        system = system_at(evidence, hypothesis, hypothesis[:-1], source.get("format"))
        heard, was_fed = system.transcript, system.was_fed or self._was_fed(hypothesis[:-1])
        scoring = self._plan(names, uem, was_fed=was_fed)
        files = evidence.names(reference_file, hypothesis_file, uem)
        key = names, reference_file, hypothesis_file, system.name, uem, options, was_fed, source.get("format")
        corpus = evidence.remembered(("corpus", key), partial(with_speaker_maps, scoring, said, heard, **options))
        if hypothesis == (*SPEECH, "hypothesis"):
            corpus = with_stressors(evidence, corpus)
        score = partial(self._score, names, scoring, corpus, options, files)
        scored = evidence.remembered(key, score)
        self._pass_on(scored, hypothesis)
        return scored

    def _was_fed(self, source: JsonPath) -> bool:
        """Whether the manifest's run played the audio to this system, whose times then count as they are."""
        evidence = self._evidence
        if not evidence.declared(*RUN, "result") or source[:2] not in (SPEECH, (SECTION, "baselines")):
            return False
        name = None if source == SPEECH else evidence.settings(*source, "system") or str(source[-1])
        try:
            system = evidence.remembered(("run", name), partial(system_of_run, evidence, RUN, name))
        except (Unusable, MtpError, OSError):
            return False  # The check of the run reports it.
        return runs.was_fed(system["attempts"])

    def _uem(self) -> Path | None:
        if self._evidence.settings(*SPEECH, "uem"):
            return self._evidence.path(*SPEECH, "uem")
        return None

    def _plan(self, names: Sequence[str], uem: Path | None, *, was_fed: bool) -> ScoringPlan:
        speech = self._evidence.settings(*SPEECH) or {}
        options: JsonObject = {"normalize": "basic"} | {key: speech[key] for key in SCORING_OPTIONS if key in speech}
        if was_fed:
            options["find_offsets"] = False
        metrics = [computed_as(name) for name in names if name != NAME_ACCURACY]
        keywords = self._keywords()
        if keywords and any(metric in KEYWORD_METRICS for metric in metrics):
            options["keywords"] = read_keywords(keywords, self._evidence.encoding_of("speech"))
        else:
            metrics = [metric for metric in metrics if metric not in KEYWORD_METRICS]
        return plan(metrics=metrics, uem=uem, encoding=self._evidence.encoding_of("speech"), **options)

    def _score(
        self, names: Sequence[str], scoring: ScoringPlan, corpus: Corpus, options: JsonObject, files: tuple[str, ...]
    ) -> ScoredTranscript:
        named = {"max_pause_s": self._evidence.settings(*SPEECH, "max_pause_s"), **options}
        return _score(names, scoring.scorer, corpus, named, files, self._evidence.names(self._keywords()))

    def _keywords(self) -> Path | None:
        if self._evidence.settings(*SPEECH, "keywords"):
            return self._evidence.path(*SPEECH, "keywords")
        return None

    def _pass_on(self, scored: ScoredTranscript, place: JsonPath, harmless: Sequence[str] = ()) -> None:
        findings = scored.scores.findings
        notices = [notice for notice in findings if notice.rule not in ("not-computed", SYNTHETIC_RULE)]
        # Every reference of a synthetic suite has this notice, and one says enough.
        notices += [notice for notice in findings if notice.rule == SYNTHETIC_RULE][:1]
        self._evidence.pass_on((notice.to_dict() for notice in notices), place, harmless)
        # Two files of a silent recording are rightly alike.
        spoken = [pair for pair in scored.corpus.pairs if not pair.reference.is_silent]
        references = [Path(pair.reference.path) for pair in spoken if pair.reference.path]
        outputs = [Path(pair.hypothesis.path) for pair in spoken if pair.hypothesis.path]
        self._evidence.warn_if_copied(references, outputs, place)


def _score(
    names: Sequence[str],
    scorer: CorpusScorer,
    corpus: Corpus,
    options: JsonObject,
    files: tuple[str, ...],
    keyword_files: tuple[str, ...],
) -> ScoredTranscript:
    scorer = replace(scorer, settings=scorer.settings_for(corpus.pairs))
    scores = scorer.score(corpus)
    is_anonymous = names_nobody(corpus.pairs)

    def values_of(rates: Mapping[str, MetricScore]) -> Values:
        values = {}
        for name in names:
            metric = computed_as(name)
            if metric in KEYWORD_METRICS and not keyword_files:
                values[name] = Value(reason="`speech` names no file of `keywords`")
            elif metric == "sa_wer" and is_anonymous and rates[metric]["rate"] is not None:
                values[name] = Value(reason=ANONYMOUS)
            else:
                signature = _full_signature(rates[metric]["signature"], metric, options, corpus)
                sources = files
                if metric in KEYWORD_METRICS:
                    sources += keyword_files
                values[name] = _value_of(name, rates[metric], signature, sources, scorer.settings)
        return values

    with_names = scores
    if NAME_ACCURACY in names:
        with_names = _with_name_accuracy(scores, corpus, scorer.settings)
    resampling = resampling_for(scores, seed=0)
    by_tag = tags_with_statistics(scores, scores, resampling)
    by_stressor = {value_of(tag): values_of(rates) for tag, rates in by_tag.items()}
    values = values_of(pooled_with_statistics(with_names, with_names, resampling))
    return ScoredTranscript(values, by_stressor, scorer, corpus, scores)


def _value_of(name: str, score: MetricScore, signature: str, files: tuple[str, ...], settings: ScoreSettings) -> Value:
    rate, reason = score["rate"], score["reason"]
    if score["is_estimate"]:
        rate, reason = None, reason or "it would rest on guessed times"
    elif score["is_upper_bound"]:
        rate, reason = None, reason or "the exact search is too large, so there is only an upper bound"
    counts_words = name != NAME_ACCURACY and SCORERS[computed_as(name)].reads_words
    unit = _TOTAL_UNITS.get(computed_as(name), "word" if counts_words else "second")
    if unit == "word" and settings.unit == "char":
        unit = "character"
    note = "a single recording has no interval"
    if score["interval"]:
        note = "by resampling the recordings"
    return measured(name, rate, signature, files, reason, basis_of(score["total"] or 0, unit, note, score["interval"]))


def _full_signature(signature: str, metric: str, options: JsonObject, corpus: Corpus) -> str:
    """A score's signature leaves out the offset and the speaker map, but a reader of a report must know of both."""
    settings, _, version = signature.rpartition("|")
    parts = settings.split("|")
    has_word_times = any(side.speech.word_turns for pair in corpus.pairs for side in (pair.reference, pair.hypothesis))
    if options["max_pause_s"] is None and not has_word_times:
        # The manifest does not name the longest pause, and it bears on nothing.
        parts = [part for part in parts if not part.startswith("max_pause:")]
    if options.get("offset_s"):
        parts.append(f"offset_s:{options['offset_s']:g}")
    if found := sorted({pair.hypothesis.found_offset for pair in corpus.pairs if pair.hypothesis.found_offset}):
        parts.append(f"found_offset_s:{found[0] / SECOND:g}" + (f"..{found[-1] / SECOND:g}" if found[1:] else ""))
    if options.get("speaker_map") and metric in _USE_SPEAKER_NAMES:
        digest = hashlib.sha256(ascii(sorted(options["speaker_map"].items())).encode()).hexdigest()
        parts.append(f"speaker_map:{digest[:8]}")
    return "|".join([*parts, version])


def _with_name_accuracy(scores: Scores, corpus: Corpus, settings: ScoreSettings) -> Scores:
    """It needs what DER needs, and scores the same time."""
    der = scores["der"]
    blank = Score(
        signature=NAME_ACCURACY + der.signature.removeprefix("der"), is_estimate=der.is_estimate, higher_is_better=True
    )
    if der.rate is None:
        return replace(scores, metrics=scores.metrics | {NAME_ACCURACY: replace(blank, reason=der.reason)})
    errors, recordings = [], {}
    for pair in corpus.pairs:
        named = replace(pair.hypothesis, speech=renamed(pair.hypothesis.speech, pair.true_names))
        counts = Recording(replace(pair, hypothesis=named), settings).timeline.naming_errors()
        errors.append(counts)
        accuracy = replace(blank, errors=counts.errors, total=counts.total)
        recordings[pair.recording] = scores.recordings[pair.recording] | {NAME_ACCURACY: accuracy}
    counts = pooled(errors)
    if counts.total:
        accuracy = replace(blank, rate=1 - counts.errors / counts.total, errors=counts.errors, total=counts.total)
    else:
        accuracy = replace(blank, reason="the reference names no speaker in the scored time")
    return replace(scores, metrics=scores.metrics | {NAME_ACCURACY: accuracy}, recordings=recordings)
