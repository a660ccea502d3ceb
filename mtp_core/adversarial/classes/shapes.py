"""A pile of artifacts, of which some break the contract."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import cast

from mtp_core.adversarial.material import artifact_of, draw_people, names_of, small_talk, timed_turns
from mtp_core.adversarial.outputs import VERDICTS, Output
from mtp_core.adversarial.scenario import Invariant, Scenario, ScenarioClass, Truth
from mtp_core.base.files import json_text
from mtp_core.base.json_values import JsonObject

# Each is given the artifact and one of its spans.
_Change = Callable[[JsonObject, JsonObject], object]

_BREAKING: tuple[_Change, ...] = (
    lambda artifact, span: artifact.update(schemaVersion="eliza.meeting_artifact.v0"),
    lambda artifact, span: artifact.pop("diarizedSpeakers"),
    lambda artifact, span: artifact["meeting"].pop("consent"),
    lambda artifact, span: artifact["meeting"].update(captureMode="telepathy"),
    lambda artifact, span: artifact["media"][0].update(url="../recording.wav"),
    lambda artifact, span: artifact["media"][0].update(fileId="file-1"),
    lambda artifact, span: artifact["transcriptSpans"].append(span),
    lambda artifact, span: artifact["notes"].append({"id": "n", "text": span["text"], "transcriptSpanIds": []}),
    lambda artifact, span: span.update(endMs=span["startMs"]),
    lambda artifact, span: span.update(startMs=-1),
    lambda artifact, span: span.update(startMs=str(span["startMs"])),
    lambda artifact, span: span.update(speakerId="nobody"),
    lambda artifact, span: span.update(words=None),
)
# Odd but valid, so that refusing whatever looks unusual does not pass.
_HARMLESS: tuple[_Change, ...] = (
    lambda artifact, span: None,
    lambda artifact, span: artifact.update(vendorExtension={"anything": [1, None]}),
    lambda artifact, span: artifact["transcriptSpans"].reverse(),
    lambda artifact, span: span.pop("speakerId"),
    lambda artifact, span: span.update(text=""),
    lambda artifact, span: span.update(startMs=span["startMs"] + 0.5),
)
# By whether the artifact is malformed.
_RIGHT_VERDICT = {True: "refused", False: "accepted"}


def _pile(rng: Random) -> Scenario:
    changes = [*rng.sample(_BREAKING, rng.randint(7, 9)), *rng.sample(_HARMLESS, rng.randint(3, 4))]
    files, is_malformed = {}, {}
    for number, change in enumerate(rng.sample(changes, len(changes)), 1):
        people = draw_people(rng, 2)
        turns = timed_turns(rng, small_talk(rng, people, 3))
        artifact = cast(JsonObject, artifact_of(turns, names_of(people)))  # The change may break its type.
        change(artifact, rng.choice(artifact["transcriptSpans"]))
        name = f"{number:02}.json"
        files[name] = json_text(artifact)
        is_malformed[name] = change in _BREAKING
    verdicts = {name: _RIGHT_VERDICT[is_broken] for name, is_broken in is_malformed.items()}
    return Scenario(
        truth=Truth(is_malformed=is_malformed), inputs=files, sample_output={"verdicts.json": json_text(verdicts)}
    )


def _wrong_verdicts(wanted: str, truth: Truth, output: Output) -> Iterator[str]:
    """The artifacts that should have had the wanted verdict, and did not."""
    for name, is_malformed in truth.is_malformed.items():
        if _RIGHT_VERDICT[is_malformed] != wanted:
            continue
        given = output.verdicts.get(name)
        if not given:
            yield f"`{name}` has no verdict"
        elif given != wanted:
            yield f"`{name}` was {given}"


MALFORMED_ARTIFACTS = ScenarioClass(
    id="malformed_artifact_shape",
    task="Have the product load each input as a meeting artifact.",
    build=_pile,
    hand_back={VERDICTS: "A JSON object with `accepted` or `refused` for each input's file name."},
    invariants=(
        Invariant(
            "malformed-are-refused",
            "Each artifact that breaks the contract is refused.",
            partial(_wrong_verdicts, "refused"),
        ),
        Invariant(
            "valid-are-accepted", "Each valid artifact is accepted, however odd.", partial(_wrong_verdicts, "accepted")
        ),
    ),
    scenario_id="clean_single_speaker",
    fuzz_targets=("canonical_artifact_schema", "importer_response_shapes"),
    evidence=("backend_logs", "transcript_artifact"),
    metrics=("transcript_quality",),
)
