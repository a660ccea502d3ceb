# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .proof_manifest import QaReview
from .result import FindingRows, GateRows, MeasurementRows
from .validation_result import FileResult


class QaRecipe(Document):
    """
    What was reviewed.
    """

    inputs: dict[str, list[str]]
    """
    The paths of the `logs`.
    """
    from_result: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """


class QaResult(Document):
    """
    What `mtp qa --format json` prints.
    """

    kind: Literal["mtp.qa_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    passed: bool
    """
    Whether every log is valid and every flow passes.
    """
    qa_review_checklist: list[QaReview]
    """
    A manifest's row for each flow. `verdict` is left to a person.
    """
    reasons: dict[str, str]
    """
    Why each flow has its machine verdict.
    """
    files: list[FileResult]
    """
    The verdict on each log.
    """
    recipe: Annotated[QaRecipe | None, Field(exclude_if=is_absent)] = None
    """
    From the command: the logs, for `mtp init --from`.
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
