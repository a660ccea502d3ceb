"""The providers, each through its official SDK."""

from typing import Protocol

from mtp_core.base.extras import require_extra
from mtp_core.judging.engines.endpoints import endpoint_of
from mtp_core.judging.exchange import Failure, Reply, Request
from mtp_core.judging.settings import JudgeSettings


class Engine(Protocol):
    """Every method raises Failure when the provider does not answer as it should."""

    async def complete(self, request: Request) -> Reply: ...

    async def submit(self, requests: dict[str, Request]) -> str | None:
        """The id of a new batch, or None if this endpoint has no batch API."""

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        """What became of each request that the provider accounts for, or None while the batch runs."""

    async def close(self) -> None: ...


def open_engine(settings: JudgeSettings) -> Engine:
    url = endpoint_of(settings)
    if settings.engine == "anthropic":
        require_extra("judge", "anthropic", "the `anthropic` engine")
        from mtp_core.judging.engines.messages import MessagesEngine

        return MessagesEngine(settings, url)
    require_extra("judge", "openai", f"the `{settings.engine}` engine")
    from mtp_core.judging.engines.chat import ChatEngine

    return ChatEngine(settings, url)
