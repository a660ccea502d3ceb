"""Self-contained schemas: one file per contract, with no reference to any other."""

import json
from collections.abc import Iterator
from typing import Any

from contracts.generator import sources
from contracts.generator.expand import expand
from contracts.generator.sources import Schema


def schema_files() -> Iterator[tuple[str, str]]:
    bundles = {name: bundle(name) for name in sources.names() if name != sources.COMMON}
    for name, schema in bundles.items():
        yield name + sources.SUFFIX, _dump(schema)
    yield "index.json", _dump({name: _index_entry(schema) for name, schema in bundles.items()})


def bundle(name: str) -> Schema:
    """The contract, with every definition and rule that it uses from other contracts copied in."""
    root = expand(sources.load(name))
    definitions: Schema = root.pop("$defs", {})
    homes = dict.fromkeys(definitions, name)
    # Read before expansion, so that a vocabulary named only by a shorthand is kept as well.
    pending = list(sources.references(sources.load(name)))
    for reference in pending:  # The list grows as copied definitions bring further references.
        home, definition = sources.split(reference)
        if homes.setdefault(definition, home) != home:
            raise ValueError(f"{definition} is defined in both {home} and {homes[definition]}")
        if definition not in definitions:
            definitions[definition] = expand(sources.resolve(reference))
            pending += sources.references(sources.resolve(reference))
    rules: Schema = {}
    for home in sorted({name, sources.COMMON, *homes.values()}):
        rules |= sources.load(home).get("x-rules", {})
    root.pop("x-rules", None)
    root.pop("x-notices", None)
    local: Schema = _localise({**root, "$defs": definitions, "x-rules": rules})
    return local


def _localise(value: Any) -> Any:
    """A copy in which every `$ref` points into the same file."""
    if isinstance(value, list):
        return [_localise(item) for item in value]
    if not isinstance(value, dict):
        return value
    local = {key: _localise(member) for key, member in value.items()}
    if "$ref" in value:
        _, definition = sources.split(value["$ref"])
        local["$ref"] = f"#/$defs/{definition}"
    return local


def _index_entry(schema: Schema) -> Schema:
    """What is needed to list a contract and to recognise its documents without loading it."""
    entry = {"description": schema["description"]}
    if marker := schema.get("x-marker"):
        root = schema
        if "$ref" in schema:
            root = schema["$defs"][schema["title"]]
        entry |= {"marker": marker, "value": root["properties"][marker].get("const"), "required": root["required"]}
    return entry


def _dump(value: Schema) -> str:
    return json.dumps(value, indent=1) + "\n"
