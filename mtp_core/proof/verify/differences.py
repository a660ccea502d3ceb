"""What a recheck finds, and how a saved document differs from one that is made anew."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_core.results.migration import is_later_detail
from mtp_core.results.saved import Saved
from mtp_models.dicts.verification import Addition, AdditionKind, Change, ChangeKind

SHARED_MEMBERS = ("passed", "measurements", "gates", "findings")

# Wording changes with the release, and a path with the machine. Only that such a text is there is compared.
_TEXTS = re.compile(
    r".*/(message|reason|explanation|interval_note|timing_caveat|mtp_version|not_(verified|publishable)_reasons"
    r"|(left_out|not_measured_reasons|warning_subjects)/[^/]*|inputs/[^/]*/(reference|hypothesis))"
)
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
    reworded: Saved | None = None
    """A report that holds, with the sentences that its files give in place of the stored ones."""

    def add(self, what: ChangeKind, name: str, message: str) -> None:
        change = Change(what=what, name=name, message=message)
        if change not in self.changes:
            self.changes.append(change)

    def note(self, what: AdditionKind, name: str, message: str) -> None:
        """Tell the reader of something that fails nothing."""
        addition = Addition(what=what, name=name, message=message)
        if addition not in self.additions:
            self.additions.append(addition)

    def has(self, what: ChangeKind) -> bool:
        return any(change["what"] == what for change in self.changes)

    def compare(
        self, saved: Mapping[str, Any], fresh: Mapping[str, Any], path: JsonPath, ignored: Collection[str] = ()
    ) -> None:
        """Each member that either has, at any depth."""
        for key in {**saved, **fresh}:
            if key in ignored:
                continue
            if key in saved:
                self._compare_values(saved[key], fresh.get(key), (*path, key))
            elif is_later_detail(pointer := pointer_to((*path, key))):
                self.note("member", pointer, "is new")
            elif not _is_blank(fresh[key]):
                self.add("value", pointer, "is missing")

    def _compare_values(self, saved: Any, fresh: Any, path: JsonPath) -> None:
        if isinstance(saved, dict) and isinstance(fresh, dict):
            self.compare(saved, fresh, path)
        elif _is_same(saved, fresh, path):
            return
        elif isinstance(saved, list) and isinstance(fresh, list) and len(saved) == len(fresh):
            for index, item in enumerate(saved):
                self._compare_values(item, fresh[index], (*path, index))
        else:
            self.changes.append(Change(what="value", name=pointer_to(path), message=describe_difference(saved, fresh)))


def describe_difference(saved: Any, fresh: Any) -> str:
    return f"is saved as {_shown(saved)}, but is {_shown(fresh)} when made again"


def _is_same(saved: Any, fresh: Any, path: JsonPath) -> bool:
    if type(saved) in (int, float) and type(fresh) in (int, float):
        return math.isclose(saved, fresh, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    if type(saved) is not type(fresh):
        return False
    if saved == fresh and not isinstance(saved, list):
        return True
    if path[-1] == "signature":
        return without_version(str(saved)) == without_version(str(fresh))
    if isinstance(saved, str | list) and _TEXTS.fullmatch(pointer_to(path)):
        return bool(saved) == bool(fresh)
    return False


def _is_blank(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(_is_blank, value.values()))
    return value is None or value == []


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return quote(value)
