"""One run that lists every fault of a document."""

import re
from collections.abc import Sequence
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.garbage_collection import collector_paused
from mtp_core.base.json_values import pointer_to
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
from mtp_core.validation.documents import Document, as_json_lines, read_document
from mtp_core.validation.engines import DEFAULT_ENGINE, ENGINES
from mtp_core.validation.findings import Fault, Finding, InvalidDocument, ValidationResult
from mtp_core.validation.lanes import LANES, infer_lane
from mtp_core.validation.oddities import scrubbed
from mtp_core.validation.positions import Lines
from mtp_core.validation.rules import Rule, check_rules
from mtp_core.validation.rules.subject import Subject, without
from mtp_core.validation.schema_faults import check_schema, not_finite_fault

_EVENT_LINE = re.compile(rb'(?m)^[^{\n]{0,9}\{.*"event"')
_HEAD_BYTES = 2**16


def check_against(source: Any, contract: str) -> ValidationResult:
    """The verdict of a contract and of the rules of this package."""
    return check_document(read_document(source), contract=contract, lane=None)


def valid_value(source: Any, *contracts: str, strict: bool = False) -> Any:
    """The parsed document. Raises InvalidDocument unless it keeps one of the contracts."""
    document = read_document(source)
    document.name = document.name or (source.name if isinstance(getattr(source, "name", None), str) else None)
    detected = detect_contract(document.value) if len(contracts) > 1 else None
    contract = detected if detected in contracts else contracts[0]
    return value_if_valid(document, check_document(document, contract=contract, lane=None, strict=strict))


def value_if_valid(document: Document, result: ValidationResult) -> Any:
    if not result.valid:
        raise InvalidDocument(result)
    # pydantic cannot hold a lone surrogate in a key or in a constrained string.
    return scrubbed(document.value) if document.oddities.surrogates else document.value


@collector_paused()
def check_document(
    document: Document,
    *,
    contract: str | None,
    lane: str | None,
    strict: bool = False,
    engine: str = DEFAULT_ENGINE,
    later_rules: Sequence[Rule] = (),
) -> ValidationResult:
    """`later_rules` are those of the packages above this one."""
    check_choice("engine", engine, ENGINES)
    contract, lane = _split_lane(contract, lane)
    if contract in LOGS or not (contract or lane or detect_contract(document.value)):
        document, contract = _as_log(document, contract)
    if failure := document.failure:
        place = Lines(failure.text[: failure.offset]).position(failure.offset)
        return _refusal(document, contract, failure.rule, failure.message, place)
    contract = contract or detect_contract(document.value) or (MANIFEST if lane else None)
    if contract is None:
        message = "this resembles none of mtp's contracts; name one with `--contract` (`mtp schema` lists them)"
        return _refusal(document, None, "unknown-contract", message, (1, 1))
    lane = (lane or infer_lane(document.value)) if contract == MANIFEST else None
    rules = get_contract(f"{contract}.{lane}" if lane else contract)
    findings = _place(_faults(document, rules, engine, later_rules), document, rules, strict=strict)
    return ValidationResult(path=document.name, contract=contract, lane=lane, findings=findings)


def _as_log(document: Document, contract: str | None) -> tuple[Document, str | None]:
    """The document's lines and the contract of that log; or, if it is no log, both as they were."""
    if contract is None and document.data is not None and not _EVENT_LINE.search(document.data[:_HEAD_BYTES]):
        return document, detect_log(document.value)
    log = as_json_lines(document)
    contract = contract or detect_log(log.value)
    return (log, contract) if contract else (document, None)


def _split_lane(contract: str | None, lane: str | None) -> tuple[str | None, str | None]:
    if lane is not None:
        check_choice("lane", lane, LANES)
    if contract is None:
        return None, lane
    check_choice("contract", contract, list_contracts())
    name, _, own_lane = contract.partition(".")
    if lane and (name != MANIFEST or own_lane not in ("", lane)):
        raise UsageError(f"the contract `{contract}` has no lane `{lane}`")
    return name, own_lane or lane


def _faults(document: Document, contract: Contract, engine: str, later_rules: Sequence[Rule]) -> list[Fault]:
    oddities = document.oddities
    plain = scrubbed(document.value) if oddities.not_finite or oddities.surrogates else document.value
    verdict = check_schema(plain, contract, engine, set(oddities.not_finite))
    non_json = dict.fromkeys(document.non_json_numbers)
    unread = {fault.path for fault in document.faults if contract.severity(fault.rule) == "error"}
    refused = verdict.refused.keys() | non_json
    subject = Subject(
        contract=contract,
        document=without(document.value, refused),
        refused=refused,
        folder=document.folder,
        file=document.file,
    )
    faults = [
        *(not_finite_fault(path, contract) for path in non_json),
        *(fault for fault in verdict.faults if fault.path not in non_json and fault.path not in unread),
        *check_rules(subject, later_rules),
    ]
    at_fault = {fault.path for fault in faults if contract.severity(fault.rule) == "error"}
    return document.faults + [f for f in faults if f.path not in at_fault or contract.severity(f.rule) == "error"]


def _place(faults: list[Fault], document: Document, contract: Contract, *, strict: bool) -> list[Finding]:
    places = document.places([fault.path for fault in faults])

    def order(fault: Fault) -> tuple[Any, ...]:
        return places.get(fault.path, ()), [(isinstance(step, str), step) for step in fault.path], fault.rule

    return [
        Finding(
            severity="error" if strict else contract.severity(fault.rule),
            rule=fault.rule,
            pointer=pointer_to(fault.path),
            line=places[fault.path][0] if places else None,
            column=places[fault.path][1] if places else None,
            message=fault.message,
        )
        for fault in sorted(faults, key=order)
    ]


def _refusal(
    document: Document, contract: str | None, rule: str, message: str, place: tuple[int, int]
) -> ValidationResult:
    line, column = place if document.data is not None or document.name else (None, None)
    finding = Finding(severity="error", rule=rule, pointer="", line=line, column=column, message=message)
    return ValidationResult(path=document.name, contract=contract, lane=None, findings=[finding])
