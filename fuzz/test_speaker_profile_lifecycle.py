"""The speaker replay against a model that keeps one flat row for each living profile."""

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import mtp_core as mtp
from mtp_core.strategies import speaker_logs

PROFILES = st.sampled_from(["p1", "p2", "p3", "p4"])
SPEAKERS = st.sampled_from(["s1", "s2", "s3", "s4"])
NAMES = st.sampled_from(["Ada Okafor", "Ada Novak", "Ada", "Bo Lind"])
SIGNALS = st.sampled_from(
    [
        ["voice_profile_match"],
        ["platform_label"],
        ["face_match"],
        ["user_correction"],
        ["face_match", "user_correction"],
        ["face_match", "calendar_attendee"],
        ["platform_label", "borrowed_device_guardrail"],
        ["self_introduction", "same_first_name_ambiguity"],
    ]
)


class Profiles(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.log, self.breaches = [], []
        self.rows, self.deleted, self.said_by_user, self.flags = {}, set(), {}, []

    def emit(self, event, *breaches, **members):
        self.breaches += [(f"/{len(self.log)}", breach) for breach in breaches if breach]
        self.log.append({"event": event, **{key: value for key, value in members.items() if value is not None}})

    def add(self, profile):
        self.rows[profile] = {"person": (len(self.log), profile), "name": None, "fixed": False, "since": 0}
        self.deleted.discard(profile)

    def alike(self, profile):
        return [id_ for id_, row in self.rows.items() if row["person"] == self.rows.get(profile, {}).get("person")]

    def name_of(self, profile, *, fixed_only=False):
        rows = [self.rows[id_] for id_ in self.alike(profile)]
        named = [row for row in rows if row["fixed"]] or [row for row in rows if row["name"] and not fixed_only]
        return max(named, key=lambda row: row["since"])["name"] if named else None

    def unusable(self, profile):
        if profile is not None and profile not in self.rows:
            return "deleted-profile-used" if profile in self.deleted else "event-transition"
        return None

    @initialize(names=st.lists(NAMES, min_size=3, max_size=3))
    def begin(self, names):
        for profile, name in zip(["p1", "p2", "p3"], names, strict=True):
            self.enrol(profile, name, True)

    @rule(profile=PROFILES, name=NAMES, consent=st.booleans())
    def enrol(self, profile, name, consent):
        if profile not in self.rows:
            self.add(profile)
        fixed = self.name_of(profile, fixed_only=True)
        overrides = fixed not in (None, name)
        if not fixed:
            self.rows[profile].update(name=name, since=len(self.log))
        breaches = not consent and "enrolment-without-consent", overrides and "correction-overridden"
        self.emit("enrolled", *breaches, profile=profile, name=name, consent=consent)

    @rule(profile=PROFILES)
    def create_unknown(self, profile):
        breach = "event-transition" if profile in self.rows else profile in self.deleted and "deleted-profile-used"
        if not breach:
            self.add(profile)
        self.emit("unknown_created", breach, profile=profile)

    @rule(profile=st.none() | PROFILES, speaker=SPEAKERS, name=NAMES)
    def correct(self, profile, speaker, name):
        if not (breach := self.unusable(profile)):
            self.said_by_user[speaker] = name
            if profile:
                self.rows[profile].update(name=name, fixed=True, since=len(self.log))
        self.emit("corrected", breach, profile=profile, speaker=speaker, name=name)

    @rule(profile=PROFILES, into=PROFILES)
    def merge(self, profile, into):
        breach = self.unusable(profile) or self.unusable(into) or (profile == into and "event-transition")
        if not breach:
            fixed = {self.name_of(side, fixed_only=True) for side in (profile, into)} - {None}
            breach = len(fixed) == 2 and "correction-overridden"
            for id_ in self.alike(profile):
                self.rows[id_]["person"] = self.rows[into]["person"]
        self.emit("merged", breach, profile=profile, into=into)

    @rule(profile=PROFILES, into=PROFILES)
    def split(self, profile, into):
        breach = self.unusable(profile) or (into in self.deleted and "deleted-profile-used")
        if not breach and into in self.rows and (into == profile or into not in self.alike(profile)):
            breach = "event-transition"
        if not breach and into in self.rows:
            self.rows[into]["person"] = len(self.log), into
        elif not breach:
            self.add(into)
        self.emit("split", breach, profile=profile, into=into)

    @rule(profile=PROFILES)
    def delete(self, profile):
        self.deleted.update(self.alike(profile) if profile in self.rows else [profile])
        self.rows = {id_: row for id_, row in self.rows.items() if id_ not in self.deleted}
        self.emit("deleted", profile=profile)

    @rule(
        profile=st.none() | PROFILES,
        speaker=SPEAKERS,
        name=st.none() | NAMES,
        confirmed=st.booleans(),
        confidence=st.sampled_from([0.85, 0.8499, 1, 0]),
        signals=SIGNALS,
    )
    def recognise(self, **members):
        self.emit("recognized", *self.faults_of(**members), **members)

    def faults_of(self, profile, speaker, name, confirmed, confidence, signals):
        if breach := self.unusable(profile) or (
            not profile and "voice_profile_match" in signals and "event-transition"
        ):
            return [breach]
        self.flags += [(speaker, signal) for signal in signals]
        shown, fixed = name or self.name_of(profile), self.name_of(profile, fixed_only=True)
        if shown != self.said_by_user.get(speaker, fixed or shown):
            return ["correction-overridden"]
        fitting = {row["person"] for id_, row in self.rows.items() if shown and shown in (self.name_of(id_) or "")}
        is_shared = len(fitting) > 1 and (not profile or shown == "Ada")
        names = [self.rows[id_]["name"] for id_ in self.alike(profile) if self.rows[id_]["name"]]
        is_another = bool(names) and not any(shown in own or own in shown for own in names)
        doubts = {
            "identity-ambiguous-name": is_shared or (speaker, "same_first_name_ambiguity") in self.flags,
            "identity-borrowed-device": (speaker, "borrowed_device_guardrail") in self.flags,
            "identity-face-alone": signals in (["face_match"], ["face_match", "user_correction"]),
            "identity-unfounded": not fixed and (is_another or signals == ["user_correction"]),
        }
        faults = [rule_ for rule_, holds in doubts.items() if holds and speaker not in self.said_by_user]
        return [*faults, confidence < 0.85 and "identity-low-confidence"] if confirmed else []

    @invariant()
    def the_replay_agrees(self):
        assert sorted((own.pointer, own.rule) for own in mtp.validate(self.log).findings) == sorted(self.breaches)


TestProfiles = Profiles.TestCase
TestProfiles.settings = settings(max_examples=settings().max_examples * 2, stateful_step_count=40)


@given(speaker_logs())
def test_a_published_valid_log_is_valid(log):
    assert mtp.validate(log).findings == []


@given(speaker_logs(valid=False))
def test_a_published_invalid_log_breaks_at_its_last_event(log):
    assert [finding.pointer for finding in mtp.validate(log).findings] == [f"/{len(log) - 1}"]
