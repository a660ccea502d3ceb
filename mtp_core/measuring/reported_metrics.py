"""Metrics as they are reported: a number, or null with its reason."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from mtp_core.base.findings import Finding
from mtp_core.base.version import __version__
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.intervals import share_basis
from mtp_models.dicts.measurement import Measurement, MeasureName, MetricBasis


@dataclass
class MetricBlock:
    """The `metrics`, `counts` and `missing` of a result. Each setter's `reason` is kept if there is no value."""

    metrics: dict[str, float | None] = field(default_factory=dict)
    counts: dict[str, float] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    bases: dict[str, MetricBasis] = field(default_factory=dict)

    def set(self, name: str, value: float | None, reason: str) -> None:
        if value is None or not math.isfinite(value):
            self.set_missing(name, reason)
        else:
            self.metrics[name] = round(value, 9)

    def set_missing(self, name: str, reason: str) -> None:
        self.metrics[name] = None
        self.missing[name] = reason

    def set_ratio(self, name: str, count: float, total: float, reason: str) -> None:
        self.set(name, ratio(count, total), reason)

    def set_share(self, name: str, hits: int, total: int, unit: str, reason: str) -> None:
        """A ratio of cases, such as trials or frames, with its basis."""
        self.set_ratio(name, hits, total, reason)
        if total:
            self.bases[name] = share_basis(hits, total, unit)

    def set_mean(
        self, name: str, values: pl.Series, reason: str, percentiles: Sequence[int] = (), divisor: int = 1
    ) -> None:
        """Set the mean, and percentiles such as `p95_NAME`. `divisor` converts the values to the metric's unit."""
        known = values.drop_nulls().to_numpy()
        # polars sums floats in an order that varies between runs; numpy does not.
        self.set_ratio(name, float(known.sum(dtype=float)) / divisor, len(known), reason)
        in_order = np.sort(known)
        for percent in percentiles:
            if len(known):
                self.set(f"p{percent}_{name}", percentile(in_order, percent) / divisor, reason)
            else:
                self.set_missing(f"p{percent}_{name}", reason)

    def to_measurement(
        self, measure: MeasureName, findings: Iterable[Finding], threshold: float | None = None
    ) -> Measurement:
        return {
            "kind": "mtp.measurement.v1",
            "mtp_version": __version__,
            "measure": measure,
            "threshold": threshold,
            "metrics": self.metrics,
            "counts": self.counts,
            "missing": self.missing,
            "bases": {name: basis for name, basis in self.bases.items() if self.metrics[name] is not None},
            "findings": [finding.to_dict() for finding in findings],
        }


def ratio(count: float, total: float) -> float | None:
    """None if there is nothing to divide by."""
    if not total:
        return None
    return count / total


def percentile(in_order: Array, percent: int) -> float:
    """Interpolate linearly between the two nearest values."""
    below, hundredths = divmod((len(in_order) - 1) * percent, 100)
    above = min(below + 1, len(in_order) - 1)
    return float(np.interp(hundredths, [0, 100], [in_order[below], in_order[above]]))
