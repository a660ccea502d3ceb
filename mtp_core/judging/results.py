"""Answers become the documents of a run. Every number in them is computed here, and none by a model."""

import math
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from mtp_core.base.json_values import JsonObject
from mtp_core.judging.cases import Case
from mtp_core.judging.exchange import Reply, Request, total_usage
from mtp_core.judging.rubrics import Rubric
from mtp_core.judging.runner import Answer
from mtp_core.judging.settings import Price
from mtp_core.judging.verdicts import source_of, verdict_of
from mtp_core.validation.contracts import kind_of


def metric_result(case: Case, rubric: Rubric, request: Request, answer: Answer) -> JsonObject:
    """One repeat of one metric."""
    last = answer.replies[-1] if answer.replies else None
    verdict = verdict_of(last) if last and answer.reason is None else dict.fromkeys(("score", "comment", "example"))
    example = (verdict["example"] or "").strip()
    source = source_of(example, {"judged_text": case.text, **case.references}) if example else None
    return {
        "kind": kind_of("judge_result"),
        "metric_name": rubric.name,
        "repeat": request.repeat,
        "status": "unscored" if answer.reason else "scored",
        "reason": answer.reason,
        **verdict,
        "example_found": source is not None if example else None,
        "example_source": source,
        "model_used": last.model if last else None,
        "usage": spending(answer.replies, {})["usage"],
        "attempts": len(answer.replies),
        "created_at": last.created_at if last else None,
        "seconds": last.seconds if last else None,
        "prompt_sha256": request.prompt_sha256,
        "raw_reply": last.text if last else None,
    }


def metric_summary(rubric: Rubric, results: list[JsonObject], lack: str | None, unstable_above: float) -> JsonObject:
    """A metric has a score only if every repeat has: the ones that fail may be the ones that would have been low."""
    scores = [result["score"] for result in results]
    reasons = [result["reason"] for result in results if result["reason"]] if results else ["the text is empty"]
    reason = lack or next(iter(reasons), None)
    mean = None if reason else statistics.fmean(scores)
    spread = statistics.stdev(scores) if not reason and len(scores) > 1 else None
    rated = [result for result in results if result["score"] is not None]
    typical = min(rated, key=lambda result: abs(result["score"] - (mean or 0)), default={})
    return {
        "status": "not_applicable" if lack else "unscored" if reason else "scored",
        "reason": reason,
        "score": mean,
        "weight": rubric.weight,
        "scores": scores,
        "spread": spread,
        "interval": None if mean is None or spread is None else _interval(mean, spread, len(scores)),
        "unstable": None if spread is None else spread > unstable_above,
        **{key: typical.get(key) for key in ("comment", "example", "example_found")},
    }


def headline(metrics: Mapping[str, JsonObject]) -> tuple[float | None, str | None]:
    """The weighted mean of the applicable metrics, or why there is none."""
    applicable = [own for own in metrics.values() if own["status"] != "not_applicable"]
    if unscored := [name for name, own in metrics.items() if own["status"] == "unscored"]:
        return None, f"unscored: {', '.join(unscored)}"
    if not (weight := math.fsum(own["weight"] for own in applicable)):
        return None, "no metric with a weight applies to these references"
    return round(math.fsum(own["weight"] / weight * own["score"] for own in applicable), 9), None


def spending(replies: Iterable[Reply], prices: Mapping[Price, float]) -> JsonObject:
    replies = list(replies)
    usage = total_usage(replies)
    cost = round(math.fsum(cost_of(reply, prices) for reply in replies), 9) if usage and prices else None
    return {"usage": usage and asdict(usage), "cost": cost}


def cost_of(reply: Reply, prices: Mapping[Price, float]) -> float:
    if not (usage := reply.usage):
        return 0
    cost = (
        (usage.input_tokens - usage.cached_input_tokens - usage.cache_write_tokens) * prices["input"]
        + usage.cached_input_tokens * prices.get("cached_input", prices["input"])
        + usage.cache_write_tokens * prices.get("cache_write", prices["input"])
        + usage.output_tokens * prices["output"]
    )
    return cost / 1e6 * (prices.get("batch_factor", 1) if reply.is_batched else 1)


def _interval(mean: float, spread: float, count: int) -> list[float]:
    from scipy.special import stdtrit

    reach = float(stdtrit(count - 1, 0.975)) * spread / math.sqrt(count)
    return [max(mean - reach, 0), min(mean + reach, 100)]
