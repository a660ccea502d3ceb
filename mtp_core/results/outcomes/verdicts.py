"""The outcomes of the commands that give verdicts and no measurements: `validate`, `qa` and `adversarial check`."""

from collections.abc import Mapping, Sequence
from typing import Any

from mtp_core.base.notices import Notice
from mtp_core.results.outcomes import Gate, Outcome, Value

_Json = Mapping[str, Any]


def of_validation(result: _Json) -> Outcome:
    gates = []
    for file in result["files"]:
        errors = [located_notice(row, file["path"]) for row in file["findings"] if row["severity"] == "error"]
        first, *others = [f"{error} ({error.rule})" for error in errors] or ["it has no error"]
        gates.append(Gate(system=file["path"] or "", name="valid", passed=not errors, message=first, worst_rows=others))
    warnings = [(path, notice) for path, notice in _findings_of(result["files"]) if notice.severity == "warning"]
    values = [_pass_rate("valid_file_rate", gates)]
    return Outcome(command="validate", passed=result["valid"], gates=gates, values=values, findings=warnings)


def of_qa(result: _Json) -> Outcome:
    gates = []
    for row in result["qa_review_checklist"]:
        message = f"{row['machine_verdict']}: {result['reasons'].get(row['flow'], '')}"
        gates.append(Gate(system="", name=row["flow"], passed=row["machine_verdict"] == "pass", message=message))
    values = [_pass_rate("qa_pass_rate", gates)]
    findings = _findings_of(result["files"])
    return Outcome(command="qa", passed=result["passed"], gates=gates, values=values, findings=findings)


def of_adversarial(result: _Json) -> Outcome:
    gates = [
        Gate(system=check["class"], name=check["invariant"], passed=check["passed"], message=check["message"])
        for check in result["checks"]
    ]
    synthetic = [row["class"] for row in result["adversarial_cases"] if row.get("synthetic_speech")]
    return Outcome(
        command="adversarial",
        passed=result["passed"],
        gates=gates,
        values=[_pass_rate("invariant_pass_rate", gates)],
        properties={class_: {"synthetic_speech": "true"} for class_ in synthetic},
    )


def located_notice(finding: _Json, path: str | None) -> Notice:
    """A finding in a JSON document."""
    message = ": ".join(filter(None, (finding["pointer"], finding["message"])))
    return Notice(severity=finding["severity"], rule=finding["rule"], path=path, line=finding["line"], message=message)


def _findings_of(files: Sequence[_Json]) -> list[tuple[str, Notice]]:
    return [(file["path"] or "", located_notice(row, file["path"])) for file in files for row in file["findings"]]


def _pass_rate(metric: str, gates: Sequence[Gate]) -> Value:
    rate = None
    if gates:
        rate = sum(gate.passed for gate in gates) / len(gates)
    return Value(system="", metric=metric, value=rate, higher_is_better=True, basis=repr([g.title for g in gates]))
