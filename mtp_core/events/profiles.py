"""Replaying a speaker log: the life cycle of voice profiles, and when a name may be shown as a fact."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from mtp_core.base.wording import quote
from mtp_core.events.breach import SPEAKER_CORRECTION, Breach
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_models.dicts.speaker_log import SpeakerEvent, SpeakerEventName

_LIVE = {"unknown": "unknown", "enrolled": "enrolled"}

# For each event and member, the moves of the profile that it names. In any other state the event is a breach.
TRANSITIONS: dict[SpeakerEventName, dict[Literal["profile", "into"], dict[str, str]]] = {
    "unknown_created": {"profile": {"absent": "unknown"}},
    "enrolled": {"profile": dict.fromkeys(("absent", "unknown", "enrolled", "deleted"), "enrolled")},
    "recognized": {"profile": _LIVE},
    "corrected": {"profile": _LIVE},
    "merged": {"profile": _LIVE, "into": _LIVE},
    "split": {"profile": _LIVE, "into": {"absent": "unknown", **_LIVE}},
    "deleted": {"profile": dict.fromkeys(("absent", "unknown", "enrolled", "deleted"), "deleted")},
}

_FROM_A_PROFILE = {"voice_profile_match", "recurring_meeting_memory"}
# These go against what a user said of a voice, so they fail the flow that tests it.
_AGAINST_THE_USER = {"correction-overridden", "deleted-profile-used", "enrolment-without-consent"}


@dataclass
class Speaker:
    """One voice in one meeting."""

    corrected_to: str | None = None
    signals: set[str] = field(default_factory=set)
    """Every signal ever logged for this speaker. An ambiguity lasts until the user corrects the name."""


@lru_cache(maxsize=4096)
def name_parts(name: str | None) -> frozenset[str]:
    """`Park, Mina` has the parts of `mina park`."""
    return frozenset(re.split(r"[\s,.]+", unicodedata.normalize("NFKC", name or "").casefold())) - {""}


def is_same_person(first: str | None, second: str) -> bool:
    return name_parts(first) <= name_parts(second) or name_parts(second) <= name_parts(first)


def confirmation_faults(
    recognition: SpeakerEvent, speaker: Speaker, *, is_ambiguous: bool, is_unfounded: bool
) -> Iterator[tuple[str, str]]:
    """The rule and the message of each reason why a confirmed recognition should have been a suggestion."""
    confidence, least = recognition["confidence"], least_confidence()
    if confidence < least:
        yield "identity-low-confidence", f"a name is confirmed at a confidence of {confidence}, under {least}"
    if speaker.corrected_to:
        return
    if is_ambiguous or "same_first_name_ambiguity" in speaker.signals:
        yield "identity-ambiguous-name", "a name that fits several people is confirmed; ask the user"
    if "borrowed_device_guardrail" in speaker.signals:
        yield "identity-borrowed-device", "a speaker on a borrowed device is confirmed; ask the user"
    # A correction counts only where the log holds it.
    if set(recognition["signals"]) - {"user_correction"} == {"face_match"}:
        yield "identity-face-alone", "a name is confirmed from a face alone; ask the user"
    if is_unfounded:
        yield "identity-unfounded", "this name is confirmed, but neither its profile nor a correction in the log has it"


@cache
def least_confidence() -> float:
    """The confidence that the manifest's contract requires of a confirmed name."""
    (condition,) = get_contract(MANIFEST).definition("NameCase")["allOf"]
    return float(condition["then"]["properties"]["confidence"]["minimum"])


class _Name(NamedTuple):
    """A profile's name. Names sort by authority: a user's correction beats an enrolment, then the later wins."""

    is_corrected: bool
    position: int
    text: str


class ProfileReplay:
    """Runs the events of a speaker log through the life cycle of voice profiles."""

    def __init__(self) -> None:
        self.exercised: set[str] = set()
        self.unsettled: set[str] = set()
        self._states: dict[str, str] = {}
        self._people: dict[str, frozenset[str]] = {}
        """For each live profile, the profiles merged with it, itself included. Together they are one person."""
        self._names: dict[str, _Name] = {}
        self._speakers: dict[tuple[str | None, str], Speaker] = defaultdict(Speaker)
        self._by_name_part: dict[str, set[str]] = defaultdict(set)
        """For each part of a name, the people who have it, each as the profile whose name counts."""
        self._indexed_parts: dict[str, frozenset[str]] = {}
        self._changed: set[str] = set()
        """The profiles whose people have changed since `_by_name_part` was brought up to date."""

    def step(self, position: int, event: SpeakerEvent) -> Iterator[Breach]:
        if fault := self._forbidden(event):
            yield _breach(position, *fault)
            return
        for member, moves in TRANSITIONS[event["event"]].items():
            if (id_ := event.get(member)) is not None:
                self._states[id_] = moves[self._states.get(id_, "absent")]
                self._people.setdefault(id_, frozenset([id_]))
                if event["event"] != "recognized":
                    self._changed.add(id_)
        for rule, message in self._apply(position, event):
            yield _breach(position, rule, message)

    def finish(self) -> Iterator[Breach]:
        return iter(())

    def _forbidden(self, event: SpeakerEvent) -> tuple[str, str] | None:
        """The rule and the message, if the event cannot happen now."""
        name = event["event"]
        for member, moves in TRANSITIONS[name].items():
            id_ = event.get(member)
            if id_ is not None and (state := self._states.get(id_, "absent")) not in moves:
                return _wrong_state(name, id_, state)
        if name in ("merged", "split") and event["profile"] == event["into"]:
            return "event-transition", f"`{name}` needs two profiles, not one twice"
        if name == "split" and event["profile"] not in self._people.get(event["into"], [event["profile"]]):
            return "event-transition", f"{quote(event['into'])} is another profile; split into a new or a merged one"
        if name == "recognized" and "profile" not in event and _FROM_A_PROFILE.intersection(event["signals"]):
            return "event-transition", "a voice or a memory was matched; give the `profile` that it matched"
        return None

    def _apply(self, position: int, event: SpeakerEvent) -> Iterator[tuple[str, str]]:
        id_ = event.get("profile", "")
        person, corrected = self._people.get(id_, frozenset()), self._correction_of(id_)
        match event["event"]:
            case "recognized":
                yield from self._recognise(event, id_)
            case "corrected":
                self._speakers[event.get("meeting"), event["speaker"]].corrected_to = event["name"]
                if person:
                    self._names[id_] = _Name(is_corrected=True, position=position, text=event["name"])
            case "enrolled":
                if not event["consent"]:
                    yield "enrolment-without-consent", f"{quote(id_)} is enrolled without consent"
                if corrected is None:
                    self._names[id_] = _Name(is_corrected=False, position=position, text=event["name"])
                elif name_parts(corrected) != name_parts(event["name"]):
                    yield _overridden(corrected, event["name"])
            case "merged":
                other = self._correction_of(event["into"])
                if corrected and other and name_parts(corrected) != name_parts(other):
                    yield _overridden(corrected, other)
                self._join(person | self._people[event["into"]])
            case "split":
                self._join(person - {event["into"]})
                self._join(frozenset([event["into"]]))
            case "deleted":
                self._changed |= person
                for profile in person:
                    self._states[profile] = "deleted"
                    del self._people[profile]
                    self._names.pop(profile, None)

    def _join(self, profiles: frozenset[str]) -> None:
        self._people |= dict.fromkeys(profiles, profiles)

    def _names_of(self, id_: str) -> list[_Name]:
        """The names of a profile and of those merged with it. The name that counts comes first."""
        profiles = self._people.get(id_, ())
        return sorted((self._names[profile] for profile in profiles if profile in self._names), reverse=True)

    def _correction_of(self, id_: str) -> str | None:
        return next((name.text for name in self._names_of(id_) if name.is_corrected), None)

    def _recognise(self, event: SpeakerEvent, id_: str) -> Iterator[tuple[str, str]]:
        speaker, names = self._speakers[event.get("meeting"), event["speaker"]], self._names_of(id_)
        shown = event.get("name") or None
        if shown is None and names:
            shown = names[0].text
        speaker.signals.update(event["signals"])
        if corrected := speaker.corrected_to or self._correction_of(id_):
            self.exercised.add(SPEAKER_CORRECTION)
            if name_parts(shown) != name_parts(corrected):
                yield _overridden(corrected, shown)
                return
        if event["confirmed"]:
            # A matched profile settles a shared full name. A shared first name stays ambiguous to a reader.
            is_ambiguous = (not id_ or len(name_parts(shown)) == 1) and self._people_called(shown) > 1
            fits = not names or any(is_same_person(shown, name.text) for name in names)
            is_unfounded = not corrected and (not fits or set(event["signals"]) == {"user_correction"})
            yield from confirmation_faults(event, speaker, is_ambiguous=is_ambiguous, is_unfounded=is_unfounded)

    def _people_called(self, name: str | None) -> int:
        for person in {self._people.get(id_, frozenset([id_])) for id_ in self._changed}:
            self._index(person)
        self._changed.clear()
        fitting = [self._by_name_part[part] for part in name_parts(name)]
        if not fitting:
            return 0
        return len(set.intersection(*fitting))

    def _index(self, person: frozenset[str]) -> None:
        foremost = max(self._names.keys() & person, key=lambda profile: self._names[profile], default=None)
        for profile in person:
            before = self._indexed_parts.get(profile, frozenset())
            parts = name_parts(self._names[profile].text if profile == foremost else None)
            for part in before - parts:
                self._by_name_part[part].remove(profile)
            for part in parts - before:
                self._by_name_part[part].add(profile)
            self._indexed_parts[profile] = parts


def _breach(position: int, rule: str, message: str) -> Breach:
    if rule in _AGAINST_THE_USER:
        return Breach(position, rule, message, (SPEAKER_CORRECTION,))
    return Breach(position, rule, message)


def _wrong_state(event_name: str, id_: str, state: str) -> tuple[str, str]:
    profile = quote(id_)
    if state == "deleted":
        return "deleted-profile-used", f"`{event_name}` uses {profile}, which was deleted, itself or through a merge"
    if state == "absent":
        return "event-transition", f"`{event_name}` names the profile {profile}, which was never enrolled or created"
    return "event-transition", f"`{event_name}` names the profile {profile}, which already exists"


def _overridden(corrected: str, given: str | None) -> tuple[str, str]:
    instead = f"the name {quote(given)}" if given else "no name"
    return "correction-overridden", f"the user corrected this to {quote(corrected)}, but it is given {instead}"
