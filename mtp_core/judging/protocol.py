"""What an engine can do. Every method raises Failure when the provider does not answer."""

from typing import Protocol, runtime_checkable

from mtp_core.judging.exchange import Failure, Reply, Request


@runtime_checkable
class Engine(Protocol):
    """A way to ask a model, for `Judge(engine=...)`. The judge adds the retries, the limits and the journal.

    Results and the journal know an engine by its attribute `name`, or else by its class's name.
    """

    async def complete(self, request: Request) -> Reply:
        """Ask once, and raise Failure if no reply comes.

        Args:
            request: What to ask.
        """


@runtime_checkable
class BatchEngine(Engine, Protocol):
    async def submit(self, requests: dict[str, Request]) -> str | None:
        """The id of a new batch, or None if this endpoint has no batch API."""

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        """The outcome of each request that the provider accounts for, or None while the batch runs."""


class OpenEngine(BatchEngine, Protocol):
    """An engine as one run holds it."""

    async def close(self) -> None: ...
