"""Whether a call ended earlier than its baseline. Its means can look fine, as they cover only the time that it ran."""

from collections.abc import Iterator
from typing import NamedTuple

from mtp_core.results.gates import Limit, at_least
from mtp_models.dicts.vc_network_qoe import QoeDirection, QoeRun

# No two calls are stopped at quite the same moment. A call may be shorter by the lesser of these two.
_SLACK_S = 2
_SLACK_SHARE = 0.1


class LengthOutcome(NamedTuple):
    metric: str
    value: float | None
    baseline: float
    limit: Limit


def compare_lengths(runs: list[QoeRun], baseline: list[QoeRun], tolerance: float) -> Iterator[LengthOutcome]:
    """For each kind of length, the run that falls shortest, since a mean would hide one short call among many.

    A run is compared with the baseline's run of the same name, or else with the baseline's shortest.
    """
    for metric in "call_duration_s", "video_duration_s", "frame_count":
        lengths = [_baseline_length(run, metric) for run in baseline]
        if not any(lengths):
            continue
        lengths_by_name = {run["capture_id"]: length for run, length in zip(baseline, lengths, strict=True)}
        shortest = min(filter(None, lengths))
        outcomes = []
        for run in runs:
            length = _length(run, metric)
            wanted = lengths_by_name.get(run["capture_id"], shortest)
            # Where the baseline has calls without this length, such as calls without video, a new call may lack it too.
            may_lack_it = run["capture_id"] not in lengths_by_name and not all(lengths)
            if not wanted or (length is None and may_lack_it):
                continue
            limit = at_least(wanted - _margin(metric, wanted, tolerance))
            outcomes.append(LengthOutcome(metric, length, wanted, limit))
        if outcomes:
            yield min(outcomes, key=lambda it: (it.limit.allows(it.value), (it.value or 0) / it.baseline))


def _margin(metric: str, baseline: float, tolerance: float) -> float:
    if metric == "frame_count":
        return tolerance * baseline
    return max(tolerance * baseline, min(_SLACK_S, _SLACK_SHARE * baseline))


def _length(run: QoeRun, metric: str) -> float | None:
    if metric == "frame_count":
        return run["counts"].get("frames", run["counts"].get("distinct_frames"))
    return run["metrics"].get(metric)


def _baseline_length(run: QoeRun, metric: str) -> float | None:
    """Frames serve only where there are no times. A result of mtp 0.1 has no durations, but its series bound them."""
    if metric == "frame_count":
        if _baseline_length(run, "video_duration_s"):
            return None
        return _length(run, metric)
    if metric in run["metrics"] or run["source"] != "capture":
        return _length(run, metric)
    if metric == "call_duration_s":
        return min(_least_duration_s(run["outbound"]), _least_duration_s(run["inbound"]))
    quality = run.get("quality")
    if quality and quality["axis"] == "second" and run["metrics"].get("rebuffer_ratio") is not None:
        return max(quality["at"], default=None)
    return None


def _least_duration_s(direction: QoeDirection) -> float:
    """The whole seconds between the second of the first delivered packet and that of the last."""
    busy = [sample["second"] for sample in direction["series"] if sample["throughput_kbps"]]
    if not busy:
        return 0
    return max(busy[-1] - busy[0] - 1, 0)
