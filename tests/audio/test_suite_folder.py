"""A suite is as private as its sources, and a run that is killed leaves no sound behind."""

import os
import signal
import stat
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.stress import track
from mtp_core.audio.synth.voices import Synthesiser
from tests.audio.sounds import RATE, write_voice

PAUSES_AFTER_AN_ITEM = """
import sys, mtp_core as mtp
def pause(*_):
    print(flush=True)
    sys.stdin.read()
mtp.stress("calls", "ref.stm", output="suite", conditions=[], progress=pause)
"""


@pytest.fixture(autouse=True)
def calls(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    umask = os.umask(0o022)
    for seed, name in enumerate("ab"):
        write_voice(f"calls/{name}.wav", 3, seed=seed)
    Path("ref.stm").write_text("a 1 ann 0 1 we ship\na 1 ann 1 3 today\nb 1 bob 0 1 not yet\nb 1 bob 1 3 no\n")
    yield
    os.umask(umask)


def with_mode(mode, suite="suite"):
    files = [file for file in Path(suite).rglob("[!.]*") if file.is_file()]
    return sorted(file.name for file in files if stat.S_IMODE(file.stat().st_mode) == mode)


def hidden_folders():
    return [path for path in Path("suite").glob(".*") if path.is_dir()]


def test_each_file_is_as_private_as_all_that_is_in_it():
    mtp.stress("calls", "ref.stm", output="suite", conditions=["overlap:5"])
    assert with_mode(0o600) == []
    Path("calls/a.wav").chmod(0o400)
    mtp.stress("calls", "ref.stm", output="suite", conditions=["overlap:5"])
    assert with_mode(0o644) == ["b.stm", "b__clean.wav"]
    assert {"a.stm", "a__clean.wav", "b__overlap_5.wav", "b__overlap_5.stm", "suite.json"} < set(with_mode(0o600))
    mtp.stress("suite", output="harder", conditions=[])
    assert with_mode(0o644, "harder") == ["b.stm", "b__clean.wav"]


@pytest.mark.parametrize(("kind", "condition"), [("noise", "noise:5"), ("babble", "babble:5"), ("room", "room")])
def test_a_private_sound_makes_its_items_private(kind, condition):
    write_voice("own.wav", 0.5).chmod(0o640)
    suite = mtp.stress("calls", "ref.stm", output="suite", conditions=[condition], **{kind: "own.wav"})
    added = [Path(item["audio"]).name for item in suite["items"] if item["condition"] == condition]
    assert with_mode(0o640) == [*added, "suite.json"]


def test_a_private_reference_makes_the_suite_private():
    Path("ref.stm").chmod(0o600)
    mtp.stress("calls", "ref.stm", output="suite", conditions=[])
    assert (with_mode(0o644), len(with_mode(0o600))) == ([], 5)


@contextmanager
def paused_run():
    with subprocess.Popen(
        [sys.executable, "-c", PAUSES_AFTER_AN_ITEM], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        assert len(list(hidden_folders()[0].rglob("*.wav"))) == 1
        yield process


def test_a_terminated_run_cleans_up():
    with paused_run() as process:
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert list(Path("suite").rglob("*.wav")) == hidden_folders() == []


def test_the_next_run_clears_what_a_killed_run_left_but_not_a_live_ones():
    with paused_run() as process:
        with pytest.raises(mtp.UsageError, match="another"):
            mtp.stress("calls", "ref.stm", output="suite", conditions=[])
        assert len(list(hidden_folders()[0].rglob("*.wav"))) == 1
        process.kill()
    Path("suite/.mtp-mine").mkdir()
    mtp.stress("calls", "ref.stm", output="suite", conditions=[])
    assert hidden_folders() == [Path("suite/.mtp-mine")]


def test_a_signal_waits_until_the_whole_suite_is_in_place():
    program = """
import os, signal, mtp_core as mtp, mtp_core.audio.suite as suite
move_in = suite._move_in
suite._move_in = lambda *plan: (os.kill(os.getpid(), signal.SIGTERM), move_in(*plan))
mtp.stress("calls", "ref.stm", output="suite", conditions=[])
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGTERM
    assert (len(with_mode(0o644)), hidden_folders()) == (5, [])


@pytest.fixture
def humming(monkeypatch):
    """Each word is 0.1 s of a hum, so that no model has to speak."""
    pytest.importorskip("piper", reason="the `synth` extra is absent")
    monkeypatch.setattr(Synthesiser, "speak", lambda _, text, voice: np.full(len(text.split()) * RATE // 10, 0.05, "f"))
    return ["en_US-john-medium"]


def test_speech_is_as_private_as_its_script(humming):
    Path("scripts").mkdir()
    for name in "open", "closed":
        Path(f"scripts/{name}.txt").write_text("Ann: We ship.")
    Path("scripts/closed.txt").chmod(0o600)
    mtp.synth("scripts", output="suite", voices=humming)
    assert with_mode(0o600) == ["closed.seglst.json", "closed.wav", "suite.json"]


@pytest.mark.parametrize("turns", [1, 200])
def test_long_speech_is_not_held_in_memory(humming, monkeypatch, turns):
    monkeypatch.setattr(track, "_MOST_IN_MEMORY", 2**20)
    monkeypatch.setattr("mtp_core.base.files.MAX_BYTES", 2**20)  # Reading reserves this much, and never uses it.
    Path("long.txt").write_text(f"Ann: {'go ' * (15_000 // turns)}\n" * turns)
    mtp.synth("budget", output="warm", voices=humming)
    tracemalloc.start()
    (item,) = mtp.synth("long.txt", output="suite", voices=humming)["items"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert item["duration_s"] > 1500
    assert peak < item["duration_s"] * RATE * 4 / 2
