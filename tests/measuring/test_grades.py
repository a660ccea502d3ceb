"""Calls and latencies, through to the gates and the grade of their proof."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import mtp_core as mtp
from tests.measuring.test_latency_pairing import write_turns
from tests.measuring.test_outages import audio, counting, reports, video
from tests.measuring.test_webrtc import log_of, stream
from tests.support import REPORT_NAME, load


def proved(run, result, *gates):
    made = run("init", "bundle", "--from", result)
    assert made.code == 0, made.err
    outcome = run("report", "bundle/manifest.json", "--output", "proof", *gates)
    report = load(f"proof/{REPORT_NAME}")
    return SimpleNamespace(
        code=outcome.code,
        gates=[gate["passed"] for gate in report["gates"]],
        grade=re.search("<b>((?:Network|Latency).*?)</b>", mtp.render_html("proof"))[1],
        err=outcome.err,
    )


def round_trip(seconds):
    return stream("P", "candidate-pair", currentRoundTripTime=[seconds] * 61)


WHOLE = (0, 0)
CALLS = {
    "good": ([audio(WHOLE), video(WHOLE), round_trip(0.05)], "good"),
    "camera off": ([audio(WHOLE), video((3, 58)), reports(2, counting(100, (3, 58)))], "good"),
    "still picture": ([audio(WHOLE), video((3, 58), packetsReceived=counting(100))], "poor"),
    "long delay": ([audio(WHOLE), video(WHOLE), round_trip(3)], "poor"),
    "dead": ([audio((5, 60))], "poor"),
}


@pytest.mark.parametrize("name", CALLS)
def test_the_grade_of_a_call(run, name):
    streams, grade = CALLS[name]
    Path("call.jsonl").write_text(log_of(*streams))
    run("qoe", "call.jsonl", "-o", "call.json")
    assert proved(run, "call.json").grade == f"Network: {grade}"


def test_a_long_call_that_dies_is_poor_though_its_log_stops(run):
    received = [50 * min(second, 995) for second in range(1001)]
    Path("call.jsonl").write_text(log_of(stream(packetsReceived=received, packetsLost=0)))
    run("qoe", "call.jsonl", "-o", "call.json")
    assert proved(run, "call.json").grade == "Network: poor"


def test_a_call_without_numbers_is_not_passed_over(run):
    Path("calls").mkdir()
    Path("calls/good.json").write_text(log_of(audio(WHOLE)))
    Path("calls/empty.json").write_text('{"PeerConnections": {}}')
    run("qoe", "calls", "-o", "call.json")
    assert "`empty.json` has no number" in proved(run, "call.json").err


@pytest.mark.parametrize(("missing", "passed", "grade"), [(0, True, "Latency"), (10, False, "Latency: poor")])
def test_replies_that_never_came_fail_the_gates_and_the_grade(run, missing, passed, grade):
    events = write_turns([200] * (40 - missing) + [None] * missing, with_ids=True)
    Path("latency.json").write_text(run("measure", "latency", events, "--format", "json").out)
    gates = ["--max", "final_transcript_latency_ms=500", "--max", "p95_final_transcript_latency_ms=500"]
    report = proved(run, "latency.json", *gates)
    assert (report.gates, report.grade) == ([passed] * 2, grade)
