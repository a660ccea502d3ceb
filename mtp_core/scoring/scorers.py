"""How each speech metric is counted in one recording, and what it needs of the transcripts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from mtp_core.base.version import signature_of
from mtp_core.metrics import words
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.orc import orc_errors
from mtp_core.metrics.timed_words import timed_stream_gains
from mtp_core.metrics.wder import word_diarization_errors
from mtp_core.results.metrics import SPEECH, metrics_of
from mtp_core.scoring.alignment import Alignment
from mtp_core.scoring.equivalence_list import equivalences_digest
from mtp_core.scoring.errors import classes, stretches
from mtp_core.scoring.errors.classes import errors_by_overlap
from mtp_core.scoring.errors.keywords import KeywordTally, f1_errors, keywords_digest, precision_errors, recall_errors
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.transcripts.times import SECOND


@dataclass(frozen=True)
class Scorer:
    count: Callable[[Recording], Counts]
    """Gives the errors, also for an accuracy."""
    reads_words: bool = False
    reads_times: bool = False
    reads_speakers: bool = False
    """Whether the reference must tell its speakers apart."""
    scores_all_time: bool = False
    """Whether it ignores DER's collar and `skip_overlap`."""
    is_slow: bool = False
    """If so, it is computed only when it is named."""
    added_by: Literal["keywords", "explain"] | None = None
    """If set, it is computed only when it is named, or with this option."""
    reads_reference_times: bool = False
    reads_reference_speakers: bool = False
    """Like `reads_times` and `reads_speakers`, for a metric that needs neither of the hypothesis."""
    has_word_collar: bool = True
    """For a metric of words and times: whether the word collar bears on it."""
    empty_reason: str = "the reference has nothing to score"
    """Why there is no rate when the total is 0."""

    def is_estimate(self, pair: Pair) -> bool:
        if self.reads_reference_times:
            return pair.reference.has_estimates
        return self.reads_times and pair.has_guessed_times

    def signature(self, metric_id: str, settings: ScoreSettings, normalizers: Iterable[str] = ()) -> str:
        """Holds only the settings that bear on this metric, so that the others do not keep two results apart.

        `normalizers` are those of the recordings, where they differ.
        """
        parts = []
        if self.reads_words:
            parts += [f"normalize:{'+'.join(sorted(normalizers)) or settings.normalize}", f"unit:{settings.unit}"]
            if settings.equivalences:
                parts.append(f"equivalences:{equivalences_digest(settings.equivalences)}")
            if self.added_by == "keywords":
                parts.append(f"keywords:{keywords_digest(settings.keywords)}")
            if self.reads_times and self.has_word_collar:
                parts.append(f"word_collar:{_seconds(settings.word_collar)}")
            if settings.optional_words:
                parts.append("optional_words:yes")
            if settings.hypothesis_alternatives:
                parts.append("hypothesis_alternatives:yes")
        else:
            if not self.scores_all_time:
                overlap = "skipped" if settings.skip_overlap else "scored"
                parts += [f"collar_total:{_seconds(settings.collar_total)}", f"overlap:{overlap}"]
            if settings.max_pause is not None:
                parts.append(f"max_pause:{_seconds(settings.max_pause)}")
            parts.append(f"region:{settings.region}")
        return signature_of(metric_id, *parts)


def _seconds(time: int) -> str:
    return f"{time / SECOND:.6f}".rstrip("0").removesuffix(".")


def _with_correct(counts: Counts, omitted: int) -> Counts:
    """Optional words that were left out count as correct, so they are in the total, as in sclite."""
    if not omitted:
        return counts
    return replace(counts, total=counts.total + omitted)


def _by_speaker(count: Callable[[Recording], Counts]) -> Callable[[Recording], Counts]:
    return lambda recording: _with_correct(count(recording), len(recording.wording_by_speaker.omitted))


def _wer(recording: Recording) -> Counts:
    return _with_correct(words.word_errors(*recording.codes), len(recording.wording.omitted))


def _cer(recording: Recording) -> Counts:
    counts = words.character_errors(*map(recording.tokenizer.join, recording.words))
    return _with_correct(counts, recording.omitted_characters)


def _sa_wer(recording: Recording) -> Counts:
    return words.speaker_attributed_errors(*recording.tokens, recording.pair.true_names)


def _cpwer(recording: Recording) -> Counts:
    return words.errors_under_best_pairing(*recording.tokens, words.stream_gains(*recording.tokens))


def _tcpwer(recording: Recording) -> Counts:
    gains = timed_stream_gains(*recording.tokens, recording.settings.word_collar)
    return words.errors_under_best_pairing(*recording.tokens, gains)


def _orcwer(recording: Recording) -> Counts:
    counts = orc_errors(*recording.tokens, None)
    if counts.is_upper_bound and not recording.pair.lacks_times:
        # ORC-WER is never above tcORC-WER, which is often exact where ORC-WER is not.
        return replace(counts, errors=min(counts.errors, recording.timed_orc_errors.errors))
    return counts


def _of_keywords(count: Callable[[dict[str, KeywordTally]], Counts], empty_reason: str) -> Scorer:
    return Scorer(
        lambda recording: count(recording.keyword_tallies),
        reads_words=True,
        added_by="keywords",
        empty_reason=empty_reason,
    )


def _explaining(count: Callable[[Recording], Counts], empty_reason: str = Scorer.empty_reason) -> Scorer:
    return Scorer(count, reads_words=True, added_by="explain", has_word_collar=False, empty_reason=empty_reason)


def _by_overlap(empty_reason: str, *, in_overlap: bool) -> Scorer:
    scorer = _explaining(lambda recording: errors_by_overlap(recording.alignment, in_overlap=in_overlap), empty_reason)
    return replace(scorer, reads_reference_times=True, reads_reference_speakers=True)


def _of_stretches(find: Callable[[Alignment], Iterable[stretches.Found]]) -> Scorer:
    return _explaining(
        lambda recording: stretches.word_share(recording.timed_alignment, find(recording.timed_alignment))
    )


_BY_METRIC = {
    "wer": Scorer(_wer, reads_words=True),
    "cer": Scorer(_cer, reads_words=True),
    "sa_wer": Scorer(_by_speaker(_sa_wer), reads_words=True, reads_speakers=True),
    "cpwer": Scorer(_by_speaker(_cpwer), reads_words=True, reads_speakers=True),
    "tcpwer": Scorer(_by_speaker(_tcpwer), reads_words=True, reads_times=True, reads_speakers=True),
    "orcwer": Scorer(_by_speaker(_orcwer), reads_words=True, is_slow=True),
    "tcorcwer": Scorer(
        _by_speaker(lambda recording: recording.timed_orc_errors), reads_words=True, reads_times=True, is_slow=True
    ),
    "wder": Scorer(
        lambda recording: word_diarization_errors(*recording.wer_tokens),
        reads_words=True,
        reads_speakers=True,
        empty_reason="no words are aligned",
    ),
    "der": Scorer(lambda recording: recording.timeline.diarization_errors(), reads_times=True, reads_speakers=True),
    "jer": Scorer(
        lambda recording: recording.whole_timeline.jaccard_errors(),
        reads_times=True,
        reads_speakers=True,
        scores_all_time=True,
    ),
    "speaker_attribution_accuracy": Scorer(
        lambda recording: recording.timeline.attribution_errors(), reads_times=True, reads_speakers=True
    ),
    "keyword_precision": _of_keywords(precision_errors, "the hypothesis has none of the keywords"),
    "keyword_recall": _of_keywords(recall_errors, "the reference has none of the keywords"),
    "keyword_f1": _of_keywords(f1_errors, "neither side has any of the keywords"),
    "number_error_rate": _explaining(
        lambda recording: classes.numbers(recording.closest_alignment).counts(), "the reference has no number"
    ),
    "negation_error_rate": _explaining(
        lambda recording: classes.negations(recording.closest_alignment).counts(),
        "the reference has no English negation",
    ),
    "name_error_rate": _explaining(
        lambda recording: classes.names(recording.closest_alignment, recording.tokenizer).counts(),
        "no speaker's name is spoken in the reference",
    ),
    "wer_in_overlap": _by_overlap("no speakers of the reference talk at once", in_overlap=True),
    "wer_outside_overlap": _by_overlap("the reference has no word outside overlap", in_overlap=False),
    "invented_word_rate": replace(_of_stretches(stretches.invented), reads_times=True),
    "looped_word_rate": _of_stretches(stretches.loops),
    "dropped_word_rate": _of_stretches(stretches.dropped),
}
SCORERS = {metric_id: _BY_METRIC[metric_id] for metric_id in metrics_of(SPEECH)}
"""In the order of the contract's `SpeechMetrics`."""
KEYWORD_METRICS = [metric_id for metric_id, scorer in SCORERS.items() if scorer.added_by == "keywords"]
