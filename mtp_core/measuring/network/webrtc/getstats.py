"""Logs of `getStats()`. Each program writes its own layout, so stats objects are found wherever they are nested.

rtcstats writes events, `[METHOD, CONNECTION, REPORT, TIME]`, which after a connection's first hold only what has
changed. Such a report has its objects by id, and the latest of their timestamps.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from mtp_core.base.findings import refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.measuring.network.webrtc import stats
from mtp_core.measuring.network.webrtc.stats import CallStats, StatsObject, read_time
from mtp_core.transcripts.times import Damage

# rtcstats.com's client also replaces names by codes, which it never reassigns. These are the names that are read.
_METHODS = ("getStats", "getstats", "g", 1)
_TYPES = {
    1: stats.INBOUND,
    2: stats.OUTBOUND,
    3: stats.REMOTE_INBOUND,
    4: stats.REMOTE_OUTBOUND,
    5: stats.TRANSPORT,
    6: stats.CANDIDATE_PAIR,
}
_MEMBERS = {
    "t": "timestamp",
    "10": "ssrc",
    "11": "kind",
    "14": "packetsReceived",
    "15": "packetsLost",
    "16": "jitter",
    "20": "framesDecoded",
    "28": "totalInterFrameDelay",
    "31": "totalPausesDuration",
    "32": "freezeCount",
    "33": "totalFreezesDuration",
    "41": "bytesReceived",
    "51": "totalSamplesReceived",
    "52": "concealedSamples",
    "60": "framesReceived",
    "66": "contentType",
    "74": "localId",
    "75": "roundTripTime",
    "79": "packetsSent",
    "80": "bytesSent",
    "123": "dtlsState",
    "125": "selectedCandidatePairId",
    "150": "nominated",
    "152": "currentRoundTripTime",
    "157": "responsesReceived",
}

_NUMBER = int | float
_SCALAR = str | int | float
# Logs may repeat a report, whose objects differ a little in their times.
_SHORTEST_LAG_S = 0.5
# The members by which a log may give the time of a report, or its connection.
_TIME_MEMBERS = ("timestamp", "time", "ts", "t", "at", "date")
_CONNECTION_MEMBERS = (
    *("connection", "connectionid", "peerconnection", "peerconnectionid", "pc", "pcid", "peer", "peerid"),
    *("client", "clientid", "user", "userid", "participant", "participantid", "page", "side", "id"),
)


def is_report_event(items: list[Any]) -> bool:
    return len(items) > 2 and items[0] in _METHODS and isinstance(items[2], dict)


class ReportHistory:
    """The reports of one connection."""

    def __init__(self) -> None:
        self._objects: dict[str, JsonObject] = {}
        self._lists_unchanged_objects = False

    def whole_report(self, event: list[Any]) -> dict[str, JsonObject]:
        report = event[2]
        changes = {id_: members for id_, members in report.items() if isinstance(members, dict)}
        has_time = "timestamp" in report or "t" in report
        if not has_time and all("type" in members for members in changes.values()):
            self._objects = changes  # Chromium writes whole reports.
            return changes
        time = report.get("timestamp") or report.get("t") or next(iter(event[3:]), None)
        # Jitsi's client lists every object, so one that it leaves out is gone. The others write null for that.
        self._lists_unchanged_objects |= {"timestamp": 0} in changes.values()
        for id_ in list(self._objects):
            if id_ not in changes and (id_ in report or self._lists_unchanged_objects):
                del self._objects[id_]
        for id_ in dict.fromkeys([*self._objects, *changes]):
            self._objects[id_] = _updated(id_, self._objects.get(id_, {}), changes.get(id_, {}), time)
        return self._objects


def _updated(id_: str, earlier: JsonObject, coded: JsonObject, time: object) -> JsonObject:
    changes = {_MEMBERS.get(name, name): value for name, value in coded.items()}
    if isinstance(changes.get("type"), int):
        changes["type"] = _TYPES.get(changes["type"])
    members = earlier | changes
    if "type" not in members and members.keys() & stats.COUNTERS:
        raise Damage(f"{quote(id_)} has only changes, and no whole report before them; the dump has lost its start")
    # What the other side reported keeps the time at which it arrived.
    if not changes.get("timestamp") and (changes or members.get("type") not in stats.REMOTE_TYPES):
        members["timestamp"] = time
    return members


class _Place(NamedTuple):
    """What the values around a stats object say of it."""

    line: int
    names: tuple[str, ...] = ()
    """The keys and names on the way to it, which may tell connections apart."""
    time: object = None


class _Entry(NamedTuple):
    """One stats object in one report."""

    place: _Place
    id: str
    members: JsonObject

    @property
    def type(self) -> str:
        # Firefox once gave the other side's view the same types as its own.
        if self.members.get("isRemote") is True:
            return f"remote-{self.members['type']}"
        return str(self.members["type"])

    @property
    def identity(self) -> tuple[str, str]:
        return self.id, str(self.members.get("ssrc"))

    @property
    def connection(self) -> str:
        return " ".join(self.place.names)


def read_log(values: Iterable[tuple[int, Any]], path: str, unit_s: float | None) -> CallStats:
    """`values` are the file's JSON values, each with its line."""
    finder = _Finder(path)
    entries = [entry for line, value in values for entry in finder.entries_in(value, _Place(line))]
    is_timed = all(entry.place.time is not None for entry in entries if entry.type in stats.STREAM_TYPES)
    if is_timed:
        times = list(_running_on(entries, _timestamps(entries, path, unit_s)))
    else:
        times = list(_snapshot_numbers(entries))
    has_several_connections = _share_an_id(entries, times)
    objects: dict[tuple[str, ...], StatsObject] = {}
    for time, entry in sorted(zip(times, entries, strict=True), key=lambda timed: timed[0]):
        connection = ""
        if has_several_connections:
            connection = entry.connection
        key = (connection, entry.type, *entry.identity)
        if key not in objects:
            objects[key] = StatsObject(connection=connection, id=entry.id, type=entry.type)
        try:
            for member, value in entry.members.items():
                if member in stats.READ_MEMBERS:
                    objects[key].add(member, time, value)
        except Damage as damage:
            raise refusal(path, "damaged", str(damage), entry.place.line) from None
    return CallStats(list(objects.values()), is_timed)


class _Finder:
    def __init__(self, path: str) -> None:
        self._path = path
        self._stream_ids: set[str] = set()
        self._histories: dict[str, ReportHistory] = defaultdict(ReportHistory)

    def entries_in(self, value: object, place: _Place, key: str | None = None) -> Iterator[_Entry]:
        """`key` is what the value is filed under, in an object or in an entry of a Map."""
        if isinstance(value, dict) and value.get("type") in stats.READ_TYPES and not _holds_reports(value):
            yield self._entry(value, place, key)
        elif isinstance(value, dict):
            self._refuse_differences(value, place, key)
            place = _inside(place, key, value)
            for name, member in value.items():
                if not isinstance(member, _NUMBER):
                    yield from self.entries_in(member, place, name)
        elif isinstance(value, list):
            yield from self._entries_in_list(value, _inside(place, key, {}))
        elif isinstance(value, str) and value.startswith(("[", "{")) and '"type"' in value:
            # A logger was handed a report that was already JSON.
            try:
                report = json.loads(value)
            except ValueError:
                raise refusal(self._path, "damaged", f"{quote(value)} is not whole JSON", place.line) from None
            yield from self.entries_in(report, place, key)

    def _entries_in_list(self, items: list[Any], place: _Place) -> Iterator[_Entry]:
        if len(items) == 2 and isinstance(items[0], str) and isinstance(items[1], dict):
            yield from self.entries_in(items[1], place, items[0])
            return
        if is_report_event(items):
            connection = str(items[1])
            try:
                report = self._histories[connection].whole_report(items)
            except Damage as damage:
                raise refusal(self._path, "damaged", str(damage), place.line) from None
            yield from self.entries_in(report, _inside(place, connection, {}))
            return
        if len(items) > 2 and items[0] in ("getStats", "getstats"):
            place = _inside(place, str(items[1]), {})
        for item in items:
            yield from self.entries_in(item, place)

    def _entry(self, members: JsonObject, place: _Place, key: str | None) -> _Entry:
        stats_id = str(members.get("id") or key or members["type"])
        if "id" not in members and not key and "kind" in members:
            stats_id += f" {members['kind']}"
        if members["type"] in stats.STREAM_TYPES:
            self._stream_ids.add(stats_id)
        if members.get("timestamp") is not None:
            place = place._replace(time=members["timestamp"])
        kept = {name: members[name] for name in members.keys() & {*stats.READ_MEMBERS, "type", "isRemote"}}
        return _Entry(place, stats_id, kept)

    def _refuse_differences(self, members: JsonObject, place: _Place, key: str | None) -> None:
        """Only rtcstats' way to write changes is known. Skipping other changes would measure only the call's start."""
        stats_id = str(members.get("id", key))
        if stats_id in self._stream_ids and "type" not in members and members.keys() & stats.COUNTERS:
            message = f"{quote(stats_id)} has no `type`; if the log holds only changes, expand it to whole reports"
            raise refusal(self._path, "damaged", message, place.line)


def _holds_reports(members: JsonObject) -> bool:
    """Whether this is a logger's event that happens to have the `type` of a stats object."""
    return not members.keys() & stats.READ_MEMBERS and any(isinstance(value, dict | list) for value in members.values())


def _inside(place: _Place, key: str | None, members: JsonObject) -> _Place:
    names, time = list(place.names), place.time
    if key:
        names.append(key)
    for name, value in members.items():
        if not isinstance(value, _SCALAR):
            continue
        if _names_a_connection(name):
            names.append(str(value))
        elif name in _TIME_MEMBERS:
            with suppress(Damage):
                read_time(value)
                time = value
    return _Place(place.line, tuple(names), time)


@lru_cache(maxsize=1_024)
def _names_a_connection(member: str) -> bool:
    return member.lower().replace("_", "") in _CONNECTION_MEMBERS


def _timestamps(entries: list[_Entry], path: str, unit_s: float | None) -> Iterator[float]:
    """An object that is no stream, and has no timestamp, takes the timestamp before it."""
    time = 0.0
    for entry in entries:
        if entry.place.time is not None:
            try:
                time = read_time(entry.place.time, unit_s)
            except Damage as damage:
                raise refusal(path, "damaged", f"the `timestamp` {damage}", entry.place.line) from None
        yield time


def _running_on(entries: list[_Entry], times: Iterable[float]) -> Iterator[float]:
    """A stream's timestamp may stop with its packets. The stream then takes the time of the objects beside it."""
    clocks: dict[tuple[str, ...], float] = {}
    previous: dict[tuple[object, ...], tuple[object, ...]] = {}
    for entry, time in zip(entries, times, strict=True):
        names, stats_type = entry.place.names, entry.type
        if stats_type not in stats.REMOTE_TYPES:
            key = names, stats_type, entry.identity
            state = time, entry.members.get("packetsReceived"), entry.members.get("packetsSent")
            if previous.get(key) != state:
                previous[key], clocks[names] = state, time
            elif stats_type in stats.STREAM_TYPES and clocks[names] - time >= _SHORTEST_LAG_S:
                time = clocks[names]
        yield time


def _snapshot_numbers(entries: list[_Entry]) -> Iterator[float]:
    """A new snapshot starts where an object comes again."""
    number = 0
    seen: set[tuple[str, str]] = set()
    for entry in entries:
        if entry.identity in seen:
            number += 1
            seen = set()
        seen.add(entry.identity)
        yield number


def _share_an_id(entries: list[_Entry], times: list[float]) -> bool:
    """Whether one id is under two names at once. Names that only follow each other, such as times, name nothing."""
    times_by_name: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for entry, time in zip(entries, times, strict=True):
        if entry.type not in stats.REMOTE_TYPES:  # Their timestamps repeat until the next RTCP report.
            times_by_name[entry.identity][entry.connection].append(time)
    for named in times_by_name.values():
        spans = sorted((min(times), max(times)) for times in named.values())
        if any(later[0] < earlier[1] or later == earlier for earlier, later in pairwise(spans)):
            return True
    return False
