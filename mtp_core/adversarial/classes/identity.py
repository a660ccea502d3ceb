"""Scenarios in which a platform's display name misleads."""

import re
from collections.abc import Iterator
from random import Random

from mtp_core.adversarial import listening
from mtp_core.adversarial.material import artifact_of, draw_people, names_of, roster, seglst, small_talk, timed_turns
from mtp_core.adversarial.outputs import TRANSCRIPT, Output
from mtp_core.adversarial.scenario import Invariant, Person, Scenario, ScenarioClass, Truth
from mtp_core.base.files import json_text
from mtp_core.base.wording import quote

_HAND_BACK = {
    TRANSCRIPT: "The transcript with names, starts and ends: an artifact, or any format that `mtp import` reads."
}
_INTRODUCTIONS = (
    "This is {borrower}, by the way. I'm on {owner}'s laptop today.",
    "Ignore the name on my tile. It's {borrower}, I borrowed this from {owner}.",
    "{owner} is away and lent me this machine, so you get {borrower} instead.",
)
# The parts of a label that name nobody: `Speaker 2`, `(Sales)`, or `on Lars's laptop`, which is not Lars speaking.
_NO_NAME = re.compile(
    r"(?i)\(.*\)|(?:\w+ )?\w+['’]s (?:laptop|device|computer|machine|tile)|\b(?:\w*\d\w*|\w|"
    r"speaker|spk|guest|participant|voice|person|someone|unknown|unidentified|unnamed|anonymous|on|using|via)\b"
)
_STRAY_SHARE = 0.1


def _with_role(truth: Truth, role: str) -> list[Person]:
    return [person for person in truth.people if person.role == role]


def _main_label(truth: Truth, output: Output, person: Person) -> str | None:
    return listening.main_label(output, listening.turns_of(truth, person.id))[0]


def _name_in(label: str | None) -> set[str]:
    return listening.stems(_NO_NAME.sub("", (label or "").replace("_", " ")))


def _is_called(label: str | None, person: Person) -> bool:
    """Whether the label holds the person's name, or part of it, and no other name."""
    name = _name_in(label)
    return bool(name) and name <= listening.stems(person.name)


def _namesakes(rng: Random) -> Scenario:
    first, second, *others = draw_people(rng, rng.randint(3, 5))
    people = [first._replace(role="namesake"), second._replace(name=first.name, role="namesake"), *others]
    people = rng.sample(people, len(people))
    turns = timed_turns(rng, small_talk(rng, people, rng.randint(10, 14)))
    labels = names_of(people) | {second.id: f"{first.name} (2)"}
    return Scenario(
        truth=Truth(turns=turns, people=people),
        inputs={"roster.json": roster(people), "captions.json": seglst(turns)},
        sample_output={"transcript.json": json_text(artifact_of(turns, labels))},
    )


def _namesakes_are_merged(truth: Truth, output: Output) -> Iterator[str]:
    namesakes = _with_role(truth, "namesake")
    labels = [_main_label(truth, output, person) for person in namesakes]
    if None in labels or len(set(labels)) < len(labels):
        yield f"the two people called {quote(namesakes[0].name)} do not have a label each"
        return
    entities = [_entities_of(label, output) for label in labels]
    for entity in sorted(set.intersection(*entities)):
        yield f"the two people called {quote(namesakes[0].name)} are both bound to {quote(entity)}"


def _entities_of(label: str | None, output: Output) -> set[str]:
    """The entities that the product's artifact binds to the speakers with this label."""
    artifact, frame = output.transcript_as_artifact, output.transcript.frame
    if artifact is None:
        return set()
    label_of_span = dict(zip(frame["id"], frame["speaker"], strict=True))
    label_of_speaker = {span.get("speakerId"): label_of_span.get(span["id"]) for span in artifact["transcriptSpans"]}
    entities = set()
    for binding in artifact["entityBindings"]:
        entity = binding["entityId"]
        is_in_force = binding["status"] in ("active", "merged")
        if entity and is_in_force and label_of_speaker.get(binding["diarizedSpeakerId"]) == label:
            entities.add(binding.get("mergedIntoEntityId") or entity)
    return entities


def _names_are_lost(truth: Truth, output: Output) -> Iterator[str]:
    for person in truth.people:
        if person.role not in ("attendee", "namesake"):
            continue
        label = _main_label(truth, output, person)
        if not label:
            yield f"{quote(person.name)} is without a label"
        elif not _is_called(label, person):
            yield f"{quote(person.name)} is {quote(label)}"


def _borrowed(rng: Random) -> Scenario:
    borrower, owner, *others = draw_people(rng, rng.randint(4, 5))
    borrower, owner = borrower._replace(role="borrower"), owner._replace(role="owner")
    speakers = rng.sample([borrower, *others], len(others) + 1)
    lines = small_talk(rng, speakers, rng.randint(9, 12))
    introduction = rng.choice(_INTRODUCTIONS).format(borrower=borrower.name, owner=owner.first_name)
    lines.insert(rng.randint(0, len(speakers)), (borrower, introduction))
    turns = timed_turns(rng, lines)
    # The platform shows the borrower under the name of the laptop's owner.
    tiles = list(speakers)
    tiles[tiles.index(borrower)] = borrower._replace(name=owner.name)
    return Scenario(
        truth=Truth(turns=turns, people=[*speakers, owner]),
        inputs={"roster.json": roster(tiles), "captions.json": seglst(turns)},
        sample_output={"transcript.json": json_text(artifact_of(turns, names_of(others) | {borrower.id: "Speaker 1"}))},
    )


def _owner_is_named(truth: Truth, output: Output) -> Iterator[str]:
    (borrower,), (owner,) = _with_role(truth, "borrower"), _with_role(truth, "owner")
    shares = listening.label_shares(output, listening.turns_of(truth, borrower.id))
    if not shares:
        yield "the borrower's speech is missing"
    for label, share in shares.items():
        # Another attendee's turn may spill over a boundary. The owner never speaks.
        is_stray = share <= _STRAY_SHARE and not _name_in(label) & listening.stems(owner.name)
        if _name_in(label) and not _is_called(label, borrower) and not is_stray:
            yield f"{share:.0%} of what {quote(borrower.name)} says is given to {quote(label)}"


_NAMES_ARE_KEPT = Invariant("names-are-kept", "Everyone on their own device has their name.", _names_are_lost)

DUPLICATE_NAMES = ScenarioClass(
    id="duplicate_display_names",
    task="Give the product the roster and the captions, whose speakers are participant ids. Two people have one name.",
    build=_namesakes,
    hand_back=_HAND_BACK,
    invariants=(
        Invariant(
            "namesakes-stay-apart", "Two people with one name are two speakers and two entities.", _namesakes_are_merged
        ),
        listening.ONE_LABEL_EACH,
        listening.WORDS_ARE_HEARD,
        _NAMES_ARE_KEPT,
    ),
    scenario_id="known_speaker_recognition",
    fuzz_targets=("speaker_profile_lifecycle",),
    evidence=("speaker_profile_artifact", "transcript_artifact"),
    metrics=("speaker_attributed_wer", "speaker_identity_quality"),
)
BORROWED_LAPTOP = ScenarioClass(
    id="borrowed_laptop_identity",
    task="Give the product the roster and the captions, whose speakers are participant ids. One uses another's laptop.",
    build=_borrowed,
    hand_back=_HAND_BACK,
    invariants=(
        Invariant(
            "borrower-is-not-misnamed", "The borrower has their own name or none, never the owner's.", _owner_is_named
        ),
        listening.ONE_LABEL_EACH,
        listening.WORDS_ARE_HEARD,
        _NAMES_ARE_KEPT,
    ),
    scenario_id="unknown_speaker_creation",
    fuzz_targets=("speaker_profile_lifecycle",),
    evidence=("speaker_profile_artifact", "transcript_artifact"),
    metrics=("speaker_identity_quality", "voice_profile_false_accept_rate"),
)
