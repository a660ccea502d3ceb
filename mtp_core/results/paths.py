"""The paths in a result. A result is passed on, so it names no file by its absolute path."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from mtp_core.base.files import real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.results.recipes import recorded_inputs

_PATH_MEMBERS = {"path", "manifest_path", "labels", "notes", "generated", "reference", "hypothesis", "reviews"}
_MEMBERS_WITH_PATHS = {"systems", "files", "findings", "recipe", "transcript", "pairs", "uem", "keywords"}
_MEMBERS_WITH_SPEECH = {"explanation", "items"}


def with_paths_from(folder: Path | None, result: Mapping[str, Any]) -> JsonObject:
    """The result as it is saved in the folder, or printed if there is none.

    Its paths start at the working directory, as a relative argument does. If all were absolute, they start at the
    folder, since the way there from the working directory could spell them out again.
    """
    paths = list(_paths_in(result, is_path=False))
    start = Path()
    if folder and all(map(os.path.isabs, paths)):
        start = folder
    roots = _outermost(filter(os.path.isabs, paths))
    relative = _with_roots_replaced(result, {root: _way(start, real_path(root)) for root in roots})
    if folder is None:
        return relative
    return _with_ways_to_inputs(folder, start, relative)


def without_outer_folders(result: Mapping[str, Any], workspace: Path | None = None) -> JsonObject:
    """The result as it is shown to others. Only a file in the workspace keeps its whole path, from there."""
    names = {}
    for root in _outermost(path for path in _paths_in(result, is_path=False) if _leads_outside(path)):
        names[root] = root.name if root.parent == root.parent.parent else os.curdir
        if workspace and real_path(root).is_relative_to(real_path(workspace)):
            names[root] = _way(workspace, real_path(root))
    return _with_roots_replaced(result, names, kept={"recipe"})


def with_folder_moved(result: Mapping[str, Any], old: Path, new: Path) -> JsonObject:
    return _with_roots_replaced(result, {old: str(new), real_path(old): str(real_path(new))})


def _with_ways_to_inputs(folder: Path, start: Path, result: JsonObject) -> JsonObject:
    if "systems" in result:
        return {**result, "systems": [_with_ways_to_inputs(folder, start, system) for system in result["systems"]]}
    inputs = recorded_inputs(result.get("recipe") or {})
    # A link keeps its own name, which may be the recording's id.
    ways = {key: PurePath(_way(folder, real_path(start / path.parent) / path.name)) for key, path in inputs.items()}
    if ways == inputs:
        return result
    return {**result, "recipe": result["recipe"] | {"from_result": {key: way.as_posix() for key, way in ways.items()}}}


def _way(start: Path, target: Path) -> str:
    with suppress(ValueError):  # On Windows there is no way from one drive to another.
        return os.path.relpath(target, real_path(start))
    return target.name


def _leads_outside(path: str) -> bool:
    return os.path.isabs(path) or path.startswith(os.pardir + os.sep)


def _paths_in(value: Any, *, is_path: bool) -> Iterator[str]:
    if isinstance(value, str) and is_path:
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _paths_in(item, is_path=is_path)
    elif isinstance(value, dict):
        for member, item in value.items():
            if member == "inputs":  # Its keys are roles, or recordings.
                yield from _paths_in(list(item.values()), is_path=True)
            elif member in _PATH_MEMBERS or member in _MEMBERS_WITH_PATHS:
                yield from _paths_in(item, is_path=member in _PATH_MEMBERS)


def _outermost(paths: Iterable[str]) -> list[Path]:
    """The fewest folders that hold the paths. The root of the file system is none, as any slash would match it."""
    folders = {path if path.parent == path.parent.parent else path.parent for path in map(Path, paths)}
    return [folder for folder in folders if folders.isdisjoint(folder.parents)]


def _with_roots_replaced(
    result: Mapping[str, Any], roots: Mapping[Path, str], kept: Set[str] = frozenset()
) -> JsonObject:
    """Wherever a path begins with one of the roots: as a value, as a key, or inside a message."""
    if not roots:
        return dict(result)
    names = {str(root): name for root, name in roots.items()}
    skipped = {*_MEMBERS_WITH_SPEECH, *kept}
    any_root, separator = "|".join(map(re.escape, names)), re.escape(os.sep)
    start_of_path = re.compile(rf"(?<![^\s`'\"(])({any_root})({separator}|(?![\w.-]))")

    def new_start(match: re.Match[str]) -> str:
        return (names[match[1]] + match[2]).removeprefix(os.curdir + os.sep)

    def is_kept(member: str, item: Any) -> bool:
        # Notes list the lines that they left out. A score gives reasons under that name, which may name a file.
        return member in skipped or (member == "left_out" and isinstance(item, list))

    def replaced(value: Any) -> Any:
        if isinstance(value, str) and os.sep in value:
            return start_of_path.sub(new_start, value)
        if isinstance(value, dict):
            return {replaced(key): item if is_kept(key, item) else replaced(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(replaced, value))
        return value

    return dict(replaced(dict(result)))
