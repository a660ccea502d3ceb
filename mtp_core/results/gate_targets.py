"""Which systems are gated, which is the one to beat, and which meetings a baseline is compared on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.base.wording import check_choice, counted, listing, quote
from mtp_models.dicts.score_result import SharedMeetings

SystemNames: TypeAlias = str | Sequence[str] | None
T = TypeVar("T")

ENOUGH_MEETINGS = 6  # With five, no paired test can reach p = 0.05.

_MOST_LISTED = 20


def gated_systems(names: Collection[str], gate_systems: SystemNames) -> list[str]:
    """By default, all. A name that no system has is refused, or its gates would silently check nothing."""
    if not gate_systems:
        return list(names)
    if isinstance(gate_systems, str):
        gate_systems = [gate_systems]
    for name in gate_systems:
        check_choice("system", name, names)
    return [name for name in names if name in gate_systems]


def in_order_of_comparison(names: Collection[str], against: str | None) -> list[str]:
    """A result compares each system with its first, so `against` goes there."""
    if against is None:
        return list(names)
    check_choice("system", against, names)
    return [against, *(name for name in names if name != against)]


def baseline_of(system: str, earlier_systems: Mapping[str, T]) -> T:
    """The system of that name in a baseline. A baseline with one system serves any name."""
    if system in earlier_systems:
        return earlier_systems[system]
    if len(earlier_systems) != 1:
        raise UsageError(f"the baseline has no system {quote(system)}, only {_some(list(earlier_systems))}")
    return next(iter(earlier_systems.values()))


def share_meetings(now: Iterable[str], earlier: Iterable[str], noun: str = "meeting") -> SharedMeetings:
    now, earlier = set(now), set(earlier)
    if not now & earlier:
        raise UsageError(f"the baseline shares no {noun} with this run; it has {_some(sorted(earlier))}")
    return {"compared": sorted(now & earlier), "new": sorted(now - earlier), "gone": sorted(earlier - now)}


def shared_meetings_notice(shared: SharedMeetings, noun: str = "meeting") -> Finding:
    count = counted(len(shared["compared"]), f"shared {noun}")
    message = f"the baseline is compared on {count}: {_some(shared['compared'])}"
    if shared["new"]:
        message += f"; only this run has {_some(shared['new'])}"
    if shared["gone"]:
        message += f"; only the baseline has {_some(shared['gone'])}"
    return Finding(rule="shared-meetings", message=message)


def missing_systems_notices(names: Collection[str], earlier: Collection[str]) -> list[Finding]:
    """A baseline with one system serves any name, so that system is never missing."""
    missing = [name for name in earlier if name not in names]
    if len(earlier) < 2 or not missing:
        return []
    return [missing_systems_notice(missing)]


def missing_systems_notice(missing: Sequence[str]) -> Finding:
    message = f"the baseline has {_some(missing)}, which this run lacks, so no gate checks that"
    return Finding(rule="missing-system", message=message)


def offer_shared_meetings() -> str:
    return f"if meetings were added or removed, {option('shared_meetings')} compares on those that both have"


def other_calls_notice(shared: SharedMeetings) -> Finding:
    sides = []
    if shared["new"]:
        sides.append(f"only this run has {_some(shared['new'])}")
    if shared["gone"]:
        sides.append(f"only the baseline has {_some(shared['gone'])}")
    message = (
        f"the means are over different calls: {'; '.join(sides)}. A loss on the shared calls fails too, and is shown "
        f"with their means; {option('shared_meetings')} compares on those alone"
    )
    return Finding(rule="other-calls", message=message)


def few_meetings_notices(systems: int, meetings: int) -> list[Finding]:
    if systems < 2 or meetings >= ENOUGH_MEETINGS:
        return []
    message = (
        f"with {counted(meetings, 'meeting')}, no difference between systems can be significant; "
        f"that takes at least {ENOUGH_MEETINGS}"
    )
    return [Finding(rule="few-meetings", message=message)]


def _some(names: Sequence[str]) -> str:
    if not names:
        return "none"
    if len(names) <= _MOST_LISTED:
        return listing(names)
    return f"{listing(names[:_MOST_LISTED])}, among {len(names):,}"
