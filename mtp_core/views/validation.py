"""Validation results as text, JSON, JUnit, GitHub annotations and SARIF."""

from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote_from_bytes

from mtp_core.base.files import json_text
from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.base.wording import counted, printable
from mtp_core.validation.contracts import list_contracts, load_schema
from mtp_core.validation.results import ValidationResult
from mtp_core.views.annotations import annotation, log_line, path_in_repository
from mtp_core.views.wording import SEVERITY_COLOURS, Remark
from mtp_models.dicts import validation_result

_RECOMPUTATION = {"done": "with recomputation", "skipped": "recomputation skipped"}


def _as_text(results: list[ValidationResult]) -> Iterator[Remark]:
    for result in results:
        for finding in result.findings:
            yield Remark(finding.describe(result.path), SEVERITY_COLOURS[finding.severity])
        colour = "green" if result.valid else "red"
        yield Remark(_verdict(result), colour)


def _verdict(result: ValidationResult) -> str:
    """Such as `proof.json: valid (proof_manifest, lane real_product): 2 warnings`."""
    checked = []
    if result.contract:
        checked.append(result.contract)
    if result.lane:
        checked.append(f"lane {result.lane}")
    if result.recomputation in _RECOMPUTATION:
        checked.append(_RECOMPUTATION[result.recomputation])
    tallies = {"error": len(result.errors), "warning": len(result.warnings)}
    counts = [counted(count, noun) for noun, count in tallies.items() if count]
    if result.truncated:
        counts = [f"more than {counted(len(result.findings) - 1, 'finding')}"]

    outcome = "valid" if result.valid else "invalid"
    verdict = f"{printable(result.path or '')}: {outcome}"
    if checked:
        verdict += f" ({', '.join(checked)})"
    if counts:
        verdict += f": {', '.join(counts)}"
    return verdict


def _as_json(results: list[ValidationResult]) -> Iterator[Remark]:
    yield Remark(json_text(_document(results)))


def _as_junit(results: list[ValidationResult]) -> Iterator[Remark]:
    from mtp_core.results.kinds import VALIDATION
    from mtp_core.views.ci import render_for_ci

    yield Remark(render_for_ci(VALIDATION, _document(results), "junit"))


def _document(results: list[ValidationResult]) -> validation_result.ValidationResult:
    return {"valid": all(results), "files": [result.to_dict() for result in results]}


def _as_github(results: list[ValidationResult]) -> Iterator[Remark]:
    for result in results:
        file = path_in_repository(result.path) or result.path
        for finding in result.findings:
            text, line, column = _with_pointer(finding), finding.line, finding.column
            yield Remark(annotation(finding.severity, text, title=finding.rule, file=file, line=line, column=column))
        yield Remark(log_line(_verdict(result)))


def _with_pointer(finding: Finding) -> str:
    if finding.pointer:
        return f"{finding.pointer}: {finding.message}"
    return finding.message


def _as_sarif(results: list[ValidationResult]) -> Iterator[Remark]:
    catalogue: JsonObject = {}
    for name in list_contracts():
        catalogue |= load_schema(name, annotated=True)["x-rules"]
    used = sorted({finding.rule for result in results for finding in result.findings})
    rules = [{"id": id_, "shortDescription": {"text": catalogue[id_]["description"]}} for id_ in used]
    run = {
        "tool": {"driver": {"name": "mtp", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding, result.path or "") for result in results for finding in result.findings],
    }
    yield Remark(
        json_text({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )


def _uri(path: Path) -> str:
    if path.is_absolute():
        return path.as_uri()
    return quote_from_bytes(path.as_posix().encode(errors="surrogateescape"))


def _sarif_result(finding: Finding, name: str) -> JsonObject:
    location: JsonObject = {"artifactLocation": {"uri": _uri(Path(name))}}
    if finding.line:
        location["region"] = {"startLine": finding.line, "startColumn": finding.column}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": printable(_with_pointer(finding))},
        "locations": [{"physicalLocation": location}],
    }


RENDERERS: dict[str, Callable[[list[ValidationResult]], Iterator[Remark]]] = {
    "text": _as_text,
    "json": _as_json,
    "junit": _as_junit,
    "github": _as_github,
    "sarif": _as_sarif,
}
