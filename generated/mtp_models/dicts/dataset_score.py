# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Sha256
from .dataset_list import DatasetTerms
from .notes_result import ScoreRange
from .result import FindingRows, GateRows, MeasurementRows


class ScenarioScore(TypedDict):
    """
    One scenario.
    """

    id: str
    """
    Its id.
    """
    has_output: bool
    """
    Whether the system gave one.
    """
    metrics: dict[str, float | None]
    """
    Its values.
    """


class DatasetMetric(TypedDict):
    """
    One metric, pooled over the scenarios.
    """

    value: float | None
    """
    Its value.
    """
    range: NotRequired[ScoreRange]
    """
    If the checker cannot tell for some claims: how far they could move it.
    """
    total: float | None
    """
    What it is a share of: quotes, claims, topics, tasks, scenarios, words or seconds.
    """
    basis: str | None
    """
    What it was measured against.
    """
    reason: str | None
    """
    Why it is null.
    """
    higher_is_better: bool
    """
    Its direction.
    """
    baseline: float | None
    """
    For WER, DER and attribution: the baseline's value.
    """
    improvement: float | None
    """
    How much better than the baseline it is.
    """


class DatasetScore(TypedDict):
    """
    The score JSON of `mtp dataset score`.
    """

    kind: Literal["mtp.dataset_score.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    terms: DatasetTerms
    """
    The data set.
    """
    source_revision: str
    """
    From the lock.
    """
    run_sha256: Sha256
    """
    Of the outputs, the transcripts that they name, and their scores.
    """
    provider_mode: str | None
    """
    What made the outputs.
    """
    judge_model: str | None
    """
    The judge, if there was one.
    """
    metrics: dict[str, DatasetMetric]
    """
    Each metric of the contract.
    """
    scenarios: list[ScenarioScore]
    """
    Each scenario.
    """
    failures: list[str]
    """
    The worst scenarios, to be reviewed.
    """
    successes: list[str]
    """
    The best scenarios, to be reviewed.
    """
    reviewer: str | None
    """
    Who reviewed them.
    """
    publishable: bool
    """
    Whether there is no reason against it.
    """
    not_publishable_reasons: list[str]
    """
    Each reason.
    """
    passed: NotRequired[bool]
    """
    Whether every gate passes and no finding is an error.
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
