"""A recomputed value, and when a declared one agrees with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.version import signature_of
from mtp_core.base.wording import listing, quote
from mtp_core.results.gates import no_worse_than
from mtp_core.results.metrics import get_metric
from mtp_core.validation.findings import Fault

RATIO_TOLERANCE = 0.005
RELATIVE_TOLERANCE = 0.01
REGRESSION_TOLERANCE = 0.01

_DIGITS = 6
_ROUNDING = 1e-9


@dataclass(frozen=True, kw_only=True)
class Value:
    """What the evidence gives for one place in the manifest. Where `value` is None, `reason` says why."""

    value: Any = None
    signature: str | None = None
    files: tuple[str, ...] = ()
    reason: str | None = None
    is_ratio: bool = True
    is_strict: bool = False
    """Whether the manifest may not declare it unless the evidence gives it."""


Values = dict[str, Value]
"""By the name of a metric."""


@dataclass
class Recomputed:
    values: dict[JsonPath, Value] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    rows: dict[str, Sequence[Mapping[str, Any]]] = field(default_factory=dict)
    """By section, the whole rows that the evidence gives."""
    results: dict[str, JsonObject] = field(default_factory=dict)
    """The results that rows can cite: that of `notes`, and each route's comparison by the route's id."""


def measured(name: str, number: float | None, signature: str, files: tuple[str, ...], reason: str | None) -> Value:
    is_ratio = get_metric(name).unit == "ratio"
    if number is None:
        return Value(reason=reason, is_ratio=is_ratio)
    return Value(value=round(number, _DIGITS), signature=signature, files=files, is_ratio=is_ratio)


def signature(method: str, **settings: object) -> str:
    return signature_of(method, *(f"{key}:{value}" for key, value in settings.items()))


def is_regression(name: str, current: float, earlier: float, tolerance: float) -> bool:
    """`tolerance` is a difference for a ratio, and a share of the earlier value for any other quantity."""
    metric = get_metric(name)
    if metric.unit != "ratio":
        tolerance *= earlier
    return not no_worse_than(earlier, metric, tolerance).allows(current)


def mismatch(declared: Any, found: Value) -> str | None:
    """Why the declared value is not the recomputed one, if it is not."""
    if found.value is None:
        if found.is_strict:
            return f"is declared as {quote(declared)}, but cannot be recomputed: {found.reason}"
        return None
    if _agrees(declared, found):
        return None
    source = "the evidence"
    if found.files:
        source = listing(found.files)
    message = f"is declared as {quote(declared)}, but is {quote(found.value)} when recomputed from {source}"
    if found.reason:
        message += f" ({found.reason})"
    return message


def _agrees(declared: Any, found: Value) -> bool:
    if type(found.value) is float and type(declared) in (int, float):
        allowed = RATIO_TOLERANCE if found.is_ratio else RELATIVE_TOLERANCE * abs(found.value)
        return bool(abs(declared - found.value) <= allowed + _ROUNDING)
    # In Python, True equals 1.
    return declared == found.value and isinstance(declared, bool) == isinstance(found.value, bool)


def computed_metrics(values: dict[JsonPath, Value], row: JsonPath) -> JsonObject:
    """A baseline row's member of that name."""
    table: JsonObject = {}
    for path, value in values.items():
        if path[:3] == (*row, "computed_metrics"):
            name, side = path[3:]
            metric = table.setdefault(str(name), {})
            metric[side] = value.value
            if value.value is None and not metric.get("reason"):
                metric["reason"] = value.reason
    return table
