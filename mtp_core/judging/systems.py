"""The systems of a test set side by side."""

import math
import statistics
from pathlib import Path

from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, quote
from mtp_core.judging.exchange import total_usage
from mtp_core.judging.job import Judged, JudgeJob
from mtp_core.judging.results import total_cost
from mtp_models.dicts.judge_comparison import JudgeComparison, JudgedCase, JudgedSystem, MeanMetric
from mtp_models.dicts.judge_overall import JudgedMetric, JudgeOverall, RunFinding


def comparison_of(job: JudgeJob, judged_cases: list[Judged], folders: list[Path]) -> JudgeComparison:
    """The result for a test set, before its gates are checked."""
    cases = [judged.overall for judged in judged_cases]
    systems = _systems(cases)
    # Two systems that wrote the same text share their requests, which count once.
    answers = {answer.key: answer for judged in judged_cases for answer in judged.answers}
    replies = [reply for answer in answers.values() for reply in answer.replies]
    return {
        "kind": "mtp.judge_comparison.v1",
        "mtp_version": __version__,
        "signature": job.signature(job.cases),
        "models_used": sorted({model for case in cases for model in case["models_used"]}),
        "systems": systems,
        "cases": [_case_row(case, folder) for case, folder in zip(cases, folders, strict=True)],
        "usage": total_usage(replies),
        "cost": total_cost(replies, job.settings.prices),
        "passed": all(system["overall_score"] is not None for system in systems),
        "findings": _merged_findings(cases),
        "gates": [],
        "new_replies": 0,
    }


def _case_row(case: JudgeOverall, folder: Path) -> JudgedCase:
    return {
        "meeting": case["meeting"],
        "system": case["system"],
        "overall_score": case["overall_score"],
        "reason": case["reason"],
        "folder": folder.as_posix(),
    }


def _merged_findings(cases: list[JudgeOverall]) -> list[RunFinding]:
    """A count of invented examples names its case. Any other finding is given once for the whole set."""
    merged = {}
    for case in cases:
        for finding in case["findings"]:
            if finding["rule"] == "example-not-found":
                finding = finding.copy()
                finding["message"] = f"{quote(case['system'])} in {quote(case['meeting'])}: {finding['message']}"
            merged[tuple(finding.items())] = finding
    return list(merged.values())


def _systems(cases: list[JudgeOverall]) -> list[JudgedSystem]:
    meetings = list(dict.fromkeys(case["meeting"] for case in cases))
    by_system: dict[str, dict[str, JudgeOverall]] = {}
    for case in cases:
        by_system.setdefault(case["system"], {})[case["meeting"]] = case
    systems: list[JudgedSystem] = []
    first_scores: list[float] = []
    for name, by_meeting in by_system.items():
        scores, reason = _meeting_scores(by_meeting, meetings)
        metrics = {}
        for metric in cases[0]["metrics"]:
            summaries = [case["metrics"][metric] for case in by_meeting.values()]
            metrics[metric] = _mean_metric(summaries, has_every_meeting=len(by_meeting) == len(meetings))
        system: JudgedSystem = {
            "name": name,
            "overall_score": None,
            "reason": reason,
            "interval": None,
            "against_first": None,
            "metrics": metrics,
        }
        if scores:
            _add_statistics(system, scores, first_scores)
        if not systems:
            first_scores = scores
        systems.append(system)
    return systems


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


def _add_statistics(system: JudgedSystem, scores: list[float], first_scores: list[float]) -> None:
    """Set the mean, its bootstrap interval, and its paired difference from the first system's mean."""
    import numpy as np

    from mtp_core.metrics.bootstrap import spreads

    # The bootstrap pools ratios. With a denominator of 1 for each meeting, the ratio is the mean.
    counts = np.array([(score, 1) for score in scores], float)
    first_counts = None
    if first_scores:
        first_counts = np.array([(score, 1) for score in first_scores], float)
    (spread,) = spreads([(counts, first_counts)], seed=0)
    system["overall_score"] = statistics.fmean(scores)
    system["interval"] = spread.interval
    if first_scores:
        system["against_first"] = {
            "difference": (math.fsum(scores) - math.fsum(first_scores)) / len(scores),
            "interval": spread.difference_interval,
            "p_value": spread.p_value,
        }


def _mean_metric(summaries: list[JudgedMetric], *, has_every_meeting: bool) -> MeanMetric:
    applicable = [summary for summary in summaries if summary["status"] != "not_applicable"]
    scores = [summary["score"] for summary in applicable if summary["score"] is not None]
    metric: MeanMetric = {
        "status": "unscored",
        "score": None,
        "meetings": len(applicable),
        "unstable": any(summary["unstable"] for summary in applicable),
    }
    if not applicable:
        metric["status"] = "not_applicable"
    elif has_every_meeting and len(scores) == len(applicable):
        metric["status"] = "scored"
        metric["score"] = statistics.fmean(scores)
    return metric
