"""Every reply that was paid for, and every batch that was submitted, kept so that a run can resume."""

import json
import os
import sys
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from typing import BinaryIO

from mtp_core.base.errors import UsageError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.wording import printable
from mtp_core.judging.exchange import Reply, TokenUsage
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.validator import check_against

JOURNAL_NAME = "journal.jsonl"

_CONTRACT = "judge_journal"


class Journal:
    """A file that only grows, a line at a time. With no folder, nothing is kept."""

    def __init__(self, folder: Path | None, *, read_only: bool = False) -> None:
        self.replies: dict[str, list[Reply]] = defaultdict(list)
        self.open_batches: dict[str, list[str]] = {}
        self.findings: list[Notice] = []
        self._file: BinaryIO | None = None
        if folder is None:
            return
        path = folder / JOURNAL_NAME
        if not read_only:
            folder.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab", buffering=0)
            self._lock(self._file, folder)
        data = path.read_bytes() if path.exists() else b""
        for number, line in enumerate(data.split(b"\n"), 1):
            if line.strip() and check_against(line, _CONTRACT):
                self._take(json.loads(line))
            elif line.strip():
                message = "skipped a damaged line; if it held a reply, that is asked for again"
                self.findings.append(Notice(rule="journal", path=str(path), line=number, message=message))
        if self._file and not data.endswith(b"\n") and data:
            self._file.write(b"\n")

    def add_reply(self, key: str, reply: Reply) -> None:
        self._add({"event": "reply", "key": key, "reply": asdict(reply)})

    def add_batch(self, batch_id: str, keys: list[str]) -> None:
        self._add({"event": "batch", "batch_id": batch_id, "keys": keys})
        if self._file:
            os.fsync(self._file.fileno())

    def end_batch(self, batch_id: str) -> None:
        self._add({"event": "batch_ended", "batch_id": batch_id})

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _add(self, entry: JsonObject) -> None:
        self._take(entry)
        if self._file:
            self._file.write(json.dumps({"kind": kind_of(_CONTRACT), **entry}).encode() + b"\n")

    def _take(self, entry: JsonObject) -> None:
        if entry["event"] == "reply":
            fields = {name: entry["reply"][name] for name in Reply.__dataclass_fields__}
            usage = fields["usage"] and TokenUsage(*(fields["usage"][name] for name in TokenUsage.__dataclass_fields__))
            self.replies[entry["key"]].append(replace(Reply(**fields), usage=usage))
        elif entry["event"] == "batch":
            self.open_batches[entry["batch_id"]] = entry["keys"]
        else:
            self.open_batches.pop(entry["batch_id"], None)

    def _lock(self, file: BinaryIO, folder: Path) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
                raise UsageError(f"another run is writing to {printable(str(folder))}; wait for it") from None
