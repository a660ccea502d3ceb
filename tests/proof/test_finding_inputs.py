"""A result that is saved in another folder than its inputs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.results import recipes
from mtp_fixtures import FOLDER
from tests.support import load, save

COMMANDS = {
    "score": "score ref.stm zoom.vtt",
    "pairs": "score --pairs pairs.csv",
    "notes": "notes notes.md --transcript ref.stm --reference golden_notes.md",
    "both": "notes notes.md golden_notes.md --transcript ref.stm",
}
MEETING = Path("work/a/b/c/meeting")


@pytest.fixture(autouse=True)
def _in_a_meeting(run, tmp_path):
    """The meeting is too deep for a search to find it."""
    shutil.copytree(FOLDER / "meeting", MEETING)
    (MEETING / "pairs.csv").write_text("meeting,system,reference,hypothesis\nlaunch,z,../meeting/ref.stm,zoom.vtt\n")
    os.chdir(MEETING)


def changed(result, **options):
    return [Path(row["name"]).name for row in mtp.verify(result, **options)["changes"] if row["what"] != "value"]


@pytest.mark.parametrize("name", COMMANDS)
def test_it_finds_them_from_anywhere_and_after_both_have_moved(run, tmp_path, name):
    run(*COMMANDS[name].split(), "-o", "../../../../out/s.json")
    os.chdir(tmp_path)
    assert mtp.verify("work/out/s.json")["passed"]
    Path("work").rename("moved")
    assert mtp.verify("moved/out/s.json")["passed"]
    assert mtp.verify(load("moved/out/s.json"), bundle="moved")["passed"]
    reference = Path("moved/a/b/c/meeting/ref.stm")
    reference.write_text(reference.read_text().replace("payment", "lunch"))
    assert changed("moved/out/s.json") == ["ref.stm"]


def test_its_page_has_the_words(run, tmp_path):
    run(*COMMANDS["score"].split(), "-o", tmp_path / "s.json")
    os.chdir(tmp_path)
    assert 'class="diff"' in Path(run("html", "s.json").out.strip()).read_text(encoding="utf-8")


def test_files_of_the_same_names_beside_the_result_are_not_mistaken_for_them(run, tmp_path):
    run(*COMMANDS["score"].split(), "-o", "../s.json")
    for name in "ref.stm", "zoom.vtt":
        Path("..", name).write_text("another meeting")
    assert mtp.verify("../s.json")["passed"]


def test_a_copy_of_both_is_checked_and_not_the_original(run, tmp_path):
    run("score", Path("ref.stm").absolute(), Path("zoom.vtt").absolute(), "-o", tmp_path / "work/out/s.json")
    os.chdir(tmp_path)
    shutil.copytree("work", "copy")
    with Path("copy/a/b/c/meeting/zoom.vtt").open("a") as file:
        file.write("\n")
    assert (changed("work/out/s.json"), changed("copy/out/s.json")) == ([], ["zoom.vtt"])


@pytest.mark.skipif(os.name != "posix", reason="only Linux and macOS tell where stdout goes")
def test_a_redirected_result_knows_where_it_is(tmp_path):
    with (tmp_path / "s.json").open("wb") as file:
        subprocess.run([sys.executable, "-m", "mtp_cli", *COMMANDS["score"].split(), "--format", "json"], stdout=file)
    os.chdir(tmp_path)
    assert mtp.verify("s.json")["passed"]


@pytest.mark.parametrize("place", ["../s.json", "../../s.json", "../results/s.json"])
def test_a_result_that_does_not_know_finds_them_nearby_by_their_digests(tmp_path, place):
    shutil.copytree(".", "../another")
    Path("../another/zoom.vtt").write_text("WEBVTT\n")
    Path("../results").mkdir()
    file = save(Path(place).resolve(), mtp.compare(mtp.score("ref.stm", "zoom.vtt")))
    os.chdir(tmp_path)
    assert mtp.verify(file)["passed"]
    shutil.rmtree(MEETING)
    assert changed(file) == ["ref.stm", "zoom.vtt"]


def test_a_result_beside_its_inputs_needs_no_other_paths(run):
    run(*COMMANDS["score"].split(), "-o", "s.json")
    assert "from_result" not in load("s.json")["systems"][0]["recipe"]


def test_a_crowded_parent_does_not_hide_the_folders_below_the_result(tmp_path, monkeypatch):
    file = save(Path("../../s.json").resolve(), mtp.compare(mtp.score("ref.stm", "zoom.vtt")))
    monkeypatch.setattr(recipes, "_MOST_FOLDERS_SEARCHED", 5)
    for number in range(10):
        (file.parent.parent / str(number)).mkdir()
    os.chdir(tmp_path)
    assert mtp.verify(file)["passed"]


@pytest.mark.parametrize(
    "command",
    [
        "measure latency measurements/events.csv",
        "measure av --truth measurements/faces_truth.csv --predictions measurements/faces_predicted.csv",
        "qa logs/capture.jsonl logs/speakers.jsonl",
        "qoe calls",
    ],
)
def test_a_proof_finds_the_inputs_of_every_kind_of_result(run, tmp_path, pristine_example, command):
    shutil.copytree(pristine_example / "bundle", ".", dirs_exist_ok=True)
    shutil.copytree(FOLDER / "measure/acmeConstantBandwidth_1_16_1", "calls/acmeConstantBandwidth_1_16_1")
    assert run(*command.split(), "-o", tmp_path / "work/result.json").code == 0
    os.chdir(tmp_path)
    Path("work").rename("moved")
    outcome = run("init", "proof", "--from", "moved/result.json")
    assert outcome.code == 0, outcome.err
    assert mtp.build_report("proof/manifest.json")["verified"]
