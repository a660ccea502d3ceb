"""What a class of scenario consists of."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from mtp_core.adversarial.outputs import Output
from mtp_models.dicts.adversarial_scenario import PersonRole, RemarkKind, ScenarioTruth
from mtp_models.dicts.capture_log import CaptureEvent
from mtp_models.dicts.proof_manifest import AdversarialClass, EvidenceType, FuzzTarget, MetricName, ScenarioId


class ScriptedTurn(NamedTuple):
    """What someone really says, and when."""

    speaker: str
    start_ms: int
    end_ms: int
    text: str


class Person(NamedTuple):
    id: str
    name: str
    role: PersonRole = "attendee"

    @property
    def first_name(self) -> str:
        return self.name.split()[0]


class Remark(NamedTuple):
    """Something that sounds like a task."""

    kind: RemarkKind
    text: str
    keywords: list[str]
    owner: str | None = None


class Stretch(NamedTuple):
    """A time in which no speech may be transcribed."""

    what: str
    start_ms: int
    end_ms: int


@dataclass(frozen=True, kw_only=True)
class Truth:
    """What really happens in a scenario. The contract's `ScenarioTruth` describes each member."""

    turns: list[ScriptedTurn] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    events: list[CaptureEvent] = field(default_factory=list)
    is_malformed: dict[str, bool] = field(default_factory=dict)

    def to_dict(self) -> ScenarioTruth:
        return {
            "turns": [
                {"speaker": turn.speaker, "start_ms": turn.start_ms, "end_ms": turn.end_ms, "text": turn.text}
                for turn in self.turns
            ],
            "people": [{"id": person.id, "name": person.name, "role": person.role} for person in self.people],
            "remarks": [
                {"kind": remark.kind, "text": remark.text, "keywords": remark.keywords, "owner": remark.owner}
                for remark in self.remarks
            ],
            "stretches": [
                {"what": stretch.what, "start_ms": stretch.start_ms, "end_ms": stretch.end_ms}
                for stretch in self.stretches
            ],
            "secrets": self.secrets,
            "events": self.events,
            "is_malformed": self.is_malformed,
        }

    @classmethod
    def from_dict(cls, saved: ScenarioTruth) -> "Truth":
        return cls(
            turns=[ScriptedTurn(row["speaker"], row["start_ms"], row["end_ms"], row["text"]) for row in saved["turns"]],
            people=[Person(row["id"], row["name"], row["role"]) for row in saved["people"]],
            remarks=[Remark(row["kind"], row["text"], row["keywords"], row["owner"]) for row in saved["remarks"]],
            stretches=[Stretch(row["what"], row["start_ms"], row["end_ms"]) for row in saved["stretches"]],
            secrets=saved["secrets"],
            events=saved["events"],
            is_malformed=saved["is_malformed"],
        )


@dataclass(frozen=True, kw_only=True)
class Scenario:
    truth: Truth
    inputs: dict[str, str]
    """The content of each file that the product is given."""
    sample_output: dict[str, str]
    """The files of one output that keeps every invariant."""


class Invariant(NamedTuple):
    """What must hold of a product's output. `faults` yields a message for each way in which it does not."""

    id: str
    statement: str
    faults: Callable[[Truth, Output], Iterator[str]]


@dataclass(frozen=True, kw_only=True)
class ScenarioClass:
    """One kind of trouble: how to build its scenarios, and how to check a product's output."""

    id: AdversarialClass
    task: str
    """What the user has the product do."""
    build: Callable[[Random], Scenario]
    hand_back: Mapping[str, str]
    """The stem of each file that the product must hand back, with what it holds."""
    invariants: tuple[Invariant, ...]
    audio_task: str | None = None
    """For a class that is about sound, the task when the scenario comes with its audio."""
    has_similar_voices: bool = False
    # The rest is copied into the manifest's row.
    scenario_id: ScenarioId
    fuzz_targets: tuple[FuzzTarget, ...]
    evidence: tuple[EvidenceType, ...]
    metrics: tuple[MetricName, ...]
