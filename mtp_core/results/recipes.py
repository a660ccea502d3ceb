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
            elif (now := file_digest(path)) != (then := self.recipe["files"][name]):
                yield str(path), describe_change(then, now)


def describe_change(then: str, now: str) -> str:
    return f"has changed: its SHA-256 was {then[:12]}…, and is {now[:12]}…"


def locate_inputs(recipe: JsonObject, result_folder: Path | None, bundle: Path | None) -> Located:
    """In the bundle if one is given; otherwise beside the result, in the working directory, or above the result."""
    beside = [result_folder] if result_folder else []
    bases = (
        [bundle] if bundle else [*beside, Path(), *(result_folder.parents[:_FOLDERS_ABOVE] if result_folder else ())]
    )
    moved = dict(recipe)
    roots: dict[PurePath, Path] = {}
    paths = {key: PurePath(own if isinstance(own, str) else own["path"]) for key in _INPUTS if (own := recipe.get(key))}
    # A copy that holds the result and all its inputs is meant before the original that it was copied from.
    if beside and not bundle and all(os.path.exists(_find(own, beside, may_stay=False)) for own in paths.values()):
        bases, bundle = beside, result_folder
    for key, given in paths.items():
        found = _find(given, bases, may_stay=bundle is None)
        moved[key] = str(found) if isinstance(recipe[key], str) else recipe[key] | {"path": str(found)}
        # The paths in a pairs file start at its folder.
        roots |= {given.parent: found.parent} if key == "pairs" else {given: found}

    def place(name: PurePath) -> Path:
        holders = (root for root in (name, *name.parents) if root in roots)
        return next((roots[root] / name.relative_to(root) for root in holders), Path(name))

    return Located(moved, {name: place(PurePath(name)) for name in recipe["files"]})


def _find(given: PurePath, bases: list[Path], *, may_stay: bool) -> Path:
    """The longest end of the path that exists in a base."""
    ends = [PurePath(*given.parts[start:]) for start in range(given.is_absolute(), len(given.parts))] or [given]
    candidates = [base / end for end in ends if may_stay or ".." not in end.parts for base in bases]
    candidates = [Path(given), *candidates] if may_stay and given.is_absolute() else candidates
    return next((own for own in candidates if os.path.isfile(own) or os.path.isdir(own)), bases[0] / given.name)
