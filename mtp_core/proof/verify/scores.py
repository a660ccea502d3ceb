"""Rechecking a result of `mtp score`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from mtp_core.base.json_values import JsonObject
from mtp_core.proof.verify.changes import Recheck
from mtp_core.proof.verify.results import recheck_result
from mtp_core.proof.verify.verdicts import Limits
from mtp_core.results.releases import earlier_release_of
from mtp_core.results.saved import Saved
from mtp_core.scoring.comparison import compare
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_models.dicts.score_result import ScoreRecipe, ScoreResult


def recheck_scores(saved: Saved, bundle: Path | None) -> Recheck:
    return recheck_result(saved, bundle, _score_again)


def _score_again(saved: Saved, recipes: Sequence[JsonObject], limits: Limits) -> ScoreResult:
    bootstrap = saved.value["bootstrap"]
    scores = []
    for system, recipe in zip(saved.systems, recipes, strict=True):
        scorer, corpus = corpus_of_recipe(system["name"], cast(ScoreRecipe, recipe))
        if "unit" not in bootstrap and earlier_release_of(saved.value):
            # That release resampled each recording alone, copies or not.
            corpus = replace(corpus, pairs=[replace(pair, source=None) for pair in corpus.pairs])
        scores.append(scorer.score(corpus))
    return compare(scores, seed=int(bootstrap["seed"]), draws=bootstrap.get("draws", "multinomial"), **limits)
