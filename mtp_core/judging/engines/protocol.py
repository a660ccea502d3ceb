"""What every engine can do, and how one is opened."""

from pkgutil import resolve_name
from typing import Protocol

from mtp_core.base.extras import require_extra
from mtp_core.judging.engine_table import ENGINES
from mtp_core.judging.engines.endpoints import endpoint_of
from mtp_core.judging.exchange import Failure, Reply, Request
from mtp_core.judging.settings import JudgeSettings


class Engine(Protocol):
    """Is built from the settings and the base URL. Every method raises Failure when the provider does not answer."""

    async def complete(self, request: Request) -> Reply: ...

    async def submit(self, requests: dict[str, Request]) -> str | None:
        """The id of a new batch, or None if this endpoint has no batch API."""

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        """The outcome of each request that the provider accounts for, or None while the batch runs."""

    async def close(self) -> None: ...


def open_engine(settings: JudgeSettings) -> Engine:
    spec = ENGINES[settings.engine]
    url = endpoint_of(settings)
    require_extra("judge", spec.sdk, f"the `{settings.engine}` engine")
    engine_class = resolve_name(f"{__package__}.{spec.implementation}")
    engine: Engine = engine_class(settings, url)
    return engine
