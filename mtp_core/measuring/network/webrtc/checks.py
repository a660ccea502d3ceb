"""What makes the numbers of a call's streams impossible, or less than they seem."""

from collections.abc import Iterator

from mtp_core.base.notices import InvalidInput, Notice
from mtp_core.base.options import option
from mtp_core.base.wording import counted, quote
from mtp_core.measuring.network.options import LONGEST_CALL_S
from mtp_core.measuring.network.webrtc.spans import covered_s
from mtp_core.measuring.network.webrtc.streams import Stream

# No stream restarts this often, but two connections that take turns under one id seem to.
_MOST_RESTARTS = 2
_MOST_RESTARTS_PER_SAMPLE = 1 / 4
# Chrome gives the same report again for 50 ms, so no log has new ones as often as this.
_SHORTEST_POLL_S = 0.02


def refuse_impossible_streams(streams: list[Stream], path: str) -> None:
    errors = []
    for stream in streams:
        start, end = stream.sampled_span() or (0, 0)
        if end - start > LONGEST_CALL_S:
            unit = option("units", {"timestamp": "us"}, flag="--unit")
            message = f"{_name(stream)} spans more than the limit of 24 hours; {unit} gives another unit"
            errors.append(Notice(severity="error", rule="input-limit", path=path, message=message))
        if stream.restarts and _is_two_streams(stream):
            message = (
                f"the packet count of {_name(stream)} goes up and down, so the log seems to mix connections; "
                'write each report as `{"connection": NAME, "stats": REPORT}`'
            )
            errors.append(Notice(severity="error", rule="damaged", path=path, message=message))
    if errors:
        raise InvalidInput(errors)


def warnings_about(streams: list[Stream], path: str) -> Iterator[Notice]:
    if not any(stream.total(counter) for stream in streams for counter in stream.totals):
        message = "no stream carried a packet; the call did not connect, or was closed before the file was saved"
        yield Notice(rule="incomplete-stats", path=path, message=message)
    for stream in streams:
        if stream.restarts:
            message = f"{_name(stream)} has {counted(len(stream.restarts), 'restart')}; its counts are added up"
            yield Notice(rule="counter-restart", path=path, message=message)
        if stream.direction == "inbound" and not stream.has("packets", "lost"):
            message = f"{_name(stream)} lacks `packetsReceived` or `packetsLost`, so the loss leaves it out"
            yield Notice(rule="incomplete-stats", path=path, message=message)
        elif stream.uncounted_packets:
            message = (
                f"about {stream.uncounted_packets:,} packets of {_name(stream)} were lost in an outage that "
                "`packetsLost` leaves out; the loss counts them"
            )
            yield Notice(rule="uncounted-loss", path=path, message=message)
        if stream.unexplained:
            message = (
                f"{_name(stream)} received nothing for {covered_s(stream.unexplained):.0f} s while other streams did, "
                "and has no `remote-outbound-rtp` to tell whether it was turned off; the browser's counts stand"
            )
            yield Notice(rule="incomplete-stats", path=path, message=message)


def warning_about_times(streams: list[Stream], path: str) -> Notice | None:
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
    return Notice(rule="incomplete-stats", path=path, message=message)


def _is_two_streams(stream: Stream) -> bool:
    times = [sample.time for sample in stream.totals["packets"]]
    has_two_samples_at_each_time = len(set(times)) <= len(times) / 2
    restarts_often = len(stream.restarts) > max(_MOST_RESTARTS, _MOST_RESTARTS_PER_SAMPLE * len(times))
    return has_two_samples_at_each_time or restarts_often


def _name(stream: Stream) -> str:
    if stream.connection:
        return f"{quote(stream.id)} of {quote(stream.connection)}"
    return quote(stream.id)
