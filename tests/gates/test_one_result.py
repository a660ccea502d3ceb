"""Every kind of result has the same lists, and one engine gates them."""

import time
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.audio.sounds import write_voice

REFERENCE, NOTES = FOLDER / "meeting/ref.stm", FOLDER / "meeting/notes.md"
LOGS = [FOLDER / "logs/capture.jsonl", FOLDER / "logs/speakers.jsonl"]

# The call, a metric of it, and whether higher is better.
KINDS = {
    "score": (lambda **gates: mtp.compare(mtp.score(REFERENCE, FOLDER / "meeting/zoom.vtt"), **gates), "wer", False),
    "notes": (lambda **gates: mtp.score_notes(NOTES, REFERENCE, **gates), "summary_factuality", True),
    "qoe": (
        lambda **gates: mtp.measure_qoe(FOLDER / "measure/acmeConstantBandwidth_1_16_1", **gates),
        "throughput_kbps",
        True,
    ),
    "latency": (lambda **gates: mtp.measure_latency(FOLDER / "measure/events.csv", **gates), "p95_ttfa_ms", False),
    "voice": (lambda **gates: mtp.measure_voice(FOLDER / "measure/trials.csv", **gates), "equal_error_rate", False),
    "report": (lambda **gates: mtp.build_report("bundle/manifest.json", **gates), "wer", False),
}


def value_of(result, metric):
    return next(row["value"] for row in result["measurements"] if (row["metric"], row["scope"]) == (metric, "all"))


@pytest.mark.parametrize("kind", KINDS)
def test_limits_and_baselines_mean_the_same_everywhere(example, kind):
    measure, metric, higher_is_better = KINDS[kind]
    first = measure()
    value = value_of(first, metric)
    bound, wrong_bound = ("at_least", "at_most") if higher_is_better else ("at_most", "at_least")
    assert measure(**{bound: {metric: value}})["passed"]

    failed = measure(**{bound: {metric: value * (1.01 if higher_is_better else 0.99)}})
    (gate,) = failed["gates"]
    assert (failed["passed"], gate["passed"], gate["value"], gate["scope"]) == (False, False, value, "all")
    assert mtp.validate(failed).findings == []
    assert [row["name"] for row in mtp.compare_results(first, failed)["newly_failing"]] == [f"{gate['kind']} {metric}"]
    assert mtp.result_history([first, failed], metrics=metric)["series"][0]["points"][1]["value"] == value
    with pytest.raises(mtp.UsageError, match="gates the wrong way"):
        measure(**{wrong_bound: {metric: value}})

    again = measure(baseline=first)
    assert (again["passed"], metric in {gate["metric"] for gate in again["gates"]}) == (True, True)
    frame = mtp.measurement_frame(first)
    assert frame.filter(metric=metric, scope="all")["value"][0] == value


def test_a_slower_latency_fails_its_baseline_beyond_a_share_of_it(tmp_path):
    def measured(delay_ms, **gates):
        (tmp_path / "events.csv").write_text(f"event,time_ms\nspeech_end,0\naudio_start,{delay_ms}\n")
        return mtp.measure_latency(tmp_path / "events.csv", **gates)

    first = measured(500)
    assert [measured(delay, baseline=first, tolerance=0.1)["passed"] for delay in (400, 550, 551)] == [
        True,
        True,
        False,
    ]


def test_the_tolerance_of_a_latency_is_no_difference_of_the_rates_beside_it(tmp_path):
    def measured(lost_ms, **gates):
        events = f"speech_end,0,\naudio_start,500,\naudio,500,1000\ndropout,600,{lost_ms}\n"
        (tmp_path / "events.csv").write_text(f"event,time_ms,duration_ms\n{events}")
        return mtp.measure_latency(tmp_path / "events.csv", **gates)

    first = measured(50)
    assert [measured(lost, baseline=first, tolerance=0.2)["passed"] for lost in (60, 61, 240)] == [True, False, False]


def test_checks_are_gates_and_their_share_is_a_measurement():
    result = mtp.review_logs(LOGS[:1], at_least={"qa_pass_rate": 0.4})
    assert {gate["kind"] for gate in result["gates"]} == {"check", "min"}
    checks = [gate["passed"] for gate in result["gates"] if gate["kind"] == "check"]
    assert value_of(result, "qa_pass_rate") == pytest.approx(sum(checks) / 5)
    assert not mtp.review_logs(LOGS[:1], baseline=mtp.review_logs(LOGS))["gates"][-1]["passed"]


def test_a_baseline_of_another_kind_is_refused():
    with pytest.raises(mtp.UsageError, match="can be the baseline of `mtp measure`"):
        KINDS["voice"][0](baseline=KINDS["score"][0]())


def test_a_measurement_is_compared_only_with_its_own_kind_and_truth(run, tmp_path):
    truth, predicted = (FOLDER / f"measure/frames_{side}.csv" for side in ("truth", "predicted"))
    first = mtp.measure_av(truth, predicted)
    header, *rows = truth.read_text().splitlines()
    Path("reordered.csv").write_text("\r\n".join([header, *reversed(rows)]))
    assert mtp.measure_av("reordered.csv", predicted, baseline=first)["passed"]
    with pytest.raises(mtp.UsageError, match=r"another reference, or on an earlier version of this one$"):
        mtp.measure_av(predicted, predicted, baseline=first)
    Path("few.csv").write_text("label,score\ngenuine,0.9\nimpostor,0.1\n")
    with pytest.raises(mtp.UsageError, match="another reference"):
        mtp.measure_voice("few.csv", baseline=KINDS["voice"][0]())
    with pytest.raises(mtp.UsageError, match="give one kind"):
        mtp.compare_results(first, KINDS["voice"][0]())
    assert run("measure", "voice", "few.csv", "-o", "result.json").code == 0
    assert run("measure", "latency", FOLDER / "measure/events.csv", "-o", "result.json").code == 2


def test_a_product_that_is_interrupted_and_never_speaks_has_no_unanswered_rate(tmp_path):
    lines = (FOLDER / "measure/events.csv").read_text().splitlines()
    (tmp_path / "mute.csv").write_text("\n".join(line for line in lines if "audio_start" not in line))
    assert not mtp.measure_latency(tmp_path / "mute.csv", at_most={"unanswered_rate": 0})["passed"]


def test_outputs_in_another_encoding_are_checked(example, run):
    cases, outputs = "bundle/adversarial/cases", Path("bundle/adversarial/outputs")
    file = next(outputs.glob("*/notes.*"))
    file.write_bytes(file.read_text(encoding="utf-8").encode("utf-16-le"))
    command = "adversarial", "check", cases, outputs
    assert [run(*command).code, run(*command, "--encoding", "utf-16-le").code] == [1, 0]


def test_speed_is_gated_and_compared(run):
    write_voice("call.wav", 1)
    Path("call.txt").write_text("we ship")
    mtp.stress("call.wav", "call.txt", output="suite", conditions=["telephone"])

    def slow(audio):
        time.sleep(0.6)
        return "we ship"

    mtp.run("suite", {"it": lambda audio: "we ship"}, output="quick")
    result = mtp.run("suite", {"it": slow}, output="slow", at_most={"real_time_factor": 0.5}, baseline="quick")
    assert [gate["metric"] for gate in result["gates"] if not gate["passed"]] == ["real_time_factor"]
    comment = run("compare", "quick", "slow").out
    assert ("Failed: mtp run" in comment, comment.replace("\\", "").count("real_time_factor") > 2) == (True, True)

    limit = "--max", "peak_memory_mb=0.1"
    assert run("run", "suite", "--system", "it=echo we ship", "-o", "small", *limit).code == 1
