"""One real call. It is good at first, is muted, loses packets, freezes for 12 s, and at last dies."""

import shutil
from types import SimpleNamespace

import pytest

import mtp_core as mtp
from tests.measuring.browser_call import browser_call
from tests.measuring.test_grades import proved
from tests.support import load

playwright = pytest.importorskip("playwright.sync_api", reason="the `browser` extra is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    folder = tmp_path_factory.mktemp("call")
    files = SimpleNamespace()
    with playwright.sync_playwright() as driver, browser_call(driver, folder) as call:
        call.talk(3)
        files.good = call.save_log("callee", folder / "good.jsonl")
        call.turn_off(3)
        call.talk(2)
        files.muted = call.save_log("callee", folder / "muted.jsonl")
        call.talk(12, loss=1)
        call.talk(4)
        files.frozen = call.save_log("callee", folder / "frozen.jsonl")
        files.dropped, files.forwarded = call.link.dropped, call.link.forwarded
        call.talk(3, loss=0.3)
        call.talk(1, loss=1)
        call.talk(2)
        files.bad = call.save_log("callee", folder / "bad.jsonl")
        files.sender = call.save_log("caller", folder / "sender.jsonl")
        files.dump = call.save_dump("#dump-click-target", folder)
        files.last_report = call.reports["callee"][-1]
        call.talk(5, loss=1)
        files.dead = call.save_log("callee", folder / "dead.jsonl")
    return files


def only_run(path, **options):
    result = mtp.measure_qoe(path, **options)
    assert mtp.validate(result).findings == []
    (run,) = result["runs"]
    return run


def test_a_good_call_loses_nothing(call):
    metrics = only_run(call.good)["metrics"]
    assert metrics["packet_loss_rate"] == 0
    assert metrics["throughput_kbps"] > 0
    assert None not in [metrics[name] for name in ("jitter_ms", "round_trip_time_ms", "concealed_audio_ratio")]


def test_a_muted_call_is_no_outage(call):
    metrics = only_run(call.muted)["metrics"]
    assert (metrics["packet_loss_rate"], metrics["outage_ratio"]) == (0, 0)
    # A busy machine adds a little of both.
    logged = only_run(call.muted, as_logged=True)["metrics"]
    assert all(metrics[name] < logged[name] - 0.1 for name in ("concealed_audio_ratio", "rebuffer_ratio"))


def test_a_freeze_of_12_seconds_through_to_its_proof(call, run):
    assert run("qoe", call.frozen, "--max", "rebuffer_ratio=5%", "-o", "call.json").code == 1
    (measured,) = load("call.json")["runs"]
    true_loss = call.dropped / (call.dropped + call.forwarded)
    assert measured["metrics"]["packet_loss_rate"] == pytest.approx(true_loss, abs=0.05)
    # A busy machine may stall the call at other times too.
    outage, freeze = (
        max(spans, key=lambda span: span["end_s"] - span["start_s"])
        for spans in (measured["outages"], measured["video"]["freezes"])
    )
    assert freeze["end_s"] - freeze["start_s"] > 11.5
    assert freeze["start_s"] == pytest.approx(outage["start_s"], abs=1.5)
    assert '<path class="band"' in mtp.render_html("call.json")
    report = proved(run, "call.json", "--max", "packet_loss_rate=5%", "--max", "rebuffer_ratio=5%")
    assert (report.code, report.gates, report.grade) == (1, [False, False], "Network: poor")


def test_the_log_gives_the_browsers_own_counts(call):
    inbound = {stats["kind"]: stats for stats in call.last_report if stats["type"] == "inbound-rtp"}
    lost, received = (sum(stats[name] for stats in inbound.values()) for name in ("packetsLost", "packetsReceived"))
    metrics = only_run(call.bad, as_logged=True)["metrics"]
    assert metrics["packet_loss_rate"] == pytest.approx(lost / (lost + received))
    assert metrics["freeze_count"] == inbound["video"]["freezeCount"]


@pytest.mark.parametrize("file", ["bad", "dump"])
def test_a_bad_call_gets_a_bad_result(call, file):
    path = getattr(call, file)
    run = only_run(path)
    assert sorted(stream["kind"] for stream in run["streams"] if stream["direction"] == "inbound") == ["audio", "video"]
    assert run["metrics"]["rebuffer_ratio"] + run["metrics"]["pause_ratio"] > 0
    losses = [second["packet_loss_rate"] or 0 for second in run["inbound"]["series"]]
    assert (losses[0], max(losses) > 0.1) == (0, True)
    result = mtp.measure_qoe(
        path, baseline=call.good, tolerance=0.1, at_most={"packet_loss_rate": 0.02, "concealed_audio_ratio": 0.02}
    )
    assert [gate["passed"] for gate in result["gates"] if gate["kind"] == "max"] == [False, False]
    assert "packet_loss_rate" in [row["metric"] for row in result["comparisons"] if not row["passed"]]


def test_the_sender_hears_of_the_loss(call):
    metrics = only_run(call.sender)["metrics"]
    assert (metrics["packet_loss_rate"], metrics["outbound_packet_loss_rate"] > 0.01) == (None, True)


def test_a_call_that_dies_or_ends_early(call):
    metrics = only_run(call.dead)["metrics"]
    assert (metrics["edge_freeze_ratio"] > 0, metrics["dropped_call_count"]) == (True, 1)
    result = mtp.measure_qoe(call.good, baseline=call.bad)
    assert "call_duration_s" in [row["metric"] for row in result["comparisons"] if not row["passed"]]
