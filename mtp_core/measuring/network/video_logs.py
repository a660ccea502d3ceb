"""The logs of FFmpeg's psnr, ssim and vif filters, and of libvmaf."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from mtp_core.base.wording import quote
from mtp_core.measuring.block import Block
from mtp_core.measuring.network.video import LOSSLESS, VideoBlock, over_time
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.texts import read_text
from mtp_core.transcripts.times import Damage

_NUMBER = r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|inf)"
_LINES = {
    "psnr": re.compile(rf"n:\d+ mse_avg:{_NUMBER} .*psnr_avg:{_NUMBER} .*"),
    "ssim": re.compile(rf"n:\d+ .*All:{_NUMBER} \(.*\)"),
    "vif": re.compile(rf"lavfi\.vif\.scale\.([0-3])={_NUMBER}"),
}
_SKIPPED = re.compile(r"psnr_log_version:.*|frame:\d+\s+pts:.*|lavfi\.(?!vif).*")
_OPENING = re.compile(r'n:\d+ (?:mse_avg|[YR]):|psnr_log_version:|lavfi\.vif\.|"frameNum"')
_LIBVMAF = {"vmaf": "vmaf", "ssim": "float_ssim", "psnr_db": "psnr_y"} | {
    f"vif_scale_{n}": f"integer_vif_scale{n}" for n in range(4)
}
_NO_SINGLE_VIF = "the log has a VIF for each of four scales, and no single one"


def is_video_log(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_OPENING.search(file.read(4_096).replace(b"\0", b"").decode(errors="ignore")))


def measure_log(path: Path) -> tuple[str, Block]:
    """The program that wrote the log, and its scores."""
    draft, block = Draft(Source(read_text(path).text.encode(), str(path)), recording=""), VideoBlock()
    series = _libvmaf(draft) if draft.source.is_json else _filters(draft)
    draft.notices()
    block.counts["frames"] = max(map(len, series.values()), default=0)
    errors = series.pop("mse", None)
    for name, values in series.items():
        scores = pl.Series(values, dtype=pl.Float64)
        block.mean(name, scores.filter(scores.is_finite()), LOSSLESS, percentiles=(5, 50))
    whole = {name: np.array(values, float) for name, values in series.items() if len(values) == block.counts["frames"]}
    block.quality = over_time("frame", np.arange(block.counts["frames"]), whole)
    if errors is not None:
        # FFmpeg's summary is the PSNR of the mean error, which is not the mean of the frames' PSNR.
        block.set("frame_mean_psnr_db", block.metrics["psnr_db"], LOSSLESS)
        block.set("psnr_db", _overall_psnr(errors, series["psnr_db"]), LOSSLESS)
        block.counts["infinite_psnr_frames"] = series["psnr_db"].count(math.inf)
    if "vif_scale_0" in series:
        block.set("vif", None, _NO_SINGLE_VIF)
    return "libvmaf" if draft.source.is_json else "ffmpeg", block


def _filters(draft: Draft) -> dict[str, list[float]]:
    series = defaultdict(list)
    for number, line in enumerate(draft.source.lines, 1):
        line = " ".join(line.split())
        if match := _LINES["psnr"].fullmatch(line):
            series["mse"].append(float(match[1]))
            series["psnr_db"].append(float(match[2]))
        elif match := _LINES["ssim"].fullmatch(line):
            series["ssim"].append(float(match[1]))
        elif match := _LINES["vif"].fullmatch(line):
            series[f"vif_scale_{match[1]}"].append(float(match[2]))
        elif line and not _SKIPPED.fullmatch(line):
            draft.damage(number, f"{quote(line)} is not a whole line of FFmpeg's psnr, ssim or vif filter")
    return series


def _libvmaf(draft: Draft) -> dict[str, list[float]]:
    series = defaultdict(list)
    for frame in root(draft).rows("frames"):
        with draft.at(frame.path):
            for name, key in _LIBVMAF.items():
                if (value := frame.child("metrics").get(key)) is not None:
                    if type(value) not in (int, float) or not abs(value) < 1e9:
                        raise Damage(f"`{key}` must be a number, not {quote(value)}")
                    series[name].append(float(value))
    return series


def _overall_psnr(errors: list[float], frames: list[float]) -> float | None:
    """Both have two decimals, so a small error is taken from its frame's PSNR. The peak follows from the two."""
    error, psnr = max(zip(errors, frames, strict=True))
    if min(frames) == math.inf:
        return None
    peak = 2 ** round(math.log2(error * 10 ** (min(psnr, 200) / 10)) / 2) - 1 if 0.1 < error < math.inf else 255
    relative = [
        mse / max(peak, 1) ** 2 if mse > 5 else 10 ** (-max(own, 0) / 10)
        for mse, own in zip(errors, frames, strict=True)
    ]
    return -10 * math.log10(max(math.fsum(relative) / len(relative), 1e-300))
