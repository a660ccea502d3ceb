# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, is_absent

from .common import Count, Text
from .proof_manifest import AdversarialClass, FilledSet, FuzzTargetSet, MetricNameSet, RowEvidence
from .result import FindingRows, GateRows, MeasurementRows


class CheckedCase(Document):
    """
    A manifest's row for one class, with its outcome.
    """

    passed: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether every invariant of the class holds.
    """
    id: Text
    """
    Its name.
    """
    class_: Annotated[AdversarialClass, Field(alias="class")]
    """
    Its kind.
    """
    fuzz_targets: FuzzTargetSet
    """
    The parts that it fuzzes.
    """
    synthetic_speech: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    True if the scenario's speech was synthetic.
    """
    seed: Count
    """
    The seed that reproduces it.
    """
    scenario_id: Text
    """
    The scenario that it disturbs, which should be a row of `scenarios`.
    """
    expected_invariants: FilledSet
    """
    What must still hold.
    """
    evidence: RowEvidence
    """
    The kinds of evidence behind this row.
    """
    metrics: MetricNameSet
    """
    The metrics that bear on it.
    """
    failure_policy: Text
    """
    What happens when this row fails.
    """


class InvariantCheck(Document):
    """
    The outcome of one invariant.
    """

    class_: Annotated[AdversarialClass, Field(alias="class")]
    """
    The class.
    """
    invariant: Text
    """
    The invariant's id.
    """
    passed: bool
    """
    Whether it holds. Missing or unreadable output holds none.
    """
    message: str
    """
    What broke it; or, if it holds, what it says.
    """


class AdversarialResult(Document):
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
    checker: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
