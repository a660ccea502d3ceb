"""Builds a document that its schema accepts, with unique ids and references that resolve."""

import json
from dataclasses import dataclass, replace
from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.strategies import scalars
from mtp_core.strategies.choices import Choices, SeededChoices
from mtp_core.strategies.shapes import Place, Shape, places, shape_of
from mtp_core.validation.routes import follow, parse_route

UNKNOWN_MEMBER = "x_vendor"

_MOST_ITEMS = 4
_LONG_LISTS = (12, 30, 101, 101, 260, 1001)
_LONGEST_LIST_CHARACTERS = 200_000
_BULK_DEPTH = 2
_BULK_MEMBERS = 30
_KEYS = ("wer", "latency_ms", "a b", "0", "é/~", "constructor", "run-1/qoe.csv", "$ref", "WER")
_SIMPLEST_ROWS: dict[Shape, str] = {}


class _NeedsFile(Exception):
    """The value would name a file of the bundle, and none is drawn."""


def build_document(choices: Choices, shape: Shape, *, names_files: bool) -> JsonObject:
    fullness, extremity = choices.pick((0.5, 0.9, 0.9, 0.15)), choices.pick((0, 0, 0.05, 0.3))
    document: JsonObject = _Builder(choices, fullness, extremity, names_files).value(shape, "")
    choices.maybe(lambda: _lengthen_a_list(document, shape.given(document), choices, names_files), 0.08)
    _link(document, shape, choices.in_bulk())
    return document


def _lengthen_a_list(document: JsonObject, shape: Shape, choices: Choices, names_files: bool) -> None:
    # An empty list stays so, since other members may rest on that: a transcript that may not be kept has no spans.
    lists = [name for name, rows in document.items() if rows and shape.member(name).items.members]
    if not lists:
        return
    # The list with the richest rows, such as an artifact's spans, is the one that grows long in practice.
    richest = max(lists, key=lambda name: len(shape.member(name).items.members))
    name = choices.pick(lists) if choices.chance(0.5) else richest
    rows, sparse = shape.member(name), _Builder(choices.in_bulk(), 0.05, 0, names_files)
    row_size = len(json.dumps(sparse.value(rows.items, f"/{name}")))
    count = min(choices.pick(_LONG_LISTS), _LONGEST_LIST_CHARACTERS // row_size)
    added = [sparse.value(rows.items, f"/{name}") for _ in range(count)]
    document[name] = _with_unique_ids(document[name] + added, rows)


@dataclass(frozen=True)
class _Builder:
    choices: Choices
    fullness: float
    """The chance of each optional member."""
    extremity: float
    """The chance that a string or a number is extreme."""
    names_files: bool

    def value(self, shape: Shape, route: str) -> Any:
        if shape.options is not None:
            return self.choices.pick(shape.options) if len(shape.options) > 1 else shape.options[0]
        if shape.values("x-path") and not self.names_files:
            raise _NeedsFile
        if shape.values("x-refers-to"):
            return ""
        match self._type(shape):
            case "object":
                return self._object(shape, route)
            case "array":
                return self._array(shape, route)
            case "string":
                return scalars.text(self.choices, shape, route, extreme=self._is_extreme())
            case "number" | "integer":
                return scalars.number(self.choices, shape, route, extreme=self._is_extreme())
            case "boolean":
                return self.choices.pick([value for value in (False, True) if shape.accepts(value)])
            case "null":
                return None
        return scalars.anything(self.choices, route)

    def _type(self, shape: Shape) -> str | None:
        refused = [schema.get("type") for schema in shape.values("not") if "pattern" not in schema]
        types = [name for name in shape.types if name not in refused]
        return self.choices.pick([types[0], *types]) if len(types) > 1 else next(iter(types), None)

    def _is_extreme(self) -> bool:
        return self.extremity > 0 and self.choices.chance(self.extremity)

    def _object(self, shape: Shape, route: str) -> JsonObject:
        if route.count("/") >= _BULK_DEPTH or len(shape.members) >= _BULK_MEMBERS:
            self = self._in_bulk()
        built: JsonObject = {}
        for name in shape.members:
            if name in shape.tested_members:
                built |= self._member(shape, name, route)
        # A condition may ask more of a member that another condition tested.
        decided, narrowed = shape.tested_members, shape.given(built)
        for name in narrowed.members:
            if name not in decided or not _has_what_it_needs(built, name, narrowed):
                built |= self._member(narrowed, name, route)
                if name in decided:
                    narrowed = shape.given(built)
        built = {name: built[name] for name in narrowed.members if name in built}
        if shape.other_members.parts:
            for key in self.choices.several(lambda: self.choices.pick(_KEYS), 0, 2):
                built |= self._member(shape, key, route)
        elif self.choices.chance(self.extremity / 3):
            built[UNKNOWN_MEMBER] = scalars.anything(self.choices, "")
        return built

    def _member(self, shape: Shape, name: str, route: str) -> JsonObject:
        """The member, or nothing if it is left out."""
        member = shape.member(name)

        def build() -> tuple[str, Any]:
            return name, self.value(member, f"{route}/{name}")

        if name in shape.required:
            return dict([build()])
        try:
            return {} if member.is_forbidden else dict(self.choices.maybe(build, self.fullness))
        except _NeedsFile:
            return {}

    def _array(self, shape: Shape, route: str) -> list[Any]:
        # A manifest must have a hundred rows. To draw them all each time would trip Hypothesis's check of speed.
        if route.count("/") == 1 and shape.values("x-covers") and not self.choices.chance(0.25):
            if shape not in _SIMPLEST_ROWS:
                simplest = replace(self, choices=SeededChoices(self.choices.draw, 0))
                _SIMPLEST_ROWS[shape] = json.dumps(simplest._demanded_items(shape, route))
            return _with_unique_ids(json.loads(_SIMPLEST_ROWS[shape]), shape)
        items = self._in_bulk()._demanded_items(shape, route) if shape.values("contains") else []
        if shape.items.options and not shape.values("maxItems") and self.choices.chance(0.15):
            return [option for option in shape.items.options if option != ""]
        least = max(shape.least_items - len(items), 0)
        most = min(shape.values("maxItems"), default=len(items) + least + _MOST_ITEMS) - len(items)
        if not least and not items and most:
            # Most of a document hangs on its first lists, so those are seldom empty.
            least = int(self.choices.chance(0.9 if route.count("/") == 1 else 0.6))
        more = 0.2 if items else 0.5
        builder = self._in_bulk() if items else self
        items += self.choices.several(lambda: builder.value(shape.items, route), least, most, more=more)
        return _with_unique_ids(items, shape)

    def _demanded_items(self, shape: Shape, route: str) -> list[Any]:
        """Items that meet each `contains`. One row takes a value from each list of values to cover."""
        groups = [[part["contains"] for part in covers["allOf"]] for covers in shape.parts_with("x-covers")]
        grouped = {id(test) for group in groups for test in group}
        alone = [[test] for test in shape.values("contains") if id(test) not in grouped]
        items: list[Any] = []
        for together in [*([group] for group in alone), groups]:
            unmet = [[(test, shape_of(test)) for test in group] for group in together]
            checked = 0
            while True:
                for item in items[checked:]:
                    unmet = [[pair for pair in group if not pair[1].accepts(item)] for group in unmet]
                checked = len(items)
                if not any(unmet):
                    break
                items.append(self.value(shape.items.also(*(group[0][0] for group in unmet if group)), route))
        return self.choices.shuffled(items)

    def _in_bulk(self) -> "_Builder":
        return replace(self, choices=self.choices.in_bulk())


def _has_what_it_needs(built: JsonObject, name: str, shape: Shape) -> bool:
    return shape.member(name).accepts(built[name]) if name in built else name not in shape.required


def _with_unique_ids(rows: list[Any], shape: Shape) -> list[Any]:
    """A repeated id gets a suffix. If the contract lists the ids, the row goes."""
    if not shape.values("x-unique"):
        return rows
    by_id: JsonObject = {}
    for index, row in enumerate(rows):
        while row["id"] in by_id and shape.items.member("id").options is None:
            row["id"] += f"-{index}"
        by_id.setdefault(row["id"], row)
    return list(by_id.values())


def _link(document: JsonObject, shape: Shape, choices: Choices) -> None:
    """Point each reference at a target. Whatever needs a target that does not exist is removed."""
    while True:
        on_the_way = places(document, shape, lambda shape: shape.holds_references)
        references = [place for place in on_the_way if place.shape.values("x-refers-to")]
        routes = [place.shape.values("x-refers-to")[0]["target"] for place in references]
        targets = {route: [id_ for _, id_ in follow(document, parse_route(route))] for route in set(routes)}
        orphans = [_removable(place) for place, route in zip(references, routes, strict=True) if not targets[route]]
        if not orphans:
            break
        for orphan in reversed({place.path: place for place in orphans}.values()):
            orphan.remove()
    for place, route in zip(references, routes, strict=True):
        place.put(choices.pick([id_ for id_ in targets[route][:50] if place.shape.accepts(id_)]))


def _removable(place: Place) -> Place:
    """The place, or the nearest around it that the document can do without."""
    assert place.parent
    around = place.parent.shape
    is_needed = around.least_items > 0 if isinstance(place.path[-1], int) else place.path[-1] in around.required
    return _removable(place.parent) if is_needed else place
