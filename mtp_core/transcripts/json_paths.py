"""Looking into JSON of unknown shape, to detect its format."""

from collections.abc import Iterator
from typing import Any

_SAMPLE_SIZE = 200
"""How many items of each list are looked at."""


def values_at(value: Any, path: str) -> Iterator[Any]:
    """The values at a path of keys such as `results/alternatives`. The path steps through the lists on its way."""
    key, _, rest = path.partition("/")
    items = [value]
    if isinstance(value, list):
        items = value[:_SAMPLE_SIZE]
    for item in items:
        if not isinstance(item, dict) or key not in item:
            continue
        if rest:
            yield from values_at(item[key], rest)
        else:
            yield item[key]


def has_any(value: Any, *paths: str) -> bool:
    """Whether one of the paths leads to a member, even to one that is null."""
    return any(True for path in paths for _ in values_at(value, path))


def has_all(value: Any, *paths: str) -> bool:
    return all(has_any(value, path) for path in paths)


def has_number(value: Any, path: str) -> bool:
    return any(type(found) in (int, float) for found in values_at(value, path))
