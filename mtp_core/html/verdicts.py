"""Which system is better, and whether the difference is significant."""

from mtp_core.base.json_values import JsonObject
from mtp_core.results.metrics import METRICS

SIGNIFICANCE_LEVEL = 0.05


def verdicts(systems: list[JsonObject]) -> list[JsonObject]:
    """Each system against the first: the difference in the leading metric, and who wins which of the others."""
    first, *others = systems
    found = []
    for system in others:
        compared = [name for name in METRICS if system["metrics"].get(name, {}).get("against_first")]
        differences = [_difference(first, system, name) for name in compared]
        if not differences:
            continue
        leading = next((row for row in differences if row["metric"].id in ("wer", "der")), differences[0])
        wins: dict[str, list[str]] = {}
        for row in differences:
            if row is not leading and row["outcome"] == "significant":
                wins.setdefault(row["better"]["name"], []).append(row["metric"].title)
        found.append(leading | {"other_wins": wins, "metrics_compared": len(differences)})
    return found


def _difference(first: JsonObject, system: JsonObject, metric_id: str) -> JsonObject:
    metric = METRICS[metric_id]
    versus = system["metrics"][metric_id]["against_first"]
    better, worse = first, system
    if versus["difference"] and (versus["difference"] > 0) == metric.higher_is_better:
        better, worse = system, first
    scores = first["metrics"][metric_id], system["metrics"][metric_id]
    if any(score["is_estimate"] or score["is_upper_bound"] for score in scores):
        outcome = "rough"
    elif not versus["difference"]:
        outcome = "equal"
    elif versus["p_value"] is None:
        outcome = "untested"
    elif versus["p_value"] < SIGNIFICANCE_LEVEL:
        outcome = "significant"
    else:
        outcome = "not significant"
    return {"metric": metric, "better": better, "worse": worse, "outcome": outcome, "p_value": versus["p_value"]}
