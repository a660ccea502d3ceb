"""A recomputed value, and when a declared one agrees with it."""

from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.version import signature_of
from mtp_core.base.wording import listing, quote
from mtp_core.validation.findings import Fault

RATIO_TOLERANCE = 0.005
RELATIVE_TOLERANCE = 0.01
REGRESSION_TOLERANCE = 0.01
LOWER_IS_BETTER = frozenset(
    "wer cer der jer cpwer cp_wer wder unsupported_claim_rate latency_ms ttfa_ms final_transcript_latency_ms "
    "first_note_latency_ms failure_rate dropout_rate retry_count".split()
)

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


@dataclass
class Recomputed:
    values: dict[JsonPath, Value] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    rows: dict[str, list[JsonObject]] = field(default_factory=dict)
    """By section, the whole rows that the evidence gives."""
    results: dict[str, JsonObject] = field(default_factory=dict)
    """The results that rows can cite: that of `notes`, and each route's comparison by the route's id."""


def measured(name: str, number: float | None, signature: str, files: tuple[str, ...], reason: str | None) -> Value:
    is_ratio = not name.endswith(("_ms", "_count"))
    if number is None:
        return Value(reason=reason, is_ratio=is_ratio)
    return Value(value=round(number, _DIGITS), signature=signature, files=files, is_ratio=is_ratio)


def signed(method: str, **settings: object) -> str:
    return signature_of(method, *(f"{key}:{value}" for key, value in settings.items()))


def is_regression(name: str, now: Value, before: Value, tolerance: float) -> bool:
    loss: float = now.value - before.value if name in LOWER_IS_BETTER else before.value - now.value
    return bool(loss > tolerance * (1 if now.is_ratio else before.value) + _ROUNDING)


def mismatch(declared: Any, found: Value) -> str | None:
    if found.value is None:
        return (
            f"is declared as {quote(declared)}, but cannot be recomputed: {found.reason}" if found.is_strict else None
        )
    if type(found.value) is float and type(declared) in (int, float):
        allowed = RATIO_TOLERANCE if found.is_ratio else RELATIVE_TOLERANCE * abs(found.value)
        agrees = abs(declared - found.value) <= allowed + _ROUNDING
    else:
        agrees = declared == found.value and isinstance(declared, bool) == isinstance(found.value, bool)
    if agrees:
        return None
    why = f" ({found.reason})" if found.reason else ""
    source = f"from {listing(found.files)}" if found.files else "from the evidence"
    return f"is declared as {quote(declared)}, but is {quote(found.value)} when recomputed {source}{why}"


def computed_metrics(values: dict[JsonPath, Value], row: JsonPath) -> JsonObject:
    """A baseline row's member of that name."""
    table: JsonObject = {}
    for path, value in values.items():
        if path[:3] == (*row, "computed_metrics"):
            own = table.setdefault(str(path[3]), {})
            own[path[4]] = value.value
            own |= {"reason": own.get("reason") or value.reason} if value.value is None else {}
    return table
