"""One direction of a call, from the packets before and after the bottleneck queue."""

from pathlib import Path

import polars as pl

from mtp_core.measuring.block import Block
from mtp_core.measuring.options import QoeOptions
from mtp_core.measuring.reading import read_table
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
    arrivals = delivered.drop_nulls("key").group_by("key").agg(left=pl.col("time").min())
    sent = (
        (offered.clear() if lack else offered)
        .drop_nulls("key")
        .select("time", "key")
        .join(arrivals, on="key", how="left")
    )
    is_first = (
        pl.lit(True) if sent["key"].n_unique() == sent.height else pl.col("time") == pl.col("time").min().over("key")
    )
    sent = sent.select(
        "time", is_lost=pl.col("left").is_null(), delay=pl.when(is_first).then(pl.col("left") - pl.col("time"))
    )
    lost = int(sent["is_lost"].sum())
    block.counts |= {"rtp_offered": sent.height, "rtp_lost": lost}
    block.share("packet_loss_rate", lost, sent.height, lack or "no packet has `rtp_ssrc`, `rtp_seq` and `rtp_ts`")
    block.mean("queue_delay_ms", sent["delay"] / 1000, lack or "no RTP packet was matched", percentiles=(50, 95, 99))
    if lost == sent.height > 0 and not arrivals.is_empty():
        findings.append(
            Notice(
                rule="no-match",
                path=str(after),
                message="no packet matches one before the queue; are these files of one run?",
            )
        )
    return block.to_dict() | {"series": _series(offered if before else None, delivered if after else None, sent)}


def _packets(
    path: Path | None, options: QoeOptions, flow: str, findings: list[Notice]
) -> tuple[pl.DataFrame, set[str]]:
    if path is None:
        return pl.DataFrame(schema={"time": pl.Int64, "size": pl.Int64, "key": pl.UInt64}), set()
    is_rtp = pl.all_horizontal(pl.col(_RTP).is_not_null())
    keep = [
        (pl.col("time") * options.microseconds_in("time")).round().cast(pl.Int64, strict=False),
        pl.col("size"),
        # Eight bytes stand for the seven fields. The odds of a false match are far below one in a billion.
        pl.when(is_rtp).then(pl.struct(*_FLOW, *_RTP).hash()).alias("key"),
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
    sides = {"offered_kbps": offered, "throughput_kbps": delivered}
    edges = [
        edge
        for own in sides.values()
        if own is not None and own.height
        for edge in own.select(first=pl.col("time").min(), last=pl.col("time").max()).row(0)
    ]
    if not edges or max(edges) - min(edges) > 2 * _LONGEST_CALL:
        return []
    second = ((pl.col("time") - min(edges)) // SECOND).alias("second")
    series = pl.select(second=pl.int_range((max(edges) - min(edges)) // SECOND + 1))
    for name, own in sides.items():
        if own is None:
            series = series.with_columns(pl.lit(None).alias(name))
        else:
            rates = own.group_by(second).agg((pl.col("size").sum() * 8 / 1000).alias(name))
            series = series.join(rates, on="second", how="left").with_columns(pl.col(name).fill_null(0))
    delays = pl.col("delay")
    queue = sent.group_by(second).agg(
        packet_loss_rate=pl.col("is_lost").sum() / pl.len(),
        queue_delay_ms=(delays.sum() / delays.count() / 1000).fill_nan(None),
    )
    return series.join(queue, on="second", how="left").sort("second").to_dicts()
