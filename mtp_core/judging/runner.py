"""Sending requests: each distinct request once, within the run's limits, and again if its reply is unusable."""

import asyncio
import hashlib
import json
import time
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from mtp_core.base.notices import Notice
from mtp_core.base.progress import Progress
from mtp_core.judging import batches
from mtp_core.judging.engine_table import ENGINES
from mtp_core.judging.engines.endpoints import endpoint_of
from mtp_core.judging.engines.protocol import Engine, open_engine
from mtp_core.judging.exchange import Failure, Reply, Request
from mtp_core.judging.journal import Journal
from mtp_core.judging.retry_policy import RetryPolicy
from mtp_core.judging.settings import JudgeSettings
from mtp_core.judging.sizes import estimated_tokens, why_cut
from mtp_core.judging.verdicts import fault_of, wire_schema

_SHORTEST_CACHED_PROMPT = 1_024


@dataclass(frozen=True, kw_only=True)
class Answer:
    key: str
    replies: list[Reply]
    """Every reply that was paid for, in this run or an earlier run. The last reply counts."""
    reason: str | None
    """Why there is no usable reply."""


def request_key(settings: JudgeSettings, request: Request) -> str:
    """The request's name in the journal. It covers everything that can change the reply."""
    parameters = settings.max_output_tokens, settings.temperature, settings.seed
    schema = None
    if request.wants_verdict:
        schema = wire_schema()
    parts = (
        settings.engine,
        endpoint_of(settings),
        settings.model,
        parameters,
        schema,
        request.prompt_sha256,
        request.repeat,
    )
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def is_answered(journal: Journal, key: str, request: Request) -> bool:
    return bool(journal.replies.get(key)) and fault_of(request, journal.replies[key][-1]) is None


class Runner:
    def __init__(self, settings: JudgeSettings, journal: Journal, progress: Progress | None = None) -> None:
        self.policy = RetryPolicy()
        self._remarks: list[Notice] = []
        self.new_replies = 0
        self._settings, self._journal, self._progress = settings, journal, progress
        self._engine: Engine | None = None
        self._concurrency = settings.concurrency or ENGINES[settings.engine].concurrency
        self._slots = asyncio.Semaphore(self._concurrency)
        self._deadline = settings.deadline_s and asyncio.get_running_loop().time() + settings.deadline_s
        self._reasons: dict[str, str | None] = {}
        """For each request that is settled: why it has no usable reply, or None."""
        self._total = 0

    @property
    def findings(self) -> list[Notice]:
        if self.policy.stop:
            return [*self._remarks, self.policy.stop]
        return list(self._remarks)

    async def ask(self, requests: list[Request], *, batch: bool = False) -> list[Answer]:
        keys = [request_key(self._settings, request) for request in requests]
        new = self._pending(dict(zip(keys, requests, strict=True)))
        self._total += len(new)
        for key, request in new.items():
            if is_answered(self._journal, key, request):
                self._settle(key, None)
            elif (limit := self._settings.context_tokens) and (size := estimated_tokens(request)) > limit:
                self._settle(key, f"the prompt has about {size:,} tokens, more than {limit:,}, and is never shortened")
        if not self.policy.stop and self._pending(new):
            self._engine = self._engine or open_engine(self._settings)
            try:
                async with asyncio.timeout_at(self._deadline):
                    await self._work(self._engine, new, batch=batch)
            except TimeoutError:
                self.policy.end("deadline", f"the deadline of {self._settings.deadline_s:g} s passed")
            except Failure as failure:
                self.policy.end("provider", str(failure))
        unasked = "the run stopped first: "
        if self.policy.stop:
            unasked += self.policy.stop.message
        return [
            Answer(key=key, replies=self._journal.replies[key], reason=self._reasons.get(key, unasked)) for key in keys
        ]

    async def aclose(self) -> None:
        if self._engine:
            await self._engine.close()

    async def _work(self, engine: Engine, requests: dict[str, Request], *, batch: bool) -> None:
        tries = self._settings.retries + 1
        await self._collect(engine, requests, is_last_try=False)
        while batch and tries and self._pending(requests):
            if not await batches.submit(engine, self._journal, self._pending(requests)):
                message = "this endpoint has no batch API, so the requests ran concurrently"
                self._remarks.append(Notice(rule="no-batch", message=message))
                break
            tries -= 1
            await self._collect(engine, requests, is_last_try=not tries)
        groups: dict[str, list[tuple[str, Request]]] = {}
        for key, request in self._pending(requests).items():
            groups.setdefault(request.context, []).append((key, request))
        if ENGINES[self._settings.engine].warms_cache:
            waiting = iter(groups.values())
            await _together(
                self._ask_groups(engine, waiting, tries) for _ in range(min(len(groups), self._concurrency))
            )
        else:
            await _together(self._ask_one(engine, *pair, tries) for group in groups.values() for pair in group)

    async def _collect(self, engine: Engine, requests: dict[str, Request], *, is_last_try: bool) -> None:
        async for key, outcome in batches.collect(engine, self._journal, self.policy, set(self._pending(requests))):
            if isinstance(outcome, Reply) and key not in self._reasons:
                self._take(key, requests.get(key), outcome, is_last_try=is_last_try)
            elif key in requests and key not in self._reasons:
                self._settle(key, str(outcome))

    async def _ask_groups(self, engine: Engine, groups: Iterable[list[tuple[str, Request]]], tries: int) -> None:
        """Ask about one text at a time. Its first request fills the prompt cache, which soon expires."""
        for group in groups:
            if estimated_tokens(group[0][1]) > _SHORTEST_CACHED_PROMPT:
                await self._ask_one(engine, *group.pop(0), tries)
            await _together(self._ask_one(engine, *pair, tries) for pair in group)

    async def _ask_one(self, engine: Engine, key: str, request: Request, tries: int) -> None:
        async with self._slots:
            while key not in self._reasons and not self.policy.stop:
                start = time.perf_counter()
                tries -= 1
                try:
                    reply = await self.policy.call(partial(engine.complete, request))
                except Failure as failure:
                    if not self.policy.stop:
                        self._settle(key, str(failure))
                else:
                    reply = replace(reply, seconds=round(time.perf_counter() - start, 3))
                    self._take(key, request, reply, is_last_try=tries <= 0)

    def _take(self, key: str, request: Request | None, reply: Reply, *, is_last_try: bool) -> None:
        """A batch can hold replies that this run does not want. They were paid for, so they are kept."""
        self._journal.add_reply(key, replace(reply, created_at=datetime.now(UTC).isoformat(timespec="seconds")))
        self.new_replies += 1
        if request is None:
            return
        fault = fault_of(request, reply)
        # A prompt that the server cut would be cut again.
        if not fault or is_last_try or why_cut(request, reply):
            self._settle(key, fault)

    def _pending(self, requests: dict[str, Request]) -> dict[str, Request]:
        return {key: request for key, request in requests.items() if key not in self._reasons}

    def _settle(self, key: str, reason: str | None) -> None:
        self._reasons[key] = reason
        if self._progress:
            self._progress(len(self._reasons), self._total)


async def _together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
