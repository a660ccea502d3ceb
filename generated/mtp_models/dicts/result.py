# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .common import Severity, Text

RowCaveat: TypeAlias = Literal["estimate", "upper bound", "incomplete", "early", "declared", "mock"] | None
"""
Why a value is not an exact measurement, or null.
"""


class RowSample(TypedDict):
    """
    The random sample behind an estimate.
    """

    answered: int
    """
    The items whose answers count.
    """
    total: int
    """
    The items that they stand for.
    """
    unit: Literal["clip", "row"]
    """
    What an item is.
    """


Ends: TypeAlias = list[float] | None
"""
The low end and the high end.
"""


class WorstRow(TypedDict):
    """
    One of the things behind a failed gate.
    """

    name: str
    """
    Its name and its fault. This quotes no meeting.
    """
    quote: NotRequired[str]
    """
    What it says. CI formats and comments show this only on request.
    """


class FindingRow(TypedDict):
    """
    A finding, as a row of a result.
    """

    system: NotRequired[str]
    """
    The system, if it is about one.
    """
    severity: Severity
    """
    How grave it is.
    """
    rule: Text
    """
    The stable id of the rule.
    """
    path: NotRequired[str | None]
    """
    The file; null if it is about none, or about the document that was validated.
    """
    pointer: NotRequired[str]
    """
    RFC 6901 pointer to the value, or to where a missing member belongs. Empty for the whole input.
    """
    line: int | None
    """
    Line in the file, from 1; null when it is not known.
    """
    column: NotRequired[int | None]
    """
    Column in characters, from 1; null when it is not known.
    """
    message: str
    """
    What is wrong and how to mend it. The wording may change between releases.
    """


FindingRows: TypeAlias = list[FindingRow]
"""
A row for each finding.
"""


class MeasurementRow(TypedDict):
    """
    One metric of one system, on all its data or on a part.
    """

    system: str
    """
    The system; for `qoe`, the call.
    """
    metric: str
    """
    An id from the table of metrics, or the name of a judge's rubric.
    """
    scope: str
    """
    `all`, or the tag of a part, such as `condition=babble:5`.
    """
    value: float | None
    """
    In the metric's unit; null if there is none.
    """
    reason: str | None
    """
    Why there is no value, or null.
    """
    interval: Ends
    """
    The 95 % interval, or null.
    """
    range: Ends
    """
    The lowest and the highest value that the cases which could not be decided allow, or null. If it is over 0.1 wide, `value` is null.
    """
    sample: NotRequired[RowSample]
    """
    Of an estimate from a review. It meets a limit only if its whole interval does.
    """
    suspected_share: NotRequired[float]
    """
    With a range: the share of the undecided cases that the method would guess to be wrong.
    """
    errors: float | None
    """
    How many of `total` are surely wrong, or null.
    """
    total: float | None
    """
    The words, seconds, rows or cases that it rests on, or null.
    """
    higher_is_better: bool
    """
    The metric's direction.
    """
    caveat: RowCaveat
    """
    Null for an exact measurement. Any other value passes no gate, save that an upper bound can pass a maximum.
    """
    signature: str
    """
    The method and its settings. Only like is compared with like.
    """
    data: str
    """
    Equal for two values that were measured on the same references, audio or network conditions.
    """


class ScoreGate(TypedDict):
    """
    One limit on one measurement, or one check that is met or not.
    """

    system: str
    """
    The system.
    """
    metric: str
    """
    The metric; in one condition, such as `wer@babble:5`. For a check, its name.
    """
    scope: NotRequired[str]
    """
    The scope of the measurement.
    """
    tag: NotRequired[str]
    """
    The same, for a gate on one condition.
    """
    kind: Literal["max", "min", "baseline", "check"]
    """
    Where the limit comes from. A `check` is a rule of the command itself.
    """
    limit: float | None
    """
    The worst value that passes, or null if there is none.
    """
    value: NotRequired[float | None]
    """
    What was held to the limit, or null.
    """
    range: NotRequired[Ends]
    """
    Of a measurement that has one: the range that was held to the limit.
    """
    is_sampled: NotRequired[bool]
    """
    Whether `range` is the interval of an estimate.
    """
    best_end_limit: NotRequired[float]
    """
    If the baseline has a range: the limit of the best end. `limit` is that of the worst end.
    """
    undecided: NotRequired[bool]
    """
    Whether it fails only because its range reaches past the limit.
    """
    higher_is_better: NotRequired[bool]
    """
    Whether the limit is a minimum.
    """
    on_shared_meetings: NotRequired[bool]
    """
    Whether the value and the limit are of only the meetings that the baseline has too.
    """
    reason: NotRequired[str | None]
    """
    Why it fails whatever the limit, or null. For a check, what was found.
    """
    passed: bool
    """
    The verdict.
    """
    message: str
    """
    The verdict in words, made from the other members.
    """
    worst_rows: NotRequired[list[WorstRow]]
    """
    Of a failed gate: the recordings, meetings or rows to look at first.
    """


MeasurementRows: TypeAlias = list[MeasurementRow]
"""
A row for each system, metric and scope.
"""


GateRows: TypeAlias = list[ScoreGate]
"""
A row for each gate.
"""


class Result(TypedDict):
    """
    The members that every command that measures writes, beside the details of its own kind.
    """

    passed: bool
    """
    Whether every gate passes and no finding is an error.
    """
    measurements: MeasurementRows
    """
    Every number.
    """
    gates: GateRows
    """
    Every limit and check, with its verdict.
    """
    findings: FindingRows
    """
    Errors and warnings.
    """
