"""What a generated pydantic model asks of its contract: a verdict in pydantic's errors, and a schema for OpenAPI."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from pydantic import ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from mtp_core.base.json_values import JsonObject, value_at
from mtp_core.validation.contracts import MANIFEST, Contract
from mtp_core.validation.documents import Document, read_value
from mtp_core.validation.engines import DEFAULT_ENGINE, Violation
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_core.validation.limit import MAX_FINDINGS, shown
from mtp_core.validation.non_json_values import scrubbed
from mtp_core.validation.portable import types_of
from mtp_core.validation.results import Fault
from mtp_core.validation.schema_faults import check_schema, not_finite_fault

_TYPE_ERRORS = {
    "string": "string_type",
    "number": "float_type",
    "integer": "int_type",
    "boolean": "bool_type",
    "object": "dict_type",
    "array": "list_type",
    "null": "none_required",
}
# For each keyword, pydantic's error, and the name under which that takes the keyword's value.
_BOUND_ERRORS = {
    "minimum": ("greater_than_equal", "ge"),
    "exclusiveMinimum": ("greater_than", "gt"),
    "maximum": ("less_than_equal", "le"),
    "minLength": ("string_too_short", "min_length"),
}
# These errors keep mtp's sentence, which says more than a pattern or a count does.
_WORDED_ERRORS = {"pattern": "string_pattern_mismatch", "minItems": "too_short", "maxItems": "too_long"}
_SHOWN_KEYWORDS = (
    *("description", "type", "enum", "const", "pattern", "minLength"),
    *("minimum", "exclusiveMinimum", "maximum", "minItems", "maxItems"),
)


class ModelContract(Contract):
    """The part of a contract that one model stands for. Warnings are left out: they refuse nothing."""

    has_warnings = False

    def __init__(self, name: str, model: str | None) -> None:
        super().__init__(name)
        self._model = model

    @cached_property
    def root(self) -> JsonObject:
        if self._model is None or self._model == self._schema["title"]:
            return self._inline(self._schema, {})
        if self._model not in self._schema["$defs"]:  # An object that is defined in place is judged with its holder.
            return self._inline({"type": "object"}, {})
        definition = {"$ref": f"#/$defs/{self._model}"}
        for name, union in self._schema["$defs"].items():
            for branch in union["allOf"] if union.get("x-union") else ():
                if branch["then"]["$ref"] == definition["$ref"]:
                    return self._inline({"$ref": f"#/$defs/{name}", "allOf": [branch["if"], branch["then"]]}, {})
        return self._inline(definition, {})

    def checked(self, value: Any, title: str) -> Any:
        """The value as a model can hold it. Raises pydantic's ValidationError if the schema refuses it."""
        document = read_value(value)
        if errors := list(self._errors(document)):
            raise ValidationError.from_exception_data(title, errors)
        # pydantic cannot hold a lone surrogate in a key, nor write one as JSON.
        if document.oddities.surrogates:
            return scrubbed(document.value)
        return value

    def _errors(self, document: Document) -> Iterator[InitErrorDetails]:
        if document.failure:
            yield {"type": PydanticCustomError("value_error", document.failure.message), "loc": (), "input": None}
            return
        # An error holds its input, and a service must be able to send the error as JSON.
        value = document.value
        if document.oddities.not_finite or document.oddities.surrogates:
            value = scrubbed(value)
        not_finite = dict.fromkeys(document.non_json_numbers[: MAX_FINDINGS + 1])
        verdict = check_schema(value, self, DEFAULT_ENGINE, not_finite, MAX_FINDINGS)
        faults = [not_finite_fault(path, self) for path in not_finite]
        faults += (fault for fault in verdict.faults if fault.path not in not_finite)
        for fault in shown(sorted(faults, key=Fault.path_order), self, MAX_FINDINGS):
            if fault.path in not_finite:
                yield {"type": "finite_number", "loc": tuple(scrubbed(list(fault.path))), "input": None}
            else:
                yield _error(fault, verdict.causes.get(fault.path), value)

    def describe(self, properties: JsonObject) -> None:
        """Restate the members in pydantic's JSON Schema of the model as the contract has them."""
        for name, member in _members(self.root).items():
            if name in properties:
                properties[name] = _described(properties[name], member)


@cache
def model_contract(module: str, model: str) -> ModelContract:
    """The contract of a class in a module of `mtp_models`."""
    if (module, model) == (MANIFEST, "ScopedManifest"):
        return ModelContract(f"{MANIFEST}.{SCOPED_LANE}", None)
    if module == "common":  # The common types have no schema of their own; a contract has copies of those it uses.
        return ModelContract("validation_result", model)
    return ModelContract(module, model)


def _error(fault: Fault, cause: Violation | None, document: Any) -> InitErrorDetails:
    """The error that pydantic itself has for this mistake. If it has none, a `value_error`."""
    path = fault.path
    value = value_at(document, path)
    keyword, node = (cause.keyword, cause.node) if cause else ("", {})
    if keyword == "required":
        return {"type": "missing", "loc": path, "input": value_at(document, path[:-1])}
    if keyword == "type":
        return {"type": _TYPE_ERRORS[types_of(node)[0]], "loc": path, "input": value}
    if keyword in ("enum", "const"):
        expected = " or ".join(map(repr, node["enum"] if keyword == "enum" else [node["const"]]))
        return {"type": "literal_error", "loc": path, "input": value, "ctx": {"expected": expected}}
    if keyword in _BOUND_ERRORS:
        kind, bound = _BOUND_ERRORS[keyword]
        return {"type": kind, "loc": path, "input": value, "ctx": {bound: node[keyword]}}
    kind = _WORDED_ERRORS.get(keyword, "value_error")
    return {"type": PydanticCustomError(kind, fault.message), "loc": path, "input": value}


def _members(node: JsonObject) -> JsonObject:
    """The members of an object and of its `allOf` parts. The first to describe a member counts."""
    members: JsonObject = {}
    for part in reversed(node.get("allOf", ())):
        members |= _members(part)
    return members | {name: member for name, member in node.get("properties", {}).items() if "description" in member}


def _described(generated: JsonObject, node: JsonObject) -> JsonObject:
    """The contract's keywords. Only for a member that holds models is pydantic's schema kept, for its references."""
    keywords = {key: node[key] for key in _SHOWN_KEYWORDS if key in node}
    if not _holds_models(node):
        parts = {key: _described({}, node[key]) for key in ("items", "additionalProperties") if key in node}
        return keywords | parts
    choices = generated.get("anyOf", [generated])
    if "null" not in types_of(node):
        choices = [choice for choice in choices if choice != {"type": "null"}]
    keywords.pop("type")
    if len(choices) > 1:
        return {"anyOf": choices} | keywords
    return {key: value for key, value in choices[0].items() if key != "default"} | keywords


def _holds_models(node: JsonObject) -> bool:
    return bool(_members(node)) or any(
        _holds_models(node[key]) for key in ("items", "additionalProperties") if key in node
    )
