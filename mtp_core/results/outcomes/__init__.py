"""Any result's gates and metrics in one shape, for what treats all kinds alike: CI formats, comparisons and tests."""

import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.notices import Notice
from mtp_core.base.wording import counted, listing
from mtp_core.results.kinds import KINDS
from mtp_core.results.metrics import find_metric
from mtp_core.results.paths import without_outer_folders
from mtp_core.results.saved import read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.findings import ValidationResult

WORST_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class Gate:
    system: str
    name: str
    """Such as `max wer`. With `system`, it is the same in every result that has this gate."""
    passed: bool
    message: str
    limit: float | None = None
    is_ceiling: bool = False
    value: float | None = None
    """What was held to the limit, if the result records it."""
    worst_rows: Sequence[str] = ()
    """Of a failed gate: the recordings, meetings or rows to look at first."""
    quotes: Sequence[str] = ()
    """For each of those rows, what it says. They quote the meeting, so they are shown only on request."""
    is_error: bool = False
    """An error fails a result as a gate does, but is only there for as long as it fails."""

    @property
    def title(self) -> str:
        return ": ".join(filter(None, (self.system, self.name)))


@dataclass(frozen=True, kw_only=True)
class Value:
    """One metric of one system."""

    system: str
    metric: str
    value: float | None
    higher_is_better: bool
    basis: str = ""
    """Equal for two values that may be compared: the settings, and what was measured."""
    caveat: str | None = None
    """A word for a value that is no exact measurement, such as `estimate`."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    command: str
    """The command that writes such results."""
    passed: bool
    gates: Sequence[Gate]
    values: Sequence[Value] = ()
    findings: Sequence[tuple[str, Notice]] = ()
    """Each with the system that it is about, or with an empty string."""
    properties: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By system, what a test reporter should show beside its gates."""
    names: Collection[str] | None = None
    """If its findings may quote a meeting: the ids that they may show all the same."""

    @property
    def checks(self) -> list[Gate]:
        """The gates, and one failed gate for each system's errors of one rule."""
        errors: dict[tuple[str, str], list[str]] = {}
        for system, notice in self.findings:
            if notice.severity == "error":
                errors.setdefault((system, notice.rule), []).append(str(notice))
        checks = list(self.gates)
        for (system, rule), (first, *others) in errors.items():
            if others:
                first += f" (and {counted(len(others), 'other error')})"
            rows = others[:WORST_ROWS]
            checks.append(Gate(system=system, name=rule, passed=False, message=first, worst_rows=rows, is_error=True))
        if not self.passed and all(check.passed for check in checks):
            message = "the result is saved as failed, and names no gate or error"
            checks.append(Gate(system="", name="passed", passed=False, message=message, is_error=True))
        return checks

    @property
    def failures(self) -> list[Gate]:
        return [check for check in self.checks if not check.passed]

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(value.system for value in self.values))


def outcome_of(contract: str, result: Mapping[str, Any], *, quote: bool = False) -> Outcome:
    """The outcome of a result that is valid under the contract. It is made to be shared, so it only names rows."""
    read: Callable[[Mapping[str, Any]], Outcome] = pkgutil.resolve_name(f"{__name__}.{KINDS[contract].outcome}")
    # GitHub finds a file by its path in the repository.
    outcome = read(without_outer_folders(result, workspace=Path()))
    outcome = _with_quotes(outcome) if quote else _without_quotes(outcome)
    return replace(outcome, passed=not outcome.failures)


def _with_quotes(outcome: Outcome) -> Outcome:
    gates = []
    for gate in outcome.gates:
        rows = zip_longest(gate.worst_rows, gate.quotes)
        gates.append(replace(gate, worst_rows=[": ".join(filter(None, parts)) for parts in rows]))
    return replace(outcome, gates=gates)


def _without_quotes(outcome: Outcome) -> Outcome:
    """A finding has its file and line, which name the place."""
    if outcome.names is None:
        return outcome
    names = {*outcome.names, *outcome.systems}

    def shown(quoted: re.Match[str]) -> str:
        text = quoted[1]
        if text in names or text.startswith(("--", "{", "mtp ")) or find_metric(text):
            return quoted[0]
        return "`…`"

    findings = [
        (system, replace(notice, message=re.sub("`([^`]*)`", shown, notice.message)))
        for system, notice in outcome.findings
    ]
    return replace(outcome, findings=findings)


def read_outcome(source: DocumentSource | ValidationResult, purpose: str, *, quote: bool = False) -> Outcome:
    """`purpose` ends the sentence that refuses another document: "... can be compared"."""
    if isinstance(source, ValidationResult):
        return outcome_of("validation_result", {"valid": source.valid, "files": [source.to_dict()]})
    saved = read_saved(source, [kind for kind in KINDS.values() if kind.outcome], purpose)
    return outcome_of(saved.kind.contract, saved.value, quote=quote)


def side_by_side(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Outcomes of one command. Where each has one system, it is taken for the same, as files get renamed."""
    if len(commands := dict.fromkeys(outcome.command for outcome in outcomes)) > 1:
        raise UsageError(f"these are results of {listing(f'mtp {command}' for command in commands)}; give one kind")
    if any(len(outcome.systems) != 1 for outcome in outcomes):
        return list(outcomes)
    names = list(dict.fromkeys(outcome.systems[0] for outcome in outcomes))
    if len(names) > 2:
        names = [names[0], "…", names[-1]]
    return [_renamed(outcome, {outcome.systems[0]: " → ".join(names)}) for outcome in outcomes]


def _renamed(outcome: Outcome, names: Mapping[str, str]) -> Outcome:
    return replace(
        outcome,
        gates=[replace(gate, system=names.get(gate.system, gate.system)) for gate in outcome.gates],
        values=[replace(value, system=names.get(value.system, value.system)) for value in outcome.values],
        findings=[(names.get(system, system), notice) for system, notice in outcome.findings],
    )


def gate_of(row: Mapping[str, Any], worst_rows: Iterable[str | tuple[str, str]], value: float | None) -> Gate:
    """A saved `ScoreGate`. `worst_rows` is read only if it failed. A pair is a row's name and its quote."""
    is_ceiling = row["kind"] == "max"
    if row["kind"] == "baseline" and (metric := find_metric(row["metric"].partition("@")[0])):
        is_ceiling = not metric.higher_is_better
    gate = Gate(
        system=row["system"],
        name=f"{row['kind']} {row['metric']}",
        passed=row["passed"],
        message=row["message"],
        limit=row["limit"],
        is_ceiling=is_ceiling,
        value=value,
    )
    if gate.passed:
        return gate
    rows = [(row, "") if isinstance(row, str) else row for row in islice(worst_rows, WORST_ROWS)]
    return replace(gate, worst_rows=[name for name, _ in rows], quotes=[quote for _, quote in rows])


def notice_of(finding: Mapping[str, Any]) -> Notice:
    return Notice(**{member: finding[member] for member in ("severity", "rule", "path", "line", "message")})
