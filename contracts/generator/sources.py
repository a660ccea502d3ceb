"""The hand-written contracts, and how to find one's way in them."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

FOLDER = Path(__file__).resolve().parents[1]
SUFFIX = ".schema.json"
COMMON = "common"

_ONE_SCHEMA = ("items", "contains", "not", "if", "then", "else", "additionalProperties", "x-warn")
_LISTED_SCHEMAS = ("allOf", "anyOf")
_NAMED_SCHEMAS = ("properties", "$defs")


def names() -> list[str]:
    return sorted(path.name.removesuffix(SUFFIX) for path in FOLDER.glob(f"*{SUFFIX}"))


@cache
def load(name: str) -> Schema:
    """The contract, with every `$ref` naming its file so that it means the same anywhere."""

    def qualify(node: Schema) -> Schema:
        if node.get("$ref", "").startswith("#"):
            node["$ref"] = name + SUFFIX + node["$ref"]
        return node

    schema: Schema = json.loads((FOLDER / (name + SUFFIX)).read_text(encoding="utf-8"), object_hook=qualify)
    return schema


def notices() -> Schema:
    """Every `Notice` id. The general ones are in the common contract, and the others beside their result."""
    found: Schema = {}
    for name in [COMMON, *names()]:
        found |= load(name).get("x-notices", {})
    return found


def split(reference: str) -> tuple[str, str]:
    """The contract and the definition that a `$ref` names."""
    contract, definition = reference.split(f"{SUFFIX}#/$defs/")
    return contract, definition


def resolve(reference: str) -> Schema:
    contract, definition = split(reference)
    schema: Schema = load(contract)["$defs"][definition]
    return schema


def rewrite(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """A copy with `change` applied to every subschema, innermost first."""
    copy = dict(node)
    for key, value in node.items():
        if key in _ONE_SCHEMA and isinstance(value, dict):
            copy[key] = rewrite(value, change)
        elif key in _LISTED_SCHEMAS:
            copy[key] = [rewrite(part, change) for part in value]
        elif key in _NAMED_SCHEMAS:
            copy[key] = {name: rewrite(part, change) for name, part in value.items()}
    return change(copy)


def references(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        if "$ref" in value:
            yield value["$ref"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from references(item)
