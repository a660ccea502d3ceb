"""Rules that any contract can switch on with an annotation."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache, partial

from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.base.wording import quote, suggestion
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import EACH, Route, follow, lies_on, parse_route, values_at
from mtp_core.validation.rules.subject import Subject


def ids_are_unique(subject: Subject) -> Iterator[Fault]:
    marks = subject.contract.marks("x-unique")
    ids_of_lists = values_at(subject.document, [(*route, EACH, "id") for route, _ in marks])
    for (route, rule), ids in zip(marks, ids_of_lists, strict=True):
        if len(set(ids)) == len(ids):
            continue
        first_use: dict[tuple[JsonPath, str], JsonPath] = {}
        for path, id_ in follow(subject.document, (*route, EACH, "id")):
            list_path = path[:-2]
            first = first_use.setdefault((list_path, id_), path)
            if first != path:
                yield Fault(rule, path, f"{quote(id_)} is already the id of {pointer_to(first[:-1])}; use each id once")


def references_resolve(subject: Subject) -> Iterator[Fault]:
    marks = subject.contract.marks("x-refers-to")
    targets = list(dict.fromkeys(reference["target"] for _, reference in marks))
    # One walk over the document gathers both the ids and the references to them.
    values = values_at(subject.document, [*map(parse_route, targets), *(route for route, _ in marks)])
    target_values, referring_values = values[: len(targets)], values[len(targets) :]
    ids = {target: frozenset(found) for target, found in zip(targets, target_values, strict=True)}
    for (route, reference), referring in zip(marks, referring_values, strict=True):
        target, known = parse_route(reference["target"]), ids[reference["target"]]
        used = set(referring).difference(reference.get("except", ()))
        dangling = used - known - demanded_values(subject, target)
        if not dangling or not _is_complete(subject, target):
            continue
        advise = cache(partial(suggestion, candidates=known, otherwise="add it there, or correct it here"))
        place = f"the id of a row in `{target[0]}`" if target[-1] == "id" else f"in `{target[0]}`"
        for path, value in follow(subject.document, route):
            if value in dangling:
                yield Fault(reference["rule"], path, f"{quote(value)} is not {place}; {advise(value)}")


def _is_complete(subject: Subject, target: Route) -> bool:
    """Whether every id at the target is known. If its list is absent or an id was refused, that id may be meant."""
    return target[0] in subject.document and not any(lies_on(path, target) for path in subject.refused)


def timestamps_are_iso(subject: Subject) -> Iterator[Fault]:
    for route, _ in subject.contract.marks("x-timestamp"):
        for path, text in follow(subject.document, route):
            if read_timestamp(text) is None:
                yield Fault("timestamp", path, f"{quote(text)} is not ISO 8601; write it like `2026-03-02T09:00:00Z`")


def demanded_values(subject: Subject, target: Route) -> set[str]:
    """The values that the contract demands at a route. If one is absent, that has its own finding."""
    demanded: set[str] = set()
    for list_route, covers in subject.contract.marks("x-covers"):
        route = (*list_route, EACH)
        if "member" in covers:
            route = (*route, covers["member"])
        if route == target:
            demanded.update(covers["values"])
    return demanded


def read_timestamp(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


RULES = (ids_are_unique, references_resolve, timestamps_are_iso)
