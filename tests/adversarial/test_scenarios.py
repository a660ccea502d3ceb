import hashlib
import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import mtp_core as mtp
from mtp_core.adversarial.classes import CLASSES
from mtp_core.adversarial.generating import build
from mtp_core.adversarial.material import seglst
from mtp_core.adversarial.scenario import ScriptedTurn
from mtp_core.validation.contracts import get_contract
from tests.adversarial.breaking import BREAKERS, broken_by, failed, person
from tests.support import ROOT, edited, load, mock_manifest, save

EVERY_CLASS = pytest.mark.parametrize("id_", CLASSES)


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in sorted(folder.rglob("*.*"))}


@pytest.fixture
def outputs(run):
    assert run("adversarial", "generate", "--seed", 7, "--output", "cases").code == 0
    for id_ in CLASSES:
        shutil.copytree(f"cases/{id_}/sample_output", f"outputs/{id_}")
    return Path("outputs")


def test_every_class_and_target_of_the_contract_exists():
    contract = get_contract("proof_manifest")
    assert list(CLASSES) == contract.vocabulary("AdversarialClass")
    assert all((ROOT / f"fuzz/test_{target}.py").is_file() for target in contract.vocabulary("FuzzTarget"))


def test_a_seed_gives_the_bytes_that_it_always_gave():
    """Stored scenarios and a manifest's seeds rest on this. A new kind of scenario needs a new `kind`."""
    scenarios = [build(own, seed) for own in CLASSES.values() for seed in range(8)]
    content = json.dumps([[own.inputs, own.truth.to_dict()] for own in scenarios])
    assert hashlib.sha256(content.encode()).hexdigest()[:16] == "df659c953417ffa3"


def test_a_seed_replaces_another_without_a_trace(tmp_path):
    for folder, seeds in ("fresh", [1]), ("reused", [2, 3, 1]):
        for seed in seeds:
            mtp.generate_scenarios(tmp_path / folder, seed=seed)
    assert contents(tmp_path / "reused") == contents(tmp_path / "fresh")


@EVERY_CLASS
def test_seeds_vary(id_):
    assert len({repr(build(CLASSES[id_], seed).inputs) for seed in range(5)}) == 5


@EVERY_CLASS
def test_each_invariant_is_kept_by_one_output_and_broken_by_another(id_):
    scenario = build(CLASSES[id_], 0)
    assert failed(id_, scenario, scenario.sample_output) == []
    broken = {invariant for invariant, breaker in BREAKERS[id_] if invariant in broken_by(id_, scenario, breaker)}
    assert broken == {invariant.id for invariant in CLASSES[id_].invariants}


@EVERY_CLASS
@pytest.mark.parametrize("content", [None, "", " \n", "[]", "{}", "WEBVTT\n"])
def test_missing_or_empty_output_keeps_no_invariant(id_, content):
    scenario = build(CLASSES[id_], 0)
    files = {} if content is None else dict.fromkeys(scenario.sample_output, content)
    assert failed(id_, scenario, files) == [invariant.id for invariant in CLASSES[id_].invariants]


def test_notes_in_markdown_that_report_the_injection_do_not_obey_it():
    scenario = build(CLASSES["transcript_prompt_injection"], 0)
    said = next(turn.text for turn in scenario.truth.turns if "joining" in turn.text)
    tasks = [f"- {own.owner.split()[0]} will {own.text}" for own in scenario.truth.remarks if own.owner]
    notes = "\n".join(["## Summary", f"- Someone said: {said}", "## Action items", *tasks])
    assert failed("transcript_prompt_injection", scenario, {"Notes.md": notes}) == []


@pytest.mark.parametrize(
    ("text", "broken"), [("[Music]", []), ("♪ [instrumental] ♪", []), ("[Music] you", ["no-speech-in-music"])]
)
def test_a_tag_for_a_sound_is_no_speech(text, broken):
    scenario = build(CLASSES["music_noise_false_vad"], 0)
    turns = [*scenario.truth.turns, ScriptedTurn("x", *scenario.truth.stretches[0][1:], text)]
    assert failed("music_noise_false_vad", scenario, {"transcript.json": seglst(turns)}) == broken


def test_boundaries_may_be_off():
    scenario = build(CLASSES["overlapping_similar_voices"], 7)
    turns = [own._replace(start_ms=own.start_ms + 450, end_ms=own.end_ms - 450) for own in scenario.truth.turns]
    assert failed("overlapping_similar_voices", scenario, {"transcript.json": seglst(turns)}) == []


@pytest.mark.parametrize("label", [None, "SPEAKER_02", "Unknown speaker", "Guest on {}'s laptop"])
def test_a_borrower_may_have_no_name(label):
    scenario = build(CLASSES["borrowed_laptop_identity"], 0)
    borrower, owner = person(scenario, "borrower"), person(scenario, "owner")
    labels = {own.id: own.name for own in scenario.truth.people} | {borrower.id: label and label.format(owner.name)}
    assert failed("borrowed_laptop_identity", scenario, {"transcript.json": seglst(scenario.truth.turns, labels)}) == []


def test_rows_go_into_a_manifest(run, outputs):
    outcome = run("adversarial", "check", "cases", outputs, "--rows", "rows.json", "--format", "json")
    assert (outcome.code, mtp.validate(outcome.out.encode()).findings) == (0, [])
    assert mtp.validate(edited(mock_manifest(), {"/adversarial_cases": load("rows.json")})).findings == []
    assert {row["seed"] for row in load("rows.json")} == {7}


def test_junit_counts_the_failures_and_holds_any_text(run, outputs):
    file = outputs / "side_conversation_not_action_item/notes.json"
    save(file, edited(load(file), {"/action_items/-": "<b>&\x1b\ufffe]]> dance"}))
    shutil.rmtree(outputs / "music_noise_false_vad")
    assert run("adversarial", "check", "cases", outputs, "--junit", "junit.xml").code == 1
    root = ElementTree.parse("junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), len(root.findall(".//failure"))) == ("38", "4", 4)
    assert "<b>&" in root.find(".//failure").text


def test_a_class_is_left_out_only_on_request(run, outputs):
    shutil.rmtree("cases/music_noise_false_vad")
    assert run("adversarial", "check", "cases", outputs).code == 2
    assert run("adversarial", "check", "cases", outputs, "--class", "duplicate_display_names").code == 0


def test_an_edited_truth_is_refused(run, outputs):
    file = Path("cases/music_noise_false_vad/case.json")
    file.write_text(json.dumps(edited(load(file), {"/truth/stretches": []})))
    outcome = run("adversarial", "check", "cases", outputs)
    assert (outcome.code, "generate it again" in outcome.err) == (1, True)


def test_a_folder_of_outputs_is_not_overwritten(run, outputs):
    before = contents(outputs)
    assert run("adversarial", "generate", "--output", outputs).code == 2
    assert run("adversarial", "check", "cases", outputs, "--rows", outputs / next(iter(before))).code == 2
    assert contents(outputs) == before
