"""A review's file, which several tabs and commands may change at once."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from filelock import FileLock

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, file_digest, json_text, real_path, write_atomically
from mtp_core.base.wording import printable
from mtp_core.results.reviews import kind_of_review
from mtp_core.validation.validator import valid_value


@contextmanager
def locked_review(path: PathLike) -> Iterator[None]:
    """Hold it from reading a review to writing it, or an answer that came between would be lost."""
    file = real_path(path)
    with FileLock(file.with_name(f".{file.name}.lock")):
        yield


class ReviewFile:
    def __init__(self, path: PathLike) -> None:
        self.path = path
        self._reading = threading.RLock()
        self._digest = ""
        self._review: Any = None

    def read(self) -> Any:
        """The review as it is on the disk. It is parsed again only if someone else has changed it."""
        with self._reading:
            if (digest := file_digest(self.path)) != self._digest:
                if not (kind := kind_of_review(self.path)):
                    raise UsageError(f"{printable(str(self.path))} is not a review")
                self._review, self._digest = valid_value(self.path, kind), digest
            return self._review

    @contextmanager
    def changing(self) -> Iterator[Any]:
        """The review, which is saved at the block's end. If that fails, the change is forgotten."""
        with locked_review(self.path), self._reading:
            review = self.read()
            self._digest = ""
            yield review
            content = json_text(review).encode()
            write_atomically(self.path, content)
            self._digest = hashlib.sha256(content).hexdigest()
