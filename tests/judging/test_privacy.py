"""A judge's files quote the texts, so they are as private as the texts."""

import json
import os
import stat
from pathlib import Path

import pytest

from tests.judging.test_engines import SUMMARY, judge


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def saved(name, content, mode):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content)
    Path(name).chmod(mode)
    return name


def modes_of_output():
    assert Path("out/journal.jsonl").stat().st_size
    return {stat.S_IMODE(file.stat().st_mode) for file in Path("out").rglob("*.json*")}


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
@pytest.mark.parametrize("private", ["summary", "transcript"])
def test_the_most_private_text_decides(provider, private, mode):
    modes = {"summary": 0o644, "transcript": 0o644, private: mode}
    texts = {role: saved(f"{role}.txt", b"Ann: I will send the plan.", modes[role]) for role in modes}
    judge(provider, "local").run(**texts, output="out")
    assert modes_of_output() == {mode}


@pytest.mark.parametrize("test_set", ["set.jsonl", "set"])
def test_a_test_set_keeps_its_privacy(provider, test_set):
    saved("set.jsonl", json.dumps({"meeting": "m", "summary_text": SUMMARY.decode()}).encode(), 0o600)
    saved("set/m/acme.txt", SUMMARY, 0o600)
    judge(provider, "local").run(test_set, output="out")
    assert modes_of_output() == {0o600}


def test_an_open_journal_is_closed_before_a_private_text_is_judged(provider):
    judge(provider, "local").run(SUMMARY, output="out")
    assert modes_of_output() == {0o644}
    with open(saved("notes.txt", b"Bo will be let go.", 0o600), "rb") as notes:
        judge(provider, "local").run(notes, output="out")
    assert modes_of_output() == {0o600}
