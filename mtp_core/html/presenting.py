"""Results as a reader should get them: under the chosen names, and without the folders of the maker's machine."""

import os
from collections.abc import Mapping, Sequence
from copy import deepcopy

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, quote
from mtp_core.html.view import view_of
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
        if saved.systems:
            copy = saved._replace(value=deepcopy(saved.value))
            _rename_systems(copy, rename)
            _shorten_paths(copy)
            shown.append(copy)
        else:
            shown.append(saved)
    return shown


def _system_names(saved: Saved) -> list[str]:
    return [system[saved.kind.name_member] for system in saved.systems]


def _rename_systems(saved: Saved, rename: Mapping[str, str]) -> None:
    names = [rename.get(name, name) for name in _system_names(saved)]
    for system, name in zip(saved.systems, names, strict=True):
        if name and names.count(name) > 1:
            raise UsageError(f"two systems of one result would both be {quote(name)}")
        system[SAVED_NAME] = system[saved.kind.name_member]
        system[saved.kind.name_member] = name
    for row in view_of(saved.kind).rows_naming_systems(saved):
        if isinstance(row.get("system"), str):
            row["system"] = rename.get(row["system"], row["system"])


def _shorten_paths(saved: Saved) -> None:
    rows_naming_files = view_of(saved.kind).rows_naming_files
    if not rows_naming_files:
        return
    folder = _folder_of_inputs(saved)
    if not folder:
        return
    for row in rows_naming_files(saved):
        for key, value in row.items():
            if isinstance(value, str):
                row[key] = value.replace(folder + os.sep, "")


def _folder_of_inputs(saved: Saved) -> str:
    """The deepest folder that holds every input with an absolute path, or "" if there is none."""
    folders: list[str] = []
    for system in saved.systems:
        if system.get("recipe"):
            folders += [os.path.dirname(file) for file in system["recipe"]["files"] if os.path.isabs(file)]
    drives = {os.path.splitdrive(folder)[0] for folder in folders}
    if len(drives) != 1:
        return ""
    return os.path.commonpath(folders).rstrip(os.sep)
