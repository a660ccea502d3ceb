"""`measure_qoe`: calls and video logs, as a `vc_network_qoe.v1` document."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, visible_files
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.wording import printable
from mtp_core.measuring.block import Block
from mtp_core.measuring.network.baseline import compare_runs
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.network.packets import measure_direction
from mtp_core.measuring.network.vcapurdue import BUFFER_LOGS, TRAFFIC, VIDEO, RunName, name_of, role_of, runs_in
from mtp_core.measuring.network.video import measure_video
from mtp_core.measuring.network.video_logs import is_video_log, measure_log
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.shipped import NETWORK_QOE, shipped_document
from mtp_core.validation.validator import valid_value

_DIRECTIONS = ("outbound", "inbound")


def measure_qoe(
    path: PathLike,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    flow: str | None = None,
    app: str | None = None,
    scenario: str | None = None,
    baseline: Any = None,
    tolerance: float = 0,
    progress: Callable[[int, int], None] | None = None,
) -> JsonObject:
    """Measure one run, a tree of runs, or logs of FFmpeg and libvmaf. Runs are read one at a time.

    Args:
        columns: For a column's usual name, its heading in these files.
        units: For `time`, `timestamp` or `latency`: `s`, `ms`, `us` or `ns`.
        flow: The packets that count: `all`, `udp` or `rtp`. By default all, but only RTP beside background traffic.
        app, scenario: In place of what the folders' names say.
        baseline: A tree of runs, or an earlier result or its path. Each app of it is compared with.
        tolerance: How much worse still passes, as a share of the baseline's value.
    """
    root, options = Path(path), QoeOptions(columns=columns or {}, units=units or {}, flow=flow)
    if not 0 <= tolerance <= 1:
        raise UsageError(f"the tolerance is a share from 0 to 1, not {tolerance:g}")
    if isinstance(baseline, str | os.PathLike) and holds_measurements(Path(baseline)):
        baseline = measure_qoe(baseline, columns=columns, units=units, flow=flow, progress=progress)
    earlier = None if baseline is None else valid_value(baseline, NETWORK_QOE).get("runs", [])
    files = list(visible_files(root)) if root.is_dir() else [root]
    logs = [
        file
        for file in files
        if not role_of(file) and (file == root or file.suffix in (".log", ".json", ".txt")) and is_video_log(file)
    ]
    if not (captures := runs_in(files)) and not logs:
        wanted = f"a run, with files like `{TRAFFIC[0]}.csv` and `qoe.csv`, or a log of FFmpeg or libvmaf"
        raise UsageError(f"{printable(str(root))} must be or hold {wanted}")
    given = {key: value for key, value in (("app", app), ("scenario", scenario)) if value}
    findings: list[Notice] = []
    runs = []
    for folder, roles in captures.items():
        runs.append(_capture(replace(name_of(folder.absolute()), **given), roles, options, findings))
        if progress:
            progress(len(runs), len(captures))
    for log in logs:
        name = replace(
            name_of(log.absolute().parent),
            capture_id=log.name if log == root else log.relative_to(root).as_posix(),
            **given,
        )
        source, block = measure_log(log)
        directions = {direction: measure_direction(None, None, options, "all", findings) for direction in _DIRECTIONS}
        runs.append(_run(name, source, None, block, directions, _file_digests({VIDEO: log})))
    document = shipped_document(NETWORK_QOE)
    shared = {
        "source_revision": f"sha256:{_digest(json.dumps(run['hashes'], sort_keys=True) for run in runs)}",
        "adapter_config_sha256": _digest([json.dumps([document["adapters"][0], asdict(options)], sort_keys=True)]),
    }
    comparisons, left_out = ([], []) if earlier is None else compare_runs(runs, earlier, tolerance)
    findings += [
        Notice(rule="not-compared", path=str(root), message=f"{own}, so it is not compared") for own in left_out
    ]
    return document | {
        "runs": [run | {"hashes": run["hashes"] | shared} for run in runs],
        "comparisons": comparisons,
        "passed": all(own["passed"] for own in comparisons if own["gates"]),
        "findings": [finding.to_dict() for finding in findings],
    }


def holds_measurements(baseline: Path) -> bool:
    """As opposed to an earlier result."""
    return baseline.is_dir() or (baseline.is_file() and is_video_log(baseline))


def _capture(name: RunName, roles: dict[str, list[Path]], options: QoeOptions, findings: list[Notice]) -> JsonObject:
    if twice := next((own for own in roles.values() if len(own) > 1), None):
        raise refusal(str(twice[1]), "damaged", f"{printable(twice[0].name)} is the same table; keep one")
    files = {role: own[0] for role, own in roles.items()}
    flow = options.flow or ("rtp" if "background" in (name.scenario or "") else "all")

    def measure(direction: str) -> tuple[JsonObject, list[Notice]]:
        before, after = (files.get(f"{direction}_traffic_buffer_{side}") for side in ("in", "out"))
        return measure_direction(before, after, options, flow, own := list[Notice]()), own

    # Hashing and joining each keep only one core busy.
    with ThreadPoolExecutor(3) as threads:
        digests = threads.submit(_file_digests, files)
        measured = list(threads.map(measure, _DIRECTIONS))
    directions = {direction: block for direction, (block, _) in zip(_DIRECTIONS, measured, strict=True)}
    findings += [finding for _, own in measured for finding in own]
    block = measure_video(files.get(VIDEO), options, findings)
    for metric in "throughput_kbps", "packet_loss_rate":
        lack = next(
            (f"{key}: {own['missing'][metric]}" for key, own in directions.items() if metric in own["missing"]), ""
        )
        if metric == "throughput_kbps":
            block.set(metric, None if lack else sum(own["metrics"][metric] for own in directions.values()), lack)
        else:
            lost, offered = (
                sum(own["counts"][count] for own in directions.values()) for count in ("rtp_lost", "rtp_offered")
            )
            block.share(metric, lost, 0 if lack else offered, lack)
    return _run(name, "capture", flow, block, directions, digests.result())


def _run(
    name: RunName, source: str, flow: str | None, block: Block, directions: JsonObject, digests: dict[str, str]
) -> JsonObject:
    for metric in get_contract(NETWORK_QOE).vocabulary("QoeMetric"):
        if metric not in block.metrics:
            block.set(metric, None, "this log does not hold it")

    def together(roles: list[str]) -> str | None:
        return _digest(digests[role] for role in roles if role in digests) if digests.keys() & set(roles) else None

    hashes = {
        "row_id": "/".join(filter(None, (name.app, name.scenario, name.capture_id))),
        "traffic_csv_sha256": together(TRAFFIC),
        "qoe_csv_sha256": digests.get(VIDEO),
        "buffer_log_sha256": together(BUFFER_LOGS),
    }
    return asdict(name) | {"source": source, "flow": flow} | block.to_dict() | directions | {"hashes": hashes}


def _file_digests(files: dict[str, Path]) -> dict[str, str]:
    # Between two pieces this thread must wait for the interpreter, so `hashlib.file_digest`'s small ones are slow.
    digests, buffer = {}, memoryview(bytearray(4 * 2**20))
    for role, path in files.items():
        digest = hashlib.sha256()
        with path.open("rb", buffering=0) as file:
            while size := file.readinto(buffer):
                digest.update(buffer[:size])
        digests[role] = digest.hexdigest()
    return digests


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("".join(texts).encode()).hexdigest()
