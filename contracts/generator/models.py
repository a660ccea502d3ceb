"""Pydantic models and TypedDicts, one module of each per contract, written by datamodel-code-generator."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from contracts.generator import sources
from contracts.generator.expand import expand
from contracts.generator.sources import Schema

HEADER = "# Written by `make generate` from contracts/. Do not edit.\n"

# A model's verdict comes from its schema, so its fields need only their types.
_TYPE_KEYWORDS = {
    *("$ref", "$defs", "description", "type", "enum", "const", "anyOf", "items"),
    *("properties", "required", "additionalProperties"),
}
_OPTIONS = """
    --input-file-type jsonschema --target-python-version 3.11 --disable-timestamp --enum-field-as-literal all
    --use-type-alias --strict-nullable --use-schema-description --use-field-description --no-allow-remote-refs
    --skip-root-model --use-exact-imports --no-formatters
"""
_PYDANTIC_OPTIONS = """
    --output-model-type pydantic_v2.BaseModel --base-class mtp_models._base.Document --snake-case-field
    --use-annotated --field-constraints --field-extra-keys absent --additional-imports mtp_models._base.is_absent
"""
# With a prefix, the key `_type` of an in-toto statement would be renamed.
_TYPED_DICT_OPTIONS = """
    --output-model-type typing.TypedDict --no-use-closed-typed-dict --disable-future-imports
    --special-field-name-prefix=
"""
_TYPED_DICT_IMPORT = re.compile(r"^from typing import (.*)\bTypedDict\b(.*)$", re.MULTILINE)


def model_files() -> Iterator[tuple[str, str]]:
    for name, code in _generated_modules(_PYDANTIC_OPTIONS, _mark_absent_members):
        yield name, _tidy(name, code.replace("json_schema_extra={'absent': True}", "exclude_if=is_absent"))
    yield "_base.py", HEADER + Path(__file__).with_name("model_base.py").read_text(encoding="utf-8")
    yield "py.typed", ""


def typed_dict_files() -> Iterator[tuple[str, str]]:
    for name, code in _generated_modules(_TYPED_DICT_OPTIONS, lambda node: node):
        # To a type checker an int is a float, and the union would only get in the way of lists and dicts.
        code = code.replace("int | float", "float")
        # Before Python 3.12, pydantic and FastAPI refuse the TypedDict of `typing`.
        code = _TYPED_DICT_IMPORT.sub(r"from typing import \1Any\2\nfrom typing_extensions import TypedDict", code)
        yield name, _tidy(name, code)


def _generated_modules(options: str, adjust: Callable[[Schema], Schema]) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "in"), Path(scratch, "out")
        inputs.mkdir()
        for name in sources.names():
            if "." not in name:  # A lane adds conditions, not types.
                text = json.dumps(sources.rewrite(_types_of(name), adjust)).replace(sources.SUFFIX, ".json")
                (inputs / f"{name}.json").write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "datamodel_code_generator", *_OPTIONS.split(), *options.split()]
        subprocess.run([*command, "--input", inputs, "--output", outputs, "--custom-file-header", HEADER], check=True)
        for path in sorted(outputs.glob("*.py")):
            yield path.name, path.read_text(encoding="utf-8")


def _types_of(name: str) -> Schema:
    """The contract reduced to what a type can say, with one definition for each model."""
    schema = expand(sources.load(name))
    definitions = schema.pop("$defs", {})
    if "properties" in schema:
        definitions[schema["title"]] = schema
    models = {key: _as_model(node) for key, node in definitions.items() if not _is_condition(node)}
    for key, node in definitions.items():
        if node.get("x-union"):
            models |= dict(_variants(node))
            models[key] = {"description": node["description"], "anyOf": [part["then"] for part in node["allOf"]]}
    return {"$defs": {key: sources.rewrite(node, _keep_types) for key, node in models.items()}}


def _is_condition(node: Schema) -> bool:
    """A definition that only tests members is not a type. It is known by its members having no description."""
    return any("description" not in member for member in node.get("properties", {}).values())


def _as_model(node: Schema) -> Schema:
    """Fold the members of an object's `allOf` parts into the object."""
    parts = [expand(sources.resolve(part["$ref"])) for part in node.get("allOf", ()) if "$ref" in part]
    if not parts:
        return node
    return _merged(node, *parts)


def _variants(union: Schema) -> Iterator[tuple[str, Schema]]:
    """One model per `if`/`then` branch: the shared members, narrowed by the `if`, plus those of the `then`."""
    for branch in union["allOf"]:
        condition = branch["if"]
        if "$ref" in condition:
            condition = sources.resolve(condition["$ref"])
        variant = _merged(union, expand(sources.resolve(branch["then"]["$ref"])))
        for member, narrowed in condition["properties"].items():
            description = variant["properties"][member]["description"]
            variant["properties"][member] = {"description": description, "type": "string", **narrowed}
        variant["description"] = sources.resolve(branch["then"]["$ref"])["description"]
        yield sources.split(branch["then"]["$ref"])[1], variant


def _merged(*objects: Schema) -> Schema:
    properties = {name: member for part in objects for name, member in part.get("properties", {}).items()}
    required = [name for part in objects for name in part.get("required", ())]
    return {**objects[0], "properties": properties, "required": required}


def _keep_types(node: Schema) -> Schema:
    kept = {key: value for key, value in node.items() if key in _TYPE_KEYWORDS}
    if "enum" in kept:
        return {key: kept[key] for key in ("description", "enum") if key in kept}
    if "$ref" in kept:
        return {key: kept[key] for key in ("description", "$ref") if key in kept}
    if kept.get("type") == "number":
        # As a plain float, 280 would be dumped as 280.0 and a large integer would lose digits.
        kept["type"] = ["integer", "number"]
    return kept


def _mark_absent_members(node: Schema) -> Schema:
    """Say how a model tells that an optional member is absent: by None, or, if it may be null, by its being unset."""
    for name, member in node.get("properties", {}).items():
        if name in node.get("required", ()):
            continue
        if _may_be_null(member):
            node["customBasePath"] = "mtp_models._base.DocumentWithNulls"
        else:
            member["absent"] = True
    return node


def _may_be_null(node: Schema) -> bool:
    if "$ref" in node:
        return _may_be_null(expand(sources.resolve(node["$ref"])))
    if "enum" in node:
        return None in node["enum"]
    if "const" in node:
        return node["const"] is None
    return "null" in node.get("type", "null")


def _tidy(name: str, code: str) -> str:
    """The code as ruff fixes and formats it."""
    ruff, target = [sys.executable, "-m", "ruff"], ["--stdin-filename", f"generated/mtp_models/{name}"]
    for step in (["check", "--fix-only", "--quiet"], ["format"]):
        done = subprocess.run(
            [*ruff, *step, *target],
            input=code,
            encoding="utf-8",
            stdout=subprocess.PIPE,
            check=True,
            cwd=sources.FOLDER.parent,
        )
        code = done.stdout
    return code
