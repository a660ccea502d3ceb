# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Count, Text
from .proof_manifest import AdversarialClass, FilledSet, FuzzTargetSet, MetricNameSet, RowEvidence
from .result import FindingRows, GateRows, MeasurementRows

CheckedCase = TypedDict(
    "CheckedCase",
    {
        "passed": NotRequired[bool],
        "id": Text,
        "class": AdversarialClass,
        "fuzz_targets": FuzzTargetSet,
        "synthetic_speech": NotRequired[bool],
        "seed": Count,
        "scenario_id": Text,
        "expected_invariants": FilledSet,
        "evidence": RowEvidence,
        "metrics": MetricNameSet,
        "failure_policy": Text,
    },
)


InvariantCheck = TypedDict(
    "InvariantCheck",
    {
        "class": AdversarialClass,
        "invariant": Text,
        "passed": bool,
        "message": str,
    },
)


class AdversarialResult(TypedDict):
    """
    What `mtp adversarial check --format json` prints.
    """

    kind: Literal["mtp.adversarial_result.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    checker: NotRequired[str]
    """
    What compared the action items with the tasks.
    """
    passed: bool
    """
    Whether every invariant of every class that was checked holds.
    """
    checks: list[InvariantCheck]
    """
    One for each invariant of each class.
    """
    adversarial_cases: list[CheckedCase]
    """
    A manifest's row for each class, with its outcome.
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
