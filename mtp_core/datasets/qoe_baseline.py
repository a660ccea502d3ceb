"""A system's calls beside each app's, under the same network conditions."""

from collections import defaultdict
from statistics import fmean

from mtp_core.datasets.adapters import NETWORK_QOE
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.findings import JsonObject

_LOWER_IS_BETTER = ("one_way_latency_ms", "packet_loss_rate", "rebuffer_ratio")
_ROUNDING = 1e-9


def compare_runs(runs: list[JsonObject], baseline: list[JsonObject], tolerance: float) -> list[JsonObject]:
    """An app that the baseline has is gated against itself. Any other is gated against every app."""
    rows = []
    for (app, scenario, conditions, *kind), ours in _grouped(
        runs, "app", "scenario", "conditions", "source", "flow"
    ).items():
        alike = [run for run in baseline if (run["scenario"], run["source"], run["flow"]) == (scenario, *kind)]
        apps = _grouped([run for run in alike if conditions in (None, run["conditions"])], "app")
        place, found = {"app": app, "scenario": scenario, "conditions": conditions}, []
        for (other,), theirs in apps.items():
            for metric in (*get_contract(NETWORK_QOE).vocabulary("QoeMetric"), "vmaf"):
                if (before := _mean(theirs, metric)) is not None:
                    now = _mean(ours, metric)
                    worse_by = None if now is None else (now - before) * (1 if metric in _LOWER_IS_BETTER else -1)
                    passed = worse_by is not None and worse_by <= tolerance * abs(before) + _ROUNDING
                    gates = other == app or (app,) not in apps
                    found.append(
                        {
                            "baseline_app": other,
                            "metric": metric,
                            "value": now,
                            "baseline": before,
                            "gates": gates,
                            "passed": passed,
                        }
                    )
        if not any(own["gates"] for own in found):
            found.append(
                dict.fromkeys(("baseline_app", "metric", "value", "baseline")) | {"gates": True, "passed": False}
            )
        rows += [place | own for own in found]
    return rows


def _grouped(runs: list[JsonObject], *keys: str) -> dict[tuple[str | None, ...], list[JsonObject]]:
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(run[key] for key in keys)].append(run)
    return groups


def _mean(runs: list[JsonObject], metric: str) -> float | None:
    """A log holds one kind of score. A call that lacks a score may be the worst one, so then there is no mean."""
    values = [run["metrics"].get(metric) for run in runs]
    known = [value for value in values if value is not None]
    return fmean(known) if known and (len(known) == len(values) or runs[0]["source"] != "capture") else None
