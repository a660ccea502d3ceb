"""`score_texts`: strings that are paired already. The rates come at once, and the details when they are read."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import compress
from typing import TypedDict, Unpack

import numpy as np
import polars as pl

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.wording import check_choice, counted
from mtp_core.metrics import words
from mtp_core.metrics.counts import Counts, pooled
from mtp_core.metrics.language import are_english, has_unspaced_script
from mtp_core.metrics.speech import Speech
from mtp_core.scoring.api import like_baseline, scored
from mtp_core.scoring.corpus import Corpus, score_of
from mtp_core.scoring.equivalence_list import EquivalenceSource
from mtp_core.scoring.errors.keywords import KeywordSource
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.planning import ScoringPlan, plan
from mtp_core.scoring.scores import Score, Scores
from mtp_core.scoring.settings import AUTO, ScoreSettings

Texts = str | Sequence[str] | pl.Series

_ONE_SEGMENT = np.zeros(1, np.int64)


class TextOptions(TypedDict, total=False):
    equivalences: EquivalenceSource | None
    keywords: KeywordSource | None
    explain: bool
    alignment: bool
    cross_check: bool


def score_texts(
    references: Texts,
    hypotheses: Texts,
    *,
    normalize: str | None = None,
    unit: str | None = None,
    metrics: Iterable[str] | None = None,
    name: str = "hypothesis",
    **options: Unpack[TextOptions],
) -> Scores:
    """Score strings against strings. Each pair is a recording, whose id is its position.

    Args:
        references: A string, a list of strings or a polars Series. A string is always text, and never a path.
        hypotheses: The same, with one text for each reference.
        normalize: As for `score`. By default `auto`.
        unit: As for `score`.
        metrics: The metrics' names. By default `wer`.
        name: The system's name.
        options: As for `score`: `equivalences`, `keywords`, `explain`, `alignment` and `cross_check`.

    Raises:
        DataError: The two sides differ in length, or one holds something that is no text.
        UsageError: An option has no such value.
    """
    texts = _PairedTexts(name, _listed(references, "references"), _listed(hypotheses, "hypotheses"))
    if len(texts.said) != len(texts.heard):
        raise DataError(f"there are {counted(len(texts.said), 'reference')}, and {len(texts.heard):,} to score")
    named = ("wer",) if metrics is None else (metrics,) if isinstance(metrics, str) else tuple(metrics)
    for option in options:
        check_choice("option", option, TextOptions.__annotations__)
    if options or not {"wer", "cer"}.issuperset(named):
        scoring = plan(metrics=named, normalize=normalize, unit=unit, **options)
        return scored(scoring, texts.corpus(scoring), texts.corpus)
    return _Rates(texts, _plain_plan(named, normalize, unit)).scores()


def _listed(texts: Texts, side: str) -> list[str]:
    if isinstance(texts, str):
        return [texts]
    if isinstance(texts, bytes | dict | set | pl.DataFrame) or not isinstance(texts, Iterable):
        raise UsageError(f"the {side} are a {type(texts).__name__}; give a string, a list of strings or a Series")
    listed = texts.to_list() if isinstance(texts, pl.Series) else list(texts)
    if not listed:
        raise DataError(f"there are no {side}")
    if set(map(type, listed)) != {str}:
        for position, text in enumerate(listed):
            if not isinstance(text, str):
                raise DataError(f"{side}[{position}] is {type(text).__name__}, not text; write silence as ''")
    return listed


@lru_cache(maxsize=32)
def _plain_plan(metrics: tuple[str, ...], normalize: str | None, unit: str | None) -> ScoringPlan:
    """Checking the options takes longer than scoring one utterance."""
    return plan(metrics=metrics, normalize=normalize, unit=unit)


@dataclass
class _PairedTexts:
    name: str
    said: list[str]
    heard: list[str]

    def corpus(self, scoring: ScoringPlan) -> Corpus:
        pairs = [
            Pair(recording=str(position), reference=_side(said, "references"), hypothesis=_side(heard, "hypotheses"))
            for position, (said, heard) in enumerate(zip(self.said, self.heard, strict=True))
        ]
        digest = hashlib.sha256(ascii([text.split() for text in self.said]).encode()).hexdigest()[:16]
        pairs = scoring.placed(scoring.examined(pairs))
        return Corpus(name=self.name, pairs=pairs, findings=[], reference_digest=digest, recipe=None)


def _side(text: str, path: str) -> Side:
    if not (text := text.replace("\n", " ").strip()):
        return Side(path=f"<{path}>")
    speech = Speech(labels=[None], speaker=_ONE_SEGMENT, start=_ONE_SEGMENT, end=_ONE_SEGMENT, texts=[text])
    return Side(speech=speech, path=f"<{path}>", lacks_times=True)


class _Rates:
    """WER and CER from edit distances alone, which need no alignment and no object for each recording."""

    def __init__(self, texts: _PairedTexts, scoring: ScoringPlan) -> None:
        self._texts, self._scoring = texts, scoring
        self._groups = _by_settings(texts, scoring.scorer.settings)

    def scores(self) -> Scores:
        scorer = self._scoring.scorer
        signatures = scorer.signatures_of([settings for settings, _, _ in self._groups])
        metrics = {}
        if "wer" in scorer.named:
            known = vars(score_of("wer", words.pooled_distance(self._tokens()), signatures["wer"]))
            del known["parts"]
            metrics["wer"] = Score.deferring(partial(getattr, self, "_wer_by_kind"), **known)
        if "cer" in scorer.named:
            metrics["cer"] = score_of("cer", pooled(self._character_errors()), signatures["cer"])
        return Scores.deferring(
            partial(getattr, self, "_details"),
            name=self._texts.name,
            metrics=metrics,
            left_out={},
            _like_baseline=partial(like_baseline, self._scoring, self._texts.corpus),
        )

    def _tokens(self) -> Iterator[tuple[list[str], list[str]]]:
        for settings, said, heard in self._groups:
            yield from settings.tokenizer.of_pairs(said, heard)

    def _character_errors(self) -> Iterator[Counts]:
        join = self._groups[0][0].tokenizer.join
        return (words.character_errors(join(said), join(heard)) for said, heard in self._tokens())

    @cached_property
    def _wer_by_kind(self) -> Score:
        return score_of("wer", pooled(words.word_errors(*sides) for sides in self._tokens()), signature="")

    @cached_property
    def _details(self) -> Scores:
        return self._scoring.scorer.score(self._texts.corpus(self._scoring))


def _by_settings(texts: _PairedTexts, settings: ScoreSettings) -> list[tuple[ScoreSettings, list[str], list[str]]]:
    """The pairs that each normaliser suits."""
    if AUTO not in (settings.normalize, settings.unit):
        return [(settings, texts.said, texts.heard)]
    is_unspaced = has_unspaced_script(" ".join(texts.said))
    suited = [settings.of_language(is_english, is_unspaced) for is_english in are_english([[t] for t in texts.said])]
    groups = []
    for normalize, own in sorted({own.normalize: own for own in suited}.items()):
        is_member = [other.normalize == normalize for other in suited]
        groups.append((own, list(compress(texts.said, is_member)), list(compress(texts.heard, is_member))))
    return groups
