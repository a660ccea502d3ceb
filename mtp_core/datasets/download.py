"""Fetching a data set once, into the user's cache."""

import hashlib
import http.client
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from mtp_core.base.errors import UsageError
from mtp_core.base.files import cache_folder
from mtp_core.base.options import option
from mtp_core.base.progress import Progress
from mtp_core.base.retry import is_transient_status, retry
from mtp_core.base.wording import printable

FIRST_WAIT_S = 1.0

_ATTEMPTS = 4
_TIMEOUT_S = 60
_MOST_BYTES = 4 * 2**30
_CHUNK = 2**20
_NETWORK_ERRORS = (OSError, http.client.HTTPException)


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
