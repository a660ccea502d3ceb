"""Stretches of time, and what a running total did in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from mtp_core.measuring.network.webrtc.stats import Sample

_TIME = attrgetter("time")


class Span(NamedTuple):
    start: float
    end: float

    @property
    def length(self) -> float:
        return self.end - self.start

    def overlap(self, other: "Span") -> float:
        return max(min(self.end, other.end) - max(self.start, other.start), 0)

    def overlaps(self, others: Iterable["Span"]) -> bool:
        return any(map(self.overlap, others))

    def without(self, others: Iterable["Span"]) -> list["Span"]:
        parts, start = [], self.start
        for other in sorted(filter(self.overlap, others)):
            parts.append(Span(start, other.start))
            start = max(start, other.end)
        return [part for part in (*parts, Span(start, self.end)) if part.length > 0]

    def widened(self, totals: list[Sample]) -> "Span":
        """To the sample before it and the sample after it. What stood still in it stopped and started between those."""
        before = max(bisect_left(totals, self.start, key=_TIME) - 1, 0)
        after = min(bisect_right(totals, self.end, key=_TIME), len(totals) - 1)
        return Span(min(totals[before].time, self.start), max(totals[after].time, self.end))


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch as one."""
    whole: list[Span] = []
    for span in sorted(spans):
        if whole and span.start <= whole[-1].end:
            whole[-1] = Span(whole[-1].start, max(whole[-1].end, span.end))
        else:
            whole.append(span)
    return whole


def covered_s(spans: Iterable[Span]) -> float:
    """The time that at least one span covers."""
    # Times since 1970 are exact only to about a microsecond.
    return round(sum(span.length for span in joined(spans)), 6)


def flat_spans(totals: list[Sample], shortest_s: float) -> list[Span]:
    """Where the total stood still."""
    spans = []
    for _, run in groupby(totals, attrgetter("value")):
        first, *rest = run
        if rest and rest[-1].time - first.time >= shortest_s:
            spans.append(Span(first.time, rest[-1].time))
    return spans


def samples_in(totals: list[Sample], span: Span) -> range:
    """Their places."""
    return range(bisect_left(totals, span.start, key=_TIME), bisect_right(totals, span.end, key=_TIME))


def value_at(totals: list[Sample], time: float) -> float:
    """What was gained between two samples is spread evenly between them."""
    place = bisect_right(totals, time, key=_TIME)
    if place == 0:
        return totals[0].value
    if place == len(totals):
        return totals[-1].value
    before, after = totals[place - 1], totals[place]
    return before.value + (after.value - before.value) * (time - before.time) / (after.time - before.time)


def gain(totals: list[Sample], span: Span) -> float:
    return value_at(totals, span.end) - value_at(totals, span.start)


def rate_while_rising(totals: list[Sample]) -> float:
    """Per second, apart from gaps in the log. 0 if the total never rose."""
    rises = [
        (after.time - before.time, after.value - before.value)
        for before, after in pairwise(totals)
        if after.value > before.value and after.time > before.time
    ]
    if not rises:
        return 0
    longest_s = 2 * median(seconds for seconds, _ in rises)
    polled = [rise for rise in rises if rise[0] <= longest_s]
    return sum(amount for _, amount in polled) / sum(seconds for seconds, _ in polled)


def until_resumed(flats: list[Span], totals: list[Sample]) -> list[Span]:
    """Each until the total rose again, as its usual rate tells. Chrome takes no samples while ICE is disconnected."""
    rate = rate_while_rising(totals) if flats else 0
    spans = []
    for flat in flats:
        next_poll = Span(flat.end, flat.widened(totals).end)
        gained = gain(totals, next_poll)
        spans.append(Span(flat.start, max(flat.end, next_poll.end - gained / rate)) if gained and rate else flat)
    return spans


def poll_at(totals: list[Sample], time: float) -> Span:
    """The two samples around a time. A sample describes the time before it."""
    place = min(max(bisect_left(totals, time, key=_TIME), 1), len(totals) - 1)
    return Span(totals[max(place - 1, 0)].time, totals[place].time)
