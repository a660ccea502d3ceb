"""Warnings and errors about an input that is not one of mtp's JSON documents."""

from dataclasses import asdict, dataclass
from typing import Literal

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable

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

    def to_dict(self) -> JsonObject:
        return asdict(self)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        label = "warning" if self.severity == "warning" else ""
        return printable(": ".join(part for part in (place, label, self.message) if part))


class InvalidInput(DataError):
    """A transcript, notes or a table cannot be read. `findings` holds every reason."""

    def __init__(self, findings: list[Notice]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        hidden = len(self.findings) - _MOST_SHOWN
        return "\n".join([*map(str, self.findings[:_MOST_SHOWN]), *([f"and {hidden:,} more"] if hidden > 0 else [])])


InvalidTranscript = InvalidInput


def refusal(path: str, rule: str, message: str, line: int = 1) -> InvalidInput:
    """The error for a file of which nothing can be used, so that `lenient` cannot help."""
    return InvalidInput([Notice(severity="error", rule=rule, path=path, line=line, message=message)])
