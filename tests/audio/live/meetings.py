"""Suites that the scripted product can hear."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np

from mtp_core.audio.files import write_blocks
from mtp_core.base.files import file_digest
from tests.audio.live import scripted
from tests.support import save

RATE = 16_000


def write_suite(folder, *, turns, words=3, word_s=0.1, pause_s=0.2, items=1):
    """Times are whole chunks. The items are copies of one meeting of two speakers."""
    folder, lines = Path(folder), []

    def blocks():
        for turn in range(turns):
            numbers = [(turn * words + index) % 997 + 1 for index in range(words)]
            speech = np.zeros((words, round(word_s * RATE)), "f")
            speech[:, -1] = np.array([*numbers[:-1], -numbers[-1]]) / 32768
            start = turn * (words * word_s + pause_s)
            text = " ".join(map(scripted.word, numbers))
            lines.append(f"talk 1 {'AB'[turn % 2]} {start:.2f} {start + words * word_s:.2f} {text}\n")
            yield np.concatenate([speech.ravel(), np.zeros(round(pause_s * RATE), "f")])

    write_blocks(folder / "talk.wav", blocks(), RATE)
    (folder / "talk.stm").write_text("".join(lines))
    item = {"condition": "clean", "audio": "talk.wav", "reference": "talk.stm"}
    item["sha256"] = file_digest(folder / "talk.wav")
    save(folder / "suite.json", {"items": [item | {"id": f"t{n}", "source": f"t{n}"} for n in range(items)]})
    return folder


def command(**behaviour):
    return shlex.join([sys.executable, "-S", scripted.__file__, json.dumps(behaviour)])


def log_of(item="t0", system="it", run="run"):
    return [json.loads(line) for line in Path(run, "outputs", system, item, "live.jsonl").read_text().splitlines()]


def value(result, metric, scope="all", system="it"):
    rows = result["measurements"]
    (row,) = (row for row in rows if (row["system"], row["metric"], row["scope"]) == (system, metric, scope))
    return row["value"]
