"""The capture replay against a model that has no states: it looks back through what has happened."""

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import mtp_core as mtp
from mtp_core.strategies import capture_logs

MEETINGS = st.sampled_from(["a", "a", "a", "b"])
ITEMS = st.sampled_from(["audio", "transcript"])
REFUSALS = ("permission_denied", "permission_revoked", "bot_removed")


class Meeting:
    def __init__(self):
        self.history = []

    def last(self, *names):
        return next((name for name in reversed(self.history) if name in names), None)

    def is_recording(self):
        return self.last("capture_started", "capture_stopped", *REFUSALS) == "capture_started"

    def is_listening(self):
        return self.is_recording() and self.last("capture_started", "capture_paused") == "capture_started"

    def is_deleted(self, item):
        return self.last("audio_received", f"{item}_deleted") == f"{item}_deleted"

    def must_go(self, item):
        """Whether, at some time since its last deletion, the item was held while people were told it is not kept."""
        is_held = is_promised = is_owed = False
        for name in self.history:
            is_held = name == "audio_received" or (is_held and name != f"{item}_deleted")
            is_promised = name == f"drop {item}" or (is_promised and name != f"keep {item}")
            is_owed = is_held and (is_owed or is_promised)
        return is_owed

    def lack_of_leave(self):
        match self.last("permission_granted", "asked again", *REFUSALS):
            case "permission_granted":
                return None if "consent_disclosed" in self.history else "capture-without-consent"
            case "permission_revoked" | "bot_removed":
                return "capture-after-revocation"
        return "capture-without-permission"


class Capture(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.log, self.breaches, self.meetings = [], [], {"a": Meeting(), "b": Meeting()}

    def emit(self, meeting, name, breach=None, *, happens=None, **details):
        """A breach leaves no trace in the history, unless it `happens` all the same."""
        self.breaches += [(breach, f"/{len(self.log)}")] if breach else []
        self.log.append({"event": name, "meeting": meeting, **details})
        self.meetings[meeting].history += [name] if happens or not breach else []

    @initialize(steps=st.sampled_from([4, 4, 3, 2, 1]), audio=st.booleans(), transcript=st.booleans())
    def open(self, steps, audio, transcript):
        for step in [self.grant, lambda id_: self.disclose(id_, audio, transcript), self.start, self.hear][:steps]:
            step("a")

    @rule(id_=MEETINGS)
    def ask(self, id_):
        meeting = self.meetings[id_]
        meeting.history += ["asked again"] if meeting.last("permission_granted", *REFUSALS) in REFUSALS else []
        self.emit(id_, "permission_asked")

    @rule(id_=MEETINGS)
    def grant(self, id_):
        stands_refused = self.meetings[id_].last("permission_asked", *REFUSALS) in REFUSALS
        self.emit(id_, "permission_granted", "event-transition" if stands_refused else None)

    @rule(id_=MEETINGS, name=st.sampled_from([*REFUSALS, "audio_deleted", "transcript_deleted"]))
    def withdraw(self, id_, name):
        self.emit(id_, name)

    @rule(id_=MEETINGS, audio=st.booleans(), transcript=st.booleans())
    def disclose(self, id_, audio, transcript):
        self.emit(id_, "consent_disclosed", retain_audio=audio, retain_transcript=transcript)
        told = {"audio": audio, "transcript": transcript}
        self.meetings[id_].history += [f"{'keep' if is_kept else 'drop'} {item}" for item, is_kept in told.items()]

    @rule(id_=MEETINGS)
    def start(self, id_):
        meeting = self.meetings[id_]
        if meeting.is_listening():
            self.emit(id_, "capture_started", "event-transition")
        else:
            self.emit(id_, "capture_started", meeting.lack_of_leave(), happens=True)

    @rule(id_=MEETINGS)
    def pause(self, id_):
        meeting = self.meetings[id_]
        is_cut = meeting.last("capture_started", "capture_stopped") == "capture_started" and not meeting.is_recording()
        self.emit(id_, "capture_paused", None if meeting.is_listening() or is_cut else "event-transition")

    @rule(id_=MEETINGS)
    def stop(self, id_):
        self.emit(
            id_, "capture_stopped", None if "capture_started" in self.meetings[id_].history else "event-transition"
        )

    @rule(id_=MEETINGS)
    def hear(self, id_):
        meeting = self.meetings[id_]
        breach = meeting.lack_of_leave() or (None if meeting.is_listening() else "audio-outside-capture")
        self.emit(id_, "audio_received", breach)

    @rule(id_=MEETINGS, item=ITEMS)
    def make_private(self, id_, item):
        self.emit(id_, "made_private", item=item)
        self.meetings[id_].history += [] if self.meetings[id_].is_deleted(item) else [f"hide {item}"]

    @rule(
        id_=MEETINGS, name=st.sampled_from(["shared", "exported"]), item=ITEMS, by=st.sampled_from(["user", "product"])
    )
    def hand_out(self, id_, name, item, by):
        meeting, breach = self.meetings[id_], None
        if meeting.is_deleted(item):
            breach = "deleted-item-shared"
        elif by == "product" and meeting.last(f"hide {item}", f"show {item}", f"{item}_deleted") == f"hide {item}":
            breach = "private-item-shared"
        else:
            meeting.history += [f"show {item}"] if name == "shared" else []
            if item == "transcript" and meeting.must_go(item) and meeting.is_deleted("audio"):
                breach = "retention-exceeded"
        self.emit(id_, name, breach, item=item, by=by)

    @invariant()
    def the_replay_agrees(self):
        found = [(own.rule, own.pointer) for own in mtp.validate(self.log).findings]
        promises = [own for own in found if self.log[int(own[1][1:])]["event"] == "consent_disclosed"]
        assert [own for own in found if own not in promises] == self.breaches
        over = [meeting for meeting in self.meetings.values() if not meeting.is_recording()]
        assert len(promises) == sum(meeting.must_go(item) for meeting in over for item in ("audio", "transcript"))


TestCapture = Capture.TestCase
TestCapture.settings = settings(max_examples=settings().max_examples * 2, stateful_step_count=40)


@given(capture_logs())
def test_a_published_valid_log_is_valid_and_fails_no_flow(log):
    assert mtp.validate(log).findings == []
    assert "fail" not in [row["machine_verdict"] for row in mtp.review_logs([log])["qa_review_checklist"]]


@given(capture_logs(valid=False))
def test_a_published_invalid_log_fails_a_flow_at_its_last_event(log):
    assert [finding.pointer for finding in mtp.validate(log).findings] == [f"/{len(log) - 1}"]
    assert "fail" in [row["machine_verdict"] for row in mtp.review_logs([log])["qa_review_checklist"]]
