"""A program that runs one command, measures its whole process tree, and leaves none of that tree running.

    python supervisor.py REPORT_FD STDIN_FD INPUT_FOLDER OUTPUT_FOLDER TIMEOUT_S MOST_BYTES MOST_FILES COMMAND...

It is a process of its own so that it outlives a runner that is killed: its standard input is a pipe from the runner,
and the end of that pipe ends the command. It imports nothing of mtp, so that it starts at once.
STDIN_FD is what the command reads. If it is empty, the command has no input.
"""

import ctypes
import json
import os
import resource
import select
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_FIRST_SAMPLE_S = 0.005
_SAMPLE_EVERY_S = 0.1
_SAMPLE_A_STREAM_EVERY_S = 1.0
"""Many commands that read a stream run at once, and each sample looks at every process."""
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
_LEAST_FREE_BYTES = 2**16


class Limits(NamedTuple):
    output_folder: str
    timeout_s: float
    most_bytes: int
    most_files: int

    def fault_of_output(self) -> str | None:
        """Many programs take no notice of a failed write, so on a full disk their output would pass for silence."""
        files, size = 0, os.fstat(sys.stderr.fileno()).st_size
        for folder, _, names in os.walk(self.output_folder):
            for name in names:
                with suppress(OSError):
                    size += os.path.getsize(os.path.join(folder, name))
                files += 1
                if size > self.most_bytes or files > self.most_files:
                    return "flood"
        with suppress(FileNotFoundError):
            if shutil.disk_usage(self.output_folder).free < _LEAST_FREE_BYTES:
                return "full disk"
        return None


class _Watcher(threading.Thread):
    """Samples the tree's memory, and kills the tree when it has to stop."""

    def __init__(self, command: subprocess.Popen[bytes], limits: Limits, sample_every_s: float) -> None:
        super().__init__(daemon=True)
        self.peak_bytes = 0
        self.stopped_for: str | None = None
        self._command = command
        self._deadline = time.monotonic() + limits.timeout_s
        self._limits = limits
        self._sample_every_s = sample_every_s

    def run(self) -> None:
        wait_s = _FIRST_SAMPLE_S
        while not self.stopped_for:
            self.peak_bytes = max(self.peak_bytes, _memory_of_tree())
            runner_is_gone, _, _ = select.select([sys.stdin], [], [], wait_s)
            wait_s = min(2 * wait_s, self._sample_every_s)
            if runner_is_gone:
                self.stopped_for = "interrupt"
            elif time.monotonic() > self._deadline:
                self.stopped_for = "timeout"
            else:
                self.stopped_for = self._limits.fault_of_output()
        _kill_tree(self._command)


def supervise(arguments: list[str], stdin_fd: int | None, limits: Limits) -> dict[str, object]:
    if sys.platform == "linux":
        # Orphans become this process's children, so that a daemon can escape neither the count nor the kill.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = time.perf_counter()
    try:
        command = subprocess.Popen(arguments, stdin=stdin_fd or subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        return {"not_started": error.strerror}
    if stdin_fd:
        os.close(stdin_fd)
    signal.signal(signal.SIGTERM, lambda *_: _kill_tree(command))
    watcher = _Watcher(command, limits, _SAMPLE_A_STREAM_EVERY_S if stdin_fd else _SAMPLE_EVERY_S)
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
        "stopped_for": stopped_for or limits.fault_of_output(),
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
    report_fd, stdin, input_folder, output_folder, timeout, most_bytes, most_files, *command_line = sys.argv[1:]
    limits = Limits(output_folder, float(timeout), int(most_bytes), int(most_files))
    report = supervise(command_line, int(stdin) if stdin else None, limits)
    if report.get("stopped_for") == "interrupt":  # A runner that was killed cannot remove them.
        shutil.rmtree(input_folder, ignore_errors=True)
        shutil.rmtree(output_folder, ignore_errors=True)
    with suppress(BrokenPipeError):
        os.write(int(report_fd), json.dumps(report).encode())
    os._exit(0)  # The watcher may be in the middle of a sample.
