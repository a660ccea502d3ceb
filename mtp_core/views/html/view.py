"""What a kind of result must provide to be shown on a page."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from mtp_core.results.kinds import KINDS, ResultKind
from mtp_core.results.saved import Saved

SHOWN_KINDS = [kind for kind in KINDS if kind.view]
SAVED_NAME = "saved_name"
"""The member in which a system keeps the name that it had before renaming."""

Context: TypeAlias = dict[str, object]
"""What a template is given, by name."""


@dataclass(frozen=True, kw_only=True)
class PageOptions:
    """What the caller knows beyond the result itself."""

    bundle: Path | None = None
    recordings: int = 5
    problems: Sequence[str] = ()
    """For a proof report: what verification found, or why it could not be done. Empty if the report holds."""
    why_unread: str | None = None
    """Why the files that the result names may not be read."""


@dataclass(frozen=True, kw_only=True)
class View:
    title: str
    template: str
    """A file in `templates/`. It gets the result as `result`, and what `prepare` returns as `view`."""
    prepare: Callable[[Saved, PageOptions], Context]
    overview_heading: str | None = None
    """On a page of several results: the heading of its metrics in the table of systems, if they belong there."""
    uses_script: bool = False
    """Whether the page gets `page.js`, for sorting, search and zoom. It must read without it."""


def view_of(kind: ResultKind) -> View:
    view: View = pkgutil.resolve_name(f"mtp_core.views.html.{kind.view}")
    return view
