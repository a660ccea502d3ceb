"""Finding the inputs of a saved result again, though they or the result may have been moved."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any, Generic, TypeVar, cast

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest, real_path, visible_entries
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.validation.bundle import BundleFile

_INPUTS = ("reference", "hypothesis", "pairs", "uem", "keywords", "generated", "transcript", "path")
_FOLDERS_ABOVE = 2
_FOLDERS_BELOW = 2
_MOST_FOLDERS_SEARCHED = 2000

Recipe = TypeVar("Recipe", bound=Mapping[str, Any])


@dataclass(frozen=True)
class Located(Generic[Recipe]):
    recipe: Recipe
    """With the paths at which its inputs are now."""
    files: dict[str, Path]
    """Where each recorded file should be, by its recorded path."""

    def changed_files(self) -> Iterator[tuple[str, str]]:
        return changed_files(self.recipe["files"], self.files)


def files_read(result: Mapping[str, Any]) -> Iterator[str]:
    """The inputs of a result that was just made. It may quote them, so it is as private as they are."""
    for recipe in _recipes_in(result):
        yield from recipe["files"]


def files_behind(result: Mapping[str, Any], file: Path, bundle: Path | None = None) -> Iterator[Path]:
    """The same for a result that is saved in the file, with that file."""
    yield file
    for recipe in _recipes_in(result):
        with suppress(DataError):  # Then they are not read either.
            yield from locate_inputs(recipe, file.parent, bundle).files.values()


def _recipes_in(result: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Those of transcripts and notes. The recipe of a measurement lists no `files`."""
    systems = result.get("systems")
    parts = [result, *systems] if isinstance(systems, list) else [result]
    return [part["recipe"] for part in parts if isinstance(part, dict) and "files" in (part.get("recipe") or ())]


def changed_files(digests: Mapping[str, str], places: Mapping[str, Path]) -> Iterator[tuple[str, str]]:
    """The path of each file that is not as it was, and what became of it. Both are by a file's recorded name."""
    for name, path in places.items():
        if not os.path.isfile(path):
            yield name, "is missing"
        elif (current := file_digest(path)) != digests[name]:
            yield str(path), describe_change(digests[name], current)


def locate_file(
    recipe: Mapping[str, Any], recorded: str, result_folder: Path, *, below: str = "", digest: str | None = None
) -> Path:
    """The same search for one input of a recipe that lists no `files`, or for a file `below` that input."""
    file, ways = str(PurePath(recorded, below)), recipe.get("from_result", {})
    alone: dict[str, Any] = {"path": file, "files": {file: digest} if digest else {}}
    for key, path in recorded_inputs(recipe).items():
        if key in ways and path == PurePath(recorded):
            alone["from_result"] = {"path": PurePath(ways[key], below)}
    return Path(locate_inputs(alone, result_folder, None).recipe["path"])


def describe_change(recorded: str, current: str) -> str:
    return f"has changed: its SHA-256 was {recorded[:12]}…, and is {current[:12]}…"


def locate_inputs(recipe: Recipe, result_folder: Path | None, bundle: Path | None) -> Located[Recipe]:
    """Look in the bundle if one is given; else where the result says that they are, and then near the result.

    Raises DataError if a path leads out of the bundle, since the result may be a stranger's.
    """
    inputs = recorded_inputs(recipe)
    from_result = {key: PurePath(path) for key, path in recipe.get("from_result", {}).items() if key in inputs}
    if bundle:
        places = {key: _find_in(bundle, path, from_result.get(key, path)) for key, path in inputs.items()}
        located = _located(recipe, places, bundle)
        for name, file in [*((str(inputs[key]), places[key]) for key in inputs), *located.files.items()]:
            if not _stays_in(bundle, file):
                advice = f"give a folder that holds all the inputs as {option('bundle')}"
                raise DataError(f"{quote(name)} leads out of the bundle, so it is not read; {advice}")
        return located
    places = _likely_places(inputs, result_folder)
    if result_folder:
        for key, path in from_result.items():
            if os.path.exists(place := os.path.normpath(real_path(result_folder) / path)):
                places[key] = Path(place)
    if not all(map(os.path.exists, places.values())) and (found := _search_folders(recipe, result_folder)):
        return found
    return _located(recipe, places, result_folder)


def _stays_in(bundle: Path, place: Path) -> bool:
    """With its links followed, and with all that is in it."""
    if not place.is_relative_to(bundle):
        return False
    return all(file.is_inside for file in BundleFile(real_path(bundle), str(place.relative_to(bundle))).contents())


def _located(recipe: Recipe, places: Mapping[str, Path], result_folder: Path | None) -> Located[Recipe]:
    moved: dict[str, Any] = dict(recipe)
    new_places: dict[PurePath, Path] = {}
    for key, recorded in recorded_inputs(recipe).items():
        found = places[key]
        if key.startswith("reviews/"):
            moved["reviews"] = [str(places[f"reviews/{n}"]) for n in range(len(recipe["reviews"]))]
        elif isinstance(moved[key], str):
            moved[key] = str(found)
        else:
            moved[key] = moved[key] | {"path": str(found)}
        if key == "pairs":  # The paths in a pairs file start at its folder.
            new_places[recorded.parent] = found.parent
        else:
            new_places[recorded] = found
    files = {name: _relocated(PurePath(name), new_places, result_folder) for name in recipe["files"]}
    return Located(cast(Recipe, moved), files)


def _likely_places(inputs: Mapping[str, PurePath], result_folder: Path | None) -> dict[str, Path]:
    # Prefer a copy that holds the result and all its inputs to the original that it was copied from.
    if result_folder:
        beside = {key: _find_in(result_folder, path) for key, path in inputs.items()}
        if all(map(os.path.exists, beside.values())):
            return beside
    return {key: _find_near(result_folder, path) for key, path in inputs.items()}


def _search_folders(recipe: Recipe, result_folder: Path | None) -> Located[Recipe] | None:
    """A result that went through a pipe does not know where it was saved, so its working directory is searched for."""
    inputs = recorded_inputs(recipe)
    if result_folder is None or all(path.is_absolute() for path in inputs.values()):
        return None
    # Each has a limit of its own, or a crowded parent would hide the result's own folders.
    around = [islice(_folders_below(top), _MOST_FOLDERS_SEARCHED) for top in (result_folder, result_folder.parent)]
    for folder in chain(*around):
        places = {key: folder / path for key, path in inputs.items()}
        if all(map(os.path.exists, places.values())):
            located = _located(recipe, places, folder)
            # Another meeting may have files of the same names.
            if not any(located.changed_files()):
                return located
    return None


def _folders_below(folder: Path) -> Iterator[Path]:
    """The nearest first."""
    level = [folder]
    for _ in range(_FOLDERS_BELOW):
        below = []
        for parent in level:
            with suppress(OSError):
                for entry in filter(os.path.isdir, visible_entries(parent)):
                    below.append(entry)
                    yield entry
        level = below


def recorded_inputs(recipe: Mapping[str, Any]) -> dict[str, PurePath]:
    inputs = {}
    for key in _INPUTS:
        entry = recipe.get(key)
        if isinstance(entry, dict):
            entry = entry["path"]
        if entry:
            inputs[key] = PurePath(entry)
    lists = {"reviews": recipe.get("reviews", ()), **recipe.get("inputs", {})}
    return inputs | {f"{role}/{n}": PurePath(path) for role, paths in lists.items() for n, path in enumerate(paths)}


def _find_in(bundle: Path, *paths: PurePath) -> Path:
    """The longest end of one of the paths that exists in the bundle."""
    suffixes = [suffix for path in paths for suffix in _suffixes(path) if ".." not in suffix.parts]
    suffixes.sort(key=lambda suffix: -len(suffix.parts))
    return _first_existing([bundle / suffix for suffix in suffixes]) or bundle / paths[0].name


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


def _relocated(file: PurePath, new_places: dict[PurePath, Path], result_folder: Path | None) -> Path:
    for old_place in (file, *file.parents):
        if old_place in new_places:
            return new_places[old_place] / file.relative_to(old_place)
    # A pairs file may name files anywhere.
    return _first_existing([(result_folder or Path()) / file]) or Path(file)
