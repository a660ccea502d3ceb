"""The limit on a document's findings, which keeps a small upload from costing much."""

import sys
from collections.abc import Iterable

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.validation.contracts import Contract
from mtp_core.validation.results import TOO_MANY_FINDINGS, Fault

MAX_FINDINGS = 1000

# A pointer repeats the keys above its value, so one long key could otherwise be sent back a thousand times.
_POINTER_CHARACTERS_PER_FINDING = 1000


def as_limit(max_findings: int | None) -> int:
    if max_findings is None:
        return sys.maxsize
    if max_findings < 1:
        raise UsageError(f"{option('max_findings')} must be at least 1, not {max_findings}")
    return max_findings


def until_limit(faults: Iterable[Fault], contract: Contract, limit: int) -> list[Fault]:
    """Up to one more of each severity than can be shown. Only errors end the search, so the verdict is exact."""
    kept = []
    counts = {"error": 0, "warning": 0}
    for fault in faults:
        severity = contract.severity(fault.rule)
        if counts[severity] <= limit:
            counts[severity] += 1
            kept.append(fault)
        if counts["error"] > limit:
            break
    return kept


def shown(faults: list[Fault], contract: Contract, limit: int) -> list[Fault]:
    """The faults that fit, in their order. Errors get the room first."""
    by_severity = sorted(range(len(faults)), key=lambda index: contract.severity(faults[index].rule) != "error")
    room = limit * _POINTER_CHARACTERS_PER_FINDING
    chosen = []
    for index in by_severity[:limit]:
        chosen.append(index)
        room -= sum(len(str(step)) for step in faults[index].path)
        if room < 0:
            break
    return [faults[index] for index in sorted(chosen)]


def closing_finding(findings: list[Finding]) -> Finding:
    """The last finding of a list that was cut. It is an error only if the document has one."""
    has_errors = any(finding.severity == "error" for finding in findings)
    message = f"there are more findings than these {len(findings):,}; mend these, or raise {option('max_findings')}"
    last = findings[-1]
    return Finding(
        severity="error" if has_errors else "warning",
        rule=TOO_MANY_FINDINGS,
        line=last.line,
        column=last.column,
        message=message,
    )
