import json
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.locking import locked

CLASSES = "--class", "duplicate_display_names", "--class", "audio_deleted_transcript_allowed"
SAMPLES = "sh -c 'ls $0 >> seen.txt && cp known/$2/sample_output/* $1' {input} {output} {class}"


@pytest.fixture
def run_scenarios(run):
    run("adversarial", "generate", "--seed", 3, "-o", "known", *CLASSES)

    def run_scenarios(system, *options):
        return run("adversarial", "run", "--system", system, "--seed", 3, "--format", "json", *CLASSES, *options)

    return run_scenarios


def test_a_run_equals_a_check_of_what_it_kept(run, run_scenarios):
    outcome = run_scenarios(SAMPLES, "--keep", "kept", "--junit", "run.xml")
    assert outcome.code == 0
    assert outcome.out == run("adversarial", "check", "kept/cases", "kept/outputs", "--format", "json", *CLASSES).out
    assert 'failures="0"' in Path("run.xml").read_text()
    assert set(Path("seen.txt").read_text().split()) == {file.name for file in Path("known").glob("*/input/*")}


def test_a_crash_fails_its_class_whatever_it_or_an_earlier_run_wrote(run_scenarios):
    run_scenarios(SAMPLES, "--keep", "kept")
    outcome = run_scenarios(SAMPLES.replace("$1'", "$1; echo private >&2; exit 3'"), "--keep", "kept")
    result = json.loads(outcome.out)
    assert (outcome.code, {check["passed"] for check in result["checks"]}) == (1, {False})
    assert [finding["message"] for finding in result["findings"]] == ["crash: it exited with 3"] * 2
    assert (mtp.validate(result).findings, "private" in outcome.out, "private" in outcome.err) == ([], False, True)


def test_outputs_that_no_run_wrote_are_not_replaced(run_scenarios):
    own = Path("outputs/duplicate_display_names/transcript.vtt")
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    outcome = run_scenarios(SAMPLES, "--keep", ".")
    assert (outcome.code, own.read_text(), Path("seen.txt").exists()) == (2, "mine", False)


def test_a_command_needs_both_folders(run_scenarios):
    outcome = run_scenarios("cat {input}")
    assert (outcome.code, "`{input}` and `{output}`" in outcome.err) == (2, True)


@pytest.mark.parametrize("keep", [(), ("--keep", "kept")])
def test_the_answers_are_nowhere_while_the_product_runs(run_scenarios, monkeypatch, keep):
    Path("tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("tmp").absolute()))
    run_scenarios("sh -c 'find tmp kept >> seen.txt' {input} {output}", *keep)
    seen = {Path(line).name for line in Path("seen.txt").read_text().splitlines()}
    assert seen & {"input", "case.json", "sample_output"} == {"input"}


def test_the_last_run_stays_whole_until_the_new_one_is_complete(run_scenarios):
    run_scenarios(SAMPLES, "--keep", "kept")
    before = {file: file.read_bytes() for file in Path("kept").glob("*/*/*.*")}
    assert run_scenarios("sh -c pythn {input} {output}", "--keep", "kept", "--seed", 4).code == 2
    with locked(Path("kept")):
        assert "another `mtp` is writing" in run_scenarios(SAMPLES, "--keep", "kept").err
    assert {file: file.read_bytes() for file in before} == before


def test_a_users_own_logs_are_not_replaced(run_scenarios):
    Path("logs/duplicate_display_names").mkdir(parents=True)
    assert run_scenarios(SAMPLES, "--keep", ".").code == 2
