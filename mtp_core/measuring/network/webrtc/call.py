"""Measuring one file of WebRTC statistics as one call, and telling when its numbers cannot be trusted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mtp_core.base.findings import Finding, InvalidInput
from mtp_core.base.garbage_collection import garbage_collection_paused
from mtp_core.base.options import option
from mtp_core.base.wording import counted, quote
from mtp_core.measuring.network.options import LONGEST_CALL_S, QoeOptions
from mtp_core.measuring.network.video import VideoBlock
from mtp_core.measuring.network.webrtc import pooling
from mtp_core.measuring.network.webrtc.files import read_stats
from mtp_core.measuring.network.webrtc.freezes import picture_of
from mtp_core.measuring.network.webrtc.outages import with_outages
from mtp_core.measuring.network.webrtc.pooling import call_series, per_second
from mtp_core.measuring.network.webrtc.spans import Span, covered_s, joined
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import Stream, hold_lost_streams, ice_round_trip_times_ms, streams_of
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_models.dicts.vc_network_qoe import (
    QoeDirection,
    QoeFreeze,
    QoeOutage,
    QoeStream,
    QoeVideo,
    QualitySeries,
    StreamDirection,
)

# No stream restarts this often, but two connections that take turns under one id seem to.
_MOST_RESTARTS = 2
_MOST_RESTARTS_PER_SAMPLE = 1 / 4
# Chrome gives the same report again for 50 ms, so no log has new ones as often as this.
_SHORTEST_POLL_S = 0.02


@dataclass(frozen=True, kw_only=True)
class WebrtcCall:
    block: VideoBlock
    outbound: QoeDirection
    inbound: QoeDirection
    streams: list[QoeStream]
    outages: list[QoeOutage]


# Samples hold no cycles, yet the collector scans them as they pile up.
@garbage_collection_paused()
def measure_call(path: Path, options: QoeOptions, findings: list[Finding]) -> WebrtcCall:
    """Pool the streams of all the file's connections. Warnings go into `findings`."""
    unit_s = None
    if "timestamp" in options.units:
        unit_s = options.microseconds_in("timestamp") / 1e6
    objects, is_timed, has_start = read_stats(path, unit_s, options.encoding, findings)
    if is_timed and not options.as_logged:
        hold_lost_streams(objects)
    streams = streams_of(objects)
    refuse_impossible_streams(streams, str(path))
    if is_timed and (warning := warning_about_times(streams, str(path))):
        findings.append(warning)
        is_timed = False
    if is_timed and not options.as_logged:
        streams = with_outages(streams)
    findings += warnings_about(streams, str(path))
    streams = [
        replace(stream, picture=picture_of(stream, is_timed=is_timed, as_logged=options.as_logged))
        for stream in streams
    ]
    call = _Call(streams, is_timed=is_timed, as_logged=options.as_logged)
    outbound, inbound = call.direction("outbound"), call.direction("inbound")
    block = call.whole(outbound, ice_round_trip_times_ms(objects))
    if not has_start and not options.as_logged:
        for name in "call_duration_s", "video_duration_s":
            block.set_missing(name, "the dump has lost the call's start; log `getStats()` for a long call")
    if options.as_logged and block.metrics["edge_freeze_ratio"]:
        message = "video stands still at the start or the end of the call, which `rebuffer_ratio` does not count"
        findings.append(Finding(rule="frozen-edge", path=str(path), message=message))
    return WebrtcCall(
        block=block,
        outbound=outbound,
        inbound=inbound,
        streams=[call.one(stream) for stream in streams],
        outages=call.outages(),
    )


class _Call:
    def __init__(self, streams: list[Stream], *, is_timed: bool, as_logged: bool) -> None:
        self._as_logged = as_logged
        self._streams = streams
        self._is_timed = is_timed
        times = [time for stream in streams for time in stream.sampled_span() or ()]
        self._start, self._end = min(times, default=0), max(times, default=0)
        self._has_series = is_timed and self._start < self._end

    def whole(self, outbound: QoeDirection, ice_round_trip_times: list[Sample]) -> VideoBlock:
        """What this side received, but for the throughput, which is that of both directions."""
        inbound = self._going("inbound")
        block = VideoBlock(counts={"streams": len(self._streams)})
        pooling.set_throughput(block, self._streams if self._as_logged else self._each_once(), is_timed=self._is_timed)
        pooling.set_loss(block, inbound)
        pooling.set_jitter(block, inbound)
        if not inbound:
            block.missing |= dict.fromkeys(block.missing.keys() - {"throughput_kbps"}, _no_stream("inbound"))
        outbound_reason = outbound["missing"].get("packet_loss_rate", "")
        block.set("outbound_packet_loss_rate", outbound["metrics"]["packet_loss_rate"], outbound_reason)
        # RTCP takes the path of the media. A side that only receives may have no such measurement.
        round_trip_times = _round_trip_times(self._streams) or ice_round_trip_times
        pooling.set_round_trip_time(block, round_trip_times)
        pooling.set_concealment(block, inbound)
        pooling.set_freezes(block, inbound, as_logged=self._as_logged)
        if reason := self._why_no_outage_shows(self._streams):
            block.set_missing("outage_ratio", reason)
            block.set_missing("dropped_call_count", reason)
        else:
            pooling.set_outage(block, self._streams)
            pooling.set_dropped(block, self._streams)
        # A side goes on sending to a call that is dead, so only what it receives shows the end.
        media = [stream for stream in inbound if _carried_packets(stream)] or self._streams
        video = [stream for stream in media if stream.kind == "video"]
        pooling.set_duration(block, "call_duration_s", media, is_timed=self._is_timed)
        pooling.set_duration(block, "video_duration_s", video, is_timed=self._is_timed)
        if series := self._series(inbound, round_trip_times):
            # Each direction has these in its own series, and frame rates do not add up.
            for name in "throughput_kbps", "packet_loss_rate", "frames_per_second":
                series["scores"].pop(name, None)
            block.quality = series
        if self._has_series and any(stream.kind == "video" for stream in inbound):
            stills = sorted(still for stream in inbound if stream.picture for still in stream.picture.stills)
            freezes = [QoeFreeze(start_s=start, end_s=end) for start, end in map(self._from_start, stills)]
            block.video = QoeVideo(start_s=None, duration_s=round(self._end - self._start, 3), freezes=freezes)
        return block

    def outages(self) -> list[QoeOutage]:
        spans = joined(outage for stream in self._streams for outage in stream.outages)
        return [QoeOutage(start_s=start, end_s=end) for start, end in map(self._from_start, spans)]

    def direction(self, direction: StreamDirection) -> QoeDirection:
        streams = self._going(direction)
        block = self._network_block(streams)
        if not streams:
            block.missing = dict.fromkeys(block.missing, _no_stream(direction))
        series = []
        if self._has_series and self._end - self._start <= LONGEST_CALL_S:
            series = per_second(streams, self._start, self._end)
        return QoeDirection(metrics=block.metrics, counts=block.counts, missing=block.missing, series=series)

    def one(self, stream: Stream) -> QoeStream:
        block = self._network_block([stream])
        block.counts["restarts"] = len(stream.restarts)
        if stream.direction == "outbound":
            pooling.set_round_trip_time(block, stream.round_trip_time_ms)
        elif stream.kind == "audio":
            pooling.set_concealment(block, [stream])
        elif stream.kind == "video":
            pooling.set_freezes(block, [stream], as_logged=self._as_logged)
        if reason := self._why_no_outage_shows([stream]):
            block.set_missing("outage_ratio", reason)
        else:
            pooling.set_outage(block, [stream])
        pooling.set_duration(block, "call_duration_s", [stream], is_timed=self._is_timed)
        return QoeStream(
            connection=stream.connection or None,
            id=stream.id,
            direction=stream.direction,
            kind=stream.kind,
            metrics=block.metrics,
            counts=block.counts,
            missing=block.missing,
            series=self._series([stream], stream.round_trip_time_ms),
        )

    def _each_once(self) -> list[Stream]:
        """A file with both ends of a call has each stream twice. What arrived counts."""
        received = {(stream.ssrc, stream.kind) for stream in self._going("inbound") if stream.ssrc}
        sent = [stream for stream in self._going("outbound") if (stream.ssrc, stream.kind) not in received]
        return self._going("inbound") + sent

    def _why_no_outage_shows(self, streams: list[Stream]) -> str | None:
        return pooling.why_no_outage_shows(streams, is_timed=self._is_timed, as_logged=self._as_logged)

    def _from_start(self, span: Span) -> Span:
        return Span(round(max(span.start - self._start, 0), 3), round(span.end - self._start, 3))

    def _going(self, direction: StreamDirection) -> list[Stream]:
        return [stream for stream in self._streams if stream.direction == direction]

    def _network_block(self, streams: list[Stream]) -> MetricBlock:
        block = MetricBlock()
        pooling.set_throughput(block, streams, is_timed=self._is_timed)
        pooling.set_loss(block, streams)
        pooling.set_jitter(block, streams)
        return block

    def _series(self, streams: list[Stream], round_trip_times: list[Sample]) -> QualitySeries | None:
        if not self._has_series:
            return None
        return call_series(streams, round_trip_times, self._start, self._end)


def _carried_packets(stream: Stream) -> bool:
    return stream.has("packets") and stream.total("packets") > 0


def _no_stream(direction: StreamDirection) -> str:
    return f"the file has no {direction} stream"


def _round_trip_times(streams: list[Stream]) -> list[Sample]:
    return [sample for stream in streams for sample in stream.round_trip_time_ms]


def refuse_impossible_streams(streams: list[Stream], path: str) -> None:
    errors = []
    for stream in streams:
        start, end = stream.sampled_span() or (0, 0)
        if end - start > LONGEST_CALL_S:
            unit = option("units", {"timestamp": "us"}, flag="--unit")
            message = f"{_name(stream)} spans more than the limit of 24 hours; {unit} gives another unit"
            errors.append(Finding(severity="error", rule="input-limit", path=path, message=message))
        if stream.restarts and _is_two_streams(stream):
            message = (
                f"the packet count of {_name(stream)} goes up and down, so the log seems to mix connections; "
                'write each report as `{"connection": NAME, "stats": REPORT}`'
            )
            errors.append(Finding(severity="error", rule="damaged", path=path, message=message))
    if errors:
        raise InvalidInput(errors)


def warnings_about(streams: list[Stream], path: str) -> Iterator[Finding]:
    if not any(stream.total(counter) for stream in streams for counter in stream.totals):
        message = "no stream carried a packet; the call did not connect, or was closed before the file was saved"
        yield Finding(rule="incomplete-stats", path=path, message=message)
    for stream in streams:
        if stream.restarts:
            message = f"{_name(stream)} has {counted(len(stream.restarts), 'restart')}; its counts are added up"
            yield Finding(rule="counter-restart", path=path, message=message)
        if stream.direction == "inbound" and not stream.has("packets", "lost"):
            message = f"{_name(stream)} lacks `packetsReceived` or `packetsLost`, so the loss leaves it out"
            yield Finding(rule="incomplete-stats", path=path, message=message)
        elif stream.uncounted_packets:
            message = (
                f"about {stream.uncounted_packets:,} packets of {_name(stream)} were lost in an outage that "
                "`packetsLost` leaves out; the loss counts them"
            )
            yield Finding(rule="uncounted-loss", path=path, message=message)
        if stream.unexplained:
            message = (
                f"{_name(stream)} received nothing for {covered_s(stream.unexplained):.0f} s while other streams did, "
                "and has no `remote-outbound-rtp` to tell whether it was turned off; the browser's counts stand"
            )
            yield Finding(rule="incomplete-stats", path=path, message=message)


def warning_about_times(streams: list[Stream], path: str) -> Finding | None:
    """Seconds that are read as milliseconds would make every rate a thousand times too high."""
    intervals = []
    for stream in streams:
        for samples in stream.totals.values():
            if steps := len({sample.time for sample in samples}) - 1:
                intervals.append((samples[-1].time - samples[0].time) / steps)
    if not intervals or max(intervals) >= _SHORTEST_POLL_S:
        return None
    unit = option("units", {"timestamp": "s"}, flag="--unit")
    message = f"the snapshots are too close together for their times to be used; {unit} gives another unit"
    return Finding(rule="incomplete-stats", path=path, message=message)


def _is_two_streams(stream: Stream) -> bool:
    times = [sample.time for sample in stream.totals["packets"]]
    has_two_samples_at_each_time = len(set(times)) <= len(times) / 2
    restarts_often = len(stream.restarts) > max(_MOST_RESTARTS, _MOST_RESTARTS_PER_SAMPLE * len(times))
    return has_two_samples_at_each_time or restarts_often


def _name(stream: Stream) -> str:
    if stream.connection:
        return f"{quote(stream.id)} of {quote(stream.connection)}"
    return quote(stream.id)
