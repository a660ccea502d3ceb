"""Video quality of a call, from a row for each captured frame."""

from pathlib import Path

import polars as pl

from mtp_core.measuring.block import Block
from mtp_core.measuring.options import QoeOptions
from mtp_core.measuring.reading import read_table
from mtp_core.transcripts.findings import Notice

_SCORES = {"ssim": "ssim_score", "psnr_db": "psnr_score", "vif": "vif_score", "vmaf": "vmaf_score"}
# WebRTC's definition of a freeze.
_GAPS_AVERAGED, _FREEZE_FACTOR, _FREEZE_MARGIN_US = 30, 3, 150_000


def measure_video(path: Path | None, options: QoeOptions, findings: list[Notice]) -> Block:
    block = Block()
    table = read_table(path, "VideoRow", options.columns) if path else None
    if table is None or "qr_code_data" not in table.headings:
        for name in ("one_way_latency_ms", *_SCORES, "rebuffer_ratio"):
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
    block.mean("one_way_latency_ms", latencies, "no frame has a `latency`", percentiles=(50, 95, 99))
    for name, column in _SCORES.items():
        why = (
            "every frame is identical to its source" if name == "psnr_db" and infinite else f"no frame has a `{column}`"
        )
        block.mean(name, frames[column].filter(frames[column].is_finite()), why, percentiles=(5, 50))
    gaps = frames["timestamp"].diff().drop_nulls()
    usual = gaps.rolling_mean(_GAPS_AVERAGED, min_samples=1).shift(1)
    frozen = gaps.filter((gaps >= _FREEZE_FACTOR * usual) & (gaps >= usual + _FREEZE_MARGIN_US))
    is_timed = len(gaps) > 1 and not frames["timestamp"].has_nulls()
    block.share(
        "rebuffer_ratio",
        int(frozen.sum()),
        int(gaps.sum()) if is_timed else 0,
        "it needs three frames, each with a `timestamp`",
    )
    block.counts["freezes"] = len(frozen)
    if is_timed and (
        tail := (rows["timestamp"][-1] or 0) - frames["timestamp"][-1]
    ) >= _FREEZE_MARGIN_US + _FREEZE_FACTOR * gaps.sum() / len(gaps):
        message = f"no new frame comes in the last {tail / 1e6:g} s, which `rebuffer_ratio` does not count"
        findings.append(Notice(rule="frozen-end", path=str(path), message=message))
    return block
