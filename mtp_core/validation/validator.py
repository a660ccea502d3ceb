"""Validates a document: chooses its contract, runs the schema and the rules, and places each finding."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.base.options import option
from mtp_core.base.wording import check_choice
from mtp_core.validation.contracts import (
    LOGS,
    MANIFEST,
    Contract,
    detect_contract,
    detect_log,
    get_contract,
    list_contracts,
)
from mtp_core.validation.documents import Document, DocumentSource, as_json_lines, read_document
from mtp_core.validation.engines import DEFAULT_ENGINE, ENGINES
from mtp_core.validation.lanes import LANES, infer_lane
from mtp_core.validation.limit import MAX_FINDINGS, as_limit, closing_finding, shown, until_limit
from mtp_core.validation.non_json_values import scrubbed
from mtp_core.validation.positions import Lines
from mtp_core.validation.results import Fault, InvalidDocument, ValidationResult
from mtp_core.validation.rules import Rule, check_rules
from mtp_core.validation.rules.misspelt import members_are_not_misspelt
from mtp_core.validation.rules.subject import Subject, without
from mtp_core.validation.schema_faults import check_schema, not_finite_fault
from mtp_models.dicts.common import Severity

_EVENT_LINE = re.compile(rb'(?m)^[^{\n]{0,9}\{.*"event"')
_HEAD_BYTES = 2**16


def check_against(source: DocumentSource, contract: str, max_findings: int | None = MAX_FINDINGS) -> ValidationResult:
    """Validate against one contract, without replaying a log or recomputing a manifest."""
    return check_document(read_document(source), contract=contract, lane=None, max_findings=max_findings)


def valid_value(source: DocumentSource, *contracts: str, strict: bool = False) -> Any:
    """The parsed document. Raises InvalidDocument unless it is valid under one of the contracts."""
    document = read_document(source)
    stream_name = getattr(source, "name", None)
    if not document.name and isinstance(stream_name, str):
        document.name = stream_name
    contract = contracts[0]
    if len(contracts) > 1 and (detected := detect_contract(document.value)) in contracts:
        contract = detected
    return value_if_valid(document, check_document(document, contract=contract, lane=None, strict=strict))


def value_if_valid(document: Document, result: ValidationResult) -> Any:
    if not result.valid:
        raise InvalidDocument(result)
    # pydantic cannot hold a lone surrogate in a key or in a constrained string.
    if document.oddities.surrogates:
        return scrubbed(document.value)
    return document.value


def check_document(
    document: Document,
    *,
    contract: str | None,
    lane: str | None,
    strict: bool = False,
    engine: str = DEFAULT_ENGINE,
    later_rules: Sequence[Rule] = (),
    max_findings: int | None = MAX_FINDINGS,
    check_spelling: bool = False,
) -> ValidationResult:
    """The findings of a document. Higher layers pass their rules, such as recomputation, as `later_rules`.

    Misspelt members are only advice to an author, so they are looked for only with `check_spelling` or `strict`.
    """
    if check_spelling or strict:
        later_rules = [members_are_not_misspelt, *later_rules]
    check_choice("engine", engine, ENGINES)
    limit = as_limit(max_findings)
    contract, lane = _split_lane(contract, lane)
    contract = contract or detect_contract(document.value)
    if contract in LOGS or not (contract or lane):
        document, contract = _as_log(document, contract, limit)
    if failure := document.failure:
        place = Lines(failure.text[: failure.offset]).position(failure.offset)
        return _refusal(document, contract, failure.rule, failure.message, place)
    if contract is None and lane:
        contract = MANIFEST
    if contract is None:
        message = (
            f"this resembles none of mtp's contracts; name one with {option('contract')} (`mtp schema` lists them)"
        )
        return _refusal(document, None, "unknown-contract", message, (1, 1))

    if contract == MANIFEST:
        lane = lane or infer_lane(document.value)
        applied = get_contract(f"{MANIFEST}.{lane}")
    else:
        lane = None
        applied = get_contract(contract)
    faults = _find_faults(document, applied, engine, later_rules, limit)
    findings = _as_findings(faults, document, applied, limit, strict=strict)
    return ValidationResult(path=document.name, contract=contract, lane=lane, findings=findings)


def _as_log(document: Document, contract: str | None, limit: int) -> tuple[Document, str | None]:
    """Read the document as JSON Lines, and detect its kind of log. If it is not a log, it is returned unchanged."""
    if contract is None and document.data is not None and not _EVENT_LINE.search(document.data[:_HEAD_BYTES]):
        return document, detect_log(document.value)
    log = as_json_lines(document, max(limit, MAX_FINDINGS))
    contract = contract or detect_log(log.value)
    if contract is None:
        return document, None
    return log, contract


def _split_lane(contract: str | None, lane: str | None) -> tuple[str | None, str | None]:
    """A contract's name may include a lane, as `proof_manifest.real_product` does."""
    if lane is not None:
        check_choice("lane", lane, LANES)
    if contract is None:
        return None, lane
    check_choice("contract", contract, list_contracts())
    name, _, lane_in_name = contract.partition(".")
    if lane and (name != MANIFEST or lane_in_name not in ("", lane)):
        raise UsageError(f"the contract `{contract}` has no lane `{lane}`")
    return name, lane_in_name or lane


def _find_faults(
    document: Document, contract: Contract, engine: str, later_rules: Sequence[Rule], limit: int
) -> list[Fault]:
    faults = until_limit(_later_faults(document, contract, engine, later_rules, limit), contract, limit)
    return until_limit(document.faults, contract, limit) + _drop_redundant_warnings(faults, contract)


def _later_faults(
    document: Document, contract: Contract, engine: str, later_rules: Sequence[Rule], limit: int
) -> Iterator[Fault]:
    """The faults beyond those of reading. Each stage runs only if more faults are asked for."""
    non_json = dict.fromkeys(document.non_json_numbers)
    yield from (not_finite_fault(path, contract) for path in non_json)

    oddities = document.oddities
    value = document.value
    if oddities.not_finite or oddities.surrogates:
        value = scrubbed(value)
    verdict = check_schema(value, contract, engine, set(oddities.not_finite), limit)
    already_reported = _error_paths(document.faults, contract).union(non_json)
    yield from (fault for fault in verdict.faults if fault.path not in already_reported)
    if verdict.is_cut:
        return  # The rules rely on every bad value being known.

    refused = verdict.refused.keys() | non_json
    subject = Subject(
        contract=contract,
        document=without(document.value, refused),
        refused=refused,
        base_dir=document.base_dir,
        file=document.file,
    )
    yield from check_rules(subject, later_rules)


def _error_paths(faults: list[Fault], contract: Contract) -> set[JsonPath]:
    return {fault.path for fault in faults if contract.severity(fault.rule) == "error"}


def _drop_redundant_warnings(faults: list[Fault], contract: Contract) -> list[Fault]:
    """A value that has an error gets no warning as well."""
    error_paths = _error_paths(faults, contract)
    return [fault for fault in faults if fault.path not in error_paths or contract.severity(fault.rule) == "error"]


def _as_findings(
    faults: list[Fault], document: Document, contract: Contract, limit: int, *, strict: bool
) -> list[Finding]:
    """Give each fault its severity, line and column, in the order of the file."""
    places = document.places([fault.path for fault in faults])

    def file_order(fault: Fault) -> tuple[Any, ...]:
        return places.get(fault.path, ()), fault.path_order(), fault.rule

    findings = []
    for fault in shown(sorted(faults, key=file_order), contract, limit):
        severity: Severity = "error" if strict else contract.severity(fault.rule)
        line, column = places.get(fault.path, (None, None))
        pointer = pointer_to(fault.path)
        findings.append(
            Finding(
                severity=severity, rule=fault.rule, pointer=pointer, line=line, column=column, message=fault.message
            )
        )
    if len(findings) < len(faults):
        findings.append(closing_finding(findings))
    return findings


def _refusal(
    document: Document, contract: str | None, rule: str, message: str, place: tuple[int, int]
) -> ValidationResult:
    """The result for a document that could not be checked at all."""
    line = column = None
    if document.data is not None or document.name:
        line, column = place
    finding = Finding(severity="error", rule=rule, line=line, column=column, message=message)
    return ValidationResult(path=document.name, contract=contract, lane=None, findings=[finding])
