import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.support import DELETE, REPORT_NAME, SAMPLES, change, load, save

REPORT = Path("out", REPORT_NAME)


def changes(saved, **options):
    result = mtp.verify(saved, **options)
    assert (mtp.validate(result).findings, result["passed"]) == ([], not result["changes"])
    return [(own["what"], own["name"]) for own in result["changes"]]


def flip_a_byte(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)


def test_an_untouched_report_holds(example, run):
    outcome = run("verify", REPORT)
    assert (outcome.code, "holds" in outcome.out, mtp.verify("out")["verified"]) == (0, True, True)


def test_one_changed_byte_in_any_file_of_the_bundle_is_named(example):
    files = [file for file in Path("bundle").rglob("*") if file.is_file()]
    for file in files:
        flip_a_byte(file)
    named = {name for what, name in changes(REPORT) if what == "file"}
    assert (named, len(files) > 100) == ({file.relative_to("bundle").as_posix() for file in files}, True)


def test_only_what_changed_is_named(example, run):
    flip_a_byte(Path("bundle/evidence/audio.wav"))
    Path("bundle/evidence/frontend.log").write_text("other")
    Path("bundle/adversarial/outputs/extra.txt").write_text("new")
    names = ["evidence/audio.wav", "evidence/frontend.log", "adversarial/outputs/extra.txt"]
    assert (changes(REPORT), run("verify", "out").code) == ([("file", name) for name in names], 1)


def test_changed_evidence_names_the_numbers_too(example):
    Path("bundle/measurements/trials.csv").write_text("label,score\ngenuine,0.9\nimpostor,0.1\n")
    rates = [("finding", f"/metrics/voice_profile_false_{own}_rate") for own in ("accept", "reject")]
    assert changes(REPORT) == [("file", "measurements/trials.csv"), *rates]


@pytest.mark.parametrize(
    ("pointer", "value"),
    [
        ("/metrics/wer", 0.08),
        ("/metrics/wer", DELETE),
        ("/publishable", True),
        ("/example", False),
        ("/example", DELETE),
        ("/caveats", []),
        ("/measurements/3/value", 0.001),
        ("/measurements/0/caveat", None),
        ("/not_publishable_reasons", []),
        ("/numbers/0/status", "recomputed"),
        ("/numbers/4/recomputed", 0),
        ("/baseline_comparisons/0/computed_metrics/wer/baseline", 0.9),
    ],
)
def test_an_edited_report_does_not_hold(example, pointer, value):
    assert set(changes(change(REPORT, {pointer: value}))) == {("value", pointer)}


def test_a_digest_cannot_be_dropped_to_hide_a_change(example):
    flip_a_byte(Path("bundle/evidence/audio.wav"))
    assert changes(change(REPORT, {"/evidence_digests/audio": DELETE})) == [("file", "evidence/audio.wav")]


def test_a_failed_gate_cannot_be_edited_into_a_pass(example):
    mtp.write_report(example, "out", min_score=0.99)
    assert changes(REPORT) == []
    assert changes(change(REPORT, {"/gates/0/passed": True})) == [("value", "/gates/0/passed")]


def test_a_moved_bundle(example):
    mtp.write_report(example, "out")
    Path("bundle").rename("moved")
    assert ([what for what, _ in changes(REPORT)], changes(REPORT, bundle="moved")) == (["file"], [])


def test_evidence_that_has_no_digest_cannot_be_rechecked(bundle, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("elsewhere") / "a.bin").write_bytes(b"\0")
    report = mtp.build_report(change(bundle, {"/evidence/audio": str(outside)}))
    assert changes(report) == [("unchecked", str(outside))]


@pytest.fixture
def results(run, tmp_path):
    """A result of each kind in `work/`, beside its inputs."""
    shutil.copytree(FOLDER / "meeting", "work/in")
    Path("work/in/all.uem").write_text("launch 1 0 15\n")
    Path("work/in/pairs.csv").write_text(
        "meeting,system,reference,hypothesis,speaker_map\nlaunch,z,ref.stm,zoom.vtt,Omar=Lena\n"
    )
    notes = ["--transcript", "work/in/ref.stm", "--reference", "work/in/golden_notes.md"]
    for name, arguments in {
        "score": [
            "score",
            "work/in/ref.stm",
            "work/in/zoom.vtt",
            "--uem",
            "work/in/all.uem",
            "--offset",
            "0.2",
            "--max",
            "wer=0",
        ],
        "absolute": [
            "score",
            *(tmp_path / "work/in" / own for own in ("ref.stm", "zoom.vtt", "otter.txt")),
            "--explain",
        ],
        "pairs": ["score", "--pairs", "work/in/pairs.csv", "--metric", "sa_wer"],
        "notes": ["notes", "work/in/notes.md", *notes, "--threshold", "0.5"],
        "both": ["notes", "work/in/notes.md", "work/in/golden_notes.md", *notes],
    }.items():
        run(*arguments, "-o", f"work/{name}.json")


@pytest.mark.parametrize("name", ["score", "absolute", "pairs", "notes", "both"])
def test_a_result_holds_where_it_is_and_after_a_move_until_an_input_changes(results, name):
    assert changes(f"work/{name}.json") == []
    Path("work").rename("moved")
    assert changes(f"moved/{name}.json") == changes(load(f"moved/{name}.json"), bundle="moved") == []
    (reference := Path("moved/in/ref.stm")).write_text(reference.read_text().replace("payment tests", "lunch"))
    (what, file), *values = changes(f"moved/{name}.json")
    assert (what, file.endswith("in/ref.stm"), {own for own, _ in values}) == ("file", True, {"value"})
    reference.unlink()
    assert [(what, file.endswith("in/ref.stm")) for what, file in changes(f"moved/{name}.json")] == [("file", True)]


@pytest.mark.parametrize(
    ("name", "pointer", "value"),
    [
        ("score", "/systems/0/metrics/wer/rate", 0),
        ("score", "/systems/0/recordings/launch/der/errors", 0),
        ("score", "/gates/0/passed", True),
        ("score", "/passed", True),
        ("notes", "/hallucination_rate", 0),
        ("notes", "/items/0/verdict", "omitted"),
        ("both", "/systems/1/metrics/hallucination_rate/against_first/difference", 0.5),
    ],
)
def test_an_edited_result_does_not_hold(results, name, pointer, value):
    assert changes(change(f"work/{name}.json", {pointer: value})) == [("value", pointer)]


def test_what_cannot_be_run_again_does_not_hold(results):
    in_memory = mtp.compare(mtp.score("work/in/ref.stm", Path("work/in/zoom.vtt").read_bytes()))
    judged = change("work/notes.json", {"/checker": "judge:some-model"})
    assert changes(in_memory) == changes(judged) == [("unchecked", "")]


def test_another_document_is_refused(run, bundle):
    assert (run("verify", bundle).code, run("verify", save(Path("x.json"), [1])).code) == (2, 1)


@pytest.mark.parametrize("name", ["report", "score", "notes", "qoe"])
def test_what_an_earlier_release_stored_still_opens(name):
    stored = SAMPLES / "released" / f"{name}.json"
    assert (mtp.validate(stored).findings, "</html>" in mtp.render_html(stored)) == ([], True)
    if name != "qoe":  # These record no recipe and no `numbers`.
        assert (("value", "/numbers") if name == "report" else ("unchecked", "")) in changes(stored, bundle=FOLDER)


def test_a_transcript_in_prose_is_read_again_as_it_was(run):
    Path("said.md").write_text("# The call\n\nWe pay four euros.\n")
    Path("notes.md").write_text("- We pay four euros.\n")
    assert changes(mtp.score_notes("notes.md", "said.md")) == []


def test_a_copy_is_checked_and_not_its_original(results):
    shutil.copytree("work", "copy")
    flip_a_byte(Path("copy/in/otter.txt"))
    assert changes("copy/absolute.json")[0] == ("file", str(Path("copy/in/otter.txt").absolute()))


def test_a_report_that_left_its_bundle_says_which_one_it_checked(example, run):
    mtp.write_report(example, "out")
    assert "the original was checked" in run("verify", shutil.copy(REPORT, "alone.json")).err


def test_a_result_starts_no_download(results):
    pytest.importorskip("transformers", reason="the `model` extra is not installed")
    (problem,) = mtp.verify(change("work/notes.json", {"/checker": "model:nobody/nothing"}))["changes"]
    assert "it is not on this machine" in problem["message"]
