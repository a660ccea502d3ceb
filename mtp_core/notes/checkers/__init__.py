"""Checkers say how far a transcript supports a claim."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from mtp_core.base.progress import Progress
from mtp_core.notes.evidence import IndexedTranscript


@dataclass(frozen=True, kw_only=True)
class Claim:
    """What a checker is asked. `evidence.cited(claim.cited)` gives the passages, each with an id, speaker and text."""

    text: str
    evidence: IndexedTranscript = field(repr=False)
    cited: frozenset[int] | None = None
    """The passages to judge it by. With None, the checker finds them."""
    subject: str | None = None
    """A name or a date in the text that the evidence must have, word for word."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """What a checker answers."""

    score: float | None
    """From 0 to 1, higher being more faithful. None if the checker gave no answer."""
    reason: str
    evidence: list[str] = field(default_factory=list)
    """The ids of the passages that it rests on."""
    is_contradicted: bool = False
    """The transcript says otherwise. A low score without this means only that no support was found."""
    is_doubtful: bool = False
    """Even if the score passes, a part of the claim may lack support."""
    excerpts: list[tuple[int, str]] | None = None
    """What to show a reader, best first: a passage's index, and words of it. With None, shared words decide."""


class Checker(Protocol):
    """Implement this to score notes with your own checker."""

    @property
    def name(self) -> str:
        """What was used, in enough detail that two results with one name can be compared."""

    @property
    def threshold(self) -> float:
        """The lowest score of a supported claim."""

    def check(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Check]: ...
