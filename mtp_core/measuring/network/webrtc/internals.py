"""The dump of `chrome://webrtc-internals`: for each connection, a series for each member of each stats object."""

import json
import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import Any

import numpy as np

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.measuring.network.webrtc import stats
from mtp_core.measuring.network.webrtc.stats import StatsObject, read_time
from mtp_core.transcripts.times import Damage

SAMPLES_KEPT = 1_000
"""Chrome drops the oldest values of a series beyond this many."""

# Older dumps have no `statsType`, so only the id tells the type.
_TYPES_BY_ID = {
    r"RTCInboundRTP|IT\w+[AV]\d": stats.INBOUND,
    r"RTCOutboundRTP|OT\w+[AV]\d": stats.OUTBOUND,
    r"RTCRemoteInboundRtp|RI[AV]\d": stats.REMOTE_INBOUND,
    r"RTCRemoteOutboundRTP|RO[AV]\d": stats.REMOTE_OUTBOUND,
    r"RTCIceCandidatePair|CP": stats.CANDIDATE_PAIR,
    r"RTCTransport|T\w+$": stats.TRANSPORT,
    r"RTCMediaStreamTrack|DEPRECATED_T": stats.TRACK,
    r"ssrc_": stats.LEGACY_STREAM,
}
# `startTime` and `endTime` are cut to whole milliseconds.
_ROUNDING_S = 0.0015
_CONNECTED, _LOST, _CLOSED = ("connected", "completed"), ("disconnected", "failed"), ("close", "closed")
# A dump may be saved from a tab that was left open for days.
_LONGEST_LOST_S = 3_600


def read_dump(dump: JsonObject) -> list[StatsObject]:
    objects = []
    connections = _object(dump["PeerConnections"], "`PeerConnections`")
    for name, connection in connections.items():
        place = f"the connection {quote(name)}"
        all_series = _object(_object(connection, place).get("stats", {}), f"`stats` of {place}")
        for stats_id, members in _series_by_object(all_series).items():
            if stats_object := _read_object(name, stats_id, members):
                objects.append(stats_object)
    _mark_lost_connections(objects, connections, dump.get("timestamp"))
    return objects


def _mark_lost_connections(objects: list[StatsObject], connections: JsonObject, saved_at: object) -> None:
    """A lost connection is out until it is closed, another takes its place, or the dump is saved."""
    events = {name: _events(connection) for name, connection in connections.items()}
    connected_at = [time for log in events.values() for time, event in log if event in _CONNECTED]
    for name, log in events.items():
        last_connected = max((time for time, event in log if event in _CONNECTED), default=math.inf)
        lost_at = next((time for time, event in log if event in _LOST and time > last_connected), None)
        if lost_at is None:
            continue
        ends = [time for time in connected_at if time > lost_at] + [time for time, event in log if event in _CLOSED]
        last_known = read_time(saved_at) if isinstance(saved_at, int | float) else log[-1][0]
        for stats_object in objects:
            if stats_object.connection == name:
                stats_object.disconnected_until = min(*ends, last_known, lost_at + _LONGEST_LOST_S)


def _events(connection: JsonObject) -> list[tuple[float, str]]:
    """The time and the name of each. A change of the connection's state is named by the new state."""
    log = connection.get("updateLog")
    events = []
    for entry in log if isinstance(log, list) else ():
        if isinstance(entry, dict) and isinstance(entry.get("timestamp"), int | float):
            name = str(entry.get("type"))
            if name.endswith("connectionstatechange"):
                name = str(entry.get("value")).strip('"')
            events.append((read_time(entry["timestamp"]), name))
    return events


def _series_by_object(all_series: JsonObject) -> dict[str, dict[str, JsonObject]]:
    """A series is named `ID-MEMBER`. A star marks a member that was not yet in the standard."""
    by_object: dict[str, dict[str, JsonObject]] = defaultdict(dict)
    for name, series in all_series.items():
        stats_id, _, member = name.removesuffix("*").rpartition("-")
        is_read = member in stats.READ_MEMBERS or member == "timestamp"
        if is_read and _object(series, quote(name)):
            by_object[stats_id][member] = series
    return by_object


def _read_object(connection: str, stats_id: str, members: dict[str, JsonObject]) -> StatsObject | None:
    stats_type = _type_of(stats_id, members)
    if stats_type not in stats.READ_TYPES:
        return None
    stats_object = StatsObject(connection=connection, id=stats_id, type=stats_type)
    timestamps = []
    if "timestamp" in members:
        timestamps = [read_time(value) for value in _values(members.pop("timestamp"), f"{stats_id}-timestamp")]
    for member, series in members.items():
        name = f"{stats_id}-{member}"
        values = _values(series, name)
        for time, value in zip(_times(series, name, len(values), timestamps), values, strict=True):
            stats_object.add(member, time, value)
    return stats_object


def _type_of(stats_id: str, members: dict[str, JsonObject]) -> str:
    for series in members.values():
        if stated := series.get("statsType"):
            return str(stated)
    for pattern, stats_type in _TYPES_BY_ID.items():
        if re.match(pattern, stats_id):
            return stats_type
    return ""


def _values(series: JsonObject, name: str) -> list[Any]:
    """Chrome writes the list as JSON inside a string."""
    values = series.get("values")
    if isinstance(values, str):
        try:
            values = json.loads(values)
        except (ValueError, RecursionError):
            values = None
    if not isinstance(values, list):
        raise Damage(f"`values` of {quote(name)} must be a JSON list")
    return values


def _times(series: JsonObject, name: str, count: int, timestamps: list[float]) -> list[float]:
    """The time of each value. A member can appear later than its object, and then has fewer values."""
    if count in (0, len(timestamps)):
        return timestamps[:count]
    if "startTime" not in series or "endTime" not in series:
        raise Damage(f"{quote(name)} must have a `startTime` and an `endTime`")
    start, end = read_time(series["startTime"]), read_time(series["endTime"])
    within = timestamps[bisect_left(timestamps, start - _ROUNDING_S) : bisect_right(timestamps, end + _ROUNDING_S)]
    if len(within) >= count:
        return within[-count:]
    # Older dumps have no timestamps, but Chrome polls at a steady rate.
    evenly_spaced: list[float] = np.linspace(start, end, count).tolist()
    return evenly_spaced


def _object(value: object, place: str) -> JsonObject:
    if not isinstance(value, dict):
        raise Damage(f"{place} must be an object, not {quote(value)}")
    return value
