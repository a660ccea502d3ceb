"""Measuring one file of WebRTC statistics as one call."""

from dataclasses import dataclass
from pathlib import Path

from mtp_core.base.notices import Notice
from mtp_core.measuring.block import MetricBlock
from mtp_core.measuring.network.options import LONGEST_CALL_S, QoeOptions
from mtp_core.measuring.network.video import VideoBlock
from mtp_core.measuring.network.webrtc import checks, pooling
from mtp_core.measuring.network.webrtc.files import read_stats
from mtp_core.measuring.network.webrtc.series import call_series, per_second
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import Direction, Stream, ice_round_trip_times_ms, streams_of
from mtp_models.dicts.vc_network_qoe import QoeDirection, QoeStream, QualitySeries


@dataclass(frozen=True, kw_only=True)
class WebrtcCall:
    block: VideoBlock
    outbound: QoeDirection
    inbound: QoeDirection
    streams: list[QoeStream]


def measure_call(path: Path, options: QoeOptions, findings: list[Notice]) -> WebrtcCall:
    """Pool the streams of all the file's connections. Warnings go into `findings`."""
    unit_s = None
    if "timestamp" in options.units:
        unit_s = options.microseconds_in("timestamp") / 1e6
    objects, is_timed = read_stats(path, unit_s, findings)
    streams = streams_of(objects)
    checks.refuse_impossible_streams(streams, str(path))
    findings += checks.warnings_about(streams, str(path))
    if is_timed and (warning := checks.warning_about_times(streams, str(path))):
        findings.append(warning)
        is_timed = False
    call = _Call(streams, is_timed)
    outbound, inbound = call.direction("outbound"), call.direction("inbound")
    block = call.whole(outbound, ice_round_trip_times_ms(objects))
    if block.metrics["edge_freeze_ratio"]:
        message = "video stands still at the start or the end of the call, which `rebuffer_ratio` does not count"
        findings.append(Notice(rule="frozen-edge", path=str(path), message=message))
    return WebrtcCall(block=block, outbound=outbound, inbound=inbound, streams=[call.one(stream) for stream in streams])


class _Call:
    def __init__(self, streams: list[Stream], is_timed: bool) -> None:
        self._streams = streams
        self._is_timed = is_timed
        times = [time for stream in streams for time in stream.sampled_span() or ()]
        self._start, self._end = min(times, default=0), max(times, default=0)
        self._has_series = is_timed and self._start < self._end

    def whole(self, outbound: QoeDirection, ice_round_trip_times: list[Sample]) -> VideoBlock:
        """What this side received, but for the throughput, which is that of both directions."""
        inbound = self._going("inbound")
        block = VideoBlock(counts={"streams": len(self._streams)})
        pooling.set_throughput(block, self._streams, is_timed=self._is_timed)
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
        pooling.set_freezes(block, inbound, is_timed=self._is_timed)
        # A side goes on sending to a call that is dead, so only what it receives shows the end.
        media = [stream for stream in inbound if stream.has("packets") and stream.total("packets")] or self._streams
        video = [stream for stream in media if stream.kind == "video"]
        pooling.set_duration(block, "call_duration_s", media, is_timed=self._is_timed)
        pooling.set_duration(block, "video_duration_s", video, is_timed=self._is_timed)
        if series := self._series(inbound, round_trip_times):
            # Each direction has these in its own series, and frame rates do not add up.
            for name in "throughput_kbps", "packet_loss_rate", "frames_per_second":
                series["scores"].pop(name, None)
            block.quality = series
        return block

    def direction(self, direction: Direction) -> QoeDirection:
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
            pooling.set_freezes(block, [stream], is_timed=self._is_timed)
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

    def _going(self, direction: Direction) -> list[Stream]:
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


def _no_stream(direction: Direction) -> str:
    return f"the file has no {direction} stream"


def _round_trip_times(streams: list[Stream]) -> list[Sample]:
    return [sample for stream in streams for sample in stream.round_trip_time_ms]
