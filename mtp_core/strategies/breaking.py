"""The ways to break one thing in a valid document, each with the rule that it breaks."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from mtp_core.base.json_values import JsonObject, JsonPath, pointer_to
from mtp_core.strategies.choices import Choices
from mtp_core.strategies.shapes import Place, Shape, places, shape_of
from mtp_core.validation.contracts import Contract, rule_id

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
    replacements: tuple[Any, ...]
    """Any one of these breaks the rule, in place of the value."""


def break_one_thing(document: JsonObject, shape: Shape, contract: Contract, choices: Choices) -> tuple[str, str]:
    """Change the document, and give the rule and the pointer of its one error."""
    # Another `provider_mode` would move a manifest to another lane.
    described = places(document, shape, lambda shape: shape.parts)
    everywhere = [place for place in described if place.path not in ((), ("provider_mode",))]
    # The way is drawn first and the member next, so that a long list does not crowd out the rare ones.
    for way in choices.shuffled(_WAYS):
        by_member = defaultdict(list)
        for place in everywhere:
            for found in way(place):
                if found.rule in contract.rules and contract.severity(found.rule) == "error":
                    by_member[tuple(step for step in place.path if isinstance(step, str))].append((place, found))
        if by_member:
            break
    place, found = choices.pick(choices.pick(list(by_member.values())))
    replacement = choices.pick(found.replacements)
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


def _unlisted(place: Place) -> Iterator[_Break]:
    if place.shape.options is None or _is_demanded(place):
        return
    if isinstance(place.value, bool):
        values: tuple[Any, ...] = (not place.value,)
    else:
        values = (f"{place.value}_x", str(place.value).upper()) if place.value else ()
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
            yield from _refused_by(place, "pattern", "non-blank", "", " \t", f"../{place.value}")
        if place.shape.values("minLength"):
            yield from _refused_by(place, "minLength", "non-blank", "")


def _empty_list(place: Place) -> Iterator[_Break]:
    if place.shape.least_items and not place.shape.values("contains"):
        yield from _refused_by(place, "minItems", "non-empty-list", [])


def _forbidden_member(place: Place) -> Iterator[_Break]:
    if isinstance(place.value, dict):
        for name, member in place.shape.members.items():
            if member.is_forbidden:
                yield _Break(_rule(member.parts_with("not"), "type"), (*place.path, name), (place.value | {name: "a"},))


def _repeated_id(place: Place) -> Iterator[_Break]:
    for rule in place.shape.values("x-unique"):
        if rows := place.value:
            yield _Break(rule, (*place.path, len(rows), "id"), ([*rows, deepcopy(rows[0])],))


def _dangling_reference(place: Place) -> Iterator[_Break]:
    for reference in place.shape.values("x-refers-to"):
        yield _Break(reference["rule"], place.path, ("gone", "an-id-that-no-row-of-this-document-has"))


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
    _wrong_type,
    _unlisted,
    _out_of_range,
    _malformed_text,
    _empty_list,
    _forbidden_member,
    _repeated_id,
    _dangling_reference,
    _uncovered_value,
    _disagreement,
)
