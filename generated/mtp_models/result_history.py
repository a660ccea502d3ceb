# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from mtp_models._base import Document, DocumentWithNulls, is_absent

from .common import Count
from .result import Ends, RowSample


class SystemVerdict(Document):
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


class HistoryPoint(DocumentWithNulls):
    """
    One metric in one result.
    """

    value: float | None
    """
    Null if the result has none.
    """
    range: Ends | None = None
    """
    Its range, if it has one.
    """
    sample: Annotated[RowSample | None, Field(exclude_if=is_absent)] = None
    """
    If it is estimated from a review.
    """
    reason: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
    is_worse: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    Whether it, or either end of its range, is worse than the last value before it. Both are exact, and can be compared.
    """


class HistoryEntry(Document):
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
    systems: Annotated[dict[str, SystemVerdict] | None, Field(exclude_if=is_absent)] = None
    """
    The verdict on each of its systems, by name.
    """


class HistorySeries(Document):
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


class ResultHistory(Document):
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
