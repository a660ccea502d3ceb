"""Every command that measures takes the same gates and gives the same outputs."""

import csv
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer

import mtp_core as mtp
from mtp_cli.app import app
from mtp_fixtures import FOLDER
from tests.support import load

AV = "measure av --truth faces_truth.csv --predictions faces_predicted.csv"
# Each command, a limit that it meets, and one that it does not.
COMMANDS = {
    "score ref.stm zoom.vtt": ("--max wer=90%", "--max wer=0"),
    "notes notes.md --transcript ref.stm": ("--max hallucination_rate=1", "--max hallucination_rate=0"),
    "qoe getstats.jsonl": ("--max jitter_ms=900", "--max jitter_ms=0"),
    AV: ("--min active_speaker_f1=1%", "--min active_speaker_f1=100%"),
    "measure latency events.csv": ("--max p95_ttfa_ms=90000", "--max p95_ttfa_ms=1"),
    "measure voice trials.csv": ("--max equal_error_rate=90%", "--max equal_error_rate=0"),
    "qa capture.jsonl speakers.jsonl": ("--min qa_pass_rate=100%", None),
}
EVERY_COMMAND = pytest.mark.parametrize("command", COMMANDS)


@pytest.fixture(autouse=True)
def _samples(run):
    for samples in "meeting", "calls", "logs", "measure":
        shutil.copytree(FOLDER / samples, ".", dirs_exist_ok=True)


def test_all_twelve_commands_offer_the_same_flags():
    root = typer.main.get_command(app)
    names = (
        "score,run,notes,judge,qoe,measure av,measure latency,measure voice,qa,dataset score,adversarial check,report"
    )
    offers = set()
    for name in names.split(","):
        command = root
        for word in name.split():
            command = command.commands[word]
        options = {flag: option for option in command.params for flag in option.opts}
        assert "-o" in options, name
        offers.add(tuple(options[flag].help for flag in ("--max", "--min", "--baseline", "--tolerance", "--format")))
    assert len(offers) == 1


@EVERY_COMMAND
def test_a_limit_sets_the_exit_code_and_is_noted(run, command):
    met, missed = COMMANDS[command]
    assert run(*command.split(), *met.split()).code == 0
    if missed:
        code, _, err = run(*command.split(), *missed.split())
        assert (code, "gate failed: " in err, "the gate allows" in err) == (1, True, True)


@EVERY_COMMAND
def test_a_saved_result_is_a_baseline_and_has_no_absolute_path(run, command, tmp_path):
    Path("earlier").mkdir()
    absolute = [tmp_path / word if Path(word).is_file() else word for word in command.split()]
    assert run(*absolute, "-o", "earlier/result.json").code == 0
    assert str(tmp_path) not in Path("earlier/result.json").read_text()
    assert run(*command.split(), "--baseline", "earlier", "--tolerance", "1%", "-o", "new.json").code == 0
    assert "baseline" in {gate["kind"] for gate in load("new.json")["gates"]}
    assert run(*command.split(), "--baseline", "earlier", "-o", "earlier/result.json").code == 2
    for arguments in ("compare", "earlier", "new.json"), ("history", "earlier", "new.json"), ("html", "new.json"):
        assert run(*arguments).code == 0


@EVERY_COMMAND
def test_an_unusable_baseline_means_that_it_could_not_run(run, command):
    Path("cut.json").write_text('{"kind": ')
    Path("other.json").write_text("{}")
    for baseline in "cut.json", "other.json", "absent.json", mtp.init_bundle("bundle"):
        assert run(*command.split(), "--baseline", baseline).code == 2
    assert run(*command.split(), "--tolerance", "0").code == 2


@EVERY_COMMAND
def test_csv_has_the_measurements(run, command):
    rows = csv.DictReader(run(*command.split(), "--format", "csv", "-o", "result.csv").out.splitlines())
    run(*command.split(), "-o", "result.json")
    saved = [(row["system"], row["metric"], row["value"]) for row in load("result.json")["measurements"]]
    assert [(row["system"], row["metric"], float(row["value"]) if row["value"] else None) for row in rows] == saved
    assert Path("result.csv").read_text().startswith("system,metric,scope,value,")


@pytest.mark.parametrize("command", ["qoe getstats.jsonl", "measure latency events.csv"])
@pytest.mark.parametrize("suffix", ["md", "txt", "xml", "csv"])
def test_each_format_replaces_itself_and_nothing_else(run, command, suffix):
    assert [run(*command.split(), "-o", f"out.{suffix}").code for _ in range(2)] == [0, 0]
    Path(f"out.{suffix}").write_text("| Metric | Value |\n")
    assert run(*command.split(), "-o", f"out.{suffix}").code == 2


def test_the_details_are_one_flag_away(run):
    Path("old.csv").write_text("system,scope,key,metric,rate\n")
    assert run("score", "ref.stm", "zoom.vtt", "-o", "old.csv").code == 0
    out = run("score", "ref.stm", "zoom.vtt", "otter.txt", "--per-recording", "--format", "csv").out
    rows = list(csv.DictReader(out.splitlines()))
    assert ({row["scope"] for row in rows}, any(row["difference"] for row in rows)) == ({"pooled", "recording"}, True)
    notes = "notes", "notes.md", "--transcript", "ref.stm", "--per-claim"
    claims = [item["text"] for item in mtp.score_notes("notes.md", "ref.stm")["items"]]
    assert [row["text"] for row in csv.DictReader(run(*notes, "--format", "csv").out.splitlines())] == claims
    assert "  supported" not in run(*notes[:-1]).out
    assert "\nsupported" in run(*notes).out


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("score ref.stm damaged.stm", 1),
        ("score ref.stm absent.stm", 2),
        ("measure latency damaged.stm", 1),
        ("report damaged.stm -o out", 1),
    ],
)
def test_a_command_with_no_result_gives_ci_a_failure(run, command, code):
    Path("damaged.stm").write_text("m 1 Ann 0 2 one\nm 1 Ann confidential 4 two\n")
    outcome = run(*command.split(), "--format", "junit")
    assert (outcome.code, len(ElementTree.fromstring(outcome.out).findall(".//failure")) > 0) == (code, True)
    assert run(*command.split(), "--format", "github").out.startswith("::error ")


def test_a_damaged_input_leaves_no_earlier_success_in_a_junit_file(run):
    run("score", "ref.stm", "zoom.vtt", "-o", "junit.xml")
    Path("damaged.stm").write_text("m 1 Ann 0 2 one\nm 1 Ann confidential 4 two\n")
    assert run("score", "ref.stm", "damaged.stm", "-o", "junit.xml").code == 1
    failure = Path("junit.xml").read_text()
    assert ("damaged.stm:2" in failure, "confidential" in failure) == (True, False)
