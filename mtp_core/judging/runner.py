"""Sending requests: each distinct request once, within the run's limits, and again if its reply is unusable."""

import asyncio
import hashlib
import json
import threading
import time
import weakref
from collections import Counter, deque
from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from mtp_core.base.findings import Finding
from mtp_core.base.progress import Progress
from mtp_core.judging.batches import Batches, Outcome
from mtp_core.judging.engines.endpoints import access_of, endpoint_of, server_of
from mtp_core.judging.engines.opening import open_engine
from mtp_core.judging.exchange import Engine, Failure, OpenEngine, Reply, Request, refused_part, scoring_schema
from mtp_core.judging.journal import Journal
from mtp_core.judging.prompt_size import Server, estimated_tokens, why_cut
from mtp_core.judging.replies import fault_of
from mtp_core.judging.retry_policy import RetryPolicy
from mtp_core.judging.served_model import served_model
from mtp_core.judging.settings import JudgeSettings

_SHORTEST_CACHED_PROMPT = 1_024
_UNCHECKED_MODEL = (
    "earlier replies were reused, though the server's `/models` does not show that their model is still loaded; "
    "if it has changed, use a new folder"
)


class Slots:
    """A first-come semaphore. That of asyncio works in one event loop, and each `Judge.run` has its own loop."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._free = count
        self._waiting: deque[Future[None]] = deque()
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        with self._lock:
            if self._free:
                self._free -= 1
                return
            turn: Future[None] = Future()
            self._waiting.append(turn)
        try:
            await asyncio.wrap_future(turn)
        except asyncio.CancelledError:
            if not turn.cancel():
                self._release()  # The slot was handed over just before the cancellation.
            raise

    async def __aexit__(self, *_: object) -> None:
        self._release()

    def _release(self) -> None:
        with self._lock:
            while self._waiting:
                turn = self._waiting.popleft()
                if turn.set_running_or_notify_cancel():
                    turn.set_result(None)
                    return
            self._free += 1


@dataclass
class SharedState:
    slots: Slots
    fallbacks: set[str] = field(default_factory=set)
    """The parts of a request that the server is known to refuse."""


# Kept outside the judge, so that a judge can still be compared, copied and pickled.
_STATES: dict[int, SharedState] = {}


def shared_state(judge: JudgeSettings) -> SharedState:
    fresh = SharedState(Slots(judge.concurrency or judge.spec.concurrency))
    state = _STATES.setdefault(id(judge), fresh)
    if state is fresh:
        weakref.finalize(judge, _STATES.pop, id(judge))
    return state


@dataclass(frozen=True, kw_only=True)
class Answer:
    key: str
    replies: list[Reply]
    """Every reply that was paid for, in this run or an earlier run. The last reply counts."""
    reason: str | None
    """Why there is no usable reply."""


def request_key(settings: JudgeSettings, request: Request) -> str:
    """The request's name in the journal. It covers everything that can change the score."""
    parameters = settings.max_output_tokens, settings.temperature, settings.seed
    schema = None
    if request.wants_verdict:
        schema = scoring_schema()
    parts = (
        settings.engine_name,
        endpoint_of(settings),
        settings.model,
        parameters,
        schema,
        request.prompt_sha256,
        request.repeat,
    )
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def is_answered(journal: Journal, key: str, request: Request, server: Server) -> bool:
    return bool(journal.replies.get(key)) and fault_of(request, journal.replies[key][-1], server) is None


class Runner:
    def __init__(self, settings: JudgeSettings, journal: Journal, progress: Progress | None = None) -> None:
        self.policy = RetryPolicy()
        self._remarks: list[Finding] = []
        self.new_replies = 0
        self._settings, self._journal, self._progress = settings, journal, progress
        self._engine: OpenEngine | None = None
        self._server = server_of(settings)
        self._shared = shared_state(settings)
        self._trial_fallbacks: dict[str, frozenset[str]] = {}
        """What each refused request tries next. The other requests follow only once that has brought a reply."""
        self._tries: Counter[str] = Counter()
        self._deadline = settings.deadline_s and asyncio.get_running_loop().time() + settings.deadline_s
        self._reasons: dict[str, str | None] = {}
        """For each request that is settled: why it has no usable reply, or None."""
        self._total = 0
        self._knows_model = False
        self.reuse_warnings: list[Finding] = []

    @property
    def findings(self) -> list[Finding]:
        findings = [*self.reuse_warnings, *self._remarks]
        if self.policy.stop:
            findings.append(self.policy.stop)
        return findings

    async def ask(self, requests: list[Request], *, batch: bool = False) -> list[Answer]:
        keys = [request_key(self._settings, request) for request in requests]
        new = self._pending(dict(zip(keys, requests, strict=True)))
        self._total += len(new)
        if not self._knows_model:
            await self._check_model()
        for key, request in new.items():
            if is_answered(self._journal, key, request, self._server):
                self._shared.fallbacks |= self._journal.replies[key][-1].fallbacks
                self._settle(key, None)
                if key in self._journal.unconfirmed:
                    self.reuse_warnings = [Finding(rule="unchecked-model", message=_UNCHECKED_MODEL)]
            elif (limit := self._settings.context_tokens) and (size := estimated_tokens(request)) > limit:
                self._settle(key, f"the prompt has about {size:,} tokens, more than {limit:,}, and is never shortened")
        if not self.policy.stop and self._pending(new):
            self._engine = self._engine or open_engine(self._settings)
            try:
                async with asyncio.timeout_at(self._deadline):
                    await self._work(self._engine, new, batch=batch)
            except TimeoutError:
                self._end_at_deadline()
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

    async def _check_model(self) -> None:
        """Only at a vendor does a model's name say which model answers."""
        self._knows_model = True
        if not self._journal.is_kept or self._is_at_vendor or (access := access_of(self._settings)) is None:
            return
        try:
            async with asyncio.timeout_at(self._deadline):
                self._journal.keep_to(await self.policy.call(partial(served_model, self._settings, access)))
        except TimeoutError:
            self._end_at_deadline()
        except Failure as failure:
            if self._journal.replies:
                self.policy.end("provider", str(failure))
        if self.policy.stop:
            self._journal.replies.clear()  # A server that is loading may well be loading another model.

    @property
    def _is_at_vendor(self) -> bool:
        # Told without the key, which a run that only reuses replies does not need.
        url, vendor = endpoint_of(self._settings), self._settings.spec.vendor
        return url is None or bool(vendor and vendor.owns(url))

    def _end_at_deadline(self) -> None:
        self.policy.end("deadline", f"the deadline of {self._settings.deadline_s:g} s passed")

    async def _work(self, engine: OpenEngine, requests: dict[str, Request], *, batch: bool) -> None:
        batches = Batches(engine, self._journal, self.policy)
        async for outcome in batches.collect(self._pending(requests)):
            self._take(outcome, requests.get(outcome.key), is_a_try=False)
        if batch:
            await self._ask_in_batches(batches, requests)
        groups: dict[str, list[tuple[str, Request]]] = {}
        for key, request in self._pending(requests).items():
            groups.setdefault(request.context, []).append((key, request))
        if self._settings.spec.warms_cache:
            waiting = iter(groups.values())
            workers = min(len(groups), self._shared.slots.count)
            await _together(self._ask_groups(engine, waiting) for _ in range(workers))
        else:
            await _together(self._ask_one(engine, *pair) for group in groups.values() for pair in group)

    async def _ask_in_batches(self, batches: Batches, requests: dict[str, Request]) -> None:
        while pending := self._pending(requests):
            refused = await batches.submit({key: self._adapted(key, request) for key, request in pending.items()})
            if refused is None:
                message = "this endpoint has no batch API, so the requests ran concurrently"
                self._remarks.append(Finding(rule="no-batch", message=message))
                return
            for outcome in refused:
                self._take(outcome, requests[outcome.key])
            async for outcome in batches.collect(pending):
                self._take(outcome, requests.get(outcome.key))

    async def _ask_groups(self, engine: Engine, groups: Iterable[list[tuple[str, Request]]]) -> None:
        """Ask about one text at a time. Its first request fills the prompt cache, which soon expires."""
        for group in groups:
            if estimated_tokens(group[0][1]) > _SHORTEST_CACHED_PROMPT:
                await self._ask_one(engine, *group.pop(0))
            await _together(self._ask_one(engine, *pair) for pair in group)

    async def _ask_one(self, engine: Engine, key: str, request: Request) -> None:
        async with self._shared.slots:
            while key not in self._reasons and not self.policy.stop:
                start = time.perf_counter()
                sent = self._adapted(key, request)
                try:
                    reply = await self.policy.call(partial(engine.complete, sent))
                except Failure as failure:
                    if not self.policy.stop:
                        self._take(Outcome(key, failure, sent.fallbacks), request)
                else:
                    reply = replace(reply, seconds=round(time.perf_counter() - start, 3))
                    self._take(Outcome(key, reply, sent.fallbacks), request)

    def _adapted(self, key: str, request: Request) -> Request:
        return replace(request, fallbacks=self._trial_fallbacks.get(key, frozenset()) | self._shared.fallbacks)

    def _take(self, outcome: Outcome, request: Request | None, *, is_a_try: bool = True) -> None:
        """Settle a request, or leave it pending if it is to be sent again."""
        key, answer, fallbacks = outcome
        if key in self._reasons:
            return
        if isinstance(answer, Reply):
            # A batch can hold replies that this run does not want. They were paid for, so they are kept.
            now = datetime.now(UTC).isoformat(timespec="seconds")
            self._journal.add_reply(key, replace(answer, created_at=now, fallbacks=fallbacks))
            self.new_replies += 1
        if request is None:
            return
        if isinstance(answer, Failure):
            if part := refused_part(answer, set(self._settings.spec.optional_parts) - fallbacks):
                self._trial_fallbacks[key] = fallbacks | {part}
            else:
                self._settle(key, str(answer))
            return
        self._shared.fallbacks |= fallbacks
        if is_a_try:
            self._tries[key] += 1
        fault = fault_of(request, answer, self._server)
        # What was cut, be it the reply or the prompt, would be cut again at the same limit.
        is_cut = answer.stop == "cut" or why_cut(request, answer, self._server)
        if not fault or is_cut or self._tries[key] > self._settings.retries:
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
