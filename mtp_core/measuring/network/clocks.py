"""Placing a video log on the clock of the packets. No file states its clock's origin, so the times must show it."""

import polars as pl

from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.vc_network_qoe import QoeDirection

# `time_received` has no fixed unit. These are milliseconds, seconds, microseconds and nanoseconds, in seconds.
_UNITS_S = (1e-3, 1, 1e-6, 1e-9)
_MOST_DRIFT = 0.5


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
