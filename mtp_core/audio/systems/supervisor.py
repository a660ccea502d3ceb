"""A program that runs one command, measures its whole process tree, and leaves none of that tree running.

    python supervisor.py REPORT_FD TIMEOUT_S MOST_OUTPUT_BYTES COMMAND...

It is a process of its own so that it outlives a runner that is killed: its standard input is a pipe from the runner,
and the end of that pipe ends the command. It imports nothing of mtp, so that it starts at once.
"""

import ctypes
import json
import os
import resource
import select
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_FIRST_SAMPLE_S = 0.005
_SAMPLE_EVERY_S = 0.1
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class _Watcher(threading.Thread):
    """Samples the tree's memory, and kills the tree when it has to stop."""

    def __init__(self, command: subprocess.Popen[bytes], timeout_s: float, most_output_bytes: int) -> None:
        super().__init__(daemon=True)
        self.peak_bytes = 0
        self.stopped_for: str | None = None
        self._command = command
        self._deadline = time.monotonic() + timeout_s
        self._most_output_bytes = most_output_bytes

    def run(self) -> None:
        wait_s = _FIRST_SAMPLE_S
        while not self.stopped_for:
            self.peak_bytes = max(self.peak_bytes, _memory_of_tree())
            runner_is_gone, _, _ = select.select([sys.stdin], [], [], wait_s)
            wait_s = min(2 * wait_s, _SAMPLE_EVERY_S)
            if runner_is_gone:
                self.stopped_for = "interrupt"
            elif time.monotonic() > self._deadline:
                self.stopped_for = "timeout"
            elif (
                max(os.fstat(stream.fileno()).st_size for stream in (sys.stdout, sys.stderr)) > self._most_output_bytes
            ):
                self.stopped_for = "flood"
        _kill_tree(self._command)


def supervise(arguments: list[str], timeout_s: float, most_output_bytes: int) -> dict[str, object]:
    if sys.platform == "linux":
        # Orphans become this process's children, so that a daemon can escape neither the count nor the kill.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = time.perf_counter()
    try:
        command = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        return {"not_started": error.strerror}
    signal.signal(signal.SIGTERM, lambda *_: _kill_tree(command))
    watcher = _Watcher(command, timeout_s, most_output_bytes)
    watcher.start()
    exit_code = command.wait()
    wall_seconds = time.perf_counter() - start
    stopped_for = watcher.stopped_for

    with suppress(ChildProcessError):
        while True:
            _kill_tree(command)
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "exit_code": exit_code,
        "stopped_for": stopped_for,
        "wall_seconds": wall_seconds,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_bytes": _peak_bytes(watcher.peak_bytes, usage.ru_maxrss * _MAXRSS_UNIT),
    }


def _peak_bytes(sampled: int, largest_process: int) -> int:
    """The kernel knows the exact peak of the largest process, which samples can miss.

    But a child starts with its parent's peak, so a figure no larger than this process says nothing.
    """
    if sampled and largest_process <= psutil.Process().memory_info().rss:
        return sampled
    return max(sampled, largest_process)


def _memory_of_tree() -> int:
    processes = psutil.Process().children(recursive=True)
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            if sys.platform == "linux" and len(processes) > 1:
                # Forked workers share a model's pages. The proportional size counts those once.
                total += process.memory_full_info().pss
            else:
                total += process.memory_info().rss
    return total


def _kill_tree(command: subprocess.Popen[bytes]) -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    with suppress(OSError):
        os.killpg(command.pid, signal.SIGKILL)


if __name__ == "__main__":
    report_fd, timeout, most_bytes, *command_line = sys.argv[1:]
    report = supervise(command_line, float(timeout), int(most_bytes))
    with suppress(BrokenPipeError):
        os.write(int(report_fd), json.dumps(report).encode())
    os._exit(0)  # The watcher may be in the middle of a sample.
