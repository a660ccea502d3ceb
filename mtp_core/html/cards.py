"""A card for each metric, with a row for each system."""

from collections import defaultdict
from collections.abc import Callable

from mtp_core.base.json_values import JsonObject


def metric_cards(
    systems: list[JsonObject], single_scores: Callable[[JsonObject, str], list[float | None]]
) -> JsonObject:
    """`single_scores` gives the scores behind a system's metric. Two or more are drawn as dots."""
    cards = defaultdict(list)
    for system in systems:
        for metric, score in system["metrics"].items():
            dots = [value for value in single_scores(system, metric) if value is not None]
            if len(dots) < 2:
                dots = []
            cards[metric].append({"name": system["name"], "score": score, "dots": dots})
    return cards
