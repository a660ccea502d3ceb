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
    if not counts:
        return Counts(errors=0, total=0)
    if len(counts) == 1:
        return counts[0]
    return Counts(
        errors=_total([recording.errors for recording in counts]),
        total=_total([recording.total for recording in counts]),
        parts={kind: _total([recording.parts[kind] for recording in counts]) for kind in counts[0].parts},
        is_upper_bound=any(recording.is_upper_bound for recording in counts),
    )


def _total(values: list[float]) -> float:
    """Integers stay integers. Floats are summed exactly, so that their order does not matter."""
    if all(isinstance(value, int) for value in values):
        return sum(values)
    return math.fsum(values)
