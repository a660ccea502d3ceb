"""What every metric returns."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Counts:
    errors: float
    total: float
    parts: dict[str, float] = field(default_factory=dict)
    """The errors by kind."""
    mapping: list[tuple[str | None, str | None]] | None = None
    """The reference speakers that were paired, each with its hypothesis speaker. None is the unlabelled one."""
    is_upper_bound: bool = False


def pooled(counts: Iterable[Counts]) -> Counts:
    """Speakers are paired within a recording, so a pool of several has no mapping."""
    counts = list(counts)
    if len(counts) == 1:
        return counts[0]
    return Counts(
        errors=_total([own.errors for own in counts]),
        total=_total([own.total for own in counts]),
        parts={kind: _total([own.parts[kind] for own in counts]) for kind in (counts[0].parts if counts else ())},
        is_upper_bound=any(own.is_upper_bound for own in counts),
    )


def _total(values: list[float]) -> float:
    return sum(values) if all(isinstance(value, int) for value in values) else math.fsum(values)
