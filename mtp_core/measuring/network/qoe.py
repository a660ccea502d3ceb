"""`measure_qoe`: finding the calls and video logs in a folder, and giving them as a `vc_network_qoe.v1` document."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, files_of
from mtp_core.base.findings import Finding
from mtp_core.base.forking import refuse_after_fork
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice, listing, printable
from mtp_core.measuring.network.baseline import (
    changed_calls,
    compare_runs,
    compare_with_app,
    missing_apps,
    on_shared_calls,
    with_losses_on_shared_calls,
)
from mtp_core.measuring.network.measurements import CALLS
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.network.runs import (
    MeasuredRun,
    measure_capture,
    measure_video_log,
    measure_webrtc,
    sha256_of_texts,
)
from mtp_core.measuring.network.vcapurdue import TRAFFIC, RunName, name_of, role_of, runs_in
from mtp_core.measuring.network.video_logs import is_video_log
from mtp_core.measuring.network.webrtc.files import is_webrtc_stats
from mtp_core.results import gate_targets
from mtp_core.results.gates import conclude
from mtp_core.results.gating import Gating, prepare_gates
from mtp_core.results.kinds import QOE
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document
from mtp_models.dicts.result import ScoreGate
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract, QoeRecipe, QoeRun

_LOGS = ("ffmpeg", "libvmaf")

_VIDEO_LOG_SUFFIXES = (".log", ".json", ".txt")
_STATS_SUFFIXES = (*_VIDEO_LOG_SUFFIXES, ".jsonl", ".ndjson", ".gz", "")
_EMPTY_REPORT = "`JSON.stringify(report)` gives `{}`, so write `[...report.values()]`"


def measure_qoe(
    path: PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    flow: str | None = None,
    as_logged: bool = False,
    encoding: str | None = None,
    app: str | None = None,
    scenario: str | None = None,
    at_most: Mapping[str, float] | None = None,
    at_least: Mapping[str, float] | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    gate_systems: gate_targets.SystemNames = None,
    against: str | None = None,
    shared_meetings: bool = False,
    progress: Progress | None = None,
) -> NetworkQoeContract:
    """Measure the network and video quality of calls. Runs are read one at a time.

    Args:
        path: A dump of `webrtc-internals`, a log of `getStats()`, FFmpeg or libvmaf, a run's folder, or a tree of them.
        columns: For a column's usual name, its heading in these files.
        units: For `time`, `timestamp` or `latency`: `s`, `ms`, `us` or `ns`.
        flow: The packets that count: `all`, `udp` or `rtp`. By default all, but only RTP beside background traffic.
        as_logged: Count as a browser does: no outage, pause or frozen edge in the loss and the freezes, an idle
            sender as a fault, and both ends of a stream in the throughput.
        encoding: The encoding of files that are not Unicode.
        app: The app's name. By default, the folders' names give it.
        scenario: The network scenario. By default, the folders' names give it.
        at_most: For a metric, the highest value that every run may have, in the metric's unit.
        at_least: Likewise, the lowest.
        baseline: Anything that `path` may be, or an earlier result or its path. The runs are compared with each app.
        tolerance: How much worse still passes, as a share of the baseline's value.
        gate_systems: The name of the only app that is gated, or several names. By default, all are gated.
        against: The only app of the baseline that the runs are compared with. Without a baseline, one of the measured
            apps: the others are compared with it, and that gates nothing.
        shared_meetings: If the baseline has other calls, compare on those that both have, by their `row_id`.
        progress: Is called with the number of calls that are measured, and the number of all calls.
    """
    refuse_after_fork()
    root = Path(path)
    options = QoeOptions(columns=columns or {}, units=units or {}, flow=flow, as_logged=as_logged, encoding=encoding)
    if isinstance(baseline, str | os.PathLike) and holds_measurements(Path(baseline)):
        baseline = measure_qoe(baseline, columns=columns, units=units, flow=flow, encoding=encoding, progress=progress)
    gating = prepare_gates(
        QOE, at_most=at_most, at_least=at_least, baseline=baseline, tolerance=tolerance, shared_meetings=shared_meetings
    )
    baseline_runs = gating.baseline.value["runs"] if gating.baseline else None

    findings: list[Finding] = []
    measured = _measure_runs(root, options, app, scenario, findings, progress)
    result = cast(NetworkQoeContract, shipped_document(NETWORK_QOE))
    revision = sha256_of_texts(json.dumps(run.hashes, sort_keys=True) for run in measured)
    settings = {name: value for name, value in asdict(options).items() if value is not False and name != "encoding"}
    config_sha256 = sha256_of_texts([json.dumps([result["adapters"][0], settings], sort_keys=True)])
    runs = [run.to_dict(folder_of(root), f"sha256:{revision}", config_sha256) for run in measured]

    result["runs"] = runs
    result["comparisons"] = []
    gated = runs
    if gate_systems:
        result["gate_systems"] = gate_targets.gated_systems(_apps_of(runs), gate_systems)
        gated = [run for run in runs if run["app"] in result["gate_systems"]]
    if against is not None:
        check_choice("app", against, _apps_of(baseline_runs or runs))
    if baseline_runs is not None:
        findings += _compare(result, gated, baseline_runs, tolerance, against, root, shared_calls=shared_meetings)
        result["tolerance"] = tolerance
        if against is None and (missing := missing_apps(runs, baseline_runs, result["comparisons"])):
            findings.append(gate_targets.missing_systems_notice(missing))
    elif against is not None:
        result["comparisons"] = compare_with_app(runs, against)
    result["recipe"] = QoeRecipe(
        path=str(root), columns=dict(options.columns), units=dict(options.units), flow=flow, app=app, scenario=scenario
    )
    if as_logged:
        result["recipe"]["as_logged"] = True
    if encoding:
        result["recipe"]["encoding"] = encoding
    result["findings"] = [finding.to_dict() for finding in findings]
    conclude(CALLS, result, _limit_gates(gating, result, gated))
    return result


def _limit_gates(gating: Gating, result: NetworkQoeContract, gated: list[QoeRun]) -> list[ScoreGate]:
    """Each video log holds only one kind of score, so another run may supply the metric."""
    sources = {run["hashes"]["row_id"]: run["source"] for run in gated}
    gates = gating.limit_gates(list(CALLS.rows(result)), list(sources))
    measured = {gate["metric"] for gate in gates if gate["reason"] is None}
    return [
        gate
        for gate in gates
        if not (gate["reason"] and gate["metric"] in measured and sources[gate["system"]] in _LOGS)
    ]


def holds_measurements(baseline: Path) -> bool:
    """Whether a baseline is still to be measured, as opposed to an earlier result."""
    return baseline.is_dir() or (baseline.is_file() and (is_video_log(baseline) or is_webrtc_stats(baseline)))


def _apps_of(runs: list[QoeRun]) -> list[str]:
    apps = list(dict.fromkeys(run["app"] for run in runs if run["app"]))
    if not apps:
        raise UsageError("these runs name no app, so none can be chosen; give them one with `app`")
    return apps


def _compare(
    result: NetworkQoeContract,
    gated: list[QoeRun],
    baseline: list[QoeRun],
    tolerance: float,
    against: str | None,
    root: Path,
    *,
    shared_calls: bool,
) -> list[Finding]:
    """Give the result its comparisons with the baseline. Returns what the reader should know of them."""
    runs, notices = result["runs"], []
    gated_apps = {run["app"] for run in gated}
    if shared_calls:
        runs, baseline, shared = on_shared_calls(runs, baseline)
        if unshared := gated_apps - {run["app"] for run in runs}:
            raise UsageError(f"the baseline has none of the calls of {listing(sorted(map(str, unshared)))}")
        if shared:
            result["shared_meetings"] = shared
            notices.append(gate_targets.shared_meetings_notice(shared, "call"))
    result["comparisons"], left_out = compare_runs(runs, baseline, tolerance, against)
    if changed := changed_calls(runs, baseline):
        result["comparisons"] = with_losses_on_shared_calls(result["comparisons"], runs, baseline, tolerance)
        notices.append(gate_targets.other_calls_notice(changed))
    for comparison in result["comparisons"]:
        if comparison["app"] not in gated_apps:
            comparison["gates"] = False
    for reason in left_out:
        notices.append(Finding(rule="not-compared", path=str(root), message=f"{reason}, so it is not compared"))
    return notices


def _measure_runs(
    root: Path,
    options: QoeOptions,
    app: str | None,
    scenario: str | None,
    findings: list[Finding],
    progress: Progress | None,
) -> list[MeasuredRun]:
    captures, stats_files, logs = find_inputs(root, findings)
    call_count = len(captures) + len(stats_files)

    def run_name(folder: Path) -> RunName:
        name = name_of(folder.absolute())
        return replace(name, app=app or name.app, scenario=scenario or name.scenario)

    runs = []
    for folder, files_by_role in captures.items():
        runs.append(measure_capture(run_name(folder), files_by_role, options, findings))
        if progress:
            progress(len(runs), call_count)
    for capture_id, file in stats_files.items():
        runs.append(measure_webrtc(replace(run_name(file.parent), capture_id=capture_id), file, options, findings))
        if progress:
            progress(len(runs), call_count)
    for capture_id, log in logs.items():
        runs.append(measure_video_log(replace(run_name(log.parent), capture_id=capture_id), log, options))
    return runs


class Inputs(NamedTuple):
    captures: dict[Path, dict[str, list[Path]]]
    """The files of each captured call, by folder and role."""
    stats_files: dict[str, Path]
    """The files of WebRTC statistics, by their path below the root."""
    video_logs: dict[str, Path]


def find_inputs(root: Path, findings: list[Finding]) -> Inputs:
    """Files are known by their content. Warnings go into `findings`."""
    files = files_of(root)
    stats_files, video_logs, unknown = {}, {}, []
    for file in files:
        is_given = file == root
        if role_of(file) or not (is_given or file.suffix.lower() in _STATS_SUFFIXES):
            continue
        name = file.relative_to(folder_of(root)).as_posix()
        if (is_given or file.suffix in _VIDEO_LOG_SUFFIXES) and is_video_log(file):
            video_logs[name] = file
        elif is_webrtc_stats(file):
            stats_files[name] = file
        else:
            unknown.append(file)
    inputs = Inputs(runs_in(files), stats_files, video_logs)
    if not any(inputs):
        raise UsageError(_nothing_found(root, unknown))
    # The log of a call that failed at once may be empty, and must not drop out unseen.
    stats_suffixes = {file.suffix for file in stats_files.values()}
    for file in unknown:
        if file.suffix in stats_suffixes and b'"elizaos.vc_network_qoe' not in _opening(file):
            message = "the file holds no WebRTC statistics, so it is not measured"
            findings.append(Finding(rule="incomplete-stats", path=str(file), message=message))
    return inputs


def folder_of(root: Path) -> Path:
    """The folder from which a result names its files."""
    if root.is_dir():
        return root
    return root.parent


def _nothing_found(root: Path, unknown: list[Path]) -> str:
    message = (
        f"{printable(str(root))} must be or hold a dump of `webrtc-internals`, a log of `getStats()`, FFmpeg or "
        f"libvmaf, or a run with files like `{TRAFFIC[0]}.csv` and `qoe.csv`"
    )
    if any(_opening(file).count(b"{}") > 1 for file in unknown):
        return f"{message}; {_EMPTY_REPORT}"
    return message


def _opening(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4_096)
