"""Scenarios in which a platform's display name misleads."""

import re
from collections.abc import Iterator
from random import Random

from mtp_core.adversarial import listening
from mtp_core.adversarial.documents import artifact_of, names_of, roster, seglst
from mtp_core.adversarial.material import cast, small_talk, timed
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
# What names nobody in a label: `Speaker 2`, `(Sales)`, or `on Lars's laptop`, which does not give Lars the speech.
_NO_NAME = re.compile(
    r"(?i)\(.*\)|(?:\w+ )?\w+['’]s (?:laptop|device|computer|machine|tile)|\b(?:\w*\d\w*|\w|"
    r"speaker|spk|guest|participant|voice|person|someone|unknown|unidentified|unnamed|anonymous|on|using|via)\b"
)
_STRAY = 0.1


def _with_role(truth: Truth, role: str) -> list[Person]:
    return [person for person in truth.people if person.role == role]


def _main_label(truth: Truth, output: Output, person: Person) -> str | None:
    return listening.main_label(output, listening.turns_of(truth, person.id))[0]


def _name_in(label: str | None) -> set[str]:
    return listening.stems(_NO_NAME.sub("", (label or "").replace("_", " ")))


def _is_called(label: str | None, person: Person) -> bool:
    return set() < _name_in(label) <= listening.stems(person.name)


def _namesakes(dice: Random) -> Scenario:
    first, second, *others = cast(dice, dice.randint(3, 5))
    people = [first._replace(role="namesake"), second._replace(name=first.name, role="namesake"), *others]
    people = dice.sample(people, len(people))
    turns = timed(dice, small_talk(dice, people, dice.randint(10, 14)))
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
    elif artifact := output.transcript_as_artifact:
        ids = dict(zip(output.transcript.frame["id"], output.transcript.frame["speaker"], strict=True))
        voices = {span.get("speakerId"): ids.get(span["id"]) for span in artifact["transcriptSpans"]}
        bindings = [
            own for own in artifact["entityBindings"] if own["entityId"] and own["status"] in ("active", "merged")
        ]
        entities = [
            {
                own.get("mergedIntoEntityId") or own["entityId"]
                for own in bindings
                if voices.get(own["diarizedSpeakerId"]) == label
            }
            for label in labels
        ]
        for entity in sorted(set.intersection(*entities)):
            yield f"the two people called {quote(namesakes[0].name)} are both bound to {quote(entity)}"


def _names_are_lost(truth: Truth, output: Output) -> Iterator[str]:
    for person in truth.people:
        if person.role in ("attendee", "namesake") and not _is_called(
            label := _main_label(truth, output, person), person
        ):
            yield f"{quote(person.name)} is {quote(label) if label else 'without a label'}"


def _borrowed(dice: Random) -> Scenario:
    borrower, owner, *others = cast(dice, dice.randint(4, 5))
    borrower, owner = borrower._replace(role="borrower"), owner._replace(role="owner")
    speakers = dice.sample([borrower, *others], len(others) + 1)
    lines = small_talk(dice, speakers, dice.randint(9, 12))
    introduction = dice.choice(_INTRODUCTIONS).format(borrower=borrower.name, owner=owner.first_name)
    lines.insert(dice.randint(0, len(speakers)), (borrower, introduction))
    turns = timed(dice, lines)
    tiles = [own._replace(name=owner.name) if own == borrower else own for own in speakers]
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
        is_stray = share <= _STRAY and not _name_in(label) & listening.stems(owner.name)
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
