"""Running Python under a cap on memory and time."""

import subprocess
import sys
import time
from tempfile import TemporaryFile

import psutil

from tests.support import ROOT

_SECONDS = 120


def run_within(program, *, megabytes):
    """What the program prints. It is killed, and the test fails, as soon as it passes a cap."""
    program = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{program}"
    deadline = time.monotonic() + _SECONDS
    with TemporaryFile("w+") as printed, subprocess.Popen([sys.executable, "-c", program], stdout=printed) as process:
        # A limit of the address space would also count what thread pools only reserve.
        watched = psutil.Process(process.pid)
        try:
            while process.poll() is None:
                assert watched.memory_info().rss < megabytes * 2**20
                assert time.monotonic() < deadline
                time.sleep(0.01)
        finally:
            process.kill()
        assert process.returncode == 0
        printed.seek(0)
        return printed.read()
