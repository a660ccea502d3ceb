# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import Document, is_absent

from .capture_log import CaptureEvent
from .common import Count, Text
from .proof_manifest import AdversarialClass

PersonRole = TypeAliasType("PersonRole", Literal["attendee", "namesake", "borrower", "owner"])
"""
A person's part in a scenario.
"""


RemarkKind = TypeAliasType("RemarkKind", Literal["task", "aside", "negated", "sarcastic", "planted"])
"""
A `task` is real. The other kinds only sound like tasks.
"""


class TrueTurn(Document):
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


class TruePerson(Document):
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


class TrueRemark(Document):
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


class TrueStretch(Document):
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


class ScenarioTruth(Document):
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


class AdversarialScenario(Document):
    """
    A scenario's `case.json`: what a product is given, what it hands back, and what must hold. Do not show it to the product.
    """

    kind: Literal["mtp.adversarial_scenario.v1"]
    """
    Names this format.
    """
    class_: Annotated[AdversarialClass, Field(alias="class")]
    """
    Its class, which is also its folder's name.
    """
    seed: Count
    """
    The seed that made it.
    """
    task: Text
    """
    What to do with the inputs.
    """
    needs_audio: bool
    """
    Whether the user must supply sound that follows `input/timeline.csv`.
    """
    synthetic_speech: Annotated[bool | None, Field(exclude_if=is_absent)] = None
    """
    True if the inputs have `audio.wav`, in which synthetic voices follow the timeline.
    """
    inputs: list[Text]
    """
    The files for the product, from this folder.
    """
    hand_back: dict[str, str]
    """
    What the product hands back, by the file's name without its suffix.
    """
    invariants: dict[str, str]
    """
    What must hold, by its id.
    """
    truth: ScenarioTruth
    """
    What the invariants are checked against.
    """
