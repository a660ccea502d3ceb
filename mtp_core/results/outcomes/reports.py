"""The outcome of `report`."""

from collections.abc import Iterator, Mapping
from typing import Any

from mtp_core.base.version import without_version
from mtp_core.results.metrics import find_metric
from mtp_core.results.outcomes import WORST_ROWS, Gate, Outcome, Value
from mtp_core.results.outcomes.verdicts import located_notice
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE

_Json = Mapping[str, Any]


def of_report(report: _Json) -> Outcome:
    gates = [_gate(report, gate) for gate in report.get("gates", ())]
    return Outcome(
        command="report",
        passed=all(gate.passed for gate in gates),
        gates=gates,
        values=list(_values(report)),
        findings=[("", located_notice(finding, report["manifest_path"])) for finding in report.get("warnings", ())],
    )


def _gate(report: _Json, gate: _Json) -> Gate:
    rows = []
    if not gate["passed"]:
        rows = _worst_rows(report, gate)[:WORST_ROWS]
    value = gate.get("value")
    if gate["name"] == "min_score":
        value = report.get("score")
        if report["lane"] == SCOPED_LANE:
            value = report.get("measured_score")
    return Gate(
        system=report["provider_mode"],
        name=" ".join(filter(None, (gate["name"], gate.get("metric")))),
        passed=gate["passed"],
        message=gate["message"],
        limit=gate.get("limit", gate.get("minimum")),
        is_ceiling=gate["name"] == "max",
        value=value,
        worst_rows=rows,
    )


def _worst_rows(report: _Json, gate: _Json) -> list[str]:
    if gate["name"] == "require_verified":
        return list(report.get("not_verified_reasons", ()))
    if gate["name"] == "require_publishable":
        return list(report.get("not_publishable_reasons", ()))
    if gate["name"] == "min_score":
        declared = {name: value for name, value in report["metrics"].items() if name.endswith("_quality")}
        rows = [(value, f"{name}, declared") for name, value in declared.items()]
        rows += [(value, f"{name}, measured") for name, value in report.get("measured_quality", {}).items()]
    else:
        rows = [
            (number["recomputed"], f"{gate['metric']} in {number['row']}")
            for number in report.get("numbers", ())
            if number["row"] and number["name"].removeprefix("metrics/") == gate.get("metric")
        ]
    known = [(value, name) for value, name in rows if type(value) in (int, float)]
    return [f"{name}: {value:.6g}" for value, name in sorted(known, reverse=gate["name"] == "max")]


def _values(report: _Json) -> Iterator[Value]:
    """A recomputed number where there is one. A number that is only declared says so."""
    system, lane = report["provider_mode"], report["lane"]
    declared = "mock" if lane == MOCK_LANE else "declared"
    if lane != SCOPED_LANE:
        yield Value(
            system=system, metric="score", value=report["score"], higher_is_better=True, basis=lane, caveat=declared
        )
    numbers = {number["name"]: number for number in report.get("numbers", ()) if number["section"] == "metrics"}
    # Numbers that rest on another reference, or on other claims, say nothing of a change in the product.
    scope = f"{lane} {report.get('claims')} {report.get('corpus')}"
    if "measured_score" in report:
        value = report["measured_score"]
        yield Value(system=system, metric="measured_score", value=value, higher_is_better=True, basis=scope)
    for metric_id, value in report["metrics"].items():
        if not (metric := find_metric(metric_id)):
            continue
        number, caveat, basis = numbers.get(metric_id, {}), declared, lane
        if type(number.get("recomputed")) in (int, float):
            value, basis = number["recomputed"], f"{scope} {without_version(number['signature'] or '')}"
            caveat = ""
        if type(value) in (int, float):
            yield Value(
                system=system,
                metric=metric_id,
                value=value,
                higher_is_better=metric.higher_is_better,
                basis=basis,
                caveat=caveat or None,
            )
