"""Replaying a capture log through five small state machines."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from mtp_core.events.breach import CAPTURE_STOPPED, DELETE_AUDIO, PERMISSION_DENIED, SHARE_PRIVACY_STATE, Breach
from mtp_models.dicts.capture_log import CaptureEvent, CaptureItem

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

_ITEMS = get_args(CaptureItem)
_HANDED_OUT = ("shared", "exported")
_SITUATIONS = {
    "unasked": "before permission was asked",
    "asked": "before permission was granted",
    "denied": "after permission was denied",
    "revoked": "after permission was revoked or the bot was removed",
    "undisclosed": "before consent was disclosed",
    "idle": "before capture started",
    "running": "while capture runs",
    "paused": "while capture is paused",
    "cut": "after capture was cut off, and before it started again",
    "stopped": "after capture stopped",
    "private": "after it was made private, and not `by` the `user`",
    "deleted": "after it was deleted",
}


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


class CaptureReplay:
    """Runs the events of each meeting through the capture state machines."""

    def __init__(self) -> None:
        self.exercised: set[str] = set()
        """The QA flows that the log put to the test."""
        self.unsettled: set[str] = set()
        """The QA flows whose outcome was still open when the log ended."""
        self._meetings: dict[str | None, _Meeting] = defaultdict(lambda: _Meeting(self.exercised))

    def step(self, position: int, event: CaptureEvent) -> Iterator[Breach]:
        return self._meetings[event.get("meeting")].step(position, event)

    def finish(self) -> Iterator[Breach]:
        for meeting in self._meetings.values():
            if not meeting.is_recording:
                yield from meeting.broken_promises()
            elif any(meeting.broken_promises()):
                # The log was taken in mid-meeting, so the deletion may yet come.
                self.unsettled.add(DELETE_AUDIO)


def _steps_of(event: CaptureEvent) -> tuple[Step, ...]:
    name = event["event"]
    if event.get("by") == "user" and name in BY_USER:
        return BY_USER[name]
    return TRANSITIONS[name]


class _Meeting:
    def __init__(self, exercised: set[str]) -> None:
        self._exercised = exercised
        self._state = {machine: states[0] for machine, states in STATES.items()}
        self._promised: dict[str, int] = {}
        """The items that the latest disclosure says will not be kept, with that event's position."""
        self._must_delete: dict[str, int] = {}
        """The held items that must be deleted. A later disclosure does not undo the promise made for them."""
        self._held: set[str] = set()
        self._was_shared: set[str] = set()
        self._has_received_audio = False

    def step(self, position: int, event: CaptureEvent) -> Iterator[Breach]:
        name, was_recording = event["event"], self.is_recording
        for machine, moves in _steps_of(event):
            if machine == ITEM:
                machine = event["item"]
            if self._state[machine] not in moves:
                yield self._breach(position, name, machine)
                return
            self._state[machine] = moves[self._state[machine]]
        if name in _HANDED_OUT and event["item"] == "transcript" and self._transcript_outlives_audio:
            message = f"the transcript is {name} after its audio was deleted, though `retain_transcript` is false"
            yield Breach(position, "retention-exceeded", message, (DELETE_AUDIO, SHARE_PRIVACY_STATE))
        self._record(position, event)
        if was_recording and self._has_received_audio and not self.is_recording:
            self._exercised.add(CAPTURE_STOPPED)

    @property
    def is_recording(self) -> bool:
        return self._state["capture"] in ("running", "paused")

    def broken_promises(self) -> Iterator[Breach]:
        for item, position in sorted(self._must_delete.items()):
            message = f"this says that the {item} is not kept, but capture is over and no `{item}_deleted` follows"
            yield Breach(position, "retention-exceeded", message, (DELETE_AUDIO,))

    @property
    def _transcript_outlives_audio(self) -> bool:
        return "transcript" in self._must_delete and self._state["audio"] == "deleted"

    def _record(self, position: int, event: CaptureEvent) -> None:
        """Track what is held, what must be deleted, and which QA flows were exercised."""
        match event["event"]:
            case "permission_denied":
                self._exercised.add(PERMISSION_DENIED)
            case "consent_disclosed":
                is_kept = {"audio": event["retain_audio"], "transcript": event["retain_transcript"]}
                self._promised = {item: position for item in _ITEMS if not is_kept[item]}
                self._must_delete |= dict.fromkeys(self._held & self._promised.keys(), position)
            case "audio_received":
                self._has_received_audio = True
                self._held = set(_ITEMS)
                self._must_delete |= self._promised
            case "audio_deleted" | "transcript_deleted" as name:
                item = name.removesuffix("_deleted")
                if item == "audio" and item in self._held:
                    self._exercised.add(DELETE_AUDIO)
                self._held.discard(item)
                self._must_delete.pop(item, None)
            case "shared":
                self._was_shared.add(event["item"])
            case "made_private" if event["item"] in self._was_shared:
                self._exercised.add(SHARE_PRIVACY_STATE)

    def _breach(self, position: int, name: str, machine: str) -> Breach:
        """The breach of an event that the machine's current state forbids."""
        state = self._state[machine]
        if machine in _ITEMS:
            flows: tuple[str, ...] = (SHARE_PRIVACY_STATE,)
            if machine == "audio" and state == "deleted":
                flows += (DELETE_AUDIO,)
            return Breach(position, f"{state}-item-shared", f"the {machine} is {name} {_SITUATIONS[state]}", flows)

        message = f"`{name}` comes {_SITUATIONS[state]}"
        if machine == "capture" and name == "audio_received":
            return Breach(position, "audio-outside-capture", message, (CAPTURE_STOPPED,))
        if machine == "capture":
            return Breach(position, "event-transition", message, (CAPTURE_STOPPED,))
        if name == "permission_granted":
            message += ", with no new `permission_asked`"
            return Breach(position, "event-transition", message, (PERMISSION_DENIED,))
        if state == "revoked":
            return Breach(position, "capture-after-revocation", message, (PERMISSION_DENIED, CAPTURE_STOPPED))
        return Breach(position, f"capture-without-{machine}", message, (PERMISSION_DENIED,))
