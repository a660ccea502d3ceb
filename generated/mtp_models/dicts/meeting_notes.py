# Written by `make generate` from contracts/. Do not edit.


from typing import NotRequired

from typing_extensions import TypedDict

from .common import Text


class Statement(TypedDict):
    """
    One claim.
    """

    text: Text
    """
    Its wording.
    """
    source_span_ids: NotRequired[list[str]]
    """
    The ids of the transcript's spans that it rests on.
    """


class Task(TypedDict):
    """
    One task.
    """

    text: Text
    """
    What is to be done.
    """
    owner: NotRequired[str | None]
    """
    Who has it.
    """
    due: NotRequired[str | None]
    """
    When it is due, as it was said or as an ISO date.
    """
    source_span_ids: NotRequired[list[str]]
    """
    The ids of the transcript's spans that it rests on.
    """


class Memory(TypedDict):
    """
    One fact.
    """

    entity_id: NotRequired[str]
    """
    The id of what it is about.
    """
    name: NotRequired[str]
    """
    The name of that.
    """
    fact: Text
    """
    The fact.
    """
    source_span_ids: NotRequired[list[str]]
    """
    The ids of the transcript's spans that it rests on.
    """


class MeetingNotes(TypedDict):
    """
    Notes in five sections, which `mtp notes` reads. An empty section says that there was nothing; an absent one says nothing.
    """

    summary_claims: NotRequired[list[Statement]]
    """
    What the summary says, a claim in each row.
    """
    action_items: NotRequired[list[Task]]
    """
    The tasks.
    """
    decisions: NotRequired[list[Statement]]
    """
    What was decided.
    """
    open_questions: NotRequired[list[Statement]]
    """
    What was left open.
    """
    memory_entities: NotRequired[list[Memory]]
    """
    Facts to remember.
    """
