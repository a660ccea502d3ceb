# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document

from .common import Count
from .result import FindingRow, GateRows, MeasurementRows

MeasureName = TypeAliasType("MeasureName", Literal["av", "latency", "voice"])
"""
The subcommands of `mtp measure`.
"""


class DetPoint(Document):
    """
    One point of the DET curve.
    """

    threshold: float | None
    """
    The lowest score that is accepted; null to accept none.
    """
    false_accept_rate: int | float
    """
    Of impostors.
    """
    false_reject_rate: int | float
    """
    Of genuine trials.
    """


class UnpairedEvent(Document):
    """
    An event that a metric could not use.
    """

    line: Count
    """
    Its line.
    """
    event: str
    """
    The event.
    """
    lacks: str
    """
    The event that it has no pair with.
    """


class MetricBasis(Document):
    """
    What a number rests on.
    """

    total: int | float
    """
    The denominator.
    """
    total_unit: str
    """
    What it counts.
    """
    interval: Annotated[list[int | float] | None, Field(min_length=2)]
    """
    The 95 % confidence interval, or null.
    """
    interval_note: str
    """
    How the interval was made, or why there is none.
    """


InputsAdditionalProperty = TypeAliasType("InputsAdditionalProperty", Annotated[list[str], Field(min_length=1)])


class MeasureRecipe(Document):
    """
    What was measured.
    """

    inputs: dict[str, InputsAdditionalProperty]
    """
    The paths of `events`, `trials`, or `truth` and `predictions`.
    """
    encoding: str | None = None
    """
    The encoding of files that are not Unicode, if it was given.
    """
    columns: dict[str, str]
    """
    The headings that `--column` gave.
    """


class Measurement(Document):
    """
    What `mtp measure --format json` prints.
    """

    kind: Literal["mtp.measurement.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    measure: MeasureName
    """
    What was measured.
    """
    reference_digest: str | None = None
    """
    For `av`: a digest of the truth's rows.
    """
    threshold: float | None
    """
    The lowest score that counted as yes.
    """
    metrics: dict[str, float | None]
    """
    Each metric, by the manifest's name where it has one.
    """
    counts: dict[str, int | float]
    """
    What the metrics rest on.
    """
    missing: dict[str, str]
    """
    Why each null metric is null.
    """
    det_curve: list[DetPoint] | None = None
    """
    Voice: the error rates at up to 1,000 thresholds.
    """
    unpaired: list[UnpairedEvent] | None = None
    """
    Latency: each event that has no partner.
    """
    lenient: bool | None = None
    """
    Latency: true if each end was paired with the latest start, and missing replies were left out.
    """
    findings: list[FindingRow]
    """
    What the reader should know.
    """
    bases: dict[str, MetricBasis] | None = None
    """
    For each metric that has a value: its denominator and its interval.
    """
    recipe: MeasureRecipe | None = None
    """
    From the command: the files and settings, for `mtp init --from`.
    """
    passed: bool | None = None
    """
    Whether every gate passes and no finding is an error.
    """
    measurements: MeasurementRows | None = None
    """
    Every number, as rows.
    """
    gates: GateRows | None = None
    """
    Every limit and check, with its verdict.
    """
