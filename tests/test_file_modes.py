"""A file that quotes a meeting is as private as the files that it was made from."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from mtp_fixtures import FOLDER
from tests.audio.sounds import write_voice

NOTES = "notes notes.md --transcript ref.stm"
# The private input, a command whose output is saved as `piped.json`, and one that writes below `out`.
CASES = [
    ("zoom.vtt", "", "import zoom.vtt -o out/it.json"),
    ("zoom.vtt", "", "score ref.stm zoom.vtt --explain -o out/it.json"),
    ("zoom.vtt", "", "score --pairs pairs.csv --explain -o out/it.md"),
    ("zoom.vtt", "", "score ref.stm zoom.vtt --alignment out/it.csv"),
    ("ref.stm", "", f"{NOTES} -o out/it.json"),
    ("notes.md", "", f"{NOTES} --quote -o out/it.xml"),
    ("ref.stm", "", f"{NOTES} --manifest-rows out"),
    ("zoom.vtt", "score ref.stm zoom.vtt", "html piped.json -o out/it.html"),
    ("piped.json", NOTES, "html piped.json -o out/it.html"),
    ("piped.json", NOTES, "compare piped.json piped.json --quote -o out/it.md"),
    ("ref.stm", NOTES, "review piped.json --no-page -o out/it.json"),
    ("zoom.vtt", "", "review zoom.vtt --no-page -o out/it.json"),
    ("zoom.wav", "", "review zoom.vtt --audio zoom.wav --no-page -o out/it.json"),
]


@pytest.fixture(autouse=True)
def _inputs(run):
    earlier = os.umask(0o022)
    for file in (FOLDER / "meeting").iterdir():
        shutil.copyfile(file, file.name)
    Path("pairs.csv").write_text("meeting,system,reference,hypothesis\nlaunch,zoom,ref.stm,zoom.vtt\n")
    write_voice(Path("zoom.wav"), 30)
    yield
    os.umask(earlier)


def modes_of_output():
    files = [file for file in Path("out").rglob("*.*") if file.name != "generated_artifact_scores.json"]
    return {stat.S_IMODE(file.stat().st_mode) for file in files}


@pytest.mark.parametrize(("private", "first", "command"), CASES)
def test_an_output_is_as_private_as_its_most_private_input(run, private, first, command):
    if first:
        Path("piped.json").write_text(run(*first.split(), "--format", "json").out)
    for mode in 0o644, 0o600:
        Path(private).chmod(mode)
        shutil.rmtree("out", ignore_errors=True)
        assert (run(*command.split()).code, modes_of_output()) == (0, {mode})


def test_the_proof_of_a_judges_rows_is_as_private_as_the_transcript(run, provider):
    Path("ref.stm").chmod(0o600)
    run(*"judge notes.md --transcript ref.stm --engine openai --model m -o judged --manifest-rows out".split())
    assert modes_of_output() == {0o600}
