# Written by `make generate` from contracts/. Do not edit.
"""The bases of every generated model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from operator import is_
from typing import TYPE_CHECKING, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    GetJsonSchemaHandler,
    ModelWrapValidatorHandler,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

if TYPE_CHECKING:
    from mtp_core.validation.model_contracts import ModelContract

is_absent = partial(is_, None)
"""For an optional member that may not be null, None means absent."""

_Model = TypeVar("_Model")
_JSON_TYPES = (dict, list, str, int, float, type(None))
_is_checked = ContextVar("is_checked", default=False)


@contextmanager
def already_checked() -> Iterator[None]:
    """Models made in this block skip the schema, because it has accepted the document that holds them."""
    token = _is_checked.set(True)
    try:
        yield
    finally:
        _is_checked.reset(token)


class Document(BaseModel):
    """A JSON object that its schema accepts. It keeps the members it does not know, and dumps what it was given.

    The rules that a schema cannot state, such as references between rows, are checked by `mtp_core.validate`.
    """

    model_config = ConfigDict(extra="allow", serialize_by_alias=True, validate_by_name=False)

    if not TYPE_CHECKING:

        def __init__(self, /, **members):
            """Takes the attributes' names as well as the JSON names. Parsing takes only the JSON names."""
            for name, field in type(self).model_fields.items():
                json_name = field.alias or name
                if name in members and members[name] is None and field.exclude_if is is_absent:
                    del members[name]
                elif name in members and json_name not in members:
                    members[json_name] = members.pop(name)
            super().__init__(**members)

        # Without this mark, pydantic would parse JSON through the constructor.
        __init__.__pydantic_base_init__ = True

    def to_document(self) -> dict[str, Any]:
        """The JSON object, as it was loaded."""
        return self.model_dump(warnings=False)

    @model_validator(mode="wrap")
    @classmethod
    def _check_with_schema(cls, value: Any, build: ModelWrapValidatorHandler[Self]) -> Self:
        if _is_checked.get() or isinstance(value, cls):
            return _built(value, build)
        contract, added = _contract_of(cls)
        if not isinstance(value, _JSON_TYPES):  # Another mapping, or an object that is read by its attributes.
            model = build(value)
            contract.checked(model.model_dump(exclude=added, warnings=False), cls.__name__)
            return model
        if added and isinstance(value, dict):
            own = {name: member for name, member in value.items() if name not in added}
            theirs = {name: value[name] for name in added & value.keys()}
            return _built(contract.checked(own, cls.__name__) | theirs, build)
        value = contract.checked(value, cls.__name__)
        with already_checked():
            return _built(value, build)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        schema = handler(core_schema)
        contract, _ = _contract_of(cls)
        contract.describe(handler.resolve_ref_schema(schema).get("properties", {}))
        return schema


class DocumentWithNulls(Document):
    """An object with an optional member that may be null. Only `model_fields_set` tells null from absent."""

    @model_serializer(mode="wrap")
    def _leave_out_absent(self, dump: SerializerFunctionWrapHandler, info: SerializationInfo):  # type: ignore[no-untyped-def]
        # A return type would replace the model's own schema in OpenAPI.
        members = dump(self)
        for name, json_name in _may_be_null(type(self)):
            if name not in self.__pydantic_fields_set__ and self.__dict__.get(name) is None:
                members.pop(name if info.by_alias is False else json_name, None)
        return members


def _built(value: Any, build: Callable[[Any], _Model]) -> _Model:
    """To a schema, 1e30 is an integer. pydantic takes a float for one only if it fits 64 bits."""
    try:
        return build(value)
    except ValidationError as error:
        if not any(detail["type"] == "int_parsing_size" for detail in error.errors()):
            raise
    return build(_with_large_integers(value))


def _with_large_integers(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_large_integers(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_with_large_integers(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) >= 2**63:
        return int(value)
    return value


@cache
def _contract_of(model: type[Document]) -> "tuple[ModelContract, set[str]]":
    """The model's contract, and the names of the fields that a user's subclass adds to it."""
    from mtp_core.validation.model_contracts import model_contract

    generated: Any = next(base for base in model.__mro__ if base.__module__.startswith("mtp_models."))
    added = {field.alias or name for name, field in model.model_fields.items() if name not in generated.model_fields}
    return model_contract(generated.__module__.rpartition(".")[2], generated.__name__), added


@cache
def _may_be_null(model: type[Document]) -> list[tuple[str, str]]:
    """The attribute's name and the JSON name of each optional member that may be null."""
    fields = model.model_fields.items()
    return [(name, field.alias or name) for name, field in fields if field.default is None and not field.exclude_if]
