"""Gates: a measurement held to a limit, and the verdict of a result. A missing or inexact value passes none."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, cast

from mtp_core.base.json_values import JsonObject
from mtp_core.results.conditions import CONDITION_COLUMN
from mtp_core.results.measurements import ALL, Measures
from mtp_models.dicts.result import MeasurementRow, ScoreGate

WORST_ROWS = 5

# A value that equals its limit on paper must not fail because of binary fractions.
_ROUNDING = 1e-9

_CAVEATS = {
    "estimate": "is only an estimate ({value:.4f}), which passes no gate",
    "upper bound": "is only an upper bound ({value:.4f}), which proves no minimum",
    "incomplete": "cannot see the speech that the hypothesis lacks, so it passes no gate",
    "declared": "was not recomputed, so it passes no gate",
    "mock": "was not recomputed, so it passes no gate",
}


@dataclass(frozen=True)
class Limit:
    kind: Literal["max", "min", "baseline"]
    """Where the limit comes from."""
    value: float
    is_ceiling: bool

    def allows(self, measured: float | None) -> bool:
        if measured is None:
            return False
        if self.is_ceiling:
            return measured <= self.value + _ROUNDING
        return measured >= self.value - _ROUNDING


def at_most(value: float) -> Limit:
    return Limit("max", value, is_ceiling=True)


def at_least(value: float) -> Limit:
    return Limit("min", value, is_ceiling=False)


def no_worse_than(baseline: float, margin: float, *, higher_is_better: bool) -> Limit:
    """The limit that an earlier value sets. `margin` is in the metric's unit."""
    if higher_is_better:
        return Limit("baseline", baseline - margin, is_ceiling=False)
    return Limit("baseline", baseline + margin, is_ceiling=True)


def limit_of(gate: ScoreGate) -> Limit | None:
    if gate["limit"] is None:
        return None
    kind = gate["kind"]
    return Limit("min" if kind == "check" else kind, gate["limit"], is_ceiling=not gate["higher_is_better"])


def gate_on(
    row: MeasurementRow,
    limit: Limit,
    *,
    name: str | None = None,
    obstacle: str | None = None,
    on_shared_meetings: bool = False,
) -> ScoreGate:
    """`name` is the metric as the caller spelt it. An `obstacle` says why the gate fails whatever the value."""
    name = name or name_of(row)
    reason = obstacle or _obstacle(name, row, limit)
    gate: ScoreGate = {
        "system": row["system"],
        "metric": name,
        "scope": row["scope"],
        "kind": limit.kind,
        "limit": finite(limit.value),
        "value": None if row["caveat"] in ("declared", "mock") else finite(row["value"]),
        "higher_is_better": not limit.is_ceiling,
        "reason": reason,
        "passed": not reason and limit.allows(row["value"]),
        "message": "",
    }
    if row["scope"] != ALL:
        gate["tag"] = row["scope"]
    if on_shared_meetings:
        gate["on_shared_meetings"] = True
    gate["message"] = sentence(gate)
    return gate


def check(system: str, name: str, *, passed: bool, found: str) -> ScoreGate:
    """A gate that is met or not, and has no limit."""
    return {
        "system": system,
        "metric": name,
        "scope": ALL,
        "kind": "check",
        "limit": None,
        "value": None,
        "higher_is_better": True,
        "reason": found,
        "passed": passed,
        "message": found,
    }


def conclude(
    measures: Measures[Any],
    result: Mapping[str, Any],
    gates: Iterable[ScoreGate] = (),
    rows: Iterable[MeasurementRow] | None = None,
) -> None:
    """Give a result the lists that all kinds share, and its verdict. `gates` join the checks that its details hold."""
    members = cast(JsonObject, result)
    members["measurements"] = list(map(_without_infinity, measures.rows(result) if rows is None else rows))
    members["findings"] = [*result.get("findings", ()), *measures.findings(result)]
    members["gates"] = [*measures.checks(result), *gates]
    for gate in result["gates"]:
        if not gate["passed"] and (worst := list(islice(measures.worst_rows(result, gate), WORST_ROWS))):
            gate["worst_rows"] = worst
    has_errors = any(finding["severity"] == "error" for finding in result["findings"])
    members["passed"] = result.get("passed", True) and not has_errors and all(row["passed"] for row in result["gates"])


def sentence(gate: ScoreGate) -> str:
    """What is shown of a gate. It is made from the row, so a saved `message` is never believed."""
    text = gate["reason"]
    if text is None:
        source = "the baseline" if gate["kind"] == "baseline" else "the gate"
        bound = "at least" if gate["higher_is_better"] else "at most"
        text = f"{gate['metric']} is {_shown(gate['value'])}; {source} allows {bound} {_shown(gate['limit'])}"
    if gate.get("on_shared_meetings"):
        return f"on the shared meetings, {text}"
    return text


def title_of(gate: ScoreGate) -> str:
    """Such as `max wer`. With the system, it is the same in every result that has this gate."""
    if gate["kind"] == "check":
        return gate["metric"]
    return f"{gate['kind']} {gate['metric']}".strip()


def name_of(row: MeasurementRow) -> str:
    """As a limit names it: `wer`, or `wer@babble:5`."""
    if row["scope"] == ALL:
        return row["metric"]
    return f"{row['metric']}@{row['scope'].removeprefix(f'{CONDITION_COLUMN}=')}"


def finite(value: float | None) -> float | None:
    """JSON has no infinity, which is the PSNR of lossless video."""
    if value is None or math.isinf(value):
        return None
    return value


def _without_infinity(row: MeasurementRow) -> MeasurementRow:
    if finite(row["value"]) == row["value"]:
        return row
    return row | {"value": None, "reason": "it is infinite"}


def _obstacle(name: str, row: MeasurementRow, limit: Limit) -> str | None:
    if row["value"] is None:
        return f"{name} has no value: {row['reason']}"
    if row["caveat"] is None or (row["caveat"] == "upper bound" and limit.is_ceiling):
        return None
    return f"{name} {_CAVEATS[row['caveat']].format(value=row['value'])}"


def _shown(value: float | None) -> str:
    if value is None:
        return "infinite"
    return f"{value:.6g}"
