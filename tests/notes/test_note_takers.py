"""Running note-takers, and the two layouts of folders."""

import json
import shlex
import stat
import sys
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.judging.cases import list_test_set

SAID = {
    "kiln": "Odile: The kiln needs a new door.\nBram: I will order the hinges.\n",
    "choir": "Ilse: The choir needs a bigger hall.\nTariq: I will book the chapel.\n",
}
TAKER = """
import os, sys
said = open(sys.argv[1]).read()
if "choir" in said and "--fail" in sys.argv:
    sys.exit("no credit left for " + os.environ.get("ACME_API_KEY", "you"))
print("## Summary\\n- " + said.splitlines()[0].partition(": ")[2])
print("\\nMeeting ID: " + os.environ.get("ACME_API_KEY", "12345678"))
"""
COMMAND = f"acme={shlex.quote(sys.executable)} -S taker.py {{transcript}}"


def first_claim(transcript):
    return transcript.read_text().splitlines()[0].partition(": ")[2]


@pytest.fixture(autouse=True)
def meetings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("taker.py").write_text(TAKER)
    for meeting, said in SAID.items():
        claim = said.splitlines()[0].partition(": ")[2]
        files = {"said": said, "golden": claim, "acme": claim, "other": "The budget is 9 million euros."}
        for name, text in files.items():
            in_set = {"said": "transcript", "golden": "golden_notes"}.get(name, name)
            for path in Path(name, f"{meeting}.txt"), Path("set", meeting, f"{in_set}.txt"):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)


def values(result):
    return {row["metric"]: row["value"] for row in result["measurements"]}


def saved():
    return json.loads(Path("result.json").read_text())


def test_a_run_is_measured_gated_saved_and_proved(run):
    command = ["notes", "--system", COMMAND, "--transcript", "said", "--reference", "golden"]
    done = run(*command, "--max", "failure_rate=0", "--max", "wall_seconds=600", "-o", "result.json")
    assert done.code == 0
    assert "peak_memory_mb" in done.out
    assert "Left out of acme: 4 lines" in done.out
    found = values(saved())
    assert (found["hallucination_rate"], found["omission_rate"], found["failure_rate"]) == (0, 0, 0)
    assert min(found["wall_seconds"], found["cpu_seconds"], found["peak_memory_mb"]) > 0
    assert run(*command, "--max", "peak_memory_mb=0.01").code == 1
    assert run("verify", "result.json").code == 0
    assert run("init", "bundle", "--from", "result.json").code == 0
    assert run("html", "result.json", "-o", "page.html").code == 0
    page = Path("page.html").read_text()
    assert "Failures, time and memory" in page
    assert "Meeting ID: 12345678" in page


def test_a_failure_flatters_nothing_and_shares_no_secret(run, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "key-0123456789")
    done = run("notes", "--system", f"{COMMAND} --fail", "--transcript", "set", "-o", "result.json")
    assert done.code == 1
    assert "no credit left" in done.err
    result = saved()
    assert {name: value for name, value in values(result).items() if value is not None} == {
        "omission_rate": 0.5,
        "failure_rate": 0.5,
    }
    assert result["run"]["attempts"]["choir"]["failure"] == "crash: it exited with 1"
    for shared in Path("result.json"), Path("mtp-notes/1/notes/acme/kiln.txt"):
        assert not any(secret in shared.read_text() for secret in ("key-0123456789", "taker.py", "no credit"))
    assert stat.S_IMODE(Path("mtp-notes/1/logs/acme/choir/stderr.txt").stat().st_mode) == 0o600
    assert run("verify", "result.json").code == 0
    assert "failed on" in run("init", "bundle", "--from", "result.json").err
    del result["run"]["attempts"]["choir"]
    Path("result.json").write_text(json.dumps(result))
    assert "no notes" in "".join(run("verify", "result.json")[1:])


def test_a_command_that_is_too_slow():
    slow = "sh -c 'sleep 60' {transcript}"
    result = mtp.compare_notes({}, "said/kiln.txt", note_takers={"slow": slow}, output="out", timeout_s=0.05)
    assert result["systems"][0]["run"]["attempts"]["kiln"]["failure"].startswith("timeout")
    assert not result["passed"]


def test_a_command_that_writes_files():
    command = "sh -c 'cp acme/kiln.txt $1/notes.md; echo Loading was slow. > $1/out.txt' {transcript} {output}"
    result = mtp.compare_notes(
        {}, "said/kiln.txt", note_takers={"a": command}, output="out", reference="golden/kiln.txt"
    )
    assert [item["text"] for item in result["systems"][0]["items"]] == ["The kiln needs a new door."]


@pytest.mark.parametrize(
    ("answer", "failure"),
    [("", "no output"), ("## Summary", "no output"), (None, "unreadable"), ({"a": 1}, "unreadable")],
)
def test_a_function_that_gives_no_notes(answer, failure):
    result = mtp.compare_notes({}, "said", note_takers={"acme": lambda _: answer}, output="out")["systems"][0]
    assert result["run"]["attempts"]["kiln"]["failure"].startswith(failure)
    assert (result["passed"], result["hallucination_rate"]) == (False, None)


def test_a_function_beside_saved_notes_gets_each_meeting_alone():
    Path("both.stm").write_text("../a 1 Odile 0 2 The kiln is hot.\nb 1 Ilse 0 2 The hall is small.\n")
    (ran,) = mtp.compare_notes({}, "both.stm", note_takers={"acme": first_claim}, output="out")["systems"]
    assert [(item["meeting"], item["text"]) for item in ran["items"]] == [
        ("../a", "The kiln is hot."),
        ("b", "The hall is small."),
    ]
    both = mtp.compare_notes(
        {"other": "other"}, "said", note_takers={"acme": first_claim}, output="out", against="acme"
    )
    assert [("run" in system, system["name"]) for system in both["systems"]] == [(True, "acme"), (False, "other")]
    assert values(both["systems"][0])["cpu_seconds"] is None


@pytest.mark.parametrize(
    "arguments",
    [
        ["--system", "acme=cat taker.py"],
        ["--system", "acme=no-such-program {transcript}"],
        ["--system", COMMAND, "acme"],
        ["--system", COMMAND, "--reference", "acme/kiln.txt"],
        ["--system", COMMAND, "--max", "no_such_metric=1"],
        ["--system", COMMAND, "--timeout", "0"],
        ["acme", "--max", "cpu_seconds=1"],
    ],
)
def test_a_mistake_is_refused_before_anything_runs(run, arguments):
    assert run("notes", *arguments, "--transcript", "said").code == 2
    assert not Path("mtp-notes").exists()


def test_notes_takes_both_layouts(run):
    by_system = mtp.compare_notes({"acme": "acme", "other": "other"}, "said", reference="golden")
    assert run("notes", "set", "-o", "result.json").code == 0
    assert saved()["measurements"] == by_system["measurements"]
    assert run("verify", "result.json").code == 0
    assert run("init", "bundle", "--from", "result.json").code == 0


def test_the_judge_takes_both_layouts():
    def cases(entries):
        return sorted(
            (entry.meeting, entry.system, entry.sources["summary"].read_text(), *sorted(entry.sources))
            for entry in entries
        )

    references = {"transcript": "said", "golden_notes": "golden"}
    assert cases(list_test_set(["acme", "other"], references)) == cases(list_test_set("set", {}))
    Path("acme/kiln.txt").unlink()
    with pytest.raises(mtp.DataError, match="no file for"):
        list_test_set("acme", references)


def test_the_judges_command_takes_a_folder_for_each_system(run):
    options = ["--engine", "local", "--model", "any", "--dry-run", "--format", "json"]
    by_system = run("judge", "acme", "other", "--transcript", "said", "--golden-notes", "golden", *options)
    assert by_system.code == 0
    assert json.loads(by_system.out) == json.loads(run("judge", "set", *options).out)


def test_the_table_says_whose_scores_are_missing(run):
    Path("silent").mkdir()
    for meeting in Path("said").iterdir():
        Path("silent", f"{meeting.stem}.md").write_text("## Summary\n")
    lines = run("notes", "silent", "--system", "echo=cat {transcript}", "--transcript", "said").out.splitlines()
    (missing,) = [line for line in lines if line.startswith("No ") and "hallucination_rate" in line]
    assert " for silent: " in missing
