"""Routes: paths with wildcards and conditions, which lead from a schema's annotations to a document's values."""

from collections.abc import Iterator, Sequence
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath

EACH = "*"
ANY = "**"
# A step is a member's name, EACH for a list's items, ANY for a map's members, or the `if` that an object must meet.
Route = tuple[str | JsonObject, ...]
# The rest of a route, and the list that collects the values at its end.
_Search = tuple[Route, list[Any]]

_WILDCARDS = {"items": EACH, "additionalProperties": ANY}
_BATCH = 256  # Few enough rows to stay in the processor's cache while each route visits them.


def parse_route(text: str) -> Route:
    """A route from its written form, such as `/transcriptSpans/*/id`."""
    return tuple(text.split("/")[1:])


def meets(value: Any, condition: JsonObject) -> bool:
    """Whether a value meets an `if` schema. Those only compare members with constants, so no engine is needed."""
    if not isinstance(value, dict):
        return False
    for member, test in condition["properties"].items():
        allowed = test.get("enum") or [test["const"]]
        if value.get(member) not in allowed:
            return False
    return True


def values_at(document: Any, routes: Sequence[Route]) -> list[list[Any]]:
    """For each route, the values that `follow` yields. This builds no paths, and walks the document once."""
    found: list[list[Any]] = [[] for _ in routes]
    if document is not None:
        _gather([document], list(zip(routes, found, strict=True)))
    return found


def _gather(level: list[Any], searches: list[_Search]) -> None:
    """Follow each search's route from the values of one level. Searches with the same next step take it together."""
    # Keyed by `repr`, because a condition is a dict and cannot be a key.
    steps: dict[str, str | JsonObject] = {}
    searches_below: dict[str, list[_Search]] = {}
    for route, found in searches:
        if route:
            key = repr(route[0])
            steps[key] = route[0]
            searches_below.setdefault(key, []).append((route[1:], found))
        else:
            found += level
    if not steps:
        return
    for start in range(0, len(level), _BATCH):
        batch = level[start : start + _BATCH]
        for key, step in steps.items():
            if below := _step_down(batch, step):
                _gather(below, searches_below[key])


def _step_down(level: list[Any], step: str | JsonObject) -> list[Any]:
    """The values other than null that lie one step below those of a level."""
    if isinstance(step, dict):
        return [value for value in level if meets(value, step)]
    if step == EACH:
        return [item for value in level if type(value) is list for item in value if item is not None]
    if step == ANY:
        return [member for value in level if type(value) is dict for member in value.values() if member is not None]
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
        if not isinstance(value, list):
            return
        rest = route[1:]
        for index, item in enumerate(value):
            if rest:
                yield from follow(item, rest, (*path, index))
            elif item is not None:  # This spares a generator for each row of a long list.
                yield (*path, index), item
    elif step == ANY:
        if isinstance(value, dict):
            for name, member in value.items():
                yield from follow(member, route[1:], (*path, name))
    elif isinstance(value, dict) and step in value:
        yield from follow(value[step], route[1:], (*path, step))


def lies_on(path: JsonPath, route: Route) -> bool:
    """Whether the path is the route's end, or on the way there."""
    return len(path) <= len(route) and all(want in (EACH, step) for step, want in zip(path, route, strict=False))


def members_by_route(node: JsonObject, route: Route = ()) -> dict[Route, set[str]]:
    """For each object of a schema without references, the members that it names, under any condition."""
    below = [((*route, name), member) for name, member in node.get("properties", {}).items()]
    below += [((*route, step), node[key]) for key, step in _WILDCARDS.items() if key in node]
    below += [(route, part) for part in node.get("allOf", ())]
    below += [(route, node[key]) for key in ("then", "else") if key in node]
    members: dict[Route, set[str]] = {}
    if "properties" in node or "required" in node:
        members[route] = {*node.get("properties", ()), *node.get("required", ())}
    for next_route, part in below:
        for found_route, names in members_by_route(part, next_route).items():
            members.setdefault(found_route, set()).update(names)
    return members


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
