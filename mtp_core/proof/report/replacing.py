"""What becomes of the last report in an output folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, real_path, write_atomically
from mtp_core.base.wording import printable
from mtp_core.proof.signing.envelope import envelope_beside
from mtp_core.results.kinds import PAGE_NAME, REPORT_NAME
from mtp_core.validation.contracts import detect_contract
from mtp_core.validation.documents import read_document
from mtp_core.validation.lanes import MOCK_LANE

SUPERSEDED_NAME = REPORT_NAME.replace(".json", ".superseded.json")
"""A signed report gets this name when it is out of date, since only its signer could make it again."""

_MOCK, _EXAMPLE = "the mock lane", "an example"


def files_of_report(file: Path) -> list[Path]:
    return [file, file.with_suffix(Path(PAGE_NAME).suffix), envelope_beside(file)]


class LastReport:
    """The report that a folder holds, if it holds one."""

    def __init__(self, folder: PathLike) -> None:
        """Raises UsageError if another file has the report's name."""
        self._file = Path(folder, REPORT_NAME)
        self._is_signed = self._file.is_file() and envelope_beside(self._file).is_file()
        self._value: Mapping[str, Any] = {}
        if self._file.is_file() and self._file.stat().st_size:
            value = read_document(self._file).value
            if not isinstance(value, dict) or detect_contract(value) not in ("proof_report", None):
                raise self._refusal("is no proof report")
            self._value = value

    def is_of(self, manifest: PathLike) -> bool:
        places = [self._value.get("manifest_path")]
        if from_report := self._value.get("manifest_from_report"):
            places.append(os.path.join(self._file.parent, str(from_report)))
        return any(isinstance(place, str) and real_path(place) == real_path(manifest) for place in places)

    def check_replaceable_by(self, report: Mapping[str, Any], manifest: PathLike) -> None:
        if "lane" not in self._value:
            return
        old, new = _kind_of(self._value), _kind_of(report)
        if new == _MOCK and self._is_signed and "signer" not in report:
            raise self._refusal("is a signed report, and this one is of the mock lane")
        may_give_way = old in (_MOCK, _EXAMPLE) or self.is_of(manifest)
        if old != new and (new == _MOCK or not may_give_way):
            raise self._refusal(f"is a report of {old}, and this one is of {new}")

    def withdraw(self, manifest: PathLike) -> None:
        """After a failure, so that no old success is left. The signed report of another manifest is still true."""
        if not self._is_signed:
            _remove(self._file)
        elif self.is_of(manifest):
            self._set_aside()

    def replace_with(self, contents: Mapping[str, bytes]) -> None:
        """`contents` has the new files by name. All are on the disk before an old one goes."""
        targets = {name: real_path(self._file.with_name(name)) for name in contents}
        drafts = {name: target.with_name(f".mtp-{os.urandom(8).hex()}.tmp") for name, target in targets.items()}
        try:
            for name, draft in drafts.items():
                _write_draft(draft, contents[name], targets[name])
            if envelope_beside(self._file).name in contents:
                _remove(self._file.with_name(SUPERSEDED_NAME))
            elif self._is_signed:
                self._set_aside()
            _remove(self._file)
            for name, draft in drafts.items():
                draft.replace(targets[name])
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)

    def _set_aside(self) -> None:
        superseded = self._file.with_name(SUPERSEDED_NAME)
        _remove(superseded)
        for old, new in zip(files_of_report(self._file), files_of_report(superseded), strict=True):
            if old.exists():
                real_path(old).replace(new)

    def _refusal(self, reason: str) -> UsageError:
        return UsageError(f"{printable(str(self._file))} {reason}; remove it, or give another folder")


def _kind_of(report: Mapping[str, Any]) -> str:
    if report["lane"] == MOCK_LANE:
        return _MOCK
    if report.get("example"):
        return _EXAMPLE
    return f"the {printable(str(report['lane']))} lane"


def _write_draft(draft: Path, content: bytes, target: Path) -> None:
    try:
        write_atomically(draft, content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    if target.is_file():
        draft.chmod(target.stat().st_mode & 0o777)


def _remove(report_file: Path) -> None:
    # The report goes last, so that a kill leaves no page without it.
    for file in reversed(files_of_report(report_file)):
        real_path(file).unlink(missing_ok=True)
