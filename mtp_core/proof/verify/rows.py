"""Rechecking the lists that all results share: measurements, gates and findings.

The details of a result are compared with its files first. Each list must then follow from those details.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.base.wording import quote
from mtp_core.proof.verify.differences import Recheck, describe_difference
from mtp_core.results.gates import limit_of, name_of, sentence
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import ResultKind
from mtp_core.results.migration import LATER_WARNINGS
from mtp_core.results.stored_gates import gate_again, row_of_gate
from mtp_models.dicts.result import FindingRow, MeasurementRow, ScoreGate


def recheck_lists(recheck: Recheck, saved: Mapping[str, Any], expected: Mapping[str, Any], path: JsonPath) -> None:
    """`expected` has the measurements, the gates and the verdict that follow from the details of `saved`."""
    recheck_rows(recheck, saved["measurements"], expected["measurements"], (*path, "measurements"), _measurement_name)
    pairs = recheck_rows(recheck, saved["gates"], expected["gates"], (*path, "gates"), _gate_name)
    for place, gate, again in pairs:
        # A reason is shown in place of the value and the limit, so it is part of the row.
        if gate["reason"] and again["reason"] and _verdict_in(gate) != _verdict_in(again):
            recheck.add("value", pointer_to((*place, "reason")), describe_difference(gate["reason"], again["reason"]))
    recheck.compare({"passed": saved["passed"]}, {"passed": expected["passed"]}, path)


def recheck_rows(
    recheck: Recheck, saved: Sequence[Any], expected: Iterable[Any], path: JsonPath, name: Callable[[Any], str]
) -> list[tuple[JsonPath, Any, Any]]:
    """Rows are paired by their names, in any order. Returns each pair with its place."""
    unmatched: dict[str, list[Any]] = {}
    for row in expected:
        unmatched.setdefault(name(row), []).append(row)
    pairs: list[tuple[JsonPath, Any, Any]] = []
    for index, row in enumerate(saved):
        if unmatched.get(name(row)):
            again = unmatched[name(row)].pop(0)
            recheck.compare(row, again, (*path, index))
            pairs.append(((*path, index), row, again))
        else:
            recheck.add("value", pointer_to((*path, index)), f"has {name(row)}, which is not there when made again")
    for missing in filter(unmatched.get, unmatched):
        recheck.add("value", pointer_to(path), f"lacks {missing}")
    return pairs


def gates_again(
    recheck: Recheck,
    kind: ResultKind,
    asked: Sequence[ScoreGate],
    systems: Sequence[str],
    rows: Sequence[MeasurementRow],
    rows_on_shared_meetings: Sequence[MeasurementRow] | None = None,
) -> list[ScoreGate]:
    """The gates of these systems, with the limits of the stored ones. Each system gets every maximum and minimum."""
    limits = {(gate["metric"], gate["kind"]): limit_of(gate) for gate in asked if gate["kind"] in ("max", "min")}
    gates = []
    for (name, bound), limit in limits.items():
        if limit:
            # No limit is refused: a gate that points the wrong way says so, and is true.
            gating = replace(
                prepare_gates(kind), limits=[(name, replace(limit, is_ceiling=bound == "max"))], metrics={}
            )
            try:
                gates += gating.limit_gates(rows, systems)
            except UsageError:
                continue  # Its condition is not there. Left out, the gate shows as a difference.

    with_baseline = [gate for gate in asked if gate["kind"] == "baseline" and gate["limit"] is not None]
    for system in systems:
        own = [gate for gate in with_baseline if gate["system"] == system]
        if with_baseline and not own:
            recheck.add("value", "/gates", f"lacks the baseline's gates of {quote(system)}")
        for gate in own:
            row = row_of_gate(gate, rows if rows_on_shared_meetings is None else rows_on_shared_meetings)
            as_made = gate | {"on_shared_meetings": rows_on_shared_meetings is not None}
            gates.append(gate_again(as_made | {"metric": name_of(row)} if row else as_made, row))
    return gates


def recheck_findings(
    recheck: Recheck, saved: Sequence[FindingRow], fresh: Sequence[FindingRow], path: JsonPath, unseen: Collection[str]
) -> None:
    """By rule and place. `unseen` has the rules that the files cannot show."""
    places, fresh_places = set(map(_place_of, saved)), set(map(_place_of, fresh))
    for finding in fresh:
        if _place_of(finding) in places:
            continue
        text = f"{finding['rule']}: {finding['message']}"
        if finding["severity"] == "warning" and finding["rule"] in LATER_WARNINGS:
            recheck.note("finding", pointer_to(path), text)
        else:
            recheck.add("value", pointer_to(path), f"lacks the {finding['severity']} {text}")
    for index, finding in enumerate(saved):
        if _place_of(finding) in fresh_places or finding["rule"] in unseen:
            continue
        # A warning too many changes no verdict.
        tell = recheck.add if finding["severity"] == "error" else recheck.note
        tell("value", pointer_to((*path, index)), f"has {quote(finding['rule'])}, which is not found when made again")


def _verdict_in(gate: ScoreGate) -> str:
    """That there is no value is the verdict. Why there is none is only a sentence."""
    text = sentence(gate)
    return text.partition(": ")[0] if gate["value"] is None and not gate["passed"] else text


def _measurement_name(row: MeasurementRow) -> str:
    return f"{name_of(row)!r} of {row['system']!r}"


def _gate_name(gate: ScoreGate) -> str:
    return f"the {gate['kind']} gate on {gate['metric']!r} of {gate['system']!r}"


def _place_of(finding: FindingRow) -> tuple[object, ...]:
    """A file is known by its name, since it may have been moved."""
    file_name = PureWindowsPath(finding["path"] or "").name
    return finding.get("system"), finding["severity"], finding["rule"], file_name, finding["line"]
