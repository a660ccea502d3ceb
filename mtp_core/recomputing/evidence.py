"""The one way in which recomputation reaches a file: from inside the bundle."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

from mtp_core.errors import MtpError
from mtp_core.recomputing.rule import value_at
from mtp_core.recomputing.values import Recomputed
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.findings import Fault, JsonObject, JsonPath
from mtp_core.validation.rules.subject import Subject
from mtp_core.wording import printable, quote

T = TypeVar("T")

_LINES_OF_AN_ERROR = 3


class Unusable(Exception):
    """A source cannot be used, and a finding already says why."""


class Evidence:
    def __init__(self, subject: Subject) -> None:
        self.found = Recomputed()
        self._subject = subject
        self._prefix = os.path.join(subject.folder, "")

    def settings(self, *place: str | int) -> Any:
        """The part of the manifest at that place, unless the schema refused something in it."""
        if any(path[: len(place)] == place for path in self._subject.refused):
            raise Unusable
        return self.declared(*place)

    def declared(self, *place: str | int) -> Any:
        """What is left of it once the refused parts are taken out."""
        return value_at(self._subject.document, place)

    def path(self, *place: str | int, may_be_folder: bool = False) -> Path:
        name: str = self.settings(*place)
        file = BundleFile(self._subject.folder, name)
        try:
            files = list(file.contents()) if may_be_folder else [file]
            problem = next(
                filter(None, (own.unreadable for own in files)), None if files else f"{quote(name)} is empty"
            )
        except OSError as error:
            problem = f"{quote(name)} cannot be read: {error.strerror}"
        if problem:
            self.refuse(place, problem)
            raise Unusable
        return self._subject.folder / name

    def attempt(self, place: JsonPath, compute: Callable[[], T]) -> T | None:
        """What `compute` gives; or None, with a finding at the place, if the evidence is at fault."""
        try:
            return compute()
        except Unusable:
            pass
        except (MtpError, OSError) as error:
            self.refuse(place, " ".join(self.portable(str(error)).split("\n")[:_LINES_OF_AN_ERROR]))
        return None

    def refuse(self, place: JsonPath, message: str) -> None:
        if (fault := Fault("recompute-evidence", place, message)) not in self.found.faults:
            self.found.faults.append(fault)

    def names(self, *paths: Path | None) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path.relative_to(self._subject.folder).as_posix() for path in paths if path))

    def remark(self, findings: Iterable[JsonObject], *about: Path) -> None:
        for finding in findings:
            place = ":".join(str(part) for part in (finding["path"], finding["line"]) if part) or self.names(*about)[0]
            if (text := printable(self.portable(f"{place}: {finding['message']}"))) not in self.found.remarks:
                self.found.remarks.append(text)

    def portable(self, value: Any) -> Any:
        """Text or JSON with each path counted from the bundle, so that it still holds after a move."""
        if isinstance(value, dict):
            return {self.portable(key): self.portable(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.portable(item) for item in value]
        return value.replace(self._prefix, "") if isinstance(value, str) and self._prefix != os.sep else value
