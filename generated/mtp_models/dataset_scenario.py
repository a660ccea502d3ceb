# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Count


class ChatMessage(Document):
    """
    One message.
    """

    at_ms: Count
    """
    From the start of the meeting, which is not that of the recording.
    """
    sender: str
    """
    Who wrote it.
    """
    text: str
    """
    The message.
    """


class DatasetScenario(Document):
    """
    One line of `scenarios.jsonl`. A system under test must not be shown the members named `reference_*` or `relevant_*`.
    """

    kind: Literal["mtp.dataset_scenario.v1"]
    """
    Names this format.
    """
    id: str
    """
    The id that its output must have.
    """
    row_id: str
    """
    Its row in the lock.
    """
    artifact: str
    """
    Its meeting artifact, from the prepared folder.
    """
    query: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    QMSum: the question to answer.
    """
    reference_answer: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    QMSum: its right answer.
    """
    relevant_span_ids: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    QMSum: the spans that the answer rests on; empty for the whole meeting.
    """
    reference_topics: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    QMSum: the meeting's topics.
    """
    reference_summary: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    MeetingBank: the item's passage of the minutes.
    """
    participants: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    zoomGroupStats: the roster's names.
    """
    chat: Annotated[list[ChatMessage] | None, Field(exclude_if=is_absent)] = None
    """
    zoomGroupStats: the chat.
    """
