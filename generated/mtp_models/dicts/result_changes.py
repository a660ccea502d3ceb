# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired

from typing_extensions import TypedDict

from .common import Count
from .result import Ends, RowSample


class ChangedGate(TypedDict):
    """
    One gate in both results. An error counts as a failed gate.
    """

    system: str
    """
    The system; empty where a result has none.
    """
    name: str
    """
    Such as `max wer`; for an error, its rule.
    """
    old_message: str | None
    """
    Null if the old result lacks the gate.
    """
    new_message: str | None
    """
    Null if the new result lacks it.
    """
    old_limit: float | None
    """
    Null if there is none.
    """
    new_limit: float | None
    """
    Likewise.
    """
    worst_rows: list[str]
    """
    If it fails now: the rows to look at first.
    """


class ChangedMetric(TypedDict):
    """
    One metric in both results.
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
    old: float | None
    """
    The old value, or null.
    """
    new: float | None
    """
    The new value, or null.
    """
    sample: NotRequired[RowSample]
    """
    If the later value is estimated from a review.
    """
    old_range: NotRequired[Ends]
    """
    The old range, if there is one.
    """
    new_range: NotRequired[Ends]
    """
    The new range, if there is one.
    """
    is_worse: NotRequired[bool]
    """
    With a range, if the two can be compared: whether either end is worse.
    """
    caveat: str | None
    """
    Such as `estimate` or `declared`, for a value that is no exact measurement.
    """
    difference: float | None
    """
    The new value less the old; null if they cannot be compared.
    """
    reason: str | None
    """
    Why the difference is null.
    """


class ResultChanges(TypedDict):
    """
    What `mtp compare --format json` prints.
    """

    kind: Literal["mtp.result_changes.v1"]
    """
    Names this format.
    """
    mtp_version: str
    """
    The version of mtp that wrote it.
    """
    command: str
    """
    The command that wrote the results. For `run` it is `score`.
    """
    passed: bool
    """
    Whether the new result passes.
    """
    passed_before: bool
    """
    Whether the old one did.
    """
    gates: Count
    """
    How many gates the new result has.
    """
    resumed: NotRequired[list[str]]
    """
    If the new result is of a resumed run: for each system, how many transcripts it kept.
    """
    newly_failing: list[ChangedGate]
    """
    Gates that fail, and passed or were absent before.
    """
    fixed: list[ChangedGate]
    """
    Gates that failed and now meet their old limit, and errors that are gone.
    """
    loosened: list[ChangedGate]
    """
    Gates that failed, and now pass a looser limit without being shown to meet the old one.
    """
    still_failing: list[ChangedGate]
    """
    Gates that fail in both.
    """
    no_longer_checked: list[ChangedGate]
    """
    Gates that only the old result has.
    """
    metrics: list[ChangedMetric]
    """
    Each metric of either result.
    """
