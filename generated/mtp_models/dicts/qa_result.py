# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .proof_manifest import QaReview
from .result import FindingRows, GateRows, MeasurementRows
from .validation_result import FileResult


class QaRecipe(TypedDict):
    """
    What was reviewed.
    """

    inputs: dict[str, list[str]]
    """
    The paths of the `logs`.
    """
    from_result: NotRequired[dict[str, str]]
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """


class QaResult(TypedDict):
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
    recipe: NotRequired[QaRecipe]
    """
    From the command: the logs, for `mtp init --from`.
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
