"""One recording's words and turns, in the forms that the metrics count from."""

from dataclasses import replace
from functools import cached_property

from mtp_core.metrics.codes import encode
from mtp_core.metrics.counts import Counts
from mtp_core.metrics.orc import orc_errors
from mtp_core.metrics.speech import Speech
from mtp_core.metrics.tokens import Tokenizer, Tokens, running_text, tokenize
from mtp_core.metrics.turns import Timeline
from mtp_core.metrics.words import (
    errors_under_best_pairing,
    operations_of,
    stream_gains,
    with_most_matches,
    word_errors,
)
from mtp_core.scoring.alignment import AlignedSide, Alignment, without_far_substitutions
from mtp_core.scoring.alternatives import Wording, WordingChooser, has_choices, with_one_guess
from mtp_core.scoring.errors.keywords import KeywordTally, tally_keywords
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.scoring.unscored_words import scored_hypothesis


class Recording:
    """Each form is made once, and only if a metric needs it. A pair of values is the reference, then the hypothesis."""

    def __init__(self, pair: Pair, settings: ScoreSettings) -> None:
        self.pair = pair
        self.settings = settings.of(pair)
        self.tokenizer = self.settings.tokenizer

    @cached_property
    def words(self) -> tuple[list[str], list[str]]:
        """The normalised words, in the order of time."""
        if self.settings.normalize == "english":  # It is too slow to run twice.
            return self.wer_tokens[0].texts, self.wer_tokens[1].texts
        reference, hypothesis, _ = self.wording
        return self.tokenizer.both(running_text(reference), running_text(hypothesis))

    @property
    def codes(self) -> list[str]:
        """The same words, each as one character."""
        if self.settings.normalize == "english":
            return [side.codes() for side in self.wer_tokens]
        return encode(*self.words)

    @cached_property
    def tokens(self) -> tuple[Tokens, Tokens]:
        """The words with their speakers and times, normalised speaker by speaker."""
        reference, hypothesis, _ = self.wording_by_speaker
        return tokenize(reference, hypothesis, self.tokenizer)

    @cached_property
    def wer_tokens(self) -> tuple[Tokens, Tokens]:
        """Like `tokens`, but exactly the words that WER counts."""
        has_one_stream = all(len(side.labels) < 2 for side in self._scored_speech)
        if has_one_stream or (not self.tokenizer.reads_across_words and self._chooser is None):
            return self.tokens
        reference, hypothesis, _ = self.wording
        return tokenize(reference, hypothesis, replace(self.tokenizer, by_speaker=False))

    @cached_property
    def alignment(self) -> Alignment:
        """The alignment behind WER. Its `frame` has a row for each aligned word."""
        said, heard = self.wer_tokens
        reference = AlignedSide(self.pair.reference, said, self.tokenizer)
        hypothesis = AlignedSide(self.pair.hypothesis, heard, self.tokenizer)
        return Alignment(self.pair, reference, hypothesis, operations_of(said.codes(), heard.codes()))

    @cached_property
    def closest_alignment(self) -> Alignment:
        """For the metrics of particular words, which must not count a word as missed because of a tie."""
        reference, hypothesis = self.alignment.reference, self.alignment.hypothesis
        operations = with_most_matches(self.alignment.operation, reference.texts, hypothesis.texts)
        return without_far_substitutions(Alignment(self.pair, reference, hypothesis, operations))

    @cached_property
    def timed_alignment(self) -> Alignment:
        """For invented and dropped speech. It may have more errors than WER counts."""
        return without_far_substitutions(self.alignment)

    @cached_property
    def keyword_tallies(self) -> dict[str, KeywordTally]:
        return tally_keywords(self.closest_alignment, self.settings.keywords)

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
    def wording(self) -> Wording:
        """The scored speech, with the alternatives that give the least WER."""
        if self._chooser is None:
            return Wording(*self._scored_speech)
        return self._chooser.in_order_of_time()

    @cached_property
    def wording_by_speaker(self) -> Wording:
        """The scored speech, with the alternatives that suit the speakers whom cpWER pairs."""
        wording = self.wording
        if self._chooser is None or max(len(wording.reference.labels), len(wording.hypothesis.labels)) < 2:
            return wording
        tokens = tokenize(wording.reference, wording.hypothesis, self.tokenizer)
        return self._chooser.by_speaker(errors_under_best_pairing(*tokens, stream_gains(*tokens)).mapping or [])

    @property
    def omitted_characters(self) -> int:
        return sum(len(token + self.settings.token_separator) for token in self.wording.omitted)

    @cached_property
    def _chooser(self) -> WordingChooser | None:
        optional_words = self.settings.optional_words
        if not any(has_choices(side, optional_words=optional_words) for side in self._scored_speech):
            return None
        chooser = WordingChooser(*self._scored_speech, self.tokenizer, optional_words=optional_words)
        if not self.tokenizer.reads_across_words:
            return chooser
        # An alternative can cut a phrase such as `five dollars` that the normaliser joins. Plain words still match.
        plain_words = Tokenizer("basic", self.settings.unit)
        plain_chooser = WordingChooser(*self._scored_speech, plain_words, optional_words=optional_words)
        return min(chooser, plain_chooser, key=self._errors_with)

    def _errors_with(self, chooser: WordingChooser) -> float:
        reference, hypothesis, _ = chooser.in_order_of_time()
        return word_errors(*self.tokenizer.both(running_text(reference), running_text(hypothesis))).errors

    @cached_property
    def _scored_speech(self) -> tuple[Speech, Speech]:
        hypothesis = scored_hypothesis(self.pair)
        if not self.settings.hypothesis_alternatives:
            hypothesis = with_one_guess(hypothesis, optional_words=self.settings.optional_words)
        return self.pair.reference.speech, hypothesis
