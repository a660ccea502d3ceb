"""Everything that is computed for one recording. This is the unit of work that an executor gets."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mtp_core.metrics import words
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.normalizers import READS_ACROSS_WORDS
from mtp_core.metrics.orc import orc_errors
from mtp_core.metrics.speech import Speech, TimedText
from mtp_core.metrics.timed_words import timed_stream_gains
from mtp_core.metrics.tokens import Tokenizer, Tokens, running_text, tokenize
from mtp_core.metrics.turns import Timeline
from mtp_core.metrics.wder import word_diarization_errors
from mtp_core.scoring.cross_check import PeerCheck, cross_check
from mtp_core.scoring.explanation import Explanation, explain
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.settings import METRICS, Settings


@dataclass(frozen=True, kw_only=True)
class Outcome:
    counts: dict[str, Counts]
    self_overlap: list[str]
    """The sides on which a speaker's own turns overlap."""
    explanation: Explanation | None = None
    checks: list[PeerCheck] = field(default_factory=list)


def score_recording(pair: Pair, names: list[str], settings: Settings) -> Outcome:
    recording = Recording(pair, settings)
    counts = {name: recording.counts(name) for name in names}
    reads_words = [METRICS[name].reads_words for name in names]
    timeline = None if all(reads_words) else recording.timeline
    return Outcome(
        counts=counts,
        self_overlap=[side for side in ("reference", "hypothesis") if timeline and getattr(timeline, side).had_overlap],
        explanation=explain(pair.recording, *recording.wer_tokens) if settings.explain and any(reads_words) else None,
        checks=cross_check(pair, recording.words, counts, settings) if settings.cross_check else [],
    )


class Recording:
    """Each view of the pair is made once, and only if a metric needs it."""

    def __init__(self, pair: Pair, settings: Settings) -> None:
        self._pair, self._settings = pair, settings
        self._tokenizer = Tokenizer(settings.normalize, settings.unit)

    def counts(self, name: str) -> Counts:
        collar = self._settings.word_collar
        return {
            "wer": lambda: words.word_errors(*self.words),
            "cer": lambda: words.character_errors(*self.words, separator=" " if self._settings.unit == "word" else ""),
            "sa_wer": lambda: words.speaker_attributed_errors(*self.tokens, self._pair.hypothesis.names),
            "cpwer": lambda: words.errors_under_best_pairing(*self.tokens, words.stream_gains(*self.tokens)),
            "tcpwer": lambda: words.errors_under_best_pairing(*self.tokens, timed_stream_gains(*self.tokens, collar)),
            "orcwer": lambda: self._orc,
            "tcorcwer": lambda: self._timed_orc,
            "wder": lambda: word_diarization_errors(*self.wer_tokens),
            "der": lambda: self.timeline.diarization_errors(),
            "jer": lambda: self._whole_timeline.jaccard_errors(),
            "speaker_attribution_accuracy": lambda: self.timeline.attribution_errors(),
        }[name]()

    @cached_property
    def words(self) -> tuple[list[str], list[str]]:
        reference, hypothesis = (self._tokenizer(running_text(speech)) for speech in self._spoken)
        return reference, hypothesis

    @cached_property
    def tokens(self) -> tuple[Tokens, Tokens]:
        return tokenize(*self._spoken, self._tokenizer)

    @cached_property
    def wer_tokens(self) -> tuple[Tokens, Tokens]:
        if self._settings.normalize not in READS_ACROSS_WORDS:
            return self.tokens
        return tokenize(*self._spoken, replace(self._tokenizer, by_speaker=False))

    @cached_property
    def timeline(self) -> Timeline:
        if not self._settings.collar_total and not self._settings.skip_overlap:
            return self._whole_timeline
        return self._timeline(self._settings.collar_total, self._settings.skip_overlap)

    @cached_property
    def _whole_timeline(self) -> Timeline:
        return self._timeline(0, False)

    def _timeline(self, collar_total: int, skip_overlap: bool) -> Timeline:
        pair = self._pair
        return Timeline(
            pair.reference.speech,
            pair.hypothesis.speech,
            regions=pair.regions,
            unscored=pair.unscored,
            collar_total=collar_total,
            skip_overlap=skip_overlap,
        )

    @cached_property
    def _spoken(self) -> tuple[Speech, Speech]:
        pair = self._pair
        if pair.unscored is None or pair.hypothesis.lacks_times:
            return pair.reference.speech, pair.hypothesis.speech
        return pair.reference.speech, _outside(pair.hypothesis.speech, pair.unscored)

    @cached_property
    def _timed_orc(self) -> Counts:
        return orc_errors(*self.tokens, self._settings.word_collar)

    @cached_property
    def _orc(self) -> Counts:
        counts = orc_errors(*self.tokens, None)
        if counts.is_upper_bound and not (self._pair.reference.lacks_times or self._pair.hypothesis.lacks_times):
            # ORC-WER is never above tcORC-WER, which is often exact where this is not.
            return replace(counts, errors=min(counts.errors, self._timed_orc.errors))
        return counts


def _outside(speech: Speech, unscored: Array) -> Speech:
    """The speech less the words whose midpoint lies in unscored time, as NIST's sclite has it."""
    kept = dict(speech.words)
    for start, end in unscored.tolist():
        for index in np.flatnonzero((speech.start < end) & (speech.end > start)).tolist() if speech.texts else ():
            own = kept[index] if index in kept else _spread(speech.texts[index], speech.start[index], speech.end[index])
            kept[index] = [word for word in own if not 2 * start <= word[1] + word[2] < 2 * end]
    return replace(speech, words=kept)


def _spread(text: str, start: int, end: int) -> list[TimedText]:
    own = text.split()
    shares = np.cumsum([0, *map(len, own)]) / max(sum(map(len, own)), 1)
    edges = np.rint(start + shares * (end - start)).astype(np.int64).tolist()
    return list(zip(own, edges, edges[1:], strict=False))
