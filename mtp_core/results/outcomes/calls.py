"""The outcome of `qoe`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.results.metrics import find_metric
from mtp_core.results.outcomes import WORST_ROWS, Gate, Outcome, Value, gate_of, notice_of

_Json = Mapping[str, Any]

_SETUP = ("app", "scenario", "conditions")
_LESSER_PERCENTILES = ("p5_", "p50_", "p99_")


def of_calls(result: _Json) -> Outcome:
    if "runs" not in result:
        raise UsageError("this `vc_network_qoe` describes a data set, and holds no measured runs")
    runs = {run["hashes"]["row_id"]: run for run in result["runs"]}
    gates = []
    for gate in result.get("gates", ()):
        streams = runs.get(gate["system"], {}).get("streams") or ()
        by_name = {f"stream {stream['id']}": stream for stream in streams}
        value = runs.get(gate["system"], {}).get("metrics", {}).get(gate["metric"])
        gates.append(gate_of(gate, _worst(by_name, gate["metric"], lowest_first=gate["kind"] == "min"), value))
    for comparison in result.get("comparisons", ()):
        if comparison["gates"]:
            gates.append(_comparison_gate(comparison, runs, result.get("tolerance", 0)))
    return Outcome(
        command="qoe",
        passed=result.get("passed", True),
        gates=gates,
        values=[value for name, run in runs.items() for value in _values(name, run)],
        findings=[("", notice_of(finding)) for finding in result.get("findings", ())],
    )


def _values(name: str, run: _Json) -> Iterator[Value]:
    for metric_id, value in run["metrics"].items():
        metric = find_metric(metric_id)
        if metric and not metric_id.startswith(_LESSER_PERCENTILES):
            basis = repr([run[member] for member in ("source", "flow", "scenario", "conditions")])
            yield Value(
                system=name, metric=metric_id, value=value, higher_is_better=metric.higher_is_better, basis=basis
            )


def _comparison_gate(comparison: _Json, runs: Mapping[str, _Json], tolerance: float) -> Gate:
    system = " ".join(filter(None, (comparison[member] for member in _SETUP)))
    metric_id, passed = comparison["metric"], comparison["passed"]
    if metric_id is None:
        message = "the baseline has no such run"
        return Gate(system=system, name="baseline", passed=passed, message=message, is_error=True)
    name = f"baseline {metric_id}"
    if comparison["baseline_app"] not in (None, comparison["app"]):
        name += f" of {comparison['baseline_app']}"
    message = f"{metric_id} is {_shown(comparison['value'])}; the baseline's is {_shown(comparison['baseline'])}"
    rows = []
    metric = find_metric(metric_id)
    if not passed and metric:
        alike = {id_: run for id_, run in runs.items() if all(run[member] == comparison[member] for member in _SETUP)}
        rows = list(_worst(alike, metric_id, lowest_first=metric.higher_is_better))[:WORST_ROWS]
    gate = Gate(system=system, name=name, passed=passed, message=message, worst_rows=rows, value=comparison["value"])
    if comparison["baseline"] is None:
        return gate
    margin = tolerance * abs(comparison["baseline"])
    if metric and not metric.higher_is_better:
        return replace(gate, limit=comparison["baseline"] + margin, is_ceiling=True)
    return replace(gate, limit=comparison["baseline"] - margin)


def _worst(parts: Mapping[str, _Json], metric_id: str, *, lowest_first: bool) -> Iterable[str]:
    values = [(part["metrics"].get(metric_id), name) for name, part in parts.items()]
    for value, name in sorted((row for row in values if row[0] is not None), reverse=not lowest_first):
        yield f"{name}: {metric_id} {value:.6g}"


def _shown(value: float | None) -> str:
    """The PSNR of lossless video is stored as null too."""
    if value is None:
        return "null"
    return f"{value:.6g}"
