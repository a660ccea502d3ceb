"""The transition table of capture: five small machines, and each event's moves in them."""

from collections.abc import Mapping
from typing import NamedTuple

_ITEM_STATES = ("kept", "private", "deleted")
STATES = {
    "permission": ("unasked", "asked", "granted", "denied", "revoked"),
    "consent": ("undisclosed", "disclosed"),
    "capture": ("idle", "running", "paused", "cut", "stopped"),
    "audio": _ITEM_STATES,
    "transcript": _ITEM_STATES,
}
"""Each machine starts in its first state. Capture is `cut` when others end it, and the product has yet to stop."""

ITEM = "item"
"""Stands for the machine that the event's `item` names."""


class Step(NamedTuple):
    machine: str
    moves: Mapping[str, str]
    """From each state in which the event may happen, to the next. In any other state it is a breach."""


def _needs(machine: str, *states: str) -> Step:
    """Allowed only in these states, and changes nothing."""
    return Step(machine, {state: state for state in states})


def _always(machine: str, **changes: str) -> Step:
    """Allowed in every state. Each keyword names a state that changes, and its value is the next state."""
    states = _ITEM_STATES if machine == ITEM else STATES[machine]
    return Step(machine, {state: changes.get(state, state) for state in states})


def _becomes(machine: str, target: str) -> Step:
    """Allowed in every state, and always leads to the target."""
    return Step(machine, dict.fromkeys(STATES[machine], target))


_CUT = _always("capture", running="cut", paused="cut")
_ALLOWED = (_needs("permission", "granted"), _needs("consent", "disclosed"))

# An event takes its steps in order, up to the first that has no move.
TRANSITIONS: dict[str, tuple[Step, ...]] = {
    "permission_asked": (_always("permission", unasked="asked", denied="asked", revoked="asked"),),
    "permission_granted": (Step("permission", dict.fromkeys(("unasked", "asked", "granted"), "granted")),),
    "permission_denied": (_becomes("permission", "denied"), _CUT),
    "permission_revoked": (_becomes("permission", "revoked"), _CUT),
    "bot_removed": (_becomes("permission", "revoked"), _CUT),
    "consent_disclosed": (_becomes("consent", "disclosed"),),
    "capture_started": (Step("capture", dict.fromkeys(("idle", "paused", "cut", "stopped"), "running")), *_ALLOWED),
    "capture_paused": (Step("capture", {"running": "paused", "cut": "cut"}),),
    "capture_stopped": (Step("capture", dict.fromkeys(("running", "paused", "cut", "stopped"), "stopped")),),
    "audio_received": (
        *_ALLOWED,
        _needs("capture", "running"),
        _always("audio", deleted="kept"),
        _always("transcript", deleted="kept"),
    ),
    "audio_deleted": (_becomes("audio", "deleted"),),
    "transcript_deleted": (_becomes("transcript", "deleted"),),
    "made_private": (_always(ITEM, kept="private"),),
    "shared": (_needs(ITEM, "kept"),),
    "exported": (_needs(ITEM, "kept"),),
}

# A user may hand out what they made private. Only sharing it ends its privacy.
BY_USER: dict[str, tuple[Step, ...]] = {
    "shared": (Step(ITEM, {"kept": "kept", "private": "kept"}),),
    "exported": (_needs(ITEM, "kept", "private"),),
}
