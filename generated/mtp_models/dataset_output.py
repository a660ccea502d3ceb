# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Text


class ActionItem(Document):
    text: str
    """
    What is to be done.
    """


class DatasetOutput(Document):
    """
    One line of a system's outputs, of a reference or of a baseline.
    """

    id: Text
    """
    The scenario's id.
    """
    summary: Annotated[str | list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The summary.
    """
    answers: Annotated[str | list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The answer to the scenario's query.
    """
    quotes: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    Passages that are said to be quoted from the transcript.
    """
    topics: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
    """
    The meeting's topics.
    """
    action_items: Annotated[list[ActionItem | str] | None, Field(exclude_if=is_absent)] = None
    """
    The tasks, each as text or as an object.
    """
    transcript: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    A transcript in any format: a path from this file's folder.
    """
    transcript_spans: Annotated[list[dict[str, Any]] | None, Field(alias="transcriptSpans", exclude_if=is_absent)] = (
        None
    )
    """
    Or its spans, each with `startMs`, `endMs`, `text` and `speakerId`.
    """
