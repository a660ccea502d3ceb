import re

import pytest

import mtp_core as mtp
from mtp_core.views.html.call_charts import CallCharts
from tests.html.calls import EPOCH_S, write_call

TWO_CLOCKS = "not tied to the packets"


def paths_of(run, title):
    (chart,) = (chart for chart in CallCharts(run).charts() if chart.title == title)
    return [path for _, _, path in chart.lines]


@pytest.mark.parametrize("clock", ["time_received", "timestamp"])
def test_video_and_both_directions_have_one_clock(tmp_path, clock):
    result = mtp.measure_qoe(write_call(tmp_path / "call", video_start_s=60, freeze=(120, 180), clock=clock))
    (run,) = result["runs"]
    assert run["video"] == {"start_s": EPOCH_S + 60, "duration_s": 239.9, "freezes": [{"start_s": 60, "end_s": 120}]}
    outages = [re.search(r"L([\d.]+) 0\.0", path)[1] for path in paths_of(run, "Packet loss rate")]
    assert outages == ["400.1", "400.1"]
    (line,) = paths_of(run, "SSIM")
    assert re.findall(r"M(\d+)", line) == ["200", "600"]
    assert TWO_CLOCKS not in mtp.render_html(result)


@pytest.mark.parametrize("first_packet_s", [EPOCH_S, 0])
def test_a_video_log_with_its_own_zero_is_not_placed(tmp_path, monkeypatch, first_packet_s):
    monkeypatch.setattr("tests.html.calls.EPOCH_S", first_packet_s)
    result = mtp.measure_qoe(write_call(tmp_path / "call", video_start_s=60, clock=None))
    assert (result["runs"][0]["video"]["start_s"], TWO_CLOCKS in mtp.render_html(result)) == (None, True)


def test_the_freezes_are_those_that_the_ratios_count(tmp_path):
    folder = write_call(tmp_path / "call", length_s=20)
    rows = [(0, 0), *((2000 + 100 * n, n + 1) for n in range(50)), (8000, 60), (8100, 61), (10_000, 61)]
    (folder / "qoe.csv").write_text("timestamp,qr_code_data\n" + "\n".join(f"{time},{frame}" for time, frame in rows))
    (run,) = mtp.measure_qoe(folder)["runs"]
    assert [tuple(freeze.values()) for freeze in run["video"]["freezes"]] == [(0, 2), (6.9, 8), (8.1, 10)]
    assert (run["metrics"]["rebuffer_ratio"], run["metrics"]["edge_freeze_ratio"]) == pytest.approx((0.5, 0.39))
    assert mtp.measure_qoe(folder, as_logged=True)["runs"][0]["metrics"]["rebuffer_ratio"] == pytest.approx(1.1 / 8.1)


def test_a_result_without_the_optional_members_shows_a_freeze_as_a_gap(tmp_path):
    result = mtp.measure_qoe(write_call(tmp_path / "call", freeze=(120, 180)))
    (run,) = result["runs"]
    del run["video"], run["quality"]["peak_latency_ms"], run["inbound"]["start_s"], run["outbound"]["start_s"]
    assert (paths_of(run, "SSIM")[0].count("M"), TWO_CLOCKS in mtp.render_html(result)) == (2, True)


def test_a_call_that_fails_a_limit_comes_before_a_poorer_one(tmp_path):
    write_call(tmp_path / "frozen", length_s=30, freeze=(20, 25))
    write_call(tmp_path / "short", length_s=20)
    for limits, first in ({}, "frozen"), ({"call_duration_s": 15}, "short"):
        page = mtp.render_html(mtp.measure_qoe(tmp_path, at_least=limits))
        assert re.search("<h2><bdi>(.*?)<", page)[1] == first
