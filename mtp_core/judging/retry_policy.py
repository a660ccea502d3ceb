"""Which of a provider's failures are retried, and which end the run."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from mtp_core.base.findings import Finding
from mtp_core.base.retry import retry_async
from mtp_core.judging.exchange import Failure

T = TypeVar("T")

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 120

_ATTEMPTS = {"transient": 4, "unreachable": 4, "rate": 8}
_ENDS_THE_RUN = ("fatal", "rate", "unreachable")


class RetryPolicy:
    """Shared by all the requests of a run: a rate limit pauses them all, and a fatal failure ends them all."""

    def __init__(self) -> None:
        self.stop: Finding | None = None
        self._stopped = asyncio.Event()
        self._paused_until = 0.0

    def end(self, rule: str, message: str) -> None:
        self.stop = self.stop or Finding(severity="error", rule=rule, message=message)
        self._stopped.set()

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    async def call(self, send: Callable[[], Awaitable[T]]) -> T:
        """Send a request until it works, or fails in a way that waiting does not mend."""
        return await retry_async(partial(self._attempt, send), self._backoff, self.sleep)

    async def _attempt(self, send: Callable[[], Awaitable[T]]) -> T:
        while (pause := self._paused_until - time.monotonic()) > 0 and not self.stop:
            await self.sleep(pause)
        if self.stop:
            raise Failure("fatal", self.stop.message)
        return await send()

    def _backoff(self, failure: Exception, failures: int) -> float | None:
        if not isinstance(failure, Failure):
            return None
        wait = failure.wait
        if wait is None:
            wait = FIRST_WAIT_S * 2.0**failures * random.uniform(0.4, 0.6)
        if wait > LONGEST_WAIT_S:
            self.end("provider", f"the provider asks for a wait of {wait:,.0f} s ({failure})")
            return None
        if failures >= _ATTEMPTS.get(failure.kind, 0):
            if failure.kind in _ENDS_THE_RUN:
                self.end("provider", str(failure))
            return None
        if failure.kind == "rate":
            self._paused_until = max(self._paused_until, time.monotonic() + wait)
        return wait
