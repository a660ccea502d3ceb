# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Count
from .result import Ends, RowSample


class SystemVerdict(TypedDict):
    """
    One system in one result.
    """

    passed: bool
    """
    Whether it passes its gates.
    """
    gates: Count
    """
    How many gates and errors are about it, or about the whole result.
    """


class HistoryPoint(TypedDict):
    """
    One metric in one result.
    """

    value: float | None
    """
    Null if the result has none.
    """
    range: NotRequired[Ends]
    """
    Its range, if it has one.
    """
    sample: NotRequired[RowSample]
    """
    If it is estimated from a review.
    """
    reason: NotRequired[str]
    """
    Why it has a range and no value.
    """
    caveat: str | None
    """
    Such as `estimate` or `declared`, for a value that is no exact measurement.
    """
    is_break: bool
    """
    Whether it rests on other settings or meetings than the last value before it.
    """
    is_worse: NotRequired[bool]
    """
    Whether it, or either end of its range, is worse than the last value before it. Both are exact, and can be compared.
    """


class HistoryEntry(TypedDict):
    """
    One result.
    """

    label: str
    """
    Its name.
    """
    passed: bool
    """
    Whether it passes.
    """
    gates: Count
    """
    How many gates it has. An error counts as a failed gate.
    """
    systems: NotRequired[dict[str, SystemVerdict]]
    """
    The verdict on each of its systems, by name.
    """


class HistorySeries(TypedDict):
    """
    One metric of one system.
    """

    system: str
    """
    The system; empty where a result has none.
    """
    metric: str
    """
    The metric.
    """
    higher_is_better: bool
    """
    Which way is better.
    """
    points: list[HistoryPoint]
    """
    One for each result.
    """


class ResultHistory(TypedDict):
    """
    What `mtp history --format json` prints.
    """

    kind: Literal["mtp.result_history.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    command: str
    """
    The command that wrote the results.
    """
    results: list[HistoryEntry]
    """
    Each result, in the order given.
    """
    series: list[HistorySeries]
    """
    Each metric that has a value in some result.
    """
