"""Asking the language models whether a claim follows from a text."""

import math
from collections.abc import Sequence
from statistics import fmean

from mtp_core.notes.checkers.semantic.models import LanguageModel


class Entailment:
    def __init__(self, models: Sequence[LanguageModel]) -> None:
        self._models = models

    def can_read(self, text: str) -> bool:
        return all(model.can_read(text) for model in self._models)

    def support(self, source: str, claim: str) -> float:
        """The log-odds of yes against no, as the mean of the models. Above 0, the claim follows."""
        prompt = f'{source}\n\nBased on the paragraph above can we conclude that "{claim}"? Yes or No?'
        return fmean(yes - no for yes, no in (model.logits(prompt) for model in self._models))


def as_statement(text: str) -> str:
    """A question is neither true nor false. What the notes claim is that it came up."""
    if text.endswith("?"):
        return f"They discussed the question: {text}"
    return text


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
