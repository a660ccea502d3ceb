"""What the models have answered, kept on disk. It holds digests and numbers, and none of a meeting's words."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

from mtp_core.base.files import cache_folder


def remembered(question: str, compute: Callable[[], list[float]]) -> list[float]:
    """A cache that is damaged or read-only only costs time."""
    key = hashlib.sha256(question.encode(errors="replace")).hexdigest()
    with suppress(sqlite3.Error, OSError, ValueError), _database() as database:
        if row := database.execute("SELECT answer FROM answers WHERE key = ?", (key,)).fetchone():
            return list(json.loads(row[0]))
    answer = compute()
    with suppress(sqlite3.Error, OSError), _database() as database:
        database.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", (key, json.dumps(answer)))
    return answer


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    folder = cache_folder() / "semantic"
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "answers.sqlite")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT)")
        yield database
