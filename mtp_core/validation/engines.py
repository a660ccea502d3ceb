"""The two JSON Schema engines, and the walk that finds which keyword failed for which value.

An engine only says whether a schema accepts a value. Its own list of errors has no bound, so it is never asked for.
"""

from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple, TypeAlias

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.validation.contracts import Contract

DEFAULT_ENGINE = "jsonschema-rs"

_Accepts: TypeAlias = Callable[[Any], bool]
_Engine: TypeAlias = Callable[[JsonObject], _Accepts]

_WALKED = ("properties", "additionalProperties", "items", "allOf", "if", "then", "else")
_ANNOTATIONS = ("x-", "$", "title", "description")


class Violation(NamedTuple):
    path: JsonPath
    value: Any
    keyword: str
    node: JsonObject
    """The subschema that holds the keyword."""
    parent: JsonObject
    """The subschema around that one."""
    schema_path: JsonPath


def violations(document: Any, contract: Contract, engine: str) -> Iterator[Violation]:
    """The violations, each found only when it is asked for."""
    return _root(contract, engine).violations(document, ())


class _Subschema:
    """A node of a contract. It is compiled when a value first reaches it."""

    def __init__(self, node: JsonObject, parent: JsonObject, schema_path: JsonPath, engine: _Engine) -> None:
        self._node, self._parent, self._schema_path, self._engine = node, parent, schema_path, engine
        self._children: dict[JsonPath, _Subschema] = {}
        self.accepts = engine(node)

    def violations(self, value: Any, path: JsonPath) -> Iterator[Violation]:
        if self.accepts(value):
            return
        for keyword, accepts in self._assertions.items():
            if not accepts(value):
                yield Violation(path, value, keyword, self._node, self._parent, (*self._schema_path, keyword))
        for step, part, child in self._parts(value):
            yield from child.violations(part, (*path, step))
        for index in range(len(self._node.get("allOf", ()))):
            yield from self._child("allOf", index).violations(value, path)
        if "if" in self._node:
            branch = "then" if self._child("if").accepts(value) else "else"
            if branch in self._node:
                yield from self._child(branch).violations(value, path)

    def _parts(self, value: Any) -> Iterator[tuple[str | int, Any, "_Subschema"]]:
        """Each item or member that has a subschema here."""
        if isinstance(value, list) and "items" in self._node:
            child = self._child("items")
            for index, item in enumerate(value):
                yield index, item, child
        elif isinstance(value, dict):
            known = self._node.get("properties", ())
            for name, member in value.items():
                if name in known:
                    yield name, member, self._child("properties", name)
                elif "additionalProperties" in self._node:
                    yield name, member, self._child("additionalProperties")

    @cached_property
    def _assertions(self) -> dict[str, _Accepts]:
        keywords = [key for key in self._node if key not in _WALKED and not key.startswith(_ANNOTATIONS)]
        return {keyword: self._engine({keyword: self._node[keyword]}) for keyword in keywords}

    def _child(self, *steps: str | int) -> "_Subschema":
        if steps not in self._children:
            node: Any = self._node
            for step in steps:
                node = node[step]
            self._children[steps] = _Subschema(node, self._node, (*self._schema_path, *steps), self._engine)
        return self._children[steps]


@cache
def _root(contract: Contract, engine: str) -> _Subschema:
    return _Subschema(contract.root, contract.root, (), ENGINES[engine])


def _python_engine(schema: JsonObject) -> _Accepts:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    return Draft202012Validator(schema, registry=Registry()).is_valid


def _rust_engine(schema: JsonObject) -> _Accepts:
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator(schema, offline=True).is_valid


ENGINES: dict[str, _Engine] = {DEFAULT_ENGINE: _rust_engine, "jsonschema": _python_engine}
