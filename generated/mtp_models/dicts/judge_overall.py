# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Count, NonNegative
from .judge_result import QuotedFault, Usage
from .result import FindingRow, MeasurementRows, ScoreGate

RunOutcome: TypeAlias = Literal["passed", "gate_failed", "unscored", "deadline", "provider_unusable"]
"""
`gate_failed` means that everything was scored. The last three mean that the judging is incomplete.
"""


class JudgedMetric(TypedDict):
    """
    One metric over its repeats.
    """

    status: Literal["scored", "unscored", "not_applicable"]
    """
    `not_applicable` means that a reference which the metric needs is absent.
    """
    reason: str | None
    """
    Why there is no score.
    """
    score: float | None
    """
    The mean of the repeats; null unless all are scored.
    """
    weight: NonNegative
    """
    Its weight in the overall score.
    """
    scores: list[float | None]
    """
    Each repeat's score, or null.
    """
    spread: float | None
    """
    Their standard deviation; null for one.
    """
    interval: list[float] | None
    """
    The ends of the mean's 95 % t-interval; null for one repeat.
    """
    unstable: bool | None
    """
    Whether the spread is above the limit; null for one repeat.
    """
    comment: str | None
    """
    That of the repeat nearest to the mean.
    """
    example: str | None
    """
    Likewise.
    """
    example_found: bool | None
    """
    Whether the texts really hold that example.
    """
    faults: NotRequired[list[QuotedFault] | None]
    """
    Every fault that the same repeat found; null if it gave no list.
    """


class JudgeOverall(TypedDict):
    """
    One text's scores: `overall.json`, and what `mtp judge --format json` prints.
    """

    kind: Literal["mtp.judge_overall.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    meeting: str
    """
    The meeting's name in a test set.
    """
    system: str
    """
    The system's name, or the stem of the file.
    """
    engine: str
    """
    The engine.
    """
    endpoint: str | None
    """
    The base URL, without any part of its path that could be a token; null for the provider's own.
    """
    models_used: list[str]
    """
    The models that the server named.
    """
    signature: str
    """
    The model, and digests of the prompts, weights and references. Only equal ones are compared.
    """
    overall_score: float | None
    """
    The weighted mean of the applicable metrics; null while any is unscored.
    """
    reason: str | None
    """
    Why it is null.
    """
    assessment: str | None
    """
    The model's closing words. No number depends on them.
    """
    assessment_reason: str | None
    """
    Why there are none.
    """
    metrics: dict[str, JudgedMetric]
    """
    Each metric, by name.
    """
    usage: Usage | None
    """
    The tokens of every reply that this result rests on, failed attempts included.
    """
    cost: float | None
    """
    Their price; null without prices or counts.
    """
    new_replies: NotRequired[Count]
    """
    In the result of a whole run: the replies that this run paid for.
    """
    outcome: NotRequired[RunOutcome]
    """
    In the result of a whole run: why it passed or did not.
    """
    fallbacks: NotRequired[list[str]]
    """
    The optional parts of a request that the server refused, and that were left out.
    """
    passed: bool
    """
    Whether every overall score exists and every gate passed.
    """
    gates: list[ScoreGate]
    """
    Each gate.
    """
    findings: list[FindingRow]
    """
    What the reader should know.
    """
    measurements: NotRequired[MeasurementRows]
    """
    Every number, as rows.
    """
