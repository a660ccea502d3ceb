"""`--gate-system`, `--against` and `--shared-meetings` in `score`, `run`, `notes` and `qoe`."""

import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_fixtures import FOLDER
from tests.gates.meetings import SAID, write_meeting, write_notes
from tests.support import DELETE, change, load, save

SCORE = "score", "refs", "rival", "ours", "--metric", "wer"
NOTES = "notes", "rival", "ours", "--transcript", "talks"
SHARED = "--baseline", "old.json", "--shared-meetings"
CALL = "acmeConstantBandwidth_1_16_1"


@pytest.fixture
def scored(run):
    write_meeting("a", ours=1, rival=5)
    write_meeting("b", ours=3, rival=5)
    assert run(*SCORE, "-o", "old.json").code == 0


def test_only_the_chosen_system_is_gated_and_the_result_verifies(run, scored):
    assert run(*SCORE, "--max", "wer=0.3").code == 1
    assert run(*SCORE, "--max", "wer=0.3", "--gate-system", "rival").code == 1
    assert run(*SCORE, "--max", "wer=0.3", "--gate-system", "ours", "--against", "ours", "-o", "new.json").code == 0
    result = load("new.json")
    assert [gate["system"] for gate in result["gates"]] == result["gate_systems"] == ["ours"]
    assert [system["name"] for system in result["systems"]] == ["ours", "rival"]
    assert result["systems"][1]["metrics"]["wer"]["against_first"]["difference"] == pytest.approx(0.3)
    assert run("verify", "new.json").code == 0
    change("new.json", {"/gate_systems": DELETE})
    assert "lacks the max gate on 'wer' of 'rival'" in run("verify", "new.json").out


@pytest.mark.parametrize("flag", ["--gate-system", "--against"])
def test_a_misspelled_system_is_refused(run, scored, flag):
    code, _, err = run(*SCORE, "--max", "wer=0.1", flag, "our")
    assert (code, "did you mean `ours`" in err) == (2, True)


def test_a_new_meeting_neither_fails_the_baseline_nor_hides_a_loss(run, scored):
    write_meeting("hard", ours=9, rival=9)
    code, _, err = run(*SCORE, "--baseline", "old.json")
    assert (code, "`--shared-meetings`" in err) == (2, True)
    code, _, err = run(*SCORE, *SHARED, "-o", "new.json")
    assert (code, "2 shared meetings: `a` and `b`; only this run has `hard`" in err) == (0, True)
    assert load("new.json")["shared_meetings"] == {"compared": ["a", "b"], "new": ["hard"], "gone": []}
    assert run("verify", "new.json").code == 0
    change("new.json", {"/shared_meetings/compared": ["a"]})
    assert run("verify", "new.json").code == 1

    write_meeting("hard", ours=0, rival=0)
    write_meeting("a", ours=2, rival=5)
    assert run(*SCORE, *SHARED, "-o", "new.json").code == 1
    result = load("new.json")
    assert result["systems"][1]["metrics"]["wer"]["rate"] < result["gates"][1]["limit"] == pytest.approx(0.2)
    assert "wer is 0.25" in result["gates"][1]["message"]
    assert run("verify", "new.json").code == 0
    change("new.json", {"/gates/1/passed": True, "/passed": True})
    assert "/gates/1/passed: is saved as true, but is false" in run("verify", "new.json").out


def test_a_meeting_that_is_gone_leaves_the_baseline_too(run, scored):
    for folder in "refs", "ours", "rival":
        Path(folder, "b.stm").unlink()
    write_meeting("a", ours=2, rival=5)
    code, _, err = run(*SCORE, *SHARED)
    assert (code, "at most 0.1" in err, "only the baseline has `b`" in err) == (1, True, True)


def test_meetings_are_shared_only_with_the_same_reference(run, scored):
    write_meeting("c", ours=0, rival=0)
    Path("refs/a.stm").write_text(f"a 1 Ann 0 5 {SAID.replace('one', 'banana')}\n")
    assert "the reference of `a` has changed" in run(*SCORE, *SHARED).err
    change("old.json", {f"/systems/{index}/reference_digests": DELETE for index in (0, 1)})
    assert "make it again" in run(*SCORE, *SHARED).err
    for file in Path().glob("*/[ab].stm"):
        file.unlink()
    assert "shares no meeting" in run(*SCORE, *SHARED).err
    assert "needs a baseline" in run(*SCORE, "--shared-meetings").err


def test_one_file_and_a_uem_may_grow_with_the_meetings(run):
    def write(regions):
        for file, end in ("ref.rttm", 4), ("hyp.rttm", 3):
            lines = [f"SPEAKER {name} 1 0 {end} <NA> <NA> {name}_1 <NA> <NA>\n" for name in regions]
            Path(file).write_text("".join(lines))
        Path("all.uem").write_text("".join(f"{name} 1 0 {end}\n" for name, end in regions.items()))

    command = "score", "ref.rttm", "hyp.rttm", "--uem", "all.uem"
    write({"b": 4})
    assert run(*command, "-o", "old.json").code == 0
    write({"a": 4, "b": 4})
    assert run(*command, *SHARED).code == 0
    write({"a": 4, "b": 3})
    assert "the reference of `b` has changed" in run(*command, *SHARED).err


def test_notes_take_the_same_choices(run):
    write_notes("mon", ours=False, rival=True)
    write_notes("tue", ours=True, rival=True)
    limit = "--max", "hallucination_rate=0.4"
    assert run(*NOTES, *limit).code == 1
    code, _, err = run(*NOTES, *limit, "--gate-system", "ours", "--against", "ours", "-o", "old.json")
    assert (code, "with 2 meetings, no difference" in err) == (0, True)
    rival = load("old.json")["systems"][1]
    assert rival["metrics"]["hallucination_rate"]["against_first"]["difference"] == pytest.approx(1 / 6, abs=1e-5)
    assert run("verify", "old.json").code == 0

    write_notes("fri", ours=True, rival=True)
    assert run(*NOTES, "--baseline", "old.json").code == 2
    assert run(*NOTES, *SHARED, "--gate-system", "ours", "-o", "new.json").code == 0
    assert load("new.json")["systems"][1]["shared_meetings"]["compared"] == ["mon", "tue"]
    assert run("verify", "new.json").code == 0
    write_notes("fri", ours=False, rival=True)
    write_notes("mon", ours=True, rival=True)
    code, _, err = run(*NOTES, *SHARED)
    assert (code, "hallucination_rate is 0.5; the baseline allows at most 0.333333" in err) == (1, True)


def test_a_run_takes_them_too_and_checks_the_shared_audio(run):
    def write_suite(**seeds):
        items = []
        for name, seed in seeds.items():
            audio = Path(f"suite/{name}.wav")
            write_audio(audio, np.random.default_rng(seed).uniform(-0.1, 0.1, 80_000).astype("f"), 16_000)
            shutil.copy(f"refs/{name}.stm", "suite")
            item = {"id": name, "source": name, "condition": "clean", "audio": audio.name, "reference": f"{name}.stm"}
            items.append(item | {"sha256": hashlib.sha256(audio.read_bytes()).hexdigest()})
        save(Path("suite/suite.json"), {"items": items})

    write_meeting("a", ours=1, rival=5)
    write_suite(a=0)
    command = "run", "suite", "--outputs", "rival=rival", "--outputs", "ours=ours", "--metric", "wer"
    assert (run(*command, "-o", "old", "--gate-system", "nobody").code, Path("old").exists()) == (2, False)
    assert run(*command, "-o", "old").code == 0
    write_meeting("b", ours=6, rival=9)
    write_suite(a=0, b=1)
    choices = "--baseline", "old", "--shared-meetings", "--gate-system", "ours", "--against", "ours"
    assert "`--shared-meetings`" in run(*command, "-o", "new", "--baseline", "old").err
    assert run(*command, "-o", "new", *choices, "--max", "wer=0.5").code == 0
    assert [gate["metric"] for gate in load("new/result.json")["gates"]] == ["wer", "wer", "wer@clean"]
    assert run("verify", "new").code == 0
    write_suite(a=2, b=1)
    assert "other audio for `a`" in run(*command, "-o", "new", *choices).err


def copy_call(name, *, is_worse=False):
    shutil.copytree(FOLDER / "measure" / CALL, f"tree/{name}", dirs_exist_ok=True)
    if is_worse:
        file = Path("tree", name, "qoe.csv")
        file.write_text(file.read_text().replace("700,4,300", "700,4,500"))


def test_calls_are_gated_by_app(run):
    copy_call(CALL)
    copy_call(CALL.replace("acme", "rival"), is_worse=True)
    earlier = mtp.measure_qoe("tree")
    limit = {"one_way_latency_ms": earlier["runs"][0]["metrics"]["one_way_latency_ms"]}
    assert not mtp.measure_qoe("tree", at_most=limit)["passed"]
    assert mtp.measure_qoe("tree", at_most=limit, gate_systems="acme")["passed"]

    beside = mtp.measure_qoe("tree", against="acme")
    worse = [(row["app"], row["metric"]) for row in beside["comparisons"] if not row["passed"]]
    assert (beside["passed"], worse) == (True, [("rival", "one_way_latency_ms")])
    assert run("qoe", "tree", "--baseline", "tree").code == 0
    assert run("qoe", "tree", "--baseline", "tree", "--against", "acme").code == 1
    assert run("qoe", "tree", "--baseline", "tree", "--against", "acme", "--gate-system", "acme").code == 0
    assert run("qoe", "tree", "--gate-system", "acne").code == 2


def test_calls_are_compared_on_the_shared_ones(run):
    copy_call(CALL)
    assert run("qoe", "tree", "-o", "old.json").code == 0
    copy_call("acmeConstantBandwidth_10_16_1", is_worse=True)
    assert run("qoe", "tree", "--baseline", "old.json").code == 1
    code, _, err = run("qoe", "tree", *SHARED)
    assert (code, "1 shared call" in err) == (0, True)
    copy_call(CALL, is_worse=True)
    assert run("qoe", "tree", *SHARED).code == 1


def test_a_removed_call_is_named_and_hides_no_loss(run):
    bad = "acmeConstantBandwidth_1_16_2"
    copy_call(CALL)
    copy_call(bad)
    file = Path("tree", bad, "qoe.csv")
    file.write_text(file.read_text().replace("700,4,300", "700,4,900"))
    assert run("qoe", "tree", "-o", "old.json").code == 0
    shutil.rmtree(f"tree/{bad}")
    code, _, err = run("qoe", "tree", "--baseline", "old.json")
    assert (code, "over different calls: only the baseline has" in err, "`--shared-meetings`" in err) == (0, True, True)
    copy_call(CALL, is_worse=True)
    result = mtp.measure_qoe("tree", baseline="old.json")
    assert [row["metric"] for row in result["comparisons"] if not row["passed"]] == ["one_way_latency_ms"]
    assert (result["passed"], mtp.validate(result).findings) == (False, [])


def test_a_system_that_only_the_baseline_has_is_named(run, scored):
    warning = "the baseline has `rival`, which this run lacks"
    code, _, err = run("score", "refs", "ours", "--metric", "wer", "--baseline", "old.json", "-o", "new.json")
    assert (code, warning in err, run("verify", "new.json").code) == (0, True, 0)
    assert warning not in run(*SCORE, "--baseline", "old.json", "--gate-system", "ours").err
    copy_call(CALL)
    copy_call(CALL.replace("acme", "rival"))
    assert run("qoe", "tree", "-o", "calls.json").code == 0
    shutil.rmtree(f"tree/{CALL.replace('acme', 'rival')}")
    code, _, err = run("qoe", "tree", "--baseline", "calls.json")
    assert (code, warning in err) == (0, True)


def test_notes_that_went_empty_fail_the_baseline(run):
    write_notes("mon", ours=False)
    write_notes("tue", ours=True)
    command = "notes", "ours", "--transcript", "talks"
    assert run(*command, "-o", "old.json").code == 0
    Path("ours/tue.md").write_text("")
    code, _, err = run(*command, "--baseline", "old.json", "-o", "new.json")
    assert (code, "the notes of `tue` are empty" in err, run("verify", "new.json").code) == (1, True, 0)
    assert run(*command, "--baseline", "new.json").code == 0
    Path("ours/tue.md").unlink()
    assert run(*command, "--baseline", "old.json").code == 1


def test_a_wider_tolerance_for_calls_is_no_fix(run):
    copy_call(CALL)
    baseline = mtp.measure_qoe("tree")
    copy_call(CALL, is_worse=True)
    failed = mtp.measure_qoe("tree", baseline=baseline)
    changes = mtp.compare_results(failed, mtp.measure_qoe("tree", baseline=baseline, tolerance=1))
    assert (len(changes["fixed"]), len(changes["loosened"])) == (0, 1)
    copy_call(CALL)
    changes = mtp.compare_results(failed, mtp.measure_qoe("tree", baseline=baseline, tolerance=1))
    assert (len(changes["fixed"]), len(changes["loosened"])) == (1, 0)


def test_what_the_baseline_only_estimates_is_said_of_its_own_system(run):
    said = "m 1 Ann 0 2 we ship on friday\nm 1 Bo 2 4 I will tell sales\n"
    for name in "said.stm", "exact.stm":
        Path(name).write_text(said)
    Path("guessed.txt").write_text("Ann  0:00\nwe ship on friday\n\nBo  0:02\nI will tell sales\n")
    run("score", "said.stm", "exact.stm", "guessed.txt", "-o", "earlier.json")
    outcome = run("score", "said.stm", "exact.stm", "guessed.txt", "--baseline", "earlier.json")
    assert [line.partition(":")[0] for line in outcome.err.splitlines() if "only estimates" in line] == ["guessed"]
