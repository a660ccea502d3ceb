"""Telling an outage from a sender that had nothing to send, and correcting the browser's counters for both.

A browser counts a loss only when the next packet arrives, and Chrome takes a long gap in the sequence numbers for a
new start. So an outage is missing from `packetsLost`. A muted microphone, in turn, is counted as concealed audio.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from mtp_core.measuring.network.webrtc.spans import (
    Span,
    flat_spans,
    gain,
    joined,
    poll_at,
    rate_while_rising,
    samples_in,
    until_resumed,
    value_at,
)
from mtp_core.measuring.network.webrtc.stats import Sample
from mtp_core.measuring.network.webrtc.streams import SHORTEST_SILENCE_S, Stream

# In silence, Opus with DTX still sends a packet every 0.4 s.
_SHORTEST_STALL_S = 1.5
# RFC 8083 takes a path for dead after three intervals without a receiver's report.
_SHORTEST_UNREPORTED_S = 15
# As many packets may be in flight.
_FEW_PACKETS = 10
# Chrome counts a gap of up to 450 video packets. A smaller shortfall is padding, which not every browser counts.
_FEWEST_UNCOUNTED_VIDEO_PACKETS = 400
# The polls at a stall's ends make both the stall and the usual rate seem smaller.
_RATE_ALLOWANCE = 1.25

_Cause = Literal["outage", "idle", "unknown"]


class _Addition(NamedTuple):
    """What a counter should have gained in a span, and did not."""

    span: Span
    amount: float


def with_outages(streams: list[Stream]) -> list[Stream]:
    """The streams with their stalls, and with totals that count an outage and leave out an idle sender."""
    corrected = []
    inbound = [stream for stream in streams if stream.direction == "inbound" and stream.has("packets")]
    for stream in streams:
        if not stream.has("packets"):
            corrected.append(stream)
        elif stream.direction == "inbound":
            corrected.append(_Inbound(stream, inbound).corrected())
        else:
            corrected.append(_corrected_outbound(stream))
    return corrected


class _Inbound:
    def __init__(self, stream: Stream, inbound: list[Stream]) -> None:
        self._stream = stream
        self._others = inbound
        self._packets = stream.totals["packets"]
        self._lost = stream.totals.get("lost") or [Sample(0, 0)]
        self._stalls = flat_spans(self._packets, _SHORTEST_STALL_S)
        self._reports = self._fresh_reports()
        self._reported = Span(self._reports[0].time, self._reports[-1].time) if self._reports else Span(0, 0)
        self._shortfalls = list(self._reported_shortfalls())

    def corrected(self) -> Stream:
        by_cause: dict[_Cause, list[Span]] = {"outage": [], "idle": [], "unknown": []}
        for stall in self._stalls:
            for part in self._parts_of(stall):
                by_cause[self._cause_of(part)].append(part)
        outages = joined(until_resumed(by_cause["outage"], self._packets))
        idle = joined(part.widened(self._packets) for part in by_cause["idle"])
        idle = [part for span in idle for part in span.without(outages)]
        totals = dict(self._stream.totals)
        uncounted = [*self._shortfalls, *self._estimated_losses(outages)]
        for counter in filter(self._stream.has, ("packets", "bytes")):
            totals[counter] = _held_through(totals[counter], outages)
        if self._stream.has("lost"):
            totals["lost"] = _with_additions(totals["lost"], uncounted)
        if self._stream.has("concealed_samples", "audio_samples"):
            totals |= _corrected_audio(totals["concealed_samples"], totals["audio_samples"], outages, idle)
        return replace(
            self._stream,
            totals=totals,
            outages=outages,
            idle=idle,
            unexplained=by_cause["unknown"],
            uncounted_packets=round(sum(addition.amount for addition in uncounted)),
        )

    def _counted(self, span: Span) -> float:
        return gain(self._packets, span) + gain(self._lost, span)

    def _fresh_reports(self) -> list[Sample]:
        """The sender's reports, each once. Some logs repeat the last report under the time of every snapshot."""
        start, end = self._stream.span("packets")
        reports = [report for report in dict.fromkeys(self._stream.packets_sent) if start <= report.time <= end]
        repeats = [Span(one.time, next_.time) for one, next_ in pairwise(reports) if one.value == next_.value]
        if any(gain(self._packets, span) > self._margin(span) for span in joined(repeats)):
            repeated_at = {span.end for span in repeats}
            return [report for report in reports if report.time not in repeated_at]
        return reports

    def _margin(self, span: Span) -> float:
        """Reports arrive between two samples, so what had been counted by then is known only roughly."""
        polls = (poll_at(self._packets, time) for time in span)
        return max(sum(gain(self._packets, poll) for poll in polls) / 2, _FEW_PACKETS)

    def _reported_shortfalls(self) -> Iterator[_Addition]:
        """The packets that the sender reported, and that were counted neither as received nor as lost."""
        stalled = [stall.widened(self._packets) for stall in self._stalls]
        inside = {
            report
            for span in stalled
            for place in samples_in(self._reports, span)
            if (report := self._reports[place]).time not in span
        }
        between_stalls = [report for report in self._reports[1:-1] if report not in inside]
        suspects = until_resumed([stall for stall in self._stalls if not self._is_reported_idle(stall)], self._packets)
        culprits = sorted(set(self._culprits(suspects)))
        for earlier, later in pairwise([*self._reports[:1], *between_stalls, *self._reports[1:][-1:]]):
            span = Span(earlier.time, later.time)
            shortfall = later.value - earlier.value - self._counted(span)
            if shortfall <= _FEW_PACKETS or shortfall <= self._margin(span):
                continue
            within = list(filter(span.overlap, culprits)) or list(filter(span.overlap, suspects))
            for stall in within:
                part = Span(max(stall.start, span.start), min(stall.end, span.end))
                yield _Addition(part, shortfall * part.length / sum(map(span.overlap, within)))
            if not within and (self._stream.kind != "video" or shortfall >= _FEWEST_UNCOUNTED_VIDEO_PACKETS):
                yield _Addition(span, shortfall)

    def _culprits(self, stalls: list[Span]) -> Iterator[Span]:
        """Those that lost packets, as the usual rate tells. A mute and an outage may lie between the same reports."""
        if len(stalls) < 2:
            return
        rate, silences = rate_while_rising(self._packets), self._stream.link.silences
        likeliest_first = sorted(stalls, key=lambda stall: (stall.overlaps(silences), stall.length), reverse=True)
        for earlier, later in pairwise(self._reports):
            span = Span(earlier.time, later.time)
            unexplained = later.value - earlier.value - self._counted(span)
            if unexplained <= _FEW_PACKETS:
                continue
            for stall in likeliest_first:
                if _FEW_PACKETS < (missed := rate * span.overlap(stall)) <= 2 * unexplained:
                    unexplained -= _RATE_ALLOWANCE * missed
                    yield stall

    def _is_reported_idle(self, stall: Span) -> bool:
        """Whether a report from well within the stall shows that nothing was missed in it."""
        inside = [self._reports[place] for place in samples_in(self._reports, stall)]
        if not inside or inside[-1].time < stall.start + 1 or inside[-1] == self._reports[0]:
            return False
        first, last = inside[0], inside[-1]
        if last.time - first.time < 1:
            first = self._reports[max(samples_in(self._reports, stall).start - 1, 0)]
        span = Span(first.time, last.time)
        return last.value - first.value - self._counted(span) <= self._margin(span)

    def _parts_of(self, stall: Span) -> list[Span]:
        """A stall may change its cause: the network fails during a mute, or somebody hangs up on a dead call."""
        cuts = [stall.start]
        for time in sorted(time for span in (*self._stream.link.silences, *self._stream.link.closed) for time in span):
            if cuts[-1] + _SHORTEST_STALL_S <= time <= stall.end - _SHORTEST_STALL_S:
                cuts.append(time)
        return [Span(start, end) for start, end in pairwise([*cuts, stall.end])]

    def _cause_of(self, stall: Span) -> _Cause:
        link = self._stream.link
        if _is_mostly_in(stall, link.closed):
            return "idle"
        is_missed = stall.overlaps(addition.span for addition in self._shortfalls) and not self._is_reported_idle(stall)
        if is_missed or self._was_counted_as_lost(stall):
            return "outage"
        if not value_at(self._packets, stall.end):
            return "idle"  # The sender has yet to start.
        if _is_mostly_in(stall, self._stream.link.silences):
            return "outage"
        if stall.overlap(self._reported) >= 1 or self._played_comfort_noise(stall):
            return "idle"
        # What arrives just after a stall's start may have been under way when the network failed.
        late = Span(max(stall.start + stall.length / 2, stall.end - SHORTEST_SILENCE_S), stall.end)
        flowing = [other for other in self._others if gain(other.totals["packets"], late) >= 1]
        is_heard = bool(link.heard) and gain(link.heard, late) > 0
        if not is_heard and not any(other.connection == self._stream.connection for other in flowing):
            return "outage"
        if self._reports:
            return "idle"  # Its reports would have come through, so the sender has stopped the stream.
        return "unknown" if flowing else "outage"

    def _was_counted_as_lost(self, stall: Span) -> bool:
        around = stall.widened(self._packets)
        return gain(self._lost, around) > max(gain(self._packets, around) / 2, _FEW_PACKETS)

    def _played_comfort_noise(self, stall: Span) -> bool:
        """A receiver conceals nothing if the sender has announced silence."""
        if not self._stream.has("concealed_samples", "audio_samples"):
            return False
        totals = self._stream.totals
        return gain(totals["concealed_samples"], stall) < gain(totals["audio_samples"], stall) / 2

    def _estimated_losses(self, outages: list[Span]) -> Iterator[_Addition]:
        """Where no report tells what was sent in an outage, the stream's usual rate does."""
        rate = rate_while_rising(self._packets) if outages else 0
        for outage in outages:
            if self._was_counted_as_lost(outage):
                continue
            for part in outage.widened(self._packets).without([self._reported]):
                if part.overlap(outage):
                    yield _Addition(part, max(rate * part.length - self._counted(part), 0))


def _corrected_audio(
    concealed: list[Sample], played: list[Sample], outages: list[Span], idle: list[Span]
) -> dict[str, list[Sample]]:
    """An outage is concealed from end to end, even if playing stopped. An idle sender's time does not count."""
    sample_rate = rate_while_rising(played)
    excused = [
        _Addition(Span(before.time, after.time), before.value - after.value)
        for before, after in pairwise(concealed)
        if after.value > before.value and _is_mostly_in(Span(before.time, after.time), idle)
    ]
    corrected = {}
    for counter, totals in ("concealed_samples", concealed), ("audio_samples", played):
        unplayed = [
            _Addition(outage, sample_rate * outage.length - gain(totals, outage))
            for outage in outages
            if gain(totals, outage) < sample_rate * outage.length / 2
        ]
        corrected[counter] = _with_additions(totals, [*excused, *unplayed])
    return corrected


def _corrected_outbound(stream: Stream) -> Stream:
    """A sender learns of an outage only from the silence of the other side."""
    packets, link = stream.totals["packets"], stream.link
    start, end = stream.span("packets")
    reported_at = [time for time in link.receiver_reports if start <= time <= end]
    unreported = [Span(earlier, later) for earlier, later in pairwise([*reported_at, end])]
    over = [Span(-np.inf, start), *link.closed, Span(end, np.inf)]
    silences = [part for silence in link.silences for part in silence.without(over)]
    outages = [span for span in silences if span.length >= _SHORTEST_STALL_S and gain(packets, span) > _FEW_PACKETS]
    # Nobody reports on a stream that is not sent. A silence has the more exact times, as reports are seconds apart.
    not_sending = [*over, *flat_spans(packets, _SHORTEST_STALL_S)]
    for span in unreported:
        if span.length >= _SHORTEST_UNREPORTED_S and not span.overlaps(silences):
            outages += [part for part in span.without(not_sending) if part.length >= _SHORTEST_UNREPORTED_S]
    outages = joined([*outages, *(part for span in link.failed for part in span.without(over))])
    if not outages or not stream.has("lost"):
        return replace(stream, outages=outages)
    lost = stream.totals["lost"]
    uncounted = [
        _Addition(outage, gain(packets, outage))
        for outage in outages
        if gain(lost, outage.widened(lost)) <= _FEW_PACKETS
    ]
    return replace(
        stream,
        totals=stream.totals | {"lost": _with_additions(lost, uncounted)},
        outages=outages,
        uncounted_packets=round(sum(addition.amount for addition in uncounted)),
    )


def _is_mostly_in(span: Span, others: list[Span]) -> bool:
    return sum(map(span.overlap, others)) > span.length / 2


def _held_through(totals: list[Sample], outages: list[Span]) -> list[Sample]:
    """What came after an outage must not be spread over its end, which may lie long before the next sample."""
    polls = [(poll_at(totals, outage.end), outage.end) for outage in outages]
    held = [Sample(end, value_at(totals, poll.start)) for poll, end in polls if poll.start < end < poll.end]
    return sorted([*totals, *held]) if held else totals


def _with_additions(totals: list[Sample], additions: list[_Addition]) -> list[Sample]:
    """Each addition is spread evenly over its span."""
    if not additions:
        return totals
    known_times, known_values = zip(*totals, strict=True)
    times = np.union1d(known_times, [time for addition in additions for time in addition.span])
    steps = np.zeros(len(times))
    for span, amount in additions:
        first, last = np.searchsorted(times, span)
        steps[first + 1 : last + 1] += amount * np.diff(times[first : last + 1]) / span.length
    values = np.maximum(np.interp(times, known_times, known_values) + steps.cumsum(), 0).round(6)
    return list(map(Sample, times.tolist(), values.tolist()))
