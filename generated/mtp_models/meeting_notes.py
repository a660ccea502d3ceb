# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from mtp_models._base import Document

from .common import Text


class Statement(Document):
    """
    One claim.
    """

    text: Text
    """
    Its wording.
    """
    source_span_ids: list[str] | None = None
    """
    The ids of the transcript's spans that it rests on.
    """


class Task(Document):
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
    source_span_ids: list[str] | None = None
    """
    The ids of the transcript's spans that it rests on.
    """


class Memory(Document):
    """
    One fact.
    """

    entity_id: str | None = None
    """
    The id of what it is about.
    """
    name: str | None = None
    """
    The name of that.
    """
    fact: Text
    """
    The fact.
    """
    source_span_ids: list[str] | None = None
    """
    The ids of the transcript's spans that it rests on.
    """


class MeetingNotes(Document):
    """
    Notes in five sections, which `mtp notes` reads. An empty section says that there was nothing; an absent one says nothing.
    """

    summary_claims: list[Statement] | None = None
    """
    What the summary says, a claim in each row.
    """
    action_items: list[Task] | None = None
    """
    The tasks.
    """
    decisions: list[Statement] | None = None
    """
    What was decided.
    """
    open_questions: list[Statement] | None = None
    """
    What was left open.
    """
    memory_entities: list[Memory] | None = None
    """
    Facts to remember.
    """
