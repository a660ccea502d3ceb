"""Comparing with a document of an earlier release, which lacks whatever later releases have added.

`released/VERSION.json` records what a release wrote. `members` gives the members of each object, by contract and by
the object's place, where `*` is any row or key and the first match counts. An object that is not listed has its
user's keys, such as recording ids. `rules` gives its rule ids.

Only a report of 0.1 is held to its own release's rules, so only that record has the rest. `report_numbers` gives the
last step of each name in a report's `numbers`, `never_recomputed` those that the release only took as declared, and
`page_titles` the metric behind each title on its report page.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to, value_at
from mtp_core.base.version import __version__
from mtp_core.validation.routes import EACH, parse_route

_RECORDS = Path(__file__).parent / "released"


@dataclass(frozen=True)
class Release:
    members: dict[str, dict[str, str]]
    rules: str
    report_numbers: dict[str, str] = field(default_factory=dict)
    never_recomputed: str = ""
    page_titles: dict[str, str] = field(default_factory=dict)

    def later_member(self, contract: str, place: JsonPath, member: str) -> str | None:
        """Its pointer, with `*` for any row or key, if the release did not write this member."""
        for pointer, members in self.members.get(contract, {}).items():
            route = parse_route(pointer)
            if len(route) == len(place) and all(step in (EACH, key) for step, key in zip(route, place, strict=True)):
                if member in members.split():
                    return None
                return pointer + pointer_to((member,))
        return None

    def wrote_number(self, number: JsonObject) -> bool:
        return _last_step(number) in self.report_numbers.get(number["section"], "").split()

    def could_recompute(self, number: JsonObject) -> bool:
        return _last_step(number) not in self.never_recomputed.split()

    def had_rule(self, rule: str) -> bool:
        return rule in self.rules.split()


def _last_step(number: JsonObject) -> str:
    return str(number["name"]).rpartition("/")[2]


def version_of(document: JsonObject) -> str | None:
    """The release that a document says it is from. A comparison of notes says so only in its systems."""
    version: str | None = document.get("mtp_version") or value_at(document, ("systems", 0, "mtp_version"))
    return version


def earlier_release_of(document: JsonObject) -> Release | None:
    """None unless the document is from before this release. A version with no record has that of the one before it."""
    version = _parsed(str(version_of(document)))
    if not version or version >= _parsed(__version__):
        return None
    releases = _recorded_releases()
    return releases[max((recorded for recorded in releases if recorded <= version), default=min(releases))]


def without_later_members(fresh: Mapping[str, Any], saved: JsonObject, contract: str) -> JsonObject:
    """`fresh`, less the members that `saved` lacks because its release did not have them."""
    return split_later_members(fresh, saved, contract)[0]


def split_later_members(fresh: Mapping[str, Any], saved: JsonObject, contract: str) -> tuple[JsonObject, JsonObject]:
    """`fresh` without those members; and the members by their pointers, each with its first value."""
    release, later = earlier_release_of(saved), JsonObject()
    if release is None:
        return dict(fresh), later

    def pruned(new: Any, old: Any, place: JsonPath) -> Any:
        if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
            return [pruned(item, old[index], (*place, index)) for index, item in enumerate(new)]
        if not (isinstance(new, dict) and isinstance(old, dict)):
            return new
        kept = {}
        for member, value in new.items():
            if member in old:
                kept[member] = pruned(value, old[member], (*place, member))
            elif pointer := release.later_member(contract, place, member):
                later.setdefault(pointer, value)
            else:
                kept[member] = value
        return kept

    return dict(pruned(dict(fresh), saved, ())), later


def _parsed(version: str) -> tuple[int, ...]:
    match = re.match(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})", version)
    if not match:
        return ()
    return tuple(map(int, match.groups()))


@cache
def _recorded_releases() -> dict[tuple[int, ...], Release]:
    return {_parsed(file.stem): Release(**json.loads(file.read_bytes())) for file in _RECORDS.glob("*.json")}
