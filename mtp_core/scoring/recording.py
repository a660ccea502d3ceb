"""One recording's words and turns, in the forms that the metrics count from."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.normalizers import READS_ACROSS_WORDS
from mtp_core.metrics.orc import orc_errors
from mtp_core.metrics.speech import Speech, TimedText
from mtp_core.metrics.tokens import Tokenizer, Tokens, running_text, tokenize
from mtp_core.metrics.turns import Timeline
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.settings import ScoreSettings


class Recording:
    """Each form is made once, and only if a metric needs it. A pair of values is the reference, then the hypothesis."""

    def __init__(self, pair: Pair, settings: ScoreSettings) -> None:
        self.pair = pair
        self.settings = settings
        self._tokenizer = Tokenizer(settings.normalize, settings.unit)

    @cached_property
    def words(self) -> tuple[list[str], list[str]]:
        """The normalised words, in the order of time."""
        reference, hypothesis = self._scored_speech
        return self._tokenizer(running_text(reference)), self._tokenizer(running_text(hypothesis))

    @cached_property
    def tokens(self) -> tuple[Tokens, Tokens]:
        """The words with their speakers and times, normalised speaker by speaker."""
        return tokenize(*self._scored_speech, self._tokenizer)

    @cached_property
    def wer_tokens(self) -> tuple[Tokens, Tokens]:
        """Like `tokens`, but exactly the words that WER counts."""
        if self.settings.normalize not in READS_ACROSS_WORDS:
            return self.tokens
        return tokenize(*self._scored_speech, replace(self._tokenizer, by_speaker=False))

    @cached_property
    def timeline(self) -> Timeline:
        if not self.settings.collar_total and not self.settings.skip_overlap:
            return self.whole_timeline
        return self._build_timeline(self.settings.collar_total, self.settings.skip_overlap)

    @cached_property
    def whole_timeline(self) -> Timeline:
        """With no collar, and with overlap scored."""
        return self._build_timeline(collar_total=0, skip_overlap=False)

    @cached_property
    def timed_orc_errors(self) -> Counts:
        """Kept here because the search is slow, and two metrics use it."""
        return orc_errors(*self.tokens, self.settings.word_collar)

    def _build_timeline(self, collar_total: int, skip_overlap: bool) -> Timeline:
        return Timeline(
            self.pair.reference.speech,
            self.pair.hypothesis.speech,
            regions=self.pair.regions,
            unscored=self.pair.unscored,
            collar_total=collar_total,
            skip_overlap=skip_overlap,
        )

    @cached_property
    def _scored_speech(self) -> tuple[Speech, Speech]:
        pair = self.pair
        if pair.unscored is None or pair.hypothesis.lacks_times:
            return pair.reference.speech, pair.hypothesis.speech
        return pair.reference.speech, _without_unscored_words(pair.hypothesis.speech, pair.unscored)


def _without_unscored_words(speech: Speech, unscored: Array) -> Speech:
    """Drop the words whose midpoint lies in unscored time, as NIST's sclite does."""
    if not speech.texts:
        return speech
    kept = dict(speech.words)
    for start, end in unscored.tolist():
        for index in np.flatnonzero((speech.start < end) & (speech.end > start)).tolist():
            if index not in kept:
                kept[index] = _spread_words(speech.texts[index], speech.start[index], speech.end[index])
            kept[index] = [word for word in kept[index] if not 2 * start <= word[1] + word[2] < 2 * end]
    return replace(speech, words=kept)


def _spread_words(text: str, start: int, end: int) -> list[TimedText]:
    """Give each word a share of the segment's time, by its length."""
    words = text.split()
    lengths = [len(word) for word in words]
    shares = np.cumsum([0, *lengths]) / max(sum(lengths), 1)
    edges = np.rint(start + shares * (end - start)).astype(np.int64).tolist()
    return list(zip(words, edges, edges[1:], strict=False))
