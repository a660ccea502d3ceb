"""A contract in the JSON Schema that other tools take with their default settings, such as Ajv and json2ts.

Each step keeps the verdict on every document, and the result means the same in draft 7 as in 2020-12.
"""

from mtp_core.base.json_values import JsonObject

_COMMENT = "JSON Schema 2020-12, and draft 7 too. It has no $schema, since a validator of one refuses the other's."
_FOR_PARTS = ("items", "contains", "additionalProperties")
_FOR_SAME_VALUE = ("not", "if", "then", "else")
_TYPING_KEYWORDS = ("type", "$ref", "enum", "const", "allOf", "anyOf")
_KEYWORDS_OF_TYPE = {
    "object": ("properties", "required", "additionalProperties"),
    "array": ("items", "contains", "minItems", "maxItems"),
    "string": ("pattern", "minLength"),
    "number": ("minimum", "exclusiveMinimum", "maximum"),
}


def portable(schema: JsonObject) -> JsonObject:
    definitions = schema["$defs"]
    root = {key: value for key, value in schema.items() if key not in ("$schema", "$defs")}
    rewritten = {name: _rewritten(node, definitions, []) for name, node in definitions.items()}
    return {"$comment": _COMMENT, **_rewritten(root, definitions, [], is_root=True), "$defs": rewritten}


def _rewritten(
    source: JsonObject, definitions: JsonObject, outer_types: list[str], is_root: bool = False
) -> JsonObject:
    """`outer_types` are those that an enclosing subschema demands of the same value."""
    node = {key: value for key, value in source.items() if not key.startswith("x-")}
    # Draft 7 ignores whatever stands beside a `$ref`.
    if "$ref" in node and (is_root or node.keys() - {"$ref", "description"}):
        if referred_type := _type_of(node, definitions):
            node["type"] = referred_type
        node["allOf"] = [{"$ref": node.pop("$ref")}, *node.get("allOf", ())]
    _separate_types(node)
    types = types_of(node) or outer_types
    _guard_untyped_keywords(node, types)

    for key in _FOR_PARTS:
        if key in node:
            node[key] = _rewritten(node[key], definitions, [])
    for key in _FOR_SAME_VALUE:
        if key in node:
            node[key] = _rewritten(node[key], definitions, types)
    for key in ("allOf", "anyOf"):
        if key in node:
            node[key] = [_rewritten(part, definitions, types) for part in node[key]]
    if "properties" in node:
        node["properties"] = {name: _rewritten(member, definitions, []) for name, member in node["properties"].items()}
    _hide_conditions(node)
    if "description" in node and node.keys().isdisjoint(_TYPING_KEYWORDS):
        node["anyOf"] = [{}]  # json2ts takes only the empty schema for any value, and any other for an object.
    return node


def types_of(node: JsonObject) -> list[str]:
    types: str | list[str] = node.get("type", [])
    return [types] if isinstance(types, str) else types


def _type_of(node: JsonObject, definitions: JsonObject) -> str | list[str] | None:
    while "type" not in node and "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    return node.get("type")


def _take_keywords(node: JsonObject, kind: str) -> JsonObject:
    """Remove the keywords that bear only on this type, and give them as a subschema of that type."""
    keywords = _KEYWORDS_OF_TYPE.get("number" if kind == "integer" else kind, ())
    return {"type": kind} | {key: node.pop(key) for key in keywords if key in node}


def _separate_types(node: JsonObject) -> None:
    """Ajv warns of a list of types, unless it is one type and null."""
    types = types_of(node)
    if len(set(types) - {"null"}) > 1:
        del node["type"]
        node["anyOf"] = [_take_keywords(node, kind) for kind in types]


def _guard_untyped_keywords(node: JsonObject, types: list[str]) -> None:
    """Ajv warns of a keyword without its type. A value of another type must still pass, so the type is a condition."""
    for kind, keywords in _KEYWORDS_OF_TYPE.items():
        is_typed = kind in types or (kind == "number" and "integer" in types)
        if not is_typed and node.keys() & keywords:
            node["allOf"] = [*node.get("allOf", ()), {"if": {"type": kind}, "then": _take_keywords(node, kind)}]


def _hide_conditions(node: JsonObject) -> None:
    """json2ts takes each part of an `allOf` for an object's type, even on a list. It skips an `if` and its `then`."""
    conditions = [part for part in node.get("allOf", ()) if "$ref" not in part]
    if not conditions:
        return
    if references := [part for part in node.pop("allOf") if "$ref" in part]:
        node["allOf"] = references
    if "if" in node:
        conditions.append({key: node.pop(key) for key in ("if", "then", "else") if key in node})
    if len(conditions) == 1 and conditions[0].keys() == {"if", "then"}:
        node |= conditions[0]
    else:
        node |= {"if": True, "then": {"allOf": conditions}}
