"""One direction of a call, from the packets offered to the bottleneck queue and those that it delivered."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from mtp_core.base.findings import Finding, refusal
from mtp_core.base.options import option
from mtp_core.measuring.network.options import LONGEST_CALL_S, QoeOptions
from mtp_core.measuring.reading import fingerprint, nearest_integer, read_table
from mtp_core.measuring.reported_metrics import MetricBlock, ratio
from mtp_core.metrics.assignment import Array
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.vc_network_qoe import QoeDirection, QoeSecond

_RTP = ["rtp_ssrc", "rtp_seq", "rtp_ts"]
# A sequence number repeats after 65,536 packets, but then with another RTP timestamp.
_KEY = ["src", "dst", "src_port", "dst_port", *_RTP]
_UDP = 17
_LONGEST_CALL = LONGEST_CALL_S * SECOND
_NO_FILE_BEFORE = "the file of packets before the queue is missing"
_NO_FILE_AFTER = "the file of packets after the queue is missing"


class _Packets(NamedTuple):
    """The packets on one side of the queue."""

    path: Path | None
    frame: pl.DataFrame
    """`time` in microseconds, `size` in bytes, and a `key` that identifies an RTP packet."""
    key_columns: set[str]
    """The parts of the key that the file has."""


class _MatchedPackets(NamedTuple):
    """The RTP packets that entered the queue, as the times at which they did."""

    lost: Array
    arrived: Array
    timed: Array
    """The packets that have a delay. If a packet was sent twice, only its first copy has one."""
    delays: Array


def measure_direction(
    before: Path | None, after: Path | None, options: QoeOptions, flow: str, findings: list[Finding]
) -> QoeDirection:
    """Throughput, loss and queue delay, from the files before and after the queue. Warnings go into `findings`."""
    offered = _read_packets(before, options, flow, findings)
    delivered = _read_packets(after, options, flow, findings)
    _check_duration(delivered)
    _check_duration(offered)
    block = MetricBlock(counts={"packets_offered": offered.frame.height, "packets_delivered": delivered.frame.height})
    reason = f"fewer than two packets of the flow `{flow}` were delivered" if after else _NO_FILE_AFTER
    block.set_ratio("throughput_kbps", 8_000 * int(delivered.frame["size"].sum()), _duration_us(delivered), reason)
    block.set("call_duration_s", _duration_us(delivered) / SECOND or None, reason)

    matched, unmatched_reason = _match_if_possible(offered, delivered)
    lost = len(matched.lost)
    total = lost + len(matched.arrived)
    block.counts |= {"rtp_offered": total, "rtp_lost": lost}
    reason = unmatched_reason or "no packet has `rtp_ssrc`, `rtp_seq` and `rtp_ts`"
    block.set_ratio("packet_loss_rate", lost, total, reason)
    reason = unmatched_reason or "no RTP packet was matched"
    block.set_mean("queue_delay_ms", pl.Series(matched.delays), reason, percentiles=(50, 95, 99), divisor=1000)
    if lost == total > 0 and delivered.frame["key"].count():
        message = "no packet matches one before the queue; are these files of one run?"
        findings.append(Finding(rule="no-match", path=str(after), message=message))
    series = _per_second(offered, delivered, matched)
    direction = QoeDirection(metrics=block.metrics, counts=block.counts, missing=block.missing, series=series)
    if series:
        starts = [side.frame["time"].to_numpy().min() for side in (offered, delivered) if side.frame.height]
        direction["start_s"] = int(min(starts)) / SECOND
    return direction


def _read_packets(path: Path | None, options: QoeOptions, flow: str, findings: list[Finding]) -> _Packets:
    if path is None:
        return _Packets(None, pl.DataFrame(schema={"time": pl.Int64, "size": pl.Int64, "key": pl.UInt64}), set())
    is_rtp = pl.all_horizontal(pl.col(_RTP).is_not_null())
    keep = [
        nearest_integer(pl.col("time") * options.microseconds_in("time")),
        pl.col("size"),
        pl.when(is_rtp).then(fingerprint(*map(pl.col, _KEY))).alias("key"),
        (pl.any_horizontal(pl.col(_RTP).is_not_null()) & ~is_rtp).alias("is_partial"),
    ]
    if flow == "udp":
        keep.append((pl.col("protocol") == _UDP).alias("is_counted"))
    elif flow == "rtp":
        keep.append(is_rtp.alias("is_counted"))
    table = read_table(path, "PacketRow", options.columns, encoding=options.encoding, keep=keep)
    findings += table.findings
    frame = table.frame
    if set(_RTP) <= set(table.headings) and frame["is_partial"].any():
        table.refuse(frame.filter("is_partial"), lambda _: "the row has only some of its RTP fields")
    if frame["time"].has_nulls():
        message = f"the time is out of range; {option('units', {'time': 'ms'}, flag='--unit')} gives its unit"
        table.refuse(frame.filter(pl.col("time").is_null()), lambda _: message)
    if flow != "all":
        frame = frame.filter("is_counted")
    return _Packets(path, frame.select("time", "size", "key").rechunk(), set(_KEY) & set(table.headings))


def _duration_us(packets: _Packets) -> int:
    return int(packets.frame.select(pl.col("time").max() - pl.col("time").min()).item() or 0)


def _check_duration(packets: _Packets) -> None:
    if _duration_us(packets) > _LONGEST_CALL:
        unit = option("units", {"time": "ms"}, flag="--unit")
        message = f"the packets span more than the limit of 24 hours; {unit} gives another unit"
        raise refusal(str(packets.path), "input-limit", message)


def _match_if_possible(offered: _Packets, delivered: _Packets) -> tuple[_MatchedPackets, str | None]:
    """The matched packets; or no packets, and the reason why the two files cannot be matched."""
    if offered.path is None:
        reason = _NO_FILE_BEFORE
    elif delivered.path is None:
        reason = _NO_FILE_AFTER
    elif offered.key_columns != delivered.key_columns:
        reason = "the two files have different columns, so their packets cannot be matched"
    else:
        matched = _match(offered.frame, delivered.frame)
        if matched.delays.sum() >= 0:
            return matched, None
        reason = "packets leave the queue before they enter it; are the two files swapped?"
    nothing = np.empty(0, np.int64)
    return _MatchedPackets(lost=nothing, arrived=nothing, timed=nothing, delays=nothing), reason


def _match(offered: pl.DataFrame, delivered: pl.DataFrame) -> _MatchedPackets:
    """Merge the sorted keys, which here takes half the time of a hash join."""
    keys, entered_at, is_first_copy = _sort_by_key(offered)
    delivered_keys, left_at, _ = _sort_by_key(delivered)
    partners = np.minimum(np.searchsorted(delivered_keys, keys), len(delivered_keys) - 1)
    has_arrived = np.zeros(len(keys), bool)
    if len(delivered_keys):
        has_arrived = delivered_keys[partners] == keys
    is_timed = has_arrived & is_first_copy
    timed = entered_at[is_timed]
    # Usually no packet is sent twice. One array then serves as both, and is counted once.
    arrived = timed
    if not is_first_copy.all():
        arrived = entered_at[has_arrived]
    delays = left_at[partners[is_timed]] - timed
    return _MatchedPackets(lost=entered_at[~has_arrived], arrived=arrived, timed=timed, delays=delays)


def _sort_by_key(packets: pl.DataFrame) -> tuple[Array, Array, Array]:
    """The RTP packets' keys in order, their times, and whether each packet is the earliest with its key."""
    if packets["key"].has_nulls():
        packets = packets.drop_nulls("key")
    keys, times = packets["key"].to_numpy(), packets["time"].to_numpy()
    order = np.argsort(keys)
    sorted_keys = keys[order]
    is_first_copy = np.ones(len(keys), bool)
    is_first_copy[1:] = sorted_keys[1:] != sorted_keys[:-1]
    if not is_first_copy.all():
        # Sorting by time as well is slow, and matters only among copies.
        order = np.lexsort((times, keys))
    return sorted_keys, times[order], is_first_copy


def _per_second(offered: _Packets, delivered: _Packets, matched: _MatchedPackets) -> list[QoeSecond]:
    all_times = [side.frame["time"].to_numpy() for side in (offered, delivered) if side.frame.height]
    if not all_times:
        return []
    first = min(times.min() for times in all_times)
    last = max(times.max() for times in all_times)
    if not 0 <= last - first <= 2 * _LONGEST_CALL:
        return []
    seconds = int((last - first) // SECOND + 1)

    def totals(times: Array, weights: Array | None = None) -> list[float]:
        sums: list[float] = np.bincount((times - first) // SECOND, weights, seconds).tolist()
        return sums

    def kbps(side: _Packets) -> list[float | None]:
        if side.path is None:
            return [None] * seconds
        return [8 * size / 1000 for size in totals(side.frame["time"].to_numpy(), side.frame["size"].to_numpy())]

    offered_kbps, throughput_kbps = kbps(offered), kbps(delivered)
    lost, timed, delays_us = totals(matched.lost), totals(matched.timed), totals(matched.timed, matched.delays)
    arrived = timed
    if matched.arrived is not matched.timed:
        arrived = totals(matched.arrived)
    return [
        QoeSecond(
            second=second,
            offered_kbps=offered_kbps[second],
            throughput_kbps=throughput_kbps[second],
            packet_loss_rate=ratio(lost[second], lost[second] + arrived[second]),
            queue_delay_ms=delays_us[second] / timed[second] / 1000 if timed[second] else None,
        )
        for second in range(seconds)
    ]
