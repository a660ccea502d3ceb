"""Measuring one run: a captured call, a file of WebRTC statistics, or a log of video quality."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

from mtp_core.base.files import file_digest
from mtp_core.base.findings import Finding, refusal
from mtp_core.base.options import same_caller
from mtp_core.base.wording import printable
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.network.packets import measure_direction
from mtp_core.measuring.network.vcapurdue import BUFFER_LOGS, TRAFFIC, VIDEO, RunName
from mtp_core.measuring.network.video import VideoBlock, measure_video, packet_span_s
from mtp_core.measuring.network.video_logs import measure_log
from mtp_core.measuring.network.webrtc.call import measure_call
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.shipped import NETWORK_QOE
from mtp_models.dicts.vc_network_qoe import QoeDirection, QoeOutage, QoeRun, QoeStream, RunSource


class FileHashes(TypedDict):
    """The part of `QoeHashes` that one run's files decide."""

    row_id: str
    traffic_csv_sha256: str | None
    qoe_csv_sha256: str | None
    buffer_log_sha256: str | None
    webrtc_stats_sha256: NotRequired[str]


@dataclass(frozen=True, kw_only=True)
class MeasuredRun:
    """A `QoeRun`, but for the two hashes that all runs of a result share."""

    name: RunName
    source: RunSource
    flow: str | None
    block: VideoBlock
    outbound: QoeDirection
    inbound: QoeDirection
    hashes: FileHashes
    files: dict[Path, str]
    """The SHA-256 of each file that was read."""
    streams: list[QoeStream] | None = None
    outages: list[QoeOutage] | None = None

    def to_dict(self, folder: Path, source_revision: str, adapter_config_sha256: str) -> QoeRun:
        """Files are named by their paths below `folder`."""
        run = QoeRun(
            app=self.name.app,
            scenario=self.name.scenario,
            conditions=self.name.conditions,
            capture_id=self.name.capture_id,
            source=self.source,
            flow=self.flow,
            metrics=self.block.metrics,
            counts=self.block.counts,
            missing=self.block.missing,
            quality=self.block.quality,
            outbound=self.outbound,
            inbound=self.inbound,
            hashes={**self.hashes, "source_revision": source_revision, "adapter_config_sha256": adapter_config_sha256},
            files={path.relative_to(folder).as_posix(): digest for path, digest in self.files.items()},
        )
        if self.block.video:
            run["video"] = self.block.video
        if self.streams is not None:
            run["streams"] = self.streams
        if self.outages is not None:
            run["outages"] = self.outages
        return run


def measure_capture(
    name: RunName, files_by_role: dict[str, list[Path]], options: QoeOptions, findings: list[Finding]
) -> MeasuredRun:
    """Measure a call's packets and video. Warnings go into `findings`."""
    files = _one_file_per_role(files_by_role)
    flow = options.flow or _default_flow(name)

    def measure(direction: str) -> tuple[QoeDirection, list[Finding]]:
        before = files.get(f"{direction}_traffic_buffer_in")
        after = files.get(f"{direction}_traffic_buffer_out")
        warnings: list[Finding] = []
        return measure_direction(before, after, options, flow, warnings), warnings

    # Hashing and matching each keep only one core busy.
    with ThreadPoolExecutor(3, initializer=same_caller()) as threads:
        digests = threads.submit(_file_digests, files)
        (outbound, outbound_warnings), (inbound, inbound_warnings) = threads.map(measure, ["outbound", "inbound"])
    findings += outbound_warnings + inbound_warnings
    block = measure_video(files.get(VIDEO), options, findings, packet_span_s(outbound, inbound))
    _pool_directions(block, {"outbound": outbound, "inbound": inbound})
    return MeasuredRun(
        name=name,
        source="capture",
        flow=flow,
        block=block,
        outbound=outbound,
        inbound=inbound,
        hashes=_file_hashes(name, digests.result()),
        files={files[role]: digest for role, digest in digests.result().items()},
    )


def measure_webrtc(name: RunName, path: Path, options: QoeOptions, findings: list[Finding]) -> MeasuredRun:
    """Measure a dump of `webrtc-internals` or a log of `getStats()`. Warnings go into `findings`."""
    call = measure_call(path, options, findings)
    _set_others_missing(call.block, "WebRTC statistics do not hold it")
    digest = file_digest(path)
    return MeasuredRun(
        name=name,
        source="webrtc",
        flow=None,
        block=call.block,
        outbound=call.outbound,
        inbound=call.inbound,
        hashes={**_file_hashes(name, {}), "webrtc_stats_sha256": digest},
        files={path: digest},
        streams=call.streams,
        outages=call.outages,
    )


def measure_video_log(name: RunName, log: Path, options: QoeOptions) -> MeasuredRun:
    source, block = measure_log(log, options.encoding)
    _set_others_missing(block, "this log does not hold it")
    digest = file_digest(log)
    return MeasuredRun(
        name=name,
        source=source,
        flow=None,
        block=block,
        outbound=measure_direction(None, None, options, "all", []),
        inbound=measure_direction(None, None, options, "all", []),
        hashes=_file_hashes(name, {VIDEO: digest}),
        files={log: digest},
    )


def _set_others_missing(block: MetricBlock, reason: str) -> None:
    """Every run has each of the adapter's metrics, if only as null."""
    for metric in get_contract(NETWORK_QOE).vocabulary("QoeMetric"):
        if metric not in block.metrics:
            block.set_missing(metric, reason)


def _one_file_per_role(files_by_role: dict[str, list[Path]]) -> dict[str, Path]:
    for paths in files_by_role.values():
        if len(paths) > 1:
            raise refusal(str(paths[1]), "damaged", f"{printable(paths[0].name)} is the same table; keep one")
    return {role: paths[0] for role, paths in files_by_role.items()}


def _default_flow(name: RunName) -> str:
    """Background traffic must not count as the call's."""
    if name.scenario and "background" in name.scenario:
        return "rtp"
    return "all"


def _pool_directions(block: MetricBlock, directions: dict[str, QoeDirection]) -> None:
    """Set the whole call's throughput, loss and duration. Each needs a value in both directions."""
    if reason := _reason_if_missing("throughput_kbps", directions):
        block.set_missing("throughput_kbps", reason)
    else:
        throughput = sum(direction["metrics"]["throughput_kbps"] or 0.0 for direction in directions.values())
        block.set("throughput_kbps", throughput, "")
    if reason := _reason_if_missing("packet_loss_rate", directions):
        block.set_missing("packet_loss_rate", reason)
    else:
        lost = sum(direction["counts"]["rtp_lost"] for direction in directions.values())
        offered = sum(direction["counts"]["rtp_offered"] for direction in directions.values())
        block.set_ratio("packet_loss_rate", lost, offered, "")
    if reason := _reason_if_missing("call_duration_s", directions):
        block.set_missing("call_duration_s", reason)
    else:
        durations = [direction["metrics"]["call_duration_s"] or 0.0 for direction in directions.values()]
        block.set("call_duration_s", min(durations), "")


def _reason_if_missing(metric: str, directions: dict[str, QoeDirection]) -> str | None:
    for name, direction in directions.items():
        if metric in direction["missing"]:
            return f"{name}: {direction['missing'][metric]}"
    return None


def _file_hashes(name: RunName, digests: dict[str, str]) -> FileHashes:
    """`digests` holds each file's, by its role."""

    def combined(roles: list[str]) -> str | None:
        present = [digests[role] for role in roles if role in digests]
        if not present:
            return None
        return sha256_of_texts(present)

    return FileHashes(
        row_id="/".join(filter(None, (name.app, name.scenario, name.capture_id))),
        traffic_csv_sha256=combined(TRAFFIC),
        qoe_csv_sha256=digests.get(VIDEO),
        buffer_log_sha256=combined(BUFFER_LOGS),
    )


def _file_digests(files: dict[str, Path]) -> dict[str, str]:
    # This thread waits for the GIL after each chunk, so the small chunks of `hashlib.file_digest` are slow.
    buffer = memoryview(bytearray(4 * 2**20))
    digests = {}
    for role, path in files.items():
        digest = hashlib.sha256()
        with path.open("rb", buffering=0) as file:
            while size := file.readinto(buffer):
                digest.update(buffer[:size])
        digests[role] = digest.hexdigest()
    return digests


def sha256_of_texts(texts: Iterable[str]) -> str:
    return hashlib.sha256("".join(texts).encode()).hexdigest()
