# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, is_absent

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
    interval: list[int | float] | None
    """
    The 95 % confidence interval, or null.
    """
    interval_note: str
    """
    How the interval was made, or why there is none.
    """


class MeasureRecipe(Document):
    """
    What was measured.
    """

    inputs: dict[str, list[str]]
    """
    The paths of `events`, `trials`, or `truth` and `predictions`.
    """
    from_result: Annotated[dict[str, str] | None, Field(exclude_if=is_absent)] = None
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """
    encoding: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
    reference_digest: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
    det_curve: Annotated[list[DetPoint] | None, Field(exclude_if=is_absent)] = None
    """
    Voice: the error rates at up to 1,000 thresholds.
    """
    unpaired: Annotated[list[UnpairedEvent] | None, Field(exclude_if=is_absent)] = None
    """
    Latency: each event that has no partner.
    """
    lenient: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Latency: true if each end was paired with the latest start, and missing replies were left out.
    """
    findings: list[FindingRow]
    """
    What the reader should know.
    """
    bases: Annotated[dict[str, MetricBasis] | None, Field(exclude_if=is_absent)] = None
    """
    For each metric that has a value: its denominator and its interval.
    """
    recipe: Annotated[MeasureRecipe | None, Field(exclude_if=is_absent)] = None
    """
    From the command: the files and settings, for `mtp init --from`.
    """
    passed: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether every gate passes and no finding is an error.
    """
    measurements: Annotated[MeasurementRows | None, Field(exclude_if=is_absent)] = None
    """
    Every number, as rows.
    """
    gates: Annotated[GateRows | None, Field(exclude_if=is_absent)] = None
    """
    Every limit and check, with its verdict.
    """
