# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Count
from .result import FindingRow, GateRows, MeasurementRows

MeasureName: TypeAlias = Literal["av", "latency", "voice"]
"""
The subcommands of `mtp measure`.
"""


class DetPoint(TypedDict):
    """
    One point of the DET curve.
    """

    threshold: float | None
    """
    The lowest score that is accepted; null to accept none.
    """
    false_accept_rate: float
    """
    Of impostors.
    """
    false_reject_rate: float
    """
    Of genuine trials.
    """


class UnpairedEvent(TypedDict):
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


class MetricBasis(TypedDict):
    """
    What a number rests on.
    """

    total: float
    """
    The denominator.
    """
    total_unit: str
    """
    What it counts.
    """
    interval: list[float] | None
    """
    The 95 % confidence interval, or null.
    """
    interval_note: str
    """
    How the interval was made, or why there is none.
    """


class MeasureRecipe(TypedDict):
    """
    What was measured.
    """

    inputs: dict[str, list[str]]
    """
    The paths of `events`, `trials`, or `truth` and `predictions`.
    """
    from_result: NotRequired[dict[str, str]]
    """
    Each input's path from the folder in which the result was saved, if the paths as given do not start there.
    """
    encoding: NotRequired[str]
    """
    The encoding of files that are not Unicode, if it was given.
    """
    columns: dict[str, str]
    """
    The headings that `--column` gave.
    """


class Measurement(TypedDict):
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
    reference_digest: NotRequired[str]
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
    counts: dict[str, float]
    """
    What the metrics rest on.
    """
    missing: dict[str, str]
    """
    Why each null metric is null.
    """
    det_curve: NotRequired[list[DetPoint]]
    """
    Voice: the error rates at up to 1,000 thresholds.
    """
    unpaired: NotRequired[list[UnpairedEvent]]
    """
    Latency: each event that has no partner.
    """
    lenient: NotRequired[bool]
    """
    Latency: true if each end was paired with the latest start, and missing replies were left out.
    """
    findings: list[FindingRow]
    """
    What the reader should know.
    """
    bases: NotRequired[dict[str, MetricBasis]]
    """
    For each metric that has a value: its denominator and its interval.
    """
    recipe: NotRequired[MeasureRecipe]
    """
    From the command: the files and settings, for `mtp init --from`.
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
