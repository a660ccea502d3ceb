"""One side's words, as the alignment needs them."""

from functools import cached_property

import numpy as np

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.tokens import Tokenizer, Tokens
from mtp_core.metrics.written import Written, written_forms
from mtp_core.scoring.pair import Side


class AlignedSide:
    """Each list and array has an entry for each token. Times are microseconds."""

    def __init__(self, side: Side, tokens: Tokens, tokenizer: Tokenizer) -> None:
        self.tokens = tokens
        self.texts = tokens.texts
        self.is_timed = not side.lacks_times
        self.has_estimates = side.has_estimates
        self._side = side
        self._tokenizer = tokenizer

    @cached_property
    def written(self) -> list[Written]:
        return written_forms(self.tokens, self._tokenizer)

    @cached_property
    def speakers(self) -> list[str | None]:
        return [self.tokens.speech.labels[speaker] for speaker in self.tokens.speaker.tolist()]

    @cached_property
    def times(self) -> Array:
        """Rows of start and end: the word's own, or its share of its segment."""
        return np.array([(form.start, form.end) for form in self.written], np.int64).reshape(-1, 2)

    @cached_property
    def segment_times(self) -> Array:
        speech = self.tokens.speech
        return np.column_stack([speech.start, speech.end])[self.tokens.segment]

    @cached_property
    def is_exact(self) -> Array:
        """Whether the file gives the word's own time."""
        if not self.is_timed:
            return np.zeros(len(self.texts), bool)
        is_exact = np.isin(self.tokens.segment, list(self._side.speech.words))
        if not self.has_estimates:
            # Scoring itself spreads a segment's time over its words, where it must drop some of them.
            is_spread = np.isin(self.tokens.segment, list(self.tokens.speech.words))
            is_exact |= np.array([form.is_whole_piece for form in self.written], bool) & ~is_spread
        return is_exact

    @cached_property
    def known_times(self) -> Array:
        """Rows of start and end between which the word surely lies: its own, its segment's, or all time."""
        bounds = self.segment_times
        if self.has_estimates or not self.is_timed:
            bounds = np.array([-np.inf, np.inf])
        return np.where(self.is_exact[:, None], self.times, bounds)

    def as_written(self, positions: list[int]) -> str:
        """The text of some tokens. A word that gave several tokens is written once."""
        forms = {self.written[position].position: self.written[position].text for position in positions}
        return self._tokenizer.join(forms.values())
