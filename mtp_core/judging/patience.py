"""Waiting out a provider's failures, and knowing when to stop."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from mtp_core.base.notices import Notice
from mtp_core.judging.exchange import Failure

T = TypeVar("T")

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 120

_ATTEMPTS = {"transient": 4, "unreachable": 4, "rate": 8}


class Patience:
    """Shared by all the requests of a run: a rate limit pauses them all, and a fatal failure ends them all."""

    def __init__(self) -> None:
        self.stop: Notice | None = None
        self._stopped = asyncio.Event()
        self._paused_until = 0.0

    def end(self, rule: str, message: str) -> None:
        self.stop = self.stop or Notice(severity="error", rule=rule, message=message)
        self._stopped.set()

    async def sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    async def persist(self, call: Callable[[], Awaitable[T]]) -> T:
        """Make the call until it works, or fails in a way that waiting does not mend."""
        attempt = 0
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0 and not self.stop:
                await self.sleep(pause)
            if self.stop:
                raise Failure("fatal", self.stop.message)
            try:
                return await call()
            except Failure as failure:
                attempt += 1
                wait = FIRST_WAIT_S * 2**attempt * random.uniform(0.4, 0.6) if failure.wait is None else failure.wait
                if wait > LONGEST_WAIT_S:
                    self.end("provider", f"the provider asks for a wait of {wait:,.0f} s ({failure})")
                    raise
                if attempt >= _ATTEMPTS.get(failure.kind, 0):
                    if failure.kind in ("fatal", "rate", "unreachable"):
                        self.end("provider", str(failure))
                    raise
                if failure.kind == "rate":
                    self._paused_until = max(self._paused_until, time.monotonic() + wait)
                await self.sleep(wait)
