# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import Count
from .judge_overall import RunOutcome
from .judge_result import Usage
from .result import FindingRow, MeasurementRows, ScoreGate
from .score_result import Difference, SharedMeetings, SystemNames


class JudgedCase(Document):
    """
    One system in one meeting.
    """

    meeting: str
    """
    The meeting.
    """
    system: str
    """
    The system.
    """
    overall_score: float | None
    """
    Its overall score.
    """
    reason: str | None
    """
    Why that is null.
    """
    signature: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    As the whole set's, for this meeting alone.
    """
    scores: Annotated[dict[str, list[float | None]] | None, Field(exclude_if=is_absent)] = None
    """
    For each metric that applies, each repeat's score, or null.
    """
    folder: str
    """
    Where its results are, inside the output folder.
    """


class MeanMetric(DocumentWithNulls):
    """
    One metric over the meetings to which it applies.
    """

    status: Literal["scored", "unscored", "not_applicable"]
    """
    `not_applicable` means that a reference which the metric needs is absent.
    """
    score: float | None
    """
    The mean.
    """
    meetings: Count
    """
    How many those are.
    """
    unstable: bool
    """
    Whether it was flagged in any.
    """
    interval: list[int | float] | None = None
    """
    The ends of the 95 % bootstrap interval over meetings; null for one.
    """
    against_first: Difference | None = None
    """
    The comparison with the first system.
    """


class JudgedSystem(Document):
    """
    One system over all meetings.
    """

    name: str
    """
    Its name.
    """
    overall_score: float | None
    """
    The mean of its meetings' overall scores; null unless it has one in every meeting.
    """
    reason: str | None
    """
    Why it is null.
    """
    interval: list[int | float] | None
    """
    The ends of the 95 % bootstrap interval over meetings; null for one.
    """
    against_first: Difference | None
    """
    The comparison with the first system.
    """
    metrics: dict[str, MeanMetric]
    """
    Each metric, by name.
    """


class JudgeComparison(Document):
    """
    A test set's systems side by side: its `overall.json`.
    """

    kind: Literal["mtp.judge_comparison.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    signature: str
    """
    The model, and digests of the prompts, weights and references. Only equal ones are compared.
    """
    weights: Annotated[dict[str, int | float] | None, Field(exclude_if=is_absent)] = None
    """
    Each metric's weight in the overall score.
    """
    models_used: list[str]
    """
    The models that the server named.
    """
    systems: list[JudgedSystem]
    """
    Each system. The others are compared with the first.
    """
    cases: list[JudgedCase]
    """
    Each system in each meeting.
    """
    usage: Usage | None
    """
    The tokens of every reply that this result rests on, failed attempts included.
    """
    cost: float | None
    """
    Their price; null without prices or counts.
    """
    new_replies: Count
    """
    In the result of a whole run: the replies that this run paid for.
    """
    outcome: Annotated[RunOutcome | None, Field(exclude_if=is_absent)] = None
    """
    Why the run passed or did not.
    """
    fallbacks: Annotated[list[str] | None, Field(exclude_if=is_absent)] = None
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
    gate_systems: Annotated[SystemNames | None, Field(exclude_if=is_absent)] = None
    """
    The only systems that are gated, if some were chosen.
    """
    shared_meetings: Annotated[SharedMeetings | None, Field(exclude_if=is_absent)] = None
    """
    Present if the baseline has other meetings.
    """
    findings: list[FindingRow]
    """
    What the reader should know.
    """
    measurements: Annotated[MeasurementRows | None, Field(exclude_if=is_absent)] = None
    """
    Every number, as rows.
    """
