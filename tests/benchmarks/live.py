"""`mtp run --live`: how exact it is, how many items it paces at once, and its memory in a long meeting."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager

import numpy as np

import mtp_core as mtp
from tests.audio.live.meetings import command, log_of, value, write_suite
from tests.benchmarks.harness import Row, peak_megabytes
from tests.support import ROOT, load

SPEECH = {"words": 6, "word_s": 0.3, "pause_s": 0.7}
TURN_S = 2.5
DELAYS_S = 0.1, 0.5, 2, 8
LATENCIES = {"first_word_latency_ms": 300, "final_transcript_latency_ms": 0, "end_of_turn_latency_ms": 0}
"""With no delay. The first word is timed from the turn's start, and takes 300 ms to say."""

SERVER = """
import sys
from tests.audio.live.scripted import server
with server(delay_s={delay_s}) as address:
    print(address, flush=True)
    sys.stdin.read()
"""
# All is as in a real run, but that the clock skips each wait once the product has had 0.1 ms to answer.
WITHOUT_WAITING = """
import asyncio
from mtp_cli.app import main
from tests.audio.live.jumping_clock import JumpingLoop
asyncio.get_event_loop_policy().new_event_loop = lambda: JumpingLoop(real_wait_s=0.0001)
try:
    main({arguments})
except SystemExit as exit:
    assert not exit.code
"""


@contextmanager
def server_apart(delay_s):
    arguments = [sys.executable, "-c", SERVER.format(delay_s=delay_s)]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
        yield server.stdout.readline().strip()


def exactness(scratch):
    suite = write_suite(scratch / "short", turns=8, **SPEECH)
    with ExitStack() as servers:
        systems = {f"command {delay_s}": command(delay_s=delay_s) for delay_s in DELAYS_S}
        systems |= {f"server {delay_s}": servers.enter_context(server_apart(delay_s)) for delay_s in DELAYS_S}
        result = mtp.run(suite, systems, output=scratch / "delays", live=True, network="delay:150", jobs=16)
    errors_ms = [
        abs(value(result, metric, f"condition={condition}", name) - 1000 * float(name.split()[1]) - least_ms - added_ms)
        for name in systems
        for metric, least_ms in LATENCIES.items()
        for condition, added_ms in (("clean", 0), ("delay:150", 300))
    ]
    name = "`mtp run --live`: the largest error in three latencies, for scripted delays of 0.1 to 8 s"
    return Row(name, f"{max(errors_ms):.0f} ms", "", "", "< 100 ms", max(errors_ms) < 100)


def side_by_side(scratch):
    suite = write_suite(scratch / "twenty", turns=12, items=20, **SPEECH)
    with server_apart(0.3) as address:
        for kind, system in ("WebSocket", address), ("command", command(delay_s=0.3)):
            result = mtp.run(suite, {"it": system}, output=scratch / kind, live=True, jobs=20)
            assert value(result, "wer") == 0
            logs = [log_of(f"t{number}", run=scratch / kind) for number in range(20)]
            late_ms = np.percentile([ms for log in logs for line in log for ms in line.get("late_ms", ())], 95)
            name = f"`mtp run --live`, 20 items at once, each to a {kind}: P95 of late sends"
            yield Row(name, f"{late_ms:.1f} ms", "", "", "< 20 ms", late_ms < 20)


def long_meeting(scratch):
    suite, run = write_suite(scratch / "long", turns=round(7200 / TURN_S), **SPEECH), scratch / "long-run"
    with server_apart(0) as address:
        arguments = ["run", str(suite), "--live", "--system", f"it={address}", "--timeout", "7200", "-o", str(run)]
        megabytes = peak_megabytes(WITHOUT_WAITING.format(arguments=arguments))
    result = load(run / "result.json")
    assert value(result, "wer") == value(result, "dropout_rate") == 0
    assert value(result, "final_transcript_latency_ms") is not None
    name = "`mtp run --live` on two hours, with the waits skipped; whole process, with scoring and page"
    return Row(name, f"{megabytes:.0f} MB", "", "", "< 300 MB", megabytes < 300)


def rows(scratch):
    yield exactness(scratch)
    yield from side_by_side(scratch)
    yield long_meeting(scratch)
