"""Ranges: what is known of a rate when its method cannot decide some of the cases."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mtp_models.dicts.notes_result import ScoreRange
from mtp_models.dicts.result import MeasurementRow

WIDEST = 0.1
"""A rate whose range is wider has no value."""

_DIGITS = 6


class Verdicts(NamedTuple):
    """The cases of a rate. An unclear case counts for neither side."""

    errors: float
    """The cases that are surely wrong."""
    total: float
    unclear: float = 0
    suspected: float = 0
    """The unclear cases that the method would guess to be wrong."""

    def rate(self, *, higher_is_better: bool) -> float | None:
        """Of the cases that were decided, if those leave a narrow range."""
        span = self.range(higher_is_better=higher_is_better)
        if not self.total or (span and is_wide(ends_of_span(span))):
            return None
        return _as_rate(self.errors, self.total - self.unclear, higher_is_better)

    def range(self, *, higher_is_better: bool, cases_in_a_row: int = 1) -> ScoreRange | None:
        if not self.unclear:
            return None
        ends = (_as_rate(errors, self.total, higher_is_better) for errors in (self.errors, self.errors + self.unclear))
        low, high = sorted(ends)
        return {
            "low": low,
            "high": high,
            "unclear_rows": round(self.unclear / cases_in_a_row),
            "suspected_rows": round(self.suspected / cases_in_a_row),
        }


def pooled_verdicts(parts: Iterable[Verdicts]) -> Verdicts:
    return Verdicts(*map(sum, zip(Verdicts(0, 0), *parts, strict=True)))


def with_range(row: MeasurementRow, span: ScoreRange | None) -> MeasurementRow:
    if span is None:
        return row
    ends = ends_of_span(span)
    ranged = row | {"range": ends}
    if row["value"] is None:
        ranged["reason"] = why_no_value(ends)
    if "suspected_rows" in span and span["unclear_rows"]:
        ranged["suspected_share"] = round(span["suspected_rows"] / span["unclear_rows"], _DIGITS)
    return ranged


def ends_of(row: MeasurementRow) -> Sequence[float] | None:
    """The lowest and the highest that it can be. None if it was not measured."""
    if row["range"] or row["value"] is None:
        return row["range"]
    return row["value"], row["value"]


def ends_of_span(span: ScoreRange) -> list[float]:
    return [span["low"], span["high"]]


def best_first(ends: Sequence[float], *, higher_is_better: bool) -> list[float]:
    return sorted(ends, reverse=higher_is_better)


def is_wide(ends: Sequence[float]) -> bool:
    return round(ends[1] - ends[0], _DIGITS - 1) > WIDEST


def why_no_value(ends: Sequence[float]) -> str:
    return f"the checker cannot tell for too many rows, so it is anywhere from {range_text(ends)}"


def range_text(ends: Sequence[float]) -> str:
    """Such as `2 % to 71 %`. Ends that are close get a decimal."""
    digits = 0 if ends[1] - ends[0] >= 0.02 else 1
    return " to ".join(f"{100 * end:.{digits}f} %" for end in ends)


def _as_rate(errors: float, total: float, higher_is_better: bool) -> float:
    return round((total - errors if higher_is_better else errors) / total, _DIGITS)
