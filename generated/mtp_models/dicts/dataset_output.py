# Written by `make generate` from contracts/. Do not edit.


from typing import Any, NotRequired

from typing_extensions import TypedDict

from .common import Text


class ActionItem(TypedDict):
    text: str
    """
    What is to be done.
    """


class DatasetOutput(TypedDict):
    """
    One line of a system's outputs, of a reference or of a baseline.
    """

    id: Text
    """
    The scenario's id.
    """
    summary: NotRequired[str | list[str]]
    """
    The summary.
    """
    answers: NotRequired[str | list[str]]
    """
    The answer to the scenario's query.
    """
    quotes: NotRequired[list[str]]
    """
    Passages that are said to be quoted from the transcript.
    """
    topics: NotRequired[list[str]]
    """
    The meeting's topics.
    """
    action_items: NotRequired[list[ActionItem | str]]
    """
    The tasks, each as text or as an object.
    """
    transcript: NotRequired[Text]
    """
    A transcript in any format: a path from this file's folder.
    """
    transcriptSpans: NotRequired[list[dict[str, Any]]]
    """
    Or its spans, each with `startMs`, `endMs`, `text` and `speakerId`.
    """
