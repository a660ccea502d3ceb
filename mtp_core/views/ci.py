"""A result's gates and findings as JUnit XML, and as GitHub's annotations."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

from mtp_core.base.errors import DataError
from mtp_core.base.findings import InvalidInput
from mtp_core.base.wording import counted, printable
from mtp_core.results.checked import located
from mtp_core.results.gates import check, sentence, title_of
from mtp_core.results.kinds import ResultKind
from mtp_core.results.measurements import described
from mtp_core.results.outcome import Outcome, heading_of, outcome_of, worst_rows_of
from mtp_core.validation.results import InvalidDocument
from mtp_core.views.annotations import annotation, log_line, path_in_repository
from mtp_models.dicts.result import FindingRow, Result, ScoreGate


def render_for_ci(kind: ResultKind, result: Mapping[str, Any], output_format: str, *, quote: bool = False) -> str:
    outcome = outcome_of(kind, result, quote=quote)
    if output_format == "junit":
        return _junit_xml(outcome)
    files = [path_in_repository(finding["path"]) for finding in result["findings"]]
    return "".join(f"{line}\n" for line in _workflow_commands(outcome, files))


def result_of_failure(error: Exception) -> Result:
    """What CI is told when a command ends with no result."""
    findings: list[FindingRow] = []
    if isinstance(error, InvalidInput):
        findings = [finding.to_dict() for finding in error.findings]
    elif isinstance(error, InvalidDocument):
        findings = [located(finding.to_dict(), error.result.path) for finding in error.result.errors]
    # The error's own text may hold a key or a private folder's name.
    cause = "an input is invalid" if isinstance(error, DataError) else "the command could not run"
    gate = check("", "result", passed=False, found=f"there is no result, as {cause}; the log says why")
    return {"passed": False, "measurements": [], "gates": [gate], "findings": findings}


def _workflow_commands(outcome: Outcome, files: Sequence[str | None]) -> list[str]:
    """Failed gates come first, since GitHub shows only ten annotations of each severity for a step."""
    lines = []
    for gate in outcome.gates:
        if not gate["passed"]:
            lines.append(annotation("error", sentence(gate), *worst_rows_of(gate), title=heading_of(gate)))
    annotations = []
    for row, file in zip(outcome.findings, files, strict=True):
        title = row["rule"]
        if row.get("system") and not row["path"]:
            title = f"{row['system']}: {title}"
        file = file or row["path"]
        annotations.append(annotation(row["severity"], row["message"], title=title, file=file, line=row["line"]))
    lines += dict.fromkeys(annotations)
    lines += [log_line(f"passed: {heading_of(gate)}: {sentence(gate)}") for gate in outcome.gates if gate["passed"]]
    gates = counted(len(outcome.checks), "gate")
    if outcome.passed:
        return [*lines, log_line(f"{outcome.command} passed, with {gates}")]
    return [*lines, log_line(f"{outcome.command} failed {len(outcome.failures)} of {gates}")]


def _junit_xml(outcome: Outcome) -> str:
    """One test suite for each system, and one test case for each gate and each kind of error."""
    title = f"mtp {outcome.command}"
    # Test reporters take a file with no test case for a failure.
    checks = outcome.checks or [check("", "no errors", passed=True, found="no gate was set")]
    by_system: dict[str, list[ScoreGate]] = {}
    for gate in checks:
        by_system.setdefault(gate["system"], []).append(gate)
    root = ElementTree.Element("testsuites", _totals(title, checks))
    for system, gates in by_system.items():
        name = _text(system or title)
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, gates))
        warnings = [
            row
            for row in outcome.findings
            if row["severity"] == "warning" and (row.get("system") == system or row.get("system") not in by_system)
        ]
        if any(row["rule"] == "synthetic-speech" for row in warnings):
            properties = ElementTree.SubElement(suite, "properties")
            ElementTree.SubElement(properties, "property", name="synthetic_speech", value="true")
        for gate in gates:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_text(title_of(gate)), time="0")
            if not gate["passed"]:
                failure = ElementTree.SubElement(case, "failure", message=_text(sentence(gate)))
                failure.text = "\n".join(map(_text, [sentence(gate), *worst_rows_of(gate)]))
        if lines := dict.fromkeys(map(described, warnings)):
            ElementTree.SubElement(suite, "system-err").text = "\n".join(map(_text, lines))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _as_ascii(ElementTree.tostring(root, encoding="unicode")) + "\n"


def _totals(name: str, checks: Sequence[ScoreGate]) -> dict[str, str]:
    failures = sum(not gate["passed"] for gate in checks)
    return {"name": name, "tests": str(len(checks)), "failures": str(failures), "errors": "0"}


def _text(text: str) -> str:
    """XML has no way to write control characters, or these two code points."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _as_ascii(xml: str) -> str:
    """So that the file is UTF-8 as it says, whatever the encoding of the stream that it is printed to."""
    return xml.encode("ascii", "xmlcharrefreplace").decode()
