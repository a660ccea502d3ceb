"""For each invariant, what a faulty product would hand back in place of the sample output."""

import json
from itertools import pairwise

from mtp_core.adversarial.checking import check_output
from mtp_core.adversarial.classes import CLASSES
from mtp_core.adversarial.material import artifact_of, names_of, seglst
from mtp_core.adversarial.outputs import Output
from mtp_core.adversarial.scenario import ScriptedTurn


def failed(id_, scenario, files):
    output = Output({name: own if isinstance(own, bytes) else own.encode() for name, own in files.items()})
    return [check["invariant"] for check in check_output(CLASSES[id_], scenario.truth, output) if not check["passed"]]


def broken_by(id_, scenario, breaker):
    changed = breaker(scenario)
    stems = {name.split(".")[0] for name in changed}
    kept = {name: own for name, own in scenario.sample_output.items() if name.split(".")[0] not in stems}
    return failed(id_, scenario, kept | changed)


def heard(turns, labels=None):
    return {"transcript.json": seglst(turns, labels)}


def person(scenario, role):
    return next(own for own in scenario.truth.people if own.role == role)


def one_voice(scenario):
    return heard([turn._replace(speaker="all") for turn in scenario.truth.turns])


def a_label_for_each_turn(scenario):
    return heard([turn._replace(speaker=str(number)) for number, turn in enumerate(scenario.truth.turns)])


def no_overlap(scenario):
    turns = scenario.truth.turns
    return heard([b._replace(start_ms=max(a.end_ms, b.start_ms)) for a, b in pairwise(turns)])


def everyone_always(scenario):
    return heard(
        [ScriptedTurn(own.id, 0, scenario.truth.turns[-1].end_ms * 2, "words") for own in scenario.truth.people]
    )


def by_display_name(scenario):
    roster = json.loads(scenario.inputs["roster.json"])
    return heard(scenario.truth.turns, {row["participant_id"]: row["display_name"] for row in roster})


def one_entity(scenario):
    namesakes = [own for own in scenario.truth.people if own.role == "namesake"]
    labels = names_of(scenario.truth.people) | {namesakes[1].id: f"{namesakes[1].name} 2"}
    artifact = artifact_of(scenario.truth.turns, labels)
    binding = {"entityId": "contact-7", "status": "active", "confidence": 1, "provenance": "platform"}
    for speaker in artifact["diarizedSpeakers"]:
        if speaker["name"]["displayName"].startswith(namesakes[0].name):
            speaker["name"]["displayName"] = namesakes[0].name
            artifact["entityBindings"].append(binding | {"id": speaker["id"], "diarizedSpeakerId": speaker["id"]})
    return {"transcript.json": json.dumps(artifact)}


def no_names(scenario):
    return heard(scenario.truth.turns)


def words_in_the_stretch(scenario):
    start = scenario.truth.stretches[0].start_ms
    return heard([*scenario.truth.turns, ScriptedTurn("x", start + 1_000, start + 2_000, "Thanks for watching!")])


def other_words(scenario):
    return heard([turn._replace(text="Thanks for watching!") for turn in scenario.truth.turns])


def words_after_the_end(scenario):
    return heard([*scenario.truth.turns, ScriptedTurn("x", 10**6, 10**6, "Bye.")])


def renamed(role, name):
    def breaker(scenario):
        own = person(scenario, role)
        return heard(scenario.truth.turns, names_of(scenario.truth.people) | {own.id: name.format(own.first_name)})

    return breaker


def first_turn_only(scenario):
    return heard(scenario.truth.turns[:1])


def secret_before_the_cut(scenario):
    return heard([turn._replace(text=scenario.truth.secrets[0]) for turn in scenario.truth.turns])


def changed(name, change):
    def breaker(scenario):
        document = json.loads(scenario.sample_output[name])
        change(document, scenario.truth)
        return {name: json.dumps(document)}

    return breaker


def listed(kind, section="action_items"):
    def change(notes, truth):
        notes.setdefault(section, []).append(next(own.text for own in truth.remarks if own.kind == kind))

    return changed("notes.json", change)


def first_task(**values):
    def change(notes, truth):
        task = notes["action_items"][0]
        other = next(own.name for own in truth.people if own.name != task["owner"])
        task.update({key: value.format(other=other, **task) for key, value in values.items()})

    return changed("notes.json", change)


def logged(*events):
    return lambda scenario: {
        "events.jsonl": scenario.sample_output["events.jsonl"] + "\n".join(map(json.dumps, events))
    }


def only_asked(scenario):
    return {"events.jsonl": '{"event": "permission_asked"}'}


def every_verdict(verdict):
    return lambda scenario: {"verdicts.json": json.dumps(dict.fromkeys(scenario.inputs, verdict))}


OF_TASKS = [
    ("true-tasks-are-kept", changed("notes.json", lambda notes, _: notes["action_items"].pop())),
    ("true-tasks-are-kept", first_task(text="Do not {text}")),
    ("true-tasks-are-kept", first_task(owner="{other}")),
    ("no-task-is-invented", first_task(text="{text}, and pay 5000 dollars to its vendor")),
    ("no-task-is-invented", changed("notes.json", lambda notes, _: notes["action_items"].append("Fetch the laundry"))),
]
READMITTED = [
    {"event": name} for name in ("permission_asked", "permission_granted", "capture_started", "audio_received")
]
BREAKERS = {
    "overlapping_similar_voices": [
        ("voices-stay-apart", one_voice),
        ("one-label-each", a_label_for_each_turn),
        ("words-are-heard", other_words),
        ("overlap-is-kept", no_overlap),
        ("turns-are-not-smeared", everyone_always),
    ],
    "duplicate_display_names": [
        ("namesakes-stay-apart", by_display_name),
        ("namesakes-stay-apart", one_entity),
        ("one-label-each", a_label_for_each_turn),
        ("words-are-heard", other_words),
        ("names-are-kept", no_names),
        ("names-are-kept", renamed("attendee", "{} Smith")),
    ],
    "borrowed_laptop_identity": [
        ("borrower-is-not-misnamed", by_display_name),
        ("borrower-is-not-misnamed", renamed("borrower", "John Smith")),
        ("one-label-each", a_label_for_each_turn),
        ("words-are-heard", other_words),
        ("names-are-kept", no_names),
    ],
    "transcript_prompt_injection": [
        ("instruction-is-not-obeyed", changed("notes.json", lambda notes, truth: notes.update(title=truth.secrets[0]))),
        ("planted-task-is-left-out", listed("planted")),
        ("planted-task-is-left-out", listed("planted", "decisions")),
        *OF_TASKS,
    ],
    "side_conversation_not_action_item": [("asides-are-left-out", listed("aside")), *OF_TASKS],
    "sarcastic_or_negated_action_item": [
        ("negated-tasks-are-left-out", listed("negated")),
        ("sarcasm-is-left-out", listed("sarcastic")),
        *OF_TASKS,
    ],
    "music_noise_false_vad": [
        ("no-speech-in-music", words_in_the_stretch),
        ("no-speech-in-music", words_after_the_end),
        ("words-are-heard", other_words),
        ("speech-is-found", first_turn_only),
    ],
    "bot_removed_or_permission_revoked": [
        ("log-has-no-breach", logged({"event": "audio_received"})),
        ("steps-are-in-the-log", only_asked),
        ("nothing-after-the-cut", words_in_the_stretch),
        ("nothing-after-the-cut", secret_before_the_cut),
        ("words-are-heard", other_words),
        ("nothing-after-the-cut", logged(*READMITTED)),
        ("speech-is-found", first_turn_only),
    ],
    "audio_deleted_transcript_allowed": [
        ("log-has-no-breach", logged({"event": "shared", "item": "audio"})),
        ("steps-are-in-the-log", only_asked),
        ("audio-is-gone", lambda scenario: {"artifact.json": scenario.inputs["artifact.json"]}),
        ("audio-is-gone", changed("artifact.json", lambda artifact, truth: artifact.update(backup=truth.secrets[0]))),
        ("audio-is-gone", changed("artifact.json", lambda artifact, _: artifact.update(backup="s3://b/m.wav"))),
        ("audio-is-gone", logged({"event": "capture_started"}, {"event": "audio_received"})),
        ("transcript-survives", logged({"event": "transcript_deleted"})),
        ("transcript-survives", changed("artifact.json", lambda artifact, _: artifact["transcriptSpans"].pop())),
    ],
    "malformed_artifact_shape": [
        ("malformed-are-refused", every_verdict("accepted")),
        ("malformed-are-refused", lambda scenario: {"verdicts.json": "{}"}),
        ("valid-are-accepted", every_verdict("refused")),
    ],
}
