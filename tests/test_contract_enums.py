"""A vocabulary is written once, in its contract. The source takes it from the generated types."""

import ast
import json
from pathlib import Path

ROOT = Path(__file__).parents[1]


def enums_in(node):
    if isinstance(node, dict):
        if isinstance(node.get("enum"), list):
            yield frozenset(node["enum"]) - {None}
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from enums_in(child)


def repeats_in(source):
    """The line of each `Literal` of several values that are a contract's enum."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Subscript) and ast.unparse(node.value).endswith("Literal"):
            values = {part.value for part in ast.walk(node.slice) if isinstance(part, ast.Constant)} - {None}
            if len(values) > 1 and values in ENUMS:
                yield node.lineno


ENUMS = {
    enum
    for file in ROOT.glob("generated/mtp_models/schemas/*.json")
    for enum in enums_in(json.loads(file.read_bytes()))
}


def test_no_literal_repeats_an_enum():
    sources = {
        file: file.read_text(encoding="utf-8") for file in (*ROOT.glob("mtp_core/**/*.py"), *ROOT.glob("cli/**/*.py"))
    }
    repeats = [
        f"{file.relative_to(ROOT)}:{line}"
        for file, source in sources.items()
        if "Literal[" in source
        for line in repeats_in(source)
    ]
    assert repeats == [], "name the enum in its contract, and import it from mtp_models.dicts"


def test_a_repeat_is_found_in_any_order():
    assert list(repeats_in('A = Literal["a", "b"]\nB = Literal["mixed", "word", "char"]')) == [2]
