"""A script, in whichever form it was written."""

from dataclasses import dataclass
from pathlib import Path

from mtp_core.base.notices import Notice

LONGEST_GAP_S = 60


@dataclass(frozen=True, kw_only=True)
class Line:
    """One turn. The contract's `ScriptLine` describes the members."""

    speaker: str
    text: str
    voice: str | None = None
    gap_s: float | None = None
    number: int | None = None
    """Its line in the file, if that is known."""


@dataclass(frozen=True, kw_only=True)
class Script:
    id: str
    path: Path
    lines: list[Line]
    is_transcript: bool = False
    """A transcript was not written to be spoken, so a word that no voice can say is no error in it."""

    def error(self, line: Line, message: str) -> Notice:
        return Notice(severity="error", rule="script", path=str(self.path), line=line.number, message=message)
