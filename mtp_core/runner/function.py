"""A system that is a Python function."""

import inspect
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

from mtp_core.runner.jobs import POLL_S, SystemFailed, digest_of, timed_out

SHARES_THE_PROCESS = "a function shares its process with mtp, so its CPU time and memory cannot be told apart"

_Answer = TypeVar("_Answer")


def call_timed(function: Callable[[Path], _Answer], file: Path, timeout_s: float | None) -> tuple[_Answer, float]:
    """The function's answer, and the seconds that it took. Raises SystemFailed."""
    answer: Future[_Answer] = Future()

    def call() -> None:
        try:
            answer.set_result(function(file))
        except BaseException as error:  # Even `sys.exit` in a product must not end the run.
            answer.set_exception(error)

    start = time.perf_counter()
    # A thread cannot be killed, so one that is too slow is left behind, and does not hold up the exit.
    threading.Thread(target=call, daemon=True).start()
    while not wait([answer], POLL_S).done:
        if timeout_s and time.perf_counter() - start > timeout_s:
            raise timed_out(timeout_s)
    wall_seconds = time.perf_counter() - start
    if error := answer.exception():
        raise SystemFailed(f"crash: it raised {type(error).__name__}", "".join(traceback.format_exception(error)))
    return answer.result(), wall_seconds


def function_digest(function: Callable[..., object]) -> str:
    try:
        source = inspect.getsource(function)
    except (OSError, TypeError):
        source = ""
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return digest_of("function", name, source)
