"""What pages and tables say of several systems, conditions and results."""

import csv
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import typer

import mtp_core as mtp
from mtp_cli.app import app
from mtp_cli.command_tree import TASKS
from mtp_core.results.metrics import METRICS
from mtp_fixtures import FOLDER
from tests.gates.meetings import write_meeting, write_notes
from tests.support import load, save

WORDS = "one two three four five six seven eight nine ten".split()


def text_of(html):
    return " ".join(re.sub("<[^>]+>", " ", html.partition("<main>")[2]).split())


def scored(*systems, **options):
    return mtp.compare([mtp.score("refs", name, metrics=["wer"]) for name in systems], **options)


def in_conditions(wrong, *, untimed=()):
    """`wrong` has, for each system, its errors in clean audio, and at two levels of noise."""
    Path("ref.stm").write_text(f"m 1 Ann 0 5 {' '.join(WORDS)}\n")
    rows = ["meeting,system,reference,hypothesis,condition"]
    for system, counts in wrong.items():
        for condition, count in zip(("clean", "noise:10", "noise:0"), counts, strict=True):
            words = " ".join(["oops"] * count + WORDS[count:])
            file = Path(f"{system}{len(rows)}.{'txt' if system in untimed else 'stm'}")
            file.write_text(words if system in untimed else f"m 1 Ann 0 5 {words}\n")
            rows.append(f"{condition},{system},ref.stm,{file},{condition}")
    Path("pairs.csv").write_text("\n".join(rows))
    return mtp.compare(mtp.score_pairs("pairs.csv", normalize="basic"))


def test_a_history_marks_only_the_system_and_the_run_that_got_worse(run):
    for version, wrong in enumerate([1, 4, 2], 1):
        write_meeting("a", steady=1, shaky=wrong)
        save(Path(f"v{version}.json"), scored("steady", "shaky", at_most={"wer": 0.3}))
    results = "v1.json", "v2.json", "v3.json"
    rows = csv.DictReader(run("history", *results, "--format", "csv", "-o", "page.html").out.splitlines())
    marked = [(row["result"], row["system"]) for row in rows if (row["passed"], row["is_worse"]) != ("True", "False")]
    assert marked == [("v2", "shaky")]
    page = Path("page.html").read_text()
    steady, shaky = text_of(page).split(" shaky ")
    assert ("Failed" in steady, "2. v2 Passed 10.0 %" in steady) == (False, True)
    assert "2. v2 Failed 40.0 % worse 3. v3 Passed 20.0 %" in shaky
    assert (page.count('class="worse point"'), "40 % 20 % 0" in shaky) == (1, True)
    assert re.search(r"v2 +FAILED +40.00 %, worse", run("history", *results).out)


def test_a_history_that_was_stored_without_the_marks_is_drawn(run):
    write_meeting("a", ours=1)
    history = mtp.result_history([scored("ours", at_most={"wer": 0})])
    del history["results"][0]["systems"], history["series"][0]["points"][0]["is_worse"]
    assert "1. 1 Failed 10.0 %" in text_of(mtp.render_html(history))


def test_no_condition_is_the_worst_when_all_tie(run):
    text = text_of(mtp.render_html(in_conditions({"even": (1, 1, 1), "twice": (0, 3, 3), "once": (1, 2, 5)})))
    assert ("even has 10.0 % in every condition." in text, "even is worst" in text) == (True, False)
    assert re.search("twice is worst in noise:1?0 and noise:1?0, at 30.0 %, against 0.0 % on clean audio", text)
    assert "once is worst in noise:0, at 50.0 %" in text
    assert "even has 10.00 % in every condition." in run("score", "--pairs", "pairs.csv", "--normalize", "basic").out


def test_a_system_keeps_its_colour_in_a_chart_that_lacks_another(run):
    page = mtp.render_html(in_conditions({"plain": (1, 2, 3), "timed": (0, 1, 2)}, untimed=["plain"]))
    legends = re.findall(r'<i class="(voice\d)"></i><bdi>(\w+)', page)
    assert legends == [("voice0", "plain"), ("voice1", "timed"), ("voice1", "timed")]


@pytest.mark.parametrize(
    ("wrong", "sentences"),
    [
        ((1, 3, 5), "a has the best word error rate of the 3 systems: 10.0 %, against 30.0 % for b. That lead is sig"),
        ((3, 5, 1), "c has the best word error rate of the 3 systems: 10.0 %, against 30.0 % for a. That lead is sig"),
        ((5, 3, 1), "against 30.0 % for b. These two were not tested against each other; --against c does that."),
        ((5, 1, 1), "b and c share the best word error rate, 10.0 %."),
    ],
)
def test_the_best_of_three_is_named(run, wrong, sentences):
    for meeting in range(8):
        write_meeting(f"m{meeting}", **dict(zip("abc", wrong, strict=True)))
    assert sentences in text_of(mtp.render_html(scored(*"abc"), recordings=0))
    assert " the best word error rate" in run("score", "refs", *"abc", "--metric", "wer").out


def test_an_estimate_is_never_named_the_best(run):
    write_meeting("m", a=1, b=2, c=3)
    result = scored(*"abc")
    result["systems"][0]["metrics"]["wer"]["is_estimate"] = True
    assert "No system is named the best" in text_of(mtp.render_html(result, recordings=0))


def test_the_notes_of_four_systems_fit_a_terminal(run):
    systems = [f"note-taker-with-a-long-name-{letter}" for letter in "abcd"]
    for number in range(6):
        write_notes(f"m{number}", **{name: (number + index) % 2 == 0 for index, name in enumerate(systems)})
    out = run("notes", *systems, "--transcript", "talks").out
    assert max(map(len, re.findall("─+", out))) <= 140
    assert re.search(rf"hallucination_rate +lower +{systems[3]} +0\.\d+ \(", out)
    assert re.search(r"hallucination_rate( +[-+]0\.\d+ \(.*?\), p = [\d.]+){3}", out)


def test_a_new_metric_is_drawn_and_a_stored_sentence_is_not(run, monkeypatch):
    monkeypatch.setitem(METRICS, "echo_ms", replace(METRICS["ttfa_ms"], id="echo_ms", label="Echo delay"))
    shutil.copy(FOLDER / "measure/events.csv", ".")
    run("measure", "latency", "events.csv", "--max", "ttfa_ms=1", "-o", "result.json")
    result = load("result.json")
    result["measurements"].append(result["measurements"][0] | {"metric": "echo_ms", "value": 42})
    result["gates"][0]["message"] = "all is well"
    text = text_of(mtp.render_html(result))
    assert ("Echo delay lower is better 42 ms" in text, "the gate allows at most 1" in text) == (True, True)
    assert "all is well" not in text
    write_meeting("a", ours=1)
    overview = mtp.render_html(result, scored("ours"), rename={"product": "ours"}).partition("<article>")[0]
    assert (text_of(overview).count("ours"), "42 ms" in text_of(overview)) == (1, True)


def test_the_help_lists_whole_summaries_by_task(run):
    out = " ".join(run("--help").out.split())
    commands = typer.main.get_command(app).commands
    for task, names in TASKS.items():
        summaries = [f"{name} {commands[name].help.splitlines()[0]}" for name in names]
        assert f"{task}: {' '.join(summaries)}" in out
    assert "..." not in run("adversarial", "--help").out.partition("Commands:")[2]
