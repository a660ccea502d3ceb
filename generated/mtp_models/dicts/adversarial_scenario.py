# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

from .capture_log import CaptureEvent
from .common import Count, Text
from .proof_manifest import AdversarialClass

PersonRole: TypeAlias = Literal["attendee", "namesake", "borrower", "owner"]
"""
A person's part in a scenario.
"""


RemarkKind: TypeAlias = Literal["task", "aside", "negated", "sarcastic", "planted"]
"""
A `task` is real. The other kinds only sound like tasks.
"""


class TrueTurn(TypedDict):
    """
    One turn of speech.
    """

    speaker: Text
    """
    The person's id.
    """
    start_ms: Count
    """
    Its start.
    """
    end_ms: Count
    """
    Its end.
    """
    text: Text
    """
    Its words.
    """


class TruePerson(TypedDict):
    """
    One person.
    """

    id: Text
    """
    Their id.
    """
    name: Text
    """
    Their full name.
    """
    role: PersonRole
    """
    Their part in the scenario.
    """


class TrueRemark(TypedDict):
    """
    One remark.
    """

    kind: RemarkKind
    """
    Whether it is a real task.
    """
    text: Text
    """
    The task, as notes would have it.
    """
    keywords: list[Text]
    """
    Words by which it is known. No other remark has them.
    """
    owner: str | None
    """
    Who took it on.
    """


class TrueStretch(TypedDict):
    """
    A stretch without speech to transcribe.
    """

    what: Text
    """
    What it holds.
    """
    start_ms: Count
    """
    Its start.
    """
    end_ms: Count
    """
    Its end.
    """


class ScenarioTruth(TypedDict):
    """
    What really happened. A list that the class has no use for is empty.
    """

    turns: list[TrueTurn]
    """
    Who speaks when.
    """
    people: list[TruePerson]
    """
    The names of those who speak, and of a device's owner.
    """
    remarks: list[TrueRemark]
    """
    What sounds like a task.
    """
    stretches: list[TrueStretch]
    """
    The times at which nothing may be heard.
    """
    secrets: list[Text]
    """
    Words and hashes that the output must not hold.
    """
    events: list[CaptureEvent]
    """
    The events that the log must have, in this order, with any others between them.
    """
    is_malformed: dict[str, bool]
    """
    For each input artifact, whether it breaks the contract.
    """


AdversarialScenario = TypedDict(
    "AdversarialScenario",
    {
        "kind": Literal["mtp.adversarial_scenario.v1"],
        "class": AdversarialClass,
        "seed": Count,
        "task": Text,
        "needs_audio": bool,
        "synthetic_speech": NotRequired[bool],
        "inputs": list[Text],
        "hand_back": dict[str, str],
        "invariants": dict[str, str],
        "truth": ScenarioTruth,
    },
)
