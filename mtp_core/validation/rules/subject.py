"""What a rule is given: the parts of a document that the schema accepts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.contracts import Contract
from mtp_core.validation.routes import follow, parse_route


@dataclass(frozen=True, kw_only=True)
class Subject:
    contract: Contract
    document: Any
    """The document without its refused members, and with null for its refused items."""
    refused: Collection[JsonPath]
    folder: Path
    """Where relative paths start."""
    file: Path | None

    def each(self, route: str) -> Iterator[tuple[JsonPath, Any]]:
        """The path and the value of everything at a route such as `/media/*`."""
        return follow(self.document, parse_route(route))


def without(value: Any, paths: Collection[JsonPath]) -> Any:
    """The value with the paths removed; a list keeps null in their place. Only changed containers are copied."""
    if not paths:
        return value
    if () in paths:
        return None
    below: dict[Any, list[JsonPath]] = defaultdict(list)
    for step, *rest in paths:
        below[step].append(tuple(rest))
    copy = value.copy()
    for step, rest_of_paths in below.items():
        if isinstance(copy, dict) and (() in rest_of_paths or step not in copy):
            copy.pop(step, None)
        else:
            copy[step] = without(copy[step], rest_of_paths)
    return copy
