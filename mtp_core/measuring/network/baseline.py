"""A system's calls beside each app's, under the same network conditions."""

import math
from collections import defaultdict
from statistics import fmean

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.shipped import NETWORK_QOE

_LOWER_IS_BETTER = ("one_way_latency_ms", "packet_loss_rate", "rebuffer_ratio", "edge_freeze_ratio")
_ALSO_GATED = ("vmaf", *(f"vif_scale_{scale}" for scale in range(4)), "edge_freeze_ratio")
_ROUNDING = 1e-9


def compare_runs(
    runs: list[JsonObject], baseline: list[JsonObject], tolerance: float
) -> tuple[list[JsonObject], list[str]]:
    """The comparisons, and what was left out of them.

    An app that the baseline has is gated against itself. Any other is gated against every app.
    """
    rows, left_out = [], []
    groups = _grouped(runs, "app", "scenario", "conditions", "source", "flow")
    for (app, scenario, conditions, *kind), ours in groups.items():
        alike = [run for run in baseline if (run["scenario"], run["source"], run["flow"]) == (scenario, *kind)]
        apps = _grouped([run for run in alike if conditions in (None, run["conditions"])], "app")
        place, found = {"app": app, "scenario": scenario, "conditions": conditions}, []
        for (other,), theirs in apps.items():
            for metric in (*get_contract(NETWORK_QOE).vocabulary("QoeMetric"), *_ALSO_GATED):
                now, before, gates = _mean(ours, metric), _mean(theirs, metric), other == app or (app,) not in apps
                if before is not None:
                    found.append(
                        {
                            "baseline_app": other,
                            "metric": metric,
                            "value": None if now == math.inf else now,
                            "baseline": None if before == math.inf else before,
                            "gates": gates,
                            "passed": now is not None and _is_as_good(metric, now, before, tolerance),
                        }
                    )
                elif now is not None and gates:
                    left_out.append(f"the baseline has no `{metric}` for {_name(other, scenario, conditions)}")
        if not any(own["gates"] for own in found):
            found.append(
                dict.fromkeys(("baseline_app", "metric", "value", "baseline")) | {"gates": True, "passed": False}
            )
        rows += [place | own for own in found]
    our_apps, measured = {run["app"] for run in runs}, {key[:3] for key in groups}
    for app, scenario, conditions in _grouped(baseline, "app", "scenario", "conditions"):
        if app in our_apps and not {(app, scenario, conditions), (app, scenario, None)} & measured:
            left_out.append(f"only the baseline has {_name(app, scenario, conditions)}")
    return rows, left_out


def _is_as_good(metric: str, now: float, before: float, tolerance: float) -> bool:
    if math.inf in (now, before):
        return now >= before
    worse_by = now - before if metric in _LOWER_IS_BETTER else before - now
    return worse_by <= tolerance * abs(before) + _ROUNDING


def _name(*parts: str | None) -> str:
    return printable(" ".join(filter(None, parts))) or "its run"


def _grouped(runs: list[JsonObject], *keys: str) -> dict[tuple[str | None, ...], list[JsonObject]]:
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(run[key] for key in keys)].append(run)
    return groups


def _mean(runs: list[JsonObject], metric: str) -> float | None:
    """A log holds one kind of score. A call that lacks a score may be the worst one, so then there is no mean."""
    values = [_value(run, metric) for run in runs]
    known = [value for value in values if value is not None]
    if not known or (len(known) < len(values) and runs[0]["source"] == "capture"):
        return None
    # As with a run's own frames, lossless runs are left out of the mean of those that have a loss.
    return fmean([value for value in known if value != math.inf] or [math.inf])


def _value(run: JsonObject, metric: str) -> float | None:
    value: float | None = run["metrics"].get(metric)
    return math.inf if value is None and metric == "psnr_db" and run["counts"].get("infinite_psnr_frames") else value
