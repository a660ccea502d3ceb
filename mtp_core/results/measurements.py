"""The rows of `measurements`, and what each kind of result says about its own details."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from mtp_core.base.findings import Finding
from mtp_core.base.version import without_version
from mtp_core.results.metrics import get_metric
from mtp_models.dicts.result import FindingRow, MeasurementRow, RowCaveat, ScoreGate, WorstRow

ALL = "all"
"""The scope of a measurement on all the data."""
PRODUCT = "product"
"""The system of a command that measures one product, and is not told its name."""

Details = TypeVar("Details", bound=Mapping[str, Any])


def _none(*_: object) -> Iterable[Any]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Measures(Generic[Details]):
    """How the common lists follow from the details of one kind of result. Its evaluator and `migrate` both use it."""

    rows: Callable[[Details], Iterable[MeasurementRow]]
    checks: Callable[[Details], Iterable[ScoreGate]] = _none
    """The gates that its details hold already, such as the verdict on a QA flow."""
    findings: Callable[[Details], Iterable[FindingRow]] = _none
    """Those that its details hold elsewhere than in `findings`."""
    worst_rows: Callable[[Details, ScoreGate], Iterable[WorstRow]] = _none
    meetings: Callable[[Details], Mapping[str, str | None]] | None = None
    """Each meeting, with a digest of its reference if the result records one."""
    rows_on_meetings: Callable[[Details, Sequence[str]], Iterable[MeasurementRow]] = _none
    """The rows, pooled again over only these meetings."""


def measurement(
    system: str,
    metric: str,
    value: float | None,
    *,
    scope: str = ALL,
    reason: str | None = None,
    interval: Sequence[float] | None = None,
    range: Sequence[float] | None = None,
    errors: float | None = None,
    total: float | None = None,
    higher_is_better: bool | None = None,
    caveat: RowCaveat = None,
    signature: str = "",
    data: str = "",
) -> MeasurementRow:
    """`higher_is_better` is needed only for a metric that is not in the table."""
    if higher_is_better is None:
        higher_is_better = get_metric(metric).higher_is_better
    return {
        "system": system,
        "metric": metric,
        "scope": scope,
        "value": value,
        "reason": (reason or "it was not measured") if value is None else None,
        "interval": list(interval) if interval else None,
        "range": list(range) if range else None,
        "errors": errors,
        "total": total,
        "higher_is_better": higher_is_better,
        "caveat": caveat,
        "signature": signature,
        "data": data,
    }


def pass_rate(metric: str, checks: Iterable[ScoreGate]) -> MeasurementRow:
    verdicts = {f"{check['system']} {check['metric']}".strip(): check["passed"] for check in checks}
    failed = list(verdicts.values()).count(False)
    return measurement(
        PRODUCT,
        metric,
        1 - failed / len(verdicts) if verdicts else None,
        reason="nothing was checked",
        errors=failed,
        total=len(verdicts),
        data=hashlib.sha256(ascii(list(verdicts)).encode()).hexdigest()[:16],
    )


def are_alike(first: MeasurementRow, second: MeasurementRow) -> bool:
    """Whether the two were measured in the same way and on the same data, so that their difference means something."""
    return has_same_data(first, second) and without_version(first["signature"]) == without_version(second["signature"])


def has_same_data(first: MeasurementRow, second: MeasurementRow) -> bool:
    """A run adds its audio to the data of a score."""
    shorter, longer = sorted((first["data"].split(), second["data"].split()), key=len)
    return longer[: len(shorter)] == shorter and bool(shorter) == bool(longer)


def described(finding: FindingRow) -> str:
    """With its file and line."""
    severity, rule, path, line = finding["severity"], finding["rule"], finding["path"], finding["line"]
    return str(Finding(severity=severity, rule=rule, path=path, line=line, message=finding["message"]))
