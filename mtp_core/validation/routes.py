"""Routes: paths with wildcards and conditions, which lead from a schema's annotations to a document's values."""

from collections.abc import Iterator
from typing import Any

from mtp_core.validation.findings import JsonObject, JsonPath

EACH = "*"
# A step is a member's name, EACH for the items of a list, or the `if` schema that an object must meet.
Route = tuple[str | JsonObject, ...]


def parse_route(text: str) -> Route:
    return tuple(text.split("/")[1:])


def meets(value: Any, condition: JsonObject) -> bool:
    """The contracts' conditions only compare members with constants, which needs no engine."""
    return isinstance(value, dict) and all(
        value.get(member) in (test.get("enum") or [test["const"]]) for member, test in condition["properties"].items()
    )


def values_at(document: Any, route: Route) -> list[Any]:
    """The values that `follow` yields, several times faster as it builds no paths."""
    level = [document]
    for step in route:
        if isinstance(step, dict):
            level = [value for value in level if meets(value, step)]
        elif step == EACH:
            level = [item for value in level if type(value) is list for item in value]
        else:
            level = [value[step] for value in level if type(value) is dict and step in value]
    return [value for value in level if value is not None]


def follow(value: Any, route: Route, path: JsonPath = ()) -> Iterator[tuple[JsonPath, Any]]:
    """Each value other than null at the end of the route, with its path."""
    if not route:
        if value is not None:
            yield path, value
    elif isinstance(step := route[0], dict):
        if meets(value, step):
            yield from follow(value, route[1:], path)
    elif step == EACH:
        for index, item in enumerate(value if isinstance(value, list) else ()):
            yield from follow(item, route[1:], (*path, index))
    elif isinstance(value, dict) and step in value:
        yield from follow(value[step], route[1:], (*path, step))


def lies_on(path: JsonPath, route: Route) -> bool:
    """Whether the path is the route's end, or on the way there."""
    return len(path) <= len(route) and all(want in (EACH, step) for step, want in zip(path, route, strict=False))


def annotations(node: JsonObject, key: str, route: Route = ()) -> Iterator[tuple[Route, Any]]:
    """Each `key` annotation of a schema without references, and the route to the values that it describes."""
    if key in node:
        yield route, node[key]
    for name, member in node.get("properties", {}).items():
        yield from annotations(member, key, (*route, name))
    if "items" in node:
        yield from annotations(node["items"], key, (*route, EACH))
    for part in node.get("allOf", ()):
        yield from annotations(part, key, route)
    if "then" in node:
        yield from annotations(node["then"], key, (*route, node["if"]))
