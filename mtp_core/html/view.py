"""What a kind of result must provide to be shown on a page."""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mtp_core.base.json_values import JsonObject
from mtp_core.results.kinds import KINDS, ResultKind
from mtp_core.results.saved import Saved

SHOWN_KINDS = [kind for kind in KINDS if kind.view]


@dataclass(frozen=True, kw_only=True)
class PageOptions:
    """What the caller knows beyond the result itself."""

    bundle: Path | None = None
    recordings: int = 5
    problems: Sequence[str] = ()
    """For a proof report: what verification found, or why it could not be done. Empty if the report holds."""


class Cell(NamedTuple):
    """One number in the table of systems."""

    value: float | None
    interval: list[float] | None
    basis: str
    """Equal for two numbers that may be compared."""
    is_exact: bool = True


class SystemSummary(NamedTuple):
    """One system's share of the table of systems."""

    group: str
    """The heading above its columns."""
    system: str
    cells: dict[str, Cell]
    """By metric id."""


def gates_and_findings(saved: Saved) -> list[JsonObject]:
    return [*saved.value.get("gates", ()), *saved.value.get("findings", ())]


@dataclass(frozen=True, kw_only=True)
class View:
    title: str
    template: str
    """A file in `templates/`. It gets the result as `result`, and what `prepare` returns as `view`."""
    prepare: Callable[[Saved, PageOptions], JsonObject]
    summarise: Callable[[Saved], Iterable[SystemSummary]] | None = None
    """For a page of several results: what this one adds to the table of systems."""
    rows_naming_systems: Callable[[Saved], list[JsonObject]] = gates_and_findings
    """The rows whose member `system` changes when a system is renamed."""
    uses_script: bool = False
    """Whether the page gets `page.js`, for sorting, search and zoom. It must read without it."""


def view_of(kind: ResultKind) -> View:
    view: View = pkgutil.resolve_name(f"mtp_core.html.{kind.view}")
    return view
