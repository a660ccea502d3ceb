"""Fetching a data set once, into the user's cache."""

import hashlib
import http.client
import os
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import printable

FIRST_WAIT_S = 1.0

_ATTEMPTS = 4
_TIMEOUT_S = 60
_MOST_BYTES = 4 * 2**30
_CHUNK = 2**20


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("MTP_CACHE") or home / "mtp")


def download(url: str, progress: Callable[[int, int], None] | None = None) -> Path:
    """The cached file. Only a whole download enters the cache."""
    target = cache_folder() / hashlib.sha256(url.encode()).hexdigest()[:32]
    target.parent.mkdir(parents=True, exist_ok=True)
    cause: object = None
    for attempt in range(0 if target.is_file() else _ATTEMPTS):
        time.sleep(FIRST_WAIT_S * (2**attempt - 1))
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            try:
                with open(part := Path(scratch, "part"), "wb") as file:
                    _fetch(url, file, progress)
                return part.replace(target)
            except urllib.error.HTTPError as error:
                cause = f"HTTP {error.code}"
                if error.code < 500 and error.code not in (408, 429):
                    break
            except (OSError, http.client.HTTPException) as error:
                cause = f"this machine may be offline ({getattr(error, 'reason', error)})"
    if cause:
        where = printable(urlsplit(url)._replace(netloc=urlsplit(url).netloc.rpartition("@")[2], query="").geturl())
        raise UsageError(f"cannot download {where}: {cause}; fetch it another way, and give `--source PATH`")
    return target


def _fetch(url: str, file: IO[bytes], progress: Callable[[int, int], None] | None) -> None:
    with urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response:
        size, done = response.length or 0, 0
        while chunk := response.read(_CHUNK):
            done += file.write(chunk)
            if max(size, done) > _MOST_BYTES:
                raise UsageError(f"the download is larger than the limit of {_MOST_BYTES // 2**30} GiB")
            if progress:
                progress(done // _CHUNK, max(size, done) // _CHUNK)
    if done < size:
        raise http.client.IncompleteRead(b"", size - done)
