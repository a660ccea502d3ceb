# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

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
    gate_systems: Annotated[SystemNames | None, Field(exclude_if=is_absent)] = None
    """
    The only systems that are gated, if some were chosen.
    """
    systems: list[NotesResult]
    """
    Each system's result. The others are compared with the first.
    """
    measurements: Annotated[MeasurementRows | None, Field(exclude_if=is_absent)] = None
    """
    Every number, as rows.
    """
    gates: Annotated[GateRows | None, Field(exclude_if=is_absent)] = None
    """
    Every limit and check, with its verdict.
    """
    findings: Annotated[FindingRows | None, Field(exclude_if=is_absent)] = None
    """
    Errors and warnings.
    """
