"""A result as CI reports it: its gates and errors as one list of checks, with no quote and no outer folder."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import counted, listing
from mtp_core.results.gates import WORST_ROWS, check, title_of
from mtp_core.results.kinds import MEASURED_KINDS, VALIDATION, ResultKind
from mtp_core.results.measurements import described
from mtp_core.results.metrics import find_metric
from mtp_core.results.migration import migrate
from mtp_core.results.paths import without_outer_folders
from mtp_core.results.saved import read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_core.validation.results import ValidationResult
from mtp_models.dicts.result import FindingRow, MeasurementRow, ScoreGate


@dataclass(frozen=True, kw_only=True)
class Outcome:
    command: str
    measurements: Sequence[MeasurementRow]
    gates: Sequence[ScoreGate]
    errors: Sequence[ScoreGate]
    """One failed check for each system's errors of one rule. It is only there for as long as it fails."""
    findings: Sequence[FindingRow]

    @property
    def checks(self) -> list[ScoreGate]:
        return [*self.gates, *self.errors]

    @property
    def failures(self) -> list[ScoreGate]:
        return [gate for gate in self.checks if not gate["passed"]]

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(row["system"] for row in self.measurements))


def outcome_of(kind: ResultKind, result: Mapping[str, Any], *, quote: bool = False) -> Outcome:
    """It is made to be shared, so without `quote` it only names the rows and the places."""
    # GitHub finds a file by its path in the repository.
    result = migrate(kind, without_outer_folders(result, workspace=Path()))
    gates, findings = result["gates"], result["findings"]
    if kind.quotes_meetings and not quote:
        names = {row[member] for row in result["measurements"] for member in ("system", "metric")}
        if kind.measures.meetings and result["measurements"]:
            names |= set(kind.measures.meetings(result))
        findings = [finding | {"message": _unquoted(finding["message"], names)} for finding in findings]
        gates = [gate | {"worst_rows": [{"name": row["name"]} for row in gate.get("worst_rows", ())]} for gate in gates]
    errors = _errors_as_checks(findings)
    if not result["passed"] and not errors and all(gate["passed"] for gate in gates):
        errors = [check("", "passed", passed=False, found="the result is saved as failed, and names no gate or error")]
    return Outcome(
        command=kind.command_of(result),
        measurements=result["measurements"],
        gates=gates,
        errors=errors,
        findings=findings,
    )


def read_outcome(source: DocumentSource | ValidationResult, purpose: str, *, quote: bool = False) -> Outcome:
    """`purpose` ends the sentence that refuses another document: "... can be compared"."""
    if isinstance(source, ValidationResult):
        return outcome_of(VALIDATION, {"valid": source.valid, "files": [source.to_dict()]})
    saved = read_saved(source, MEASURED_KINDS, purpose)
    return outcome_of(saved.kind, saved.value, quote=quote)


def side_by_side(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Outcomes of one command. Where each has one system, it is taken for the same, as files get renamed."""
    commands = dict.fromkeys(outcome.command for outcome in outcomes)
    if len(commands) > 1 and commands.keys() != {"score", "run"}:
        raise UsageError(f"these are results of {listing(f'mtp {command}' for command in commands)}; give one kind")
    if any(len(outcome.systems) != 1 for outcome in outcomes):
        return list(outcomes)
    names = list(dict.fromkeys(outcome.systems[0] for outcome in outcomes))
    if len(names) > 2:
        names = [names[0], "…", names[-1]]
    return [_renamed(outcome, outcome.systems[0], " → ".join(names)) for outcome in outcomes]


def heading_of(gate: ScoreGate) -> str:
    return ": ".join(filter(None, (gate["system"], title_of(gate))))


def worst_rows_of(gate: ScoreGate) -> list[str]:
    return [": ".join(filter(None, (row["name"], row.get("quote")))) for row in gate.get("worst_rows", ())]


def _renamed(outcome: Outcome, old: str, new: str) -> Outcome:
    def renamed(rows: Sequence[Mapping[str, Any]]) -> Any:
        return [{**row, "system": new} if row.get("system") == old else row for row in rows]

    members = "measurements", "gates", "errors", "findings"
    return replace(outcome, **{member: renamed(getattr(outcome, member)) for member in members})


def _errors_as_checks(findings: Sequence[FindingRow]) -> list[ScoreGate]:
    errors: dict[tuple[str, str], list[str]] = {}
    for finding in findings:
        if finding["severity"] == "error":
            errors.setdefault((finding.get("system", ""), finding["rule"]), []).append(described(finding))
    checks = []
    for (system, rule), (first, *others) in errors.items():
        if others:
            first += f" (and {counted(len(others), 'other error')})"
        checks.append(check(system, rule, passed=False, found=first))
        checks[-1]["worst_rows"] = [{"name": other} for other in others[:WORST_ROWS]]
    return checks


def _unquoted(message: str, names: Collection[str]) -> str:
    """A finding has its file and line, which name the place."""

    def shown(quoted: re.Match[str]) -> str:
        text = quoted[1]
        if text in names or text.startswith(("--", "{", "mtp ")) or find_metric(text):
            return quoted[0]
        return "`…`"

    return re.sub("`([^`]*)`", shown, message)
