"""An output replaces only a file of its own kind."""

import shlex
import shutil
from pathlib import Path

import pytest

from mtp_fixtures import FOLDER

SCORE = "score ref.stm otter.txt"
NOTES = "notes notes.md --transcript ref.stm"
COMMANDS = [
    *(f"{command} -o out.{suffix}" for command in (SCORE, NOTES) for suffix in ("json", "csv", "md", "txt", "xml")),
    *(f"{SCORE} --alignment out.{suffix}" for suffix in ("csv", "parquet")),
    f"{SCORE} --format github -o out.log",
    *(f"history a.json a.json -o out.{suffix}" for suffix in ("json", "csv", "md", "html")),
    "compare a.json a.json -o out.md",
    "compare a.json a.json --format json -o out.json",
    "html a.json -o out.html",
    "qa logs/capture.jsonl logs/speakers.jsonl --rows out.json",
    "qoe measure/acmeConstantBandwidth_1_16_1 -o out.json",
    *(f"import otter.txt -o out.{suffix}" for suffix in ("json", "vtt", "csv", "parquet")),
]
THEIRS = ["golden_notes.md", "measure/trials.csv", "mock_manifest.json", "page.html"]


@pytest.fixture(autouse=True)
def _inputs(run, tmp_path):
    shutil.copytree(FOLDER, tmp_path, dirs_exist_ok=True)
    shutil.copytree(FOLDER / "meeting", tmp_path, dirs_exist_ok=True)
    Path("page.html").write_text('<!doctype html>\n<html lang="en"><p>Our home page</p></html>')
    run(*SCORE.split(), "-o", "a.json")


@pytest.mark.parametrize("command", COMMANDS)
def test_it_replaces_its_own_output_and_no_other_file(run, command):
    output = Path(command.split()[-1])
    output.touch()
    assert [run(*command.split()).code for _ in range(2)] == [0, 0]
    for theirs in THEIRS:
        shutil.copyfile(theirs, output)
        outcome = run(*command.split())
        assert (outcome.code, output.read_bytes()) == (2, Path(theirs).read_bytes()), theirs
        assert f"{output} exists, and is not" in outcome.err


@pytest.mark.parametrize("command", [f"{SCORE} -o zoom.vtt", f"{NOTES} -o a.json", f"{SCORE} --format csv -o a.json"])
def test_a_transcript_and_a_baseline_are_kept(run, command):
    target = Path(command.split()[-1])
    before = target.read_bytes()
    assert (run(*command.split()).code, target.read_bytes()) == (2, before)


@pytest.mark.parametrize("suffix", ["json", "csv", "md", "xml"])
@pytest.mark.parametrize(
    "command",
    [
        "notes --transcript ref.stm --system 'it=sh product.sh {transcript}'",
        "adversarial run --class duplicate_display_names --system 'sh product.sh {input} {output}'",
        "adversarial fuzz alignment --examples 1 --budget 0.01 --system 'sh product.sh {input}'",
    ],
)
def test_a_file_of_another_kind_is_refused_before_the_product_runs(run, command, suffix):
    Path("product.sh").write_text("touch ran; cat notes.md")
    output = Path(shutil.copyfile("golden_notes.md", f"out.{suffix}"))
    arguments = *shlex.split(command), "-o", output
    assert (run(*arguments).code, Path("ran").exists()) == (2, False)
    output.unlink()
    assert max(run(*arguments).code for _ in range(2)) < 2


def test_a_corrected_reference_outlives_a_second_import(run):
    Path("said.stm").write_text("monday 1 Ann 0 2 we sip on friday\n")
    reference = Path("refs/monday.csv")
    run("import", "said.stm", "-o", reference)
    corrected = reference.read_text().replace("sip", "ship")
    reference.write_text(corrected)
    for _ in range(2):
        assert run("import", "said.stm", "-o", reference).code == 0
        assert Path("refs/monday.csv~").read_text() == corrected
    assert run("score", "refs", "said.stm", "--max", "wer=0").code == 0
