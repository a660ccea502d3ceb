"""Finding the inputs of a saved result again, though they or the result may have been moved."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from mtp_core.base.files import file_digest
from mtp_core.base.json_values import JsonObject

_INPUTS = ("reference", "hypothesis", "pairs", "uem", "generated", "transcript")
_FOLDERS_ABOVE = 2


@dataclass(frozen=True)
class Located:
    recipe: JsonObject
    """With the paths at which its inputs are now."""
    files: dict[str, Path]
    """Where each recorded file should be, by its recorded path."""

    def changed_files(self) -> Iterator[tuple[str, str]]:
        """The path of each file that is not as it was, and what became of it."""
        for name, path in self.files.items():
            if not os.path.isfile(path):
                yield name, "is missing"
                continue
            recorded, current = self.recipe["files"][name], file_digest(path)
            if current != recorded:
                yield str(path), describe_change(recorded, current)


def describe_change(recorded: str, current: str) -> str:
    return f"has changed: its SHA-256 was {recorded[:12]}…, and is {current[:12]}…"


def locate_inputs(recipe: JsonObject, result_folder: Path | None, bundle: Path | None) -> Located:
    """Look in the bundle if one is given; else beside the result, in the working directory, or above the result."""
    inputs = _recorded_inputs(recipe)
    # Prefer a copy that holds the result and all its inputs to the original that it was copied from.
    if result_folder and not bundle and all(os.path.exists(_find_in(result_folder, path)) for path in inputs.values()):
        bundle = result_folder
    moved = dict(recipe)
    new_places: dict[PurePath, Path] = {}
    for key, recorded in inputs.items():
        if bundle:
            found = _find_in(bundle, recorded)
        else:
            found = _find_near(result_folder, recorded)
        if isinstance(recipe[key], str):
            moved[key] = str(found)
        else:
            moved[key] = recipe[key] | {"path": str(found)}
        if key == "pairs":  # The paths in a pairs file start at its folder.
            new_places[recorded.parent] = found.parent
        else:
            new_places[recorded] = found
    return Located(moved, {name: _relocated(PurePath(name), new_places) for name in recipe["files"]})


def _recorded_inputs(recipe: JsonObject) -> dict[str, PurePath]:
    inputs = {}
    for key in _INPUTS:
        entry = recipe.get(key)
        if isinstance(entry, dict):
            entry = entry["path"]
        if entry:
            inputs[key] = PurePath(entry)
    return inputs


def _find_in(bundle: Path, recorded: PurePath) -> Path:
    candidates = [bundle / suffix for suffix in _suffixes(recorded) if ".." not in suffix.parts]
    return _first_existing(candidates) or bundle / recorded.name


def _find_near(result_folder: Path | None, recorded: PurePath) -> Path:
    folders = [Path()]
    if result_folder:
        folders = [result_folder, Path(), *result_folder.parents[:_FOLDERS_ABOVE]]
    candidates = []
    if recorded.is_absolute():
        candidates.append(Path(recorded))
    for suffix in _suffixes(recorded):
        candidates += [folder / suffix for folder in folders]
    return _first_existing(candidates) or folders[0] / recorded.name


def _suffixes(path: PurePath) -> list[PurePath]:
    """For `/a/b/c`: `a/b/c`, `b/c` and `c`."""
    parts = path.parts
    if path.is_absolute():
        parts = parts[1:]
    return [PurePath(*parts[start:]) for start in range(len(parts))] or [path]


def _first_existing(paths: list[Path]) -> Path | None:
    return next((path for path in paths if os.path.isfile(path) or os.path.isdir(path)), None)


def _relocated(file: PurePath, new_places: dict[PurePath, Path]) -> Path:
    for old_place in (file, *file.parents):
        if old_place in new_places:
            return new_places[old_place] / file.relative_to(old_place)
    return Path(file)
