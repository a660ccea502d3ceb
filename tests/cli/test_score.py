import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.views.tables import Table, as_text

FILES = {
    "ref.stm": "m 1 Ann 0 2 one two three\nm 1 Bo 2 4 four five\n",
    "good.stm": "x 1 Ann 0 2 one two three\nx 1 Bo 2 4 four nine\n",
    "late.stm": "x 1 s0 10 12 one two three\nx 1 s1 12 14 four five\n",
    "poor.txt": "one two",
}


@pytest.fixture(autouse=True)
def files(run):
    for name, text in FILES.items():
        Path(name).write_text(text)


def result_of(run, *arguments):
    result = json.loads(run("score", *arguments, "--format", "json").out)
    assert mtp.validate(result).findings == []
    return result


def test_the_table_compares_systems_and_says_what_is_left_out(run):
    code, out, _ = run("score", "ref.stm", "good.stm", "poor.txt")
    assert code == 0
    assert out.splitlines()[2].split() == ["WER", "20.00", "%", "60.00", "%"]
    assert "poor.txt has speech without times" in out


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--max wer=0.2", 0),
        ("--max wer=19%", 1),
        ("--max tcorcwer=0.2 --metric der", 0),
        ("--min speaker_attribution_accuracy=1", 0),
        ("--min wer=0.3", 2),
        ("--max wer=15", 2),
        ("--max wer=nan", 2),
        ("--max wre=0.1", 2),
        ("--collar-total -1", 2),
        ("--offset soon", 2),
        ("-o ref.stm", 2),
    ],
)
def test_gates_and_misuse(run, options, code):
    assert run("score", "ref.stm", "good.stm", *options.split()).code == code


def test_a_metric_that_was_named_and_cannot_be_computed_fails(run):
    assert run("score", "ref.stm", "poor.txt", "--metric", "der").code == 1


def test_a_baseline(run):
    assert run("score", "ref.stm", "ref.stm", "--metric", "wer", "-o", "before.json").code == 0
    against = "--baseline", "before.json"
    assert run("score", "ref.stm", "good.stm", *against).code == 1
    assert run("score", "ref.stm", "good.stm", *against, "--tolerance", "0.2").code == 0
    assert "signature" in run("score", "ref.stm", "ref.stm", *against, "--normalize", "none").err
    assert "another reference" in run("score", "poor.txt", "poor.txt", *against).err
    Path("before.json").write_text(Path("before.json").read_text().replace(f"mtp:{mtp.__version__}", "mtp:0.0.1"))
    assert run("score", "ref.stm", "ref.stm", *against).code == 0


def test_an_offset_shifts_the_system_that_it_names(run):
    systems = result_of(run, "ref.stm", "good.stm", "late.stm", "--offset", "late=-10")["systems"]
    assert [system["metrics"]["der"]["rate"] for system in systems] == [0, 0]
    assert run("score", "ref.stm", "good.stm", "late.stm", "--offset", "-10").code == 2


def test_pairs_with_offsets_speaker_maps_and_tags(run):
    Path("pairs.csv").write_text(
        "Meeting;System;Reference;Hypothesis;Offset;Speaker map;Tags;noise\n"
        'mon;acme;ref.stm;late.stm;-10,0;"s0=Ann; s1=Bo";remote;low\n'
        "tue;acme;ref.stm;good.stm;;;;high\n"
        "mon;other;;good.stm;;;;\n"
    )
    acme, other = result_of(run, "--pairs", "pairs.csv", "--jobs", "2")["systems"]
    assert (acme["metrics"]["der"]["rate"], acme["metrics"]["sa_wer"]["rate"]) == (0, 0.1)
    assert {tag: own["wer"]["rate"] for tag, own in acme["tags"].items()} == {
        "remote": 0,
        "noise=low": 0,
        "noise=high": 0.2,
    }
    assert other["tags"]["noise=high"]["wer"]["rate"] == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("offset\nm,a,ref.stm,gone.stm,", "pairs.csv:2: there is no file"),
        ("offset\nm,a,ref.stm,good.stm,soon", "pairs.csv:2: `soon`"),
        ("ofset\nm,a,ref.stm,good.stm,1", "pairs.csv:1: the column"),
        ("speaker_map\nm,a,ref.stm,good.stm,Ann", "pairs.csv:2: `Ann` is no speaker map"),
        ("\nm,a,ref.stm,good.stm\nm,a,ref.stm,late.stm", "pairs.csv:3: line 2 already"),
        ("\nm,a,ref.stm,good.stm\nm,b,late.stm,good.stm", "pairs.csv:3: `m` has another reference"),
    ],
)
def test_a_fault_in_the_pairs_has_its_line(run, rows, cause):
    Path("pairs.csv").write_text(f"meeting,system,reference,hypothesis,{rows}\n")
    code, _, err = run("score", "--pairs", "pairs.csv")
    assert (code, err[: len(cause)]) == (1, cause)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ref.stm", "at least one hypothesis"),
        ("--pairs pairs.csv ref.stm", "no other file"),
        ("--pairs pairs.csv --offset 3", "the column `offset`"),
    ],
)
def test_misused_inputs_get_their_own_cause(run, arguments, cause):
    code, _, err = run("score", *arguments.split())
    assert (code, cause in err) == (2, True)


def test_one_error_is_singular(run):
    Path("heard.txt").write_text("one two")
    Path("said.txt").write_text("one three")
    assert "1 substitution, 0 deletions, 0 insertions" in run("score", "said.txt", "heard.txt").out


def test_names_stay_text_in_every_output(run):
    Path(name := "=[red]a|<b>\x1b.txt").write_text("one \x1b[2J two")
    assert "\x1b" not in run("score", "ref.stm", name, "--explain", "--normalize", "none").out
    assert r"=\[red\]a\|\<b\>" in run("score", "ref.stm", name, "--format", "markdown").out
    row = next(csv.DictReader(run("score", "ref.stm", name, "--format", "csv").out.splitlines()))
    assert (row["system"][:2], row["metric"], row["total"]) == ("'=", "wer", "5")


def test_a_row_added_to_an_imported_reference_stays_in_its_recording(run):
    assert run("import", "ref.stm", "--id", "monday", "-o", "ref.csv").code == 0
    with open("ref.csv", "a") as file:
        file.write(",Bo,5,6,six,,\n")
    assert result_of(run, "ref.csv", "ref.stm")["systems"][0]["recordings"]["monday"]["wer"]["rate"] == 1 / 6


def test_no_input_is_overwritten(run):
    Path("pairs.csv").write_text("meeting,system,reference,hypothesis\nm,a,ref.stm,good.stm\n")
    assert run("score", "--pairs", "pairs.csv", "-o", "ref.stm").code == 2
    assert run("score", "ref.stm", "ref.stm", "-o", "base.json").code == 0
    assert run("score", "ref.stm", "good.stm", "--baseline", "base.json", "-o", "base.json").code == 2


def test_a_result_with_estimates_serves_as_its_own_baseline(run):
    Path("otter.txt").write_text("Ann  0:00\none two three\n")
    assert run("score", "ref.stm", "otter.txt", "-o", "base.json").code == 0
    assert run("score", "ref.stm", "otter.txt", "--baseline", "base.json").code == 0
    assert run("score", "ref.stm", "otter.txt", "--baseline", "base.json", "--metric", "der").code == 1


def test_a_table_of_scores_imports_nothing_that_it_does_not_use():
    Path("two.stm").write_text("a 1 Ann 0 2 one two\nb 1 Ann 0 2 three\n")
    command = [sys.executable, "-X", "importtime", "-m", "mtp_cli", "score", "two.stm", "two.stm"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "polars" in imported
    assert not imported & {"numpy.ma", "rich.console", "scipy", "jiwer", "mtp_core.validation.validator"}


def test_wide_characters_keep_the_columns_of_a_table():
    table = Table(["Name", "Rate"], [["日本語", "1"], ["é", "22"]])
    assert as_text([table]).splitlines() == ["Name     Rate", "─" * 13, "日本語   1", "é        22"]
