"""Folders that one process has to itself."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import printable

_LOCK_NAME = ".mtp.lock"
_SCRATCH_PREFIX = "mtp-scratch-"
_WORK = "work"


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


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty, private, temporary folder. One that a killed process left behind is removed by the next call."""
    for other in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*"):
        # The inner folder is made under the lock, so a free lock then means that its owner has ended.
        if os.path.exists(other / _WORK):
            with suppress(UsageError, OSError), locked(other):
                shutil.rmtree(other)
    with tempfile.TemporaryDirectory(prefix=_SCRATCH_PREFIX, ignore_cleanup_errors=True) as name, locked(Path(name)):
        Path(name, _WORK).mkdir()
        yield Path(name, _WORK)
