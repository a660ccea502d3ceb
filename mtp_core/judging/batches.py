"""Submitting requests as batches, and accounting for every one of them afterwards."""

import asyncio
import json
import math
import statistics
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mtp_core.judging import retry_policy
from mtp_core.judging.exchange import BatchEngine, BatchTooLarge, Failure, NoSuchRoute, Reply, Request
from mtp_core.judging.journal import Journal
from mtp_core.judging.prompt_size import estimated_tokens
from mtp_core.judging.retry_policy import RetryPolicy

_LONGEST_POLL_S = 60
_MOST_REQUESTS = 50_000
_MOST_BYTES = 180_000_000
_BYTES_AROUND_A_PROMPT = 2_000
_SHARE_AFTER_A_SPLIT = 0.55
"""A little over half, so that two batches hold requests of uneven sizes."""


class Outcome(NamedTuple):
    key: str
    answer: Reply | Failure
    fallbacks: frozenset[str]
    """Those that the request was sent with."""


class Batches:
    """The batches of one run. Once a batch was too large for the account's queue, smaller ones go one at a time."""

    def __init__(self, engine: BatchEngine, journal: Journal, policy: RetryPolicy) -> None:
        self._engine, self._journal, self._policy = engine, journal, policy
        self._most_tokens = math.inf

    async def submit(self, requests: dict[str, Request]) -> list[Outcome] | None:
        """Submit as many of the requests as the queue takes, and return those that were refused for good.

        None if the endpoint has no batch API. A failure is not retried, as the batch may exist all the same.
        """
        for chunk in _chunks(requests, self._most_tokens):
            try:
                if not await self._create(chunk):
                    return None
            except BatchTooLarge as failure:
                if self._split(list(chunk), requests):
                    return []
                return [Outcome(key, failure, request.fallbacks) for key, request in chunk.items()]
            if self._most_tokens < math.inf:
                break
        return []

    async def collect(self, wanted: dict[str, Request]) -> AsyncIterator[Outcome]:
        """Wait for each open batch that holds a wanted request, and yield the outcome of every request in it.

        A batch that is to be split yields nothing, so its requests stay pending.
        """
        for batch_id, keys in list(self._journal.open_batches.items()):
            if wanted.keys().isdisjoint(keys):
                continue
            missing = Failure("request", f"the batch {batch_id} ended with no result for this")
            try:
                answers = await _wait_for(self._engine, self._policy, batch_id)
            except Failure as failure:
                if failure.kind != "batch":
                    raise  # The batch stays open, for the next run to collect.
                answers, missing = {}, failure
            if not (isinstance(missing, BatchTooLarge) and self._split(keys, wanted)):
                for key in keys:
                    answer = answers.get(key, missing)
                    if isinstance(answer, Reply):
                        answer = replace(answer, is_batched=True)
                    yield Outcome(key, answer, self._journal.batch_fallbacks[batch_id])
            self._journal.end_batch(batch_id)

    def _split(self, keys: list[str], requests: dict[str, Request]) -> bool:
        """Make the next batches smaller than this one. False if it is a single request."""
        if len(keys) == 1:
            return False
        # An earlier run's batch may hold requests that this run does not know; the mean size stands in for them.
        mean_tokens = statistics.fmean(estimated_tokens(requests[key]) for key in keys if key in requests)
        self._most_tokens = min(self._most_tokens, _SHARE_AFTER_A_SPLIT * mean_tokens * len(keys))
        return True

    async def _create(self, chunk: dict[str, Request]) -> bool:
        async def create() -> bool:
            if (batch_id := await self._engine.submit(chunk)) is not None:
                self._journal.add_batch(batch_id, list(chunk), next(iter(chunk.values())).fallbacks)
            return batch_id is not None

        creation = asyncio.ensure_future(create())
        try:
            return await asyncio.shield(creation)
        except asyncio.CancelledError:
            # The provider may have taken the batch already, and its id must not be lost.
            with suppress(Failure):
                await creation
            raise


async def _wait_for(engine: BatchEngine, policy: RetryPolicy, batch_id: str) -> dict[str, Reply | Failure]:
    wait = retry_policy.FIRST_WAIT_S
    while (outcomes := await policy.call(partial(_poll, engine, batch_id))) is None:
        wait = min(1.5 * wait, _LONGEST_POLL_S)
        await policy.sleep(wait)
    return outcomes


async def _poll(engine: BatchEngine, batch_id: str) -> dict[str, Reply | Failure] | None:
    try:
        return await engine.collect(batch_id)
    except NoSuchRoute:
        advice = "if the key is the same and the batch has gone for good, delete its line from the journal"
        raise Failure("fatal", f"the provider does not know the batch {batch_id}; {advice}") from None


def _chunks(requests: dict[str, Request], most_tokens: float) -> Iterator[dict[str, Request]]:
    """Split the requests into batches within the providers' limits. The requests of a batch share their fallbacks."""
    for fallbacks in dict.fromkeys(request.fallbacks for request in requests.values()):
        chunk: dict[str, Request] = {}
        chunk_size = chunk_tokens = 0
        for key, request in requests.items():
            if request.fallbacks != fallbacks:
                continue
            size = len(json.dumps([request.system, request.context, request.question])) + _BYTES_AROUND_A_PROMPT
            tokens = estimated_tokens(request)
            is_full = len(chunk) == _MOST_REQUESTS or chunk_size + size > _MOST_BYTES
            if chunk and (is_full or chunk_tokens + tokens > most_tokens):
                yield chunk
                chunk, chunk_size, chunk_tokens = {}, 0, 0
            chunk[key] = request
            chunk_size += size
            chunk_tokens += tokens
        yield chunk
