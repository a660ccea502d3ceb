# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Count


class ChatMessage(TypedDict):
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


class DatasetScenario(TypedDict):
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
    query: NotRequired[str]
    """
    QMSum: the question to answer.
    """
    reference_answer: NotRequired[str]
    """
    QMSum: its right answer.
    """
    relevant_span_ids: NotRequired[list[str]]
    """
    QMSum: the spans that the answer rests on; empty for the whole meeting.
    """
    reference_topics: NotRequired[list[str]]
    """
    QMSum: the meeting's topics.
    """
    reference_summary: NotRequired[str]
    """
    MeetingBank: the item's passage of the minutes.
    """
    participants: NotRequired[list[str]]
    """
    zoomGroupStats: the roster's names.
    """
    chat: NotRequired[list[ChatMessage]]
    """
    zoomGroupStats: the chat.
    """
