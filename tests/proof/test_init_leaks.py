"""`mtp init --from` copies what was read, and nothing else."""

import os
import shlex
import shutil
import stat
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.base.files import file_digest
from mtp_fixtures import FOLDER
from tests.support import change, load, save

CALL = "acmeConstantBandwidth_1_16_1"
SAID = "monday 1 Ann 0 2 we ship on friday\n"
CANARY = "a-canary-8341"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def bundle_files():
    return sorted(file for file in Path("proof").rglob("*") if file.is_file())


def leaks(*secrets):
    return [file for file in bundle_files() for secret in secrets if str(secret).encode() in file.read_bytes()]


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.fixture
def meetings(run):
    write("refs/monday.stm", SAID)
    write("hyps/monday.stm", SAID.replace("ship", "sip"))
    write("notes/monday.md", "## Summary\nThey ship on Friday.\n")
    for folder in "refs", "hyps", "notes":
        write(f"{folder}/README.md", CANARY)


@pytest.fixture
def finished_run(run, tmp_path):
    write("suite/monday.stm", SAID)
    items = []
    for seed, name in enumerate("ab"):
        audio = Path(f"suite/{name}.wav")
        write_audio(audio, np.random.default_rng(seed).uniform(-0.1, 0.1, 16_000).astype("f"), 8_000)
        item = {"id": name, "source": name, "condition": "clean", "audio": audio.name, "reference": "monday.stm"}
        items.append(item | {"sha256": file_digest(audio)})
    save(Path("suite/suite.json"), {"items": items})
    systems = {"ours": lambda audio: SAID.replace("ship", "sip").encode(), "broken": "false {audio}"}
    mtp.run(tmp_path / "suite", systems, output=tmp_path / "run")


@pytest.mark.parametrize(
    ("cwd", "given"), [(".", "calls"), ("calls", "."), (f"calls/{CALL}", "."), (f"calls/{CALL}", ".."), (".", "link")]
)
def test_calls_come_without_their_neighbours(run, tmp_path, cwd, given):
    shutil.copytree(FOLDER / "measure" / CALL, f"calls/{CALL}")
    Path("link").symlink_to("calls")
    for folder in ".", "calls", f"calls/{CALL}":
        write(f"{folder}/key.pem", CANARY)
    os.chdir(cwd)
    assert run("qoe", given, "-o", os.path.relpath(tmp_path / "call.json")).code == 0
    os.chdir(tmp_path)
    assert run("init", "proof", "--from", "call.json").code == 0
    (call,) = load("call.json")["runs"]
    copied = [file for file in bundle_files() if file.parent.name == CALL]
    assert [file.name for file in copied] == sorted(Path(name).name for name in call["files"])
    assert (len(bundle_files()) - len(copied), leaks(CANARY, tmp_path)) == (2, [])
    assert mtp.build_report("proof/manifest.json")["verified"]


def test_a_call_that_has_changed_is_refused(run):
    shutil.copytree(FOLDER / "measure" / CALL, CALL)
    run("qoe", CALL, "-o", "call.json")
    with open(f"{CALL}/qoe.csv", "a") as table:
        table.write("\n")
    with pytest.raises(mtp.DataError, match="has changed"):
        mtp.init_bundle("proof", results="call.json")


@pytest.mark.parametrize(
    ("cwd", "command"),
    [
        (".", "score refs hyps"),
        ("refs", "score . ../hyps"),
        ("hyps/empty", "score ../../refs .."),
        (".", "score --pairs pairs.csv"),
        (".", "notes notes --transcript refs"),
        ("notes", "notes . --transcript ../refs"),
    ],
)
def test_skipped_and_later_files_stay_out(meetings, run, tmp_path, cwd, command):
    write("pairs.csv", "meeting,system,reference,hypothesis\nmonday,ours,refs,hyps\n")
    write("secret.bin", f"\0{CANARY}")
    Path("hyps/linked.bin").symlink_to("../secret.bin")
    Path("hyps/empty").mkdir()
    os.chdir(cwd)
    assert run(*shlex.split(command), "-o", tmp_path / "result.json").code == 0
    os.chdir(tmp_path)
    for folder in "refs", "hyps", "notes":
        write(f"{folder}/later.txt", CANARY)
    assert run("init", "proof", "--from", "result.json").code == 0
    assert leaks(CANARY, tmp_path) == []


def test_a_linked_transcript_is_copied_as_a_file(meetings, run):
    Path("hyps/monday.stm").rename("elsewhere.stm").chmod(0o600)
    Path("hyps/monday.stm").symlink_to("../elsewhere.stm")
    run("score", "refs", "hyps", "-o", "score.json")
    mtp.init_bundle("proof", results="score.json")
    copy = Path("proof/speech/transcripts/hyps/hyps/monday.stm")
    assert (copy.is_symlink(), mode(copy)) == (False, 0o600)


def test_copies_are_as_private_as_their_sources(meetings, run):
    write("names.txt", "friday\n")
    for name, permissions in {"refs": 0o700, "hyps/monday.stm": 0o640, "names.txt": 0o600}.items():
        os.chmod(name, permissions)
    run("score", "refs", "hyps", "--keywords", "names.txt", "-o", "score.json")
    os.chdir(mtp.init_bundle("proof", results="score.json").parent / "speech")
    copies = "reference/refs", "transcripts/hyps/hyps/monday.stm", "keywords.txt"
    assert list(map(mode, copies)) == [0o700, 0o640, 0o600]


@pytest.mark.parametrize("command", ["qa", "measure latency"])
def test_a_folder_never_stands_in_for_a_file(example, run, command):
    source = "logs/capture.jsonl" if command.startswith("qa") else "measurements/events.csv"
    name = shutil.copy(f"bundle/{source}", ".")
    write("result.json", run(*command.split(), name, "--format", "json").out)
    os.remove(name)
    write(f"{name}/key.pem", CANARY)
    with pytest.raises(mtp.DataError, match="is missing"):
        mtp.init_bundle("proof", results="result.json")


def test_another_log_of_the_same_name_is_refused(example, run):
    shutil.copy("bundle/logs/capture.jsonl", "log.jsonl")
    write("qa.json", run("qa", "log.jsonl", "--format", "json").out)
    shutil.copy("bundle/logs/speakers.jsonl", "log.jsonl")
    with pytest.raises(mtp.DataError, match="other verdicts"):
        mtp.init_bundle("proof", results="qa.json")


def test_a_run_gives_only_the_audio_that_it_played_and_no_path_or_stderr(finished_run, tmp_path):
    write("suite/later.wav", CANARY)
    later = load("suite/suite.json")["items"][0] | {"id": "later", "audio": "later.wav"}
    change("suite/suite.json", {"/items/-": later})
    # A run of 0.2 holds the last line that a failing system printed.
    places = "/systems/1/attempts/a/failure", "/systems/1/failures/0/reason", "/findings/0/message"
    change("run/result.json", dict.fromkeys(places, CANARY))
    os.chmod("suite/a.wav", 0o600)
    report = mtp.build_report(mtp.init_bundle("proof", results=tmp_path / "run"))
    assert (report["verified"], leaks(CANARY, tmp_path), mode("proof/audio/a.wav")) == (True, [], 0o600)


def test_audio_that_the_run_did_not_hear_is_refused(finished_run):
    write("suite/a.wav", CANARY)
    with pytest.raises(mtp.DataError, match="no longer has the audio"):
        mtp.init_bundle("proof", results="run")
    assert not Path("proof").exists()
