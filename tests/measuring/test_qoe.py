import json
import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
import mtp_fixtures
from mtp_core.base.files import file_digest
from mtp_core.measuring.network.baseline import compare_runs
from mtp_core.measuring.network.vcapurdue import TRAFFIC
from tests.support import SHARED, load, needs_shared

RUN = Path("tree/acmeConstantBandwidth_1_16_1")
BEFORE, AFTER = (RUN / f"outbound_traffic_buffer_{side}.csv" for side in ("in", "out"))


@pytest.fixture(autouse=True)
def tree(run):
    shutil.copytree(mtp_fixtures.FOLDER / "measure" / RUN.name, RUN)


def only_run(path=RUN, **options):
    result = mtp.measure_qoe(path, **options)
    assert mtp.validate(result).findings == []
    (own,) = result["runs"]
    assert {*result["adapters"][0]["required_hashes"]} <= own["hashes"].keys()
    return own


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_the_sample_run():
    own = only_run()
    assert [own[key] for key in ("app", "scenario", "conditions")] == ["acme", "constant_bandwidth", "1_16"]
    wanted = {
        "one_way_latency_ms": 150,
        "ssim": 0.8,
        "psnr_db": 32,
        "rebuffer_ratio": 5 / 8,
        "throughput_kbps": 28 + 36,
    }
    assert {name: own["metrics"][name] for name in wanted} == pytest.approx(wanted)
    outbound = own["outbound"]
    assert (outbound["metrics"]["packet_loss_rate"], outbound["metrics"]["queue_delay_ms"]) == (
        pytest.approx(2 / 9),
        20,
    )
    assert [tuple(second.values())[1:4] for second in outbound["series"]] == [(32, 32, 0), (32, 16, 0.5), (8, 8, 0)]


def test_what_is_absent_is_null_with_a_reason():
    BEFORE.unlink()
    (RUN / "qoe.csv").unlink()
    own = only_run()
    assert [name for name, value in own["metrics"].items() if value is not None] == [
        "throughput_kbps",
        "call_duration_s",
    ]
    assert "before the queue is missing" in own["missing"]["packet_loss_rate"]


def test_headings_units_and_hexadecimal():
    before = only_run()["metrics"]
    edit(RUN / "qoe.csv", "latency", "Lag")
    edit(AFTER, ",7,", ",0x7,")
    assert only_run(columns={"latency": "lag"})["metrics"] == before
    assert only_run(columns={"latency": "lag"}, units={"latency": "s"})["metrics"]["one_way_latency_ms"] == 150_000


def test_background_traffic_is_left_out_of_its_scenarios():
    edit(AFTER, "rtp_ts\n", "rtp_ts\n1001,a,b,1,2,6,1000,,,\n")
    rates = [
        only_run(scenario=name)["outbound"]["metrics"]["throughput_kbps"] for name in (None, "tcp_background_traffic")
    ]
    assert rates == [32, 28]


def test_a_cut_off_row(run):
    AFTER.write_text(AFTER.read_text() + "1002.3,10.0.0.1,10.0")
    code, _, err = run("qoe", RUN)
    assert (code, "cut off" in err) == (0, True)
    AFTER.write_text(AFTER.read_text() + "\n")
    assert run("qoe", RUN).err.startswith(f"{AFTER}:9: `size`")


@pytest.mark.parametrize("cut", ["200", "200,", "200,3,10"])
def test_a_video_row_that_is_cut_in_mid_file_is_no_unreadable_frame(run, cut):
    edit(RUN / "qoe.csv", "200,3,100,0.9,inf,0.5", cut)
    code, _, err = run("qoe", RUN)
    assert (code, err.startswith(f"{RUN / 'qoe.csv'}:4: the row is cut off")) == (1, True)


@pytest.mark.parametrize("header", ["timestamp,qr_code_data,latency", "timestamp,qr_code_data,latency,vmaf"])
def test_a_whole_row_without_a_frame_is_unreadable(header):
    (RUN / "qoe.csv").write_text(f"Call 1\n{header}\n0,1,5\n\n100,,\n200,2,5\n300,3,5\n")
    assert only_run()["counts"]["unreadable_rows"] == 1


def test_a_baseline_gates_under_the_same_conditions_only(run):
    assert run("qoe", "tree", "-o", "base.json").code == 0
    assert run("qoe", "tree", "--baseline", "tree").code == 0
    edit(RUN / "qoe.csv", "700,4,300", "700,4,350")
    assert [
        run("qoe", "tree", "--app", "new", "--baseline", "base.json", "--tolerance", share).code
        for share in ("5%", "7%")
    ] == [1, 0]
    (RUN / "qoe.csv").unlink()
    assert run("qoe", "tree", "--baseline", "base.json", "--tolerance", "50%").code == 1
    RUN.rename("tree/acmeConstantBandwidth_10_16_1")
    code, out, _ = run("qoe", "tree", "--baseline", "base.json")
    assert (code, "no such run" in out) == (1, True)


def test_the_data_set_commands_know_it_and_that_it_has_no_audio(run):
    prepare = "dataset", "prepare", "vcapurdue", "-o", "out", "--source", shutil.make_archive("copy", "zip", "tree")
    assert (run(*prepare).code, run(*prepare[:-1], "tree").code) == (0, 0)
    assert load("out/qoe.json")["runs"][0]["metrics"] == only_run()["metrics"]
    edit(RUN / "qoe.csv", "300", "301")
    assert run(*prepare[:-1], "tree").code == 1
    for command in ["qoe", "tree", "--metric", "wer"], ["dataset", "score", "out", "x.jsonl"]:
        assert "no audio" in run(*command).err


def test_overall_psnr_is_that_of_the_mean_error_at_any_bit_depth(run):
    Path("a.log").write_text(
        "n:1 mse_avg:104.65 mse_y:1 psnr_avg:40.00 psnr_y:1 \nn:2 mse_avg:0.00 mse_y:0 psnr_avg:inf psnr_y:inf \n"
    )
    assert only_run("a.log")["metrics"]["psnr_db"] == pytest.approx(43.0103, abs=1e-3)
    Path("a.log").write_text("n:1 Y:0.9 U:0.9 V:0.9 All:0.9 (10.0)\nn:2 Y:0.9 U:0.9 V:0.9 All:0.")
    assert run("qoe", "a.log").err.startswith("a.log:2:")


@needs_shared
def test_the_worked_values(run):
    (own,) = json.loads(run("qoe", SHARED / "data/vcapurdue/synthetic", "--format", "json").out)["runs"]
    found = [
        own[side]["metrics"][name]
        for side in ("outbound", "inbound")
        for name in ("packet_loss_rate", "throughput_kbps", "queue_delay_ms")
    ]
    assert found == pytest.approx([0.17, 1002.41, 143.17, 0, 502.26, 8], abs=0.005)
    video = [own["metrics"][name] for name in ("one_way_latency_ms", "ssim", "psnr_db", "vif", "rebuffer_ratio")]
    assert video == pytest.approx([200, 0.908333, 34.666667, 0.516667, 0.15], abs=1e-6)


@needs_shared
@pytest.mark.parametrize(
    ("log", "metric", "summary"),
    [
        ("psnr.log", "psnr_db", 31.643707),
        ("psnr_v2.log", "psnr_db", 31.643707),
        ("psnr_rgb.log", "psnr_db", 26.284254),
        ("psnr_identical.log", "psnr_db", None),
        ("ssim.log", "ssim", 0.934652),
        ("ssim_rgb.log", "ssim", 0.719385),
        ("ssim_identical.log", "ssim", 1),
        ("vif.log", "vif_scale_0", 0.490861),
        ("vif.log", "vif_scale_3", 0.952351),
        ("vmaf.json", "vmaf", 88.858799),
    ],
)
def test_ffmpegs_own_summaries(log, metric, summary):
    # The log has each frame's error to two decimals only.
    value = only_run(SHARED / "data/vcapurdue/ffmpeg-logs" / log)["metrics"][metric]
    assert value == pytest.approx(summary, abs=2e-4 if metric == "psnr_db" else 1e-6)


def test_a_packet_that_is_sent_twice_has_one_delay():
    BEFORE.write_text(BEFORE.read_text() + BEFORE.read_text().splitlines()[1].replace("1000.000", "1002.000") + "\n")
    metrics = only_run()["outbound"]["metrics"]
    assert (metrics["packet_loss_rate"], metrics["queue_delay_ms"]) == (0.2, 20)


@pytest.mark.parametrize(
    ("frames", "share"),
    [("0,1\n100,2\n200,3\n10000,3\n", 0.98), ("0,1\n4900,2\n4950,3\n5000,4\n", 0.98)],
    ids=["end", "start"],
)
def test_a_freeze_at_either_edge_fails_the_gate(frames, share):
    (RUN / "qoe.csv").write_text("timestamp,qr_code_data\n0,1\n100,2\n200,3\n")
    baseline = mtp.measure_qoe(RUN)
    (RUN / "qoe.csv").write_text("timestamp,qr_code_data\n" + frames)
    result = mtp.measure_qoe(RUN, baseline=baseline)
    assert [(own["metric"], own["value"]) for own in result["comparisons"] if not own["passed"]] == [
        ("rebuffer_ratio", share),
        ("edge_freeze_ratio", share),
    ]


def test_what_cannot_be_true_is_null():
    before, after = BEFORE.read_text(), AFTER.read_text()
    BEFORE.write_text(after)
    AFTER.write_text(before)
    (RUN / "qoe.csv").write_text("timestamp,qr_code_data,latency\n0,1,-500\n0.1,2,-500\n0.6,3,-500\n")
    missing = only_run()["missing"]
    assert "swapped" in missing["packet_loss_rate"]
    assert "clocks" in missing["one_way_latency_ms"]
    assert 'units={"timestamp": "s"}' in missing["rebuffer_ratio"]


def test_a_latency_in_seconds_is_no_fast_call():
    (RUN / "qoe.csv").write_text("timestamp,qr_code_data,latency\n0,1,1.5\n100,2,1.5\n200,3,1.5\n")
    assert 'units={"latency": "s"}' in only_run()["missing"]["one_way_latency_ms"]
    assert mtp.measure_qoe(RUN, units={"latency": "s"})["runs"][0]["metrics"]["one_way_latency_ms"] == 1500


def test_what_is_not_compared_is_named():
    shutil.copytree(RUN, "tree/acmeConstantBandwidth_2_16_1")
    baseline = mtp.measure_qoe("tree", columns={"ssim_score": "vif_score"})
    assert [own["message"] for own in mtp.measure_qoe(RUN, baseline=baseline)["findings"]] == [
        "the baseline has no `vif` for acme constant_bandwidth 1_16, so it is not compared",
        "only the baseline has acme constant_bandwidth 2_16, so it is not compared",
    ]


def test_lossless_video_ranks_best(run):
    Path("lossy.log").write_text("n:1 mse_avg:104.65 mse_y:1 psnr_avg:40.00 psnr_y:1 \n")
    Path("same.log").write_text("n:1 mse_avg:0.00 mse_y:0 psnr_avg:inf psnr_y:inf \n")
    assert run("qoe", "same.log", "--baseline", "lossy.log").code == 0
    assert run("qoe", "lossy.log", "--baseline", "same.log").code == 1
    assert mtp.validate(mtp.measure_qoe("lossy.log", baseline="same.log")).findings == []


def test_a_heading_that_a_run_lacks_is_reported():
    (finding,) = mtp.measure_qoe(RUN, columns={"latency": "lag"})["findings"]
    assert finding["message"].endswith("so `latency` is read")


@pytest.mark.parametrize(
    ("calls", "passed"),
    [
        (["lossless", "lossless"], True),
        (["lossless", None], False),
        (["lossless", 41], True),
        (["lossless", 39], False),
    ],
)
def test_one_lossless_call_does_not_speak_for_the_others(calls, passed):
    def runs(*scores):
        place = only_run()
        return [
            place
            | {"metrics": {"psnr_db": None if own == "lossless" else own}}
            | {"counts": {"infinite_psnr_frames": own == "lossless"}}
            for own in scores
        ]

    comparisons, _ = compare_runs(runs(*calls), runs(40), 0)
    assert [row["passed"] for row in comparisons if row["metric"] == "psnr_db"] == [passed]


def write_call(folder, seconds, video_seconds):
    """A flawless call, with ten packets and ten frames a second."""
    folder.mkdir(parents=True, exist_ok=True)
    packets = "".join(f"{1000 + n / 10},1000,7,{n},{n}\n" for n in range(10 * seconds + 1))
    for name in TRAFFIC:
        (folder / f"{name}.csv").write_text("time,size,rtp_ssrc,rtp_seq,rtp_ts\n" + packets)
    frames = "".join(f"{100 * n},{n},0.9\n" for n in range(10 * video_seconds + 1))
    (folder / "qoe.csv").write_text("timestamp,qr_code_data,ssim_score\n" + frames)
    return folder


def failures(path, baseline, **options):
    result = mtp.measure_qoe(path, baseline=baseline, **options)
    failed = [row["metric"] for row in result["comparisons"] if not row["passed"]]
    assert result["passed"] == (not failed)
    return failed


def as_first_released(result):
    for run in result["runs"]:
        del run["files"], run["metrics"]["call_duration_s"], run["metrics"]["video_duration_s"]
    del result["gates"], result["recipe"]
    return result


@pytest.mark.parametrize("stored", [dict, as_first_released])
@pytest.mark.parametrize(
    ("seconds", "video_seconds", "tolerance", "failed"),
    [
        (60, 60, 0, []),
        (59, 59, 0.01, []),
        (90, 90, 0.01, []),
        (50, 50, 0.01, ["call_duration_s", "video_duration_s"]),
        (50, 50, 0.2, []),
        (50, 60, 0.01, ["call_duration_s"]),
        (60, 50, 0, ["video_duration_s"]),
    ],
)
def test_a_capture_that_ends_early_fails(stored, seconds, video_seconds, tolerance, failed):
    baseline = stored(mtp.measure_qoe(write_call(Path("then"), 60, 60)))
    assert failures(write_call(Path("now"), seconds, video_seconds), baseline, tolerance=tolerance) == failed


def test_one_short_call_is_not_averaged_away():
    for name, then, now in ("a", 10, 10), ("b", 60, 30), ("c", 60, 120):
        write_call(Path("then", name), then, then)
        write_call(Path("now", name), now, now)
    rows = mtp.measure_qoe("now", baseline="then", tolerance=0.05)["comparisons"]
    assert [(row["value"], row["baseline"]) for row in rows if not row["passed"]] == [(30, 60), (30, 60)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ssim.log", lambda frames: "n:1 Y:0.9 U:0.9 V:0.9 All:0.9 (10.0)\n" * frames),
        ("vmaf.json", lambda frames: json.dumps({"frames": [{"frameNum": 0, "metrics": {"vmaf": 90}}] * frames})),
        ("qoe.csv", lambda frames: "qr_code_data,ssim_score\n" + "".join(f"{n},0.5\n" for n in range(frames))),
    ],
)
def test_video_without_times_that_ends_early_fails(name, text):
    for frames in 100, 96:
        Path(str(frames)).mkdir()
        Path(str(frames), name).write_text(text(frames))
    assert failures("96", "100") == ["frame_count"]
    assert failures("96", "100", tolerance=0.05) == failures("100", "96") == []


def test_limits_hold_for_captures_and_logs(run):
    assert [run("qoe", RUN, "--max", f"one_way_latency_ms={limit}").code for limit in (150, 149)] == [0, 1]
    Path("logs").mkdir()
    Path("logs/psnr.log").write_text("n:1 mse_avg:0.00 mse_y:0 psnr_avg:inf psnr_y:inf \n")
    Path("logs/ssim.log").write_text("n:1 Y:0.9 U:0.9 V:0.9 All:0.9 (10.0)\n")
    limits = ["ssim=0.9", "ssim=95%", "psnr_db=40", "throughput_kbps=1"]
    assert [run("qoe", "logs", "--min", limit).code for limit in limits] == [0, 1, 0, 1]


def test_a_result_names_its_files_and_how_to_measure_them_again():
    result = mtp.measure_qoe("tree", flow="rtp", units={"latency": "s"}, app="ours")
    assert result["runs"][0]["files"] == {f"{RUN.name}/{file.name}": file_digest(file) for file in RUN.iterdir()}
    assert mtp.measure_qoe(**result["recipe"]) == result
