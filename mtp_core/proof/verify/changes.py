"""What a recheck finds, and how a saved document differs from one that is made anew."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.base.version import without_version
from mtp_core.base.wording import quote
from mtp_models.dicts.verification import Change

# Sentences may be reworded between releases, and may hold paths.
_WORDING = ("message", "reason", "remarks", "mtp_version")
_ROUNDING = 1e-9


@dataclass
class Recheck:
    changes: list[Change] = field(default_factory=list)
    bundle: Path | None = None
    files: set[str] = field(default_factory=set)
    numbers: int = 0
    is_elsewhere: bool = False
    claims_verified: bool | None = None
    """What a proof report says of itself. None for a result."""

    def add(self, what: Literal["file", "value", "finding", "unchecked"], name: str, message: str) -> None:
        if (change := Change(what=what, name=name, message=message)) not in self.changes:
            self.changes.append(change)

    def compare(self, saved: JsonObject, fresh: JsonObject, path: JsonPath, *ignored: str) -> None:
        """A member that either lacks is another release's, so only what is below the members must be whole."""
        for key in (key for key in saved if key in fresh and key not in (*ignored, *_WORDING)):
            self.changes += _differences(saved[key], fresh[key], (*path, key))


def _differences(saved: Any, fresh: Any, path: JsonPath) -> Iterator[Change]:
    if isinstance(saved, dict) and isinstance(fresh, dict):
        for key in (key for key in saved | fresh if key not in _WORDING):
            yield from _differences(saved.get(key), fresh.get(key), (*path, key))
    elif isinstance(saved, list) and isinstance(fresh, list) and len(saved) == len(fresh):
        for index, (ours, theirs) in enumerate(zip(saved, fresh, strict=True)):
            yield from _differences(ours, theirs, (*path, index))
    elif not _is_same(saved, fresh, path[-1]):
        yield Change(
            what="value",
            name=pointer_to(path),
            message=f"is saved as {_shown(saved)}, but is {_shown(fresh)} when made again",
        )


def _is_same(saved: Any, fresh: Any, key: str | int) -> bool:
    if type(saved) in (int, float) and type(fresh) in (int, float):
        return math.isclose(saved, fresh, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    if key == "signature" and isinstance(saved, str) and isinstance(fresh, str):
        return without_version(saved) == without_version(fresh)
    return type(saved) is type(fresh) and bool(saved == fresh)


def _shown(value: Any) -> str:
    return f"a list of {len(value)}" if isinstance(value, list) else quote(value)
