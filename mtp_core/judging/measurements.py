"""The measurements in a result of `judge`: the overall score, and the score of each rubric."""

import statistics
import textwrap
from collections.abc import Iterator, Sequence
from typing import TypeAlias, cast

from mtp_core.base.findings import Finding
from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_core.results.measurements import Measures, measurement
from mtp_models.dicts.judge_comparison import JudgeComparison, JudgedCase, JudgedSystem
from mtp_models.dicts.judge_overall import JudgeOverall
from mtp_models.dicts.result import FindingRow, MeasurementRow, ScoreGate, WorstRow

RunResult: TypeAlias = JudgeOverall | JudgeComparison
"""The result for one text, or for a test set."""

OVERALL = "overall"

_LONGEST_COMMENT = 200


def _systems(result: RunResult) -> dict[str, JudgeOverall | JudgedSystem]:
    if result["kind"] == "mtp.judge_overall.v1":
        return {result["system"]: result}
    return {system["name"]: system for system in result["systems"]}


def _rows(result: RunResult) -> Iterator[MeasurementRow]:
    def row(system: str, metric: str, score: float | None, reason: object, interval: object) -> MeasurementRow:
        return measurement(
            system,
            metric,
            score,
            reason=cast(str | None, reason) or "it is unscored",
            interval=cast(list[float] | None, interval),
            higher_is_better=True,  # A rubric may have the name of a metric for which lower is better.
            signature=result["signature"],
            data=",".join(result["models_used"]),
        )

    for name, system in _systems(result).items():
        yield row(name, OVERALL, system["overall_score"], system["reason"], system.get("interval"))
        for rubric, summary in system["metrics"].items():
            if summary["status"] != "not_applicable":
                yield row(name, rubric, summary["score"], summary.get("reason"), summary.get("interval"))


def _rows_on_meetings(result: JudgeComparison, meetings: Sequence[str]) -> Iterator[MeasurementRow]:
    for whole in _rows(result):
        cases = [case for case in result["cases"] if case["system"] == whole["system"] and case["meeting"] in meetings]
        scores = [_score_of(case, whole["metric"]) for case in cases if _has(case, whole["metric"])]
        score = _mean(scores) if len(cases) == len(meetings) else None
        reason = "a shared meeting is unscored" if score is None else None
        yield whole | {"value": score, "reason": reason, "interval": None, "signature": ""}


def _meetings(result: JudgeComparison) -> dict[str, str | None]:
    return {
        case["meeting"]: without_version(case["signature"]) if "scores" in case else None for case in result["cases"]
    }


def _has(case: JudgedCase, metric: str) -> bool:
    return metric == OVERALL or metric in case.get("scores", {})


def _score_of(case: JudgedCase, metric: str) -> float | None:
    if metric == OVERALL:
        return case["overall_score"]
    return _mean(case["scores"][metric])


def _mean(scores: Sequence[float | None]) -> float | None:
    if not scores or None in scores:
        return None
    return statistics.fmean(cast(list[float], scores))


def _unscored_systems(result: RunResult) -> Iterator[FindingRow]:
    for name, system in _systems(result).items():
        if system["overall_score"] is None:
            notice = Finding(
                severity="error", rule="unscored", message=f"there is no overall score: {system['reason']}"
            )
            yield {"system": name, **notice.to_dict()}


def _worst_rubrics(result: JudgeOverall, gate: ScoreGate) -> Iterator[WorstRow]:
    rubrics = [(name, summary) for name, summary in result["metrics"].items() if gate["metric"] in (OVERALL, name)]
    for name, summary in sorted(rubrics, key=lambda entry: entry[1]["score"] or 0):
        if summary["status"] == "unscored":
            yield {"name": f"{name}: unscored", "quote": summary["reason"] or ""}
        elif summary["score"] is not None:
            comment = textwrap.shorten(summary["comment"] or "", _LONGEST_COMMENT)
            if summary["example"] and summary["example_found"]:
                comment += f" Example: {quote(summary['example'])}"
            yield {"name": f"{name} {summary['score']:.6g}", "quote": comment}


def _worst_meetings(result: JudgeComparison, gate: ScoreGate) -> Iterator[WorstRow]:
    cases = [case for case in result["cases"] if case["system"] == gate["system"] and _has(case, gate["metric"])]
    if gate.get("on_shared_meetings"):
        cases = [case for case in cases if case["meeting"] in result["shared_meetings"]["compared"]]
    rows = []
    for case in cases:
        score = _score_of(case, gate["metric"])
        if score is None:
            rows.append((-1.0, f"{case['meeting']}: {case['reason']}"))
        else:
            rows.append((score, f"{case['meeting']}: {gate['metric']} {score:.6g}"))
    return ({"name": name} for _, name in sorted(rows))


TEXT = Measures[JudgeOverall](rows=_rows, findings=_unscored_systems, worst_rows=_worst_rubrics)
TEST_SET = Measures[JudgeComparison](
    rows=_rows,
    findings=_unscored_systems,
    worst_rows=_worst_meetings,
    meetings=_meetings,
    rows_on_meetings=_rows_on_meetings,
)
