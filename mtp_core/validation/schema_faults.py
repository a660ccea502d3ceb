"""From an engine's violations to one fault per mistake, and to the values or the row that a list lacks.

An `x-covers` annotation lists the `values` that a list must hold: as its items, or in one `member` of its rows.
If it is `pooled`, that member is itself a list, and the rows hold the values between them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import closest, listing, quote
from mtp_core.validation.contracts import Contract, rule_id
from mtp_core.validation.engines import Violation, violations
from mtp_core.validation.messages import explain, explain_missing
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import EACH, Route, follow

# The common rule of each keyword. Where several refuse one value, the earliest here gives the finding.
_RULES = {
    "required": "required",
    "type": "type",
    "minLength": "non-blank",
    "pattern": "non-blank",
    "minItems": "non-empty-list",
    "maxItems": "range",
    "enum": "enum",
    "const": "enum",
    "minimum": "range",
    "exclusiveMinimum": "range",
    "maximum": "range",
    "not": "type",
    "contains": "non-empty-list",
}
_ORDER = {keyword: rank for rank, keyword in enumerate(_RULES)}

# For each value that is already at fault, the keyword that refused it.
Refused = Mapping[JsonPath, str]


@dataclass
class SchemaVerdict:
    faults: list[Fault] = field(default_factory=list)
    refused: dict[JsonPath, str] = field(default_factory=dict)
    """Each value that later rules must not rely on, with the keyword that refused it."""
    causes: dict[JsonPath, Violation] = field(default_factory=dict)
    """For each value that is at fault by itself, the violation that gave the fault."""
    is_cut: bool = False
    """Whether the search ended early, with more faults than the limit."""


def check_schema(
    document: Any, contract: Contract, engine: str, not_finite: Collection[JsonPath], limit: int
) -> SchemaVerdict:
    """Run the schema on a document that has null at each of the `not_finite` paths.

    The search ends once more than `limit` values are refused.
    """
    bad_values, list_gaps = [], []
    at_fault: dict[str, set[JsonPath]] = {"error": set(), "warning": set()}
    for violation in violations(document, contract, engine):
        if violation.keyword == "contains" and "minLength" not in violation.node["contains"]:
            list_gaps.append(violation)
            continue
        for cause, fault in _faults([violation], contract, not_finite):
            paths = at_fault[contract.severity(fault.rule)]
            if len(paths) <= limit:
                paths.add(fault.path)
                bad_values.append((cause, fault))
        if len(at_fault["error"]) > limit:
            list_gaps.clear()  # What a list lacks cannot be told from a part of its values.
            break

    # Values come first, because a refused value may explain what a list seems to lack.
    verdict = SchemaVerdict(is_cut=len(at_fault["error"]) > limit)
    for cause, fault in sorted(bad_values, key=_precedence):
        if fault.path not in verdict.refused:
            verdict.faults.append(fault)
            if contract.severity(fault.rule) == "error":
                verdict.refused[fault.path] = cause.keyword
                verdict.causes[fault.path] = cause

    missing_rows = []
    # For each list that lacks values, its violations, grouped by the `x-covers` that they come from.
    uncovered: dict[JsonPath, dict[int, list[Violation]]] = defaultdict(lambda: defaultdict(list))
    for violation in sorted(list_gaps, key=_outermost_first):
        if "x-covers" in violation.parent:
            uncovered[violation.path][id(violation.parent)].append(violation)
        else:
            missing_rows.append(violation)

    for path, groups in uncovered.items():
        for fault in _missing_values(groups.values(), verdict.refused):
            verdict.faults.append(fault)
            if fault.path != path:
                verdict.refused[fault.path] = "enum"

    incomplete_lists = {fault.path for fault in verdict.faults} & uncovered.keys()
    for violation in missing_rows:
        if violation.path not in incomplete_lists and not _row_is_undecidable(violation, verdict.refused):
            verdict.faults += (fault for _, fault in _faults([violation], contract, not_finite))
    return verdict


def not_finite_fault(path: JsonPath, contract: Contract) -> Fault:
    message = "is not a finite number: JSON has no NaN or Infinity, and a double ends near 1.8e308"
    return Fault(rule_id(contract.root, "number-finite"), path, message)


def _faults(
    found: Iterable[Violation], contract: Contract, not_finite: Collection[JsonPath]
) -> Iterator[tuple[Violation, Fault]]:
    """The faults of these violations, each with the violation that gave it."""

    def hinted(rule: str, path: JsonPath, message: str) -> Fault:
        if hint := contract.rules[rule].get("hint"):
            message += f" ({hint})"
        return Fault(rule, path, message)

    for violation in found:
        path, value, keyword, node, *_ = violation
        if keyword == "required":
            for member in node["required"]:
                if member not in value:
                    rule = rule_id(node.get("properties", {}).get(member, node), "required")
                    yield violation, hinted(rule, (*path, member), explain_missing(member, value, node))
        elif keyword == "type" and path in not_finite:
            yield violation, not_finite_fault(path, contract)
        else:
            yield violation, hinted(rule_id(node, _RULES[keyword]), path, explain(violation))


def _precedence(candidate: tuple[Violation, Fault]) -> tuple[int, bool, tuple[int, str]]:
    """By keyword, and then a specific rule before the keyword's common rule."""
    violation, fault = candidate
    return _ORDER[violation.keyword], fault.rule == _RULES[violation.keyword], _outermost_first(violation)


def _outermost_first(violation: Violation) -> tuple[int, str]:
    return len(violation.schema_path), repr(violation.schema_path)


def _missing_values(groups: Iterable[list[Violation]], refused: Refused) -> list[Fault]:
    """The faults of one list. Each group belongs to one `x-covers`, and has a violation per missing value."""
    faults: list[Fault] = []
    missing_row_index = None
    for group in groups:
        list_path, covers = group[0].path, group[0].parent["x-covers"]
        for fault in _uncovered(group, refused):
            if fault.path != list_path:
                faults.append(fault)
            elif missing_row_index is not None:
                # A missing row takes its other values with it, and that is one mistake.
                first = faults[missing_row_index]
                faults[missing_row_index] = first._replace(message=f"{first.message}. Also, {fault.message}")
            else:
                if not covers.get("pooled"):
                    missing_row_index = len(faults)
                faults.append(fault)
    return faults


def _uncovered(violations: list[Violation], refused: Refused) -> Iterator[Fault]:
    path, rows, list_schema = violations[0].path, violations[0].value, violations[0].parent
    rule, covers = rule_id(list_schema, "required"), list_schema["x-covers"]
    if _coverage_is_undecidable(path, rows, list_schema, refused):
        return
    # The generator writes one `contains` for each value, in the order of the values.
    failed = {id(violation.node) for violation in violations}
    conditions = zip(covers["values"], list_schema["allOf"], strict=True)
    missing = [value for value, condition in conditions if id(condition) in failed]

    present = dict(follow(rows, _route_to_values(covers), path))
    # A value that was refused as unknown has its finding, and may be the one that is missing here.
    unknown = [value for cell, value in present.items() if cell in refused]
    if not covers.get("pooled") and len(unknown) >= len(missing):
        return
    meant = {closest(value, covers["values"]) for value in unknown}
    missing = [value for value in missing if value not in meant]
    for cell, value in present.items():
        if cell in refused or value in covers["values"]:
            continue
        if guess := closest(value, missing):
            missing.remove(guess)
            message = f"{quote(guess)} is missing, and here is {quote(value)}; did you mean {quote(guess)}?"
            yield Fault(rule, cell, message)
    if missing:
        yield Fault(rule, path, _how_to_cover(missing, covers))


def _route_to_values(covers: JsonObject) -> Route:
    route = [EACH]
    if "member" in covers:
        route.append(covers["member"])
    if covers.get("pooled"):
        route.append(EACH)
    return tuple(route)


def _coverage_is_undecidable(path: JsonPath, rows: list[Any], list_schema: JsonObject, refused: Refused) -> bool:
    """Whether a value may only seem to be missing, because the place that should hold it is malformed."""
    covers = list_schema["x-covers"]
    row_filters = _members_tested(list_schema["allOf"][0]["contains"]) - {covers.get("member")}
    if _any_refused(path, rows, row_filters, refused):
        return True
    cells: list[JsonPath] = [(*path, index) for index in range(len(rows))]
    if "member" in covers:
        cells = [(*row, covers["member"]) for row in cells]
    if covers.get("pooled"):
        for cell, items in follow(rows, _route_to_values(covers)[:-1], path):
            if isinstance(items, list):
                cells += ((*cell, index) for index in range(len(items)))
    return any(_is_malformed(cell, refused) for cell in cells)


def _row_is_undecidable(violation: Violation, refused: Refused) -> bool:
    """Whether a failed `contains` may be due to a value that already has its finding."""
    members = _members_tested(violation.node["contains"])
    return _any_refused(violation.path, violation.value, members, refused)


def _any_refused(path: JsonPath, rows: list[Any], members: set[str], refused: Refused) -> bool:
    """Whether the list, one of its rows, or one of those members of a row is already at fault."""
    if path in refused:
        return True
    for index in range(len(rows)):
        row = (*path, index)
        if _is_malformed(row, refused) or any((*row, member) in refused for member in members):
            return True
    return False


def _is_malformed(path: JsonPath, refused: Refused) -> bool:
    """Whether the value was refused for a worse reason than being unknown."""
    return path in refused and refused[path] != "enum"


def _members_tested(condition: JsonObject) -> set[str]:
    members = set(condition.get("properties", ()))
    for part in condition.get("allOf", ()):
        members |= _members_tested(part)
    return members


def _how_to_cover(missing: list[str], covers: JsonObject) -> str:
    if len(missing) == 1:
        them, each, new_rows = "it", "it", "one"
    else:
        them, each, new_rows = "them", "each", "one for each"
    if "member" not in covers:
        return f"lacks {listing(missing)}; add {them}"
    if covers.get("pooled"):
        row = "row that was run" if "where" in covers else "row"
        return f"no {row} has {listing(missing, 'or')} in `{covers['member']}`; add {each} to one"
    return f"no row has the `{covers['member']}` {listing(missing, 'or')}; add {new_rows}"
