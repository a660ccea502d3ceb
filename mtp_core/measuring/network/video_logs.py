"""The logs of FFmpeg's psnr, ssim and vif filters, and of libvmaf."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from mtp_core.base.wording import quote
from mtp_core.measuring.network.video import LOSSLESS, VideoBlock, quality_series
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.text_files import read_bytes
from mtp_core.transcripts.times import Damage
from mtp_models.dicts.vc_network_qoe import RunSource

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


def measure_log(path: Path, encoding: str | None = None) -> tuple[RunSource, VideoBlock]:
    """The program that wrote the log, and its scores."""
    draft = Draft(Source(*read_bytes(path), encoding), recording="")
    program: RunSource
    if draft.source.is_json:
        program, series = "libvmaf", _read_libvmaf(draft)
    else:
        program, series = "ffmpeg", _read_ffmpeg(draft)
    draft.notices()  # Raises if the log is damaged.
    return program, _summarise(series)


def _summarise(series: dict[str, list[float]]) -> VideoBlock:
    """`series` holds each frame's value, by metric."""
    frame_count = max(map(len, series.values()), default=0)
    block = VideoBlock(counts={"frames": frame_count})
    squared_errors = series.pop("mse", None)
    for name, values in series.items():
        scores = pl.Series(values, dtype=pl.Float64)
        block.set_mean(name, scores.filter(scores.is_finite()), LOSSLESS, percentiles=(5, 50))
    complete = {name: np.array(values, float) for name, values in series.items() if len(values) == frame_count}
    block.quality = quality_series("frame", np.arange(frame_count), complete)
    if squared_errors is not None:
        # FFmpeg's summary is the PSNR of the mean error, which is not the mean of the frames' PSNR.
        block.set("frame_mean_psnr_db", block.metrics["psnr_db"], LOSSLESS)
        block.set("psnr_db", _overall_psnr(squared_errors, series["psnr_db"]), LOSSLESS)
        block.counts["infinite_psnr_frames"] = series["psnr_db"].count(math.inf)
    if "vif_scale_0" in series:
        block.set_missing("vif", _NO_SINGLE_VIF)
    return block


def _read_ffmpeg(draft: Draft) -> dict[str, list[float]]:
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


def _read_libvmaf(draft: Draft) -> dict[str, list[float]]:
    series = defaultdict(list)
    for frame in root(draft).rows("frames"):
        with draft.at(frame.path):
            for name, key in _LIBVMAF.items():
                if (value := frame.child("metrics").get(key)) is not None:
                    if type(value) not in (int, float) or not abs(value) < 1e9:
                        raise Damage(f"`{key}` must be a number, not {quote(value)}")
                    series[name].append(float(value))
    return series


def _overall_psnr(squared_errors: list[float], psnrs: list[float]) -> float | None:
    """The PSNR of the frames' mean squared error (MSE). None if every frame is lossless."""
    if min(psnrs) == math.inf:
        return None
    frames = list(zip(squared_errors, psnrs, strict=True))
    peak = _peak_value(*max(frames))
    relative_errors = []
    for mse, psnr in frames:
        # The log rounds both to two decimals, so a small MSE is more exact when derived from the PSNR.
        if mse > 5:
            relative_errors.append(mse / peak**2)
        else:
            relative_errors.append(10 ** (-max(psnr, 0) / 10))
    return -10 * math.log10(max(math.fsum(relative_errors) / len(relative_errors), 1e-300))


def _peak_value(mse: float, psnr: float) -> float:
    """The largest sample value, such as 255 for 8 bits. The log omits it, but PSNR is 10 log10(peak² / MSE)."""
    if not 0.1 < mse < math.inf:
        return 255
    bits = round(math.log2(mse * 10 ** (min(psnr, 200) / 10)) / 2)
    peak: float = 2**bits - 1
    return max(peak, 1)
