"""The one comparison behind every gate: whether a value is within a limit. A missing value is within none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import listing, quote
from mtp_core.results.metrics import Metric

if TYPE_CHECKING:
    from mtp_models.dicts.score_result import ScoreGate

T = TypeVar("T")

# A value that equals its limit on paper must not fail because of binary fractions.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Limit:
    kind: Literal["max", "min", "baseline"]
    """Where the limit comes from."""
    value: float
    is_ceiling: bool

    def allows(self, measured: float | None) -> bool:
        if measured is None:
            return False
        if self.is_ceiling:
            return measured <= self.value + _ROUNDING
        return measured >= self.value - _ROUNDING

    def gate(self, system: str, metric_id: str, *, passed: bool, message: str) -> "ScoreGate":
        """The row that a result keeps of this limit."""
        return {
            "system": system,
            "metric": metric_id,
            "kind": self.kind,
            "limit": self.value,
            "passed": passed,
            "message": message,
        }


def at_most(value: float) -> Limit:
    return Limit("max", value, is_ceiling=True)


def at_least(value: float) -> Limit:
    return Limit("min", value, is_ceiling=False)


def no_worse_than(baseline: float, metric: Metric, tolerance: float) -> Limit:
    """The limit that an earlier value sets. `tolerance` is in the metric's unit."""
    if metric.higher_is_better:
        return Limit("baseline", baseline - tolerance, is_ceiling=False)
    return Limit("baseline", baseline + tolerance, is_ceiling=True)


def baseline_of(system: str, earlier_systems: Mapping[str, T]) -> T:
    """The system of that name in a baseline. A baseline with one system serves any name."""
    if system in earlier_systems:
        return earlier_systems[system]
    if len(earlier_systems) > 1:
        raise UsageError(f"the baseline has no system {quote(system)}, only {listing(earlier_systems)}")
    return next(iter(earlier_systems.values()))
