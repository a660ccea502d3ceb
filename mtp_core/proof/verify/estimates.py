"""Rechecking an estimate from a review."""

from collections.abc import Sequence
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject
from mtp_core.proof.verify.differences import Recheck
from mtp_core.proof.verify.results import recheck_conclusions, recheck_details
from mtp_core.results.saved import Saved
from mtp_core.scoring.planning import plan
from mtp_core.scoring.runs import source_again
from mtp_core.scoring.sampled.estimates import WORD_OPTIONS, ReviewSample
from mtp_models.dicts.score_estimate import ScoreEstimate
from mtp_models.dicts.score_result import ScoreRecipe


def recheck_estimate(saved: Saved, bundle: Path | None) -> Recheck:
    recheck = Recheck(bundle=bundle)
    if fresh := recheck_details(recheck, saved, _estimate_again):
        recheck.numbers = sum(system["wer"] is not None for system in fresh.systems)
        gate_systems = saved.value.get("gate_systems")
        recheck_conclusions(
            recheck, saved.kind, saved.value, fresh.findings, asked=saved.gates, gate_systems=gate_systems
        )
    return recheck


def _estimate_again(saved: Saved, recipes: Sequence[ScoreRecipe]) -> ScoreEstimate:
    review, options = recipes[0]["reference"], dict(recipes[0]["options"])
    sources = {}
    for system, recipe in zip(saved.systems, recipes, strict=True):
        if not recipe["hypothesis"] or system["name"] in sources:
            raise DataError("a system names no transcripts, or is there twice")
        sources[system["name"]] = source_again(recipe["hypothesis"], system["name"])
    if not review:
        raise DataError("it names no review")
    settings: JsonObject = {name: options[name] for name in WORD_OPTIONS if name in options}
    return ReviewSample(review["path"], plan(metrics=["wer"], **settings)).result(sources)
