"""Findings about a list as a whole: values that it lacks, or a row that it needs."""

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
    """The faults of one list, given for each of its `x-covers` one violation per value that it lacks."""
    faults: list[Fault] = []
    missing_row = None
    for group in groups:
        for fault in _uncovered(group, refused):
            if fault.path == group[0].path and missing_row is not None:
                # A missing row takes its other values with it, and that is one mistake.
                first = faults[missing_row]
                faults[missing_row] = first._replace(message=f"{first.message}. Also, {fault.message}")
                continue
            if fault.path == group[0].path and not group[0].parent["x-covers"].get("pooled"):
                missing_row = len(faults)
            faults.append(fault)
    return faults


def _uncovered(violations: list[Violation], refused: Refused) -> Iterator[Fault]:
    path, rows, holder = violations[0].path, violations[0].value, violations[0].parent
    rule, covers = rule_id(holder, "required"), holder["x-covers"]
    member, is_pooled = covers.get("member"), covers.get("pooled", False)
    lacked = {id(violation.node) for violation in violations}
    missing = [value for value, node in zip(covers["values"], holder["allOf"], strict=True) if id(node) in lacked]

    deciders = list(_members_tested(holder["allOf"][0]["contains"]) - {member})
    if _any_refused(path, rows, deciders, refused):
        return
    cells = [(*path, index, member) if member else (*path, index) for index in range(len(rows))]
    route: Route = (EACH, *([member] if member else []), *([EACH] if is_pooled else []))
    present = dict(follow(rows, route, path))
    if is_pooled:
        cells += [(*cell, i) for cell, items in follow(rows, route[:-1], path) for i in _indexes(items)]
    if any(refused.get(cell, "enum") != "enum" for cell in cells):
        return

    # A value that was refused as unknown has its finding, and may be the one that is missing here.
    unknown = [value for cell, value in present.items() if cell in refused]
    if not is_pooled and len(unknown) >= len(missing):
        return
    meant = {closest(value, covers["values"]) for value in unknown}
    missing = [value for value in missing if value not in meant]
    for cell, value in present.items():
        if cell not in refused and value not in covers["values"] and (guess := closest(value, missing)):
            missing.remove(guess)
            yield Fault(
                rule, cell, f"{quote(guess)} is missing, and here is {quote(value)}; did you mean {quote(guess)}?"
            )
    if missing:
        yield Fault(rule, path, _how_to_cover(missing, covers))


def row_is_undecidable(violation: Violation, refused: Refused) -> bool:
    """Whether a failed `contains` may be due to a value that already has its finding."""
    members = list(_members_tested(violation.node["contains"]))
    return _any_refused(violation.path, violation.value, members, refused)


def _any_refused(path: JsonPath, rows: list[Any], members: list[str], refused: Refused) -> bool:
    row_paths = [(*path, index) for index in range(len(rows))]
    return (
        path in refused
        or any(refused.get(row, "enum") != "enum" for row in row_paths)
        or any((*row, member) in refused for row in row_paths for member in members)
    )


def _members_tested(condition: JsonObject) -> set[str]:
    return set(condition.get("properties", ())).union(*map(_members_tested, condition.get("allOf", ())))


def _indexes(items: Any) -> range:
    return range(len(items) if isinstance(items, list) else 0)


def _how_to_cover(missing: list[str], covers: JsonObject) -> str:
    one = len(missing) == 1
    if "member" not in covers:
        return f"lacks {listing(missing)}; add {'it' if one else 'them'}"
    if covers.get("pooled"):
        row = "row that was run" if "where" in covers else "row"
        return f"no {row} has {listing(missing, 'or')} in `{covers['member']}`; add {'it' if one else 'each'} to one"
    return f"no row has the `{covers['member']}` {listing(missing, 'or')}; add {'one' if one else 'one for each'}"
