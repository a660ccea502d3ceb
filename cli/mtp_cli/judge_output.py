"""A judge's documents as text."""

import textwrap

from mtp_cli.tables import MISSING, Table, difference_text, interval_text
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import counted

_WIDTH = 110
_SHOWN_BELOW = 90


def tables(result: JsonObject) -> list[Table]:
    if "requests" in result:
        return [_plan(result)]
    shown = _systems(result) if "systems" in result else _one_text(result)
    usage = result["usage"]
    tokens = f"{usage['input_tokens']:,} in, {usage['output_tokens']:,} out" if usage else "not counted by the server"
    cost = "" if result["cost"] is None else f"; cost {result['cost']:.4f}"
    return [
        *shown,
        Table([], [], notes=[f"Tokens: {tokens}{cost}. Replies paid for in this run: {result['new_replies']:,}."]),
    ]


def _one_text(result: JsonObject) -> list[Table]:
    rows, details = [], []
    for name, own in result["metrics"].items():
        remark = own["reason"] or (
            "" if own["spread"] is None else f"spread {own['spread']:.1f}" + ", unstable" * own["unstable"]
        )
        status = "" if own["status"] == "scored" else f"{own['status'].replace('_', ' ')}: "
        rows.append(
            [
                name,
                _score(own["score"]) + interval_text(own["interval"], digits=1),
                f"{own['weight']:g}",
                textwrap.shorten(status + remark, 2 * _WIDTH),
            ]
        )
        if own["score"] is not None and own["score"] < _SHOWN_BELOW:
            missing = "" if own["example_found"] else " (not in the texts)"
            quoted = _wrapped(f"“{own['example']}”{missing}") if own["example"].strip() else []
            details.append(Table([], [], f"{name}, {_score(own['score'])}", [*_wrapped(own["comment"]), *quoted]))
    rows.append(
        [
            "Overall",
            _score(result["overall_score"]),
            "",
            textwrap.shorten(result["reason"] or "", _WIDTH // 2),
        ]
    )
    closing = Table([], [], "Assessment", _wrapped(result["assessment"] or f"None: {result['assessment_reason']}"))
    return [Table(["Metric", "Score", "Weight", ""], rows), *details, closing]


def _systems(result: JsonObject) -> list[Table]:
    systems = result["systems"]

    def cell(own: JsonObject) -> str:
        if own["status"] != "scored":
            return str(own["status"]).replace("_", " ")
        return _score(own["score"]) + (" unstable" if own["unstable"] else "")

    rows = [[name, *(cell(system["metrics"][name]) for system in systems)] for name in systems[0]["metrics"]]
    rows.append(
        ["Overall", *(_score(own["overall_score"]) + interval_text(own["interval"], digits=1) for own in systems)]
    )
    if len(systems) > 1:
        rows.append(
            [f"Against {systems[0]['name']}", *(difference_text(own["against_first"], digits=1) for own in systems)]
        )
    notes = [f"{system['name']}: {system['reason']}" for system in systems if system["reason"]]
    return [
        Table(
            ["Metric", *(system["name"] for system in systems)],
            rows,
            counted(len({case["meeting"] for case in result["cases"]}), "meeting"),
            notes,
        )
    ]


def _plan(plan: JsonObject) -> Table:
    counts = (
        "cases",
        "requests",
        "already_answered",
        "estimated_input_tokens",
        "estimated_output_tokens",
        "largest_prompt_tokens",
    )
    rows = [[key.replace("_", " ").capitalize(), f"{plan[key]:,}"] for key in counts]
    rows.append(
        ["Estimated cost", "give --price" if plan["estimated_cost"] is None else f"{plan['estimated_cost']:.4f}"]
    )
    return Table(["Dry run", ""], rows, notes=[f"No {name}: {why}" for name, why in plan["not_applicable"].items()])


def _score(score: float | None) -> str:
    return MISSING if score is None else f"{score:.1f}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent="  ", subsequent_indent="  ")
