"""Validation results as text, JSON, GitHub annotations and SARIF."""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

from mtp_cli.console import SEVERITY_COLOURS, echo
from mtp_core.base.files import json_text
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, printable
from mtp_core.validation.contracts import get_contract, list_contracts
from mtp_core.validation.findings import Finding, ValidationResult

_RECOMPUTATION = {"done": "with recomputation", "skipped": "recomputation skipped"}


def _as_text(results: list[ValidationResult]) -> None:
    for result in results:
        for finding in result.findings:
            echo(finding.describe(result.path), SEVERITY_COLOURS[finding.severity])
        echo(_verdict(result), "green" if result.valid else "red")


def _verdict(result: ValidationResult) -> str:
    recomputation = _RECOMPUTATION.get(result.recomputation or "")
    checked = ", ".join(filter(None, (result.contract, result.lane and f"lane {result.lane}", recomputation)))
    tallies = {"error": len(result.errors), "warning": len(result.warnings)}
    counts = ", ".join(counted(count, noun) for noun, count in tallies.items() if count)
    verdict = f"{printable(result.path or '')}: {'valid' if result.valid else 'invalid'}"
    return verdict + (f" ({checked})" if checked else "") + (f": {counts}" if counts else "")


def _as_json(results: list[ValidationResult]) -> None:
    echo(json_text({"valid": all(results), "files": [result.to_dict() for result in results]}))


def _as_github(results: list[ValidationResult]) -> None:
    for result in results:
        for finding in result.findings:
            fields = {"file": result.path, "line": finding.line, "col": finding.column, "title": finding.rule}
            shown = {key: _github_text(str(value)) for key, value in fields.items() if value is not None}
            place = ",".join(f"{key}={text.replace(':', '%3A').replace(',', '%2C')}" for key, text in shown.items())
            echo(f"::{finding.severity} {place}::{_github_text(_with_pointer(finding))}")
        # The prefix keeps a file name from being read as a workflow command.
        echo(f"mtp: {_verdict(result)}")


def _github_text(text: str) -> str:
    return printable(text).replace("%", "%25")


def _with_pointer(finding: Finding) -> str:
    return f"{finding.pointer}: {finding.message}" if finding.pointer else finding.message


def _as_sarif(results: list[ValidationResult]) -> None:
    catalogue = {id_: rule for name in list_contracts() for id_, rule in get_contract(name).rules.items()}
    used = sorted({finding.rule for result in results for finding in result.findings})
    rules = [{"id": id_, "shortDescription": {"text": catalogue[id_]["description"]}} for id_ in used]
    run = {
        "tool": {"driver": {"name": "mtp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, result.path or "") for result in results for finding in result.findings],
    }
    echo(json_text({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}))


def _sarif_result(finding: Finding, name: str) -> dict[str, Any]:
    path = Path(name)
    uri = path.as_uri() if path.is_absolute() else quote_from_bytes(path.as_posix().encode(errors="surrogateescape"))
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if finding.line:
        location["region"] = {"startLine": finding.line, "startColumn": finding.column}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": printable(_with_pointer(finding))},
        "locations": [{"physicalLocation": location}],
    }


RENDERERS: dict[str, Callable[[list[ValidationResult]], None]] = {
    "text": _as_text,
    "json": _as_json,
    "github": _as_github,
    "sarif": _as_sarif,
}
