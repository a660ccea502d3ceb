# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Any

from pydantic import Field

from mtp_models._base import Document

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
    summary: str | list[str] | None = None
    """
    The summary.
    """
    answers: str | list[str] | None = None
    """
    The answer to the scenario's query.
    """
    quotes: list[str] | None = None
    """
    Passages that are said to be quoted from the transcript.
    """
    topics: list[str] | None = None
    """
    The meeting's topics.
    """
    action_items: list[ActionItem | str] | None = None
    """
    The tasks, each as text or as an object.
    """
    transcript: Text | None = None
    """
    A transcript in any format: a path from this file's folder.
    """
    transcript_spans: Annotated[list[dict[str, Any]] | None, Field(alias="transcriptSpans")] = None
    """
    Or its spans, each with `startMs`, `endMs`, `text` and `speakerId`.
    """
