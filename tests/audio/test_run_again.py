"""A second `mtp run` in one folder: what it resumes, what it replaces, and what it keeps."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.audio.small_runs import (
    DAEMON,
    PRINT_RIGHT,
    SAID,
    files_of_the_last_run,
    is_running,
    keep_one_item,
    only_system,
    program,
    wait_until,
)
from tests.audio.small_runs import suite as suite
from tests.support import load, save


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("pythn system.py {audio}", "the program `pythn` is not there"),
        ("sh sytem.sh {audio}", "the script `sytem.sh` is not there"),
        ("env MODE=fast pythn {audio}", "a program is not there"),
        ("./no-interpreter {audio}", "cannot be started"),
    ],
)
def test_a_program_that_is_not_there_leaves_the_last_run_whole(run, command, message):
    keep_one_item()
    only_system(program(PRINT_RIGHT))
    before = files_of_the_last_run()
    Path("no-interpreter").write_text("#!/no/such\n")
    Path("no-interpreter").chmod(0o755)
    outcome = run("run", "suite", "--system", f"it={command}", "-o", "run")
    assert (outcome.code, message in outcome.err) == (2, True)
    assert files_of_the_last_run() == before
    assert mtp.verify("run")["passed"]


@pytest.mark.parametrize(
    ("rerun", "lost"),
    [("sys.exit(1)", "abc"), ("pass", "abc"), (f"sys.exit(1) if item > 'a' else {PRINT_RIGHT}", "bc"), (None, "bc")],
    ids=["crash", "silence", "quota", "fewer items"],
)
def test_a_transcript_that_a_rerun_does_not_replace_is_kept(run, rerun, lost):
    listing = load("suite/suite.json")
    only_system(program(PRINT_RIGHT))
    if rerun is None:
        keep_one_item()
    for _ in range(2):
        outcome = run("run", "suite", "--system", f"it={program(rerun or PRINT_RIGHT)}", "-o", "run")
        assert "run/last-answered" in outcome.err
        assert (load("run/result.json")["systems"][0]["metrics"]["wer"]["rate"] > 0.6) == bool(rerun)
        kept = {file.stem: file.read_text().strip() for file in Path("run/last-answered/it").iterdir()}
        assert kept == dict.fromkeys(lost, SAID.strip())
    save(Path("suite/suite.json"), listing)
    only_system(program(PRINT_RIGHT))
    assert not Path("run/last-answered").exists()


@pytest.mark.parametrize(("signal_number", "jobs"), [(signal.SIGKILL, 1), (signal.SIGINT, 2)])
def test_a_killed_run_leaves_no_child_and_resumes(signal_number, jobs):
    code = f"""
open('calls', 'a').write(item)
if item == 'c' and not os.path.exists('pid'): exec({DAEMON + "time.sleep(90)"!r})
{PRINT_RIGHT}"""
    system = program(code)
    # A background job inherits a SIGINT that is ignored.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); import mtp_cli.__main__"
    command = [sys.executable, "-c", start, "run", "suite", "--system", f"it={system}", "-o", "run", "-j", str(jobs)]
    Path("temporary").mkdir()
    environment = os.environ | {"TMPDIR": os.path.abspath("temporary")}
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, env=environment) as process:
        wait_until(lambda: os.path.exists("pid") and len(list(Path("run").rglob("attempt.json"))) == 2)
        os.killpg(process.pid, signal_number)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    wait_until(lambda: not is_running(int(Path("pid").read_text())))
    wait_until(lambda: not list(Path("temporary").rglob("*.wav")))
    assert not Path("run/result.json").exists()
    result = mtp.run("suite", {"it": system}, output="run", resume=True)
    assert (sorted(Path("calls").read_text()), result["run"]["reused"], result["passed"]) == (list("abcc"), 2, True)


def test_another_system_or_an_edited_output_is_never_resumed():
    keep_one_item()
    assert only_system(program("print('banana')"))["metrics"]["wer"]["rate"] == 1
    Path("run/outputs/it/a/stdout.txt").write_text(SAID)
    assert only_system(program("print('banana')"), resume=True)["metrics"]["wer"]["rate"] == 1
    assert only_system(program(PRINT_RIGHT), resume=True)["metrics"]["wer"]["rate"] == 0
    assert mtp.run("suite", {"it": program(PRINT_RIGHT)}, output="run", fresh=True)["run"]["reused"] == 0


class Model:
    """A product whose behaviour changes in a way that no digest shows."""

    def __init__(self):
        self.says = SAID

    def __call__(self, audio):
        return self.says


def stop_after(count):
    def progress(done, total):
        if done == count:
            raise KeyboardInterrupt

    return progress


def test_a_changed_model_is_run_again():
    model = Model()
    assert mtp.run("suite", {"it": model}, output="run", at_most={"wer": 0.1})["passed"]
    model.says = "banana"
    result = mtp.run("suite", {"it": model}, output="run", at_most={"wer": 0.1})
    assert (result["passed"], result["systems"][0]["metrics"]["wer"]["rate"], result["run"]["reused"]) == (False, 1, 0)


def test_resuming_keeps_only_the_latest_start_of_each_system():
    changed, steady, waiting = Model(), Model(), Model()
    systems = {"changed": changed, "steady": steady, "waiting": waiting}
    mtp.run("suite", systems, output="run")
    before = files_of_the_last_run()
    changed.says = waiting.says = "banana"
    with pytest.raises(KeyboardInterrupt):
        mtp.run("suite", {"changed": changed, "waiting": waiting}, output="run", progress=stop_after(1))
    assert files_of_the_last_run() == before
    mtp.run("suite", {"other": Model()}, output="run")

    result = mtp.run("suite", systems, output="run", resume=True)
    assert [system["metrics"]["wer"]["rate"] for system in result["systems"]] == [1, 0, 1]
    kept = {row["system"]: row["message"][:11] for row in result["findings"] if row["rule"] == "resumed-run"}
    assert kept == {"changed": "kept 1 of 3", "steady": "kept 3 of 3", "waiting": "kept 0 of 3"}
    assert (mtp.verify("run")["changes"], Path("run/unfinished").exists()) == ([], False)


def test_every_output_of_a_resumed_run_says_how_many_it_kept(run):
    keep_one_item()
    command = "run", "suite", "--system", f"it={program(PRINT_RIGHT)}", "-o", "run"
    run(*command)
    for output_format in "json", "junit", "github":
        assert "kept 1 of 1 transcript" in run(*command, "--resume", "--format", output_format).out, output_format
    assert "kept 1 of 1 transcript" in run("compare", "run", "run").out
    assert "ept 1 of 1 transcript" in Path("run/result.html").read_text()


def test_a_second_run_in_the_folder_is_refused(run):
    keep_one_item()
    second = [sys.executable, "-m", "mtp_cli", "run", "suite", "--system", "it=echo banana", "-o", "run"]
    outcomes = []

    def transcribe(audio):
        outcomes.append(subprocess.run(second, capture_output=True, text=True))
        return SAID

    assert only_system(transcribe)["metrics"]["wer"]["rate"] == 0
    assert (outcomes[0].returncode, "another `mtp` is writing" in outcomes[0].stderr) == (2, True)
