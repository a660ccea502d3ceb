"""The table of conditions, and reading their names. A new condition is one function and one line."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mtp_core.audio.stress import channels, mixing, overlap, room
from mtp_core.audio.stress.inputs import Details, Scene
from mtp_core.base.errors import UsageError
from mtp_core.base.options import option
from mtp_core.base.wording import check_choice, quote
from mtp_core.results.conditions import CLEAN


@dataclass(frozen=True)
class Severity:
    """The number after the colon."""

    meaning: str
    lowest: float
    highest: float
    example: float


_SNR = Severity("a signal-to-noise ratio in dB", -30, 60, 10)

WITH_SEVERITY: dict[str, tuple[Callable[[Scene, float], Details], Severity]] = {
    "noise": (mixing.add_noise, _SNR),
    "music": (mixing.add_music, _SNR),
    "babble": (mixing.add_babble, _SNR),
    "overlap": (overlap.add_talker, _SNR),
    "room": (room.simulate_room, Severity("a reverberation time in seconds", 0.2, 5, 0.7)),
    "opus": (channels.opus, Severity("a bit rate in kbit/s", 6, 256, 12)),
    "loss": (channels.lose_packets, Severity("a percentage of the packets", 0, 75, 10)),
    "clipping": (channels.clip, Severity("a percentage of the speech samples", 0, 90, 10)),
}
WITHOUT_SEVERITY: dict[str, Callable[[Scene], Details]] = {
    "telephone": channels.telephone,
    "room": room.apply_response,
}

_DEFAULTS = (
    "noise:10 noise:0 music:10 music:0 babble:10 babble:0 overlap:5 {room} telephone opus:8 loss:15 clipping:20 "
    "{room}+babble:10"
)
# The plus of `noise:+5` joins nothing.
_JOINT = re.compile(r"(?<!:)\+")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")


@dataclass(frozen=True)
class ConditionStep:
    """One part of a condition, such as `babble:10` in `room:0.7+babble:10`."""

    kind: str
    severity: float | None

    def apply(self, scene: Scene) -> Details:
        if self.severity is None:
            return WITHOUT_SEVERITY[self.kind](scene)
        function, _ = WITH_SEVERITY[self.kind]
        return function(scene, self.severity)


def default_conditions(*, has_responses: bool) -> list[str]:
    if has_responses:
        return _DEFAULTS.format(room="room").split()
    return _DEFAULTS.format(room="room:0.7").split()


def parse_condition(condition: str, *, has_responses: bool) -> list[ConditionStep]:
    """The steps in order. Raises UsageError if the text names no condition."""
    steps = []
    for part in _JOINT.split(condition):
        kind, colon, number = map(str.strip, part.partition(":"))
        check_choice("condition", kind, dict.fromkeys([CLEAN, *WITH_SEVERITY, *WITHOUT_SEVERITY]))
        if kind in WITH_SEVERITY and (colon or kind not in WITHOUT_SEVERITY):
            steps.append(ConditionStep(kind, _severity(kind, number, part)))
        elif colon:
            raise UsageError(f"`{kind}` takes no number, so {quote(part)} is no condition")
        elif kind == "room" and not has_responses:
            raise UsageError(
                f"`room` needs a reverberation time, as in `room:0.7`, or your responses as {option('room')}"
            )
        elif kind != CLEAN:
            steps.append(ConditionStep(kind, None))
    return steps


def _severity(kind: str, number: str, part: str) -> float:
    _, severity = WITH_SEVERITY[kind]
    if not (_NUMBER.fullmatch(number) and severity.lowest <= float(number) <= severity.highest):
        raise UsageError(
            f"`{kind}` takes {severity.meaning} from {severity.lowest:g} to {severity.highest:g}, "
            f"as in `{kind}:{severity.example:g}`, not {quote(part)}"
        )
    return float(number)
