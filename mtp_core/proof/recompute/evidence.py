"""The one way in which recomputation reaches a file: from inside the bundle."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject, JsonPath, value_at
from mtp_core.base.wording import printable, quote
from mtp_core.proof.recompute.values import Recomputed
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.findings import Fault
from mtp_core.validation.rules.subject import Subject

T = TypeVar("T")

_LINES_OF_AN_ERROR = 3
# A gap in a baseline flatters the product as much as one in its own logs does.
_GAPS = ("missing-hypothesis", "no-words", "outside-uem", "unpaired", "cut-short", "empty-notes")


class Unusable(Exception):
    """A source cannot be used, and a finding already says why."""


class Evidence:
    def __init__(self, subject: Subject) -> None:
        self.found = Recomputed()
        self._subject = subject
        self._prefix = os.path.join(subject.folder, "")

    def settings(self, *place: str | int) -> Any:
        """The part of the manifest at that place, unless the schema refused it or something in it."""
        if any(path[: len(place)] == place[: len(path)] for path in self._subject.refused):
            raise Unusable
        return self.declared(*place)

    def declared(self, *place: str | int) -> Any:
        """What is left of it once the refused parts are taken out."""
        return value_at(self._subject.document, place)

    def path(self, *place: str | int, may_be_folder: bool = False) -> Path:
        name: str = self.settings(*place)
        file = BundleFile(self._subject.folder, name)
        if file.is_inside and file.path == self._subject.folder:
            self.refuse(
                place, f"{quote(name)} is the whole bundle, with the manifest in it; name a file or a subfolder"
            )
            raise Unusable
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
            self.refuse(place, "; ".join(self.portable(str(error)).split("\n")[:_LINES_OF_AN_ERROR]))
        return None

    def refuse(self, place: JsonPath, message: str) -> None:
        self._add(Fault("recompute-evidence", place, message))

    def names(self, *paths: Path | None) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path.relative_to(self._subject.folder).as_posix() for path in paths if path))

    def remark(self, findings: Iterable[JsonObject], place: JsonPath, harmless: Collection[str] = ()) -> None:
        """Pass on what a scorer said of the evidence that is named at the place."""
        for finding in findings:
            where = ":".join(str(part) for part in (finding["path"], finding["line"]) if part) or self.declared(*place)
            text = printable(self.portable(f"{where}: {finding['message']}"))
            if finding["rule"] in _GAPS and finding["rule"] not in harmless:
                self._add(Fault("evidence-incomplete", place, text))
            else:
                self.note(text)

    def note(self, remark: str) -> None:
        if remark not in self.found.remarks:
            self.found.remarks.append(remark)

    def keep_apart(self, truth: Path | None, output: Path, place: JsonPath) -> None:
        if truth and truth.samefile(output):
            message = f"{quote(self.declared(*place))} is also the reference, so it is compared with itself"
            self._add(Fault("evidence-incomplete", place, message))

    def _add(self, fault: Fault) -> None:
        if fault not in self.found.faults:
            self.found.faults.append(fault)

    def portable(self, value: Any) -> Any:
        """Text or JSON with each path counted from the bundle, so that it still holds after a move."""
        if isinstance(value, dict):
            return {self.portable(key): self.portable(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.portable(item) for item in value]
        return value.replace(self._prefix, "") if isinstance(value, str) and self._prefix != os.sep else value
