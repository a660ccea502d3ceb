"""Spells out the contracts' shorthands in standard keywords, so that a vocabulary is written only once."""

import re
from typing import Any

from contracts.generator.sources import Schema, resolve, rewrite

# Python's white space. Regular-expression dialects disagree on what \s means, so the class is written out.
_WHITE_SPACE = "\\t-\\r\x1c-\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_PATTERN_TOKEN = re.compile(r"\[(?:\\.|[^\]])*\]|\\.|[a-z]")


def expand(schema: Schema) -> Schema:
    return rewrite(schema, _expand_node)


def vocabulary(parts: list[Any]) -> list[str]:
    """The values of a list of literals and `$ref`s. A reference to an object stands for its members' names."""
    values: list[str] = []
    for part in parts:
        if isinstance(part, str):
            values.append(part)
        else:
            target = resolve(part["$ref"])
            values += vocabulary(target.get("enum") or target.get("x-enum") or list(target["properties"]))
    return values


def _expand_node(node: Schema) -> Schema:
    if "x-enum" in node:
        node["enum"] = vocabulary(node.pop("x-enum"))
    if "x-required" in node:
        node["required"] = vocabulary(node.pop("x-required"))
    if "x-covers" in node:
        covers = node["x-covers"] = {**node["x-covers"], "values": vocabulary(node["x-covers"]["values"])}
        node["allOf"] = [{"contains": _holder_of(value, covers)} for value in covers["values"]]
    if "pattern" in node:
        node["pattern"] = _portable(node["pattern"], ignore_case=node.pop("x-ignore-case", False))
    return node


def _holder_of(value: str, covers: Schema) -> Schema:
    """The schema of an item that covers this value."""
    if "member" not in covers:
        return {"const": value}
    member: Schema = {"const": value}
    if covers.get("pooled"):
        member = {"type": "array", "contains": member}
    row = {"type": "object", "required": [covers["member"]], "properties": {covers["member"]: member}}
    if "where" in covers:
        return {"allOf": [covers["where"], row]}
    return row


def _portable(pattern: str, *, ignore_case: bool) -> str:
    """The pattern without `\\s`, `\\S` or a case flag, so that every regular-expression dialect reads it alike."""

    def replace(match: re.Match[str]) -> str:
        token = match[0]
        if token == r"\s":
            return f"[{_WHITE_SPACE}]"
        if token == r"\S":
            return f"[^{_WHITE_SPACE}]"
        if ignore_case and len(token) == 1:
            return f"[{token}{token.upper()}]"
        return token

    return _PATTERN_TOKEN.sub(replace, pattern)
