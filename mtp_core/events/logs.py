"""The replay of either log, as a rule of validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from mtp_core.base.wording import quote
from mtp_core.events.breach import Breach
from mtp_core.events.capture import CaptureReplay
from mtp_core.events.profiles import ProfileReplay
from mtp_core.validation.contracts import CAPTURE_LOG, LOGS
from mtp_core.validation.results import Fault
from mtp_core.validation.rules.annotated import read_timestamp
from mtp_core.validation.rules.subject import Subject
from mtp_models.dicts.capture_log import CaptureEvent
from mtp_models.dicts.speaker_log import SpeakerEvent


@dataclass
class Replay:
    """A validation rule that replays a log. It keeps what it found, for the QA verdicts."""

    events: list[CaptureEvent | SpeakerEvent] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)
    exercised: set[str] = field(default_factory=set)
    """The flows that the log put to the test."""
    unsettled: set[str] = field(default_factory=set)
    """The flows whose outcome was still open when the log ended."""
    is_whole: bool = False
    """Whether every line was replayed, in its meeting and in the order in which it happened."""

    def __call__(self, subject: Subject) -> Iterator[Fault]:
        if subject.contract.name not in LOGS or not subject.document:
            return
        is_capture = subject.contract.name == CAPTURE_LOG
        # After an event that cannot be read the state is unknown, and any breach might be a false one.
        readable = min((int(path[0]) for path in subject.refused), default=len(subject.document))
        self.events = subject.document[:readable]
        machine = CaptureReplay() if is_capture else ProfileReplay()
        for position, event in enumerate(subject.document[:readable]):
            self.breaches += machine.step(position, event)
        if not subject.refused:
            self.breaches += machine.finish()
        disorder = list(_time_faults(self.events, by_meeting=is_capture))
        disorder += _missing_meetings(self.events, is_capture=is_capture)
        self.exercised, self.unsettled = machine.exercised, machine.unsettled
        self.is_whole = not (subject.refused or disorder)
        yield from disorder
        yield from (Fault(breach.rule, (breach.position,), breach.message) for breach in self.breaches)


def _time_faults(events: Sequence[CaptureEvent | SpeakerEvent], *, by_meeting: bool) -> Iterator[Fault]:
    latest: dict[str | None, tuple[datetime, str]] = {}
    for position, event in enumerate(events):
        if "at" not in event:
            continue
        text = event["at"]
        scope = event.get("meeting") if by_meeting else None
        if (moment := read_timestamp(text)) is None:
            yield Fault("event-time", (position, "at"), f"{quote(text)} is not ISO 8601, like `2026-03-02T09:00:00Z`")
            continue
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        if scope in latest and moment < latest[scope][0]:
            message = f"{quote(text)} is before {quote(latest[scope][1])} above it; sort the log by time"
            yield Fault("event-time", (position, "at"), message)
        latest[scope] = moment, text


def _missing_meetings(events: Sequence[CaptureEvent | SpeakerEvent], *, is_capture: bool) -> Iterator[Fault]:
    """If some events name their meeting, all must: an event without one would apply to none of those meetings."""
    # In a speaker log only the events about a speaker belong to a meeting. Profiles outlive meetings.
    scoped = [(position, event) for position, event in enumerate(events) if is_capture or "speaker" in event]
    if not any("meeting" in event for _, event in scoped):
        return
    message = "`meeting` is missing, though other events have it; log this once for each meeting that it bears on"
    for position, event in scoped:
        if "meeting" not in event:
            yield Fault("event-meeting", (position, "meeting"), message)
