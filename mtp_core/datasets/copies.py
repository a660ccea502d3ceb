"""A copy of a data set: a folder, a zip archive or one file."""

import hashlib
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from mtp_core.base.files import MAX_BYTES, TOO_LARGE, read_limited, visible_files
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import refusal
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source


@dataclass(frozen=True, kw_only=True)
class DataRow:
    """One row of a data set, as a reader gives it."""

    meeting: str
    part: str | None
    """The query or the agenda item; None where the row is the whole meeting."""
    artifact: JsonObject
    scenario: JsonObject
    hashed: dict[str, bytes | None]
    """What each of the contract's hashes covers; None where the data set has no such thing."""


@dataclass
class Copy:
    path: Path
    label: str
    """What messages call it: its path, or the URL that it came from."""
    files_read: dict[str, str] = field(default_factory=dict)

    def find(self, pattern: str, folder: str) -> list[str]:
        """The files that match, in name order: those in the data set's own folder, else those at the top."""
        names = sorted(name for name in self._names() if PurePosixPath(name).match(pattern))
        return [name for name in names if f"/{name}".rpartition("/")[0].endswith(f"/{folder}")] or [
            name for name in names if "/" not in name
        ]

    def is_one_file(self) -> bool:
        return self.path.is_file() and not zipfile.is_zipfile(self.path)

    def draft(self, name: str) -> Draft:
        where = self.label if self.is_one_file() else f"{self.label}/{name}"
        try:
            data = self._read(name)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise refusal(where, "damaged", f"the archive is damaged ({error})") from None
        if data is None:
            raise refusal(where, "input-limit", f"the file {TOO_LARGE}")
        self.files_read[PurePosixPath(name).name] = hashlib.sha256(data).hexdigest()
        return Draft(Source(data, where), recording=PurePosixPath(name).stem)

    def _names(self) -> list[str]:
        if self.path.is_dir():
            return [file.relative_to(self.path).as_posix() for file in visible_files(self.path)]
        if self.is_one_file():
            return [PurePosixPath(self.label).name]
        with zipfile.ZipFile(self.path) as archive:
            return [name for name in archive.namelist() if "__MACOSX" not in name]

    def _read(self, name: str) -> bytes | None:
        if self.path.is_dir() or self.is_one_file():
            with open(self.path / name if self.path.is_dir() else self.path, "rb") as file:
                return read_limited(file)
        with zipfile.ZipFile(self.path) as archive:
            return archive.read(name) if archive.getinfo(name).file_size <= MAX_BYTES else None
