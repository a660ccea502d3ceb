"""Video quality of a call, from a row for each captured frame, and the video's place on the packets' clock."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.reading import read_table
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_core.metrics.assignment import Array
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.vc_network_qoe import QoeDirection, QoeFreeze, QoeVideo, QualitySeries, SeriesAxis

LOSSLESS = "every frame is identical to its source"

_SCORES = {"ssim": "ssim_score", "psnr_db": "psnr_score", "vif": "vif_score", "vmaf": "vmaf_score"}
# WebRTC's definition of a freeze: a gap of at least 3 times the mean of the last 30 gaps, and 150 ms more than it.
_GAPS_AVERAGED = 30
_FREEZE_FACTOR = 3
_FREEZE_MARGIN_US = 150_000
_SHORTEST_GAP_US = 1_000
_SHORTEST_LATENCY_MS = 5
_MOST_POINTS = 300
_TOO_FEW_FRAMES = "it needs three frames, each with a `timestamp`"

# `time_received` has no fixed unit. These are milliseconds, seconds, microseconds and nanoseconds, in seconds.
_UNITS_S = (1e-3, 1, 1e-6, 1e-9)
_MOST_DRIFT = 0.5


@dataclass
class VideoBlock(MetricBlock):
    quality: QualitySeries | None = None
    video: QoeVideo | None = None


def quality_series(
    axis: SeriesAxis, positions: Array, scores: Mapping[str, Array], latencies_ms: Array | None = None
) -> QualitySeries | None:
    """The mean scores in equal bins. A bin with no frame is left out, and a bin with no finite score is null."""
    if not len(positions):
        return None
    offsets = positions - positions[0]
    bin_width = float(offsets[-1]) / (_MOST_POINTS - 1) or 1
    _, first_frames, bins = np.unique(offsets // bin_width, return_index=True, return_inverse=True)
    means = {name: _bin_means(bins, values) for name, values in scores.items() if np.isfinite(values).any()}
    series = QualitySeries(axis=axis, at=offsets[first_frames].round(3).tolist(), scores=means)
    if latencies_ms is not None:
        peaks = np.fmax.reduceat(latencies_ms, first_frames).tolist()
        series["peak_latency_ms"] = [round(peak, 3) if np.isfinite(peak) else None for peak in peaks]
    return series


def _bin_means(bins: Array, values: Array) -> list[float | None]:
    is_finite = np.isfinite(values)
    sums = np.bincount(bins, np.where(is_finite, values, 0)).tolist()
    counts = np.bincount(bins, is_finite).tolist()
    return [round(total / count, 6) if count else None for total, count in zip(sums, counts, strict=True)]


def measure_video(
    path: Path | None, options: QoeOptions, findings: list[Finding], packet_span_s: tuple[float, float] | None = None
) -> VideoBlock:
    """Latency, picture quality and freezes. Warnings go into `findings`."""
    if path is None:
        return _unmeasured("there is no qoe.csv")
    table = read_table(path, "VideoRow", options.columns, encoding=options.encoding, needs_whole_rows=True)
    if "qr_code_data" not in table.headings:
        return _unmeasured("no `qr_code_data` tells a new frame from a repeated one")
    findings += table.findings
    is_blank = pl.all_horizontal(pl.exclude("line", "time_received").is_null())
    rows = table.frame.filter(~is_blank | is_blank.all()).with_columns(
        (pl.col("timestamp") * options.microseconds_in("timestamp")).round().cast(pl.Int64, strict=False)
    )
    if not rows["timestamp"].has_nulls():
        rows = rows.sort("timestamp", "line")
    frames = rows.drop_nulls("qr_code_data").unique("qr_code_data", keep="first", maintain_order=True)
    block = VideoBlock()
    block.counts = {
        "video_rows": rows.height,
        "distinct_frames": frames.height,
        "unreadable_rows": rows["qr_code_data"].null_count(),
        "infinite_psnr_frames": int(frames["psnr_score"].is_infinite().sum()),
    }
    latencies_ms = frames["latency"] * options.microseconds_in("latency") / 1000
    _set_latency(block, latencies_ms)
    block.quality = _quality_of(
        frames, latencies_ms.to_numpy() if block.metrics["one_way_latency_ms"] is not None else None
    )
    _set_scores(block, frames)
    for column in _SCORES.values():
        scored = frames[column].count()
        if 0 < scored < frames.height / 2:
            message = f"only {scored} of {frames.height} distinct frames have a `{column}`"
            findings.append(Finding(rule="few-scores", path=str(path), message=message))
    edge_us = _set_freezes(block, frames["timestamp"], rows["timestamp"][-1], as_logged=options.as_logged)
    if edge_us and options.as_logged:
        message = f"the call starts or ends frozen, for {edge_us / 1e6:g} s, which `rebuffer_ratio` does not count"
        findings.append(Finding(rule="frozen-edge", path=str(path), message=message))
    if block.video:
        block.video["start_s"] = first_frame_s(frames, rows["timestamp"][0], packet_span_s)
    return block


def _unmeasured(reason: str) -> VideoBlock:
    block = VideoBlock()
    for name in "one_way_latency_ms", *_SCORES, "rebuffer_ratio", "edge_freeze_ratio", "video_duration_s":
        block.set_missing(name, reason)
    return block


def _quality_of(frames: pl.DataFrame, latencies_ms: Array | None) -> QualitySeries | None:
    scores = {name: frames[column].to_numpy() for name, column in _SCORES.items()}
    if frames["timestamp"].has_nulls():
        return quality_series("frame", np.arange(frames.height), scores, latencies_ms)
    return quality_series("second", frames["timestamp"].to_numpy() / 1e6, scores, latencies_ms)


def _set_latency(block: MetricBlock, latencies_ms: pl.Series) -> None:
    reason = "no frame has a `latency`"
    if latencies_ms.sum() < 0:
        latencies_ms = latencies_ms.clear()
        reason = "frames arrive before they are sent; are the two clocks in step?"
    elif latencies_ms.sum() < latencies_ms.count() * _SHORTEST_LATENCY_MS:
        latencies_ms = latencies_ms.clear()
        reason = (
            f"no video arrives in under 5 ms; {option('units', {'latency': 's'}, flag='--unit')} gives another unit"
        )
    block.set_mean("one_way_latency_ms", latencies_ms, reason, percentiles=(50, 95, 99))


def _set_scores(block: MetricBlock, frames: pl.DataFrame) -> None:
    for name, column in _SCORES.items():
        reason = f"no frame has a `{column}`"
        if name == "psnr_db" and block.counts["infinite_psnr_frames"]:
            reason = LOSSLESS
        block.set_mean(name, frames[column].filter(frames[column].is_finite()), reason, percentiles=(5, 50))


def _set_freezes(block: VideoBlock, times: pl.Series, end: int | None, *, as_logged: bool) -> int:
    """Set the duration and both freeze ratios, and return the microseconds that the call was frozen at its edges.

    WebRTC's definition misses two freezes: the first gap, which has no earlier gap to be compared with, and the time
    from the last new frame to `end`. Those are the edges, and each is compared with the gaps beside it.
    """
    gaps = times.diff().drop_nulls()
    is_freeze = _is_freeze(gaps, gaps.rolling_mean(_GAPS_AVERAGED, min_samples=1).shift(1))
    freezes = gaps.filter(is_freeze)
    block.counts["freezes"] = len(freezes)
    duration = int(gaps.sum())
    if len(gaps) < 2 or times.has_nulls() or end is None:
        reason = _TOO_FEW_FRAMES
    elif duration < len(gaps) * _SHORTEST_GAP_US:
        unit = option("units", {"timestamp": "s"}, flag="--unit")
        reason = f"that is over 1,000 frames a second; {unit} gives another unit"
    else:
        tail = end - times[-1]
        usual_gaps = pl.Series([gaps[1:].head(_GAPS_AVERAGED).mean(), gaps.tail(_GAPS_AVERAGED).mean()])
        edges = pl.Series([gaps[0], tail])
        is_frozen_edge = _is_freeze(edges, usual_gaps)
        edge_us = int(edges.filter(is_frozen_edge).sum())
        block.video = _video_in_time([*times, end], [is_frozen_edge[0], *is_freeze[1:], is_frozen_edge[1]])
        frozen_us, watched_us = int(freezes.sum()), duration
        if not as_logged:
            frozen_us += edge_us
            watched_us += tail if is_frozen_edge[1] else 0
            block.counts["freezes"] += int(is_frozen_edge.sum())
        block.set_ratio("rebuffer_ratio", frozen_us, watched_us, _TOO_FEW_FRAMES)
        block.set_ratio("edge_freeze_ratio", edge_us, duration + tail, _TOO_FEW_FRAMES)
        block.set("video_duration_s", duration / 1e6, "")
        return edge_us
    for name in "rebuffer_ratio", "edge_freeze_ratio", "video_duration_s":
        block.set_missing(name, reason)
    return 0


def _is_freeze(gaps: pl.Series, usual_gaps: pl.Series) -> pl.Series:
    return (gaps >= _FREEZE_FACTOR * usual_gaps) & (gaps >= usual_gaps + _FREEZE_MARGIN_US)


def _video_in_time(times: list[int], is_freeze: list[bool]) -> QoeVideo:
    """`is_freeze` has an item for the gap between each two times."""
    freezes = [
        QoeFreeze(start_s=(start - times[0]) / 1e6, end_s=(end - times[0]) / 1e6)
        for start, end in compress(pairwise(times), is_freeze)
    ]
    return QoeVideo(start_s=None, duration_s=(times[-1] - times[0]) / 1e6, freezes=freezes)


def packet_span_s(*directions: QoeDirection) -> tuple[float, float] | None:
    """From the first packet to the end of the last one's second, on the packets' clock."""
    spans = [(row["start_s"], row["start_s"] + len(row["series"])) for row in directions if "start_s" in row]
    if not spans:
        return None
    return min(start for start, _ in spans), max(end for _, end in spans)


def first_frame_s(frames: pl.DataFrame, first_row_us: int, packets: tuple[float, float] | None) -> float | None:
    """When the first frame came, on the packets' clock. None if no column of times puts the video among the packets.

    `time_received` is tried first. A `timestamp` that starts near 0 counts from the start of the screen recording, and
    says nothing of when that was.
    """
    if packets is None:
        return None
    captured = frames["timestamp"] / SECOND
    elapsed = captured - captured[0]
    starts = _starts_by_time_received(frames["time_received"], elapsed)
    if first_row_us >= SECOND:
        starts.append(captured[0])
    for start in starts:
        if start < packets[1] and start + elapsed[-1] > packets[0]:
            return round(float(start), 6)
    return None


def _starts_by_time_received(written: pl.Series, elapsed: pl.Series) -> list[float]:
    """The start of the video, in each unit in which the column runs about as fast as `timestamp`."""
    received = written.str.strip_chars().cast(pl.Float64, strict=False)
    is_known = received.is_finite().fill_null(False)
    received, elapsed = received.filter(is_known), elapsed.filter(is_known)
    if len(received) < 2:
        return []
    duration = elapsed[-1] - elapsed[0]
    starts = []
    for unit in _UNITS_S:
        if abs((received[-1] - received[0]) * unit - duration) < _MOST_DRIFT * duration:
            offsets = (received * unit - elapsed).sort()
            starts.append(offsets[len(offsets) // 2])
    return starts
