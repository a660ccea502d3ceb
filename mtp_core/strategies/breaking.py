"""The ways to break one thing in a valid document, each with the rule that it breaks."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.strategies.choices import Choices
from mtp_core.strategies.shapes import Place, Shape, places, shape_of
from mtp_core.validation.contracts import Contract, rule_id
from mtp_core.validation.routes import follow, parse_route

_REMOVED = object()
_OF_EACH_TYPE: dict[str, tuple[Any, ...]] = {
    "null": (None,),
    "boolean": (True, False),
    "number": (1.5,),
    "integer": (0, 1),
    "string": ("1", "true"),
    "array": ([],),
    "object": ({},),
}


class _Break(NamedTuple):
    rule: str
    path: JsonPath
    """Where the finding is."""
    replacements: Iterable[Any]
    """Any one of these breaks the rule, in place of the value."""


def break_one_thing(document: JsonObject, shape: Shape, contract: Contract, choices: Choices) -> tuple[str, str]:
    """Change the document, and give the rule and the pointer of its one error."""
    # Another `provider_mode` would move a manifest to another lane.
    described = places(document, shape, lambda shape: shape.parts)
    everywhere = [place for place in described if place.path not in ((), ("provider_mode",))]
    # The way, the kind of value and the member are drawn in turn, so that common ones do not crowd out the rare.
    by_kind: defaultdict[object, defaultdict[JsonPath, list[tuple[Place, _Break]]]]
    by_kind = defaultdict(lambda: defaultdict(list))
    for way in choices.shuffled(_WAYS):
        for place in everywhere:
            for found in way(place):
                if found.rule in contract.rules and contract.severity(found.rule) == "error":
                    member = tuple(step for step in place.path if isinstance(step, str))
                    by_kind[found.rule, *place.shape.types][member].append((place, found))
        if by_kind:
            break
    by_member = choices.pick(list(by_kind.values()))
    place, found = choices.pick(choices.pick(list(by_member.values())))
    replacement = choices.pick(list(found.replacements))
    if replacement is _REMOVED:
        place.remove()
    else:
        place.put(deepcopy(replacement))
    return found.rule, pointer_to(found.path)


def _rule(parts: list[JsonObject], common_rule: str) -> str:
    """If several subschemas refuse a value, a rule of its own wins over the common rule."""
    return min((rule_id(part, common_rule) for part in parts), key=lambda rule: rule == common_rule)


def _refused_by(place: Place, keyword: str, common_rule: str, *values: Any) -> Iterator[_Break]:
    """Those of the values that the keyword refuses, and that break no other rule."""
    for value in values:
        refusing = [part for part in place.shape.parts if not _own_keywords(part).accepts(value)]
        rules = {rule_id(part, common_rule) for part in refusing if keyword in part}
        if len(rules) == 1 and all(keyword in part for part in refusing):
            yield _Break(rules.pop(), place.path, (value,))


_OWN_KEYWORDS: dict[int, Shape] = {}


def _own_keywords(part: JsonObject) -> Shape:
    if id(part) not in _OWN_KEYWORDS:
        _OWN_KEYWORDS[id(part)] = shape_of({key: value for key, value in part.items() if key != "allOf"})
    return _OWN_KEYWORDS[id(part)]


def _missing(place: Place) -> Iterator[_Break]:
    assert place.parent
    name = place.path[-1]
    # Without `schema`, a QoE document would be taken for a data set's adapter.
    if name in place.parent.shape.required and place.path != ("schema",):
        asking = [part for part in place.parent.shape.parts_with("required") if name in part["required"]]
        rule = _rule([part.get("properties", {}).get(name, part) for part in asking], "required")
        yield _Break(rule, place.path, (_REMOVED,))


def _wrong_type(place: Place) -> Iterator[_Break]:
    if types := place.shape.types:
        allowed = {*types, "integer"} if "number" in types else set(types)
        others = tuple(value for name, values in _OF_EACH_TYPE.items() if name not in allowed for value in values)
        yield _Break(_rule(place.shape.parts_with("type"), "type"), place.path, others)


def _lookalike(place: Place) -> Iterator[_Break]:
    """A value of another type, which a lenient check takes for the right one."""
    value, types = place.value, place.shape.types
    if isinstance(value, int | float) and types and set(types) <= {"boolean", "integer", "number", "null"}:
        twin = int(value) if isinstance(value, bool) else bool(value)
        yield _Break(_rule(place.shape.parts_with("type"), "type"), place.path, (twin, json.dumps(value)))


def _null_for_absent(place: Place) -> Iterator[_Break]:
    assert place.parent
    is_optional = isinstance(place.path[-1], str) and place.path[-1] not in place.parent.shape.required
    if is_optional and place.shape.types and "null" not in place.shape.types:
        yield _Break(_rule(place.shape.parts_with("type"), "type"), place.path, (None,))


def _unlisted(place: Place) -> Iterator[_Break]:
    if place.shape.options is None or _is_demanded(place):
        return
    if isinstance(place.value, bool):
        values: tuple[Any, ...] = (not place.value,)
    else:
        text = str(place.value)
        values = (f"{text}_x", f"x_{text}", text.upper(), text[:-1], f"{text} ") if place.value else ()
    yield from _refused_by(place, "enum", "enum", *values)
    yield from _refused_by(place, "const", "enum", *values)


def _out_of_range(place: Place) -> Iterator[_Break]:
    step = 0.001 if "number" in place.shape.types else 1
    for keyword, steps in ("minimum", (-1, -step)), ("exclusiveMinimum", (0, -1)), ("maximum", (1, step)):
        for end in place.shape.values(keyword):
            yield from _refused_by(place, keyword, "range", *(end + beyond for beyond in steps))


def _malformed_text(place: Place) -> Iterator[_Break]:
    if isinstance(place.value, str) and place.shape.options is None and not _is_demanded(place):
        if place.shape.values("pattern"):
            around = f"../{place.value}", f"{place.value}?a=1", f"{place.value}\n"
            yield from _refused_by(place, "pattern", "non-blank", "", " ", "\t\n", *around)
        if place.shape.values("minLength"):
            yield from _refused_by(place, "minLength", "non-blank", "")


def _empty_list(place: Place) -> Iterator[_Break]:
    if place.shape.least_items and not place.shape.values("contains"):
        yield from _refused_by(place, "minItems", "non-empty-list", [])


def _forbidden_member(place: Place) -> Iterator[_Break]:
    if isinstance(place.value, dict):
        for name, member in place.shape.members.items():
            if member.is_forbidden:
                with_it = [place.value | {name: value} for value in ("a", "", None)]
                yield _Break(_rule(member.parts_with("not"), "type"), (*place.path, name), with_it)


def _repeated_id(place: Place) -> Iterator[_Break]:
    for rule in place.shape.values("x-unique"):
        if rows := place.value:
            twins = rows[0], rows[-1] | {"id": rows[0]["id"]}
            longer = ([*rows, deepcopy(twin)] for twin in twins if place.shape.items.accepts(twin))
            yield _Break(rule, (*place.path, len(rows), "id"), longer)


def _dangling_reference(place: Place) -> Iterator[_Break]:
    for reference in place.shape.values("x-refers-to"):
        yield _Break(reference["rule"], place.path, _wrong_ids(place, reference["target"]))


def _wrong_ids(place: Place, target: str) -> Iterator[str]:
    """Ids that no target has: unknown, nearly right, empty, or of a row in another list."""
    root = place
    while root.parent:
        root = root.parent
    known = {id_ for _, id_ in follow(root.value, parse_route(target))}
    lists = (rows for rows in root.value.values() if isinstance(rows, list) and rows and isinstance(rows[0], dict))
    of_others = [rows[0]["id"] for rows in lists if "id" in rows[0] and rows[0]["id"] not in known]
    near = [place.value.swapcase(), f"{place.value} "]
    if isinstance(place.path[-1], str):  # A manifest's lists ignore an empty item.
        near.append("")
    for id_ in "gone", "an-id-that-no-row-of-this-document-has", *near, *of_others[:2]:
        if id_ not in known and place.shape.accepts(id_):
            yield id_


def _uncovered_value(place: Place) -> Iterator[_Break]:
    for part in place.shape.parts_with("x-covers"):
        if "member" not in part["x-covers"]:
            without = tuple([item for item in place.value if item != value] for value in part["x-covers"]["values"])
            if all(without):
                yield _Break(rule_id(part, "required"), place.path, without)


def _disagreement(place: Place) -> Iterator[_Break]:
    """The rules that compare two members."""
    assert place.parent
    row = place.parent.value
    if place.path[-1] == "endMs":
        yield _Break("time-order", place.path, (row["startMs"], row["startMs"] - 1))
    if place.path[-1] == "passed" and "observed_score" in row:
        yield _Break("score-passed-consistent", place.path, (not place.value,))


def _is_demanded(place: Place) -> bool:
    """Whether a list around it may need this value. Without the value, the list would be at fault too."""
    around = place.parent
    while around:
        if around.shape.values("x-covers") and any(
            place.value in covers["values"] for covers in around.shape.values("x-covers")
        ):
            return True
        around = around.parent
    return False


_WAYS: tuple[Callable[[Place], Iterator[_Break]], ...] = (
    _missing,
    _missing,
    _wrong_type,
    _lookalike,
    _null_for_absent,
    _unlisted,
    _unlisted,
    _out_of_range,
    _malformed_text,
    _malformed_text,
    _empty_list,
    _forbidden_member,
    _repeated_id,
    _dangling_reference,
    _dangling_reference,
    _dangling_reference,
    _uncovered_value,
    _disagreement,
)
