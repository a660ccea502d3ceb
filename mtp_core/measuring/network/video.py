"""Video quality of a call, from a row for each captured frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.measuring.block import Block
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.reading import read_table
from mtp_core.metrics.assignment import Array

LOSSLESS = "every frame is identical to its source"

_SCORES = {"ssim": "ssim_score", "psnr_db": "psnr_score", "vif": "vif_score", "vmaf": "vmaf_score"}
# WebRTC's definition of a freeze.
_GAPS_AVERAGED, _FREEZE_FACTOR, _FREEZE_MARGIN_US = 30, 3, 150_000
_SHORTEST_GAP_US = 1_000
_MOST_POINTS = 300


@dataclass
class VideoBlock(Block):
    quality: JsonObject | None = None


def over_time(axis: str, places: Array, scores: Mapping[str, Array]) -> JsonObject | None:
    """The contract's `QualitySeries`. A stretch with no frame is left out, and one with no finite score is null."""
    if not len(places):
        return None
    step = float(places[-1] - places[0]) / (_MOST_POINTS - 1) or 1
    _, firsts, stretch = np.unique((places - places[0]) // step, return_index=True, return_inverse=True)
    means = {}
    for name, own in scores.items():
        if (is_known := np.isfinite(own)).any():
            sums, counts = (
                np.bincount(stretch, weights).tolist() for weights in (np.where(is_known, own, 0), is_known)
            )
            means[name] = [
                round(total / count, 6) if count else None for total, count in zip(sums, counts, strict=True)
            ]
    return {"axis": axis, "at": (places[firsts] - places[0]).round(3).tolist(), "scores": means}


def measure_video(path: Path | None, options: QoeOptions, findings: list[Notice]) -> VideoBlock:
    block = VideoBlock()
    table = read_table(path, "VideoRow", options.columns) if path else None
    if table is None or "qr_code_data" not in table.headings:
        for name in ("one_way_latency_ms", *_SCORES, "rebuffer_ratio", "edge_freeze_ratio"):
            block.set(
                name,
                None,
                "no `qr_code_data` tells a new frame from a repeated one" if table else "there is no qoe.csv",
            )
        return block
    findings += table.findings
    rows = table.frame.with_columns(
        (pl.col("timestamp") * options.microseconds_in("timestamp")).round().cast(pl.Int64, strict=False)
    )
    rows = rows if rows["timestamp"].has_nulls() else rows.sort("timestamp", "line")
    frames = rows.drop_nulls("qr_code_data").unique("qr_code_data", keep="first", maintain_order=True)
    infinite = int(frames["psnr_score"].is_infinite().sum())
    block.counts = {
        "video_rows": rows.height,
        "distinct_frames": frames.height,
        "unreadable_rows": rows["qr_code_data"].null_count(),
        "infinite_psnr_frames": infinite,
    }
    latencies = frames["latency"] * options.microseconds_in("latency") / 1000
    why = "no frame has a `latency`"
    if latencies.sum() < 0:
        latencies, why = latencies.clear(), "frames arrive before they are sent; are the two clocks in step?"
    block.mean("one_way_latency_ms", latencies, why, percentiles=(50, 95, 99))
    for name, column in _SCORES.items():
        why = LOSSLESS if name == "psnr_db" and infinite else f"no frame has a `{column}`"
        block.mean(name, frames[column].filter(frames[column].is_finite()), why, percentiles=(5, 50))
        if 0 < 2 * frames[column].count() < frames.height:
            message = f"only {frames[column].count()} of {frames.height} distinct frames have a `{column}`"
            findings.append(Notice(rule="few-scores", path=str(path), message=message))
    is_timed = not frames["timestamp"].has_nulls()
    places = frames["timestamp"].to_numpy() / 1e6 if is_timed else np.arange(frames.height)
    scores = {name: frames[column].to_numpy() for name, column in _SCORES.items()}
    block.quality = over_time("second" if is_timed else "frame", places, scores)
    if uncounted := _freezes(block, frames["timestamp"], rows["timestamp"][-1]):
        message = f"the call starts or ends frozen, for {uncounted / 1e6:g} s, which `rebuffer_ratio` does not count"
        findings.append(Notice(rule="frozen-edge", path=str(path), message=message))
    return block


def _freezes(block: Block, times: pl.Series, end: int | None) -> int:
    """Returns how long the picture stood still in the first gap, which has no earlier one, and after the last frame."""
    gaps = times.diff().drop_nulls()
    usual = gaps.rolling_mean(_GAPS_AVERAGED, min_samples=1).shift(1)
    frozen = _frozen(gaps, usual)
    block.counts["freezes"] = len(frozen)
    span, why = int(gaps.sum()), "it needs three frames, each with a `timestamp`"
    if len(gaps) < 2 or times.has_nulls() or end is None:
        span = 0
    elif span < len(gaps) * _SHORTEST_GAP_US:
        span, why = 0, "that is over 1,000 frames a second; `--unit timestamp=s` gives another unit"
    block.share("rebuffer_ratio", int(frozen.sum()), span, why)
    if not span:
        block.set("edge_freeze_ratio", None, why)
        return 0
    tail = end - times[-1]
    beside = pl.Series([gaps[1:].head(_GAPS_AVERAGED).mean(), gaps.tail(_GAPS_AVERAGED).mean()])
    uncounted = int(_frozen(pl.Series([gaps[0], tail]), beside).sum())
    block.share("edge_freeze_ratio", uncounted, span + tail, why)
    return uncounted


def _frozen(gaps: pl.Series, usual: pl.Series) -> pl.Series:
    return gaps.filter((gaps >= _FREEZE_FACTOR * usual) & (gaps >= usual + _FREEZE_MARGIN_US))
