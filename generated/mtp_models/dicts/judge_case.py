# Written by `make generate` from contracts/. Do not edit.


from typing import NotRequired

from typing_extensions import TypedDict

from .common import Text


class JudgeCase(TypedDict):
    """
    One line of a test set in JSON Lines.
    """

    meeting: Text
    """
    The meeting's name.
    """
    system: NotRequired[Text]
    """
    The system's name.
    """
    summary: NotRequired[Text]
    """
    The text to judge: a path from the test set's folder.
    """
    summary_text: NotRequired[str]
    """
    Or that text itself.
    """
    transcript: NotRequired[Text]
    """
    The true transcript: a path from the test set's folder.
    """
    transcript_text: NotRequired[str]
    """
    Or that text itself.
    """
    golden_notes: NotRequired[Text]
    """
    Notes that are known to be right: a path from the test set's folder.
    """
    golden_notes_text: NotRequired[str]
    """
    Or that text itself.
    """
    action_items: NotRequired[Text]
    """
    The true action items: a path from the test set's folder.
    """
    action_items_text: NotRequired[str]
    """
    Or that text itself.
    """
    decisions: NotRequired[Text]
    """
    The true decisions: a path from the test set's folder.
    """
    decisions_text: NotRequired[str]
    """
    Or that text itself.
    """
