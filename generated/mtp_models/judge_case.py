# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from mtp_models._base import Document

from .common import Text


class JudgeCase(Document):
    """
    One line of a test set in JSON Lines.
    """

    meeting: Text
    """
    The meeting's name.
    """
    system: Text | None = None
    """
    The system's name.
    """
    summary: Text | None = None
    """
    The text to judge: a path from the test set's folder.
    """
    summary_text: str | None = None
    """
    Or that text itself.
    """
    transcript: Text | None = None
    """
    The true transcript: a path from the test set's folder.
    """
    transcript_text: str | None = None
    """
    Or that text itself.
    """
    golden_notes: Text | None = None
    """
    Notes that are known to be right: a path from the test set's folder.
    """
    golden_notes_text: str | None = None
    """
    Or that text itself.
    """
    action_items: Text | None = None
    """
    The true action items: a path from the test set's folder.
    """
    action_items_text: str | None = None
    """
    Or that text itself.
    """
    decisions: Text | None = None
    """
    The true decisions: a path from the test set's folder.
    """
    decisions_text: str | None = None
    """
    Or that text itself.
    """
