"""A scenario's turns and events, written as the files that products read."""

import json
from collections.abc import Iterable, Mapping, Sequence

from mtp_core.adversarial.scenario import Person, ScriptedTurn, Stretch
from mtp_core.base.files import json_text
from mtp_core.base.tables import csv_text
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.writers import format_transcript
from mtp_models.dicts.meeting_artifact import MeetingArtifact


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
