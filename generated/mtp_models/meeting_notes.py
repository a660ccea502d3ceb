# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import Text


class Statement(Document):
    """
    One claim.
    """

    text: Text
    """
    Its wording.
    """
    source_span_ids: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The ids of the transcript's spans that it rests on.
    """


class Task(DocumentWithNulls):
    """
    One task.
    """

    text: Text
    """
    What is to be done.
    """
    owner: str | None = None
    """
    Who has it.
    """
    due: str | None = None
    """
    When it is due, as it was said or as an ISO date.
    """
    source_span_ids: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The ids of the transcript's spans that it rests on.
    """


class Memory(Document):
    """
    One fact.
    """

    entity_id: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The id of what it is about.
    """
    name: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    The name of that.
    """
    fact: Text
    """
    The fact.
    """
    source_span_ids: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The ids of the transcript's spans that it rests on.
    """


class MeetingNotes(Document):
    """
    Notes in five sections, which `mtp notes` reads. An empty section says that there was nothing; an absent one says nothing.
    """

    summary_claims: Annotated[list[Statement] | None, Field(exclude_if=is_absent)] = None
    """
    What the summary says, a claim in each row.
    """
    action_items: Annotated[list[Task] | None, Field(exclude_if=is_absent)] = None
    """
    The tasks.
    """
    decisions: Annotated[list[Statement] | None, Field(exclude_if=is_absent)] = None
    """
    What was decided.
    """
    open_questions: Annotated[list[Statement] | None, Field(exclude_if=is_absent)] = None
    """
    What was left open.
    """
    memory_entities: Annotated[list[Memory] | None, Field(exclude_if=is_absent)] = None
    """
    Facts to remember.
    """
