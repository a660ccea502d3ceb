"""Results by condition, and copies of one recording."""

import csv
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.support import DELETE, change, load

WORDS = "one two three four five six seven eight nine ten".split()


def heard(errors):
    return "Ann: " + " ".join(["wrong"] * errors + WORDS[errors:])


def write_pairs(errors, *, sources=8, same_reference=True, source_column=False):
    """`errors` gives, by system and condition, the wrong words of ten. Odd sources have one more."""
    rows = []
    for system, by_condition in errors.items():
        for source in range(sources):
            for index, (condition, count) in enumerate(by_condition.items()):
                meeting = f"m{source}-{index}"
                reference = f"m{source}.txt" if same_reference else f"{meeting}.txt"
                Path(reference).write_text(heard(0))
                Path(f"{system}-{meeting}.txt").write_text(heard(count + source % 2))
                row = {"meeting": meeting, "system": system, "reference": reference, "condition": condition}
                row["hypothesis"] = f"{system}-{meeting}.txt"
                rows.append(row | ({"source_recording": f"m{source}"} if source_column else {}))
    with open("pairs.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def compared(**gates):
    return mtp.compare(mtp.score_pairs("pairs.csv", metrics=["wer"]), **gates)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("layout", [{}, {"same_reference": False, "source_column": True}])
def test_one_sentence_under_eight_conditions_is_not_significant(layout):
    write_pairs({"a": dict.fromkeys("abcdefgh", 1), "b": dict.fromkeys("abcdefgh", 3)}, sources=1, **layout)
    result = compared()
    wer = result["systems"][1]["metrics"]["wer"]
    assert (wer["interval"], wer["against_first"]["p_value"]) == (None, None)
    assert wer["against_first"]["difference"] == pytest.approx(0.2)
    assert [finding["rule"] for finding in result["findings"]] == ["few-recordings"]


def test_recordings_with_references_of_their_own_are_independent():
    write_pairs({"a": dict.fromkeys("abcdefgh", 1), "b": dict.fromkeys("abcdefgh", 3)}, sources=1, same_reference=False)
    assert compared()["systems"][1]["metrics"]["wer"]["against_first"]["p_value"] == 2 / 2**8


def test_copies_do_not_narrow_an_interval():
    write_pairs({"a": {"clean": 1}})
    alone = compared()["systems"][0]["metrics"]["wer"]["interval"]
    write_pairs({"a": dict.fromkeys("abcdefgh", 1)})
    assert compared()["systems"][0]["metrics"]["wer"]["interval"] == alone


def test_each_condition_has_an_interval_a_test_and_its_loss():
    write_pairs({"a": {"clean": 1, "noise:5": 2, "babble:5": 5}, "b": {"clean": 1, "noise:5": 6, "babble:5": 3}})
    first, second = compared()["systems"]
    babble = second["tags"]["condition=babble:5"]["wer"]
    assert babble["interval"][0] < babble["rate"] == pytest.approx(0.35)
    assert (babble["against_first"]["difference"], babble["against_first"]["p_value"]) == (
        pytest.approx(-0.2),
        2 / 2**8,
    )
    assert babble["against_clean"]["interval"] == pytest.approx([0.2, 0.2])
    clean = second["tags"]["condition=clean"]["wer"]
    assert (clean["against_clean"], clean["against_first"]["p_value"]) == (None, 1)
    assert (first["worst_conditions"], second["worst_conditions"]) == (
        {"wer": "condition=babble:5"},
        {"wer": "condition=noise:5"},
    )


@pytest.mark.parametrize(
    ("gate", "code"),
    [("wer=0.4", 0), ("wer@babble:5=0.4", 1), ("wer@condition=babble:5=60%", 0), ("wer@bable:5=0.4", 2)],
)
def test_a_gate_can_name_a_condition(run, gate, code):
    write_pairs({"a": {"clean": 1, "babble:5": 5}})
    outcome = run("score", "--pairs", "pairs.csv", "--max", gate)
    assert outcome.code == code
    assert ("did you mean `babble:5`" in outcome.err) == (code == 2)
    assert ("a is worst in babble:5, at 55.00 %" in outcome.out) == (code != 2)


def test_a_pooled_gain_does_not_hide_a_loss_in_one_condition(run):
    write_pairs({"a": {"clean": 3, "noise:5": 3, "babble:5": 2}})
    baseline = compared()
    write_pairs({"a": {"clean": 1, "noise:5": 1, "babble:5": 3}})
    gates = {gate["metric"]: gate["passed"] for gate in compared(baseline=baseline)["gates"]}
    assert gates == {"wer": True, "wer@clean": True, "wer@noise:5": True, "wer@babble:5": False}


def test_verify_rechecks_a_gate_on_a_condition(run):
    write_pairs({"a": {"clean": 1, "babble:5": 5}})
    run("score", "--pairs", "pairs.csv", "--max", "wer@clean=0.2", "--max", "wer@babble:5=0.4", "-o", "result.json")
    assert mtp.verify("result.json")["passed"]
    change("result.json", {"/gates/1/passed": True})
    assert [row["name"] for row in mtp.verify("result.json")["changes"]] == ["/gates/1/passed"]


def test_a_result_that_resampled_each_copy_alone_still_verifies(run):
    write_pairs({"a": {"clean": 1, "babble:5": 5}}, same_reference=False)
    run("score", "--pairs", "pairs.csv", "-o", "alone.json")
    write_pairs({"a": {"clean": 1, "babble:5": 5}})
    run("score", "--pairs", "pairs.csv", "-o", "result.json")
    alone = load("alone.json")["systems"][0]
    change("result.json", {"/systems/0/metrics": alone["metrics"], "/systems/0/tags": alone["tags"]})
    assert not mtp.verify("result.json")["passed"]
    change("result.json", {"/mtp_version": "0.1.0", "/bootstrap": {"seed": 0, "resamples": 10_000}})
    later = [f"/systems/0/inputs/{recording}/source_recording" for recording in alone["inputs"]]
    change("result.json", dict.fromkeys(["/measurements", *later], DELETE))
    assert mtp.verify("result.json")["changes"] == []


@pytest.mark.parametrize(("sources", "draws"), [(100, None), (101, "indexes")])
def test_only_many_sources_are_drawn_as_indexes(run, sources, draws):
    write_pairs({"a": {"clean": 1, "babble:5": 5}}, sources=sources)
    run("score", "--pairs", "pairs.csv", "--metric", "wer", "-o", "result.json")
    assert load("result.json")["bootstrap"].get("draws") == draws
    assert mtp.verify("result.json")["passed"]
