"""The measurements of the commands that only check: `validate`, `qa` and `adversarial`."""

from collections.abc import Iterator, Sequence

from mtp_core.base.findings import Finding
from mtp_core.base.wording import counted
from mtp_core.results.gates import check
from mtp_core.results.measurements import Measures, described, pass_rate
from mtp_models.dicts import common
from mtp_models.dicts.adversarial_result import AdversarialResult
from mtp_models.dicts.fuzz_result import FuzzResult
from mtp_models.dicts.qa_result import QaResult
from mtp_models.dicts.result import FindingRow, ScoreGate, WorstRow
from mtp_models.dicts.validation_result import FileResult, ValidationResult

_FEWEST_INPUTS = 10
"""The first inputs of a search are the simplest, and a broken program may get them right."""


def located(finding: common.Finding, path: str | None) -> FindingRow:
    """A finding in a JSON document."""
    message = ": ".join(filter(None, (finding["pointer"], finding["message"])))
    return {**finding, "path": path, "message": message}


def _findings_in(files: Sequence[FileResult]) -> Iterator[FindingRow]:
    for file in files:
        for finding in file["findings"]:
            yield {"system": file["path"] or "", **located(finding, file["path"])}


def _errors_in(file: FileResult) -> list[str]:
    errors = [row for row in _findings_in([file]) if row["severity"] == "error"]
    return [f"{described(error)} ({error['rule']})" for error in errors]


def _valid_files(result: ValidationResult) -> Iterator[ScoreGate]:
    for file in result["files"]:
        errors = _errors_in(file)
        yield check(file["path"] or "", "valid", passed=not errors, found=next(iter(errors), "it has no error"))


def _other_errors(result: ValidationResult, gate: ScoreGate) -> Iterator[WorstRow]:
    file = next(file for file in result["files"] if (file["path"] or "") == gate["system"])
    return ({"name": error} for error in _errors_in(file)[1:])


def _flows(result: QaResult) -> Iterator[ScoreGate]:
    for row in result["qa_review_checklist"]:
        found = f"{row['machine_verdict']}: {result['reasons'].get(row['flow'], '')}"
        yield check("", row["flow"], passed=row["machine_verdict"] == "pass", found=found)


def _invariants(result: AdversarialResult) -> Iterator[ScoreGate]:
    for row in result["checks"]:
        yield check(row["class"], row["invariant"], passed=row["passed"], found=row["message"])


def _synthetic_cases(result: AdversarialResult) -> Iterator[FindingRow]:
    for case in result["adversarial_cases"]:
        if case.get("synthetic_speech"):
            notice = Finding(rule="synthetic-speech", message="the scenario's speech is synthetic")
            yield {"system": case["class"], **notice.to_dict()}


def _searches(result: FuzzResult) -> Iterator[ScoreGate]:
    for search in result["searches"]:
        tried = counted(search["tried"], "input")
        is_cut_short = search["out_of_time"] and search["tried"] < _FEWEST_INPUTS
        if failure := search["failure"]:
            source = "saved earlier" if failure["replayed"] else f"found within {tried}"
            size = counted(failure["bytes"], "byte")
            found = f"{failure['fault']}: {failure['message']} ({failure['saved_as']}, {size}, {source})"
        elif is_cut_short:
            found = f"undecided: the time was up after only {tried}; give it a longer budget"
        else:
            found = f"it answered {tried} rightly" if search["valid"] else f"it refused {tried}"
            found += ", and then the time was up" if search["out_of_time"] else ""
        name = "valid_inputs" if search["valid"] else "bad_inputs"
        yield check(result["target"], name, passed=not (failure or is_cut_short), found=found)


VALIDATION = Measures[ValidationResult](
    rows=lambda result: [pass_rate("valid_file_rate", _valid_files(result))],
    checks=_valid_files,
    findings=lambda result: (row for row in _findings_in(result["files"]) if row["severity"] == "warning"),
    worst_rows=_other_errors,
)
QA = Measures[QaResult](
    rows=lambda result: [pass_rate("qa_pass_rate", _flows(result))],
    checks=_flows,
    findings=lambda result: _findings_in(result["files"]),
)
ADVERSARIAL = Measures[AdversarialResult](
    rows=lambda result: [pass_rate("invariant_pass_rate", _invariants(result))],
    checks=_invariants,
    findings=_synthetic_cases,
)
FUZZ = Measures[FuzzResult](rows=lambda result: [pass_rate("invariant_pass_rate", _searches(result))], checks=_searches)
