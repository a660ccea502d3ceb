"""From stats objects to RTP streams, whose counters run on across restarts."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import Literal

from mtp_core.measuring.network.webrtc import stats
from mtp_core.measuring.network.webrtc.spans import Span, flat_spans, joined, until_resumed
from mtp_core.measuring.network.webrtc.stats import Sample, StatsObject
from mtp_models.dicts.vc_network_qoe import StreamDirection

StillKind = Literal["freeze", "pause", "edge"]

_INBOUND_COUNTERS = {
    "packets": "packetsReceived",
    "bytes": "bytesReceived",
    "concealed_samples": "concealedSamples",
    "audio_samples": "totalSamplesReceived",
    "frames": "framesDecoded",
    "frames_received": "framesReceived",
    "freezes": "freezeCount",
    "frozen_s": "totalFreezesDuration",
    "paused_s": "totalPausesDuration",
    "played_s": "totalInterFrameDelay",
}
_OUTBOUND_COUNTERS = {"packets": "packetsSent", "bytes": "bytesSent"}
# The objects of one report differ a little in their times.
_SAME_REPORT_S = 0.05
# RTCP reports come at most 7.5 s apart, and so do the answers to ICE's checks.
SHORTEST_SILENCE_S = 8
_SHORTEST_LAST_SILENCE_S = 5
# The objects of a connection that is being closed go one after another.
_SHORTEST_LOSS_S = 3
_SIGNS_OF_LIFE = ("bytesReceived", "packetsReceived", "responsesReceived")
_SSRC_IN_ID = re.compile(r"(?:[IO]T\w+[AV]|Stream_|^ssrc_)(\d+)")


@dataclass(frozen=True, kw_only=True)
class Link:
    """What a connection heard of the other side, apart from its media."""

    heard: list[Sample]
    """A running count of the samples in which anything had arrived. Empty if the file does not tell."""
    silences: list[Span]
    """When nothing at all came, for longer than on a connection that lives."""
    failed: list[Span]
    """When `dtlsState` said so."""
    closed: list[Span]
    """After either side hung up."""
    polled_at: list[float]
    """The times of its snapshots, in order."""
    receiver_reports: list[float]
    """When each arrived."""


@dataclass(kw_only=True)
class Picture:
    """How long the picture of an inbound stream stood still."""

    played_s: float
    seconds: dict[StillKind, float] = field(default_factory=dict)
    """Only the kinds that the file tells of."""
    count: int | None = None
    stills: list[Span] = field(default_factory=list)

    def add(self, stills: list[Span], *, is_counted: bool) -> None:
        self.stills += stills
        if stills and not is_counted:
            self.count = (self.count or 0) + len(stills)


@dataclass(frozen=True, kw_only=True)
class Stream:
    connection: str
    id: str
    direction: StreamDirection
    kind: str | None
    ssrc: str | None
    link: Link
    totals: dict[str, list[Sample]]
    """The running total of each counter that the stream has, from the stream's start."""
    jitter_ms: list[Sample]
    round_trip_time_ms: list[Sample]
    packets_sent: list[Sample]
    """For an inbound stream: the running total that its sender reported."""
    restarts: list[float]
    """The time of the last sample before each restart."""
    screen_shares: list[Span]
    outages: list[Span] = field(default_factory=list)
    idle: list[Span] = field(default_factory=list)
    """When its sender sent nothing."""
    unexplained: list[Span] = field(default_factory=list)
    """When it received nothing, and the file does not tell why."""
    uncounted_packets: int = 0
    """The lost packets that the browser did not count. They are in `totals`."""
    picture: Picture | None = None

    def has(self, *counters: str) -> bool:
        return all(counter in self.totals for counter in counters)

    def total(self, counter: str) -> float:
        return self.totals[counter][-1].value

    def growth(self, counter: str) -> float:
        """What was counted between the first sample and the last."""
        return self.total(counter) - self.totals[counter][0].value

    def span(self, counter: str) -> Span:
        return Span(self.totals[counter][0].time, self.totals[counter][-1].time)

    def rising_span(self, counter: str) -> Span | None:
        """From the sample before the counter first rose to the sample at which it last did."""
        rises = [(before, after) for before, after in pairwise(self.totals[counter]) if after.value > before.value]
        if not rises:
            return None
        return Span(rises[0][0].time, rises[-1][1].time)

    def sampled_span(self) -> Span | None:
        """From its first sample to its last. The other side's reports are left out, as they may have its clock."""
        for counter in self.totals:
            if counter != "lost" or self.direction == "inbound":
                return self.span(counter)
        return None


def hold_lost_streams(objects: list[StatsObject]) -> None:
    """A stream that leaves the reports as its connection dies is out, and has not ended. Its counters stand still."""
    for members in _by_connection(objects):
        link = _link_of(members)
        for member in members:
            packets = member.numbers.get("packetsReceived") or member.numbers.get("packetsSent")
            if packets and member.type in stats.STREAM_TYPES and (end := _dead_until(link, packets[-1].time)):
                member.disconnected_until = max(end, member.disconnected_until or end)
    for stats_object in objects:
        stats_object.hold_while_disconnected()


def _dead_until(link: Link, last_sample: float) -> float | None:
    """When the connection came back or was closed. None unless it was dead by the snapshot after this sample."""
    since = last_sample + _SAME_REPORT_S
    next_snapshot = next((time for time in link.polled_at if time > since), since)
    for dead in joined([*link.silences, *link.failed]):
        end = min([dead.end, *(span.start for span in link.closed if span.end > since)])
        if dead.start <= next_snapshot + _SAME_REPORT_S and end - next_snapshot >= _SHORTEST_LOSS_S:
            return end
    return None


def streams_of(objects: list[StatsObject]) -> list[Stream]:
    streams = []
    for members in _by_connection(objects):
        tracks = {track.id: track for track in members if track.type == stats.TRACK}
        receiver_reports = [report for report in members if report.type == stats.REMOTE_INBOUND]
        sender_reports = [report for report in members if report.type == stats.REMOTE_OUTBOUND]
        link = _link_of(members)
        # The legacy objects describe the same streams as the standard ones.
        has_standard_streams = any(member.type in (stats.INBOUND, stats.OUTBOUND) for member in members)
        for member in members:
            if member.type == stats.INBOUND:
                # Older browsers count freezes and concealment on the track.
                track = tracks.pop(member.label("trackId") or "", None)
                streams.append(_stream(member, "inbound", link, track, _remote_report(member, sender_reports)))
            elif member.type == stats.OUTBOUND:
                streams.append(_stream(member, "outbound", link, _remote_report(member, receiver_reports)))
            elif member.type == stats.LEGACY_STREAM and not has_standard_streams:
                streams.append(_legacy_stream(member, link))
    return [stream for stream in streams if stream.totals or stream.jitter_ms]


def ice_round_trip_times_ms(objects: list[StatsObject]) -> list[Sample]:
    """The round-trip times of each candidate pair while it was in use."""
    samples = []
    for members in _by_connection(objects):
        for pair, start, end in _pairs_in_use(members):
            for sample in _gauge(pair.numbers.get("currentRoundTripTime", []), 1000):
                if start - _SAME_REPORT_S <= sample.time <= end + _SAME_REPORT_S:
                    samples.append(sample)
    return samples


def _by_connection(objects: list[StatsObject]) -> list[list[StatsObject]]:
    groups = defaultdict(list)
    for stats_object in objects:
        groups[stats_object.connection].append(stats_object)
    return list(groups.values())


def _link_of(members: list[StatsObject]) -> Link:
    steps: set[tuple[float, bool]] = set()
    closed: list[Span] = []
    failed: list[Span] = []
    polled_at: set[float] = set()
    reported_at: set[float] = set()
    for member in members:
        if member.type in (stats.TRANSPORT, stats.CANDIDATE_PAIR):
            for counter in _SIGNS_OF_LIFE:
                for before, after in pairwise(member.numbers.get(counter, ())):
                    # A rise is put first among the samples of its report, so that the others add no quiet time.
                    has_risen = after.value > before.value
                    steps.add((after.time - has_risen * _SAME_REPORT_S, has_risen))
                    polled_at.add(after.time)
            states = member.labels.get("dtlsState", [])
            polled_at.update(time for time, _ in states)
            closed += _spans_labelled(states, "closed")
            failed += _spans_labelled(states, "failed")
        elif member.type == stats.REMOTE_INBOUND:
            reported_at.update(sample.time for sample in member.numbers.get("packetsLost", ()))
    in_order = sorted(steps)
    counts = accumulate(int(has_risen) for _, has_risen in in_order)
    heard = [Sample(time, count) for (time, _), count in zip(in_order, counts, strict=True) if count]
    return Link(
        heard=heard,
        silences=_silences(heard),
        failed=failed,
        closed=closed,
        polled_at=sorted(polled_at),
        receiver_reports=sorted(reported_at),
    )


def _silences(heard: list[Sample]) -> list[Span]:
    """Chrome's samples may stop before the last silence is long enough."""
    quiet = until_resumed(flat_spans(heard, 1), heard)
    silences = [span for span in quiet if span.length >= SHORTEST_SILENCE_S]
    if quiet and quiet[-1].end == heard[-1].time and quiet[-1] not in silences:
        usual_s = max((span.length for span in quiet[:-1]), default=0)
        if quiet[-1].length >= max(2 * usual_s, _SHORTEST_LAST_SILENCE_S):
            silences.append(quiet[-1])
    return silences


def _spans_labelled(labels: list[tuple[float, str]], wanted: str, samples: Iterable[Sample] = ()) -> list[Span]:
    """`samples` has the times of all reports, for a member that is left out when it has its usual value."""
    if not any(value == wanted for _, value in labels):
        return []
    by_time = {sample.time: "" for sample in samples} | dict(labels)
    return [
        span
        for span in flat_spans([Sample(time, value == wanted) for time, value in sorted(by_time.items())], 0)
        if by_time[span.start] == wanted
    ]


def _pairs_in_use(members: list[StatsObject]) -> Iterator[tuple[StatsObject, float, float]]:
    """Each pair that was used, with the first and the last time. Without a transport, the pair itself must say so."""
    times_by_pair = defaultdict(list)
    for member in members:
        for time, pair_id in member.labels.get("selectedCandidatePairId", []):
            times_by_pair[pair_id].append(time)
    pairs = [member for member in members if member.type == stats.CANDIDATE_PAIR]
    for flag in "selected", "nominated":
        if not any(times_by_pair.values()):
            for pair in pairs:
                times_by_pair[pair.id] += [time for time, value in pair.labels.get(flag, []) if value == "true"]
    for pair in pairs:
        if times := times_by_pair[pair.id]:
            yield pair, min(times), max(times)
        elif len(pairs) == 1:
            yield pair, -math.inf, math.inf


def _remote_report(local: StatsObject, reports: list[StatsObject]) -> StatsObject | None:
    """What the other side said of a stream."""
    for report in reports:
        ssrc, local_id = report.label("ssrc"), report.label("localId")
        if ssrc and local.label("ssrc"):
            if ssrc == local.label("ssrc"):
                return report
        elif local_id == local.id:
            return report
    return None


def _legacy_stream(legacy: StatsObject, link: Link) -> Stream:
    """The `ssrc` objects of Chrome's callback API have their times in milliseconds."""
    for old, new in ("googJitterReceived", "jitter"), ("googRtt", "roundTripTime"):
        legacy.numbers[new] = _gauge(legacy.numbers.get(old, []), 1 / 1000)
    if legacy.id.endswith("_send") or "packetsSent" in legacy.numbers:
        return _stream(legacy, "outbound", link)
    return _stream(legacy, "inbound", link)


def _stream(
    rtp: StatsObject,
    direction: StreamDirection,
    link: Link,
    companion: StatsObject | None = None,
    sender: StatsObject | None = None,
) -> Stream:
    """`companion` supplies the members that the stream's own object lacks."""
    numbers = dict(rtp.numbers)
    if companion:
        numbers = companion.numbers | numbers
    counters = _INBOUND_COUNTERS
    if direction == "outbound":
        counters = _OUTBOUND_COUNTERS
    packets = numbers.get(counters["packets"], [])
    restarts = [before.time for before, after in pairwise(packets) if after.value < before.value]
    totals = {name: _running_total(numbers.get(member, []), restarts) for name, member in counters.items()}
    totals["lost"] = _running_total(numbers.get("packetsLost", []), restarts, may_fall=True)
    jitter_ms = _gauge(numbers.get("jitter", []), 1000)
    if direction == "inbound":
        # Jitter keeps its last value while nothing arrives.
        idle_times = _idle_times(totals["packets"])
        jitter_ms = [sample for sample in jitter_ms if sample.time not in idle_times]
    packets_sent = []
    if sender:
        packets_sent = _running_total(sender.numbers.get("packetsSent", []), restarts)
    return Stream(
        connection=rtp.connection,
        id=rtp.id,
        direction=direction,
        kind=_kind(rtp, numbers),
        ssrc=rtp.label("ssrc") or next(iter(_SSRC_IN_ID.findall(rtp.id)), None),
        link=link,
        totals={name: samples for name, samples in totals.items() if samples},
        jitter_ms=jitter_ms,
        # Some browsers give 0 until the first measurement.
        round_trip_time_ms=[sample for sample in _gauge(numbers.get("roundTripTime", []), 1000) if sample.value],
        packets_sent=packets_sent,
        restarts=restarts,
        screen_shares=_spans_labelled(rtp.labels.get("contentType", []), "screenshare", packets),
    )


def _kind(rtp: StatsObject, numbers: dict[str, list[Sample]]) -> str | None:
    stated = rtp.label("kind") or rtp.label("mediaType")
    if stated in ("audio", "video"):
        return stated
    if "framesDecoded" in numbers or "video" in rtp.id.lower():
        return "video"
    if "totalSamplesReceived" in numbers or "audio" in rtp.id.lower():
        return "audio"
    return None


def _running_total(samples: list[Sample], restarts: list[float], *, may_fall: bool = False) -> list[Sample]:
    """A counter that falls has restarted from 0, and so has every counter of a stream whose packet count fell.

    Only the loss may fall by itself, when a packet arrives late or twice. It can then be negative, which counts as 0.
    """
    totals = []
    carried = previous = 0.0
    previous_part = 0
    for time, value in samples:
        part = bisect_left(restarts, time)
        if part != previous_part or (value < previous and not may_fall):
            carried += previous
        previous, previous_part = max(value, 0), part
        totals.append(Sample(time, carried + previous))
    return totals


def _idle_times(packets: list[Sample]) -> set[float]:
    """The times of the samples at which no packet was new."""
    counts = [Sample(-math.inf, 0), *packets]
    busy_times = {after.time for before, after in pairwise(counts) if after.value > before.value}
    return {sample.time for sample in packets} - busy_times


def _gauge(samples: list[Sample], factor: float) -> list[Sample]:
    """Each measurement once, though every poll repeats it until the next. A negative value means unknown."""
    return [Sample(time, factor * value) for (time, value), _ in groupby(samples) if value >= 0]
