"""Answers become the documents of a run. Every number in them is computed here, and none by a model."""

import math
import statistics
from collections.abc import Mapping, Sequence

from mtp_core.judging.cases import Case
from mtp_core.judging.exchange import Reply, Request, TokenUsage, total_usage
from mtp_core.judging.replies import source_of, verdict_of
from mtp_core.judging.rubrics import Rubric
from mtp_core.judging.runner import Answer
from mtp_core.judging.settings import Price
from mtp_core.metrics.student import t_quantile
from mtp_models.dicts.judge_overall import JudgedMetric
from mtp_models.dicts.judge_result import JudgeResult, QuotedFault
from mtp_models.dicts.judge_verdict import VerdictFault

_CACHE_WRITE_FACTOR = 1.25
"""What OpenAI and Anthropic charge for writing to the prompt cache, as a multiple of the price of input."""


def metric_result(case: Case, rubric: Rubric, request: Request, answer: Answer) -> JudgeResult:
    """One repeat of one metric."""
    result: JudgeResult = {
        "kind": "mtp.judge_result.v1",
        "metric_name": rubric.name,
        "repeat": request.repeat,
        "status": "unscored",
        "reason": answer.reason,
        "score": None,
        "comment": None,
        "example": None,
        "example_found": None,
        "example_source": None,
        "faults": None,
        "model_used": None,
        "usage": total_usage(answer.replies),
        "attempts": len(answer.replies),
        "created_at": None,
        "seconds": None,
        "prompt_sha256": request.prompt_sha256,
        "raw_reply": None,
    }
    if not answer.replies:
        return result
    reply = answer.replies[-1]
    result["model_used"] = reply.model
    result["created_at"] = reply.created_at
    result["seconds"] = reply.seconds
    result["raw_reply"] = reply.text
    if answer.reason is not None:
        return result
    verdict = verdict_of(reply)
    result["status"] = "scored"
    result["score"] = verdict["score"]
    result["comment"] = verdict["comment"]
    result["example"] = verdict["example"]
    texts = {"judged_text": case.text, **case.references}
    if example := verdict["example"].strip():
        source = source_of(example, texts)
        result["example_found"] = source is not None
        result["example_source"] = source
    if "faults" in verdict:
        result["faults"] = [_looked_up(fault, texts) for fault in verdict["faults"]]
    return result


def _looked_up(fault: VerdictFault, texts: Mapping[str, str]) -> QuotedFault:
    source = source_of(fault["quote"], texts)
    is_found = None
    if fault["quote"].strip():
        is_found = source is not None
    return {"comment": fault["comment"], "quote": fault["quote"], "quote_found": is_found, "quote_source": source}


def metric_summary(case: Case, rubric: Rubric, results: list[JudgeResult], unstable_above: float) -> JudgedMetric:
    """All repeats of one metric. It has a score only if every repeat has, as the failed repeats could be the lowest."""
    summary: JudgedMetric = {
        "status": "unscored",
        "reason": None,
        "score": None,
        "weight": rubric.weight,
        "scores": [result["score"] for result in results],
        "spread": None,
        "interval": None,
        "unstable": None,
        "comment": None,
        "example": None,
        "example_found": None,
        "faults": None,
    }
    scores = [score for score in summary["scores"] if score is not None]
    reasons = [result["reason"] for result in results if result["reason"]]
    if lack := rubric.lacks(case.references):
        summary["status"] = "not_applicable"
        summary["reason"] = lack
    elif not results:
        summary["reason"] = "the text is empty"
    elif reasons:
        summary["reason"] = reasons[0]
    else:
        mean = statistics.fmean(scores)
        summary["status"] = "scored"
        summary["score"] = mean
        if len(scores) > 1:
            spread = statistics.stdev(scores)
            summary["spread"] = spread
            summary["interval"] = _interval(mean, spread, len(scores))
            summary["unstable"] = spread > unstable_above
    if scores:
        # The comment is that of the repeat nearest to the mean, or of the lowest repeat if there is no mean.
        nearest = min(scores, key=lambda score: abs(score - (summary["score"] or 0)))
        typical = results[summary["scores"].index(nearest)]
        summary["comment"] = typical["comment"]
        summary["example"] = typical["example"]
        summary["example_found"] = typical["example_found"]
        summary["faults"] = typical["faults"]
    return summary


def overall_score(metrics: Mapping[str, JudgedMetric]) -> tuple[float | None, str | None]:
    """The weighted mean of the applicable metrics, or the reason why there is none."""
    if unscored := [name for name, metric in metrics.items() if metric["status"] == "unscored"]:
        first = unscored[0]
        return None, f"unscored: {', '.join(unscored)} ({first}: {metrics[first]['reason']})"
    scored = [(metric["weight"], metric["score"]) for metric in metrics.values() if metric["score"] is not None]
    total_weight = math.fsum(weight for weight, _ in scored)
    if not total_weight:
        return None, "no metric with a weight applies to these references"
    return round(math.fsum(weight / total_weight * score for weight, score in scored), 9), None


def total_cost(replies: Sequence[Reply], prices: Mapping[Price, float]) -> float | None:
    """None without prices, or if a reply did not say what it used."""
    if not prices:
        return None
    costs = []
    for reply in replies:
        if reply.usage is None:
            return None
        costs.append(cost_of(reply.usage, prices, is_batched=reply.is_batched))
    return round(math.fsum(costs), 9)


def cost_of(usage: TokenUsage, prices: Mapping[Price, float], *, is_batched: bool) -> float:
    cost = (
        (usage.input_tokens - usage.cached_input_tokens - usage.cache_write_tokens) * prices["input"]
        + usage.cached_input_tokens * prices.get("cached_input", prices["input"])
        + usage.cache_write_tokens * prices.get("cache_write", _CACHE_WRITE_FACTOR * prices["input"])
        + usage.output_tokens * prices["output"]
    ) / 1e6
    if is_batched:
        cost *= prices.get("batch_factor", 1)
    return cost


def _interval(mean: float, spread: float, count: int) -> list[float]:
    """Student's 95 % interval of the mean, within the range of scores."""
    reach = t_quantile(count - 1, 0.975) * spread / math.sqrt(count)
    return [max(mean - reach, 0), min(mean + reach, 100)]
