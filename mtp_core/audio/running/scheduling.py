"""Making the attempts that are not finished yet: one by one, in threads, or on an executor."""

import gc
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, nullcontext
from threading import Event

from mtp_core.audio.live.system import LiveSystem
from mtp_core.audio.running.attempts import AttemptPlan, finished_attempt, make_attempt
from mtp_core.audio.systems.interface import POLL_S
from mtp_core.base.options import same_caller
from mtp_core.base.progress import Progress
from mtp_models.dicts.run_attempt import RunAttempt


def attempt_all(
    plans: Sequence[AttemptPlan], *, jobs: int, executor: Executor | None, fresh: bool, progress: Progress | None
) -> tuple[list[RunAttempt], list[int]]:
    """The attempt of each plan, and the indexes of those that were kept from an earlier start."""
    attempts = {}
    if not fresh:
        attempts = {index: attempt for index, plan in enumerate(plans) if (attempt := finished_attempt(plan))}
    kept = list(attempts)
    pending = {index: plan for index, plan in enumerate(plans) if index not in attempts}
    if progress:
        progress(len(kept), len(plans))
    is_live = any(isinstance(plan.system, LiveSystem) for plan in plans)
    with (
        _short_collections() if is_live else nullcontext(),
        closing(_make_attempts(pending, jobs, executor)) as finished,
    ):
        for index, attempt in finished:
            attempts[index] = attempt
            if progress:
                progress(len(attempts), len(plans))
    return [attempts[index] for index in range(len(plans))], kept


@contextmanager
def _short_collections() -> Iterator[None]:
    """A garbage collection that looks at all the loaded code stops every microphone for longer than a chunk."""
    was_frozen = gc.get_freeze_count()
    gc.freeze()
    try:
        yield
    finally:
        if not was_frozen:
            gc.unfreeze()


def _make_attempts(
    plans: dict[int, AttemptPlan], jobs: int, executor: Executor | None
) -> Generator[tuple[int, RunAttempt], None, None]:
    if executor:
        yield from _submit(executor, plans, stop=None)
    elif jobs == 1:
        for index, plan in plans.items():
            yield index, make_attempt(plan)
    else:
        stop = Event()
        with ThreadPoolExecutor(jobs, initializer=same_caller()) as threads:
            try:
                yield from _submit(threads, plans, stop)
            finally:
                stop.set()  # After Ctrl-C, the threads end their commands instead of waiting for them.


def _submit(executor: Executor, plans: dict[int, AttemptPlan], stop: Event | None) -> Iterator[tuple[int, RunAttempt]]:
    futures = {executor.submit(make_attempt, plan, stop): index for index, plan in plans.items()}
    try:
        waiting = set(futures)
        while waiting:
            # Polars makes the system restart a wait that a signal interrupts, so one with no limit would ignore Ctrl-C.
            done, waiting = wait(waiting, POLL_S, FIRST_COMPLETED)
            for future in done:
                yield futures[future], future.result()
    finally:
        for future in futures:
            future.cancel()
