"""Metrics as they are reported: a number, or null with its reason."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np
import polars as pl

from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.version import __version__
from mtp_core.validation.contracts import kind_of


@dataclass
class Block:
    metrics: dict[str, float | None] = field(default_factory=dict)
    counts: dict[str, float] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)

    def set(self, name: str, value: float | None, otherwise: str) -> None:
        self.metrics[name] = None if value is None else round(value, 9)
        if value is None:
            self.missing[name] = otherwise

    def share(self, name: str, count: float, total: float, otherwise: str) -> None:
        self.set(name, count / total if total else None, otherwise)

    def mean(
        self, name: str, values: pl.Series, otherwise: str, percentiles: Sequence[int] = (), unit: int = 1
    ) -> None:
        """The mean, and `p95_NAME` and its like, interpolated between neighbours. Each is divided by `unit`."""
        known = values.drop_nulls().to_numpy()
        # polars sums floats in an order that varies between runs; numpy does not.
        self.share(name, float(known.sum(dtype=float)) / unit, len(known), otherwise)
        in_order = np.sort(known)
        for percent in percentiles:
            below, part = divmod((len(known) - 1) * percent, 100)
            value = (
                float(np.interp(part, [0, 100], np.resize(in_order[below : below + 2], 2))) / unit
                if len(known)
                else None
            )
            self.set(f"p{percent}_{name}", value, otherwise)

    def to_dict(self) -> JsonObject:
        return asdict(self)

    def to_measurement(self, measure: str, findings: Iterable[Notice], threshold: float | None = None) -> JsonObject:
        head = {"kind": kind_of("measurement"), "mtp_version": __version__, "measure": measure, "threshold": threshold}
        return head | self.to_dict() | {"findings": [finding.to_dict() for finding in findings]}
