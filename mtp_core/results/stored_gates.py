"""A stored gate, held to its own limit again. The limit is the caller's choice, so it is taken as it is."""

import math
from collections.abc import Iterable
from functools import partial

from mtp_core.results.gates import Limit, gate_on, name_of
from mtp_core.results.measurements import measurement
from mtp_core.results.metrics import computed_as
from mtp_models.dicts.result import MeasurementRow, ScoreGate


def row_of_gate(gate: ScoreGate, rows: Iterable[MeasurementRow]) -> MeasurementRow | None:
    place = gate["system"], computed_as(gate["metric"].partition("@")[0]), gate["scope"]
    return next((row for row in rows if (row["system"], computed_as(row["metric"]), row["scope"]) == place), None)


def gate_again(gate: ScoreGate, row: MeasurementRow | None) -> ScoreGate:
    """The gate that the engine makes of this measurement, or of the lack of one."""
    metric, limit = gate["metric"].partition("@")[0], math.inf if gate["limit"] is None else gate["limit"]
    row = row or measurement(
        gate["system"], metric, None, scope=gate["scope"], higher_is_better=gate["higher_is_better"]
    )
    if gate["kind"] == "max" or gate["kind"] == "min":
        return gate_on(row, Limit(gate["kind"], limit, is_ceiling=gate["kind"] == "max"), name=gate["metric"])

    row = row | {"metric": metric}
    bound = Limit("baseline", limit, not row["higher_is_better"], gate.get("best_end_limit"))
    again = partial(gate_on, row, bound, on_shared_meetings=gate.get("on_shared_meetings", False))
    # A result does not keep its baseline, and one that was not exact fails the gate whatever the value.
    inexact = f"the baseline's {name_of(row)} is not exact, so it passes no gate"
    if not gate["passed"] and (again()["passed"] or gate.get("reason") == inexact):
        return again(obstacle=inexact)
    return again()
