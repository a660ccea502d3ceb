"""The formats for CI, `mtp compare`, `mtp history` and `assert_passes`."""

import json
import re
import shutil
import tarfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

import mtp_core as mtp
from mtp_core.results.kinds import MEASURED_KINDS, SCORE
from mtp_core.testing import assert_passes
from mtp_core.views.ci import render_for_ci
from mtp_fixtures import FOLDER
from tests.gates.meetings import write_meeting, write_notes
from tests.support import REPORT_NAME, ROOT, change, load, save

JUDGE = "judge notes.md --engine openai --model m -o judged"
FAILING = {
    "score ref.stm zoom.vtt --max wer=0": "max wer",
    "notes notes.md --transcript ref.stm --max hallucination_rate=0": "max hallucination_rate",
    f"{JUDGE} --min-score 90": "min overall",
    "qoe getstats.jsonl --max jitter_ms=0": "max jitter_ms",
    "report -o reported --min-score 0.5": "min_score",
    "qa capture.jsonl": "speaker_correction",
    "validate notes.md": "valid",
}
STORED = {
    "score_result": "out/pairs/result.json",
    "notes_result": "out/notes/result.json",
    "notes_comparison": "out/notes_comparison/result.json",
    "judge_overall": "out/judge",
    "judge_comparison": "out/judge_comparison",
    "vc_network_qoe": "out/qoe/result.json",
    "proof_report": f"out/report/{REPORT_NAME}",
    "measurement": "out/latency/printed.json",
    "dataset_score": "out/dataset_score/printed.json",
    "qa_result": "out/qa/printed.json",
    "adversarial_result": "out/adversarial/printed.json",
    "validation_result": "out/validation/printed.json",
}


def scored(name="ours", **options):
    return mtp.compare(mtp.score("refs", "ours", name=name, metrics=["wer", "der"]), **options)


@pytest.mark.parametrize(("command", "gate"), FAILING.items(), ids=[command.split()[0] for command in FAILING])
def test_every_command_tells_ci_and_a_test_what_failed(run, provider, command, gate):
    for samples in "meeting", "calls", "logs":
        shutil.copytree(FOLDER / samples, ".", dirs_exist_ok=True)
    code, out, _ = run(*command.split(), "--format", "junit")
    root = ElementTree.fromstring(out)
    failed = [case.get("name") for case in root.findall(".//testcase[failure]")]
    assert (code, gate in failed, root.get("failures")) == (1, True, str(len(failed)))
    code, out, _ = run(*command.split(), "--format", "github")
    assert (code, len(re.findall("(?m)^::error ", out))) == (1, len(failed))
    assert all(line.startswith(("::error ", "::warning ", "mtp: ")) for line in out.splitlines())
    with pytest.raises(AssertionError, match=gate):
        assert_passes(json.loads(run(*command.split(), "--format", "json").out))


def test_a_format_for_ci_is_printed_while_the_result_is_saved(run):
    write_meeting("a", ours=1)
    code, out, _ = run("score", "refs", "ours", "--max", "wer=0.2", "--format", "github", "-o", "result.json")
    assert (code, out.splitlines()[-1], load("result.json")["passed"]) == (0, "mtp: score passed, with 1 gate", True)
    assert run("score", "refs", "ours", "-o", "junit.xml").code == 0
    assert ElementTree.parse("junit.xml").getroot().get("tests") == "1"


def test_a_failed_assertion_names_the_gate_the_value_and_the_worst_rows(run):
    for name, wrong in {"fair": 1, "clean": 0, "awful": 8}.items():
        write_meeting(name, ours=wrong)
    assert_passes(scored(at_most={"wer": 0.3}))
    with pytest.raises(AssertionError) as failure:
        assert_passes(scored(at_most={"wer": 0.2, "der": 0.1}))
    assert str(failure.value).splitlines() == [
        "mtp score failed 1 of 2 gates",
        "  ours: max wer: wer is 0.3; the gate allows at most 0.2",
        "    awful: wer 0.8, 8 wrong of 10",
        "    fair: wer 0.1, 1 wrong of 10",
    ]
    write_notes("mon", notes=True)
    for limits in {"at_most": {"hallucination_rate": 0}}, {"at_least": {"summary_factuality": 1}}:
        with pytest.raises(AssertionError, match="400 giraffes") as failure:
            assert_passes(mtp.score_notes("notes", "talks", **limits), quote=True)
        assert "blue release" not in str(failure.value)
        with pytest.raises(AssertionError, match=r"\n    summary claims, row 2: unsupported$"):
            assert_passes(mtp.score_notes("notes", "talks", **limits))


def test_nothing_passes_by_being_something_else(run):
    write_meeting("a", ours=5)
    for result in scored(at_most={"wer": 0}) | {"passed": True}, scored() | {"passed": False}, mtp.validate({}):
        with pytest.raises(AssertionError):
            assert_passes(result)
    for other in {"passed": True}, mtp.score("refs", "ours"), None, mtp.result_history([scored()]):
        with pytest.raises(mtp.MtpError):
            assert_passes(other)


def test_bare_scores_are_told_to_be_compared(run):
    write_meeting("a", ours=0)
    scores = mtp.score("refs", "ours")
    for bare in scores, [scores]:
        with pytest.raises(mtp.UsageError, match=r"mtp\.compare"):
            assert_passes(bare)


def test_a_comment_has_the_verdict_then_what_newly_fails_then_what_was_fixed(run):
    write_meeting("a", ours=1)
    Path("ours/a.stm").write_text(Path("ours/a.stm").read_text().replace(" 0 5 ", " 0 4 "))
    limits = {"wer": 0.2, "der": 0.1}
    save(Path("old.json"), scored("main", at_most=limits))
    write_meeting("a", ours=3)
    save(Path("new.json"), scored("branch", at_most=limits))
    code, out, _ = run("compare", "old.json", "new.json", "-o", "comment.md")
    assert (code, out) == (1, Path("comment.md").read_text())
    assert re.findall(r"(?m)^\*\*(.*)\*\*$", out) == [
        "Failed: mtp score, 2 gates, 1 newly failing, 1 fixed",
        "Newly failing",
        "Fixed",
        "Metrics that changed",
    ]
    assert "| main → branch | wer | 0.1 | 0.3 | +0.2, worse |\n| main → branch | der | 0.2 | 0 | -0.2, better |" in out
    assert run("compare", "old.json", "new.json", "-o", "new.json").code == 2


def test_a_gate_that_was_removed_or_loosened_does_not_look_like_a_fix(run):
    write_meeting("a", ours=3)
    save(Path("old.json"), scored(at_most={"wer": 0.2}))
    changes = mtp.compare_results("old.json", scored())
    assert (changes["fixed"], [gate["name"] for gate in changes["no_longer_checked"]]) == ([], ["max wer"])
    save(Path("new.json"), scored(at_most={"wer": 0.5}))
    code, out, _ = run("compare", "old.json", "new.json")
    assert (code, "(the limit was 0.2)" in out, "1 loosened" in out, "fixed" in out) == (0, True, True, False)
    write_meeting("a", ours=2)
    assert len(mtp.compare_results("old.json", scored(at_most={"wer": 0.5}))["fixed"]) == 1
    write_meeting("a", ours=3)
    write_meeting("b", ours=0)
    wer = mtp.compare_results("old.json", scored())["metrics"][0]
    assert (wer["old"], wer["new"], wer["difference"]) == (0.3, 0.15, None)


def test_a_history_shows_each_metric_and_where_values_cannot_be_compared(run):
    for version, (meeting, wrong) in enumerate([("a", 4), ("a", 2), ("b", 0)], 1):
        write_meeting(meeting, ours=wrong)
        Path(f"v{version}").mkdir()
        save(Path(f"v{version}/result.json"), scored(at_most={"wer": 0.3}))
    code, out, _ = run("history", "v1", "v2", "v3", "--metric", "wer", "--format", "markdown", "-o", "history.html")
    assert (code, "| v1 | FAILED | 40.00 % |\n| v2 | passed | 20.00 % |\n| v3 | passed | \\* 10.00 % |" in out) == (
        0,
        True,
    )
    assert 'd="M0.0 0.0h0L500.0 50.0M1000.0 75.0h0"' in Path("history.html").read_text()
    assert "v2,true,ours,wer,0.2" in run("history", *Path().glob("v*/*"), "--format", "csv").out.lower()
    assert run("history", "v1", "--metric", "wre").code == 2
    assert run("history", "v1", "-o", "v1/result.json").code == 2


def test_users_text_stays_text(run):
    write_meeting("a", ours=3)
    name = "::stop-commands::x ##[error] <b>|[a](http://a.b) @team #12 100%,\n::error::\x1b\uffff é"
    result = scored(name, at_most={"wer": 0, "der": 1})
    suite = ElementTree.fromstring(render_for_ci(SCORE, result, "junit").encode("ascii"))[0]
    assert suite.get("name") == name.replace("\n", "\\n").replace("\x1b", "\\x1b").replace("\uffff", "\ufffd")
    error, *others = render_for_ci(SCORE, result, "github").splitlines()
    assert (error.count("::"), "100%25%2C" in error) == (2, True)
    assert [line.startswith("mtp: ") and "##[" not in line for line in others] == [True, True]
    save(Path("old.json"), scored(name))
    save(Path("new.json"), result)
    comment = run("compare", "old.json", "new.json").out
    assert "\\<b\\>\\|\\[a\\](http\\://a.b) \\@\u2060team \\#\u206012" in comment
    assert "<b>" not in run("history", "old.json", "new.json", "--format", "html").out
    shutil.copytree("ours", "::warning::x")
    Path("::warning::x/a.stm").write_text("a 1 Ann 0 5 one\na 1 Ann 1 4 two\n")
    err = run("score", "refs", "::warning::x", "ours", "--format", "github").err
    assert "\\x3a:warning::x: warning" in err
    assert not re.search(r"(?m)^\s*::", err)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ROOT / "tests/released/0.1.0/files.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    return folder


NEWER_KINDS = {"fuzz_result", "score_estimate"}


@pytest.mark.parametrize("contract", sorted({kind.contract for kind in MEASURED_KINDS} - NEWER_KINDS))
def test_every_kind_that_the_release_stored_is_taken(run, released, contract):
    stored = released / STORED[contract]
    changes = json.loads(run("compare", stored, stored, "--format", "json").out)
    assert (mtp.validate(changes).findings, changes["newly_failing"], changes["fixed"]) == ([], [], [])
    assert {metric["difference"] for metric in changes["metrics"]} - {None} == {0}
    assert run("history", stored, stored, "-o", "history.html").code == 0
    assert "<svg" in Path("history.html").read_text()
    if changes["passed"]:
        assert_passes(stored)
    else:
        with pytest.raises(AssertionError):
            assert_passes(stored)


def test_a_report_s_history_tells_declared_from_recomputed(run, released):
    shutil.copy(released / STORED["proof_report"], "report.json")
    change("report.json", {"/metrics/wer": 0.999})
    series = {row["metric"]: row["points"][0] for row in mtp.result_history(["report.json"])["series"]}
    assert (series["score"]["caveat"], series["wer"]["caveat"], series["wer"]["value"] < 0.5) == (
        "declared",
        None,
        True,
    )
    assert "give one kind" in run("compare", "report.json", released / STORED["score_result"]).err
