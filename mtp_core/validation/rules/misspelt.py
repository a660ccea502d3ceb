"""Unknown members are allowed, but one that is nearly a known member is probably a slip, and nothing reads it."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from mtp_core.base.wording import outline, quote
from mtp_core.validation.contracts import MANIFEST, Contract
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import Route, follow, members_by_route, values_at
from mtp_core.validation.rules.subject import Subject

_OWN_PREFIXES = ("x-", "x_", "$", "_", "@")
# One letter turns a shorter name into another word: `text` and `next`, `wer` and `ser`.
_SHORTEST_WITH_TYPO = 5
_DIGITS = re.compile(r"\d+")


def members_are_not_misspelt(subject: Subject) -> Iterator[Fault]:
    members = _known_members(subject.contract)
    for (route, known), found in zip(members.items(), values_at(subject.document, list(members)), strict=True):
        # A member of any type may hold something other than the object that a condition describes.
        unknown = set().union(*[value for value in found if type(value) is dict]).difference(known)
        slips = _slips(unknown, known) if unknown else {}
        if not slips:
            continue
        for path, holder in follow(subject.document, route):
            if not isinstance(holder, dict):
                continue
            for name in holder:
                # The finding of a required member that is missing already points to the slip.
                if name in slips and (*path, slips[name]) not in subject.refused:
                    message = f"{quote(name)} is not in the contract, and is not read; did you mean `{slips[name]}`?"
                    yield Fault("misspelt-member", (*path, name), message)


@cache
def _known_members(contract: Contract) -> dict[Route, set[str]]:
    members = members_by_route(contract.root)
    if contract.name.startswith(MANIFEST):  # In `recompute`, every unknown member has a warning of its own.
        return {route: known for route, known in members.items() if route[:1] != ("recompute",)}
    return members


def _slips(unknown: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each name that differs from a known one only in case, in separators or by one letter, that known name."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extractOne

    by_outline = {outline(name): name for name in sorted(known)}
    long_outlines = [name for name in by_outline if len(name) >= _SHORTEST_WITH_TYPO]
    slips = {}
    for name in unknown:
        if name.startswith(_OWN_PREFIXES):
            continue
        written = outline(name)
        if written in by_outline:
            slips[name] = by_outline[written]
        elif match := extractOne(written, long_outlines, scorer=OSA.distance, score_cutoff=1):
            meant = match[0]
            if _DIGITS.findall(written) == _DIGITS.findall(meant):  # `p99` is no slip for `p95`.
                slips[name] = by_outline[meant]
    return slips
