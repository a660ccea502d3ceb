"""From recordings with no reference, through a run and a review, to a proof."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from tests.review.meetings import misheard, spoken
from tests.support import load, save

MEETINGS = ("monday", "team/tuesday", "wednesday")
SAID = spoken(5, MEETINGS)


@pytest.fixture(autouse=True)
def recordings(run):
    Path("private/team").mkdir(parents=True)
    for number, name in enumerate(MEETINGS):
        write_audio(f"private/{name}.wav", np.full(300 * 8000, 0.1 * number, np.float32), 8000)


def system(rows, *, fails_on=None, ending=""):
    def transcribe(audio):
        name = next(name for name in MEETINGS if Path(f"private/{name}.wav").read_bytes() == Path(audio).read_bytes())
        if name == fails_on:
            raise RuntimeError("out of memory")
        segments = [{"start": start, "end": end, "text": word} for own, start, end, word in rows if own == name]
        segments[-1]["text"] += ending
        return {"segments": segments}

    return transcribe


SYSTEMS = {"acme": system(misheard(SAID, 0.1, 1)), "flaky": system(SAID, fails_on="wednesday")}


def values(result, metric):
    return {row["system"]: row["value"] for row in result["measurements"] if row["metric"] == metric}


def test_a_run_measures_what_needs_no_reference():
    systems = SYSTEMS | {"stuck": system(SAID, ending=" kiwi fruit" * 50)}
    result = mtp.run("private", systems, output="run", at_most={"wer": 1, "der": 1, "looped_word_rate": 0})
    assert values(result, "wer") == dict.fromkeys(systems)
    assert values(result, "failure_rate") == {"acme": 0, "flaky": pytest.approx(1 / 3), "stuck": 0}
    assert values(result, "looped_word_rate") == {"acme": 0, "flaky": 0, "stuck": 300 / (len(SAID) + 300)}
    assert all(values(result, "real_time_factor").values())
    assert [gate["passed"] for gate in result["gates"]] == [False, False, True] * 2 + [False] * 3
    assert all("no reference" in gate["message"] for gate in result["gates"][:2])
    assert "mtp review" in Path("run/result.html").read_text()
    assert (mtp.validate("run/result.json").findings, mtp.verify("run")["changes"]) == ([], [])

    result["systems"][2]["metrics"]["looped_word_rate"]["rate"] = 0
    save(Path("run/result.json"), result)
    assert mtp.verify("run")["changes"][0]["name"] == "/systems/2/metrics/looped_word_rate/rate"


def test_the_command_takes_one_file_plans_resumes_and_names_the_next_step(run):
    command = ["run", "private/monday.wav", "--system", f"echo={sys.executable} -c 'print(\"hello\")' {{audio}}"]
    plan = json.loads(run(*command, "--dry-run", "--format", "json").out)
    assert plan["systems"][0]["audio_minutes"] == 5
    outcome = run(*command, "-o", "run")
    assert (outcome.code, "mtp review" in outcome.out) == (0, True)
    assert run(*command, "-o", "run", "--resume").code == 0
    assert load("run/result.json")["run"]["reused"] == 1
    outcome = run(*command, "-o", "run", "--live")
    assert (outcome.code, "no reference" in outcome.err) == (2, True)


def test_two_files_of_one_name_are_refused_before_any_work():
    Path("private/monday.flac").write_bytes(b"")
    with pytest.raises(mtp.DataError, match="is also the recording"):
        mtp.run("private", SYSTEMS, output="run")
