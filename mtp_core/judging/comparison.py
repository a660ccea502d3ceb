"""The systems of a test set side by side."""

import math
import statistics
from pathlib import Path
from typing import NamedTuple

from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, quote
from mtp_core.judging.exchange import total_usage
from mtp_core.judging.job import Judged, JudgeJob
from mtp_core.judging.results import total_cost
from mtp_core.results.gate_targets import few_meetings_notices, in_order_of_comparison
from mtp_models.dicts.judge_comparison import JudgeComparison, JudgedCase, JudgedSystem, MeanMetric
from mtp_models.dicts.judge_overall import JudgeOverall
from mtp_models.dicts.result import FindingRow
from mtp_models.dicts.score_result import Difference


class _Mean(NamedTuple):
    score: float | None
    interval: list[float] | None
    against_first: Difference | None


def comparison_of(
    job: JudgeJob, judged_cases: list[Judged], folders: list[Path], against: str | None = None
) -> JudgeComparison:
    """The result for a test set, before its gates are checked."""
    cases = [judged.overall for judged in judged_cases]
    systems = _systems(cases, against)
    too_few = few_meetings_notices(len(systems), len({case["meeting"] for case in cases}))
    # Two systems that wrote the same text share their requests, which count once.
    answers = {answer.key: answer for judged in judged_cases for answer in judged.answers}
    replies = [reply for answer in answers.values() for reply in answer.replies]
    return {
        "kind": "mtp.judge_comparison.v1",
        "mtp_version": __version__,
        "signature": job.signature(job.cases),
        "weights": {rubric.name: rubric.weight for rubric in job.rubrics},
        "models_used": sorted({model for case in cases for model in case["models_used"]}),
        "systems": systems,
        "cases": [_case_row(case, folder) for case, folder in zip(cases, folders, strict=True)],
        "usage": total_usage(replies),
        "cost": total_cost(replies, job.settings.prices),
        "passed": all(system["overall_score"] is not None for system in systems),
        "findings": [*_merged_findings(cases), *(notice.to_dict() for notice in too_few)],
        "gates": [],
        "new_replies": 0,
    }


def repeats_of(case: JudgeOverall) -> dict[str, list[float | None]]:
    """For each metric that applies, each repeat's score."""
    return {name: metric["scores"] for name, metric in case["metrics"].items() if metric["status"] != "not_applicable"}


def _case_row(case: JudgeOverall, folder: Path) -> JudgedCase:
    return {
        "meeting": case["meeting"],
        "system": case["system"],
        "overall_score": case["overall_score"],
        "reason": case["reason"],
        "signature": case["signature"],
        "scores": repeats_of(case),
        "folder": folder.as_posix(),
    }


def _merged_findings(cases: list[JudgeOverall]) -> list[FindingRow]:
    """A count of invented examples names its case. Any other finding is given once for the whole set."""
    merged = {}
    for case in cases:
        for finding in case["findings"]:
            if finding["rule"] == "example-not-found":
                finding = finding.copy()
                finding["message"] = f"{quote(case['system'])} in {quote(case['meeting'])}: {finding['message']}"
            merged[tuple(finding.items())] = finding
    return list(merged.values())


def _systems(cases: list[JudgeOverall], against: str | None) -> list[JudgedSystem]:
    meetings = list(dict.fromkeys(case["meeting"] for case in cases))
    by_system: dict[str, dict[str, JudgeOverall]] = {}
    for case in cases:
        by_system.setdefault(case["system"], {})[case["meeting"]] = case
    first, *others = in_order_of_comparison(by_system, against)
    systems = [_system(first, by_system[first], None, meetings)]
    return systems + [_system(name, by_system[name], by_system[first], meetings) for name in others]


def _system(
    name: str, by_meeting: dict[str, JudgeOverall], first: dict[str, JudgeOverall] | None, meetings: list[str]
) -> JudgedSystem:
    """`first` has the cases of the system that this one is compared with."""
    scores, reason = _meeting_scores(by_meeting, meetings)
    first_scores, _ = _meeting_scores(first or {}, meetings)
    mean = _mean(scores, first_scores)
    metrics = {}
    for metric in next(iter(by_meeting.values()))["metrics"]:
        metrics[metric] = _mean_metric(metric, by_meeting, first or {}, meetings)
    return {
        "name": name,
        "overall_score": mean.score,
        "reason": reason,
        "interval": mean.interval,
        "against_first": mean.against_first,
        "metrics": metrics,
    }


def _meeting_scores(by_meeting: dict[str, JudgeOverall], meetings: list[str]) -> tuple[list[float], str | None]:
    """A system's score in every meeting, or no scores and the reason. All systems are measured on the same meetings."""
    scores = []
    reasons: dict[str, str | None] = {}
    for meeting in meetings:
        case = by_meeting.get(meeting)
        if case is None:
            reasons[meeting] = "it has no output"
        elif case["overall_score"] is None:
            reasons[meeting] = case["reason"]
        else:
            scores.append(case["overall_score"])
    if not reasons:
        return scores, None
    meeting, reason = next(iter(reasons.items()))
    return [], f"no score in {counted(len(reasons), 'meeting')}; in {quote(meeting)}, {reason}"


def _mean(scores: list[float], first_scores: list[float]) -> _Mean:
    """With its bootstrap interval, and its paired difference from the first system's mean."""
    import numpy as np

    from mtp_core.metrics.bootstrap import Resampling, spreads

    if not scores:
        return _Mean(None, None, None)
    # The bootstrap pools ratios. With a denominator of 1 for each meeting, the ratio is the mean.
    counts = np.array([(score, 1) for score in scores], float)
    first_counts = None
    if first_scores:
        first_counts = np.array([(score, 1) for score in first_scores], float)
    (spread,) = spreads([(counts, first_counts)], Resampling(seed=0))
    against_first: Difference | None = None
    if first_scores:
        against_first = {
            "difference": (math.fsum(scores) - math.fsum(first_scores)) / len(scores),
            "interval": spread.difference_interval,
            "p_value": spread.p_value,
        }
    return _Mean(statistics.fmean(scores), spread.interval, against_first)


def _mean_metric(
    name: str, by_meeting: dict[str, JudgeOverall], first: dict[str, JudgeOverall], meetings: list[str]
) -> MeanMetric:
    summaries = [case["metrics"][name] for case in by_meeting.values()]
    applicable = [summary for summary in summaries if summary["status"] != "not_applicable"]
    mean = _mean(_metric_scores(name, by_meeting, meetings), _metric_scores(name, first, meetings))
    metric: MeanMetric = {
        "status": "scored",
        "score": mean.score,
        "meetings": len(applicable),
        "unstable": any(summary["unstable"] for summary in applicable),
        "interval": mean.interval,
        "against_first": mean.against_first,
    }
    if not applicable:
        metric["status"] = "not_applicable"
    elif mean.score is None:
        metric["status"] = "unscored"
    return metric


def _metric_scores(name: str, by_meeting: dict[str, JudgeOverall], meetings: list[str]) -> list[float]:
    """The score in each meeting to which the metric applies; or none, if one of them is missing."""
    scores = []
    for meeting in meetings:
        if meeting not in by_meeting or by_meeting[meeting]["metrics"][name]["status"] == "unscored":
            return []
        if (score := by_meeting[meeting]["metrics"][name]["score"]) is not None:
            scores.append(score)
    return scores
