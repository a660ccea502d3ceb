"""From an engine's violations to one fault per mistake."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.contracts import Contract, rule_id
from mtp_core.validation.coverage import missing_values, row_is_undecidable
from mtp_core.validation.engines import Violation, violations
from mtp_core.validation.findings import Fault
from mtp_core.validation.messages import explain, explain_missing

# The common rule of each keyword. Where several refuse one value, the earliest here gives the finding.
_RULES = {
    "required": "required",
    "type": "type",
    "minLength": "non-blank",
    "pattern": "non-blank",
    "minItems": "non-empty-list",
    "enum": "enum",
    "const": "enum",
    "minimum": "range",
    "exclusiveMinimum": "range",
    "maximum": "range",
    "not": "type",
    "contains": "non-empty-list",
}
_ORDER = {keyword: rank for rank, keyword in enumerate(_RULES)}


@dataclass
class SchemaVerdict:
    faults: list[Fault] = field(default_factory=list)
    refused: dict[JsonPath, str] = field(default_factory=dict)
    """Each value that later rules must not rely on, with the keyword that refused it."""


def check_schema(document: Any, contract: Contract, engine: str, not_finite: Collection[JsonPath]) -> SchemaVerdict:
    """Run the schema on a document that has null at each of the `not_finite` paths."""
    bad_values, missing_rows = [], []
    # For each list that lacks values, its violations, grouped by the `x-covers` that they come from.
    uncovered: dict[JsonPath, dict[int, list[Violation]]] = defaultdict(lambda: defaultdict(list))
    for violation in violations(document, contract, engine):
        if violation.keyword == "contains" and "x-covers" in violation.parent:
            uncovered[violation.path][id(violation.parent)].append(violation)
        elif violation.keyword == "contains" and "minLength" not in violation.node["contains"]:
            missing_rows.append(violation)
        else:
            bad_values.append(violation)

    # Values come first, because a refused value may explain what a list seems to lack.
    verdict = SchemaVerdict()
    for keyword, fault in sorted(_faults(bad_values, contract, not_finite), key=_precedence):
        if fault.path not in verdict.refused:
            verdict.faults.append(fault)
            if contract.severity(fault.rule) == "error":
                verdict.refused[fault.path] = keyword

    for path, groups in uncovered.items():
        for fault in missing_values(groups.values(), verdict.refused):
            verdict.faults.append(fault)
            if fault.path != path:
                verdict.refused[fault.path] = "enum"

    incomplete_lists = {fault.path for fault in verdict.faults} & uncovered.keys()
    for violation in missing_rows:
        if violation.path not in incomplete_lists and not row_is_undecidable(violation, verdict.refused):
            verdict.faults += (fault for _, fault in _faults([violation], contract, not_finite))
    return verdict


def not_finite_fault(path: JsonPath, contract: Contract) -> Fault:
    message = "is not a finite number: JSON has no NaN or Infinity, and a double ends near 1.8e308"
    return Fault(rule_id(contract.root, "number-finite"), path, message)


def _faults(
    found: Iterable[Violation], contract: Contract, not_finite: Collection[JsonPath]
) -> Iterator[tuple[str, Fault]]:
    """The faults of these violations, each with the keyword that gave it."""

    def hinted(rule: str, path: JsonPath, message: str) -> Fault:
        if hint := contract.rules[rule].get("hint"):
            message += f" ({hint})"
        return Fault(rule, path, message)

    for violation in found:
        path, value, keyword, node, _ = violation
        if keyword == "required":
            for member in node["required"]:
                if member not in value:
                    rule = rule_id(node.get("properties", {}).get(member, node), "required")
                    yield keyword, hinted(rule, (*path, member), explain_missing(member, value, node))
        elif keyword == "type" and path in not_finite:
            yield keyword, not_finite_fault(path, contract)
        else:
            yield keyword, hinted(rule_id(node, _RULES[keyword]), path, explain(violation))


def _precedence(candidate: tuple[str, Fault]) -> tuple[int, bool]:
    """By keyword, and then a specific rule before the keyword's common rule."""
    keyword, fault = candidate
    return _ORDER[keyword], fault.rule == _RULES[keyword]
