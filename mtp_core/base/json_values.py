"""Parsed JSON, and places in it."""

from typing import Any

JsonObject = dict[str, Any]
JsonPath = tuple[str | int, ...]


def pointer_to(path: JsonPath) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def value_at(document: Any, path: JsonPath) -> Any:
    """The value at the path, or None if there is none."""
    for step in path:
        try:
            document = document[step]
        except (LookupError, TypeError):
            return None
    return document
