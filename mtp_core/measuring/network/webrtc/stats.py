"""The objects of a `getStats()` report over time, which is what both readers give."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from mtp_core.base.wording import quote
from mtp_core.transcripts.times import Damage

INBOUND = "inbound-rtp"
OUTBOUND = "outbound-rtp"
REMOTE_INBOUND = "remote-inbound-rtp"
REMOTE_OUTBOUND = "remote-outbound-rtp"
CANDIDATE_PAIR = "candidate-pair"
TRANSPORT = "transport"
TRACK = "track"
LEGACY_STREAM = "ssrc"
STREAM_TYPES = (INBOUND, OUTBOUND, LEGACY_STREAM)
REMOTE_TYPES = (REMOTE_INBOUND, REMOTE_OUTBOUND)
READ_TYPES = (*STREAM_TYPES, *REMOTE_TYPES, CANDIDATE_PAIR, TRANSPORT, TRACK)

COUNTERS = (
    *("packetsReceived", "packetsSent", "bytesReceived", "bytesSent", "concealedSamples", "totalSamplesReceived"),
    *("framesDecoded", "freezeCount", "totalFreezesDuration", "totalPausesDuration", "totalInterFrameDelay"),
    *("framesReceived", "responsesReceived"),
)
_NUMBERS = {
    *COUNTERS,
    *("packetsLost", "jitter", "roundTripTime", "currentRoundTripTime", "googJitterReceived", "googRtt"),
}
_LABELS = {
    *("kind", "mediaType", "ssrc", "trackId", "localId", "contentType"),
    *("selectedCandidatePairId", "selected", "nominated", "dtlsState"),
}
READ_MEMBERS = _NUMBERS | _LABELS

_SCALAR = (int, float, str)
_LARGEST = 2**63
# A count since 1970 shows its unit by its size. These are the years 2001 to 2286.
_EPOCH_SECONDS = (1e9, 1e10)


class Sample(NamedTuple):
    time: float
    """In seconds."""
    value: float


@dataclass(kw_only=True)
class StatsObject:
    connection: str
    id: str
    type: str
    numbers: dict[str, list[Sample]] = field(default_factory=lambda: defaultdict(list))
    labels: dict[str, list[tuple[float, str]]] = field(default_factory=lambda: defaultdict(list))
    disconnected_until: float | None = None
    """For a connection that was lost for good: when it was given up."""

    def add(self, member: str, time: float, value: object) -> None:
        """Keep a value of one of READ_MEMBERS. Null and NaN mean that the browser had none."""
        if value is None or value != value:
            return
        if member in _LABELS:
            self.labels[member].append((time, _label_text(value)))
        else:
            self.numbers[member].append(Sample(time, self._number(member, value)))

    def hold_while_disconnected(self) -> None:
        """Chrome takes no samples of a connection that is lost. Its counters and labels stay as they were."""
        end = self.disconnected_until
        if end is None or self.type in REMOTE_TYPES:
            return
        for member, samples in self.numbers.items():
            if samples and samples[-1].time < end and member in (*COUNTERS, "packetsLost"):
                samples.append(Sample(end, samples[-1].value))
        for labels in self.labels.values():
            if labels and labels[-1][0] < end:
                labels.append((end, labels[-1][1]))

    def label(self, member: str) -> str | None:
        """The latest value."""
        if values := self.labels.get(member):
            return values[-1][1]
        return None

    def _number(self, member: str, value: object) -> float:
        number = _as_number(value)
        if number is None:
            raise Damage(f"`{member}` of {quote(self.id)} must be a number, not {quote(value)}")
        if number < 0 and member in COUNTERS:
            raise Damage(f"`{member}` of {quote(self.id)} cannot be negative, and is {quote(value)}")
        # The loss is a signed number of 32 bits, which some programs print as unsigned.
        if member == "packetsLost" and 2**31 <= number < 2**32:
            return number - 2**32
        return number


class CallStats(NamedTuple):
    objects: list[StatsObject]
    is_timed: bool = True
    """False if the file has no timestamps. A sample's time is then the number of its snapshot."""
    has_start: bool = True
    """False if the oldest samples were dropped."""


def read_time(value: object, unit_s: float | None = None) -> float:
    """Seconds, from ISO 8601 or from a number. The standard's unit is milliseconds, but native SDKs use others."""
    number = _as_number(value)
    if number is None:
        return _read_date(value)
    if unit_s:
        return number * unit_s
    for per_second in 1, 1e6, 1e9:
        if _EPOCH_SECONDS[0] <= number / per_second < _EPOCH_SECONDS[1]:
            return number / per_second
    return number / 1000


def _read_date(value: object) -> float:
    try:
        moment = datetime.fromisoformat(str(value))
    except ValueError:
        raise Damage(f"{quote(value)} is not a time in milliseconds or in ISO 8601") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _as_number(value: object) -> float | None:
    """The callback form of `getStats()`, and some mobile SDKs, give numbers as text."""
    if isinstance(value, bool) or not isinstance(value, _SCALAR):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    if not abs(number) < _LARGEST:
        return None
    return number


def _label_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value)
