"""The gates that hold each run to a highest or a lowest value."""

import math
from collections.abc import Mapping

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice
from mtp_core.measuring.network.baseline import value_of
from mtp_core.results import gates
from mtp_core.results.gates import Limit
from mtp_core.results.metrics import get_metric
from mtp_models.dicts.score_result import ScoreGate
from mtp_models.dicts.vc_network_qoe import QoeRun

_VIDEO_LOGS = ("ffmpeg", "libvmaf")


def check_limits(at_most: Mapping[str, float], at_least: Mapping[str, float]) -> None:
    """Refuse a limit that no run could break, such as a loss of 5 where 5 % is meant."""
    for name, value in (*at_most.items(), *at_least.items()):
        is_ratio = get_metric(name).unit == "ratio"
        if not 0 <= value < math.inf:
            raise UsageError(f"the limit of {name} must be a number from 0 up, not {value:g}")
        if is_ratio and value > 1:
            raise UsageError(f"the limit of {name} is a share from 0 to 1, such as 0.05 for 5%, not {value:g}")


def limit_gates(runs: list[QoeRun], at_most: Mapping[str, float], at_least: Mapping[str, float]) -> list[ScoreGate]:
    limits = [(name, gates.at_most(value)) for name, value in at_most.items()]
    limits += [(name, gates.at_least(value)) for name, value in at_least.items()]
    rows = []
    for name, limit in limits:
        check_choice("metric", name, dict.fromkeys(metric for run in runs for metric in run["metrics"]))
        is_measured = any(value_of(run, name) is not None for run in runs)
        for run in runs:
            # Each video log holds only one kind of score, so another run may supply the metric.
            if run["source"] in _VIDEO_LOGS and is_measured and value_of(run, name) is None:
                continue
            rows.append(_gate(run, name, limit))
    return rows


def _gate(run: QoeRun, name: str, limit: Limit) -> ScoreGate:
    value = value_of(run, name)
    if value is None:
        message = f"{name} has no value: {run['missing'].get(name, 'this kind of run does not hold it')}"
    elif limit.is_ceiling:
        message = f"{name} is {value:.6g}; the gate allows at most {limit.value:.6g}"
    else:
        message = f"{name} is {value:.6g}; the gate allows at least {limit.value:.6g}"
    return limit.gate(run["hashes"]["row_id"], name, passed=limit.allows(value), message=message)
