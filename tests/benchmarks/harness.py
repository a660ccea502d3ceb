"""Times mtp and a peer in turns, in one run, and prints the ratio beside its target."""

import gc
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    name: str
    ours: str
    theirs: str
    ratio: str
    target: str
    is_met: bool


def best_times(*calls, rounds=5, patience=10):
    """Each call's best time. A call is repeated only until it has used `patience` seconds."""
    times = [[] for _ in calls]
    for _ in range(rounds):
        for call, own in zip(calls, times, strict=True):
            if sum(own) < patience:
                gc.collect()
                start = time.perf_counter()
                call()
                own.append(time.perf_counter() - start)
    return [min(own) for own in times]


def faster(name, ours, theirs, *, at_least, rounds=7):
    mine, peer = best_times(ours, theirs, rounds=rounds)
    return Row(name, f"{mine:.3f} s", f"{peer:.3f} s", f"{peer / mine:.1f}×", f"≥ {at_least}×", peer / mine >= at_least)


def growth(name, small, large, unit):
    return Row(
        name, f"{large:.3g} {unit}", f"{small:.3g} {unit}", f"{large / small:.1f}×", "≤ 12×", large / small <= 12
    )


def process(program, *arguments):
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    return lambda: subprocess.run(command, check=True, capture_output=True)


def peak_megabytes(code):
    """The peak resident memory of a new interpreter that runs the code. Linux only."""
    # Not getrusage, whose peak is inherited from this process.
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    done = subprocess.run([sys.executable, "-c", f"{code}\n{report}"], check=True, capture_output=True, text=True)
    return int(done.stdout.split()[-1]) / 1024


def scaling(name, call, small, large):
    """Time, and memory beyond the imports, for ten times the input. `call` names a function of mtp."""
    import mtp_core

    function = getattr(mtp_core, call)
    yield growth(f"{name}: time", *best_times(lambda: function(small), lambda: function(large)), "s")
    ready = f"import mtp_core\nmtp_core.{call}"
    idle, *peaks = (peak_megabytes(ready + tail) for tail in ("", f"({str(small)!r})", f"({str(large)!r})"))
    yield growth(f"{name}: memory", *(peak - idle for peak in peaks), "MB")
