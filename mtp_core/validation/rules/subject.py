"""What a rule is given: the parts of a document that the schema accepts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.contracts import Contract
from mtp_core.validation.routes import follow, parse_route


class NoFolder(Exception):
    """A rule needs a file, and the document came from memory."""


@dataclass(frozen=True, kw_only=True)
class Subject:
    contract: Contract
    document: Any
    """The document without its refused members, and with null for its refused items."""
    refused: Collection[JsonPath]
    base_dir: Path | None
    """Where relative paths start. If it is None, no file may be read."""
    file: Path | None

    @property
    def folder(self) -> Path:
        """`base_dir`, for a rule that reads files. The rule ends here if there is none."""
        if self.base_dir is None:
            raise NoFolder
        return self.base_dir

    def each(self, route: str) -> Iterator[tuple[JsonPath, Any]]:
        """The path and the value of everything at a route such as `/media/*`."""
        return follow(self.document, parse_route(route))


def without(value: Any, paths: Collection[JsonPath], depth: int = 0) -> Any:
    """The value with the paths removed; a list keeps null in their place. Only changed containers are copied."""
    if not paths:
        return value
    if any(len(path) == depth for path in paths):
        return None
    below: dict[Any, list[JsonPath]] = defaultdict(list)
    for path in paths:
        below[path[depth]].append(path)
    copy = value.copy()
    for step, paths_below in below.items():
        if isinstance(copy, dict) and step not in copy:
            continue
        copy[step] = without(copy[step], paths_below, depth + 1)
        if isinstance(copy, dict) and copy[step] is None:
            del copy[step]
    return copy
