# Written by `make generate` from contracts/. Do not edit.
"""The base of every generated model."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, model_validator


class Document(BaseModel):
    """A typed view of a JSON object that keeps the members it does not know.

    A model checks types, not the whole contract: the verdict comes from `mtp_core.validate`.
    """

    model_config = ConfigDict(extra="allow", serialize_by_alias=True, validate_by_name=False, defer_build=True)

    def to_document(self) -> dict[str, Any]:
        """The JSON object, as it was loaded."""
        return self.model_dump(exclude_unset=True)

    @model_validator(mode="after")
    def _keep_absent_members_absent(self) -> Self:
        # An unknown member `speaker_id` would mark the absent `speakerId` as set, and dump it as null.
        for name in self.model_extra or ():
            field = type(self).model_fields.get(name)
            if field and not field.is_required() and getattr(self, name) is None:
                self.model_fields_set.discard(name)
        return self
