"""From recordings with no reference, through a run and a review, to a proof."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from tests.review.meetings import answered, misheard, spoken
from tests.support import load, save

MEETINGS = ("monday", "team/tuesday", "wednesday")
SAID = spoken(5, MEETINGS)


@pytest.fixture(autouse=True)
def recordings(run):
    Path("private/team").mkdir(parents=True)
    for number, name in enumerate(MEETINGS):
        write_audio(f"private/{name}.wav", np.full(300 * 8000, 0.1 * number, np.float32), 8000)


def system(rows, *, fails_on=None, ending=""):
    def transcribe(audio):
        name = next(name for name in MEETINGS if Path(f"private/{name}.wav").read_bytes() == Path(audio).read_bytes())
        if name == fails_on:
            raise RuntimeError("out of memory")
        segments = [{"start": start, "end": end, "text": word} for own, start, end, word in rows if own == name]
        segments[-1]["text"] += ending
        return {"segments": segments}

    return transcribe


SYSTEMS = {"acme": system(misheard(SAID, 0.1, 1)), "flaky": system(SAID, fails_on="wednesday")}


def values(result, metric):
    return {row["system"]: row["value"] for row in result["measurements"] if row["metric"] == metric}


def test_a_run_measures_what_needs_no_reference():
    systems = SYSTEMS | {"stuck": system(SAID, ending=" kiwi fruit" * 50)}
    result = mtp.run("private", systems, output="run", at_most={"wer": 1, "der": 1, "looped_word_rate": 0})
    assert values(result, "wer") == dict.fromkeys(systems)
    assert values(result, "failure_rate") == {"acme": 0, "flaky": pytest.approx(1 / 3), "stuck": 0}
    assert values(result, "looped_word_rate") == {"acme": 0, "flaky": 0, "stuck": 300 / (len(SAID) + 300)}
    assert all(values(result, "real_time_factor").values())
    assert [gate["passed"] for gate in result["gates"]] == [False, False, True] * 2 + [False] * 3
    assert all("no reference" in gate["message"] for gate in result["gates"][:2])
    assert "mtp review" in Path("run/result.html").read_text()
    assert (mtp.validate("run/result.json").findings, mtp.verify("run")["changes"]) == ([], [])

    result["systems"][2]["metrics"]["looped_word_rate"]["rate"] = 0
    save(Path("run/result.json"), result)
    assert mtp.verify("run")["changes"][0]["name"] == "/systems/2/metrics/looped_word_rate/rate"


def test_the_command_takes_one_file_plans_resumes_and_names_the_next_step(run):
    command = ["run", "private/monday.wav", "--system", f"echo={sys.executable} -c 'print(\"hello\")' {{audio}}"]
    plan = json.loads(run(*command, "--dry-run", "--format", "json").out)
    assert plan["systems"][0]["audio_minutes"] == 5
    outcome = run(*command, "-o", "run")
    assert (outcome.code, "mtp review" in outcome.out) == (0, True)
    assert run(*command, "-o", "run", "--resume").code == 0
    assert load("run/result.json")["run"]["reused"] == 1
    outcome = run(*command, "-o", "run", "--live")
    assert (outcome.code, "no reference" in outcome.err) == (2, True)


def test_two_files_of_one_name_are_refused_before_any_work():
    Path("private/monday.flac").write_bytes(b"")
    with pytest.raises(mtp.DataError, match="is also the recording"):
        mtp.run("private", SYSTEMS, output="run")


def test_a_run_is_reviewed_scored_and_proved(run):
    mtp.run("private", SYSTEMS, output="run")
    write_audio("private/added_later.wav", np.zeros(8000, np.float32), 8000)
    assert run("review", "run", "-o", "review.json", "--sample", "15", "--no-page").code == 0
    review = load("review.json")
    assert [own["audio"] for own in review["meetings"]] == [f"private/{name}.wav" for name in MEETINGS]
    save(Path("review.json"), answered(review, SAID))
    assert run("score", "review.json", "run", "-o", "estimate.json").code == 0
    acme, flaky = load("estimate.json")["systems"]
    assert (acme["name"], flaky["name"]) == ("acme", "flaky")
    assert acme["interval"][0] < 0.1 < acme["interval"][1] < flaky["interval"][0] < 1 / 3 < flaky["interval"][1]
    assert mtp.verify("estimate.json")["changes"] == []

    assert run("init", "proof", "--from", "estimate.json", "--system", "flaky").code == 0
    assert run("report", "proof/manifest.json", "-o", "out", "--require-verified").code == 0
    report = load("out/meeting-transcription-proof-report.json")
    assert (report["metrics"]["wer"], "real_time_factor" in report["metrics"]) == (flaky["wer"], True)
    assert "failures" in [caveat["topic"] for caveat in report["caveats"]]
    assert mtp.verify("out")["changes"] == []
    shared = "".join(file.read_text("latin-1") for name in ("proof", "out") for file in Path(name).rglob("*.*"))
    assert not [secret for secret in ("private/", "out of memory", str(Path.cwd())) if secret in shared]

    next(Path("run/outputs/acme/monday").glob("transcript*")).write_text("other words")
    outcome = run("score", "review.json", "run")
    assert (outcome.code != 0, "has changed since the run" in outcome.err) == (True, True)


def test_two_runs_keep_their_systems_apart_and_no_failed_item_can_be_left_out(run):
    mtp.run("private", SYSTEMS, output="old")
    mtp.run("private", {"acme": SYSTEMS["flaky"], "dead": lambda audio: 1 / 0}, output="new")
    save(Path("review.json"), answered(mtp.draw_review("old", sample=15), SAID))
    assert run("score", "review.json", "old", "new", "-o", "estimate.json").code == 0
    rates = values(load("estimate.json"), "wer")
    assert (list(rates), rates["dead"]) == (["old/acme", "flaky", "new/acme", "dead"], pytest.approx(1, abs=0.01))
    assert mtp.verify("estimate.json")["changes"] == []

    Path("private/wednesday.wav").unlink()
    mtp.run("private", SYSTEMS, output="easy")
    with pytest.raises(mtp.DataError, match="the review lacks the recording"):
        mtp.score_review(answered(mtp.draw_review("easy"), SAID), {"run": "new"})


def test_audio_that_changed_since_the_run_is_not_reviewed():
    mtp.run("private", SYSTEMS, output="run")
    write_audio("private/monday.wav", np.full(300 * 8000, 0.5, np.float32), 8000)
    with pytest.raises(mtp.DataError, match=r"monday\.wav: the file has changed since the run"):
        mtp.draw_review("run")


def offsets(inputs):
    return {pair["offset_s"] for pair in inputs.values()}


def write_references():
    Path("refs/team").mkdir(parents=True)
    for name in MEETINGS:
        segments = [{"start": start, "end": end, "text": word} for own, start, end, word in SAID if own == name]
        save(Path(f"refs/{name}.json"), {"segments": segments})


def test_references_that_come_later_score_the_run_through_to_a_proof(run):
    mtp.run("private", SYSTEMS, output="run")
    write_references()
    assert "flaky failed on the recording `wednesday`" in run("score", "refs", "run", "-o", "score.json").err
    rates = values(load("score.json"), "wer")
    assert rates["flaky"] == pytest.approx(sum(row[0] == "wednesday" for row in SAID) / len(SAID), abs=1e-6)
    assert 0.05 < rates["acme"] < 0.15
    assert mtp.score("refs", "run", name="acme")["wer"].rate == pytest.approx(rates["acme"], abs=1e-6)
    with pytest.raises(mtp.UsageError, match="`acme` or `flaky`"):
        mtp.score("refs", "run")
    assert mtp.verify("score.json")["changes"] == []

    report = mtp.build_report(mtp.init_bundle("proof", results="score.json"))
    assert report["metrics"]["wer"] == pytest.approx(rates["acme"], abs=1e-6)
    assert not list(Path("proof").rglob("stderr.txt"))


def test_a_system_that_was_fed_keeps_its_late_times_when_it_is_scored_later(run):
    late = system([(name, start + 20, end + 20, word) for name, start, end, word in SAID])
    mtp.run("private", {"late": late}, output="run")
    write_references()
    run("score", "refs", "run", "-o", "score.json")
    assert offsets(load("score.json")["systems"][0]["inputs"]) == offsets(mtp.score("refs", "run").inputs) == {0}
    assert offsets(mtp.score("refs", "run", offset_s=-20).inputs) == {-20}
