"""Event logs that keep every rule, or that break one with their last event."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import permutations, product

from hypothesis import strategies as st

from mtp_core.base.json_values import JsonObject
from mtp_core.events.breach import Breach
from mtp_core.events.capture import CaptureReplay
from mtp_core.events.profiles import ProfileReplay
from mtp_core.validation.contracts import CAPTURE_LOG, LOGS, get_contract

_Machine = Callable[[], CaptureReplay | ProfileReplay]

_ITEMS = ("audio", "transcript")
_PROFILES = ("p1", "p2", "p3")
_NAMES = ("Ada Okafor", "Ada Novak", "李明")
_MOST_STEPS = 20


def capture_logs(*, valid: bool = True) -> st.SearchStrategy[list[JsonObject]]:
    """The events of a capture log. With `valid=False` the last one, and no other, is a breach."""
    details: dict[str, list[JsonObject]] = {
        "consent_disclosed": [{"retain_audio": a, "retain_transcript": b} for a, b in product((True, False), repeat=2)],
        "made_private": [{"item": item} for item in _ITEMS],
        **{
            name: [{"item": item, "by": by} for item, by in product(_ITEMS, ("user", "product"))]
            for name in ("shared", "exported")
        },
    }
    names = get_contract(CAPTURE_LOG).vocabulary(LOGS[CAPTURE_LOG])
    kinds = [[{"event": name, **own} for own in details.get(name, [{}])] for name in names]
    # Chance alone seldom gets as far as audio.
    opening = [
        kinds[names.index(name)]
        for name in ("permission_asked", "permission_granted", "consent_disclosed", "capture_started", "audio_received")
    ]
    return _logs(CaptureReplay, opening, kinds, [{"event": f"{item}_deleted"} for item in _ITEMS], valid)


def speaker_logs(*, valid: bool = True) -> st.SearchStrategy[list[JsonObject]]:
    """The events of a speaker log. With `valid=False` the last one, and no other, is a breach."""

    def events(name: str, /, **choices: Sequence[object]) -> list[JsonObject]:
        return [{"event": name, **dict(zip(choices, own, strict=True))} for own in product(*choices.values())]

    doubtful = [["platform_label", doubt] for doubt in ("same_first_name_ambiguity", "borrowed_device_guardrail")]
    who = {"profile": _PROFILES, "speaker": ("s1", "s2")}
    kinds = [
        events("enrolled", profile=_PROFILES, name=_NAMES, consent=(True, False)),
        events("unknown_created", profile=_PROFILES),
        events(
            "recognized",
            **who,
            confirmed=(True, False),
            confidence=(0.85, 0.84),
            signals=[["voice_profile_match"], ["face_match"], *doubtful],
        ),
        events("corrected", **who, name=_NAMES),
        *(
            [{"event": name, "profile": first, "into": second} for first, second in permutations(_PROFILES, 2)]
            for name in ("merged", "split")
        ),
        events("deleted", profile=_PROFILES),
    ]
    return _logs(ProfileReplay, [kinds[0], kinds[0], kinds[3], kinds[1]], kinds, [], valid)


@st.composite
def _logs(
    draw: st.DrawFn,
    machine: _Machine,
    opening: list[list[JsonObject]],
    kinds: list[list[JsonObject]],
    closing: list[JsonObject],
    valid: bool,
) -> list[JsonObject]:
    def breaches(events: list[JsonObject], *, is_over: bool = False) -> list[Breach]:
        replay = machine()
        found = [breach for position, event in enumerate(events) for breach in replay.step(position, event)]
        return [*found, *(replay.finish() if is_over else ())]

    log = [opening[0][0]]
    later = draw(st.lists(st.sampled_from(kinds), max_size=_MOST_STEPS))
    for choices in (*opening[1 : len(opening) - draw(st.integers(0, len(opening) - 1))], *later):
        if not breaches([*log, event := draw(st.sampled_from(choices))]):
            log.append(event)
    if valid:
        return deepcopy(log + (closing if breaches(log, is_over=True) else []))
    # The rule is drawn first, so that those which few events break are met as often as the others.
    by_rule = defaultdict(list)
    for start in log, log + closing:
        for event in (event for kind in kinds for event in kind):
            match breaches([*start, event], is_over=True):
                case [breach] if breach.position == len(start):
                    by_rule[breach.rule].append([*start, event])
        if by_rule:
            break
    return deepcopy(draw(st.sampled_from(by_rule[draw(st.sampled_from(sorted(by_rule)))])))
