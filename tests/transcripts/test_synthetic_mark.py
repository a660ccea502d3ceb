"""The mark of synthetic speech survives conversion, and shows in every result."""

from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.transcripts.transcript import synthetic_recordings
from tests.support import change, load, save

ROW = {"session_id": "made up", "speaker": "Ann", "start_time": 0, "end_time": 2, "words": "I will send the budget."}
MARKED = ROW | {"synthetic_speech": True}
SAYS_SO = "speech is synthetic"


def converted(rows, format):
    return mtp.read_transcript(mtp.format_transcript(mtp.read_transcript(rows), format), name=f"a.{format}")


@pytest.mark.parametrize("format", ["artifact", "rttm", "stm", "seglst", "vtt", "csv", "parquet"])
def test_a_format_keeps_the_mark_and_never_adds_it(format):
    marked, plain = converted([MARKED], format), converted([ROW], format)
    assert [notice.rule for notice in marked.findings] == ["synthetic-speech"]
    assert plain.findings == []
    assert marked.frame.equals(plain.frame)


@pytest.mark.parametrize("format", ["artifact", "rttm", "stm", "seglst", "csv", "parquet"])
def test_a_real_recording_in_the_same_file_stays_real(format):
    transcript = converted([MARKED, ROW | {"session_id": "real"}], format)
    assert synthetic_recordings(transcript) == [transcript.recordings[0]]


def test_srt_says_that_it_loses_the_mark(run):
    save(Path("ref.json"), [MARKED])
    assert "cannot say that the speech is synthetic" in run("import", "ref.json", "-o", "ref.srt").err


@pytest.mark.parametrize(
    "command", [("score", "ref.json", "hyp.json"), ("notes", "notes.md", "--transcript", "ref.json")]
)
def test_results_and_their_pages_show_the_mark(run, command):
    save(Path("ref.json"), [MARKED])
    save(Path("hyp.json"), [ROW])
    Path("notes.md").write_text("## Action items\n- Ann will send the budget.\n")
    assert SAYS_SO in run(*command, "--output", "result.json").err
    assert run("html", "result.json", "--output", "page.html").code == 0
    assert SAYS_SO in Path("result.json").read_text()
    assert SAYS_SO in Path("page.html").read_text(encoding="utf-8")


def test_a_proof_shows_the_marks_of_its_reference_and_its_scenarios(example):
    (recording,) = mtp.read_transcript("bundle/meeting/reference.stm").recordings
    with open("bundle/meeting/reference.stm", "a") as reference:
        reference.write(f";;mtp:speech=synthetic {recording}\n")
    case = Path("bundle/adversarial/cases/music_noise_false_vad/case.json")
    save(case, load(case) | {"synthetic_speech": True})
    change(example, {"/dataset_sources/0/checksum": None})
    mtp.fill_manifest(example)
    mtp.write_report(example, "marked")
    for file in Path("marked").glob("*-report.*"):
        text = file.read_text(encoding="utf-8").lower()
        assert f"reference.stm: the {SAYS_SO}" in text
        assert f"music_noise_false_vad: the {SAYS_SO}" in text
    assert len(list(Path("marked").glob("*-report.*"))) == 2
