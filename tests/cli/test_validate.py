import json
import os
import pty
import subprocess
import sys

import pytest
import yaml

import mtp_core as mtp
from mtp_fixtures import MOCK_MANIFEST
from tests.support import REPORT_NAME, ROOT, SAMPLES, edited, mock_manifest, save


@pytest.fixture
def faulty(tmp_path):
    return save(tmp_path / "a, 100%.json", edited(mock_manifest(), {"/surfaces/1": "gogle_meet"})).name


def test_text_gives_place_rule_pointer_and_verdict(run, faulty):
    code, out, _ = run("validate", faulty)
    assert code == 1
    assert out.startswith(f"{faulty}:5:3: error surfaces-required /surfaces/1: ")
    assert out.endswith(f"{faulty}: invalid (proof_manifest, lane mocked_plumbing): 1 error\n")


def test_many_files_and_stdin_give_one_object_that_keeps_its_contract(run, faulty):
    files = [faulty, "missing.json", ".", SAMPLES / "artifact.json", "-"]
    code, out, _ = run("validate", *files, "--format", "json", stdin=MOCK_MANIFEST.read_bytes())
    result = json.loads(out)
    assert code == 2
    assert [file["valid"] for file in result["files"]] == [False, False, False, True, True]
    assert "folder" in result["files"][2]["findings"][0]["message"]
    assert mtp.validate(result, contract="validation_result").findings == []


def test_github_annotations_escape_the_file_name(run, faulty):
    out = run("validate", faulty, "--format", "github").out
    assert out.startswith("::error file=a%2C 100%25.json,line=5,col=3,title=surfaces-required::/surfaces/1: ")


def test_sarif(run, faulty):
    (sarif,) = json.loads(run("validate", faulty, "--format", "sarif").out)["runs"]
    assert [rule["id"] for rule in sarif["tool"]["driver"]["rules"]] == ["surfaces-required"]
    assert sarif["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20100%25.json"},
        "region": {"startLine": 5, "startColumn": 3},
    }


def test_a_misspelt_contract_cannot_run(run):
    assert run("schema", "proof_manifst") == (
        2,
        "",
        "error: unknown contract `proof_manifst`; did you mean `proof_manifest`?\n",
    )


def test_schema_lists_and_prints(run):
    assert "proof_manifest.real_product" in run("schema").out
    assert json.loads(run("schema", "meeting_artifact").out)["title"] == "MeetingArtifact"


def test_version(run):
    assert run("--version") == (0, f"mtp {mtp.__version__}\n", "")


def test_report_gates_set_the_exit_code(run, bundle, faulty):
    assert run("report", bundle, "-o", "out", "--require-publishable")[:2] == (0, f"out/{REPORT_NAME}\n")
    assert run("report", bundle, "-o", "out", "--min-score", "0.9").code == 1
    assert run("report", bundle, "-o", "out", "--min-score", "nan").code == 2
    assert run("report", faulty, "-o", "out").code == 1
    assert run("report", bundle, "-o", bundle).code == 2


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured):
    reader, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([sys.executable, "-m", "mtp_cli", "validate", MOCK_MANIFEST], stdout=terminal, env=environment)
    assert (b"\x1b[" in os.read(reader, 1000)) == is_coloured


def test_a_name_in_csv_cannot_steer_a_terminal(tmp_path):
    for name in "ref.txt", "a\x1b[2J.txt":
        (tmp_path / name).write_text("we ship on friday")
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "mtp_cli", "score", "ref.txt", "a\x1b[2J.txt", "--format", "csv"]
    subprocess.run(command, stdout=terminal, cwd=tmp_path, check=True)
    shown = b""
    while b",wer," not in shown:
        shown += os.read(reader, 1000)
    assert b"\na\\x1b[2J,wer," in shown


def test_completion_offers_contracts(run, monkeypatch):
    for name, value in {"_MTP_COMPLETE": "complete_bash", "COMP_WORDS": "mtp schema mee", "COMP_CWORD": "2"}.items():
        monkeypatch.setenv(name, value)
    assert run().out.split() == ["meeting_artifact", "meeting_notes"]


def test_validating_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "mtp_cli", "validate", MOCK_MANIFEST]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "jsonschema_rs" in imported
    assert not imported & {"polars", "numpy", "scipy", "jsonschema", "rich"}


def test_the_pre_commit_hook_runs(run, faulty):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert run(*hook["entry"].split()[1:], faulty).code == 1
