"""An error or a warning about an input, and the exception that carries errors."""

from dataclasses import dataclass

from mtp_core.base.errors import DataError
from mtp_core.base.wording import printable
from mtp_models.dicts.common import Finding as FindingDict
from mtp_models.dicts.common import Severity

_MOST_SHOWN = 20


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding:
    """A mistake, or something that was skipped or assumed.

    `line` and `column` count from 1, and are None where they are not known. `pointer` is the place in a JSON document.
    """

    severity: Severity = "warning"
    rule: str
    path: str | None = None
    pointer: str = ""
    line: int | None = None
    column: int | None = None
    message: str
    system: str | None = None

    def to_dict(self) -> FindingDict:
        """The finding as JSON."""
        row: FindingDict = {
            "severity": self.severity,
            "rule": self.rule,
            "path": self.path,
            "pointer": self.pointer,
            "line": self.line,
            "column": self.column,
            "message": self.message,
        }
        if self.system is not None:
            row["system"] = self.system
        return row

    def describe(self, path: str | None = None) -> str:
        """`file:line:column: severity rule pointer: message`, on one line. `path` is the file's name."""
        return self._one_line(path or self.path, f"{self.severity} {self.rule} {self.pointer}".rstrip())

    def __str__(self) -> str:
        label = "warning" if self.severity == "warning" else ""
        return self._one_line(self.path, f"{label} {self.pointer}".strip())

    def _one_line(self, path: str | None, label: str) -> str:
        place = ":".join(str(part) for part in (path, self.line, self.column) if part is not None)
        return printable(": ".join(part for part in (place, label, self.message) if part))


Notice = Finding
"""Another public name for the same class."""


class InvalidInput(DataError):
    """A transcript, notes or a table cannot be read. `findings` holds every reason."""

    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.findings = findings

    def __str__(self) -> str:
        lines = [str(finding) for finding in self.findings[:_MOST_SHOWN]]
        if len(self.findings) > _MOST_SHOWN:
            lines.append(f"and {len(self.findings) - _MOST_SHOWN:,} more")
        return "\n".join(lines)


InvalidTranscript = InvalidInput
"""Another public name for the same class."""


def refusal(path: str, rule: str, message: str, line: int = 1) -> InvalidInput:
    """The error for a file of which nothing can be used, so that `lenient` cannot help."""
    return InvalidInput([Finding(severity="error", rule=rule, path=path, line=line, message=message)])
