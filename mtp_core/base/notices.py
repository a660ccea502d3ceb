"""What reading and writing a transcript have to say."""

from dataclasses import asdict, dataclass

from mtp_core.errors import DataError
from mtp_core.validation.findings import JsonObject, Severity
from mtp_core.wording import printable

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


class InvalidTranscript(DataError):
    """A transcript is damaged, or is none. `findings` holds every reason."""

    def __init__(self, findings: list[Notice]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        hidden = len(self.findings) - _MOST_SHOWN
        return "\n".join([*map(str, self.findings[:_MOST_SHOWN]), *([f"and {hidden:,} more"] if hidden > 0 else [])])


def refusal(path: str, rule: str, message: str, line: int = 1) -> InvalidTranscript:
    """The error for a file of which nothing can be used, so that `lenient` cannot help."""
    return InvalidTranscript([Notice(severity="error", rule=rule, path=path, line=line, message=message)])
