"""The weights of the overall score."""

import json

import pytest

import mtp_core as mtp
from tests.judging.provider import verdict

EQUAL = {"factual_accuracy": 1, "hallucination": 1}
CASE = {"meeting": "monday", "system": "acme", "summary": "notes.md", "transcript": "said.txt"}


@pytest.fixture(params=["one text", "test set"])
def judged(request, provider, tmp_path):
    """Gives the overall score and the result, for notes that get 0 for hallucination and 90 for all else."""
    provider.play = lambda prompt: verdict(0 if "Freedom from hallucination" in prompt else 90)
    (tmp_path / "notes.md").write_text("We ship on Friday.")
    (tmp_path / "said.txt").write_text("Mina: We do not ship.")
    (tmp_path / "cases.jsonl").write_text(json.dumps(CASE))

    def judge(baseline=None, **weights):
        engine = mtp.Judge(engine="openai", model="m", weights=weights)
        if request.param == "one text":
            result = engine.run("notes.md", transcript="said.txt", baseline=baseline)
        else:
            result = engine.run("cases.jsonl", baseline=baseline)
        return next(row["value"] for row in result["measurements"] if row["metric"] == "overall"), result

    return judge


def test_fidelity_carries_half_of_the_weight(judged):
    assert judged()[0] == (0 + 90) / 2 / 2 + 90 / 2


def test_a_baseline_supplies_the_weights_that_are_not_given(judged):
    score, baseline = judged(hallucination=1, factual_accuracy=1, clarity=4)
    again, result = judged(baseline)
    assert (score, again, result["passed"]) == (84, 84, True)
    with pytest.raises(mtp.UsageError, match="weights"):
        judged(baseline, clarity=1)


def test_a_test_set_that_records_no_weights_had_equal_ones(judged):
    _, baseline = judged(**EQUAL)
    baseline.pop("weights", None)
    assert judged(baseline)[0] == 82.5
