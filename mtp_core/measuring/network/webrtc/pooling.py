"""The metrics of one stream, or of several together. Counts are pooled; rates are never averaged."""

import math
from collections.abc import Iterable

import polars as pl

from mtp_core.measuring.block import MetricBlock
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import Stream

NO_TIMES = "it needs two snapshots, each with a `timestamp`"

# A shorter wait for a frame may be only a low frame rate.
_SHORTEST_EDGE_FREEZE_S = 1


def set_loss(block: MetricBlock, streams: list[Stream]) -> None:
    counted = [stream for stream in streams if stream.has("packets", "lost")]
    lost = sum(stream.total("lost") for stream in counted)
    offered = sum(packets_offered(stream, stream.total("packets"), stream.total("lost")) for stream in counted)
    block.counts |= {"rtp_offered": round(offered), "rtp_lost": round(lost)}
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
        block.set_ratio("throughput_kbps", kilobits, _covered_s(stream.span("bytes") for stream in counted), NO_TIMES)


def set_duration(block: MetricBlock, name: str, streams: list[Stream], *, is_timed: bool) -> None:
    """The time in which packets flowed. A logger may go on polling long after the call is dead."""
    counted = [stream for stream in streams if stream.has("packets")]
    if not counted:
        block.set_missing(name, "no such stream has a count of its packets")
    elif not is_timed or not _covered_s(stream.span("packets") for stream in counted):
        block.set_missing(name, NO_TIMES)
    else:
        block.set(name, _covered_s(filter(None, (stream.rising_span("packets") for stream in counted))), "")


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


def set_freezes(block: MetricBlock, streams: list[Stream], *, is_timed: bool) -> None:
    counts = [stream.total("freezes") for stream in streams if stream.has("freezes")]
    if counts:
        block.set("freeze_count", round(sum(counts)), "")
    else:
        block.set_missing("freeze_count", "no inbound stream has a `freezeCount`")
    for name, counter, member in (
        ("rebuffer_ratio", "frozen_s", "totalFreezesDuration"),
        ("pause_ratio", "paused_s", "totalPausesDuration"),
    ):
        shares = [_stalled_and_played_s(stream, counter, is_timed) for stream in streams if stream.has(counter)]
        _set_share(block, name, shares, f"no inbound stream has played video and counted its `{member}`")
    shares = []
    if is_timed:
        shares = [_edge_and_observed_s(stream) for stream in streams if _received_video(stream)]
    _set_share(block, "edge_freeze_ratio", shares, "it needs two timed snapshots of inbound video with `framesDecoded`")


def _set_share(block: MetricBlock, name: str, shares: list[tuple[float, float]], reason: str) -> None:
    block.set_ratio(name, math.fsum(part for part, _ in shares), math.fsum(whole for _, whole in shares), reason)


def _stalled_and_played_s(stream: Stream, counter: str, is_timed: bool) -> tuple[float, float]:
    """Video plays from its first frame to its last. If the browser does not give that time, the samples do."""
    if stream.has("played_s"):
        stalled, played = stream.total(counter), stream.total("played_s")
    elif is_timed:
        start, end = stream.span(counter)
        stalled, played = stream.growth(counter), end - start
    else:
        return 0, 0
    return min(stalled, played), played


def _received_video(stream: Stream) -> bool:
    return stream.has("frames") and not (stream.has("packets") and stream.total("packets") == 0)


def _edge_and_observed_s(stream: Stream) -> tuple[float, float]:
    """A browser counts a freeze only between two frames, so it misses those before the first and after the last."""
    start, end = stream.span("frames")
    if stream.has("packets"):
        # Waiting for the other side to start sending is no freeze.
        start = next(sample.time for sample in stream.totals["packets"] if sample.value)
    first_frame, last_frame = stream.rising_span("frames") or (end, end)
    edges = (first_frame - start, end - last_frame)
    return sum(edge for edge in edges if edge >= _SHORTEST_EDGE_FREEZE_S), max(end - min(start, first_frame), 0)


def _covered_s(spans: Iterable[tuple[float, float]]) -> float:
    """The time that at least one span covers."""
    covered, reached = 0.0, -math.inf
    for start, end in sorted(spans):
        covered += max(end - max(start, reached), 0)
        reached = max(reached, end)
    # Times since 1970 are exact only to about a microsecond.
    return round(covered, 6)


def _values(samples: list[Sample]) -> pl.Series:
    return pl.Series([sample.value for sample in samples], dtype=pl.Float64)
