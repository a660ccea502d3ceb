"""Replaying a speaker log."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.events.breach import SPEAKER_CORRECTION, Breach
from mtp_core.events.identity import Speaker, doubts, is_same_person, parts_of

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


class _Name(NamedTuple):
    """Of several, the greatest counts: a user's before a product's, and then the latest."""

    is_corrected: bool
    position: int
    text: str


class ProfileReplay:
    def __init__(self) -> None:
        self.exercised: set[str] = set()
        self.unsettled: set[str] = set()
        self._states: dict[str, str] = {}
        self._people: dict[str, frozenset[str]] = {}
        """Each living profile with all that are merged with it. They hold each other's voice."""
        self._names: dict[str, _Name] = {}
        self._speakers: dict[tuple[str | None, str], Speaker] = defaultdict(Speaker)
        self._known_by: dict[str, set[frozenset[str]]] | None = None

    def step(self, position: int, event: JsonObject) -> Iterator[Breach]:
        if fault := self._forbidden(event):
            yield Breach(position, *fault)
            return
        for member, moves in TRANSITIONS[event["event"]].items():
            if (id_ := event.get(member)) is not None:
                self._states[id_] = moves[self._states.get(id_, "absent")]
                self._people.setdefault(id_, frozenset([id_]))
        if event["event"] != "recognized":
            self._known_by = None
        for rule, message in self._apply(position, event):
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
        if name == "split" and event["profile"] not in self._people.get(event["into"], [event["profile"]]):
            return "event-transition", f"{quote(event['into'])} is another profile; split into a new or a merged one"
        if name == "recognized" and "profile" not in event and _FROM_A_PROFILE.intersection(event["signals"]):
            return "event-transition", "a voice or a memory was matched; give the `profile` that it matched"
        return None

    def _apply(self, position: int, event: JsonObject) -> Iterator[tuple[str, str]]:
        id_ = event.get("profile", "")
        person, corrected = self._people.get(id_, frozenset()), self._correction_of(id_)
        match event["event"]:
            case "recognized":
                yield from self._recognise(event, id_)
            case "corrected":
                self._speakers[event.get("meeting"), event["speaker"]].corrected_to = event["name"]
                self._names |= {id_: _Name(True, position, event["name"])} if person else {}
            case "enrolled":
                if not event["consent"]:
                    yield "enrolment-without-consent", f"{quote(id_)} is enrolled without consent"
                if corrected is None:
                    self._names[id_] = _Name(False, position, event["name"])
                elif parts_of(corrected) != parts_of(event["name"]):
                    yield _overridden(corrected, event["name"])
            case "merged":
                other = self._correction_of(event["into"])
                if corrected and other and parts_of(corrected) != parts_of(other):
                    yield _overridden(corrected, other)
                self._join(person | self._people[event["into"]])
            case "split":
                self._join(person - {event["into"]})
                self._join(frozenset([event["into"]]))
            case "deleted":
                for own in person:
                    self._states[own] = "deleted"
                    del self._people[own]
                    self._names.pop(own, None)

    def _join(self, profiles: frozenset[str]) -> None:
        self._people |= dict.fromkeys(profiles, profiles)

    def _names_of(self, id_: str) -> list[_Name]:
        return sorted((self._names[own] for own in self._people.get(id_, ()) if own in self._names), reverse=True)

    def _correction_of(self, id_: str) -> str | None:
        return next((name.text for name in self._names_of(id_) if name.is_corrected), None)

    def _recognise(self, event: JsonObject, id_: str) -> Iterator[tuple[str, str]]:
        speaker, names = self._speakers[event.get("meeting"), event["speaker"]], self._names_of(id_)
        shown = event.get("name") or (names[0].text if names else None)
        speaker.signals.update(event["signals"])
        if corrected := speaker.corrected_to or self._correction_of(id_):
            self.exercised.add(SPEAKER_CORRECTION)
            if parts_of(shown) != parts_of(corrected):
                yield _overridden(corrected, shown)
                return
        if event["confirmed"]:
            # A matched profile tells namesakes apart. It does not make a first name mean one of them to a reader.
            is_ambiguous = (not id_ or len(parts_of(shown)) == 1) and self._people_called(shown) > 1
            fits = not names or any(is_same_person(shown, name.text) for name in names)
            is_unfounded = not corrected and (not fits or set(event["signals"]) == {"user_correction"})
            yield from doubts(event, speaker, is_ambiguous=is_ambiguous, is_unfounded=is_unfounded)

    def _people_called(self, name: str | None) -> int:
        if self._known_by is None:
            self._known_by = defaultdict(set)
            for id_, person in self._people.items():
                for own in self._names_of(id_)[:1]:
                    for part in parts_of(own.text):
                        self._known_by[part].add(person)
        fitting = [self._known_by[part] for part in parts_of(name)]
        return len(set.intersection(*fitting)) if fitting else 0


def _overridden(corrected: str, given: str | None) -> tuple[str, str]:
    instead = f"the name {quote(given)}" if given else "no name"
    return "correction-overridden", f"the user corrected this to {quote(corrected)}, but it is given {instead}"
