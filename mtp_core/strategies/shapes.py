"""What a contract asks of the value at one place in a document."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from jsonschema_rs import Draft202012Validator

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.validation.routes import annotations


class Shape:
    """All the subschemas that hold for one value. There is one Shape for each such set, and it keeps what it finds."""

    def __init__(self, parts: list[JsonObject]) -> None:
        self.parts = parts

    def values(self, keyword: str) -> list[Any]:
        return self._keywords.get(keyword, [])

    def parts_with(self, keyword: str) -> list[JsonObject]:
        return [part for part in self.parts if keyword in part]

    def also(self, *schemas: JsonObject) -> "Shape":
        return shape_of(*self.parts, *schemas) if schemas else self

    def given(self, value: Any) -> "Shape":
        """With the `then` of each `if` that the value meets, and the `else` of the others."""
        if not self._conditions:
            return self
        met = tuple(test.accepts(value) for test, _ in self._conditions)
        if met not in self._narrowed:
            branches = (
                part.get("then" if is_met else "else") for is_met, (_, part) in zip(met, self._conditions, strict=True)
            )
            self._narrowed[met] = self.also(*filter(None, branches))
        narrowed = self._narrowed[met]
        return self if narrowed is self else narrowed.given(value)

    def accepts(self, value: Any) -> bool:
        return self._validator.is_valid(value)

    def member(self, name: str) -> "Shape":
        return self.members.get(name) or self.other_members

    @cached_property
    def members(self) -> dict[str, "Shape"]:
        groups = self.values("properties")
        names = dict.fromkeys([*(name for group in groups for name in group), *sorted(self.required)])
        return {name: shape_of(*(group[name] for group in groups if name in group)) for name in names}

    @cached_property
    def other_members(self) -> "Shape":
        return shape_of(*self.values("additionalProperties"))

    @cached_property
    def items(self) -> "Shape":
        return shape_of(*self.values("items"))

    @cached_property
    def required(self) -> set[str]:
        return {name for names in self.values("required") for name in names}

    @cached_property
    def tested_members(self) -> set[str]:
        """The members on which it depends what the others must be."""
        return {name for test, _ in self._conditions for name in test.members}

    @cached_property
    def types(self) -> list[str]:
        """Empty if any type will do."""
        stated = [[types] if isinstance(types, str) else types for types in self.values("type")]
        return [name for name in stated[0] if all(name in types for types in stated)] if stated else []

    @cached_property
    def options(self) -> list[Any] | None:
        """The values that it allows, if it lists them."""
        listed = [[value] for value in self.values("const")] + self.values("enum")
        return [value for value in listed[0] if self.accepts(value)] if listed else None

    @cached_property
    def least_items(self) -> int:
        return max(self.values("minItems"), default=0)

    @cached_property
    def is_forbidden(self) -> bool:
        return any(all(key.startswith("x-") for key in schema) for schema in self.values("not"))

    @cached_property
    def holds_references(self) -> bool:
        return any(any(annotations(part, "x-refers-to")) for part in self.parts)

    @cached_property
    def _keywords(self) -> dict[str, list[Any]]:
        keywords: dict[str, list[Any]] = {}
        for part in self.parts:
            for keyword, value in part.items():
                keywords.setdefault(keyword, []).append(value)
        return keywords

    @cached_property
    def _conditions(self) -> list[tuple["Shape", JsonObject]]:
        return [(shape_of(part["if"]), part) for part in self.parts_with("if")]

    @cached_property
    def _narrowed(self) -> dict[tuple[bool, ...], "Shape"]:
        return {}

    @cached_property
    def _validator(self) -> Draft202012Validator:
        own = [{key: value for key, value in part.items() if key != "allOf"} for part in self.parts]
        return Draft202012Validator({"allOf": own or [{}]}, offline=True)


_SHAPES: dict[frozenset[int], Shape] = {}


def shape_of(*schemas: JsonObject) -> Shape:
    """The schemas must have no `$ref`, and must not change."""
    parts = {id(part): part for part in _flattened(schemas)}
    key = frozenset(parts)
    if key not in _SHAPES:
        _SHAPES[key] = Shape(list(parts.values()))
    return _SHAPES[key]


def _flattened(schemas: Iterable[JsonObject]) -> Iterator[JsonObject]:
    for schema in schemas:
        yield schema
        yield from _flattened(schema.get("allOf", ()))


class Place(NamedTuple):
    path: JsonPath
    value: Any
    shape: Shape
    parent: "Place | None"

    def put(self, value: Any) -> None:
        self._container[self.path[-1]] = value

    def remove(self) -> None:
        del self._container[self.path[-1]]

    @property
    def _container(self) -> Any:
        assert self.parent
        return self.parent.value


def places(document: JsonObject, shape: Shape, wanted: Callable[[Shape], object]) -> Iterator[Place]:
    """The document and the values inside it. A value whose shape is not wanted is skipped with all that it holds."""

    def walk(value: Any, shape: Shape, path: JsonPath, parent: Place | None) -> Iterator[Place]:
        place = Place(path, value, shape.given(value), parent)
        yield place
        if isinstance(value, dict):
            for name, member in value.items():
                if wanted(inner := place.shape.member(name)):
                    yield from walk(member, inner, (*path, name), place)
        elif isinstance(value, list) and wanted(place.shape.items):
            for index, item in enumerate(value):
                yield from walk(item, place.shape.items, (*path, index), place)

    return walk(document, shape, (), None)
