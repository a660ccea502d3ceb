"""`--keywords`, `--explain` and `--alignment`, and their metrics in gates, pages and proofs."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import mtp_core as mtp
from tests.support import change, load, located

SAID = "Oh, ask Monro for <b>15 boxes, not 50"
SCORE = ("score", "ref.stm", "ours.stm", "--keywords", "names.txt")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, second in ("ref", SAID), ("ours", "ask Monroe for =50 boxes, not 50"), ("theirs", SAID):
        Path(f"{name}.stm").write_text(f"a 1 Ann 0 5 {SAID}\nb 1 Ann 0 5 {second}\n")
    Path("names.txt").write_text("Monro\r\n\r\n", encoding="utf-16")


def test_keywords_have_intervals_and_gates(run):
    outcome = run(*SCORE, "--min", "keyword_recall=0.9", "-o", "result.json")
    assert outcome.code == 1
    assert "Monroe ×1" in outcome.out
    recall = load("result.json")["systems"][0]["metrics"]["keyword_recall"]
    assert (recall["rate"], recall["interval"]) == (0.5, [0, 1])
    assert run("verify", "result.json").code == 0
    assert run(*SCORE, "--baseline", "result.json").code == 0
    assert "give `--keywords`" in run(*SCORE[:3], "--baseline", "result.json").err
    Path("names.txt").write_text("boxes\n")
    assert run(*SCORE, "--baseline", "result.json").code == 2
    assert run("verify", "result.json").code == 1


def test_a_gate_names_a_new_metric_in_one_condition(run):
    rows = ["meeting,system,reference,hypothesis,condition", "a,x,ref.stm,ours.stm,clean", "b,x,ref.stm,ours.stm,noise"]
    Path("pairs.csv").write_text("\n".join(rows))
    assert run("score", "--pairs", "pairs.csv", "--max", "number_error_rate@clean=0").code == 0
    assert run("score", "--pairs", "pairs.csv", "--max", "number_error_rate@noise=0").code == 1


def test_explain_opens_with_a_summary_and_its_result_verifies(run):
    outcome = run(*SCORE, "theirs.stm", "--normalize", "basic", "--explain", "-o", "result.json")
    summary = outcome.out.partition("\nMetric")[0].splitlines()
    assert summary[0] == "ours: what goes wrong"
    assert len(summary) <= 24
    assert max(map(len, summary)) <= 100
    assert "Keywords   50.0 % wrong (1 of 2): Monro → Monroe ×1" in summary
    fixed = "Fixed      3 words right here and wrong in ours. The errors there: Oh → (deleted)"
    assert any(line.startswith(fixed) for line in summary)
    assert run("verify", "result.json").code == 0

    assert run("html", "result.json", "-o", "page.html").code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    section = page.partition("Errors that matter in")[2].partition("</section>")[0]
    assert "1 missed, of 2 said" in section
    assert "&lt;b&gt;15" in section


def test_the_summary_says_where_words_were_invented(run):
    said = "m 1 P 0 5 good morning\nm 1 P 20 25 any questions\n"
    Path("r.stm").write_text(said)
    Path("one.stm").write_text(said + "m 1 P 10 13 thanks for watching\n")
    Path("two.stm").write_text(said + "m 1 P 10 13 thanks for watching\nm 1 P 40 41 thank you\n")
    out = run("score", "r.stm", "one.stm", "two.stm", "--explain").out
    assert "Invented   3 words in recording m at 0:00:10: thanks for watching" in out
    assert "Invented   5 words in 2 places; the longest is in recording m at 0:00:10: thanks for watching" in out


def test_the_alignment_is_written_as_csv_or_parquet(run):
    for name in "words.csv", "words.parquet":
        assert run("score", "ref.stm", "ours.stm", "theirs.stm", "--alignment", name).code == 0
    frame = pl.read_parquet("words.parquet")
    assert frame.filter(system="ours").drop("system").equals(mtp.score("ref.stm", "ours.stm", alignment=True).alignment)
    assert pl.read_csv("words.csv").shape == frame.shape == (44, 14)
    assert "'=50" in Path("words.csv").read_text()
    assert run("score", "ref.stm", "ours.stm", "--alignment", "words.txt").code == 2
    assert run("score", "ref.stm", "ours.stm", "--metric", "der", "--alignment", "words.csv").code == 2


def test_a_proof_carries_the_keywords_and_the_new_metrics(run):
    run(*SCORE, "theirs.stm", "--normalize", "basic", "--explain", "-o", "result.json")
    assert run("init", "proof", "--from", "result.json").code == 0
    manifest = Path("proof/manifest.json")
    metrics = load(manifest)["metrics"]
    assert (metrics["keyword_recall"], metrics["number_error_rate"]) == (0.5, 0.25)
    mtp.write_report(manifest, "report")
    assert run("verify", "report").code == 0
    change(manifest, {"/metrics/keyword_recall": 0.9})
    assert ("metric-mismatch", "/metrics/keyword_recall") in located(mtp.validate(manifest))
    Path("proof/speech/keywords.txt").write_text("boxes\n")
    assert run("verify", "report").code == 1


def test_the_real_lane_recomputes_a_new_metric_that_is_declared(example):
    change(example, {"/metrics/keyword_recall": 0.123})
    assert located(mtp.validate(example)) == [("not-recomputed", "/metrics/keyword_recall")]
    Path("names.txt").write_text("the\n")
    shutil.copy("names.txt", "bundle")
    change(example, {"/recompute/speech/keywords": "names.txt"})
    assert located(mtp.validate(example)) == [("metric-mismatch", "/metrics/keyword_recall")]
    mtp.fill_manifest(example)
    scores = mtp.score("bundle/meeting/reference.stm", "bundle/meeting/product.vtt", keywords="names.txt")
    assert load(example)["metrics"]["keyword_recall"] == round(scores["keyword_recall"].rate, 6)
