"""Results as a reader should get them: under the chosen names, and without the folders of the maker's machine."""

import os
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice, quote
from mtp_core.results.saved import Saved

SAVED_NAME = "saved_name"


def presentable(results: Sequence[Saved], rename: Mapping[str, str]) -> list[Saved]:
    copies = [own._replace(value=deepcopy(own.value)) if own.systems else own for own in results]
    known = [system[_key(saved)] for saved in copies for system in saved.systems]
    for name in rename:
        check_choice("system", name, known or ["(none)"])
    for saved in copies:
        names = [rename.get(system[_key(saved)], system[_key(saved)]) for system in saved.systems]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"two systems of one result would both be {quote(twice)}")
        for system, name in zip(saved.systems, names, strict=True):
            system[SAVED_NAME], system[_key(saved)] = system[_key(saved)], name
        for row in _rows(saved) if names else ():
            row |= {"system": rename[row["system"]]} if row.get("system") in list(rename) else {}
        if saved.contract.startswith(("score", "notes")):
            _shorten_paths(saved)
    return copies


def _key(saved: Saved) -> str:
    return "system" if saved.contract == "judge_overall" else "name"


def _rows(saved: Saved) -> Iterator[JsonObject]:
    """The gates, findings and cases."""
    for holder in saved.systems if saved.contract == "notes_comparison" else [saved.value]:
        yield from (*holder["gates"], *holder["findings"])
    yield from saved.value["cases"] if saved.contract == "judge_comparison" else ()


def _shorten_paths(saved: Saved) -> None:
    files = [file for system in saved.systems for file in (system.get("recipe") or {"files": ()})["files"]]
    folders = [os.path.dirname(file) for file in files if os.path.isabs(file)]
    folder = (
        os.path.commonpath(folders).rstrip(os.sep) if len({os.path.splitdrive(own)[0] for own in folders}) == 1 else ""
    )
    is_scores = saved.contract == "score_result"
    reasons = [
        own for system in saved.systems if is_scores for own in (system["left_out"], *system["metrics"].values())
    ]
    for row in (*_rows(saved), *reasons) if folder else ():
        row |= {key: text.replace(folder + os.sep, "") for key, text in row.items() if isinstance(text, str)}
