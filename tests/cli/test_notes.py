import json
import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
import mtp_fixtures
from tests.judging.provider import verdict
from tests.support import SAMPLES, load, real_manifest, save

MEETING = ["notes.md", "--transcript", "ref.stm", "--reference", "golden_notes.md"]
JUDGE = ["--engine", "openai", "--model", "m"]


@pytest.fixture(autouse=True)
def files(run):
    shutil.copytree(mtp_fixtures.FOLDER / "meeting", ".", dirs_exist_ok=True)


def test_every_row_of_the_sample_gets_its_verdict(run):
    result = json.loads(run("notes", *MEETING, "--format", "json").out)
    assert [item["verdict"] for item in result["items"][:5]] == [
        "supported",
        "unsupported",
        "supported",
        "supported",
        "wrong_owner",
    ]
    assert (result["items"][1]["evidence"], result["checker"], result["action_item_extraction"]) == (
        ["span-4"],
        "lexical",
        1,
    )
    assert "the transcript says `4000` where the notes say `5,000`" in run("notes", *MEETING).out


def test_an_artifact_is_checked_against_its_own_transcript(run):
    assert json.loads(run("notes", SAMPLES / "artifact.json", "--format", "json").out)["details"]["generated_items"] > 0
    assert run("notes", "notes.md").code == 2


@pytest.mark.parametrize(
    ("gate", "code"),
    [
        ("--max hallucination_rate=0.4", 0),
        ("--max hallucination_rate=0.3", 1),
        ("--min memory_entity_correctness=0", 1),
        ("--min wer=0", 2),
        ("--min hallucination_rate=0.1", 2),
    ],
)
def test_gates(run, gate, code):
    assert run("notes", *MEETING, *gate.split()).code == code


def test_a_baseline(run):
    assert run("notes", "golden_notes.md", *MEETING[1:], "-o", "best.json").code == 0
    assert run("notes", "golden_notes.md", *MEETING[1:], "--baseline", "best.json").code == 0
    assert run("notes", *MEETING, "--baseline", "best.json").code == 1
    assert run("notes", *MEETING, "--baseline", "best.json", "--threshold", "0.1").code == 2


def test_folders_pool_and_a_missing_meeting_fails(run):
    for folder, file, days in ("said", "ref.stm", "ab"), ("acme", "notes.md", "ab"), ("lazy", "golden_notes.md", "a"):
        Path(folder).mkdir()
        for day in days:
            Path(folder, day + Path(file).suffix).write_text(Path(file).read_text().replace("launch 1", f"{day} 1"))
    code, out, err = run("notes", "acme", "lazy", "--transcript", "said", "--format", "json")
    result = json.loads(out)
    assert (code, "no notes for `b`" in err, mtp.validate(result).findings) == (1, True, [])
    assert (result["systems"][0]["summary_factuality"], result["systems"][0]["details"]["generated_items"]) == (0.5, 10)
    assert "0.500" in run("notes", "acme", "lazy", "--transcript", "said").out


@pytest.mark.parametrize(
    ("command", "folder", "mode", "hallucination"),
    [
        (["notes", *MEETING], "notes-proof", "deterministic", 0.4),
        (["notes", *MEETING, "--checker", "judge", *JUDGE], "notes-proof", "live_model", 0),
        (["judge", *MEETING[:3], *JUDGE, "-o", "out"], "judge-proof", "live_model", 0.2),
    ],
)
def test_rows_for_a_manifest(run, provider, command, folder, mode, hallucination):
    provider.play = lambda _: verdict(80)
    manifest = real_manifest(Path())
    assert run(*command, "--manifest-rows", ".").code == 0
    rows = {row["id"]: row for row in load(f"{folder}/generated_artifact_scores.json")}
    assert (rows["hallucination_rate"]["observed_score"], rows["hallucination_rate"]["judge_mode"]) == (
        hallucination,
        mode,
    )
    assert all(Path(file).stat().st_size for row in rows.values() for file in row["proof"].values())
    manifest["generated_artifact_scores"] = [rows.get(row["id"], row) for row in manifest["generated_artifact_scores"]]
    assert mtp.validate(save(Path("manifest.json"), manifest)).errors == []
