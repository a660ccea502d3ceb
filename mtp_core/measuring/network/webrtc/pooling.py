"""The metrics of one stream, or of several together. Counts are pooled; rates are never averaged."""

import math

import polars as pl

from mtp_core.measuring.block import MetricBlock
from mtp_core.measuring.network.webrtc.freezes import watched_span
from mtp_core.measuring.network.webrtc.spans import Span, covered_s, gain
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import StillKind, Stream

NO_TIMES = "it needs two snapshots, each with a `timestamp`"

# Chrome gives a connection up, and takes no more samples of it, about 6 s after it last heard anything.
_SHORTEST_DEATH_S = 4


def set_loss(block: MetricBlock, streams: list[Stream]) -> None:
    counted = [stream for stream in streams if stream.has("packets", "lost")]
    lost = sum(stream.total("lost") for stream in counted)
    offered = sum(packets_offered(stream, stream.total("packets"), stream.total("lost")) for stream in counted)
    block.counts |= {"rtp_offered": round(offered), "rtp_lost": round(lost)}
    if uncounted := sum(stream.uncounted_packets for stream in counted):
        block.counts["rtp_lost_uncounted"] = uncounted
    if any(stream.outages and not stream.growth("packets") and not stream.growth("lost") for stream in counted):
        block.set_missing("packet_loss_rate", "a stream was dead in every snapshot, so what it missed is unknown")
        return
    reason = "no packet was counted"
    if not counted:
        reason = "no stream has both `packetsLost` and a count of its packets"
    block.set_ratio("packet_loss_rate", lost, offered, reason)


def packets_offered(stream: Stream, packets: float, lost: float) -> float:
    """A sender's count includes the lost packets, and a receiver's does not."""
    if stream.direction == "outbound":
        return max(packets, lost)
    return packets + lost


def set_throughput(block: MetricBlock, streams: list[Stream], *, is_timed: bool) -> None:
    counted = [stream for stream in streams if stream.has("bytes")]
    if not counted:
        block.set_missing("throughput_kbps", "no stream has a count of its bytes")
    elif not is_timed:
        block.set_missing("throughput_kbps", NO_TIMES)
    else:
        kilobits = 8 * sum(stream.growth("bytes") for stream in counted) / 1000
        block.set_ratio("throughput_kbps", kilobits, covered_s(stream.span("bytes") for stream in counted), NO_TIMES)


def set_duration(block: MetricBlock, name: str, streams: list[Stream], *, is_timed: bool) -> None:
    """The time in which packets flowed. A logger may go on polling long after the call is dead."""
    counted = [stream for stream in streams if stream.has("packets")]
    if not counted:
        block.set_missing(name, "no such stream has a count of its packets")
    elif not is_timed or not covered_s(stream.span("packets") for stream in counted):
        block.set_missing(name, NO_TIMES)
    else:
        block.set(name, covered_s(filter(None, (stream.rising_span("packets") for stream in counted))), "")


def set_outage(block: MetricBlock, streams: list[Stream], *, is_timed: bool) -> None:
    """The share of the time in which any of the streams was cut off."""
    counted = [stream for stream in streams if stream.has("packets")]
    if not counted:
        block.set_missing("outage_ratio", "no stream has a count of its packets")
        return
    observed_s = covered_s(stream.span("packets") for stream in counted) if is_timed else 0
    outage_s = covered_s(outage for stream in counted for outage in stream.outages)
    block.set_ratio("outage_ratio", min(outage_s, observed_s), observed_s, NO_TIMES)


def set_dropped(block: MetricBlock, streams: list[Stream]) -> None:
    """1 if the call ends in an outage, or never carried a packet. How long it would have gone on is unknown."""
    if block.metrics["outage_ratio"] is None:
        block.set_missing("dropped_call_count", block.missing["outage_ratio"])
        return
    counted = [stream for stream in streams if stream.has("packets")]
    end = max(stream.span("packets").end for stream in counted)
    ending = Span(end - _SHORTEST_DEATH_S, end)
    is_out = any(ending.overlap(outage) > _SHORTEST_DEATH_S - 1 for stream in counted for outage in stream.outages)
    is_receiving = any(gain(stream.totals["packets"], ending) for stream in counted if stream.direction == "inbound")
    never_started = not any(stream.total("packets") for stream in counted)
    block.set("dropped_call_count", int(never_started or (is_out and not is_receiving)), "")


def set_jitter(block: MetricBlock, streams: list[Stream]) -> None:
    samples = [sample for stream in streams for sample in stream.jitter_ms]
    block.set_mean("jitter_ms", _values(samples), "no stream that carried packets has a `jitter`", percentiles=(95,))


def set_round_trip_time(block: MetricBlock, samples: list[Sample]) -> None:
    block.set_mean("round_trip_time_ms", _values(samples), "no round trip was measured", percentiles=(95,))


def set_concealment(block: MetricBlock, streams: list[Stream]) -> None:
    counted = [stream for stream in streams if stream.has("concealed_samples", "audio_samples")]
    concealed = sum(stream.total("concealed_samples") for stream in counted)
    played = sum(stream.total("audio_samples") for stream in counted)
    block.counts |= {"audio_samples": round(played), "concealed_samples": round(concealed)}
    reason = "no inbound stream has played audio and counted its `concealedSamples`"
    block.set_ratio("concealed_audio_ratio", concealed, played, reason)


def set_freezes(block: MetricBlock, streams: list[Stream], *, as_logged: bool) -> None:
    pictures = [stream.picture for stream in streams if stream.picture]
    counts = [picture.count for picture in pictures if picture.count is not None]
    block.set("freeze_count", sum(counts) if counts else None, "no inbound stream has a `freezeCount`")

    def set_share(name: str, kinds: list[StillKind], member: str) -> None:
        """Of the streams that count the first kind, or that are known to have stood still."""
        shares = []
        for picture in pictures:
            still_s = sum(picture.seconds.get(kind, 0) for kind in kinds)
            if still_s or kinds[0] in picture.seconds:
                shares.append((min(still_s, picture.played_s), picture.played_s))
        _set_share(block, name, shares, f"no inbound stream has played video and counted its `{member}`")

    set_share("rebuffer_ratio", ["freeze"] if as_logged else ["freeze", "pause", "edge"], "totalFreezesDuration")
    set_share("pause_ratio", ["pause"], "totalPausesDuration")
    shares = [
        (stream.picture.seconds["edge"], watched_span(stream).length)
        for stream in streams
        if stream.picture and "edge" in stream.picture.seconds
    ]
    _set_share(block, "edge_freeze_ratio", shares, "it needs two timed snapshots of inbound video with `framesDecoded`")


def _set_share(block: MetricBlock, name: str, shares: list[tuple[float, float]], reason: str) -> None:
    block.set_ratio(name, math.fsum(part for part, _ in shares), math.fsum(whole for _, whole in shares), reason)


def _values(samples: list[Sample]) -> pl.Series:
    return pl.Series([sample.value for sample in samples], dtype=pl.Float64)
