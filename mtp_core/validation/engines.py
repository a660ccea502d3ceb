"""The two JSON Schema engines, reduced to what they agree on: which keyword failed for which value."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.validation.contracts import Contract

DEFAULT_ENGINE = "jsonschema-rs"

_RawErrors = set[tuple[JsonPath, JsonPath]]
"""For each error, the path of the value and the path of the keyword in the schema."""


class Violation(NamedTuple):
    path: JsonPath
    value: Any
    keyword: str
    node: JsonObject
    """The subschema that holds the keyword."""
    parent: JsonObject
    """The subschema around that one."""


def violations(document: Any, contract: Contract, engine: str) -> Iterator[Violation]:
    """The violations in an order that does not depend on the engine."""
    errors = ENGINES[engine](document, contract)
    for path, schema_path in sorted(errors, key=lambda error: (len(error[1]), repr(error))):
        trail = [contract.root]
        for step in schema_path[:-1]:
            trail.append(_descend(trail[-1], (step,)))
        # The trail also passes through `properties` and `allOf`. Only a subschema has an `x-rule`.
        parent = next((node for node in reversed(trail[:-1]) if "x-rule" in node), contract.root)
        yield Violation(path, _descend(document, path), str(schema_path[-1]), trail[-1], parent)


def _descend(value: Any, path: JsonPath) -> Any:
    for step in path:
        value = value[step]
    return value


def _python_errors(document: Any, contract: Contract) -> _RawErrors:
    errors = _python_validator(contract).iter_errors(document)
    return {(tuple(error.absolute_path), tuple(error.absolute_schema_path)) for error in errors}


def _rust_errors(document: Any, contract: Contract) -> _RawErrors:
    errors = _rust_validator(contract).iter_errors(document)
    found = {(tuple(error.instance_path), tuple(error.schema_path)) for error in errors}
    try:
        for path, _ in found:
            _descend(document, path)
    except KeyError:
        # This engine reports the key "007" as the index 7, so the place cannot be told from its answer.
        return _python_errors(document, contract)
    return found


@cache
def _python_validator(contract: Contract) -> Any:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    return Draft202012Validator(contract.root, registry=Registry())


@cache
def _rust_validator(contract: Contract) -> Any:
    from jsonschema_rs import Draft202012Validator

    return Draft202012Validator(contract.root, offline=True)


ENGINES: dict[str, Callable[[Any, Contract], _RawErrors]] = {DEFAULT_ENGINE: _rust_errors, "jsonschema": _python_errors}
