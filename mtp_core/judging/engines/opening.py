"""Opening the engine that a judge's settings name. An engine of the user's is held to the same limits."""

import asyncio
import inspect
from dataclasses import replace
from pkgutil import resolve_name

from mtp_core.base.credentials import without_keys
from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.judging.engines.endpoints import access_of
from mtp_core.judging.exchange import BatchEngine, Engine, Failure, OpenEngine, Reply, Request
from mtp_core.judging.settings import JudgeSettings


def open_engine(settings: JudgeSettings) -> OpenEngine:
    if not isinstance(settings.engine, str):
        return OwnEngine(settings.engine, settings.timeout_s)
    require_extra("judge", settings.spec.sdk, f"the `{settings.engine}` engine")
    engine_class = resolve_name(f"{__package__}.{settings.spec.implementation}")
    engine: OpenEngine = engine_class(settings, access_of(settings))
    return engine


class OwnEngine:
    def __init__(self, engine: Engine, timeout_s: float) -> None:
        self._engine, self._timeout_s = engine, timeout_s

    async def complete(self, request: Request) -> Reply:
        try:
            async with asyncio.timeout(self._timeout_s):
                pending = self._engine.complete(request)
                if not inspect.isawaitable(pending):
                    raise UsageError("an engine's `complete` must be defined with `async def`")
                reply = await pending
        except TimeoutError:
            raise Failure("transient", "the request timed out") from None
        if not isinstance(reply, Reply) or not isinstance(reply.text, str):
            raise UsageError("an engine's `complete` must return a Reply, whose `text` is a string")
        return replace(reply, text=without_keys(reply.text))

    async def submit(self, requests: dict[str, Request]) -> str | None:
        if not isinstance(self._engine, BatchEngine):
            return None
        return await self._engine.submit(requests)

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        if not isinstance(self._engine, BatchEngine):
            raise Failure("batch", f"this engine cannot collect the batch {batch_id}")
        return await self._engine.collect(batch_id)

    async def close(self) -> None:
        """The engine stays open, as its owner may use it again."""
