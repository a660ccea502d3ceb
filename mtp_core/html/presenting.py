"""Results as a reader should get them: under the chosen names, and without the folders of the maker's machine."""

from collections.abc import Mapping, Sequence
from copy import deepcopy

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, quote
from mtp_core.html.view import view_of
from mtp_core.results.kinds import REPORT
from mtp_core.results.paths import without_outer_folders
from mtp_core.results.saved import Saved

SAVED_NAME = "saved_name"
"""The member in which a system keeps the name that it had before renaming."""


def presentable(results: Sequence[Saved], rename: Mapping[str, str]) -> list[Saved]:
    known = []
    for saved in results:
        known += _system_names(saved)
    for name in rename:
        check_choice("system", name, known or ["(none)"])
    shown = []
    for saved in results:
        if _system_names(saved):
            saved = saved._replace(value=deepcopy(saved.value))
            _rename_systems(saved, rename)
        # A report's page finds the bundle by its path, and does not show it.
        if saved.kind is not REPORT:
            saved = saved._replace(value=without_outer_folders(saved.value))
        shown.append(saved)
    return shown


def _system_names(saved: Saved) -> list[str]:
    """Those that can be renamed: the systems of the table of systems."""
    if saved.systems:
        return [system[saved.kind.name_member] for system in saved.systems]
    if view_of(saved.kind).overview_heading:
        return list(dict.fromkeys(row["system"] for row in saved.measurements))
    return []


def _rename_systems(saved: Saved, rename: Mapping[str, str]) -> None:
    names = [rename.get(name, name) for name in _system_names(saved)]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise UsageError(f"two systems of one result would both be {quote(twice[0])}")
    for system, name in zip(saved.systems, names, strict=False):
        system[SAVED_NAME] = system[saved.kind.name_member]
        system[saved.kind.name_member] = name
    # A comparison of notes has each gate twice: in its own list, and in that of the system.
    rows = {
        id(row): row
        for part in (saved.value, *saved.systems)
        for member in ("measurements", "gates", "findings", "cases")
        for row in part.get(member, ())
    }
    for row in rows.values():
        if isinstance(row.get("system"), str):
            row["system"] = rename.get(row["system"], row["system"])
