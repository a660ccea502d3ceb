"""A scoped bundle that is being put together from results."""

import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeVar

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import copy_file, files_of, permissions_of, real_path, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import listing, printable, quote
from mtp_core.results.measurements import ALL
from mtp_core.results.recipes import Recipe, changed_files, locate_file, locate_inputs
from mtp_core.results.saved import Saved
from mtp_models.dicts.proof_manifest import Claim
from mtp_models.dicts.recompute import BaselineSource

System = TypeVar("System", bound=Mapping[str, Any])


@dataclass(frozen=True)
class SavedResult:
    saved: Saved
    file: Path
    files_read: set[Path] = field(default_factory=set)
    """The files that the command read, as far as they were located. No other file may enter a bundle."""

    def exact_values(self, system: str | None = None) -> dict[str, float]:
        """By metric: what a system, or the only one, scored on all its data."""
        rows = [row for row in self.saved.measurements if row["scope"] == ALL and system in (None, row["system"])]
        return {row["metric"]: row["value"] for row in rows if row["value"] is not None and not row["caveat"]}

    def refusal(self, message: str) -> DataError:
        return DataError(f"{printable(str(self.file))}: {message}")

    def located(self, recipe: Recipe | None) -> Recipe:
        """The recipe, with the paths at which its inputs are now."""
        if not recipe:
            raise self.refusal("it does not say which files it was made from; make it again with the command")
        located = locate_inputs(recipe, self.file.parent, None)
        self.admit(recipe["files"], located.files)
        return located.recipe

    def located_tree(self, recorded: str, digests: Mapping[str, str]) -> Path:
        """Where a file or a folder is now. `digests` has the files that were read, by their paths below the folder."""
        # A path such as `.` exists anywhere, so the folder is known by a file in it.
        first = next(iter(digests), "")
        is_file = list(digests) == [PurePath(recorded).name]
        file = self._locate(recorded, below="" if is_file else first, digest=digests.get(first))
        if is_file:
            self.admit(digests, {first: file})
            return file
        folder = file
        for _ in PurePath(first).parts:
            folder = folder.parent
        self.admit(digests, {name: folder / name for name in digests})
        return folder

    def input(self, recorded: str) -> Path:
        """Where a file is now, for a result that has no digests of its inputs."""
        path = self._locate(recorded)
        if not os.path.isfile(path):
            raise self.refusal(f"its input {printable(recorded)} is missing")
        self.files_read.add(real_path(path))
        return path

    def _locate(self, recorded: str, below: str = "", digest: str | None = None) -> Path:
        return locate_file(self.saved.value.get("recipe") or {}, recorded, self.file.parent, below=below, digest=digest)

    def admit(self, digests: Mapping[str, str], places: Mapping[str, Path]) -> None:
        """Let these files enter a bundle, unless one has changed."""
        for name, change in changed_files(digests, places):
            raise self.refusal(f"its input {printable(name)} {change}")
        self.files_read.update(map(real_path, places.values()))


class DraftFile(NamedTuple):
    source: Path
    """The file that it comes from, and whose permissions it gets."""
    content: bytes | None = None
    """None for a plain copy."""


@dataclass
class DraftBundle:
    product: str | None
    """The system to prove. The first result with systems chooses one if the caller has not."""
    systems: list[str] = field(default_factory=list)
    rivals: set[str] = field(default_factory=set)
    """The systems that some result sets beside the product."""
    taken_for_product: dict[str, SavedResult] = field(default_factory=dict)
    """The results with one system, by that system's name."""
    claims: list[Claim] = field(default_factory=list)
    recompute: JsonObject = field(default_factory=dict)
    files: dict[str, DraftFile] = field(default_factory=dict)
    """By their names in the bundle."""
    results: dict[str, str] = field(default_factory=dict)
    """The files of the results that cannot be recomputed, by name."""
    members: JsonObject = field(default_factory=dict)
    """Further members of the manifest."""
    expected: dict[str, tuple[float, SavedResult]] = field(default_factory=dict)
    """What the results say of each metric. The bundle must give the same."""
    _copied: dict[tuple[Path, str], str] = field(default_factory=dict)
    _folders: dict[Path, Path] = field(default_factory=dict)
    """By its name in the bundle: the folder that it is a copy of."""
    _taken: set[str] = field(default_factory=set)

    def add_source(self, name: str, source: object, result: SavedResult) -> None:
        if name in self.recompute:
            advice = "give one result of each kind, with all its systems in it"
            raise UsageError(f"{printable(str(result.file))}: another result already gives `{name}`; {advice}")
        self.recompute[name] = source

    def baseline(self, name: str) -> BaselineSource:
        source: BaselineSource = self.recompute.setdefault("baselines", {}).setdefault(name, {})
        return source

    def expect(self, metrics: Mapping[str, float], result: SavedResult) -> None:
        self.expected |= {name: (value, result) for name, value in metrics.items()}

    def split_systems(self, systems: list[System], result: SavedResult) -> tuple[System, list[System]]:
        """The product and the others. A result with one system is the product's, whatever it calls it."""
        names = [system["name"] for system in systems]
        self.systems += names
        self.product = self.product or names[0]
        if len(systems) == 1:
            self.taken_for_product[names[0]] = result
            return systems[0], []
        if self.product not in names:
            message = f"there is no system {quote(self.product)}; give {option('system')} with {listing(names, 'or')}"
            raise UsageError(f"{printable(str(result.file))}: {message}")
        self.rivals |= set(names) - {self.product}
        return systems[names.index(self.product)], [system for system in systems if system["name"] != self.product]

    def check_whose_results(self) -> None:
        """A rival's numbers must not be credited to the product."""
        for name in sorted(self.rivals & self.taken_for_product.keys()):
            problem = f"it is of {quote(name)} alone, and the product is {quote(self.product)}"
            raise self.taken_for_product[name].refusal(f"{problem}; leave it out, or make one result of both")

    def copy(self, source: str | Path, folder: str, result: SavedResult) -> str:
        """Copy what the result read of a file or a folder, and return its name in the bundle."""
        path = Path(source)
        # It keeps its name, which may be an id. `.` and `..` have none of their own.
        own_name = real_path(path).name if path.name in ("", "..") else path.name
        key = real_path(path), own_name
        if key not in self._copied:
            self._copied[key] = self._free_name(folder, own_name or "files")
        name = self._copied[key]
        for file in files_of(path):
            if file == path or real_path(file) in result.files_read:
                below = file.relative_to(path)
                self.files[Path(name, below).as_posix()] = DraftFile(file)
                self._folders |= {Path(name, parent): path / parent for parent in below.parents}
        return name

    def write_files(self, bundle: Path) -> None:
        """Each file and folder is as private as its source."""
        for name, source in sorted(self._folders.items()):
            (bundle / name).mkdir(stat.S_IMODE(source.stat().st_mode) | stat.S_IRWXU, parents=True, exist_ok=True)
        for file_name, file in self.files.items():
            target = bundle / file_name
            target.parent.mkdir(parents=True, exist_ok=True)
            if file.content is None:
                copy_file(file.source, target)
            else:
                write_atomically(target, file.content, permissions_of(file.source))

    def _free_name(self, folder: str, file_name: str) -> str:
        name, number = f"{folder}/{file_name}", 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{folder}/{number}/{file_name}"
        self._taken.add(name.casefold())
        return name
