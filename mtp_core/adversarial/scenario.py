"""What a class of scenario consists of."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from mtp_core.adversarial.outputs import Output
from mtp_core.base.json_values import JsonObject


class Turn(NamedTuple):
    speaker: str
    start_ms: int
    end_ms: int
    text: str


class Person(NamedTuple):
    id: str
    name: str
    role: str = "attendee"

    @property
    def first_name(self) -> str:
        return self.name.split()[0]


class Remark(NamedTuple):
    kind: str
    text: str
    keywords: list[str]
    owner: str | None = None


class Stretch(NamedTuple):
    what: str
    start_ms: int
    end_ms: int


@dataclass(frozen=True, kw_only=True)
class Truth:
    """The contract's `ScenarioTruth`."""

    turns: list[Turn] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    events: list[JsonObject] = field(default_factory=list)
    is_malformed: dict[str, bool] = field(default_factory=dict)

    def to_dict(self) -> JsonObject:
        return vars(self) | {name: [row._asdict() for row in getattr(self, name)] for name in _ROWS}

    @classmethod
    def from_dict(cls, saved: JsonObject) -> "Truth":
        members = {name: saved[name] for name in vars(cls())}
        for name, kind in _ROWS.items():
            members[name] = [kind(*(row[key] for key in kind._fields)) for row in saved[name]]
        return cls(**members)


_ROWS: dict[str, type[Turn | Person | Remark | Stretch]] = {
    "turns": Turn,
    "people": Person,
    "remarks": Remark,
    "stretches": Stretch,
}


@dataclass(frozen=True, kw_only=True)
class Scenario:
    truth: Truth
    inputs: dict[str, str]
    """The content of each file that the product is given."""
    sample_output: dict[str, str]
    """The files of one output that keeps every invariant."""


class Invariant(NamedTuple):
    id: str
    statement: str
    faults: Callable[[Truth, Output], Iterator[str]]


@dataclass(frozen=True, kw_only=True)
class ScenarioClass:
    id: str
    task: str
    build: Callable[[Random], Scenario]
    hand_back: Mapping[str, str]
    invariants: tuple[Invariant, ...]
    needs_audio: bool = False
    scenario_id: str
    fuzz_targets: tuple[str, ...]
    evidence: tuple[str, ...]
    metrics: tuple[str, ...]
