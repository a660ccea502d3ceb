"""The GitHub Action: its definition, and its scripts as a runner starts them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.gates.meetings import write_meeting
from tests.support import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
ACTIONLINT = os.environ.get("MTP_TEST_ACTIONLINT") or shutil.which("actionlint")
EXPRESSION = re.compile(r"\$\{\{ (.*?) \}\}")


@pytest.fixture
def step(run, tmp_path):
    """Runs a step with the inputs, and gives the process and the step's outputs."""

    def step(step_id, folder=".", **inputs):
        context = {f"inputs.{name}": inputs.get(name, spec.get("default")) for name, spec in ACTION["inputs"].items()}
        context |= dict.fromkeys(["steps.python.outputs.python-path", "steps.install.outputs.python"], sys.executable)

        def expanded(text):
            return EXPRESSION.sub(lambda match: context[match[1]], text)

        Path("outputs.txt").write_text("")
        environment = os.environ | {name: expanded(value) for name, value in STEPS[step_id]["env"].items()}
        environment |= {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(tmp_path)}
        environment |= {"GITHUB_WORKSPACE": str(tmp_path)}
        environment |= {"GITHUB_OUTPUT": str(tmp_path / "outputs.txt"), "GITHUB_STEP_SUMMARY": "summary.md"}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", expanded(STEPS[step_id]["run"])]
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, text=True)
        return done, dict(line.split("=", 1) for line in Path("outputs.txt").read_text().splitlines())

    return step


def test_it_annotates_compares_and_fails_with_the_gate(run, step):
    write_meeting("a", ours=1)
    run("score", "refs", "ours", "--max", "wer=0.2", "-o", "old.json")
    write_meeting("a", ours=3)
    arguments = "score refs ours \\\n  --max wer=0.2\n-o 'new result.json'"
    done, outputs = step("run", arguments=arguments, result="new result.json", previous="old.json")
    assert (done.returncode, outputs["exit-code"]) == (1, "1")
    assert done.stdout.startswith("::error title=ours%3A max wer::wer is 0.3")
    assert Path(outputs["comment"]).read_text() == Path("summary.md").read_text()
    assert Path("summary.md").read_text().startswith("**Failed: mtp score, 1 gate, 1 newly failing**")


def test_a_result_that_is_left_over_is_not_compared(run, step):
    write_meeting("a", ours=1)
    for name in "old.json", "new.json":
        run("score", "refs", "ours", "-o", name)
    done, outputs = step("run", arguments="validate old.json", result="new.json", previous="old.json")
    assert (outputs, "did not write" in done.stdout) == ({"exit-code": "2"}, True)
    done, outputs = step("run", arguments="validate old.json", result="new.json", previous="absent.json")
    assert (outputs, "::notice::" in done.stdout) == ({"exit-code": "0"}, True)


@pytest.mark.parametrize(
    ("arguments", "annotates"),
    [("schema", False), ("dataset list", False), ("validate -- absent.json", True), ("measure voice absent.csv", True)],
)
def test_only_a_command_that_has_annotations_is_asked_for_them(step, arguments, annotates):
    done, _ = step("run", arguments=arguments)
    assert (done.returncode, done.stdout.startswith("::error ")) == (2 if annotates else 0, annotates)


@pytest.mark.parametrize("command", ["validate ../data/bad.stm", "score bad.stm bad.stm"])
def test_an_annotation_names_its_file_from_the_root_of_the_repository(step, command):
    Path("data").mkdir()
    Path("data/bad.stm").write_text("m 1 Ann 0 2 one\nm 1 Ann soon 4 two\n")
    assert "::error file=data/bad.stm,line=" in step("run", folder="data", arguments=command)[0].stdout


def test_no_input_is_expanded_into_a_script(step):
    assert [step_id for step_id, spec in STEPS.items() if "${{" in spec.get("run", "")] == []
    done, _ = step("run", arguments='validate "$(touch made)" $HOME ; touch made')
    assert (done.returncode, "file=$(touch made)" in done.stdout, "file=$HOME" in done.stdout) == (2, True, True)
    assert step("install", extras="judge]; touch made")[0].returncode == 2
    assert not Path("made").exists()
    assert "not closed" in step("run", arguments="validate 'a")[0].stdout


def test_it_installs_this_copy_with_the_pinned_versions(step):
    """The environment is there already, and its Python only records what it is asked, so nothing is downloaded."""
    python = Path("mtp-environment/bin/python").absolute()
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$PWD" "$@"\n')
    python.chmod(0o755)
    done, outputs = step("install", extras="judge, audio")
    assert done.stdout == f"{ROOT} -m pip install --quiet --constraint constraints.txt .[judge,audio]\n"
    assert outputs == {"python": str(python)}


@pytest.mark.skipif(not ACTIONLINT, reason="actionlint is not installed; conda-forge has it")
def test_actionlint_accepts_the_action_and_the_workflow_in_the_docs(tmp_path):
    def problems(workflow):
        (tmp_path / ".github/workflows/test.yml").write_text(workflow)
        done = subprocess.run([ACTIONLINT, "-oneline"], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    for folder in ".git", ".github/workflows":
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    documented = re.findall(r"(?s)```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text())
    assert [problems(workflow.replace("OWNER/mtp@COMMIT", "./")) for workflow in documented] == ["", ""]
    assert "argumnts" in problems(documented[0].replace("OWNER/mtp@COMMIT", "./").replace("arguments", "argumnts"))

    # actionlint reads the steps of workflows only, so the Action's steps are put into one.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    assert problems(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}})) == ""
