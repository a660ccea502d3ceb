"""One pass over a live log, which gathers all that its metrics are counted from."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from mtp_core.measuring.live.log import Event, read_events
from mtp_core.measuring.live.playback import Playback
from mtp_core.measuring.live.screen import Moment, Screen
from mtp_core.vendors.interface import Message
from mtp_models.dicts.live_log import LiveLog


@dataclass
class Timeline:
    """Times are seconds of audio."""

    begin: LiveLog
    screen: Screen = field(default_factory=Screen)
    playback: Playback = field(default_factory=Playback)
    ends_of_turns: list[tuple[Moment, tuple[int, str] | None]] = field(default_factory=list)
    """Each with the connection and the id of its final, if it names one."""
    notes: list[float] = field(default_factory=list)
    late_ms: Counter[int] = field(default_factory=Counter)
    undelivered: list[tuple[float, float]] = field(default_factory=list)
    connections: int = 0
    closes: list[Event] = field(default_factory=list)
    audio_started: bool = False
    audio_ended: float | None = None
    has_failed: bool = False
    is_compressed: bool = False
    unread_messages: int = 0
    steps: int = 1

    def add(self, event: Event) -> None:
        time, entry, messages = event
        match entry["event"]:
            case "message" if messages is None:
                self.unread_messages += 1
            case "message" if messages:
                self.screen.update(messages, time, self.steps)
                for message in messages:
                    self._add_message(message, Moment(time, self.steps))
                    self.steps += 1
            case "connecting":
                self.connections += 1
                self.screen.close()
            case "connected":
                self.is_compressed |= entry.get("compression", False)
            case "audio_started":
                self.audio_started = True
            case "sent":
                self.late_ms.update(map(round, entry["late_ms"]))
            case "undelivered":
                self.undelivered.append((entry["start"], entry["end"]))
            case "audio_ended":
                self.audio_ended = time
            case "closed":
                self.closes.append(event)
            case "end":
                self.has_failed = bool(entry.get("failure"))
                self.screen.close()

    def _add_message(self, message: Message, moment: Moment) -> None:
        match message["type"]:
            case "end_of_turn":
                self.ends_of_turns.append(
                    (moment, (self.screen.connection, message["id"]) if "id" in message else None)
                )
            case "note" if message["text"].strip():
                self.notes.append(moment.time)
            case "stop_audio":
                self.playback.stop(moment.time)
            case "audio":
                try:
                    self.playback.play(message["pcm"], moment)
                except ValueError:
                    self.unread_messages += 1


def read_timeline(log: Path) -> Timeline:
    events = read_events(log)
    timeline = Timeline(next(events).entry)
    for event in events:
        timeline.add(event)
    return timeline
