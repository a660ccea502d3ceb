"""A copy of a data set: a folder, a zip archive or one file, which is downloaded once into the user's cache."""

import hashlib
import http.client
import tempfile
import urllib.error
import urllib.request
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, TOO_LARGE, cache_folder, read_limited, visible_files
from mtp_core.base.findings import refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.progress import Progress
from mtp_core.base.retry import is_transient_status, retry
from mtp_core.base.wording import printable
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source
from mtp_models.dicts.meeting_artifact import MeetingArtifact

FIRST_WAIT_S = 1.0

_ATTEMPTS = 4
_TIMEOUT_S = 60
_MOST_BYTES = 4 * 2**30
_CHUNK = 2**20
_NETWORK_ERRORS = (OSError, http.client.HTTPException)


@dataclass(frozen=True, kw_only=True)
class DataRow:
    """One row of a data set, as a reader gives it."""

    meeting: str
    part: str | None
    """The query or the agenda item; None where the row is the whole meeting."""
    artifact: MeetingArtifact
    scenario: JsonObject
    """The members of a `DatasetScenario` that are particular to this data set."""
    hashed: dict[str, bytes | None]
    """What each of the contract's hashes covers; None where the data set has no such thing."""


@dataclass
class Copy:
    path: Path
    label: str
    """What messages call it: its path, or the URL that it came from."""
    files_read: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that was read, by name."""

    def find(self, pattern: str, folder: str) -> list[str]:
        """The files that match, in name order: those in `folder` at any depth, or else those at the top."""
        names = sorted(name for name in self._names() if PurePosixPath(name).match(pattern))
        in_folder = [name for name in names if f"/{name}".rpartition("/")[0].endswith(f"/{folder}")]
        return in_folder or [name for name in names if "/" not in name]

    def is_one_file(self) -> bool:
        return self.path.is_file() and not zipfile.is_zipfile(self.path)

    def draft(self, name: str) -> Draft:
        """Read one file, and record its hash."""
        where = self.label
        if not self.is_one_file():
            where += f"/{name}"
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
        """None if the file is too large."""
        if self.path.is_dir():
            with open(self.path / name, "rb") as file:
                return read_limited(file)
        if self.is_one_file():
            with open(self.path, "rb") as file:
                return read_limited(file)
        with zipfile.ZipFile(self.path) as archive:
            if archive.getinfo(name).file_size > MAX_BYTES:
                return None
            return archive.read(name)


def local_path(source: str, progress: Progress | None) -> Path:
    """The path as it is, or for a URL the path of its download."""
    if source.startswith(("http://", "https://")):
        return download(source, progress)
    return Path(source)


def download(url: str, progress: Progress | None = None) -> Path:
    """The cached file. Only a whole download enters the cache."""
    target = cache_folder() / hashlib.sha256(url.encode()).hexdigest()[:32]
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file():
        return target
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        part = Path(scratch, "part")
        try:
            retry(lambda: _fetch(url, part, progress), _backoff)
            return part.replace(target)
        except _NETWORK_ERRORS as error:
            advice = f"fetch it another way, and give {option('source', 'PATH')}"
            raise UsageError(f"cannot download {_without_secrets(url)}: {_cause(error)}; {advice}") from None


def _backoff(error: Exception, failures: int) -> float | None:
    if failures >= _ATTEMPTS or not isinstance(error, _NETWORK_ERRORS):
        return None
    if isinstance(error, urllib.error.HTTPError) and not is_transient_status(error.code):
        return None
    return FIRST_WAIT_S * (2.0**failures - 1)


def _cause(error: Exception) -> str:
    if isinstance(error, urllib.error.HTTPError):
        return f"HTTP {error.code}"
    return f"this machine may be offline ({getattr(error, 'reason', error)})"


def _without_secrets(url: str) -> str:
    """The URL without its user, password and query."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    return printable(parts._replace(netloc=host, query="").geturl())


def _fetch(url: str, path: Path, progress: Progress | None) -> None:
    with open(path, "wb") as file, urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
        size, done = response.length or 0, 0
        while chunk := response.read(_CHUNK):
            done += file.write(chunk)
            if max(size, done) > _MOST_BYTES:
                raise UsageError(f"the download is larger than the limit of {_MOST_BYTES // 2**30} GiB")
            if progress:
                progress(done // _CHUNK, max(size, done) // _CHUNK)
    if done < size:
        raise http.client.IncompleteRead(b"", size - done)
