"""Times mtp and a peer in turns, in one run, and prints the ratio beside its target."""

import gc
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.support import SHARED


class Row(NamedTuple):
    name: str
    ours: str
    theirs: str
    ratio: str
    target: str
    is_met: bool


def corpus(name):
    """The path of public data, or None where it is absent."""
    path = SHARED / "data" / name
    if not path.exists():
        print(f"skipped: {path} is absent", file=sys.stderr)
    return path if path.exists() else None


def best_times(*calls, rounds=5, patience=10):
    return [min(own) for own in times_in_turns(*calls, rounds=rounds, patience=patience)]


def times_in_turns(*calls, rounds, patience):
    """Each call's times. A call is repeated only until it has used `patience` seconds."""
    times = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, times, strict=True):
            if sum(own) < patience:
                gc.collect()
                start = time.perf_counter()
                call()
                own.append(time.perf_counter() - start)
    return times


def faster(name, ours, theirs, *, at_least, goal=None, rounds=7):
    return speed_up(name, *best_times(ours, theirs, rounds=rounds), at_least, goal)


def speed_up(name, mine, peer, at_least, goal=None):
    """The floor `at_least` catches a slowdown. A goal is what mtp aims for, and fails no run."""
    ratio, target = peer / mine, f"≥ {at_least}×"
    if goal:
        target += f"; goal {goal}×{'' if ratio >= goal else ', not met'}"
    return Row(name, f"{mine:.3f} s", f"{peer:.3f} s", f"{ratio:.{1 + (ratio < 2)}f}×", target, ratio >= at_least)


def cost(name, mine, base, at_most, goal):
    """Like `speed_up`, for work that takes longer than what it is compared with."""
    target = f"≤ {at_most}×; goal {goal}×{'' if mine <= goal * base else ', not met'}"
    return Row(name, f"{mine:.3f} s", f"{base:.3f} s", f"{mine / base:.2f}×", target, mine <= at_most * base)


def growth(name, small, large, unit):
    return Row(
        name, f"{large:.3g} {unit}", f"{small:.3g} {unit}", f"{large / small:.1f}×", "≤ 12×", large / small <= 12
    )


def process(program, *arguments):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def cpu_limit(name, run_process, limit_s):
    before = os.times()
    run_process()
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return Row(f"{name}; whole process", f"{seconds:.1f} s of CPU", "", "", f"< {limit_s} s", seconds < limit_s)


def peak_megabytes(code):
    """The peak resident memory of a new interpreter that runs the code. Linux only."""
    # Not getrusage, whose peak is inherited from this process.
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    done = subprocess.run([sys.executable, "-c", f"{code}\n{report}"], check=True, capture_output=True, text=True)
    return int(done.stdout.split()[-1]) / 1024


def first_call(call, warm_up, path):
    """Seconds and added peak megabytes of one call in a new interpreter, after a tiny input has loaded all code."""
    code = f"""
import time, mtp_core
peak = lambda: int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024
mtp_core.{call}({str(warm_up)!r})
idle, start = peak(), time.perf_counter()
mtp_core.{call}({str(path)!r})
print(time.perf_counter() - start, peak() - idle)
"""
    return tuple(map(float, subprocess.check_output([sys.executable, "-c", code], text=True).split()))


def scaling(name, call, tiny, small, large):
    """Time and memory for ten times the input. `call` names a function of mtp."""
    # In one process the small input would reuse memory that the large one must get from the system.
    runs = [first_call(call, tiny, path) for _ in range(9) for path in (small, large)]
    for column, (what, unit) in enumerate([("time", "s"), ("memory", "MB")]):
        yield growth(f"{name}: {what}", *(median(run[column] for run in runs[size::2]) for size in (0, 1)), unit)


def peak(name, call, limit_mb, limit_s=None):
    code = f"""
import time, mtp_core
start = time.perf_counter()
mtp_core.{call}
print(time.perf_counter() - start, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])
"""
    seconds, kilobytes = map(float, subprocess.check_output([sys.executable, "-c", code], text=True).split())
    target = f"< {limit_mb:,} MB" + (f", {limit_s} s" if limit_s else "")
    is_met = kilobytes / 1000 < limit_mb and (limit_s is None or seconds < limit_s)
    return Row(name, f"{kilobytes / 1000:.0f} MB, {seconds:.1f} s", "", "", target, is_met)
