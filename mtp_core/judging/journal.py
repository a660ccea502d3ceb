"""Every reply that was paid for, and every batch that was submitted, kept so that a run can resume."""

import json
import os
import stat
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Final

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, create_file, permissions_of
from mtp_core.base.findings import Finding
from mtp_core.base.wording import printable
from mtp_core.judging.exchange import Reply, TokenUsage, total_usage
from mtp_core.judging.served_model import ServedModel
from mtp_core.validation.validator import check_against
from mtp_models.dicts.judge_journal import JournalReply, JudgeJournal

JOURNAL_NAME = "journal.jsonl"
_ANYONE = permissions_of()

_CONTRACT = "judge_journal"
_KIND: Final = "mtp.judge_journal.v1"


class Journal:
    """A file that only grows, a line at a time. With no folder, nothing is kept."""

    def __init__(self, folder: PathLike | None, *, read_only: bool = False, permissions: int = _ANYONE) -> None:
        """Replies quote the texts, so the file is never more open than `permissions`, which are the texts'."""
        self.replies: dict[str, list[Reply]] = defaultdict(list)
        self.open_batches: dict[str, list[str]] = {}
        self.batch_fallbacks: dict[str, frozenset[str]] = {}
        self.findings: list[Finding] = []
        self.is_kept = folder is not None
        self.unconfirmed: set[str] = set()
        """The requests whose earlier reply may be another model's."""
        self._served = ServedModel()
        self._earlier: list[JudgeJournal] = []
        self._file: BinaryIO | None = None
        if folder is None:
            return
        folder = Path(folder)
        path = folder / JOURNAL_NAME
        if not read_only:
            folder.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                create_file(path, permissions).close()
            if (mode := stat.S_IMODE(path.stat().st_mode)) & _ANYONE & ~permissions:
                path.chmod(mode & permissions)
            self._file = path.open("ab", buffering=0)
            self._lock(self._file, folder)
        if path.exists():
            self._read(path)

    def _read(self, path: Path) -> None:
        data = path.read_bytes()
        for number, line in enumerate(data.split(b"\n"), 1):
            if not line.strip():
                continue
            if check_against(line, _CONTRACT):
                self._earlier.append(json.loads(line))
                self._apply(self._earlier[-1])
            else:
                message = "skipped a damaged line; if it held a reply, that is asked for again"
                self.findings.append(Finding(rule="journal", path=str(path), line=number, message=message))
        if self._file and data and not data.endswith(b"\n"):
            self._file.write(b"\n")  # An interrupted run left half a line.

    def keep_to(self, served: ServedModel) -> None:
        """Set aside the replies of other models, which stay in the file, and mark new replies as this model's."""
        self._served = served
        self.replies.clear()
        for entry in self._earlier:
            if entry["event"] != "reply":
                continue
            is_same = served.gave(entry["reply"]["model"], entry.get("served_model"))
            if is_same is None:
                self.unconfirmed.add(entry["key"])
                self._apply(entry)
            elif is_same:
                self.unconfirmed.discard(entry["key"])
                self._apply(entry)

    def add_reply(self, key: str, reply: Reply) -> None:
        entry: JudgeJournal = {"kind": _KIND, "event": "reply", "key": key, "reply": _entry_of(reply)}
        if self._served.traits:
            entry["served_model"] = self._served.traits
        self._add(entry)

    def add_batch(self, batch_id: str, keys: list[str], fallbacks: frozenset[str]) -> None:
        self._add({"kind": _KIND, "event": "batch", "batch_id": batch_id, "keys": keys, "fallbacks": sorted(fallbacks)})
        if self._file:
            os.fsync(self._file.fileno())

    def end_batch(self, batch_id: str) -> None:
        self._add({"kind": _KIND, "event": "batch_ended", "batch_id": batch_id})

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _add(self, entry: JudgeJournal) -> None:
        self._apply(entry)
        if self._file:
            self._file.write(json.dumps(entry).encode() + b"\n")

    def _apply(self, entry: JudgeJournal) -> None:
        if entry["event"] == "reply":
            self.replies[entry["key"]].append(_reply_of(entry["reply"]))
        elif entry["event"] == "batch":
            self.open_batches[entry["batch_id"]] = entry["keys"]
            self.batch_fallbacks[entry["batch_id"]] = frozenset(entry.get("fallbacks", ()))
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


def _entry_of(reply: Reply) -> JournalReply:
    return {
        "text": reply.text,
        "stop": reply.stop,
        "detail": reply.detail,
        "model": reply.model,
        "usage": total_usage([reply]),
        "created_at": reply.created_at,
        "seconds": reply.seconds,
        "is_batched": reply.is_batched,
        "fallbacks": sorted(reply.fallbacks),
    }


def _reply_of(entry: JournalReply) -> Reply:
    usage = None
    if counts := entry["usage"]:
        usage = TokenUsage(
            counts["input_tokens"], counts["output_tokens"], counts["cached_input_tokens"], counts["cache_write_tokens"]
        )
    return Reply(
        text=entry["text"],
        stop=entry["stop"],
        detail=entry["detail"],
        model=entry["model"],
        usage=usage,
        created_at=entry["created_at"],
        seconds=entry["seconds"],
        is_batched=entry["is_batched"],
        fallbacks=frozenset(entry.get("fallbacks", ())),
    )
