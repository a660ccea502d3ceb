"""A suite of three short items, and small real programs to run on it."""

import hashlib
import shlex
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from tests.support import load, save

SAID = "call 1 Ann 0 1 we ship on friday\ncall 1 Bo 1 2 I will tell sales\n"
CONDITIONS = {"a": "clean", "b": "noise:10", "c": "noise:0"}
PRINT_RIGHT = f"print({SAID!r})"
DAEMON = """
if not os.fork():
    os.setsid()
    if not os.fork():
        open('pid.tmp', 'w').write(str(os.getpid())); os.rename('pid.tmp', 'pid'); time.sleep(600)
    os._exit(0)
while not os.path.exists('pid'): time.sleep(0.01)
"""


@pytest.fixture(autouse=True)
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    items = []
    for seed, (name, condition) in enumerate(CONDITIONS.items()):
        audio = Path(f"suite/{name}.wav")
        write_audio(audio, np.random.default_rng(seed).uniform(-0.1, 0.1, 32_000).astype("f"), 16_000)
        item = {"id": name, "source": "call", "condition": condition, "audio": audio.name, "reference": "call.stm"}
        items.append(item | {"sha256": hashlib.sha256(audio.read_bytes()).hexdigest()})
    Path("suite/call.stm").write_text(SAID)
    save(Path("suite/suite.json"), {"items": items})


def keep_one_item():
    save(Path("suite/suite.json"), {"items": load("suite/suite.json")["items"][:1]})


def program(code, arguments="{audio}", name="system.py"):
    Path(name).write_text(f"import os, subprocess, sys, time\nitem = os.path.basename(sys.argv[1])[0]\n{code}\n")
    return f"{shlex.quote(sys.executable)} -S {name} {arguments}"


def only_system(system, **options):
    return mtp.run("suite", {"it": system}, output="run", **options)["systems"][0]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def files_of_the_last_run():
    files = [file for file in Path("run").rglob("*") if file.is_file() and "unfinished" not in file.parts]
    return {file: file.read_bytes() for file in files}
