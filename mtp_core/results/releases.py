"""Comparing with a document of an earlier release, which lacks whatever later releases have added.

`released/VERSION.json` records what a release wrote. `members` gives the members of each object, by contract and by
the object's place, where `*` is any row or key and the first match counts. An object that is not listed has its
user's keys, such as recording ids. `report_numbers` gives the last step of each name in a report's `numbers`.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath, value_at
from mtp_core.base.version import __version__
from mtp_core.validation.routes import EACH, parse_route

_RECORDS = Path(__file__).parent / "released"


@dataclass(frozen=True)
class Release:
    members: dict[str, dict[str, str]]
    report_numbers: dict[str, str]

    def wrote_member(self, contract: str, place: JsonPath, member: str) -> bool:
        for pointer, members in self.members.get(contract, {}).items():
            route = parse_route(pointer)
            if len(route) == len(place) and all(step in (EACH, key) for step, key in zip(route, place, strict=True)):
                return member in members.split()
        return True

    def wrote_number(self, number: JsonObject) -> bool:
        return number["name"].rpartition("/")[2] in self.report_numbers.get(number["section"], "").split()


def earlier_release_of(document: JsonObject) -> Release | None:
    """None unless the document is from before this release. A version with no record has that of the one before it."""
    # A comparison of notes has the version only in its systems.
    written_by = document.get("mtp_version") or value_at(document, ("systems", 0, "mtp_version"))
    version = _parsed(str(written_by))
    if not version or version >= _parsed(__version__):
        return None
    releases = _recorded_releases()
    return releases[max((recorded for recorded in releases if recorded <= version), default=min(releases))]


def without_later_members(fresh: Mapping[str, Any], saved: JsonObject, contract: str) -> JsonObject:
    """`fresh`, less the members that `saved` lacks because its release did not have them."""
    release = earlier_release_of(saved)
    if release is None:
        return dict(fresh)

    def pruned(new: Any, old: Any, place: JsonPath) -> Any:
        if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
            return [pruned(item, old[index], (*place, index)) for index, item in enumerate(new)]
        if not (isinstance(new, dict) and isinstance(old, dict)):
            return new
        kept = {}
        for member, value in new.items():
            if member in old:
                kept[member] = pruned(value, old[member], (*place, member))
            elif release.wrote_member(contract, place, member):
                kept[member] = value
        return kept

    return dict(pruned(dict(fresh), saved, ()))


def _parsed(version: str) -> tuple[int, ...]:
    match = re.match(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})", version)
    if not match:
        return ()
    return tuple(map(int, match.groups()))


@cache
def _recorded_releases() -> dict[tuple[int, ...], Release]:
    return {_parsed(file.stem): Release(**json.loads(file.read_bytes())) for file in _RECORDS.glob("*.json")}
