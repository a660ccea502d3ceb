# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document

from .notes_result import NotesResult
from .result import FindingRows, GateRows, MeasurementRows
from .score_result import SystemNames


class NotesComparison(Document):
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
    gate_systems: SystemNames | None = None
    """
    The only systems that are gated, if some were chosen.
    """
    systems: Annotated[list[NotesResult], Field(min_length=1)]
    """
    Each system's result. The others are compared with the first.
    """
    measurements: MeasurementRows | None = None
    """
    Every number, as rows.
    """
    gates: GateRows | None = None
    """
    Every limit and check, with its verdict.
    """
    findings: FindingRows | None = None
    """
    Errors and warnings.
    """
