"""Writing a live log, line by line."""

import asyncio
import json
import os
from typing import IO, Any

from mtp_core.base.files import MAX_BYTES
from mtp_core.runner.jobs import SystemFailed
from mtp_models.dicts.live_log import LiveEvent

_ROOM_FOR_THE_REST = 16 * 2**20


class LogWriter:
    def __init__(self, file: IO[bytes], secrets: list[str]) -> None:
        self._file = file
        self._secrets = [os.fsencode(secret) for secret in secrets]
        self._now = asyncio.get_running_loop().time
        self._began_at = self._now()
        self._private_bytes = 0

    def write(self, event: LiveEvent, *, at: float | None = None, **members: Any) -> None:
        """`at` is on the event loop's clock. By default it is now."""
        seconds = (self._now() if at is None else at) - self._began_at
        self._file.write(json.dumps({"event": event, "at": round(seconds, 4), **members}).encode() + b"\n")

    def message(self, text: str, at: float) -> None:
        self._check_room(2 * len(text))
        self.write("message", at=at, text=self.hidden(text.encode(errors="backslashreplace")).decode(errors="replace"))

    def count_private(self, size: int) -> None:
        """What goes to the private log instead has the same limit."""
        self._private_bytes += size
        self._check_room(0)

    def _check_room(self, size: int) -> None:
        if self._file.tell() + self._private_bytes + size > MAX_BYTES - _ROOM_FOR_THE_REST:
            raise SystemFailed(f"unreadable output: its messages fill the log's limit of {MAX_BYTES // 2**20} MiB")

    def hidden(self, content: bytes) -> bytes:
        for secret in self._secrets:
            content = content.replace(secret, b"[hidden]")
        return content
