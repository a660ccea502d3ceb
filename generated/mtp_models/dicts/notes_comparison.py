# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .notes_result import NotesResult
from .result import FindingRows, GateRows, MeasurementRows
from .score_result import SystemNames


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
    gate_systems: NotRequired[SystemNames]
    """
    The only systems that are gated, if some were chosen.
    """
    systems: list[NotesResult]
    """
    Each system's result. The others are compared with the first.
    """
    measurements: NotRequired[MeasurementRows]
    """
    Every number, as rows.
    """
    gates: NotRequired[GateRows]
    """
    Every limit and check, with its verdict.
    """
    findings: NotRequired[FindingRows]
    """
    Errors and warnings.
    """
