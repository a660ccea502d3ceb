"""`measure_qoe`: calls and video logs, as a `vc_network_qoe.v1` document."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, visible_files
from mtp_core.base.notices import Notice
from mtp_core.base.progress import Progress
from mtp_core.base.wording import printable
from mtp_core.measuring.network.baseline import compare_runs
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.network.runs import MeasuredRun, measure_capture, measure_video_log, sha256_of_texts
from mtp_core.measuring.network.vcapurdue import TRAFFIC, RunName, name_of, role_of, runs_in
from mtp_core.measuring.network.video_logs import is_video_log
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract, QoeComparison

_LOG_SUFFIXES = (".log", ".json", ".txt")


def measure_qoe(
    path: PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    flow: str | None = None,
    app: str | None = None,
    scenario: str | None = None,
    baseline: DocumentSource | None = None,
    tolerance: float = 0,
    progress: Progress | None = None,
) -> NetworkQoeContract:
    """Measure the network and video quality of calls. Runs are read one at a time.

    Args:
        path: A run's folder, a tree of runs, or a log of FFmpeg or libvmaf.
        columns: For a column's usual name, its heading in these files.
        units: For `time`, `timestamp` or `latency`: `s`, `ms`, `us` or `ns`.
        flow: The packets that count: `all`, `udp` or `rtp`. By default all, but only RTP beside background traffic.
        app: The app's name. By default, the folders' names give it.
        scenario: The network scenario. By default, the folders' names give it.
        baseline: A tree of runs, a log, or an earlier result or its path. The runs are compared with each app in it.
        tolerance: How much worse still passes, as a share of the baseline's value.
        progress: Is called with the number of calls that are measured, and the number of all calls.
    """
    root = Path(path)
    options = QoeOptions(columns=columns or {}, units=units or {}, flow=flow)
    if not 0 <= tolerance <= 1:
        raise UsageError(f"the tolerance is a share from 0 to 1, not {tolerance:g}")
    if isinstance(baseline, str | os.PathLike) and holds_measurements(Path(baseline)):
        baseline = measure_qoe(baseline, columns=columns, units=units, flow=flow, progress=progress)
    baseline_runs = None
    if baseline is not None:
        baseline_runs = valid_value(baseline, NETWORK_QOE).get("runs", [])

    findings: list[Notice] = []
    measured = _measure_runs(root, options, app, scenario, findings, progress)
    result = cast(NetworkQoeContract, shipped_document(NETWORK_QOE))
    revision = sha256_of_texts(json.dumps(run.hashes, sort_keys=True) for run in measured)
    config_sha256 = sha256_of_texts([json.dumps([result["adapters"][0], asdict(options)], sort_keys=True)])
    runs = [run.to_dict(f"sha256:{revision}", config_sha256) for run in measured]

    comparisons: list[QoeComparison] = []
    if baseline_runs is not None:
        comparisons, left_out = compare_runs(runs, baseline_runs, tolerance)
        for reason in left_out:
            findings.append(Notice(rule="not-compared", path=str(root), message=f"{reason}, so it is not compared"))
    result["runs"] = runs
    result["comparisons"] = comparisons
    result["passed"] = all(comparison["passed"] for comparison in comparisons if comparison["gates"])
    result["findings"] = [finding.to_dict() for finding in findings]
    return result


def holds_measurements(baseline: Path) -> bool:
    """Whether a baseline is still to be measured, as opposed to an earlier result."""
    return baseline.is_dir() or (baseline.is_file() and is_video_log(baseline))


def _measure_runs(
    root: Path,
    options: QoeOptions,
    app: str | None,
    scenario: str | None,
    findings: list[Notice],
    progress: Progress | None,
) -> list[MeasuredRun]:
    captures, logs = _find_inputs(root)

    def run_name(folder: Path) -> RunName:
        name = name_of(folder.absolute())
        return replace(name, app=app or name.app, scenario=scenario or name.scenario)

    runs = []
    for folder, files_by_role in captures.items():
        runs.append(measure_capture(run_name(folder), files_by_role, options, findings))
        if progress:
            progress(len(runs), len(captures))
    for capture_id, log in logs.items():
        runs.append(measure_video_log(replace(run_name(log.parent), capture_id=capture_id), log, options))
    return runs


def _find_inputs(root: Path) -> tuple[dict[Path, dict[str, list[Path]]], dict[str, Path]]:
    """The files of each captured call, by folder and role; and the video logs, by their path below the root."""
    if root.is_dir():
        files = list(visible_files(root))
        candidates = {file.relative_to(root).as_posix(): file for file in files if file.suffix in _LOG_SUFFIXES}
    else:
        files = [root]
        candidates = {root.name: root}
    logs = {name: file for name, file in candidates.items() if not role_of(file) and is_video_log(file)}
    captures = runs_in(files)
    if not captures and not logs:
        wanted = f"a run, with files like `{TRAFFIC[0]}.csv` and `qoe.csv`, or a log of FFmpeg or libvmaf"
        raise UsageError(f"{printable(str(root))} must be or hold {wanted}")
    return captures, logs
