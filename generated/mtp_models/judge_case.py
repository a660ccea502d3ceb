# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Text


class JudgeCase(Document):
    """
    One line of a test set in JSON Lines.
    """

    meeting: Text
    """
    The meeting's name.
    """
    system: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The system's name.
    """
    summary: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The text to judge: a path from the test set's folder.
    """
    summary_text: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Or that text itself.
    """
    transcript: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The true transcript: a path from the test set's folder.
    """
    transcript_text: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Or that text itself.
    """
    golden_notes: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    Notes that are known to be right: a path from the test set's folder.
    """
    golden_notes_text: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Or that text itself.
    """
    action_items: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The true action items: a path from the test set's folder.
    """
    action_items_text: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Or that text itself.
    """
    decisions: Annotated[Text | None, Field(exclude_if=is_absent)] = None
    """
    The true decisions: a path from the test set's folder.
    """
    decisions_text: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    Or that text itself.
    """
