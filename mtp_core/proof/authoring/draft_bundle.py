"""A scoped bundle that is being put together from results."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import files_of, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import listing, printable, quote
from mtp_core.results.recipes import locate_inputs
from mtp_models.dicts.proof_manifest import Claim


@dataclass(frozen=True)
class SavedResult:
    value: JsonObject
    file: Path

    def refusal(self, message: str) -> DataError:
        return DataError(f"{printable(str(self.file))}: {message}")

    def located(self, recipe: JsonObject | None) -> JsonObject:
        """The recipe, with the paths at which its inputs are now."""
        if not recipe:
            raise self.refusal("it does not say which files it was made from; make it again with the command")
        located = locate_inputs(recipe, self.file.parent, None)
        for name, change in located.changed_files():
            raise self.refusal(f"its input {printable(name)} {change}")
        return located.recipe

    def input(self, recorded: str) -> Path:
        """Where an input is now, for a result that has no digests of its inputs."""
        path = Path(self.located({"reference": recorded, "files": {}})["reference"])
        if not os.path.exists(path):
            raise self.refusal(f"its input {printable(recorded)} is missing")
        return path


@dataclass
class DraftBundle:
    product: str | None
    """The system to prove. The first result with systems chooses one if the caller has not."""
    systems: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    recompute: JsonObject = field(default_factory=dict)
    files: dict[str, Path | bytes] = field(default_factory=dict)
    """By its name in the bundle: the file to copy, or its content."""
    optional_metrics: list[str] = field(default_factory=list)
    """Those that no claim brings, so that the manifest must declare them."""
    expected: dict[str, tuple[float, SavedResult]] = field(default_factory=dict)
    """What the results say of each metric. The bundle must give the same."""
    _copied: dict[tuple[Path, str], str] = field(default_factory=dict)
    _taken: set[str] = field(default_factory=set)

    def add_source(self, name: str, source: object, result: SavedResult) -> None:
        if name in self.recompute:
            advice = "give one result of each kind, with all its systems in it"
            raise UsageError(f"{printable(str(result.file))}: another result already gives `{name}`; {advice}")
        self.recompute[name] = source

    def baseline(self, name: str) -> JsonObject:
        source: JsonObject = self.recompute.setdefault("baselines", {}).setdefault(name, {})
        return source

    def expect(self, metrics: JsonObject, result: SavedResult) -> None:
        self.expected |= {name: (value, result) for name, value in metrics.items() if value is not None}

    def split_systems(self, systems: list[JsonObject], result: SavedResult) -> tuple[JsonObject, list[JsonObject]]:
        """The product and the others. A result with one system is the product's, whatever it calls it."""
        names = [system["name"] for system in systems]
        self.systems += names
        self.product = self.product or names[0]
        if len(systems) == 1:
            return systems[0], []
        if self.product not in names:
            message = f"there is no system {quote(self.product)}; give `--system` with {listing(names, 'or')}"
            raise UsageError(f"{printable(str(result.file))}: {message}")
        return systems[names.index(self.product)], [system for system in systems if system["name"] != self.product]

    def copy(self, source: str | Path, folder: str) -> str:
        """Copy a file or a folder once, and return its name in the bundle. It keeps its name, which may be an id."""
        path = Path(os.path.abspath(source))
        key = real_path(path), path.name
        if key not in self._copied:
            name = self._free_name(folder, path.name)
            self._copied[key] = name
            for file in files_of(path):
                self.files[Path(name, file.relative_to(path)).as_posix()] = file
        return self._copied[key]

    def _free_name(self, folder: str, file_name: str) -> str:
        name, number = f"{folder}/{file_name}", 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{folder}/{number}/{file_name}"
        self._taken.add(name.casefold())
        return name
