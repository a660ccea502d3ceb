"""A sentence for each schema keyword, saying how to mend the value. The engines' own words are never shown."""

from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import closest, listing, quote, suggestion
from mtp_core.validation.engines import Violation

PLACEHOLDER = "is null; fill it in"

_TYPES = {
    "string": "a string",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "object": "an object",
    "array": "a list",
    "null": "null",
}


def explain(violation: Violation) -> str:
    node, value = violation.node, violation.value
    match violation.keyword:
        case "type":
            return _wrong_type(value, node)
        case "const" | "pattern" | "not" | "contains" if "x-message" in node:
            return str(node["x-message"]).replace("{value}", quote(value))
        case "const":
            return f"must be {quote(node['const'])}, not {quote(value)}"
        case "enum":
            choices = [choice for choice in node["enum"] if choice != ""]
            advice = suggestion(value, choices, otherwise=f"use {listing(choices, 'or')}")
            return f"{quote(value)} is not a known value; {advice}"
        case "minimum" | "maximum" | "exclusiveMinimum":
            return _out_of_range(value, node)
        case "minItems" if node["minItems"] > 1:
            return f"must have at least {node['minItems']} items, not {len(value)}"
        case "maxItems":
            return f"must have at most {node['maxItems']} items, not {len(value)}"
        case "minItems":
            return "is empty; add at least one item"
        case "minLength":
            return "must not be an empty string"
    return f"{quote(value)} does not meet the contract's `{violation.keyword}`"


def explain_missing(member: str, holder: JsonObject, node: JsonObject) -> str:
    known = {*node.get("properties", ()), *node["required"]}
    if slip := closest(member, [key for key in holder if key not in known]):
        return f"{quote(member)} is missing; is {quote(slip)} meant to be it?"
    wanted = node.get("properties", {}).get(member, {})
    if "type" in wanted:
        return f"{quote(member)} is missing; add it as {_expectation(wanted)}"
    return f"{quote(member)} is missing; add it"


def _expectation(node: JsonObject) -> str:
    if "const" in node:
        return quote(node["const"])
    if "enum" in node:
        return listing([choice for choice in node["enum"] if choice != ""], "or")
    if isinstance(node["type"], str):
        return _TYPES[node["type"]]
    return " or ".join(_TYPES[kind] for kind in node["type"])


def _wrong_type(value: Any, node: JsonObject) -> str:
    if value is None:
        message = f"{PLACEHOLDER} with {_expectation(node)}"
        if "description" in node:
            message += f". {node['description']}".removesuffix(".")
        return message
    if isinstance(value, str) and value:
        return f"must be {_expectation(node)}, not the string {quote(value)}"
    return f"must be {_expectation(node)}, not {quote(value)}"


def _out_of_range(value: float, node: JsonObject) -> str:
    if "exclusiveMinimum" in node and "maximum" in node:
        return f"must be above {node['exclusiveMinimum']} and at most {node['maximum']}, not {quote(value)}"
    if "exclusiveMinimum" in node:
        return f"must be above {node['exclusiveMinimum']}, not {quote(value)}"
    if "maximum" not in node:
        return f"must be at least {node['minimum']}, not {quote(value)}"
    message = f"must be from {node['minimum']} to {node['maximum']}, not {quote(value)}"
    if node["maximum"] == 1 and 2 <= value <= 100:
        message += f"; if that is a percentage, write {value / 100:g}"
    return message
