"""The settings that a baseline supplies, so that a change of default changes no gate."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_core.scoring.scores import Scores
from mtp_core.scoring.settings import AUTO, microseconds
from mtp_models.dicts.score_result import SystemScores


def settings_of(baseline: Mapping[str, Any]) -> JsonObject:
    """Members of `ScoreSettings`. They come from the signatures, since a result from memory has no recipe."""
    settings: JsonObject = {}
    for row in baseline["measurements"]:
        parts = dict(part.partition(":")[::2] for part in row["signature"].split("|"))
        if "normalize" in parts and "unit" in parts:
            settings["normalize"] = AUTO if "+" in parts["normalize"] else parts["normalize"]
            settings["unit"] = parts["unit"]
        elif "region" in parts:
            settings["max_pause"] = _pause(parts.get("max_pause"))
    for system in baseline["systems"]:
        if recipe := system.get("recipe"):
            settings["equivalences"] = tuple(map(tuple, recipe["options"].get("equivalences", ())))
    return settings


def _pause(seconds: str | None) -> int | None:
    try:
        return None if seconds is None else microseconds("the baseline's longest pause", float(seconds))
    except ValueError:
        raise UsageError(f"the baseline's longest pause is {quote(seconds)}, which is no number") from None


def like_baseline(scores: Scores, baseline: Mapping[str, Any]) -> Scores:
    """The scores, made again if the baseline has other settings."""
    systems: list[SystemScores] = baseline["systems"]
    signatures = {
        (metric_id, without_version(score["signature"]))
        for system in systems
        for metric_id, score in system["metrics"].items()
        if metric_id in scores.metrics
    }
    if scores._like_baseline is None or all(without_version(scores[name].signature) == it for name, it in signatures):
        return scores
    return replace(scores._like_baseline(baseline), name=scores.name)
