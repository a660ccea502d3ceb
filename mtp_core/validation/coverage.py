"""Findings about a list as a whole: values that it lacks, or a row that it needs.

An `x-covers` annotation lists the `values` that a list must hold: as its items, or in one `member` of its rows.
If it is `pooled`, that member is itself a list, and the rows hold the values between them.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import closest, listing, quote
from mtp_core.validation.contracts import rule_id
from mtp_core.validation.engines import Violation
from mtp_core.validation.findings import Fault
from mtp_core.validation.routes import EACH, Route, follow

# For each value that is already at fault, the keyword that refused it.
Refused = Mapping[JsonPath, str]


def missing_values(groups: Iterable[list[Violation]], refused: Refused) -> list[Fault]:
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


def row_is_undecidable(violation: Violation, refused: Refused) -> bool:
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
