"""polars' threads do not survive a fork, and a child that calls on them waits for ever."""

import os

from mtp_core.base.errors import UsageError

_first_user: int | None = None
"""The process in which mtp first used polars. A fork inherits this number, and a spawned process does not."""


def refuse_after_fork() -> None:
    """Call this before using polars."""
    global _first_user
    _first_user = _first_user or os.getpid()
    if _first_user != os.getpid():
        raise UsageError(
            "this process was forked from one that had already used mtp, and polars would hang in it; "
            'start the workers with `multiprocessing.get_context("spawn")`, or fork them before the first use'
        )
