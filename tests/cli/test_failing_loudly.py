"""Whole processes, with streams and signals as a shell or a container gives them."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_cli.app import app
from mtp_cli.command_tree import COMMANDS
from mtp_core.base.files import clear_stale_scratch, write_atomically
from mtp_core.proof.recompute import measurements, speech
from mtp_fixtures import FOLDER, MOCK_MANIFEST
from tests.support import change, mock_manifest

MTP = [sys.executable, "-m", "mtp_cli"]
MEETING = FOLDER / "example/reference.stm"


def start(*arguments, environment=None, **options):
    command = [*MTP, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | (environment or {}), stderr=subprocess.PIPE, timeout=120, **options)


@pytest.mark.parametrize(("argument", "unbuffered"), [(MEETING, ""), (MEETING, "1"), ("--help", "1")])
def test_a_disk_that_fills_during_the_write_fails_the_command(tmp_path, argument, unbuffered):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    environment = {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with (tmp_path / "out.json").open("wb") as file:
        done = start("import", argument, stdout=file, preexec_fn=limit_file_size, environment=environment)
    assert (done.returncode, done.stderr.lower().endswith(b"file too large\n")) == (2, True)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("arguments", [["validate", MOCK_MANIFEST], ["validate", "--help"]])
def test_a_full_device_means_that_the_command_could_not_run(arguments):
    with open("/dev/full", "wb") as full:
        done = start(*arguments, stdout=full, environment={"PYTHONUNBUFFERED": ""})
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_device_is_named():
    done = start("import", MEETING, "--to", "stm", "--output", "/dev/full")
    assert (done.returncode, done.stderr) == (2, b"error: /dev/full: no space left on device\n")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("suffix", ["csv", "md", "xml", "html", "json", "txt"])
def test_a_result_is_saved_for_a_file_whose_name_is_not_utf8(tmp_path, suffix):
    hypothesis, result = tmp_path / os.fsdecode(b"caf\xe9.stm"), tmp_path / f"result.{suffix}"
    hypothesis.write_bytes(MEETING.read_bytes())
    assert start("score", MEETING, hypothesis, "--max", "wer=0", "--output", result).returncode == 0
    assert "caf" in result.read_text(encoding="utf-8")


@pytest.mark.parametrize(("argument", "code"), [(MOCK_MANIFEST, 0), (MEETING, 1), ("--help", 0)])
def test_a_reader_that_leaves_does_not_change_the_verdict(argument, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = start("validate", argument, stdout=writer, environment={"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_closed_stream_gives_no_traceback():
    done = start("validate", MOCK_MANIFEST, preexec_fn=lambda: os.close(1))
    assert (done.returncode, b"standard output is closed" in done.stderr) == (2, True)
    assert start("validate", "nothing.json", stdout=subprocess.PIPE, preexec_fn=lambda: os.close(2)).returncode == 2


def test_ctrl_c_during_start_up_is_quiet(tmp_path):
    (tmp_path / "typer.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)\n")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    done = start("--version", environment={"PYTHONPATH": path}, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL))
    assert (done.returncode, done.stderr) == (130, b"")


def test_csv_is_utf8_in_an_ascii_locale(tmp_path):
    (tmp_path / "ref.stm").write_text("Zoë 1 Ann 0 1 hello\n", encoding="utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    arguments = "score", "ref.stm", "ref.stm", "--metric", "wer", "--per-recording", "--format", "csv"
    assert "Zoë" in start(*arguments, stdout=subprocess.PIPE, cwd=tmp_path, environment=ascii_locale).stdout.decode()


def test_a_command_imports_no_other_command():
    code = (
        "import sys\nfrom mtp_cli.app import main\ntry: main(sys.argv[1:])\nexcept SystemExit: pass\n"
        "print(*(name for name in sys.modules if name.startswith(('mtp_cli.commands.', 'polars'))))"
    )
    done = subprocess.run([sys.executable, "-c", code, "validate", MOCK_MANIFEST], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "mtp_cli.commands.validate"
    listed = [entry.name for entry in (*app.registered_commands, *app.registered_groups)]
    modules = [file.stem.rstrip("_") for file in Path(sys.modules["mtp_cli.commands"].__path__[0]).glob("[a-z]*.py")]
    assert sorted(listed) == sorted(COMMANDS) == sorted(modules)


@pytest.mark.parametrize(("method", "expected"), [("fork", 'get_context("spawn")'), ("spawn", "[0.0]")])
def test_a_forked_worker_is_refused_with_the_remedy(tmp_path, method, expected):
    (tmp_path / "pool.py").write_text(f"""
import multiprocessing
import mtp_core as mtp

def rate(path):
    return mtp.score(path, path, metrics=["wer"])["wer"].rate

if __name__ == "__main__":
    rate({str(MEETING)!r})
    with multiprocessing.get_context({method!r}).Pool(1) as pool:
        try:
            print(pool.map(rate, [{str(MEETING)!r}]))
        except mtp.UsageError as error:
            print(error)
""")
    assert (
        expected
        in subprocess.run([sys.executable, tmp_path / "pool.py"], capture_output=True, text=True, timeout=120).stdout
    )


def test_only_stale_scratch_files_are_cleared(tmp_path):
    for name, age in (".mtp-old.tmp", 7_200), (".mtp-new.tmp", 60), (".mine.tmp", 7_200):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    clear_stale_scratch.cache_clear()
    write_atomically(tmp_path / "out", "")
    assert sorted(os.listdir(tmp_path)) == [".mine.tmp", ".mtp-new.tmp", "out"]


def test_a_hint_never_suggests_the_opposite():
    manifest = mock_manifest()
    manifest["baseline_comparisons"][0]["manual_review_status"] = "not_reviewed"
    (finding,) = mtp.validate(manifest).findings
    assert "did you mean" not in finding.message
    assert "`not_applicable`" in finding.message


def test_a_dry_run_of_fill_has_the_findings_of_a_real_one(example):
    Path("bundle/recomputed/notes.json").unlink()
    change("bundle/recomputed/offline_mode.json", {"/systems/1/metrics/wer/rate": 0.5})
    dry = mtp.fill_manifest(example, dry_run=True)
    assert (len(dry["results"]), dry["findings"]) == (2, [])
    assert dry == mtp.fill_manifest(example)


def test_fill_measures_the_evidence_once(example, monkeypatch):
    calls = []
    for module, name in (speech, "_score"), (measurements, "score_notes"), (measurements, "measure_latency"):
        original = getattr(module, name)

        def counting(*arguments, function=original, **options):
            calls.append(function)
            return function(*arguments, **options)

        monkeypatch.setattr(module, name, counting)
    mtp.validate(example)
    by_validate = list(calls)
    calls.clear()
    mtp.fill_manifest(example)
    assert calls == by_validate != []
