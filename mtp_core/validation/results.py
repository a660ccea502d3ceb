"""What validation gives back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from mtp_core.base.errors import DataError
from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import counted, printable

if TYPE_CHECKING:
    from mtp_models.dicts.validation_result import FileResult

TOO_MANY_FINDINGS = "too-many-findings"


class Fault(NamedTuple):
    """A broken rule, before it is given a severity and a place in the text."""

    rule: str
    path: JsonPath
    message: str

    def path_order(self) -> list[tuple[bool, str | int]]:
        """The path as a sorting key. The flag keeps an index from being compared with a name."""
        return [(isinstance(step, str), step) for step in self.path]


@dataclass(frozen=True, kw_only=True, slots=True)
class ValidationResult:
    """The verdict on one document. It is true when the document is valid."""

    path: str | None
    contract: str | None
    lane: str | None
    findings: list[Finding]
    recomputation: str | None = None
    """For a proof manifest: `done`, `absent` or `skipped`."""

    @property
    def valid(self) -> bool:
        return not self.errors

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def truncated(self) -> bool:
        """Whether there are more findings than are listed. `valid` is exact even then."""
        return any(finding.rule == TOO_MANY_FINDINGS for finding in self.findings[-1:])

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> "FileResult":
        """The result as JSON: one entry of `files` in `mtp validate --format json`."""
        return {
            "path": self.path,
            "contract": self.contract,
            "lane": self.lane,
            "valid": self.valid,
            "recomputation": self.recomputation,
            "findings": [finding.to_dict() for finding in self.findings],
        }


class InvalidDocument(DataError):
    """A document that had to be valid is not. `findings` holds the reasons."""

    def __init__(self, result: ValidationResult) -> None:
        super().__init__(result)
        self.result = result
        self.findings = result.findings

    def __str__(self) -> str:
        errors = self.result.errors
        count = counted(len(errors), "error")
        if self.result.truncated:
            count = f"at least {counted(len(errors) - 1, 'error')}"
        heading = f"{printable(self.result.path or 'the document')} has {count}:"
        return "\n".join([heading, *(error.describe(self.result.path) for error in errors)])
