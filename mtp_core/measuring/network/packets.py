"""One direction of a call, from the packets before and after the bottleneck queue."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice, refusal
from mtp_core.measuring.block import Block
from mtp_core.measuring.network.options import QoeOptions
from mtp_core.measuring.reading import fingerprint, read_table, whole
from mtp_core.metrics.assignment import Array
from mtp_core.transcripts.times import HOUR, SECOND

_RTP = ["rtp_ssrc", "rtp_seq", "rtp_ts"]
_FLOW = ["src", "dst", "src_port", "dst_port"]
_UDP = 17
_LONGEST_CALL = 24 * HOUR


def measure_direction(
    before: Path | None, after: Path | None, options: QoeOptions, flow: str, findings: list[Notice]
) -> JsonObject:
    (offered, ours), (delivered, theirs) = (_packets(path, options, flow, findings) for path in (before, after))
    block = Block(counts={"packets_offered": offered.height, "packets_delivered": delivered.height})
    lack = None if before and after else f"the file of packets {'after' if before else 'before'} the queue is missing"
    if not lack and ours != theirs:
        lack = "the two files have different columns, so their packets cannot be matched"
    span = _span(delivered, after)
    _span(offered, before)
    why = (
        "the file of packets after the queue is missing"
        if not after
        else f"fewer than two packets of the flow `{flow}` were delivered"
    )
    block.share("throughput_kbps", 8_000 * int(delivered["size"].sum()), span, why)
    # A sequence number comes round again after 65,536 packets, but then with another RTP timestamp.
    sent = _matched(offered.clear() if lack else offered, delivered)
    if sent.delays.sum() < 0:
        lack = "packets leave the queue before they enter it; are the two files swapped?"
        sent = _matched(offered.clear(), delivered)
    lost, total = len(sent.lost), len(sent.lost) + len(sent.arrived)
    block.counts |= {"rtp_offered": total, "rtp_lost": lost}
    block.share("packet_loss_rate", lost, total, lack or "no packet has `rtp_ssrc`, `rtp_seq` and `rtp_ts`")
    block.mean("queue_delay_ms", pl.Series(sent.delays), lack or "no RTP packet was matched", (50, 95, 99), unit=1000)
    if lost == total > 0 and delivered["key"].count():
        message = "no packet matches one before the queue; are these files of one run?"
        findings.append(Notice(rule="no-match", path=str(after), message=message))
    return block.to_dict() | {"series": _series(offered if before else None, delivered if after else None, sent)}


class _Sent(NamedTuple):
    """The RTP packets that entered the queue, as the times at which they did."""

    lost: Array
    arrived: Array
    timed: Array
    """Those that have a delay. Of a packet that was sent twice, only the first has."""
    delays: Array


def _matched(offered: pl.DataFrame, delivered: pl.DataFrame) -> _Sent:
    """A merge of sorted keys, which here takes half the time of a hash join."""
    (keys, entered, is_first), (their_keys, left, _) = _by_key(offered), _by_key(delivered)
    places = np.minimum(np.searchsorted(their_keys, keys), len(their_keys) - 1)
    has_arrived = their_keys[places] == keys if len(their_keys) else np.zeros(len(keys), bool)
    is_timed = has_arrived & is_first
    timed = entered[is_timed]
    return _Sent(
        entered[~has_arrived], timed if is_first.all() else entered[has_arrived], timed, left[places[is_timed]] - timed
    )


def _by_key(packets: pl.DataFrame) -> tuple[Array, Array, Array]:
    """The keys in order, their times with the earliest first, and which of them is the first of its key."""
    packets = packets.drop_nulls("key") if packets["key"].has_nulls() else packets
    keys, times = packets["key"].to_numpy(), packets["time"].to_numpy()
    order = np.argsort(keys)
    in_order, is_first = keys[order], np.ones(len(keys), bool)
    is_first[1:] = in_order[1:] != in_order[:-1]
    return in_order, times[order if is_first.all() else np.lexsort((times, keys))], is_first


def _packets(
    path: Path | None, options: QoeOptions, flow: str, findings: list[Notice]
) -> tuple[pl.DataFrame, set[str]]:
    if path is None:
        return pl.DataFrame(schema={"time": pl.Int64, "size": pl.Int64, "key": pl.UInt64}), set()
    is_rtp = pl.all_horizontal(pl.col(_RTP).is_not_null())
    keep = [
        whole(pl.col("time") * options.microseconds_in("time")),
        pl.col("size"),
        pl.when(is_rtp).then(fingerprint(*map(pl.col, _FLOW + _RTP))).alias("key"),
        *([] if flow == "all" else [(pl.col("protocol") == _UDP if flow == "udp" else is_rtp).alias("is_counted")]),
        (pl.any_horizontal(pl.col(_RTP).is_not_null()) & ~is_rtp).alias("is_partial"),
    ]
    table = read_table(path, "PacketRow", options.columns, keep=keep)
    findings += table.findings
    if set(_RTP) <= set(table.headings) and table.frame["is_partial"].any():
        table.refuse(table.frame.filter("is_partial"), lambda _: "the row has only some of its RTP fields")
    if table.frame["time"].has_nulls():
        table.refuse(
            table.frame.filter(pl.col("time").is_null()),
            lambda _: "the time is out of range; `--unit time=ms` gives its unit",
        )
    counted = table.frame if flow == "all" else table.frame.filter("is_counted")
    return counted.select("time", "size", "key").rechunk(), {*_FLOW, *_RTP} & set(table.headings)


def _span(packets: pl.DataFrame, path: Path | None) -> int:
    span = int(packets.select(pl.col("time").max() - pl.col("time").min()).item() or 0)
    if span > _LONGEST_CALL:
        raise refusal(
            str(path),
            "input-limit",
            "the packets span more than the limit of 24 hours; `--unit time=ms` gives another unit",
        )
    return span


def _series(offered: pl.DataFrame | None, delivered: pl.DataFrame | None, sent: _Sent) -> list[JsonObject]:
    times = [own["time"].to_numpy() for own in (offered, delivered) if own is not None and own.height]
    first, last = min((own.min() for own in times), default=0), max((own.max() for own in times), default=-1)
    if not 0 <= last - first <= 2 * _LONGEST_CALL:
        return []
    length = int((last - first) // SECOND + 1)

    def sums(times: Array, weights: Array | None = None) -> list[float]:
        totals: list[float] = np.bincount((times - first) // SECOND, weights, length).tolist()
        return totals

    def rates(packets: pl.DataFrame | None) -> list[float | None]:
        if packets is None:
            return [None] * length
        return [8 * size / 1000 for size in sums(packets["time"].to_numpy(), packets["size"].to_numpy())]

    timed = sums(sent.timed)
    queue = (
        sums(sent.lost),
        timed if sent.arrived is sent.timed else sums(sent.arrived),
        sums(sent.timed, sent.delays),
        timed,
    )
    return [
        {
            "second": second,
            "offered_kbps": into,
            "throughput_kbps": out,
            "packet_loss_rate": lost / (lost + arrived) if lost + arrived else None,
            "queue_delay_ms": waited / count / 1000 if count else None,
        }
        for second, (into, out, lost, arrived, waited, count) in enumerate(
            zip(rates(offered), rates(delivered), *queue, strict=True)
        )
    ]
