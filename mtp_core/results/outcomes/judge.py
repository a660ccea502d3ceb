"""The outcomes of `judge`."""

import statistics
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from mtp_core.base.notices import Notice
from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_core.results.outcomes import Gate, Outcome, Value, gate_of, notice_of

_Json = Mapping[str, Any]

_OVERALL = "overall"
_LONGEST_COMMENT = 200


def of_text(result: _Json) -> Outcome:
    systems = {result["system"]: result}
    gates = [_gate(result, systems, gate, _worst_metrics(result, gate["metric"])) for gate in result["gates"]]
    return _outcome(result, systems, gates)


def of_test_set(result: _Json) -> Outcome:
    systems = {system["name"]: system for system in result["systems"]}
    gates = [_gate(result, systems, gate, _worst_meetings(result, gate)) for gate in result["gates"]]
    return _outcome(result, systems, gates)


def _gate(
    result: _Json, systems: Mapping[str, _Json], gate: _Json, worst_rows: Iterable[str | tuple[str, str]]
) -> Gate:
    system = systems.get(gate["system"], {})
    score = system.get("metrics", {}).get(gate["metric"], {}).get("score")
    if gate["metric"] == _OVERALL:
        score = system.get("overall_score")
    if gate["kind"] == "baseline" and "shared_meetings" in result:
        score = None
    # A rubric may have the name of a metric for which lower is better.
    return replace(gate_of(gate, worst_rows, score), is_ceiling=False)


def _outcome(result: _Json, systems: Mapping[str, _Json], gates: Iterable[Gate]) -> Outcome:
    basis = " ".join([without_version(result["signature"]), *result["models_used"]])
    values, findings = [], [("", notice_of(finding)) for finding in result["findings"]]
    for name, system in systems.items():
        scores = {_OVERALL: system["overall_score"]}
        for metric, summary in system["metrics"].items():
            if summary["status"] != "not_applicable":
                scores[metric] = summary["score"]
        for metric, score in scores.items():
            values.append(Value(system=name, metric=metric, value=score, higher_is_better=True, basis=basis))
        if system["overall_score"] is None:
            message = f"there is no overall score: {system['reason']}"
            findings.append((name, Notice(severity="error", rule="unscored", message=message)))
    names = {*(case["meeting"] for case in result.get("cases", ())), *(value.metric for value in values)}
    return Outcome(
        command="judge", passed=result["passed"], gates=list(gates), values=values, findings=findings, names=names
    )


def _worst_metrics(result: _Json, gated: str) -> Iterator[tuple[str, str]]:
    metrics = [(name, metric) for name, metric in result["metrics"].items() if gated in (_OVERALL, name)]
    for name, metric in sorted(metrics, key=lambda entry: entry[1]["score"] or 0):
        if metric["status"] == "unscored":
            yield f"{name}: unscored", metric["reason"]
        elif metric["score"] is not None:
            comment = textwrap.shorten(metric["comment"] or "", _LONGEST_COMMENT)
            if metric["example"] and metric["example_found"]:
                comment += f" Example: {quote(metric['example'])}"
            yield f"{name} {metric['score']:.6g}", comment


def _worst_meetings(result: _Json, gate: _Json) -> Iterator[str]:
    cases = [case for case in result["cases"] if case["system"] == gate["system"]]
    if gate["kind"] == "baseline" and "shared_meetings" in result:
        cases = [case for case in cases if case["meeting"] in result["shared_meetings"]["compared"]]
    rows = []
    for case in cases:
        metric, score = _OVERALL, case["overall_score"]
        # A result of mtp 0.1 has only each meeting's overall score.
        if gate["metric"] != _OVERALL and "scores" in case:
            metric, repeats = gate["metric"], case["scores"].get(gate["metric"])
            if repeats is None:
                continue
            score = None
            if repeats and None not in repeats:
                score = statistics.fmean(repeats)
        if score is None:
            rows.append((-1.0, f"{case['meeting']}: {case['reason']}"))
        else:
            rows.append((score, f"{case['meeting']}: {metric} {score:.6g}"))
    for _, row in sorted(rows):
        yield row
