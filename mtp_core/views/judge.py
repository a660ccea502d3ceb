"""The tables of `judge`, and of its dry run."""

import textwrap

from mtp_core.base.wording import counted
from mtp_core.views.tables import Table, TableOptions, difference_text, interval_text
from mtp_core.views.wording import MISSING
from mtp_models.dicts.judge_comparison import JudgeComparison, MeanMetric
from mtp_models.dicts.judge_overall import JudgedMetric, JudgeOverall
from mtp_models.dicts.judge_plan import JudgePlan
from mtp_models.dicts.notes_result import NotesResult

_WIDTH = 110
_SHOWN_BELOW = 90


def judge_tables(result: JudgeOverall | JudgeComparison, _: TableOptions) -> list[Table]:
    spending = Table(notes=[f"{spending_text(result)} Replies paid for in this run: {result['new_replies']:,}."])
    if result["kind"] == "mtp.judge_comparison.v1":
        return [_systems(result), *_differences(result), spending]
    return [*_one_text(result), spending]


def spending_text(result: JudgeOverall | JudgeComparison | NotesResult) -> str:
    spent = "not counted by the server"
    if usage := result["usage"]:
        spent = f"{usage['input_tokens']:,} in, {usage['output_tokens']:,} out"
    if result["cost"] is not None:
        spent += f"; cost {result['cost']:.4f}"
    return f"Tokens: {spent}."


def _one_text(result: JudgeOverall) -> list[Table]:
    rows, comments = [], []
    for name, metric in result["metrics"].items():
        score = _score(metric["score"]) + interval_text(metric["interval"], digits=1)
        rows.append([name, score, f"{metric['weight']:g}", textwrap.shorten(_remark(metric), 2 * _WIDTH)])
        if metric["score"] is not None and metric["score"] < _SHOWN_BELOW:
            comments.append(_comment(name, metric))
    rows.append(["Overall", _score(result["overall_score"]), "", textwrap.shorten(result["reason"] or "", _WIDTH // 2)])
    assessment = Table([], [], "Assessment", _wrapped(result["assessment"] or f"None: {result['assessment_reason']}"))
    return [Table(["Metric", "Score", "Weight", ""], rows), *comments, assessment]


def _remark(metric: JudgedMetric) -> str:
    if metric["status"] != "scored":
        return f"{metric['status'].replace('_', ' ')}: {metric['reason']}"
    if metric["spread"] is None:
        return ""
    if metric["unstable"]:
        return f"spread {metric['spread']:.1f}, unstable"
    return f"spread {metric['spread']:.1f}"


def _comment(name: str, metric: JudgedMetric) -> Table:
    lines = _wrapped(metric["comment"] or "")
    if metric["example_found"]:
        lines += _wrapped(f"“{metric['example']}”")
    elif metric["example_found"] is False:
        lines += _wrapped(f"“{metric['example']}” (not in the texts)")
    for fault in metric.get("faults") or ():
        line = f"- {fault['comment']}"
        if fault["quote_found"] is not None:
            line += f" “{fault['quote']}”"
        if fault["quote_found"] is False:
            line += " (not in the texts)"
        lines += _wrapped(line)
    return Table([], [], f"{name}, {_score(metric['score'])}", lines)


def _systems(result: JudgeComparison) -> Table:
    systems = result["systems"]
    rows = [[name, *(_cell(system["metrics"][name]) for system in systems)] for name in systems[0]["metrics"]]
    overall = [_score(system["overall_score"]) + interval_text(system["interval"], digits=1) for system in systems]
    rows.append(["Overall", *overall])
    title = counted(len({case["meeting"] for case in result["cases"]}), "meeting")
    notes = [f"{system['name']}: {system['reason']}" for system in systems if system["reason"]]
    return Table(["Metric", *(system["name"] for system in systems)], rows, title, notes, system_columns=len(systems))


def _differences(result: JudgeComparison) -> list[Table]:
    first, *others = result["systems"]
    if not others:
        return []
    rows = []
    for name, metric in first["metrics"].items():
        if metric["status"] != "not_applicable":
            differences = [system["metrics"][name].get("against_first") for system in others]
            rows.append([name, *(difference_text(difference, digits=1) for difference in differences)])
    rows.append(["Overall", *(difference_text(system["against_first"], digits=1) for system in others)])
    names = [system["name"] for system in others]
    return [Table(["Metric", *names], rows, f"Points against {first['name']}", system_columns=len(names))]


def _cell(metric: MeanMetric) -> str:
    if metric["status"] != "scored":
        return metric["status"].replace("_", " ")
    if metric["unstable"]:
        return f"{_score(metric['score'])} unstable"
    return _score(metric["score"])


def plan_table(plan: JudgePlan) -> Table:
    cost = "give --price"
    if plan["estimated_cost"] is not None:
        cost = f"{plan['estimated_cost']:.4f}"
    rows = [
        ["Cases", f"{plan['cases']:,}"],
        ["Requests", f"{plan['requests']:,}"],
        ["Already answered", f"{plan['already_answered']:,}"],
        ["Estimated input tokens", f"{plan['estimated_input_tokens']:,}"],
        ["Estimated output tokens", f"{plan['estimated_output_tokens']:,}"],
        ["Largest prompt tokens", f"{plan['largest_prompt_tokens']:,}"],
        ["Estimated cost", cost],
    ]
    return Table(["Dry run", ""], rows, notes=[f"No {name}: {why}" for name, why in plan["not_applicable"].items()])


def _score(score: float | None) -> str:
    if score is None:
        return MISSING
    return f"{score:.1f}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="  ", subsequent_indent="  ")
