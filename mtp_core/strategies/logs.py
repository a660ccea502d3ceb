"""Event logs that keep every rule, or that break one with their last event."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import chain, permutations, product
from typing import Any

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
    """The events of a capture log.

    Args:
        valid: If false, the last event is a breach, and no other is.
    """
    hand_outs = [{"item": item, "by": by} for item, by in product(_ITEMS, ("user", "product"))]
    details: dict[str, list[JsonObject]] = {
        "consent_disclosed": [{"retain_audio": a, "retain_transcript": b} for a, b in product((True, False), repeat=2)],
        "made_private": [{"item": item} for item in _ITEMS],
        "shared": hand_outs,
        "exported": hand_outs,
    }
    names = get_contract(CAPTURE_LOG).vocabulary(LOGS[CAPTURE_LOG])
    kinds = [[{"event": name, **detail} for detail in details.get(name, [{}])] for name in names]
    # Chance alone seldom gets as far as audio.
    opening = [
        kinds[names.index(name)]
        for name in ("permission_asked", "permission_granted", "consent_disclosed", "capture_started", "audio_received")
    ]
    return _logs(CaptureReplay, opening, kinds, [{"event": f"{item}_deleted"} for item in _ITEMS], valid)


def speaker_logs(*, valid: bool = True) -> st.SearchStrategy[list[JsonObject]]:
    """The events of a speaker log.

    Args:
        valid: If false, the last event is a breach, and no other is.
    """

    def events(name: str, /, **choices: Sequence[object]) -> list[JsonObject]:
        """An event for each combination of the members' values."""
        return [{"event": name, **dict(zip(choices, values, strict=True))} for values in product(*choices.values())]

    doubtful = [["platform_label", doubt] for doubt in ("same_first_name_ambiguity", "borrowed_device_guardrail")]
    who = {"profile": _PROFILES, "speaker": ("s1", "s2")}
    pairs = [{"profile": first, "into": second} for first, second in permutations(_PROFILES, 2)]
    enrolled = events("enrolled", profile=_PROFILES, name=_NAMES, consent=(True, False))
    created = events("unknown_created", profile=_PROFILES)
    recognized = events(
        "recognized",
        **who,
        confirmed=(True, False),
        confidence=(0.85, 0.84),
        signals=[["voice_profile_match"], ["face_match"], *doubtful],
    )
    corrected = events("corrected", **who, name=_NAMES)
    merged = [{"event": "merged", **pair} for pair in pairs]
    split = [{"event": "split", **pair} for pair in pairs]
    kinds = [enrolled, created, recognized, corrected, merged, split, events("deleted", profile=_PROFILES)]
    return _logs(ProfileReplay, [enrolled, enrolled, corrected, created], kinds, [], valid)


@st.composite
def _logs(
    draw: st.DrawFn,
    machine: _Machine,
    opening: list[list[JsonObject]],
    kinds: list[list[JsonObject]],
    closing: list[JsonObject],
    valid: bool,
) -> list[JsonObject]:
    """Part of the opening, then events of any kind. A kind is the list of all variants of one event.

    `closing` holds the events that settle whatever is still owed at the end, such as a promised deletion.
    """
    later = draw(st.lists(st.sampled_from(kinds), max_size=_MOST_STEPS))
    opening_length = len(opening) - draw(st.integers(0, len(opening) - 1))
    log = [opening[0][0]]
    for kind in (*opening[1:opening_length], *later):
        event = draw(st.sampled_from(kind))
        if not _breaches(machine, [*log, event]):
            log.append(event)
    if valid:
        if _breaches(machine, log, is_over=True):
            log += closing
        return deepcopy(log)
    # The rule is drawn first, so that those which few events break are met as often as the others.
    by_rule = _invalid_logs(machine, log, kinds) or _invalid_logs(machine, log + closing, kinds)
    rule = draw(st.sampled_from(sorted(by_rule)))
    return deepcopy(draw(st.sampled_from(by_rule[rule])))


def _invalid_logs(
    machine: _Machine, log: list[JsonObject], kinds: list[list[JsonObject]]
) -> dict[str, list[list[JsonObject]]]:
    """By rule, each way to add one event so that this event is the log's only breach."""
    by_rule = defaultdict(list)
    for event in chain.from_iterable(kinds):
        found = _breaches(machine, [*log, event], is_over=True)
        if len(found) == 1 and found[0].position == len(log):
            by_rule[found[0].rule].append([*log, event])
    return by_rule


def _breaches(machine: _Machine, events: list[Any], *, is_over: bool = False) -> list[Breach]:
    replay = machine()
    found: list[Breach] = []
    for position, event in enumerate(events):
        found += replay.step(position, event)
    if is_over:
        found += replay.finish()
    return found
