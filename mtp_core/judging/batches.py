"""Submitting requests as batches, and accounting for every one of them afterwards."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from mtp_core.judging import retry_policy
from mtp_core.judging.engines.protocol import Engine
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
    """Wait for each open batch that holds a wanted request, and yield the outcome of every request in it."""
    for batch_id, keys in list(journal.open_batches.items()):
        if wanted.isdisjoint(keys):
            continue
        missing = Failure("request", f"the batch {batch_id} ended with no result for this")
        try:
            outcomes = await _wait_for(engine, policy, batch_id)
        except Failure as failure:
            if failure.kind != "batch":
                raise  # The batch stays open, for the next run to collect.
            outcomes, missing = {}, failure
        for key in keys:
            outcome = outcomes.get(key, missing)
            if isinstance(outcome, Reply):
                outcome = replace(outcome, is_batched=True)
            yield key, outcome
        journal.end_batch(batch_id)


async def _wait_for(engine: Engine, policy: RetryPolicy, batch_id: str) -> dict[str, Reply | Failure]:
    wait = retry_policy.FIRST_WAIT_S
    while (outcomes := await policy.call(partial(_poll, engine, batch_id))) is None:
        wait = min(1.5 * wait, _LONGEST_POLL_S)
        await policy.sleep(wait)
    return outcomes


async def _poll(engine: Engine, batch_id: str) -> dict[str, Reply | Failure] | None:
    try:
        return await engine.collect(batch_id)
    except NoSuchRoute:
        advice = "if the key is the same and the batch has gone for good, delete its line from the journal"
        raise Failure("fatal", f"the provider does not know the batch {batch_id}; {advice}") from None


def _chunks(requests: dict[str, Request]) -> Iterator[dict[str, Request]]:
    """Split the requests into batches within the providers' limits."""
    chunk: dict[str, Request] = {}
    chunk_size = 0
    for key, request in requests.items():
        size = len(json.dumps([request.system, request.context, request.question])) + _BYTES_AROUND_A_PROMPT
        if chunk and (len(chunk) == _MOST_REQUESTS or chunk_size + size > _MOST_BYTES):
            yield chunk
            chunk, chunk_size = {}, 0
        chunk[key] = request
        chunk_size += size
    yield chunk
