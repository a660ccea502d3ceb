"""When the picture of an inbound stream stood still.

A browser counts a gap between two frames as a freeze, or as a pause if it is over 5 s. It does so only when the next
frame comes, so it misses a picture that never starts or never returns. It cannot tell a camera that was turned off.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mtp_core.measuring.network.webrtc.spans import Span, flat_spans, gain, poll_at, rate_while_rising
from mtp_core.measuring.network.webrtc.streams import Picture, StillKind, Stream

_COUNTERS: dict[StillKind, str] = {"freeze": "frozen_s", "pause": "paused_s"}
_LONGEST_FREEZE_S = 5
# A shorter wait that the browser did not count may be only a low frame rate.
_SHORTEST_UNCOUNTED_S = 1
_USUAL_GAPS_IN_A_FREEZE = 3
_FRAMES_IN_THE_DECODER = 5


class _Still(NamedTuple):
    kind: StillKind
    span: Span


def picture_of(stream: Stream, *, is_timed: bool, as_logged: bool) -> Picture:
    """`as_logged` takes the browser's freezes and pauses as they are, and adds only the edges."""
    has_played = stream.has("played_s")
    picture = Picture(played_s=_played_s(stream, is_timed))
    for kind, counter in _COUNTERS.items():
        if stream.has(counter):
            picture.seconds[kind] = stream.total(counter) if has_played else stream.growth(counter)
    if stream.has("freezes"):
        picture.count = round(stream.total("freezes"))
    if not is_timed:
        return picture

    for kind, span in _counted_stills(stream):
        faults = [span] if as_logged else _faults_in(span, stream)
        excused_s = span.length - sum(fault.length for fault in faults)
        picture.seconds[kind] = max(round(picture.seconds[kind] - excused_s, 6), 0)
        picture.played_s = max(round(picture.played_s - excused_s, 6), 0)
        if kind == "freeze" and not faults and picture.count:
            poll = poll_at(stream.totals["freezes"], span.end)
            picture.count = max(picture.count - round(gain(stream.totals["freezes"], poll)), 0)
        if kind == "freeze" or not as_logged:
            picture.add(faults, is_counted=kind == "freeze")

    if not stream.has("frames") or (stream.has("packets") and not stream.total("packets")):
        return picture
    picture.seconds["edge"] = 0
    for kind, span in _uncounted_stills(stream):
        if as_logged:
            picture.seconds["edge"] += span.length if kind == "edge" else 0
            continue
        faults = _faults_in(span, stream)
        fault_s = sum(fault.length for fault in faults)
        if faults:
            picture.seconds[kind] = picture.seconds.get(kind, 0) + fault_s
            picture.add(faults, is_counted=False)
        # The time played holds a still only once the next frame has come.
        already_played_s = span.length
        if has_played:
            played = stream.totals["played_s"]
            already_played_s = 0 if kind == "edge" else min(gain(played, span.widened(played)), span.length)
        picture.played_s = max(picture.played_s + fault_s - already_played_s, 0)
    return picture


def watched_span(stream: Stream) -> Span:
    """From the first packet to the last sample. Waiting for the other side to start sending is no freeze."""
    start, end = stream.span("frames")
    if stream.has("packets"):
        first_packet = next((sample.time for sample in stream.totals["packets"] if sample.value), end)
        first_frame = stream.rising_span("frames") or Span(end, end)
        start = min(first_packet, first_frame.start)
    return Span(start, end)


def _played_s(stream: Stream, is_timed: bool) -> float:
    """Video plays from its first frame to its last. If the browser does not give that time, the samples do."""
    if stream.has("played_s"):
        return stream.total("played_s")
    counter = next(filter(stream.has, (*_COUNTERS.values(), "frames")), None)
    if not is_timed or not counter:
        return 0
    return stream.span(counter).length


def _counted_stills(stream: Stream) -> Iterator[_Still]:
    """Those that end between the same two samples are one."""
    for kind, counter in _COUNTERS.items():
        for before, after in pairwise(stream.totals.get(counter, ())):
            if (length := after.value - before.value) > 0:
                end = after.time
                if stream.has("played_s"):
                    end = min(max(_last_frame_time(stream, before.time) + length, before.time), after.time)
                yield _Still(kind, Span(end - length, end))


def _last_frame_time(stream: Stream, time: float) -> float:
    """Of the last frame up to this sample. The time played stops at it."""
    played = stream.totals["played_s"]
    poll = poll_at(played, time)
    while not gain(played, poll) and poll.start > played[0].time:
        poll = poll_at(played, poll.start)
    return min(poll.start + gain(played, poll), poll.end)


def _uncounted_stills(stream: Stream) -> Iterator[_Still]:
    frames, watched = stream.totals["frames"], watched_span(stream)
    frame_rate = rate_while_rising(frames)
    shortest_s = max(_USUAL_GAPS_IN_A_FREEZE / frame_rate if frame_rate else 0, _SHORTEST_UNCOUNTED_S)
    for flat in flat_spans(frames, _SHORTEST_UNCOUNTED_S):
        span = Span(max(flat.start, watched.start), flat.end)
        if span.length < shortest_s:
            continue
        if flat.start == frames[0].time and span.end == watched.end:
            yield _Still("edge", span)
            continue
        # A frame is shown a moment after it is decoded, so the browser may count the gap a sample later.
        around = Span(span.start, span.widened(frames).widened(frames).end)
        counted_s = sum(gain(stream.totals[counter], around) for counter in _COUNTERS.values() if stream.has(counter))
        if counted_s >= span.length / 2:
            continue
        if flat.start == frames[0].time or span.end == watched.end:
            yield _Still("edge", span)
        else:
            yield _Still("pause" if span.length > _LONGEST_FREEZE_S else "freeze", span)


def _faults_in(still: Span, stream: Stream) -> list[Span]:
    """The parts of a still in which the sender had pictures to show."""
    if _is_unchanged_screen(still, stream):
        return []
    if not still.overlaps(stream.idle):
        return [still]
    return [part for part in still.without(stream.idle) if part.length >= _SHORTEST_UNCOUNTED_S]


def _is_unchanged_screen(still: Span, stream: Stream) -> bool:
    """A shared screen has a new frame only when it changes."""
    if not stream.has("packets") or still.overlaps(stream.outages):
        return False
    around = still.widened(stream.totals["packets"])
    if not around.overlaps(stream.screen_shares):
        return False
    if stream.has("frames_received", "frames"):
        undecoded = gain(stream.totals["frames_received"], around) - gain(stream.totals["frames"], around)
        if undecoded > _FRAMES_IN_THE_DECODER:
            return False
    return not stream.has("lost") or gain(stream.totals["lost"], around) <= 0
