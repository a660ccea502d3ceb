"""Bringing a stored result up to date. Nothing that it holds is changed or lost."""

from typing import cast

from mtp_core.base.json_values import JsonObject
from mtp_core.results.gates import conclude, finite, limit_of
from mtp_core.results.kinds import NOTES, NOTES_COMPARISON, REPORT, ResultKind
from mtp_core.results.measurements import ALL
from mtp_core.results.metrics import computed_as
from mtp_models.dicts.result import MeasurementRow, ScoreGate


def migrate(kind: ResultKind, stored: JsonObject) -> JsonObject:
    """Before 0.3 a result had no `measurements`, and a gate kept only its limit and a sentence."""
    if kind.measured_by is None or "measurements" in stored:
        return stored
    result = dict(stored)
    if kind is NOTES_COMPARISON:
        result["systems"] = [migrate(NOTES, system) for system in stored["systems"]]
    gates = stored.get("gates", [])
    if kind is REPORT:
        gates = [_report_gate(gate, stored["provider_mode"]) for gate in gates]
    rows = on_shared = list(kind.measures.rows(result))
    if shared := stored.get("shared_meetings"):
        on_shared = list(kind.measures.rows_on_meetings(result, shared["compared"]))
    gates = [_gate(gate, on_shared if gate["kind"] == "baseline" else rows) for gate in gates]
    for gate in gates:
        if shared and gate["kind"] == "baseline":
            gate["on_shared_meetings"] = True
    conclude(kind.measures, result, gates)
    if "passed" in stored:
        result["passed"] = stored["passed"]
    return result


def _report_gate(gate: JsonObject, system: str) -> JsonObject:
    if gate["name"] in ("max", "min"):
        scope = gate.get("metric", "").partition("@")[2] or ALL
        return {"system": system, "kind": gate["name"], "metric": "", "limit": None, "scope": scope, **gate}
    return {"system": system, "kind": "check", "metric": gate["name"], "limit": gate.get("minimum"), **gate}


def _gate(stored: JsonObject, rows: list[MeasurementRow]) -> ScoreGate:
    scope = stored.get("scope", stored.get("tag", ALL))
    metric = computed_as(stored["metric"].partition("@")[0].removeprefix("min_"))
    place = stored["system"], metric, scope
    row = next((row for row in rows if (row["system"], computed_as(row["metric"]), row["scope"]) == place), None)
    higher_is_better = stored["kind"] != "max"
    if row and stored["kind"] == "baseline":
        higher_is_better = row["higher_is_better"]
    added = {"scope": scope, "value": finite(row["value"]) if row else None, "higher_is_better": higher_is_better}
    gate = cast(ScoreGate, {**added, "reason": None, **stored})
    # Where the value and the limit do not explain the verdict, only the sentence does.
    limit = limit_of(gate)
    if gate["kind"] == "check" or not limit or gate["value"] is None or limit.allows(gate["value"]) != gate["passed"]:
        gate["reason"] = gate["message"].removeprefix("on the shared meetings, ")
    return gate
