"""`init --from` on every kind of result, and a report as a baseline."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.support import REPORT_NAME, ROOT, change, load

UNREPEATABLE = {
    "judge": "out/judge",
    "judge_comparison": "out/judge_comparison",
    "dataset": "out/dataset_score/printed.json",
    "adversarial": "out/adversarial/printed.json",
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(ROOT / "tests/released/0.2.0/files.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return folder


def proved(*results, name="proof", **options):
    report = mtp.write_report(mtp.init_bundle(name, results=results), f"{name}_report", **options)
    assert mtp.verify(f"{name}_report")["changes"] == []
    return report


@pytest.mark.parametrize("name", UNREPEATABLE)
def test_what_cannot_be_recomputed_is_only_declared(stored, run, name):
    report = proved(stored / UNREPEATABLE[name])
    assert (report["verified"], report["claims"], report["metrics"]) == (False, [], {})
    assert {(number["section"], number["status"]) for number in report["numbers"]} == {("results", "declared")}
    assert {row["caveat"] for row in report["measurements"] if row["value"] is not None} == {"declared"}
    page = Path("proof_report", REPORT_NAME).with_suffix(".html").read_text(encoding="utf-8")
    assert ("Only declared" in page, ">Verified<" in page, "every number was measured" in page) == (True, False, False)
    assert run("report", "proof/manifest.json", "-o", "again").code == 0


def test_a_judge_s_score_stands_beside_recomputed_ones_and_passes_no_gate(stored, run):
    judged = load(stored / "out/judge/overall.json")
    results = [stored / name for name in ("out/score/result.json", "out/judge", UNREPEATABLE["adversarial"])]
    report = proved(*results, at_least={"invariant_pass_rate@adversarial": 0})
    (number,) = (number for number in report["numbers"] if number["name"] == "overall")
    assert (number["declared"], number["recomputed"], report["verified"]) == (judged["overall_score"], None, True)
    assert [(gate["passed"], "not recomputed" in gate["reason"]) for gate in report["gates"]] == [(False, True)]
    assert "Sound notes." not in Path("proof/results/judge.json").read_text()
    change("proof/results/judge.json", {"/measurements/0/value": 99})
    assert not mtp.verify("proof_report")["passed"]


@pytest.mark.parametrize("name", ["signed", "report"])
def test_a_report_s_evidence_is_measured_again(stored, run, name):
    earlier, report = load(stored / "out" / name / REPORT_NAME), proved(stored / "out" / name)
    assert report["metrics"]["wer"] == pytest.approx(earlier["metrics"]["wer"], abs=0.005)
    assert (report["verified"], report["example"], "notes" in report["claims"]) == (True, earlier["example"], True)


def test_a_report_without_its_bundle_is_only_declared(stored, run):
    report = proved(shutil.copy(stored / "out/signed" / REPORT_NAME, "alone.json"))
    assert (report["verified"], {number["status"] for number in report["numbers"]}) == (False, {"declared"})


def test_a_report_whose_evidence_changed_is_refused(stored, run):
    proved(stored / "out/score/result.json")
    next(Path("proof/speech/reference").rglob("*.vtt")).write_text("WEBVTT\n")
    with pytest.raises(mtp.DataError, match="has changed"):
        mtp.init_bundle("again", results="proof_report")


def test_every_exact_metric_of_a_score_is_proved(stored, run):
    rates = load(stored / "out/every_metric/result.json")["systems"][0]["metrics"]
    metrics = proved(stored / "out/every_metric/result.json")["metrics"]
    for name in "cpwer", "tcorcwer", "wder":
        assert metrics[name] == pytest.approx(rates[name]["rate"], abs=1e-6)


def test_calls_that_were_measured_from_their_own_folder(run, monkeypatch, tmp_path):
    shutil.copytree(FOLDER / "calls", "calls")
    monkeypatch.chdir("calls")
    assert run("qoe", ".", "-o", "../call.json").code == 0
    monkeypatch.chdir(tmp_path)
    assert proved("call.json")["claims"] == ["network"]


def test_a_baseline_on_other_references_is_refused(run):
    Path("heard.stm").write_text("call 1 Ann 0 9 we ship on friday\n")
    for day in "monday", "sunday":
        Path(f"{day}.stm").write_text(f"call 1 Ann 0 9 we ship on {day}\n")
        Path(f"{day}.json").write_text(json.dumps(mtp.compare(mtp.score(f"{day}.stm", "heard.stm"))))
    proved("monday.json", name="first")
    assert proved("monday.json", name="same", baseline="first_report")["passed"]
    with pytest.raises(mtp.UsageError, match="other references"):
        proved("sunday.json", baseline="first_report")
