"""Asking the language models whether a claim follows from a text."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

YES, SILENT, NO = "Yes", "It's impossible to say", "No"
MOST_TOKENS = 1_024
"""Of a claim, and of its evidence."""

CLEAR = 0.75
"""The chance from which a stance is taken as the models' answer."""


class Question(NamedTuple):
    source: str
    claim: str
    answers: tuple[str, ...]

    @property
    def prompt(self) -> str:
        """Flan-T5 was trained on these words, for the ANLI data set."""
        asked = f'{self.source}\n\nBased on the paragraph above can we conclude that "{self.claim}"?'
        if SILENT in self.answers:
            return asked + "\n- ".join(["\n\nOPTIONS:", *self.answers])
        return f"{asked} Yes or No?"


class LanguageModel(Protocol):
    def can_read(self, text: str) -> bool:
        """A text that is mostly unknown tokens would be scored blind."""

    def logits(self, question: Question) -> list[float]:
        """One for each of the question's answers."""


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
        question = Question(source, claim, (YES, NO))
        return fmean(yes - no for yes, no in (model.logits(question) for model in self._models))

    def stance(self, source: str, claim: str) -> Stance:
        """The mean of the models. Unlike a low `support`, this tells what is denied from what is not said."""
        question = Question(source, claim, (YES, SILENT, NO))
        odds = np.exp([model.logits(question) for model in self._models])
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
