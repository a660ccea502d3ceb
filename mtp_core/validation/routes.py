"""Routes: paths with wildcards and conditions, which lead from a schema's annotations to a document's values."""

from collections.abc import Iterator, Sequence
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath

EACH = "*"
# A step is a member's name, EACH for the items of a list, or the `if` schema that an object must meet.
Route = tuple[str | JsonObject, ...]

_BATCH = 256  # Few enough rows to stay in the processor's cache while each route visits them.


def parse_route(text: str) -> Route:
    return tuple(text.split("/")[1:])


def meets(value: Any, condition: JsonObject) -> bool:
    """The contracts' conditions only compare members with constants, which needs no engine."""
    return isinstance(value, dict) and all(
        value.get(member) in (test.get("enum") or [test["const"]]) for member, test in condition["properties"].items()
    )


def values_at(document: Any, routes: Sequence[Route]) -> list[list[Any]]:
    """For each route, the values that `follow` yields. This builds no paths, and walks the document once."""
    found: list[list[Any]] = [[] for _ in routes]
    _gather([] if document is None else [document], list(zip(routes, found, strict=True)))
    return found


def _gather(level: list[Any], wanted: list[tuple[Route, list[Any]]]) -> None:
    below: dict[str, tuple[str | JsonObject, list[tuple[Route, list[Any]]]]] = {}
    for route, found in wanted:
        if route:
            below.setdefault(repr(route[0]), (route[0], []))[1].append((route[1:], found))
        else:
            found += level
    for start in range(0, len(level) if below else 0, _BATCH):
        batch = level[start : start + _BATCH]
        for step, rest in below.values():
            _gather(_step_down(batch, step), rest)


def _step_down(level: list[Any], step: str | JsonObject) -> list[Any]:
    """The values other than null that lie one step below those of a level."""
    if isinstance(step, dict):
        return [value for value in level if meets(value, step)]
    if step == EACH:
        return [item for value in level if type(value) is list for item in value if item is not None]
    return [member for value in level if type(value) is dict and (member := value.get(step)) is not None]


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
