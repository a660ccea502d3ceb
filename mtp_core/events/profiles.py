"""Replaying a speaker log."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from mtp_core.events.breach import SPEAKER_CORRECTION, Breach
from mtp_core.events.identity import doubts, name_key
from mtp_core.validation.findings import JsonObject
from mtp_core.wording import quote

_LIVE = {"unknown": "unknown", "enrolled": "enrolled"}

# For each event and member, the moves of the profile that it names. In any other state the event is a breach.
TRANSITIONS: dict[str, dict[str, dict[str, str]]] = {
    "unknown_created": {"profile": {"absent": "unknown"}},
    "enrolled": {"profile": dict.fromkeys(("absent", "unknown", "enrolled", "deleted"), "enrolled")},
    "recognized": {"profile": _LIVE},
    "corrected": {"profile": _LIVE},
    "merged": {"profile": _LIVE, "into": _LIVE},
    "split": {"profile": _LIVE, "into": {"absent": "unknown", **_LIVE}},
    "deleted": {"profile": dict.fromkeys(("absent", "unknown", "enrolled", "deleted"), "deleted")},
}

_FROM_A_PROFILE = {"voice_profile_match", "recurring_meeting_memory"}


@dataclass(eq=False)
class _Person:
    """One profile, or several that were merged. They hold each other's voice, so they are deleted together."""

    profiles: set[str] = field(default_factory=set)
    name: str | None = None
    is_corrected: bool = False


class ProfileReplay:
    def __init__(self) -> None:
        self.exercised: set[str] = set()
        self._states: dict[str, str] = {}
        self._people: dict[str, _Person] = {}
        self._corrections: dict[tuple[str | None, str], str] = {}
        self._first_names: Counter[str] | None = None

    def step(self, position: int, event: JsonObject) -> Iterator[Breach]:
        if fault := self._forbidden(event):
            yield Breach(position, *fault)
            return
        for member, moves in TRANSITIONS[event["event"]].items():
            if (id_ := event.get(member)) is not None:
                self._states[id_] = moves[self._states.get(id_, "absent")]
                self._people.setdefault(id_, _Person({id_}))
        if event["event"] != "recognized":
            self._first_names = None
        for rule, message in self._apply(event):
            yield Breach(position, rule, message, (SPEAKER_CORRECTION,) if rule == "correction-overridden" else ())

    def finish(self) -> Iterator[Breach]:
        return iter(())

    def _forbidden(self, event: JsonObject) -> tuple[str, str] | None:
        name = event["event"]
        for member, moves in TRANSITIONS[name].items():
            id_ = event.get(member)
            if id_ is not None and (state := self._states.get(id_, "absent")) not in moves:
                if state == "deleted":
                    return (
                        "deleted-profile-used",
                        f"`{name}` uses {quote(id_)}, which was deleted, itself or through a merge",
                    )
                fault = "was never enrolled or created" if state == "absent" else "already exists"
                return "event-transition", f"`{name}` names the profile {quote(id_)}, which {fault}"
        if name in ("merged", "split") and event["profile"] == event["into"]:
            return "event-transition", f"`{name}` needs two profiles, not one twice"
        if name == "split" and event["into"] in self._people.keys() - self._people[event["profile"]].profiles:
            return "event-transition", f"{quote(event['into'])} is another profile; split into a new or a merged one"
        if name == "recognized" and "profile" not in event and _FROM_A_PROFILE.intersection(event["signals"]):
            return "event-transition", "a voice or a memory was matched; give the `profile` that it matched"
        return None

    def _apply(self, event: JsonObject) -> Iterator[tuple[str, str]]:
        person = self._people.get(event.get("profile", ""))
        match event["event"]:
            case "recognized":
                yield from self._recognise(event, person)
            case "corrected":
                self._corrections[event.get("meeting"), event["speaker"]] = event["name"]
                if person:
                    person.name, person.is_corrected = event["name"], True
            case "enrolled" if person:
                if not event["consent"]:
                    yield "enrolment-without-consent", f"{quote(event['profile'])} is enrolled without consent"
                yield from _renamed(person, event["name"])
            case "merged" if person:
                yield from self._merge(person, self._people[event["into"]])
            case "split" if person:
                person.profiles.discard(event["into"])
                self._people[event["into"]] = _Person({event["into"]})
            case "deleted" if person:
                for id_ in person.profiles:
                    self._states[id_] = "deleted"
                    del self._people[id_]

    def _merge(self, leaving: _Person, staying: _Person) -> Iterator[tuple[str, str]]:
        if leaving.name and (leaving.is_corrected or not staying.name):
            yield from _renamed(staying, leaving.name)
            staying.is_corrected |= leaving.is_corrected
        staying.profiles |= leaving.profiles
        self._people |= dict.fromkeys(leaving.profiles, staying)

    def _recognise(self, event: JsonObject, person: _Person | None) -> Iterator[tuple[str, str]]:
        shown = event.get("name") or (person.name if person else None)
        of_speaker = self._corrections.get((event.get("meeting"), event["speaker"]))
        if corrected := of_speaker or (person.name if person and person.is_corrected else None):
            self.exercised.add(SPEAKER_CORRECTION)
            if shown is None or name_key(shown) != name_key(corrected):
                yield _overridden(corrected, shown)
                return
        if event["confirmed"]:
            is_shared = shown is not None and self._first_name_counts()[name_key(shown)] > 1
            yield from doubts(event, is_first_name_shared=is_shared, is_corrected=of_speaker is not None)

    def _first_name_counts(self) -> Counter[str]:
        if self._first_names is None:
            names = (person.name for person in set(self._people.values()) if person.name)
            self._first_names = Counter(name_key(name).partition(" ")[0] for name in names)
        return self._first_names


def _renamed(person: _Person, name: str) -> Iterator[tuple[str, str]]:
    if not person.is_corrected:
        person.name = name
    elif person.name and name_key(person.name) != name_key(name):
        yield _overridden(person.name, name)


def _overridden(corrected: str, given: str | None) -> tuple[str, str]:
    instead = f"the name {quote(given)}" if given else "no name"
    return "correction-overridden", f"the user corrected this to {quote(corrected)}, but it is given {instead}"
