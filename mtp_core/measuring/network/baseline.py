"""Comparing a system's calls with those of each app in a baseline, under the same network conditions."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from mtp_core.base.wording import printable
from mtp_core.measuring.network.measurements import limit_from, value_of
from mtp_core.results.gate_targets import share_meetings
from mtp_core.results.gates import Limit, at_least, finite
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.shipped import NETWORK_QOE
from mtp_models.dicts.score_result import SharedMeetings
from mtp_models.dicts.vc_network_qoe import QoeComparison, QoeDirection, QoeRun

_ALSO_GATED = (
    *("vmaf", *(f"vif_scale_{scale}" for scale in range(4)), "edge_freeze_ratio", "pause_ratio"),
    *("outbound_packet_loss_rate", "jitter_ms", "round_trip_time_ms", "concealed_audio_ratio"),
    *("outage_ratio", "dropped_call_count"),
)

# No two calls are stopped at quite the same moment. A call may be shorter by the lesser of these two.
_SLACK_S = 2
_SLACK_SHARE = 0.1


class _Setup(NamedTuple):
    """An app under some network conditions."""

    app: str | None
    scenario: str | None
    conditions: str | None

    def __str__(self) -> str:
        return printable(" ".join(filter(None, self))) or "its run"


class Compared(NamedTuple):
    comparisons: list[QoeComparison]
    left_out: list[str]
    """A message for each thing that could not be compared."""


def compare_runs(runs: list[QoeRun], baseline: list[QoeRun], tolerance: float, against: str | None = None) -> Compared:
    """An app that the baseline has is gated against itself. Any other app is gated against every app.

    With `against`, every app is gated against that app of the baseline, and compared with no other.
    """
    if against is not None:
        baseline = [run for run in baseline if run["app"] == against]
    groups = defaultdict(list)
    for run in runs:
        groups[_setup_of(run), run["source"], run["flow"]].append(run)
    comparisons, left_out = [], []
    for group in groups.values():
        group_comparisons, group_left_out = _compare_group(group, baseline, tolerance)
        comparisons += group_comparisons
        left_out += group_left_out
    left_out += [f"only the baseline has {setup}" for setup in _unmeasured_setups(runs, baseline)]
    return Compared(comparisons, left_out)


def compare_with_app(runs: list[QoeRun], against: str) -> list[QoeComparison]:
    """The other apps beside one of those that were measured. That app is no baseline, so nothing is gated."""
    comparisons, _ = compare_runs([run for run in runs if run["app"] != against], runs, 0, against)
    return [comparison | {"gates": False} for comparison in comparisons if comparison["metric"]]


def on_shared_calls(
    runs: list[QoeRun], baseline: list[QoeRun]
) -> tuple[list[QoeRun], list[QoeRun], SharedMeetings | None]:
    """The runs and the baseline's runs that have a namesake on the other side, and their names unless all have one."""
    shared = share_meetings(map(_row_id, runs), map(_row_id, baseline), "call")
    if not shared["new"] and not shared["gone"]:
        return runs, baseline, None
    names = set(shared["compared"])
    return [run for run in runs if _row_id(run) in names], [run for run in baseline if _row_id(run) in names], shared


def changed_calls(runs: list[QoeRun], baseline: list[QoeRun]) -> SharedMeetings | None:
    """Among the calls whose means are compared. None if they are the same, or if none has a namesake."""
    now, before = set(), set()
    for run in runs:
        if alike := [_row_id(other) for other in baseline if other["app"] == run["app"] and _is_comparable(run, other)]:
            now.add(_row_id(run))
            before.update(alike)
    if now == before or not now & before:
        return None
    return share_meetings(now, before, "call")


def with_losses_on_shared_calls(
    comparisons: list[QoeComparison], runs: list[QoeRun], baseline: list[QoeRun], tolerance: float
) -> list[QoeComparison]:
    """Removing a bad call, or adding a good one, lifts a mean. So a pass gives way to a failure on the shared calls."""
    runs, baseline, _ = on_shared_calls(runs, baseline)
    losses = {}
    for on_shared in compare_runs(runs, baseline, tolerance).comparisons:
        if not on_shared["passed"] and on_shared["baseline_app"] == on_shared["app"]:
            losses[_subject_of(on_shared)] = on_shared
    kept = []
    for comparison in comparisons:
        if comparison["passed"]:
            kept.append(losses.pop(_subject_of(comparison), comparison))
        else:
            kept.append(comparison)
    return kept


def missing_apps(runs: list[QoeRun], baseline: list[QoeRun], comparisons: list[QoeComparison]) -> list[str]:
    """The baseline's apps that were not measured, and that no other app is gated against."""
    covered = {run["app"] for run in runs} | {row["baseline_app"] for row in comparisons if row["gates"]}
    return list(dict.fromkeys(run["app"] for run in baseline if run["app"] and run["app"] not in covered))


def _subject_of(comparison: QoeComparison) -> tuple[str | None, ...]:
    setup = comparison["app"], comparison["scenario"], comparison["conditions"]
    return *setup, comparison["baseline_app"], comparison["metric"]


def _row_id(run: QoeRun) -> str:
    return run["hashes"]["row_id"]


def _compare_group(
    runs: list[QoeRun], baseline: list[QoeRun], tolerance: float
) -> tuple[list[QoeComparison], list[str]]:
    """Compare runs that share a setup, a source and a flow."""
    setup = _setup_of(runs[0])
    baseline_by_app = defaultdict(list)
    for run in baseline:
        if _is_comparable(runs[0], run):
            baseline_by_app[run["app"]].append(run)
    comparisons, left_out = [], []
    for baseline_app, baseline_runs in baseline_by_app.items():
        gates = baseline_app == setup.app or setup.app not in baseline_by_app
        outcomes = []
        for metric in *get_contract(NETWORK_QOE).vocabulary("QoeMetric"), *_ALSO_GATED:
            value, baseline_value = _means(runs, baseline_runs, metric)
            if baseline_value is not None:
                outcomes.append((metric, value, baseline_value, limit_from(metric, baseline_value, tolerance)))
            elif value is not None and gates:
                left_out.append(f"the baseline has no `{metric}` for {setup._replace(app=baseline_app)}")
        # Lengths alone say nothing of quality, so they must not make a comparison pass.
        if outcomes:
            outcomes += compare_lengths(runs, baseline_runs, tolerance)
        for metric, value, baseline_value, limit in outcomes:
            comparison = QoeComparison(
                app=setup.app,
                scenario=setup.scenario,
                conditions=setup.conditions,
                baseline_app=baseline_app,
                metric=metric,
                value=finite(value),
                baseline=finite(baseline_value),
                limit=finite(limit.value),
                gates=gates,
                passed=limit.allows(value),
            )
            comparisons.append(comparison)
    if not any(comparison["gates"] for comparison in comparisons):
        comparisons.append(_failed_for_no_baseline(setup))
    return comparisons, left_out


def _failed_for_no_baseline(setup: _Setup) -> QoeComparison:
    return QoeComparison(
        app=setup.app,
        scenario=setup.scenario,
        conditions=setup.conditions,
        baseline_app=None,
        metric=None,
        value=None,
        baseline=None,
        gates=True,
        passed=False,
    )


def _setup_of(run: QoeRun) -> _Setup:
    return _Setup(run["app"], run["scenario"], run["conditions"])


def _is_comparable(run: QoeRun, baseline_run: QoeRun) -> bool:
    """A run whose conditions are unknown is compared with every run of its scenario."""
    return (
        run["scenario"] == baseline_run["scenario"]
        and run["source"] == baseline_run["source"]
        and run["flow"] == baseline_run["flow"]
        and run["conditions"] in (None, baseline_run["conditions"])
    )


def _unmeasured_setups(runs: list[QoeRun], baseline: list[QoeRun]) -> list[_Setup]:
    """The baseline's setups of a measured app, for which there is no run."""
    apps = {run["app"] for run in runs}
    measured = {_setup_of(run) for run in runs}
    unmeasured = []
    for setup in dict.fromkeys(map(_setup_of, baseline)):
        is_measured = setup in measured or setup._replace(conditions=None) in measured
        if setup.app in apps and not is_measured:
            unmeasured.append(setup)
    return unmeasured


def _means(runs: list[QoeRun], baseline: list[QoeRun], metric: str) -> tuple[float | None, float | None]:
    """The mean of the runs, and that of the baseline."""
    # A side that only sends has no inbound loss, for example. Any further call without a value may be the worst call.
    if runs[0]["source"] == "webrtc" and _share_without(runs, metric) > _share_without(baseline, metric):
        return None, _mean(baseline, metric)
    return _mean(runs, metric), _mean(baseline, metric)


def _share_without(runs: list[QoeRun], metric: str) -> float:
    return sum(value_of(run, metric) is None for run in runs) / len(runs)


def _mean(runs: list[QoeRun], metric: str) -> float | None:
    values = [value_of(run, metric) for run in runs]
    known = [value for value in values if value is not None]
    if not known:
        return None
    # A call without a value may be the worst call. Logs are exempt, as each holds only one kind of score.
    if len(known) < len(values) and runs[0]["source"] == "capture":
        return None
    # Lossless runs are left out of the mean, as lossless frames are within a run.
    finite = [value for value in known if value != math.inf]
    if not finite:
        return math.inf
    return fmean(finite)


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
