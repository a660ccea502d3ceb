"""`verify --rerun`, and what else `verify` checks of a run."""

import hashlib
import itertools
import random
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from tests.support import DELETE, change, load, save

ITEMS = "abcd"
WORDS = ["".join(letters) for letters in itertools.product("bdfgklmnpr", "aeiou", ["st", "nk"])]
REPORT = "out/meeting-transcription-proof-report.json"


def transcript(wrong=(), speakers=("Ann", "Bo")):
    """100 words in 40 s, with those at the given places misheard."""
    words = [f"no{word}" if index in wrong else word for index, word in enumerate(WORDS)]
    return f"call 1 {speakers[0]} 0 20 {' '.join(words[:50])}\ncall 1 {speakers[1]} 20 40 {' '.join(words[50:])}\n"


def steady(wrong, **options):
    return lambda audio: transcript(wrong, **options).encode()


def unsteady(chance, seed):
    """Mishears each word by chance, anew at each call."""
    dice = random.Random(seed)
    return lambda audio: transcript({index for index in range(100) if dice.random() < chance}).encode()


def command(text):
    Path("said.stm").write_text(text)
    return f"{shlex.quote(sys.executable)} -S -c 'print(open(\"said.stm\").read())' {{audio}}"


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rerun")
    items = []
    for seed, name in enumerate(ITEMS):
        audio = folder / f"suite/{name}.wav"
        write_audio(audio, np.random.default_rng(seed).uniform(-0.1, 0.1, 40 * 8000).astype("f"), 8000)
        item = {"id": name, "source": name, "condition": "clean", "audio": audio.name, "reference": "call.stm"}
        items.append(item | {"sha256": hashlib.sha256(audio.read_bytes()).hexdigest()})
    (folder / "suite/call.stm").write_text(transcript())
    save(folder / "suite/suite.json", {"items": items})
    systems = {"ours": steady(range(10)), "theirs": steady(range(30)), "moody": unsteady(0.2, seed=0)}
    mtp.run(folder / "suite", systems, output=folder / "run")
    mtp.write_report(mtp.init_bundle(folder / "bundle", results=[folder / "run"], system="ours"), folder / "out")
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(pristine, run, tmp_path):
    shutil.copytree(pristine, tmp_path, dirs_exist_ok=True)


def rerun(saved, name, system, **options):
    result = mtp.verify(saved, rerun={name: system}, **options)
    (row,) = result["reruns"]
    assert (mtp.validate(result).findings, result["passed"]) == ([], row["passed"])
    return row


def changed(saved, **options):
    return [(row["what"], row["name"]) for row in mtp.verify(saved, **options)["changes"]]


@pytest.mark.parametrize("saved", ["out", "run"])
def test_the_same_command_bears_the_transcripts_out_and_another_does_not(run, saved):
    outcome = run("verify", saved, "--rerun", f"ours={command(transcript(range(10)))}", "--sample", "2")
    assert (outcome.code, "on 2 of 4 recordings: 2 came out as stored" in outcome.out) == (0, True)
    outcome = run("verify", saved, "--rerun", f"ours={command(transcript(range(40)))}", "--sample", "1")
    assert (outcome.code, "wer is 10.0% as stored, but 40.0% when run again" in outcome.out) == (1, True)


def test_the_system_gets_the_bundles_audio_and_leaves_nothing_there():
    heard, before = [], sorted(Path("bundle").rglob("*"))
    rerun("out", "product", lambda audio: heard.append(audio.read_bytes()) or transcript(range(10)).encode())
    assert heard == [Path(f"suite/{name}.wav").read_bytes() for name in ITEMS]
    assert sorted(Path("bundle").rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "system", "passed"),
    [
        ("ours", steady(range(11)), True),
        ("ours", steady(range(13)), False),
        ("theirs", steady(range(30)), True),
        ("theirs", steady(range(20)), False),
        ("ours", steady(range(90, 100)), False),
        ("ours", steady(range(10), speakers=("Ann", "Ann")), False),
        ("ours", lambda audio: transcript(range(10)).encode().replace(b"call 1", b"Ann:"), False),
    ],
    ids=["a word", "three words", "a baseline", "a better baseline", "other mistakes", "other speakers", "no times"],
)
def test_how_far_a_deterministic_system_may_differ(name, system, passed):
    assert rerun("out", name, system)["passed"] == passed


def test_the_tolerance_can_be_raised():
    assert rerun("run", "ours", steady(range(13)), tolerance=0.03)["passed"]


def test_a_system_that_varies_is_allowed_its_own_variation():
    row = rerun("run", "moody", unsteady(0.2, seed=1), tolerance=0.07)
    assert (row["passed"], row["unchanged"], row["varying"]) == (True, 0, 4)
    assert 0.25 < row["words"]["varying"] < 0.4  # Two passes differ in 2 * 0.2 * 0.8 of the words.
    assert 0.04 < row["rates"][0]["allowed"] - 0.07 < 0.1


def test_varying_does_not_excuse_stored_transcripts_that_are_too_good():
    assert not rerun("run", "ours", unsteady(0.3, seed=1))["passed"]


@pytest.mark.parametrize("seed", range(5))
def test_one_recording_of_a_system_that_varies_bears_nothing_out(seed):
    assert not rerun("run", "ours", unsteady(0.2, seed), sample=1)["passed"]


def test_a_sample_that_cannot_decide_says_how_many_it_needs():
    result = mtp.verify("run", rerun={"moody": unsteady(0.2, seed=1)})
    needed = max(row["recordings_needed"] for row in result["reruns"][0]["rates"] if not row["passed"])
    (fault,) = result["changes"]
    assert 12 <= needed <= 40
    assert fault["message"].endswith(f"it needs about {needed} recordings; there are only 4")


def test_a_deterministic_system_holds_on_one_recording():
    assert rerun("out", "ours", steady(range(10)), sample=1)["passed"]


def crashing_on(items):
    sounds = [Path(f"suite/{item}.wav").read_bytes() for item in items]
    return lambda audio: b"\0" if audio.read_bytes() in sounds else transcript(range(10)).encode()


@pytest.mark.parametrize(
    ("items", "name", "sample", "recovered", "passed"),
    [
        ("b", "ours", None, "b", True),
        ("b", "theirs", None, "b", True),
        ("abc", "ours", 1, "", True),
        (ITEMS, "ours", None, ITEMS, True),
        (ITEMS, "theirs", None, ITEMS, False),
    ],
)
def test_a_recorded_crash_may_succeed(items, name, sample, recovered, passed):
    mtp.run("suite", dict.fromkeys(["ours", "theirs"], crashing_on(items)), output="crashed")
    row = rerun("crashed", name, steady(range(10)), sample=sample)
    assert (row["recovered"], row["passed"]) == (list(recovered), passed)


def test_a_recorded_crash_excuses_no_other_transcript():
    mtp.run("suite", {"ours": crashing_on("abc")}, output="crashed")
    assert not rerun("crashed", "ours", steady(range(40)), sample=1)["passed"]


def test_a_proof_with_only_some_of_its_audio_is_not_verified_and_cannot_be_run_again():
    Path("bundle/audio/b.wav").unlink()
    report = mtp.write_report("bundle/manifest.json", "out")
    assert [warning["rule"] for warning in report["warnings"]] == ["evidence-incomplete"]
    assert changed("out", rerun={"ours": steady(range(10))}) == [("unchecked", "")]


def test_what_a_failing_system_printed_is_for_the_terminal_alone(run):
    outcome = run("verify", "out", "--rerun", "ours=sh -c 'echo a-secret >&2; exit 3' {audio}", "--format", "json")
    assert (outcome.code, "a-secret" in outcome.out, "a-secret" in outcome.err) == (1, False, True)


def test_a_proof_says_that_its_run_was_resumed():
    report = mtp.build_report(change("bundle/run/result.json", {"/run/reused": 3}).parents[1] / "manifest.json")
    assert any("kept 3 transcripts" in caveat["message"] for caveat in report["caveats"])


def test_a_crash_does_not_hold(run):
    outcome = run("verify", "out", "--rerun", "ours=false {audio}")
    assert (outcome.code, "failed on 4 recordings" in outcome.out) == (1, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "--rerun ours=no-such-program",
        "--rerun nobody=true",
        "--rerun true",
        "--sample 2",
        "--rerun ours=true --timeout 0",
    ],
)
def test_a_slip_is_no_fault_of_the_proof(run, arguments):
    assert run("verify", "out", *arguments.split()).code == 2


def test_a_score_has_no_audio(run):
    run("score", "suite/call.stm", "suite/call.stm", "-o", "score.json")
    assert run("verify", "score.json", "--rerun", "call=true").code == 2


def test_nothing_is_run_on_files_that_do_not_hold():
    def never(audio):
        raise SystemExit

    change(REPORT, {"/verified": not load(REPORT)["verified"]})
    assert changed("out", rerun={"ours": never}) == [("value", "/verified"), ("unchecked", "")]
    shutil.copy("suite/a.wav", "suite/b.wav")
    assert changed("run", rerun={"ours": never}) == [("unchecked", "")]
    shutil.rmtree("suite")
    assert (changed("run"), changed("run", rerun={"ours": never})) == ([], [("unchecked", "")])


def test_a_proof_without_audio_cannot_be_run_again(run, bundle):
    assert changed(mtp.build_report(bundle), rerun={"ours": steady(())}) == [("unchecked", "")]


def test_a_command_that_a_file_names_is_never_run():
    planted = "touch was-run"
    change("bundle/manifest.json", {"/provider_mode": planted, "/command": planted, "/rerun": {"ours": planted}})
    mtp.write_report("bundle/manifest.json", "out")
    assert (mtp.verify("out")["reruns"], rerun("out", "ours", steady(range(10)))["passed"]) == ([], True)
    assert not Path("was-run").exists()


def test_the_page_of_a_run_is_checked():
    assert mtp.verify("run")["page"] == "drawn_again"
    page = Path("run/result.html")
    page.write_text(page.read_text(encoding="utf-8").replace("30.0", "3.0", 1), encoding="utf-8")
    assert changed("run") == [("file", "result.html")]


@pytest.mark.parametrize(
    ("pointer", "value", "named"),
    [
        ("/systems/0/resources/real_time_factor", 9, "/systems/0/resources/real_time_factor"),
        ("/systems/0/attempts/a", DELETE, "/systems/0/attempts"),
        ("/run/synthetic", True, "/run/synthetic"),
    ],
)
def test_an_edited_run_does_not_hold(pointer, value, named):
    assert changed(change("run/result.json", {pointer: value})) == [("value", named)]


def test_a_run_cannot_hide_that_its_system_failed():
    result = mtp.run("suite", {"ours": "false {audio}"}, output="failed")
    assert changed("failed") == []
    kept = [finding for finding in result["findings"] if finding["rule"] != "system-failed"]
    hidden = changed(change("failed/result.json", {"/systems/0/failures": [], "/findings": kept}))
    assert {("value", "/systems/0/failures"), ("value", "/findings")} <= set(hidden)
