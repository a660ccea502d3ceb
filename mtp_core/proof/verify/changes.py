"""What a recheck finds, and how a saved document differs from one that is made anew."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_core.results.releases import split_later_members
from mtp_core.results.saved import Saved
from mtp_models.dicts.verification import Addition, Change

_SENTENCES = ("message", "reason", "remarks")
_ROUNDING = 1e-9


@dataclass
class Recheck:
    changes: list[Change] = field(default_factory=list)
    additions: list[Addition] = field(default_factory=list)
    bundle: Path | None = None
    manifest: Path | None = None
    files: set[str] = field(default_factory=set)
    numbers: int = 0
    is_elsewhere: bool = False
    claims_verified: bool | None = None
    """What a proof report says of itself. None for a result."""
    compares_sentences: bool = False
    """Another release words its sentences otherwise, and those of a result may hold paths."""

    def add(
        self, what: Literal["file", "value", "finding", "unchecked", "signature", "rerun"], name: str, message: str
    ) -> None:
        change = Change(what=what, name=name, message=message)
        if change not in self.changes:
            self.changes.append(change)

    def add_later(self, what: Literal["finding", "value", "member"], name: str, message: str) -> None:
        """Note what today's rules would add to a document of an earlier release."""
        addition = Addition(what=what, name=name, message=message)
        if addition not in self.additions:
            self.additions.append(addition)

    @property
    def later_warnings(self) -> list[str]:
        return [row["message"] for row in self.additions if row["what"] == "finding" and row["name"] != "/remarks"]

    def has(self, what: str) -> bool:
        return any(change["what"] == what for change in self.changes)

    def without_later_members(self, fresh: Mapping[str, Any], saved: Saved) -> JsonObject:
        """`fresh` with only the members that the release of `saved` wrote. The others are noted."""
        kept, later = split_later_members(fresh, saved.value, saved.kind.contract)
        for pointer, value in later.items():
            if "*" not in pointer and type(value) in (int, float):
                self.add_later("value", pointer, f"would be {quote(value)}")
            else:
                self.add_later("member", pointer, "is new")
        return kept

    def compare(self, saved: JsonObject, fresh: JsonObject, path: JsonPath, ignored: Collection[str] = ()) -> None:
        """Compare the members that both have. Below those, a member that either lacks is a difference."""
        for key in saved:
            if key in fresh and key not in ignored and self._is_compared(key):
                self.changes += self._differences(saved[key], fresh[key], (*path, key))

    def require_members(self, saved: JsonObject, fresh: JsonObject, path: JsonPath, noun: str) -> None:
        for key in sorted(fresh.keys() - saved.keys()):
            self.add("value", pointer_to((*path, key)), f"is missing from the {noun}")

    def _is_compared(self, key: str) -> bool:
        return key != "mtp_version" and (self.compares_sentences or key not in _SENTENCES)

    def _differences(self, saved: Any, fresh: Any, path: JsonPath) -> Iterator[Change]:
        if path[-1] == "left_out" and isinstance(saved, dict) and isinstance(fresh, dict):
            # Its values are reasons, so only its keys count.
            saved, fresh = dict.fromkeys(saved, "left out"), dict.fromkeys(fresh, "left out")
        if isinstance(saved, dict) and isinstance(fresh, dict):
            for key in filter(self._is_compared, saved | fresh):
                if key not in saved and fresh[key] is None:
                    yield Change(what="value", name=pointer_to((*path, key)), message="is missing")
                else:
                    yield from self._differences(saved.get(key), fresh.get(key), (*path, key))
        elif isinstance(saved, list) and isinstance(fresh, list) and len(saved) == len(fresh):
            for index, item in enumerate(saved):
                yield from self._differences(item, fresh[index], (*path, index))
        elif not _is_same(saved, fresh, path[-1]):
            yield Change(what="value", name=pointer_to(path), message=describe_difference(saved, fresh))


def describe_difference(saved: Any, fresh: Any) -> str:
    return f"is saved as {_shown(saved)}, but is {_shown(fresh)} when made again"


def _is_same(saved: Any, fresh: Any, key: str | int) -> bool:
    if type(saved) in (int, float) and type(fresh) in (int, float):
        return math.isclose(saved, fresh, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    if key == "signature" and isinstance(saved, str) and isinstance(fresh, str):
        return without_version(saved) == without_version(fresh)
    return type(saved) is type(fresh) and bool(saved == fresh)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return quote(value)
