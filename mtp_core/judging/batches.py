"""Submitting requests as batches, and accounting for every one of them afterwards."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import replace

from mtp_core.judging import retry_policy
from mtp_core.judging.engines import Engine
from mtp_core.judging.exchange import Failure, NoSuchRoute, Reply, Request
from mtp_core.judging.journal import Journal
from mtp_core.judging.retry_policy import RetryPolicy

_LONGEST_POLL_S = 60
_MOST_REQUESTS = 50_000
_MOST_BYTES = 180_000_000
_BYTES_AROUND_A_PROMPT = 2_000


async def submit(engine: Engine, journal: Journal, requests: dict[str, Request]) -> bool:
    """False if the endpoint has no batch API. A failure is not retried, as the batch may exist all the same."""

    async def create(chunk: dict[str, Request]) -> bool:
        if (batch_id := await engine.submit(chunk)) is not None:
            journal.add_batch(batch_id, list(chunk))
        return batch_id is not None

    for chunk in _chunks(requests):
        creation = asyncio.ensure_future(create(chunk))
        try:
            if not await asyncio.shield(creation):
                return False
        except asyncio.CancelledError:
            # The provider may have taken the batch already, and its id must not be lost.
            with suppress(Failure):
                await creation
            raise
    return True


async def collect(
    engine: Engine, journal: Journal, policy: RetryPolicy, wanted: set[str]
) -> AsyncIterator[tuple[str, Reply | Failure]]:
    """Wait for each open batch that holds a wanted request, and give what became of all of its requests."""
    for batch_id, keys in list(journal.open_batches.items()):
        if wanted.isdisjoint(keys):
            continue

        async def look(batch_id: str = batch_id) -> dict[str, Reply | Failure] | None:
            try:
                return await engine.collect(batch_id)
            except NoSuchRoute:
                advice = "if the key is the same and the batch has gone for good, delete its line from the journal"
                raise Failure("fatal", f"the provider does not know the batch {batch_id}; {advice}") from None

        missing, wait = (
            Failure("request", f"the batch {batch_id} ended with no result for this"),
            retry_policy.FIRST_WAIT_S,
        )
        try:
            while (outcomes := await policy.call(look)) is None:
                await policy.sleep(wait := min(1.5 * wait, _LONGEST_POLL_S))
        except Failure as failure:
            if failure.kind != "batch":
                raise  # The batch stays open, for the next run to collect.
            outcomes, missing = {}, failure
        for key in keys:
            outcome = outcomes.get(key, missing)
            yield key, replace(outcome, is_batched=True) if isinstance(outcome, Reply) else outcome
        journal.end_batch(batch_id)


def _chunks(requests: dict[str, Request]) -> Iterator[dict[str, Request]]:
    chunk: dict[str, Request] = {}
    size = 0
    for key, request in requests.items():
        own = len(json.dumps([request.system, request.context, request.question])) + _BYTES_AROUND_A_PROMPT
        if chunk and (len(chunk) == _MOST_REQUESTS or size + own > _MOST_BYTES):
            yield chunk
            chunk, size = {}, 0
        chunk[key], size = request, size + own
    yield chunk
