"""The metrics of streams, as a whole and over time. Counts are pooled; rates are never averaged."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from mtp_core.measuring.network.webrtc.freezes import watched_span
from mtp_core.measuring.network.webrtc.spans import Span, covered_s, gain, joined
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import StillKind, Stream
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_core.metrics.assignment import Array
from mtp_models.dicts.vc_network_qoe import QoeSecond, QualitySeries

NO_TIMES = "it needs two snapshots, each with a `timestamp`"

# Chrome gives a connection up, and takes no more samples of it, about 6 s after it last heard anything.
_SHORTEST_DEATH_S = 4

_MOST_POINTS = 300
# Timers are late by a few milliseconds, which must not make a stretch of its own.
_LATENESS_S = 0.05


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
    elif not is_timed or not _counted_s(counted):
        block.set_missing(name, NO_TIMES)
    else:
        block.set(name, covered_s(filter(None, (stream.rising_span("packets") for stream in counted))), "")


def why_no_outage_shows(streams: list[Stream], *, is_timed: bool, as_logged: bool) -> str | None:
    """None if an outage would show in these streams, as `set_outage` and `set_dropped` need."""
    if as_logged:
        return "a browser does not count outages"
    counted = [stream for stream in streams if stream.has("packets")]
    if not counted:
        return "no stream has a count of its packets"
    return None if is_timed and _counted_s(counted) else NO_TIMES


def _counted_s(counted: list[Stream]) -> float:
    return covered_s(stream.span("packets") for stream in counted)


def set_outage(block: MetricBlock, streams: list[Stream]) -> None:
    """The share of the time in which any of the streams was cut off."""
    counted = [stream for stream in streams if stream.has("packets")]
    outages = [outage for stream in counted for outage in stream.outages]
    unexplained = [stall for stream in counted for stall in stream.unexplained]
    outage_s, observed_s = covered_s(outages), _counted_s(counted)
    if covered_s(outages + unexplained) > outage_s + _LATENESS_S:
        block.set_missing("outage_ratio", "a stream stood still, and no `remote-outbound-rtp` tells why")
        return
    block.set_ratio("outage_ratio", min(outage_s, observed_s), observed_s, NO_TIMES)


def set_dropped(block: MetricBlock, streams: list[Stream]) -> None:
    """1 if the call ends in an outage, or never carried a packet. How long it would have gone on is unknown."""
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


class Stretches(NamedTuple):
    """Equal parts of a call."""

    start: float
    width_s: int
    length: int

    @classmethod
    def between(cls, start: float, end: float, width_s: int) -> "Stretches":
        return cls(start, width_s, max(math.ceil((end - start - _LATENESS_S) / width_s), 1))

    @property
    def edges(self) -> Array:
        return self.start + self.width_s * np.arange(self.length + 1)


def per_second(streams: list[Stream], start: float, end: float) -> list[QoeSecond]:
    """The series of one direction."""
    if not streams:
        return []
    stretches = Stretches.between(start, end, 1)
    values = _over_time(streams, stretches)
    columns = zip(_listed(values["throughput_kbps"]), _listed(values["packet_loss_rate"]), strict=True)
    return [
        QoeSecond(second=second, offered_kbps=None, throughput_kbps=kbps, packet_loss_rate=loss, queue_delay_ms=None)
        for second, (kbps, loss) in enumerate(columns)
    ]


def call_series(
    streams: list[Stream], round_trip_times_ms: list[Sample], start: float, end: float
) -> QualitySeries | None:
    """Every metric that the streams have, in at most 300 stretches of whole seconds."""
    stretches = Stretches.between(start, end, max(math.ceil((end - start) / _MOST_POINTS), 1))
    values = _over_time(streams, stretches) | {"round_trip_time_ms": _means(round_trip_times_ms, stretches)}
    scores = {name: _listed(column) for name, column in values.items() if np.isfinite(column).any()}
    if not scores:
        return None
    starts = [float(number * stretches.width_s) for number in range(stretches.length)]
    return QualitySeries(axis="second", at=starts, scores=scores)


def _over_time(streams: list[Stream], stretches: Stretches) -> dict[str, Array]:
    """NaN stands where a metric has no value."""

    def gained(counter: str, *also: str) -> Array:
        return _sum((_gains(s.totals[counter], stretches) for s in streams if s.has(counter, *also)), stretches)

    def rate(counter: str) -> Array:
        return _sum((_rates(s.totals[counter], stretches) for s in streams if s.has(counter)), stretches)

    lost = np.maximum(gained("lost", "packets"), 0)
    offered = gained("packets", "lost")
    if any(stream.direction == "inbound" for stream in streams):
        offered = offered + lost
    freezes = [_seconds_frozen(stream) for stream in streams if stream.picture and stream.picture.seconds]
    frozen_s = _sum((_gains(totals, stretches) for totals in freezes), stretches)
    observed_s = _sum((_observed_s(totals, stretches) for totals in freezes), stretches)
    return {
        "throughput_kbps": rate("bytes") * 8 / 1000,
        "packet_loss_rate": _ratios(lost, np.maximum(offered, lost)),
        "jitter_ms": _means([sample for stream in streams for sample in stream.jitter_ms], stretches),
        "concealed_audio_ratio": _ratios(
            gained("concealed_samples", "audio_samples"), gained("audio_samples", "concealed_samples")
        ),
        "rebuffer_ratio": _ratios(frozen_s, observed_s),
        "frames_per_second": rate("frames"),
    }


def _observed_s(totals: list[Sample], stretches: Stretches) -> Array:
    """How much of each stretch lies between the first sample and the last."""
    seconds = np.diff(np.clip(stretches.edges, totals[0].time, totals[-1].time))
    return np.where(seconds > 0, seconds, np.nan)


def _gains(totals: list[Sample], stretches: Stretches) -> Array:
    times, values = zip(*totals, strict=True)
    gains = np.diff(np.interp(stretches.edges, times, values))
    return np.where(np.isnan(_observed_s(totals, stretches)), np.nan, gains)


def _rates(totals: list[Sample], stretches: Stretches) -> Array:
    return _ratios(_gains(totals, stretches), _observed_s(totals, stretches))


def _seconds_frozen(stream: Stream) -> list[Sample]:
    """A running total that rises while the picture stands still."""
    start, end = stream.sampled_span() or (0, 0)
    totals = [Sample(start, 0)]
    for still in joined(stream.picture.stills if stream.picture else ()):
        before = Sample(max(still.start, start), totals[-1].value)
        totals += [before, Sample(still.end, before.value + still.end - before.time)]
    return [*totals, Sample(max(end, totals[-1].time), totals[-1].value)]


def _means(samples: list[Sample], stretches: Stretches) -> Array:
    """A sample describes the time before it, so one on an edge belongs to the stretch that ends there."""
    times, values = np.array(samples, float).reshape(-1, 2).T
    offsets = times - stretches.start
    places = np.maximum(np.ceil((offsets - _LATENESS_S) / stretches.width_s) - 1, 0)
    is_inside = (offsets >= -_LATENESS_S) & (places < stretches.length)
    bins = places[is_inside].astype(int)
    sums = np.bincount(bins, values[is_inside], stretches.length)
    return _ratios(sums, np.bincount(bins, minlength=stretches.length))


def _sum(columns: Iterable[Array], stretches: Stretches) -> Array:
    """NaN only where no column has a value. One column at a time, since a call may have thousands of streams."""
    total = np.full(stretches.length, np.nan)
    for column in columns:
        total = np.where(np.isnan(total), column, total + np.where(np.isnan(column), 0, column))
    return total


def _ratios(parts: Array, wholes: Array) -> Array:
    ratios: Array = parts / np.where(wholes > 1e-9, wholes, np.nan)
    return ratios


def _listed(column: Array) -> list[float | None]:
    return [None if math.isnan(value) else value for value in column.round(4).tolist()]
