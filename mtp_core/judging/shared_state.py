"""What all the runs of one judge share, in whichever threads and event loops they run."""

import asyncio
import threading
import weakref
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field

from mtp_core.judging.settings import JudgeSettings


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
