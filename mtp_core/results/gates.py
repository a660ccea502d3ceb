"""Gates: a measurement held to a limit, and the verdict of a result. A missing or inexact value passes none.

A measurement with a range, or an estimate with its interval, passes only if both of its ends do.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, cast

from mtp_core.base.json_values import JsonObject
from mtp_core.results.conditions import CONDITION_COLUMN
from mtp_core.results.measurements import ALL, Measures
from mtp_core.results.ranges import best_first, ends_of, is_wide, why_no_value
from mtp_models.dicts.result import MeasurementRow, ScoreGate

WORST_ROWS = 5

# A value that equals its limit on paper must not fail because of binary fractions.
_ROUNDING = 1e-9

_CAVEATS = {
    "estimate": "is only an estimate ({value:.4f}), which passes no gate",
    "upper bound": "is only an upper bound ({value:.4f}), which proves no minimum",
    "incomplete": "cannot see the speech that the hypothesis lacks, so it passes no gate",
    "early": "rests on answers that came before the speaker had finished ({value:.0f}), so it passes no gate",
    "declared": "was not recomputed, so it passes no gate",
    "mock": "was not recomputed, so it passes no gate",
}
_NEXT_STEP = "settle the unclear rows with a better checker, or with `mtp review`"


@dataclass(frozen=True)
class Limit:
    kind: Literal["max", "min", "baseline"]
    """Where the limit comes from."""
    value: float
    is_ceiling: bool
    best_end: float | None = None
    """A baseline with a range also limits the best end. `value` is then the limit of the worst end."""

    def allows(self, measured: float | None) -> bool:
        if measured is None:
            return False
        if self.is_ceiling:
            return measured <= self.value + _ROUNDING
        return measured >= self.value - _ROUNDING

    def verdict_on(self, ends: Sequence[float]) -> bool | None:
        """None if it is undecided: the best end passes, and the worst does not."""
        best, worst = best_first(ends, higher_is_better=not self.is_ceiling)
        of_best = self if self.best_end is None else Limit(self.kind, self.best_end, self.is_ceiling)
        if not of_best.allows(best):
            return False
        return True if self.allows(worst) else None


def at_most(value: float) -> Limit:
    return Limit("max", value, is_ceiling=True)


def at_least(value: float) -> Limit:
    return Limit("min", value, is_ceiling=False)


def no_worse_than(baseline: float | Sequence[float], margin: float, *, higher_is_better: bool) -> Limit:
    """The limit that an earlier value, or each end of an earlier range, sets. `margin` is in the metric's unit."""
    ends = baseline if isinstance(baseline, Sequence) else (baseline, baseline)
    slack = -margin if higher_is_better else margin
    best, worst = best_first(ends, higher_is_better=higher_is_better)
    return Limit("baseline", worst + slack, not higher_is_better, None if best == worst else best + slack)


def is_worse(now: Sequence[float], earlier: Sequence[float], margin: float = 0, *, higher_is_better: bool) -> bool:
    """Whether either end is."""
    return not no_worse_than(earlier, margin, higher_is_better=higher_is_better).verdict_on(now)


def limit_of(gate: ScoreGate) -> Limit | None:
    if gate["limit"] is None:
        return None
    kind = gate["kind"]
    is_ceiling = not gate["higher_is_better"]
    return Limit("min" if kind == "check" else kind, gate["limit"], is_ceiling, gate.get("best_end_limit"))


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
    # A baseline had the same answers, so the luck of the sample is on both sides.
    interval = row["interval"] if "sample" in row and limit.kind != "baseline" else None
    ends = interval or ends_of(row)
    verdict = limit.verdict_on(ends) if ends and not reason else False
    gate: ScoreGate = {
        "system": row["system"],
        "metric": name,
        "scope": row["scope"],
        "kind": limit.kind,
        "limit": finite(limit.value),
        "value": None if row["caveat"] in ("declared", "mock") else finite(row["value"]),
        "higher_is_better": not limit.is_ceiling,
        "reason": reason,
        "passed": bool(verdict),
        "message": "",
    }
    if interval or row["range"]:
        gate["range"] = interval or row["range"]
    if interval:
        gate["is_sampled"] = True
    if limit.best_end is not None:
        gate["best_end_limit"] = limit.best_end
    if verdict is None:
        gate["undecided"] = True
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
    members["measurements"] = list(map(_as_shown, measures.rows(result) if rows is None else rows))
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
        ends, limit = gate.get("range"), _shown(gate["limit"])
        if "best_end_limit" in gate:
            limit = f"{_shown(gate['best_end_limit'])} in the best case and {limit} in the worst"
        found = f"between {' and '.join(map(_shown, ends))}" if ends else _shown(gate["value"])
        allowed = f"{source} allows {bound} {limit}"
        text = f"{gate['metric']} is {found}; {allowed}"
        if gate.get("undecided"):
            step = "review more items, to narrow the interval" if gate.get("is_sampled") else _NEXT_STEP
            text = f"{gate['metric']} is undecided: it is {found}, and {allowed}; {step}"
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


def _as_shown(row: MeasurementRow) -> MeasurementRow:
    if row["range"] and is_wide(row["range"]) and "sample" not in row:
        return row | {"value": None, "reason": why_no_value(row["range"]), "interval": None}
    if finite(row["value"]) == row["value"]:
        return row
    return row | {"value": None, "reason": "it is infinite"}


def _obstacle(name: str, row: MeasurementRow, limit: Limit) -> str | None:
    ends = ends_of(row)
    if ends is None:
        return f"{name} has no value: {row['reason']}"
    if row["caveat"] is None or (row["caveat"] == "upper bound" and limit.is_ceiling):
        return None
    return f"{name} {_CAVEATS[row['caveat']].format(value=ends[0])}"


def _shown(value: float | None) -> str:
    if value is None:
        return "infinite"
    return f"{value:.6g}"
