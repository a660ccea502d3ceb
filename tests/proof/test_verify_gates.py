"""`verify` on the gates and the findings of a result."""

import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.support import DELETE, change, load

RESOURCES = dict.fromkeys(["real_time_factor", "cpu_seconds", "peak_memory_mb", "audio_seconds"], 0.1)
RESOURCES |= {"reason": None, "timing_caveat": None}
COMMANDS = {
    "score": "score work/ref.stm work/zoom.vtt work/otter.txt --max wer=0 --max der=150%",
    "baseline": "score work/ref.stm work/zoom.vtt --baseline work/perfect.json",
    "notes": "notes work/empty.md --transcript work/ref.stm --reference work/golden_notes.md --max omission_rate=0",
    "both": "notes work/notes.md work/empty.md --transcript work/ref.stm --max hallucination_rate=0",
}


@pytest.fixture
def result(run, name):
    shutil.copytree(FOLDER / "meeting", "work")
    Path("work/empty.md").write_text("# Notes\n")
    run("score", "work/ref.stm", "work/ref.stm", "-o", "work/perfect.json")
    assert run(*COMMANDS[name].split(), "-o", "work/result.json").code == 1
    return Path("work/result.json")


def changed(result):
    return [row["name"] for row in mtp.verify(result)["changes"]]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_result_that_failed_holds_after_a_move(result):
    Path("work").rename("moved elsewhere")
    assert changed("moved elsewhere/result.json") == []


@pytest.mark.parametrize(
    ("name", "edits", "named"),
    [
        ("score", {"/findings/0": DELETE}, ["/findings"]),
        ("score", {"/findings/0/severity": "error"}, ["/findings", "/findings/0"]),
        ("score", {"/gates/0": DELETE}, ["/gates"]),
        ("score", {"/gates/0/reason": "wer is 0.01"}, ["/gates/0/reason"]),
        ("score", {"/gates/0/value": 0.01}, ["/gates/0/value"]),
        ("score", {"/gates/0/worst_rows/0/name": "launch: wer 0.01"}, ["/gates/0/worst_rows/0/name"]),
        ("score", {"/measurements/0/value": 0.01}, ["/measurements/0/value"]),
        ("score", {"/measurements/0/caveat": "upper bound"}, ["/measurements/0/caveat"]),
        ("score", {"/measurements/0": DELETE}, ["/measurements"]),
        ("score", {"/systems/0/resources": RESOURCES}, ["/systems/0/resources"]),
        ("score", {"/gates/1/passed": False}, ["/gates/1/passed"]),
        ("score", {"/gates/0/system": "nobody"}, ["/gates/0", "/gates"]),
        ("baseline", {"/gates/0/passed": True}, ["/gates/0/passed"]),
        ("baseline", {"/gates/0/value": 0.001}, ["/gates/0/value"]),
        ("baseline", {"/gates/0/higher_is_better": True}, ["/gates/0/higher_is_better"]),
        ("baseline", {"/gates/0/on_shared_meetings": True}, ["/gates/0/on_shared_meetings"]),
        ("baseline", {"/passed": True}, ["/passed"]),
        ("notes", {"/findings": []}, ["/findings"]),
        ("notes", {"/gates/0/limit": 1}, ["/gates/0/passed", "/gates/0/worst_rows", "/passed"]),
        ("both", {"/systems/1/findings": []}, ["/systems/1/findings"]),
        ("both", {"/systems/1/gates": []}, ["/systems/1/gates"]),
        ("both", {"/gates/0/value": 0.5}, ["/gates/0/value"]),
        ("both", {"/passed": True}, ["/passed"]),
    ],
)
def test_an_edited_gate_or_finding_does_not_hold(result, edits, named):
    assert changed(change(result, edits)) == named


@pytest.mark.parametrize("name", ["score"])
def test_a_reworded_gate_holds_and_is_shown_from_its_row(result):
    change(result, {"/gates/0/message": "all is well"})
    assert (changed(result), "all is well" in mtp.render_html(result)) == ([], False)


@pytest.mark.parametrize("name", ["score"])
def test_the_baseline_s_gates_cannot_be_removed_for_one_system(result, run):
    run(*"score work/ref.stm work/zoom.vtt work/otter.txt --baseline work/perfect.json -o".split(), result)
    assert changed(result) == []
    change(result, {"/gates": [gate for gate in load(result)["gates"] if gate["system"] == "zoom"]})
    assert changed(result) == ["/gates"]
