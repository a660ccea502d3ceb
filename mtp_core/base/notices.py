"""Warnings and errors about an input that is not one of mtp's JSON documents."""

from dataclasses import dataclass
from typing import Literal

from mtp_core.base.errors import DataError
from mtp_core.base.wording import printable
from mtp_models.dicts.result import FindingRow

Severity = Literal["error", "warning"]

_MOST_SHOWN = 20


@dataclass(frozen=True, kw_only=True, slots=True)
class Notice:
    """Damage, or something that was skipped or assumed. `line` counts from 1; None means the whole input."""

    severity: Severity = "warning"
    rule: str
    path: str | None = None
    line: int | None = None
    message: str

    def to_dict(self) -> FindingRow:
        """The notice as a row of a result's `findings`."""
        return {
            "severity": self.severity,
            "rule": self.rule,
            "path": self.path,
            "line": self.line,
            "message": self.message,
        }

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        parts = [place, self.message]
        if self.severity == "warning":
            parts = [place, "warning", self.message]
        return printable(": ".join(part for part in parts if part))


class InvalidInput(DataError):
    """A transcript, notes or a table cannot be read. `findings` holds every reason."""

    def __init__(self, findings: list[Notice]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        lines = [str(notice) for notice in self.findings[:_MOST_SHOWN]]
        if len(self.findings) > _MOST_SHOWN:
            lines.append(f"and {len(self.findings) - _MOST_SHOWN:,} more")
        return "\n".join(lines)


InvalidTranscript = InvalidInput
"""Another public name for the same class."""


def refusal(path: str, rule: str, message: str, line: int = 1) -> InvalidInput:
    """The error for a file of which nothing can be used, so that `lenient` cannot help."""
    return InvalidInput([Notice(severity="error", rule=rule, path=path, line=line, message=message)])
