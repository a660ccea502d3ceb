"""The schema of a verdict, as providers are sent it."""

import json
from functools import cache

from mtp_core.base.json_values import JsonObject
from mtp_core.validation.contracts import load_schema

CONTRACT = "judge_verdict"


@cache
def wire_schema() -> JsonObject:
    """The contract in the subset that every provider takes: all members required, and no bounds."""
    contract = load_schema(CONTRACT)
    return _strict_object(contract, contract["$defs"])


@cache
def scoring_schema() -> JsonObject:
    """The part of the schema that can change a score. A model writes `faults` last, when the score is given."""
    members = {name: member for name, member in wire_schema()["properties"].items() if name != "faults"}
    return wire_schema() | {"properties": members, "required": list(members)}


def schema_in_words() -> str:
    """The end of a prompt for a server that takes no schema."""
    return f"\n\nReply with one JSON object that follows this JSON Schema:\n{json.dumps(wire_schema())}"


def _strict_object(schema: JsonObject, definitions: JsonObject) -> JsonObject:
    members = {}
    for name, member in schema["properties"].items():
        members[name] = {"type": member["type"], "description": member["description"]}
        if "items" in member:
            item = definitions[member["items"]["$ref"].rpartition("/")[2]]
            members[name]["items"] = _strict_object(item, definitions)
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}
