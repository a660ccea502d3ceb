"""The judge's gates, and how often they are wrong."""

import random
import re
import statistics
from dataclasses import replace
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.judging.gates import apply_gates
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import JUDGED_SET
from mtp_core.results.saved import Saved
from mtp_core.testing import assert_passes
from tests.judging.provider import Fail, verdict
from tests.support import load, save

METRICS = [f"metric{number}" for number in range(12)]
RUNS = 2_000


def uniform(rng, _):
    return rng.uniform(-6, 6)


def normal(rng, _):
    return rng.gauss(0, 6)


def in_steps(rng, _):
    return rng.choice([-5, 0, 0, 5])


def in_three_metrics(rng, metric):
    return rng.gauss(0, 6) * (metric in METRICS[:3])


def simulated(rng, noise, repeats, meetings, drop):
    cases = []
    for meeting in range(meetings):
        true = dict.fromkeys(METRICS, 70 + meeting) | {METRICS[0]: 70 + meeting - drop}
        scores = {name: [true[name] + noise(rng, name) for _ in range(repeats)] for name in METRICS}
        cases.append({"meeting": str(meeting), "system": "it", "scores": scores})
    return result_of(cases)


def result_of(cases):
    """A test set's result, as far as the gates read it."""
    names = cases[0]["scores"]
    means = {name: statistics.fmean(score for case in cases for score in case["scores"][name]) for name in names}
    metrics = {name: {"score": mean, "status": "scored"} for name, mean in means.items()}
    system = {"name": "it", "overall_score": statistics.fmean(means.values()), "reason": None, "metrics": metrics}
    cases = [case | {"overall_score": 0, "signature": ""} for case in cases]
    return {
        "kind": "mtp.judge_comparison.v1",
        "systems": [system],
        "cases": cases,
        "models_used": ["m"],
        "signature": "",
    }


def apply_baseline(result, baseline):
    earlier = Saved(JUDGED_SET, baseline | {"measurements": list(JUDGED_SET.measures.rows(baseline))}, None)
    weights = dict.fromkeys(result["systems"][0]["metrics"], 1)
    apply_gates(replace(prepare_gates(JUDGED_SET), baseline=earlier), result, weights)


def failure_rate(noise, *, repeats=5, meetings=1, drop=0, runs=RUNS):
    """With a drop, only the gate on the metric that dropped counts."""
    rng, failures = random.Random(18), 0
    for _ in range(runs):
        baseline, result = (simulated(rng, noise, repeats, meetings, points) for points in (0, drop))
        apply_baseline(result, baseline)
        failures += any(not gate["passed"] for gate in result["gates"] if not drop or gate["metric"] == METRICS[0])
    return failures / runs


@pytest.mark.parametrize(
    ("noise", "options"),
    [
        (uniform, {}),
        (normal, {}),
        (in_steps, {"repeats": 2}),
        (in_three_metrics, {"repeats": 3}),
        (normal, {"repeats": 2, "meetings": 3}),
    ],
)
def test_at_most_5_percent_of_unchanged_runs_fail(noise, options):
    assert 0 < failure_rate(noise, **options) <= 0.05


def test_at_least_90_percent_of_15_point_drops_are_caught_at_5_repeats():
    assert failure_rate(uniform, drop=15) >= 0.9


def test_noise_with_a_deviation_of_6_points_takes_7_repeats():
    assert 0.8 <= failure_rate(normal, drop=15, runs=500) < 0.9 <= failure_rate(normal, repeats=7, drop=15, runs=500)


def test_two_repeats_are_too_few_for_a_deviation_of_6_points():
    assert 0.4 < failure_rate(normal, repeats=2, runs=300) < 0.5


def gates_between(before, now):
    """By metric. Each side has the repeats of some metrics; the others score 82 every time."""

    def result(repeats):
        scores = dict.fromkeys(METRICS[:3], [82] * len(next(iter(now.values())))) | repeats
        return result_of([{"meeting": "a", "system": "it", "scores": scores}])

    new = result(now)
    apply_baseline(new, result(before))
    return {gate["metric"]: gate for gate in new["gates"]}


WILD = [100, 20, 100, 20, 100]
CALM = [80, 84, 82, 80, 84]


@pytest.mark.parametrize("scores", [[82, 82, 0, 0, 0], [42, 0], [82, 0, 0], [82, 82, 82, 82, 0]])
def test_a_regression_does_not_widen_its_own_margin(scores):
    gate = gates_between({}, {"metric0": scores})["metric0"]
    assert (gate["passed"], gate["limit"] >= 67) == (False, True)
    limits = {gates_between({"metric0": CALM}, {"metric0": now})["metric0"]["limit"] for now in (CALM, WILD)}
    assert len(limits) == 1


@pytest.mark.parametrize("before", [{}, {"metric1": WILD}, {"metric0": CALM, "metric1": WILD, "metric2": CALM}])
def test_a_noisy_metric_does_not_widen_another_s_margin(before):
    gate = gates_between(before, {"metric0": [62] * 5, "metric1": WILD})["metric0"]
    assert (gate["passed"], gate["limit"] > 77) == (False, True)


def test_a_gate_that_is_too_noisy_to_decide_fails_unless_the_gain_is_clear():
    gate = gates_between({"metric0": WILD}, {"metric0": WILD})["metric0"]
    assert (gate["passed"], "too noisy to decide" in gate["message"]) == (False, True)
    assert gates_between({"metric0": WILD}, {"metric0": [100] * 5})["metric0"]["passed"]


@pytest.fixture
def judge(run, provider):
    """Runs a judge that reads its scores from the text: `tone=80`, or in turn for the repeats, `tone=78/82`."""
    Path("rubrics").mkdir()
    for name in "tone", "truth":
        Path(f"rubrics/{name}.txt").write_text(f"Rate the {name}.")
    asked = []

    def play(prompt):
        name = re.search(r"Rate the (\w+)", prompt)[1]
        scores = re.search(rf"{name}=([\d/]+)", prompt)[1].split("/")
        asked.append(prompt)
        return verdict(int(scores[asked.count(prompt) % len(scores)]))

    provider.play = play
    options = "--engine", "openai", "--model", "m", "--metrics", "rubrics", "--concurrency", "1"
    return lambda summary, output, *arguments: run("judge", summary, *options, "-o", output, *arguments)


def test_one_metric_s_loss_fails_though_the_overall_score_rose(judge):
    Path("notes.md").write_text("tone=20 truth=82")
    assert judge("notes.md", "old").code == 0
    Path("notes.md").write_text("tone=95 truth=21")
    assert judge("notes.md", "new", "--baseline", "old/overall.json").code == 1
    gates = {gate["metric"]: gate["passed"] for gate in load("new/overall.json")["gates"]}
    assert gates == {"overall": True, "tone": True, "truth": False}
    assert judge("notes.md", "new", "--baseline", "old/overall.json", "--tolerance", "61").code == 0


def test_the_repeats_set_the_tolerance_unless_one_is_given(judge):
    Path("notes.md").write_text("tone=76/80/84 truth=76/80/84")
    assert judge("notes.md", "old", "--repeats", "3").code == 0
    against = "--repeats", "3", "--baseline", "old/overall.json"
    Path("notes.md").write_text("tone=76/80/84 truth=73/77/81")
    code, _, err = judge("notes.md", "new", *against)
    # t(0.05 / 3 gates; 4 degrees of freedom) = 3.186, times 4 * sqrt(2 / 3).
    assert (code, "truth is 77; the baseline allows at least 69.59" in err) == (0, True)
    assert judge("notes.md", "new", *against, "--tolerance", "0").code == 1
    library = mtp.Judge(engine="openai", model="m", metrics="rubrics", repeats=3)
    options = {"output": "new", "baseline": "old/overall.json"}
    assert library.run("notes.md", **options)["passed"]
    assert not library.run("notes.md", tolerance=0, **options)["passed"]
    Path("notes.md").write_text("tone=76/80/84 truth=61/65/69")
    assert judge("notes.md", "new", *against).code == 1


def write_case(meeting, **texts):
    Path("set", meeting).mkdir(parents=True, exist_ok=True)
    for system, text in texts.items():
        Path("set", meeting, f"{system}.md").write_text(text)


def test_a_competitor_is_compared_in_each_metric_and_not_gated(judge):
    for number in range(5):
        write_case(f"m{number}", acme=f"tone=90 truth=0 {number}", ours=f"tone=80 truth=90 {number}")
    assert judge("set", "out", "--min-score", "80").code == 1
    options = "--min-score", "80", "--gate-system", "ours", "--against", "ours"
    code, out, err = judge("set", "out", *options)
    assert (code, "Points against ours" in out, "with 5 meetings, no difference" in err) == (0, True, True)
    write_case("m5", acme="tone=90 truth=0 5", ours="tone=80 truth=90 5")
    assert "no difference" not in judge("set", "out", *options).err
    result = load("out/overall.json")
    assert mtp.validate(result).findings == []
    differences = {name: metric["against_first"] for name, metric in result["systems"][1]["metrics"].items()}
    assert differences == {
        "tone": {"difference": 10, "interval": [10, 10], "p_value": 2 / 2**6},
        "truth": {"difference": -90, "interval": [-90, -90], "p_value": 2 / 2**6},
    }


def test_a_test_set_is_compared_on_its_shared_meetings(judge, provider):
    write_case("mon", ours="tone=80 truth=80")
    write_case("tue", ours="tone=60 truth=60")
    assert judge("set", "old").code == 0
    write_case("wed", ours="tone=10 truth=10")
    asked = len(provider.bodies)
    assert "`--shared-meetings`" in judge("set", "new", "--baseline", "old/overall.json").err
    assert len(provider.bodies) == asked
    shared = "--baseline", "old/overall.json", "--shared-meetings"
    code, _, err = judge("set", "new", *shared)
    assert (code, "2 shared meetings: `mon` and `tue`; only this run has `wed`" in err) == (0, True)
    write_case("wed", ours="tone=100 truth=100")
    write_case("tue", ours="tone=60 truth=50")
    code, out, _ = judge("set", "new", *shared, "--format", "github")
    assert code == 1
    assert "truth is 65; the baseline allows at least 70%0Atue: truth 50%0Amon: truth 80\n" in out

    Path("set/mon/golden_notes.md").write_text("Other notes.")
    assert "for `mon`, the baseline has other references" in judge("set", "new", *shared).err
    earlier = load("old/overall.json")
    del earlier["cases"][0]["scores"]
    save(Path("old/overall.json"), earlier)
    assert "make it again" in judge("set", "new", *shared).err


def test_a_refused_baseline_names_what_differs(judge):
    Path("notes.md").write_text("tone=80 truth=80")
    assert judge("notes.md", "old").code == 0
    against = "--baseline", "old/overall.json"
    err = judge("notes.md", "new", *against, "--model", "n").err
    assert ("another model (`m`, where this run has `n`)" in err, "prompts" in err) == (True, False)
    Path("rubrics/tone.txt").write_text("Rate the tone again.")
    err = judge("notes.md", "new", *against).err
    assert ("other prompts" in err, "model" in err, "references" in err) == (True, False, False)


@pytest.mark.parametrize("text", ["a long summary " * 20, "é" * 130, "a summary " * 200])
def test_a_text_given_as_a_string_is_told_to_be_bytes(judge, text):
    with pytest.raises(mtp.UsageError, match=r"taken for a path.*bytes"):
        mtp.Judge(engine="openai", model="m", metrics="rubrics").run(text)


@pytest.mark.parametrize("summary", [b"notes", [{"meeting": "a", "system": "ours", "summary": b"notes"}]])
def test_a_failed_assertion_says_why_a_metric_is_unscored(judge, provider, summary):
    provider.play = lambda _: Fail(429, "Request too large")
    result = mtp.Judge(engine="openai", model="m", metrics="rubrics").run(summary, output="out")
    with pytest.raises(AssertionError, match="Request too large"):
        assert_passes(result)
