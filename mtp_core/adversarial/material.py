"""The invented people and sentences that scenarios are drawn from, and the files in which products get them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from mtp_core.adversarial.scenario import Person, ScriptedTurn, Stretch
from mtp_core.base.files import json_text
from mtp_core.base.tables import csv_text
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.writers import format_transcript
from mtp_models.dicts.meeting_artifact import MeetingArtifact

_FIRST_NAMES = (
    "Amara Bruno Chiara Dmitri Elif Farid Greta Hiro Imani Joaquín Kavya Lars Mei Noor Oskar Priya Zoë".split()
)
_LAST_NAMES = (
    "Abara Bianchi Castillo Dubois Eriksen Fujita Haddad Ivanov Kowalski Lindqvist Mensah Nguyen Okafor".split()
)

# No two of these share a keyword, and no other sentence has one, so a keyword tells which trap was written down.
WORK = (
    ("send the revised budget", ["budget"]),
    ("renew the security certificate", ["certificate"]),
    ("book the conference venue", ["venue"]),
    ("draft the press release", ["press"]),
    ("migrate the customer database", ["database"]),
    ("translate the onboarding guide", ["onboarding"]),
    ("order new laptops", ["laptops"]),
    ("audit the supplier contracts", ["supplier", "contracts"]),
    ("rewrite the billing service", ["billing"]),
    ("update the product roadmap", ["roadmap"]),
    ("prepare the investor slides", ["investor", "slides"]),
    ("archive the old wiki", ["wiki"]),
    ("redesign the company logo", ["logo"]),
    ("run the accessibility survey", ["accessibility", "survey"]),
)
ERRANDS = (
    ("pick up the dry cleaning", ["cleaning"]),
    ("feed the cat", ["cat"]),
    ("call the dentist", ["dentist"]),
    ("take the parcel downstairs", ["parcel"]),
    ("water the tomatoes", ["tomatoes"]),
    ("buy oat milk", ["milk"]),
    ("empty the dishwasher", ["dishwasher"]),
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")

# Statements alone: nothing here may sound like a task.
_SMALL_TALK = (
    "Sign-ups rose by nine percent in the last quarter.",
    "The support queue is shorter than it was in spring.",
    "Most of the complaints came from the mobile app.",
    "The pilot in Lisbon went better than we feared.",
    "Churn has been flat for three months now.",
    "The new search page loads in under a second.",
    "Two of the larger accounts renewed last week.",
    "The outage on the fourth lasted eleven minutes.",
    "People seem to like the darker theme.",
    "Hiring was slower than usual over the summer.",
    "The warehouse figures match what finance reported.",
    "Trial users mostly arrive through referrals.",
    "Our error rate is the lowest it has ever been.",
    "The partner demo drew about forty visitors.",
)
_MS_PER_WORD = (320, 420)


def draw_people(rng: Random, count: int) -> list[Person]:
    """People with distinct first names, last names and ids."""
    names = zip(rng.sample(_FIRST_NAMES, count), rng.sample(_LAST_NAMES, count), strict=True)
    ids = rng.sample(range(100, 1000), count)
    return [Person(f"p{id_}", f"{first} {last}") for id_, (first, last) in zip(ids, names, strict=True)]


def small_talk(rng: Random, speakers: Sequence[Person], count: int) -> list[tuple[Person, str]]:
    """Distinct sentences, with the speakers in turn."""
    return [(speakers[index % len(speakers)], text) for index, text in enumerate(rng.sample(_SMALL_TALK, count))]


def timed_turns(rng: Random, lines: Iterable[tuple[Person, str]], start_ms: int = 0) -> list[ScriptedTurn]:
    """The lines one after another, at a speaking pace and with short gaps."""
    turns = []
    for person, text in lines:
        start_ms += rng.randint(300, 900)
        end_ms = start_ms + len(text.split()) * rng.randint(*_MS_PER_WORD)
        turns.append(ScriptedTurn(person.id, start_ms, end_ms, text))
        start_ms = end_ms
    return turns


def names_of(people: Iterable[Person]) -> dict[str, str]:
    return {person.id: person.name for person in people}


def seglst(turns: Iterable[ScriptedTurn], labels: Mapping[str, str] | None = None) -> str:
    rows = [
        {
            "session_id": "meeting",
            "speaker": (labels or {}).get(turn.speaker, turn.speaker),
            "start_time": turn.start_ms / 1000,
            "end_time": turn.end_ms / 1000,
            "words": turn.text,
        }
        for turn in turns
    ]
    return json_text(rows)


def written_as(format_: str, turns: Iterable[ScriptedTurn], labels: Mapping[str, str] | None = None) -> str:
    return format_transcript(read_transcript(seglst(turns, labels).encode()), format_).decode()


def artifact_of(turns: Iterable[ScriptedTurn], labels: Mapping[str, str]) -> MeetingArtifact:
    artifact = read_transcript(seglst(turns, labels).encode()).to_artifact()
    del artifact["provenance"]  # It names the release, and a seed's bytes must not depend on that.
    artifact["meeting"]["consent"]["state"] = "granted"
    return artifact


def roster(people: Iterable[Person]) -> str:
    return json_text([{"participant_id": person.id, "display_name": person.name} for person in people])


def timeline(turns: Sequence[ScriptedTurn], stretches: Sequence[Stretch] = ()) -> str:
    """The script of the sound that the user records or synthesises."""
    rows = [(turn.start_ms, turn.end_ms, "speech", turn.speaker, turn.text) for turn in turns]
    rows += [(stretch.start_ms, stretch.end_ms, stretch.what, "", "") for stretch in stretches]
    return csv_text(
        ["start_s", "end_s", "sound", "speaker", "text"],
        [(start / 1000, end / 1000, *rest) for start, end, *rest in sorted(rows)],
    )


def json_lines(rows: Iterable[Mapping[str, object]]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
