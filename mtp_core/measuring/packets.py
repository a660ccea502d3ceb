"""One direction of a call, from the packets before and after the bottleneck queue."""

from pathlib import Path

import numpy as np
import polars as pl

from mtp_core.measuring.block import Block
from mtp_core.measuring.options import QoeOptions
from mtp_core.measuring.reading import fingerprint, has_repeats, read_table
from mtp_core.transcripts.findings import Notice, refusal
from mtp_core.transcripts.times import HOUR, SECOND
from mtp_core.validation.findings import JsonObject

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
    sent = _matched((offered.clear() if lack else offered).drop_nulls("key"), arrivals := delivered.drop_nulls("key"))
    lost = int(sent["is_lost"].sum())
    block.counts |= {"rtp_offered": sent.height, "rtp_lost": lost}
    block.share("packet_loss_rate", lost, sent.height, lack or "no packet has `rtp_ssrc`, `rtp_seq` and `rtp_ts`")
    block.mean("queue_delay_ms", sent["delay"], lack or "no RTP packet was matched", (50, 95, 99), unit=1000)
    if lost == sent.height > 0 and not arrivals.is_empty():
        findings.append(
            Notice(
                rule="no-match",
                path=str(after),
                message="no packet matches one before the queue; are these files of one run?",
            )
        )
    return block.to_dict() | {"series": _series(offered if before else None, delivered if after else None, sent)}


def _matched(offered: pl.DataFrame, delivered: pl.DataFrame) -> pl.DataFrame:
    """Whether each packet was lost, and its delay. Of one that was sent twice, only the first has a delay."""
    sent, arrivals = offered.select("time", "key"), delivered.select("key", left="time")
    joined, delay = sent.join(arrivals.with_row_index(), on="key", how="left"), pl.col("left") - pl.col("time")
    if joined.height > sent.height or has_repeats(joined["index"]):
        joined = sent.join(arrivals.group_by("key").min(), on="key", how="left")
        delay = pl.when(pl.col("time") == pl.col("time").min().over("key")).then(delay)
    return joined.select("time", is_lost=pl.col("left").is_null(), delay=delay)


def _packets(
    path: Path | None, options: QoeOptions, flow: str, findings: list[Notice]
) -> tuple[pl.DataFrame, set[str]]:
    if path is None:
        return pl.DataFrame(schema={"time": pl.Int64, "size": pl.Int64, "key": pl.UInt64}), set()
    is_rtp = pl.all_horizontal(pl.col(_RTP).is_not_null())
    keep = [
        (pl.col("time") * options.microseconds_in("time")).round().cast(pl.Int64, strict=False),
        pl.col("size"),
        pl.when(is_rtp).then(fingerprint(*map(pl.col, _FLOW + _RTP))).alias("key"),
        {"all": pl.lit(True), "udp": pl.col("protocol") == _UDP, "rtp": is_rtp}[flow].alias("is_counted"),
        (pl.any_horizontal(pl.col(_RTP).is_not_null()) & ~is_rtp).alias("is_partial"),
    ]
    table = read_table(path, "PacketRow", options.columns, keep=keep)
    findings += table.findings
    if set(_RTP) <= set(table.headings):
        table.refuse(table.frame.filter("is_partial"), lambda _: "the row has only some of its RTP fields")
    table.refuse(
        table.frame.filter(pl.col("time").is_null()),
        lambda _: "the time is out of range; `--unit time=ms` gives its unit",
    )
    return table.frame.filter("is_counted").select("time", "size", "key"), {*_FLOW, *_RTP} & set(table.headings)


def _span(packets: pl.DataFrame, path: Path | None) -> int:
    span = int(packets.select(pl.col("time").max() - pl.col("time").min()).item() or 0)
    if span > _LONGEST_CALL:
        raise refusal(
            str(path),
            "input-limit",
            "the packets span more than the limit of 24 hours; `--unit time=ms` gives another unit",
        )
    return span


def _series(offered: pl.DataFrame | None, delivered: pl.DataFrame | None, sent: pl.DataFrame) -> list[JsonObject]:
    times = [own["time"].to_numpy() for own in (offered, delivered) if own is not None and own.height]
    first, last = min((own.min() for own in times), default=0), max((own.max() for own in times), default=-1)
    if not 0 <= last - first <= 2 * _LONGEST_CALL:
        return []
    length = int((last - first) // SECOND + 1)

    def sums(packets: pl.DataFrame, *weights: pl.Expr) -> list[list[float]]:
        seconds = (packets["time"].to_numpy() - first) // SECOND
        return [np.bincount(seconds, own.to_numpy(), length).tolist() for own in packets.select(weights)]

    def rates(packets: pl.DataFrame | None) -> list[float | None]:
        return [None] * length if packets is None else [8 * size / 1000 for size in sums(packets, pl.col("size"))[0]]

    is_lost, delay = pl.col("is_lost"), pl.col("delay")
    queue = sums(sent, is_lost, (~is_lost).alias("arrived"), delay.fill_null(0), delay.is_not_null().alias("timed"))
    return [
        {
            "second": second,
            "offered_kbps": into,
            "throughput_kbps": out,
            "packet_loss_rate": lost / (lost + arrived) if lost + arrived else None,
            "queue_delay_ms": waited / timed / 1000 if timed else None,
        }
        for second, (into, out, lost, arrived, waited, timed) in enumerate(
            zip(rates(offered), rates(delivered), *queue, strict=True)
        )
    ]
