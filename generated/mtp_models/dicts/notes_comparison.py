# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, TypedDict

from .notes_result import NotesResult


class NotesComparison(TypedDict):
    """
    Several systems' notes side by side.
    """

    kind: Literal["mtp.notes_comparison.v1"]
    """
    Names this format.
    """
    passed: bool
    """
    Whether all passed.
    """
    systems: list[NotesResult]
    """
    Each system's result.
    """
