"""Retrying a call that fails. The caller's `Backoff` decides which errors are retried, how often and how soon."""

import math
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TypeVar

T = TypeVar("T")

Backoff = Callable[[Exception, int], float | None]
"""Takes an error and the number of failures so far, from 1. Returns the seconds to wait, or None to give up."""


def retry(call: Callable[[], T], backoff: Backoff) -> T:
    """Make the call until it returns. When `backoff` gives up, the last error is raised."""
    failures = _Failures(backoff)
    while True:
        try:
            return call()
        except Exception as error:
            wait_s = failures.wait_or_raise(error)
        time.sleep(wait_s)


async def retry_async(
    call: Callable[[], Awaitable[T]], backoff: Backoff, sleep: Callable[[float], Awaitable[None]]
) -> T:
    """As `retry`. `sleep` does the waiting, so that the caller can cut a wait short."""
    failures = _Failures(backoff)
    while True:
        try:
            return await call()
        except Exception as error:
            wait_s = failures.wait_or_raise(error)
        await sleep(wait_s)


def is_transient_status(status: int) -> bool:
    """Whether an HTTP status may pass by itself: a timeout, a rate limit or a server error."""
    return status in (408, 429) or status >= 500


def retry_after_s(headers: Mapping[str, str]) -> float | None:
    """The wait that a reply's headers ask for."""
    for name, unit in ("retry-after-ms", 0.001), ("retry-after", 1):
        with suppress(KeyError, ValueError):
            if math.isfinite(wait := float(headers[name]) * unit):
                return max(wait, 0)
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    return None


class _Failures:
    def __init__(self, backoff: Backoff) -> None:
        self._backoff = backoff
        self._count = 0

    def wait_or_raise(self, error: Exception) -> float:
        self._count += 1
        wait_s = self._backoff(error, self._count)
        if wait_s is None:
            raise error
        return wait_s
