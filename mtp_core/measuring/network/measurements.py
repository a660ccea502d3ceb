"""The measurements in a result of `qoe`. Here each call is a system."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from mtp_core.base.errors import UsageError
from mtp_core.results.gates import Limit, check, gate_on, no_worse_than
from mtp_core.results.measurements import Measures, measurement
from mtp_core.results.metrics import find_metric, get_metric
from mtp_models.dicts.result import MeasurementRow, ScoreGate, WorstRow
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract, QoeComparison, QoeRun, QoeStream


def value_of(run: QoeRun, metric: str) -> float | None:
    """The PSNR of lossless video is infinite, and is stored as null."""
    value = run["metrics"].get(metric)
    if value is None and metric == "psnr_db" and run["counts"].get("infinite_psnr_frames"):
        return math.inf
    return value


def limit_from(metric: str, baseline: float, tolerance: float) -> Limit:
    """`tolerance` is a share of the baseline. Only lossless video passes a lossless baseline."""
    margin = 0.0 if baseline == math.inf else tolerance * abs(baseline)
    return no_worse_than(baseline, margin, higher_is_better=get_metric(metric).higher_is_better)


def _rows(result: NetworkQoeContract) -> Iterator[MeasurementRow]:
    if "runs" not in result:
        raise UsageError("this `vc_network_qoe` describes a data set, and holds no measured runs")
    for run in result["runs"]:
        for metric in filter(find_metric, run["metrics"]):
            yield measurement(
                run["hashes"]["row_id"],
                metric,
                value_of(run, metric),
                reason=run["missing"].get(metric),
                signature=f"{metric}|source:{run['source']}|flow:{run['flow'] or 'none'}",
                data=",".join(filter(None, (run["scenario"], run["conditions"]))),
            )


def _baseline_gates(result: NetworkQoeContract) -> Iterator[ScoreGate]:
    """Calls are not paired, so a baseline is compared with the means in `comparisons`."""
    for comparison in result.get("comparisons", ()):
        if not comparison["gates"]:
            continue
        system, metric = _setup_of(comparison), comparison["metric"]
        if metric is None:
            yield check(system, "baseline", passed=False, found="the baseline has no such run")
            continue
        baseline = math.inf if comparison["baseline"] is None else comparison["baseline"]
        limit = limit_from(metric, baseline, result.get("tolerance", 0))
        if (own_limit := comparison.get("limit")) is not None:
            limit = replace(limit, value=own_limit)
        value = comparison["value"]
        if value is None and comparison["passed"]:
            value = math.inf
        name = metric
        if comparison["baseline_app"] not in (None, comparison["app"]):
            name += f" of {comparison['baseline_app']}"
        gate = gate_on(measurement(system, metric, value, reason="a call lacks it"), limit, name=name)
        yield gate | {"passed": comparison["passed"]}


def _setup_of(part: QoeComparison | QoeRun) -> str:
    return " ".join(filter(None, (part["app"], part["scenario"], part["conditions"])))


def _worst_parts(result: NetworkQoeContract, gate: ScoreGate) -> Iterator[WorstRow]:
    """The calls behind a mean, or the streams of one call."""
    runs = {run["hashes"]["row_id"]: run for run in result["runs"]}
    parts: Mapping[str, QoeRun | QoeStream]
    if gate["kind"] == "baseline":
        parts = {name: run for name, run in runs.items() if _setup_of(run) == gate["system"]}
    elif gate["system"] in runs:
        parts = {f"stream {stream['id']}": stream for stream in runs[gate["system"]].get("streams") or ()}
    else:
        return
    metric = gate["metric"].partition(" ")[0]
    values = [(value, name) for name, part in parts.items() if (value := part["metrics"].get(metric)) is not None]
    for value, name in sorted(values, reverse=not gate["higher_is_better"]):
        yield {"name": f"{name}: {metric} {value:.6g}"}


CALLS = Measures[NetworkQoeContract](rows=_rows, checks=_baseline_gates, worst_rows=_worst_parts)
