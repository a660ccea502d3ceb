import csv
import json
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.transcripts.samples import ANN, BO, TEXT_FILES, spans

ZOOM = TEXT_FILES["zoom"][1]
TWO = "b 1 x 0 1 one\n../a 1 y 0 1 two\n"


def test_prints_a_valid_artifact_from_a_file_or_standard_input(run):
    Path("call.vtt").write_text(ZOOM)
    for outcome in run("import", "call.vtt"), run("import", "-", stdin=ZOOM.encode()):
        assert (outcome.code, outcome.err) == (0, "")
        assert mtp.validate(json.loads(outcome.out)).valid


@pytest.mark.parametrize("name", ["a.json", "a.seglst.json", "a.vtt", "a.srt", "a.csv", "a.parquet"])
def test_the_suffix_of_the_output_picks_the_format(run, name):
    assert run("import", "-", "-o", name, stdin=ZOOM.encode()).code == 0
    assert spans(mtp.read_transcript(name)) == [ANN, BO]


def test_damage_exits_1_with_file_and_line_and_writes_nothing(run):
    Path("call.vtt").write_text(ZOOM + "\n3\n00:00:0")
    code, out, err = run("import", "call.vtt", "-o", "out.json")
    assert (code, out, err.split()[0]) == (1, "", "call.vtt:12:")
    assert not Path("out.json").exists()
    code, _, err = run("import", "call.vtt", "--lenient")
    assert (code, err.startswith("call.vtt:12: warning: skipped")) == (0, True)


def test_several_recordings_give_an_artifact_each(run):
    Path("two.stm").write_text(TWO)
    lines = run("import", "two.stm").out
    assert [json.loads(line)["meeting"]["id"] for line in lines.splitlines()] == ["../a", "b"]
    assert mtp.read_transcript(lines.encode()).recordings == ("../a", "b")
    assert run("import", "two.stm", "-o", "out").code == 0
    assert sorted(file.name for file in Path("out").iterdir()) == ["_..%2Fa.json", "b.json"]
    assert run("import", "two.stm", "--to", "vtt").code == 2
    assert "one" in run("import", "two.stm", "--to", "vtt", "--recording", "b").out


@pytest.mark.parametrize(
    "arguments",
    [["nothing.vtt"], ["call.vtt", "--from", "vttt"], ["call.vtt", "--to", "pdf"], ["call.vtt", "-o", "call.vtt"]],
)
def test_misuse_exits_2_and_leaves_the_input(run, arguments):
    Path("call.vtt").write_text(ZOOM)
    assert run("import", *arguments).code == 2
    assert Path("call.vtt").read_text() == ZOOM


def test_missing_times_are_not_made_up_and_losses_are_named(run):
    assert run("import", "-", "--from", "text", "--to", "srt", stdin=b"hello").code == 1
    assert "cannot mark the estimated" in run("import", "-", "--to", "srt", stdin=b"A  0:01\nhi\n").err


def test_speech_does_not_become_a_formula(run):
    out = run("import", "-", "--to", "csv", stdin=b'[{"text": "=1+1", "speaker": "@a"}]').out
    (row,) = csv.DictReader(out.splitlines())
    assert (row["speaker"], row["text"]) == ("'@a", "'=1+1")
