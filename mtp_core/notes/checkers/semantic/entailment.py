"""Asking the language models whether a claim follows from a text."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from mtp_core.notes.checkers.semantic.models import LanguageModel

# Flan-T5 was trained on these words, for the ANLI data set.
_QUESTION = '{source}\n\nBased on the paragraph above can we conclude that "{claim}"?'
_OPTIONS = ("Yes", "It's impossible to say", "No")

CLEAR = 0.75
"""The chance from which a stance is taken as the models' answer."""


class Stance(NamedTuple):
    """The chances of what a text does with a claim. They add up to 1."""

    confirms: float
    is_silent: float
    denies: float


class Entailment:
    def __init__(self, models: Sequence[LanguageModel]) -> None:
        self._models = models

    def can_read(self, text: str) -> bool:
        return all(model.can_read(text) for model in self._models)

    def support(self, source: str, claim: str) -> float:
        """The log-odds of yes against no, as the mean of the models. Above 0, the claim follows."""
        prompt = _QUESTION.format(source=source, claim=claim) + " Yes or No?"
        return fmean(yes - no for yes, no in (model.logits(prompt, ("Yes", "No")) for model in self._models))

    def stance(self, source: str, claim: str) -> Stance:
        """The mean of the models. Unlike a low `support`, this tells what is denied from what is not said."""
        prompt = _QUESTION.format(source=source, claim=claim) + "\n- ".join(["\n\nOPTIONS:", *_OPTIONS])
        odds = np.exp([model.logits(prompt, _OPTIONS) for model in self._models])
        return Stance(*(odds / odds.sum(axis=1, keepdims=True)).mean(axis=0).tolist())


def as_statement(text: str) -> str:
    """A question is neither true nor false. What the notes claim is that it came up."""
    if text.endswith("?"):
        return f"They discussed the question: {text}"
    return text


def chance(support: float) -> float:
    return 1 / (1 + math.exp(-support))


def log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))
