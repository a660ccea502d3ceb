import codecs
import json

import pytest

import mtp_core as mtp
from mtp_core.events import capture, profiles
from mtp_core.validation.contracts import get_contract
from mtp_fixtures import FOLDER
from tests.support import ROOT, edited, load, located, mock_manifest

CAPTURE, SPEAKERS = FOLDER / "logs/capture.jsonl", FOLDER / "logs/speakers.jsonl"


def told(audio=True, transcript=True):
    return {"event": "consent_disclosed", "retain_audio": audio, "retain_transcript": transcript}


def log(*steps):
    """A string is an event's name, and then its `item` and `by`."""
    return [
        dict(zip(("event", "item", "by"), own.split(), strict=False)) if isinstance(own, str) else own for own in steps
    ]


def in_meeting(id_, *steps):
    return [event | {"meeting": id_} for event in log(*steps)]


def recording(**retention):
    return ["permission_granted", told(**retention), "capture_started", "audio_received"]


def enrol(profile, name, consent=True):
    return {"event": "enrolled", "profile": profile, "name": name, "consent": consent}


def seen(profile=None, *signals, **members):
    event = {"event": "recognized", "speaker": "s", "confirmed": True, "confidence": 0.85}
    return (
        event
        | {"signals": list(signals or ["voice_profile_match"])}
        | ({"profile": profile} if profile else {})
        | members
    )


def act(event, profile, into=None):
    return {"event": event, "profile": profile} | ({"into": into} if into else {})


ADA, BO = enrol("a", "Ada Okafor"), enrol("b", "Bo Lind")
FIXED = {"event": "corrected", "speaker": "s", "name": "Cy Park"}
ON = recording()


def verdicts(*logs):
    return {row["flow"]: row["machine_verdict"] for row in mtp.review_logs(logs)["qa_review_checklist"]}


@pytest.mark.parametrize(
    ("steps", "rule"),
    [
        (["permission_asked", told(), "capture_started"], "capture-without-permission"),
        (["permission_denied", told(), "audio_received"], "capture-without-permission"),
        (["permission_denied", "permission_granted"], "event-transition"),
        (["permission_granted", "audio_received"], "capture-without-consent"),
        (["capture_stopped"], "event-transition"),
        ([*ON, "capture_paused", "audio_received"], "audio-outside-capture"),
        ([*ON, "capture_stopped", "audio_received"], "audio-outside-capture"),
        ([*ON, "permission_revoked", "audio_received"], "capture-after-revocation"),
        ([*ON, "bot_removed", "capture_started"], "capture-after-revocation"),
        ([*ON, "bot_removed", "permission_asked", "permission_granted", "audio_received"], "audio-outside-capture"),
        ([*ON, "audio_deleted", "exported audio user"], "deleted-item-shared"),
        ([*ON, "transcript_deleted", "made_private transcript", "shared transcript"], "deleted-item-shared"),
        ([*ON, "made_private audio", "shared audio"], "private-item-shared"),
        ([*ON, "made_private audio", "exported audio user", "shared audio product"], "private-item-shared"),
        ([*recording(transcript=False), "audio_deleted", "shared transcript"], "retention-exceeded"),
        ([*in_meeting("m", *ON), *in_meeting("other", "audio_received")], "capture-without-permission"),
        ([enrol("a", "Ada", consent=False)], "enrolment-without-consent"),
        ([seen("a")], "event-transition"),
        ([ADA, act("deleted", "a"), seen("a", confirmed=False)], "deleted-profile-used"),
        ([ADA, act("deleted", "a"), seen(name="Ada Okafor")], "event-transition"),
        ([ADA, BO, act("merged", "a", "b"), act("deleted", "a"), seen("b")], "deleted-profile-used"),
        ([ADA, BO, act("merged", "a", "b"), act("deleted", "b"), seen("a")], "deleted-profile-used"),
        ([ADA, BO, act("deleted", "a"), act("merged", "a", "b")], "deleted-profile-used"),
        ([ADA, FIXED, seen("a", confidence=1)], "correction-overridden"),
        ([ADA, FIXED | {"profile": "a"}, seen("a", speaker="t", name="Ada Okafor")], "correction-overridden"),
        ([ADA, BO, FIXED | {"profile": "a"}, act("merged", "a", "b"), BO], "correction-overridden"),
        ([ADA, seen("a", confidence=0.8499)], "identity-low-confidence"),
        ([ADA, seen("a", "same_first_name_ambiguity")], "identity-ambiguous-name"),
        ([ADA, enrol("b", "Ada Novak"), seen(None, "self_introduction", name="ada")], "identity-ambiguous-name"),
        ([ADA, seen("a", "platform_label", "borrowed_device_guardrail")], "identity-borrowed-device"),
        ([ADA, enrol("b", "Novak, Ada"), seen(None, "platform_label", name="Ada")], "identity-ambiguous-name"),
        ([ADA, enrol("b", "Ada Okafor"), seen(None, "platform_label", name="Ada Okafor")], "identity-ambiguous-name"),
        ([ADA, seen("a", "borrowed_device_guardrail", confirmed=False), seen("a")], "identity-borrowed-device"),
        ([ADA, seen("a", name="Bo Lind")], "identity-unfounded"),
        ([seen(None, "user_correction", name="Bo Lind")], "identity-unfounded"),
        ([ADA, seen("a", "face_match")], "identity-face-alone"),
        ([ADA, seen("a", "face_match", "user_correction")], "identity-face-alone"),
    ],
)
def test_the_last_event_is_the_breach(steps, rule):
    assert located(mtp.validate(log(*steps))) == [(rule, f"/{len(steps) - 1}")]


@pytest.mark.parametrize(
    "steps",
    [
        [*ON, "capture_paused", "capture_started", "audio_received", "bot_removed", "capture_stopped"],
        [*ON, "capture_stopped", "audio_deleted", "shared transcript"],
        [*ON, "made_private audio", "shared audio user", "exported audio"],
        [*recording(audio=False), "audio_deleted", "audio_received", "capture_stopped", "audio_deleted"],
        recording(audio=False),
        [ADA, seen("a"), seen("a", "face_match", confirmed=False, confidence=0.1)],
        [ADA, BO, act("merged", "a", "b"), act("split", "b", "a"), act("deleted", "b"), seen("a")],
        [
            ADA,
            BO,
            FIXED | {"profile": "b"},
            act("merged", "b", "a"),
            act("split", "a", "b"),
            seen("a", speaker="t", name="Ada"),
        ],
        [ADA, act("deleted", "a"), ADA, seen("a")],
        [FIXED, seen(None, "borrowed_device_guardrail", name="cy  park")],
        [ADA, FIXED | {"meeting": "earlier"}, seen("a", meeting="later")],
    ],
)
def test_lawful_logs(steps):
    assert mtp.validate(log(*steps)).findings == []


def test_a_promise_to_delete_is_broken_at_its_own_line_and_a_later_one_does_not_undo_it():
    steps = [*recording(transcript=False), told(), "capture_stopped", "audio_deleted"]
    assert located(mtp.validate(log(*steps))) == [("retention-exceeded", "/1")]


def test_times_run_forward_across_zones():
    times = ["2026-03-02T10:00:00+02:00", "2026-03-02T08:30:00", "2026-03-02T08:29:00Z", "noon"]
    events = [{"event": "permission_asked", "at": at} for at in times]
    assert located(mtp.validate(events)) == [("event-time", "/2/at"), ("event-time", "/3/at")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_breach_has_its_line(end):
    lines = [*map(json.dumps, log(*ON, "capture_stopped")), "", *[json.dumps({"event": "audio_received"})] * 2]
    result = mtp.validate(codecs.BOM_UTF8 + end.join(lines).encode())
    assert (result.contract, [finding.line for finding in result.findings]) == ("capture_log", [7, 8])


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        (b'{"event": "consent_disc', "json-syntax"),
        (b'{"event": "caf\xe9"}', "json-syntax"),
        (b'{"event": "consent_disclose"}', "enum"),
        (b'{"event": "consent_disclosed", "retain_audio": true}', "required"),
        (b'{"event": "audio_deleted", "n": NaN}', "number-finite"),
        (b"[1]", "type"),
    ],
)
def test_a_damaged_line_gives_one_finding_and_no_flow_passes(line, rule):
    lines = CAPTURE.read_bytes().splitlines()
    content = b"\n".join([*lines[:4], line, *lines[5:]])
    assert [(finding.rule, finding.line) for finding in mtp.validate(content).findings] == [(rule, 5)]
    assert set(verdicts(content).values()) == {"needs_human"}


@pytest.mark.parametrize("content", [b"", b"\n", b"[]", b"{}", '{"event": "shared"}'.encode("utf-16")])
def test_nothing_is_no_log(content):
    assert not mtp.validate(content, contract="capture_log")


def test_the_sample_logs_give_rows_that_a_manifest_takes(run):
    outcome = run("qa", CAPTURE, SPEAKERS, "--surface", "zoom", "--rows", "rows.json", "--format", "json")
    rows = load("rows.json")
    assert (outcome.code, {(row["machine_verdict"], row["verdict"]) for row in rows}) == (0, {("pass", "needs_human")})
    assert mtp.validate(outcome.out.encode()).findings == []
    assert mtp.validate(edited(mock_manifest(), {"/qa_review_checklist": rows})).findings == []


def test_a_flow_that_is_not_exercised_needs_a_human(run):
    assert set(verdicts(log(*ON), log(ADA, FIXED)).values()) == {"needs_human"}
    outcome = run("qa", CAPTURE)
    assert (outcome.code, outcome.out.count("needs_human")) == (1, 1)


@pytest.mark.parametrize(
    ("steps", "failing"),
    [
        (["permission_denied", "audio_received"], {"permission_denied"}),
        ([*ON, "capture_stopped", "audio_received"], {"capture_stopped"}),
        ([ADA, FIXED, seen("a")], {"speaker_correction"}),
        ([*recording(audio=False), "capture_stopped"], {"delete_audio"}),
        ([*ON, "audio_deleted", "shared audio"], {"delete_audio", "share_privacy_state"}),
        ([*ON, "made_private audio", "shared audio"], {"share_privacy_state"}),
    ],
)
def test_a_breach_in_one_log_fails_its_flows_whatever_the_others_show(steps, failing):
    assert {flow for flow, own in verdicts(CAPTURE, SPEAKERS, log(*steps)).items() if own != "pass"} == failing


def test_a_breach_outside_the_five_flows_leaves_its_log_unable_to_pass_one():
    assert verdicts(CAPTURE, SPEAKERS, [seen("never enrolled")])["speaker_correction"] == "needs_human"


@pytest.mark.parametrize(
    "steps", [[ADA, {"event": "deleted", "profile": "a"}, seen("a")], [enrol("a", "Ada", consent=False)]]
)
def test_a_voice_that_is_used_against_its_owners_will_fails(steps):
    assert verdicts(CAPTURE, SPEAKERS, steps)["speaker_correction"] == "fail"


def test_a_restart_does_not_settle_a_promise_to_delete():
    restarted = log(*recording(audio=False), "capture_stopped", "capture_started")
    assert verdicts(CAPTURE, restarted)["delete_audio"] == "needs_human"


def test_a_revocation_without_its_meeting_is_not_ignored():
    events = [*in_meeting("m", *ON), *log("permission_revoked"), *in_meeting("m", "audio_received")]
    assert located(mtp.validate(events)) == [("event-meeting", "/4/meeting")]


def test_a_log_of_one_slip_is_still_known_for_a_log():
    assert located(mtp.validate(b'{"event": "permission_grnted"}')) == [("enum", "/0/event")]


def test_the_tables_and_the_manual_have_every_event():
    page = (ROOT / "docs/events.md").read_text()
    for table, contract, names in [
        (capture.TRANSITIONS, "capture_log", "CaptureEventName"),
        (profiles.TRANSITIONS, "speaker_log", "SpeakerEventName"),
    ]:
        assert sorted(table) == sorted(get_contract(contract).vocabulary(names))
        assert [event for event in table if f"`{event}`" not in page] == []
