"""One writer for a folder at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import printable

_LOCK_NAME = ".mtp.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder and hold it. The system frees the lock when its process ends, so none is ever stale."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK_NAME, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        message = "another `mtp` is writing to this folder; wait for it, or give another folder"
        raise UsageError(f"{printable(str(folder))}: {message}") from None
    try:
        yield
    finally:
        lock.release()
