"""The reports of rtcstats, which after a connection's first hold only what has changed.

An event is `[METHOD, CONNECTION, REPORT, TIME]`. A report has its objects by id, and the latest of their timestamps.
"""

from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.measuring.network.webrtc import stats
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
