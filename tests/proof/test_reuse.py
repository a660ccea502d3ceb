"""Evidence that stands for two things is not verified, and evidence that is only alike still is."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.base.files import file_digest
from tests.support import DELETE, change, load, save

SAID = "call 1 Ann 0 1 we ship on friday\ncall 1 Bo 1 2 I will tell sales\n"
HEARD = SAID.replace("ship", "sip")
OTHER = SAID.replace("tell", "sell")


def reused(manifest):
    """The pointers of the warnings about reuse. There is no other finding."""
    mtp.fill_manifest(manifest)
    report = mtp.build_report(manifest)
    assert {warning["rule"] for warning in report["warnings"]} <= {"evidence-reused"}
    assert report["verified"] == (not report["warnings"])
    return [warning["pointer"] for warning in report["warnings"]]


def scoped(speech, **sources):
    manifest = {"product": "Acme", "claims": ["transcription"], "recompute": {"speech": speech, **sources}}
    return save(Path("manifest.json"), manifest)


def pairs(*rows, column="condition", reference="ref.stm"):
    lines = [f"m{index},ours,{reference},{hypothesis},{tag}\n" for index, (hypothesis, tag) in enumerate(rows)]
    Path("pairs.csv").write_text("".join([f"meeting,system,reference,hypothesis,{column}\n", *lines]))
    return {"pairs": "pairs.csv"}


def sound(name, seed):
    write_audio(Path(name), np.random.default_rng(seed).uniform(-0.1, 0.1, 16_000).astype("f"), 8_000)


@pytest.fixture
def files(run):
    copy = HEARD.replace("call", "other").replace("Ann", "spk0")
    for name, text in {"ref": SAID, "heard": HEARD, "copy": copy, "other": OTHER}.items():
        Path(f"{name}.stm").write_text(text)


@pytest.mark.parametrize(("second", "expected"), [("heard.stm", 1), ("copy.stm", 1), ("other.stm", 0)])
@pytest.mark.parametrize("condition", ["clean", "noise"])
def test_one_transcript_for_two_recordings(files, second, condition, expected):
    assert reused(scoped(pairs(("heard.stm", "clean"), (second, condition)))) == ["/recompute/speech"] * expected


def test_short_sentences_may_be_alike(files):
    for name, text in {"ref": "turn on the light", "a": "turn on a light", "b": "turn on a light"}.items():
        Path(f"{name}.txt").write_text(text)
    assert reused(scoped(pairs(("a.txt", "clean"), ("b.txt", "clean"), reference="ref.txt"))) == []


@pytest.mark.parametrize(("seed", "tag", "expected"), [(0, b"", 1), (0, b"note", 1), (1, b"", 0)])
def test_one_sound_for_two_recordings(files, seed, tag, expected):
    sound("audio/m0.wav", 0)
    sound("audio/m1.wav", seed)
    with open("audio/m1.wav", "ab") as file:
        file.write(tag and b"junk" + struct.pack("<I", len(tag)) + tag)
    speech = pairs(("heard.stm", "clean"), ("other.stm", "noise")) | {"audio": "audio"}
    assert reused(scoped(speech)) == ["/recompute/speech/audio"] * expected


@pytest.mark.parametrize("samples", [0, 16_000])
def test_silence_in_place_of_some_audio_is_not_verified(files, samples):
    sound("audio/m0.wav", 0)
    Path("audio/m1.wav").touch()
    if samples:
        write_audio(Path("audio/m1.wav"), np.zeros(samples, "f"), 8_000)
    report = mtp.build_report(scoped(pairs(("heard.stm", "clean"), ("other.stm", "noise")) | {"audio": "audio"}))
    assert "evidence-incomplete" in [warning["rule"] for warning in report["warnings"]]


@pytest.mark.parametrize(("seed", "with_audio", "expected"), [(1, True, 0), (1, False, 0), (0, True, 1), (0, False, 1)])
def test_a_run_may_give_one_transcript_twice_but_not_play_one_sound_twice(files, seed, with_audio, expected):
    items = []
    for condition, its_seed in ("clean", 0), ("noise", seed):
        sound(f"{condition}.wav", its_seed)
        item = {"id": condition, "source": "call", "condition": condition, "audio": f"{condition}.wav"}
        items.append(item | {"reference": "ref.stm", "sha256": file_digest(item["audio"])})
    save(Path("suite.json"), {"items": items})
    mtp.run(".", dict.fromkeys(["new", "old"], lambda audio: HEARD.encode()), output="run")
    manifest = mtp.init_bundle("proof", results="run")
    if not with_audio:
        change(manifest, {"/recompute/speech/audio": DELETE})
    assert len(reused(manifest)) == expected
    assert "/recompute/baselines/old" in reused(change(manifest, {"/recompute/baselines/old/system": "new"}))


@pytest.mark.parametrize(
    ("stressors", "expected"),
    [
        ({"noise": ["m0"], "music": ["m0"]}, 1),
        ({"noise": ["a"], "music": ["m0"]}, 1),
        ({"clean": ["m0", "m1"], "noise": ["m0"]}, 1),
        ({"noise": ["m0"], "music": ["m0", "m1"]}, 0),
    ],
)
def test_one_test_for_two_stressors(files, stressors, expected):
    manifest = scoped(pairs(("heard.stm", "a"), ("other.stm", "b")), stressors=stressors)
    assert reused(manifest) == ["/recompute/stressors"] * expected


@pytest.mark.parametrize(("tags", "expected"), [("noise;babble:5", 1), ("english;zoom", 0)])
def test_tags_may_coincide_unless_they_are_stressors(files, tags, expected):
    assert len(reused(scoped(pairs(("heard.stm", tags), column="tags")))) == expected


@pytest.mark.parametrize(
    ("hypotheses", "expected"), [(["copy.stm"], ["0"]), (["other.stm", "other.stm"], ["1"]), (["other.stm"], [])]
)
def test_one_transcript_for_two_systems(files, hypotheses, expected):
    baselines = {str(index): {"hypothesis": name} for index, name in enumerate(hypotheses)}
    manifest = scoped({"reference": "ref.stm", "hypothesis": "heard.stm"}, baselines=baselines)
    assert reused(manifest) == [f"/recompute/baselines/{name}" for name in expected]


def test_one_set_of_notes_for_two_meetings(files):
    for folder, suffix, text in ("refs", "stm", SAID), ("notes", "md", "## Summary\n" + "They ship on Friday. " * 6):
        Path(folder).mkdir()
        for meeting in "ab":
            Path(folder, f"{meeting}.{suffix}").write_text(text.replace("call", meeting))
    recompute = {"notes": {"generated": "notes", "transcript": "refs"}}
    manifest = save(Path("manifest.json"), {"product": "Acme", "claims": ["notes"], "recompute": recompute})
    assert reused(manifest) == ["/recompute/notes/generated"]


@pytest.mark.parametrize(("member", "is_copy"), [("hypothesis", False), ("hypothesis", True), ("events", True)])
def test_nine_routes_with_one_file(example, member, is_copy):
    routes = load(example)["recompute"]["routes"]
    first, *others = routes
    for id_ in others:
        if is_copy:
            shutil.copy(Path("bundle", routes[first][member]), Path("bundle", routes[id_][member]))
        else:
            change(example, {f"/recompute/routes/{id_}/{member}": routes[first][member]})
    assert len(reused(example)) == 8


@pytest.mark.parametrize(
    ("pointer", "name", "expected"),
    [
        ("/recompute/routes/offline_mode/hypothesis", "meeting/product.vtt", 0),
        ("/recompute/routes/offline_mode/baseline/hypothesis", "routes/offline_mode.vtt", 1),
        ("/baseline_comparisons/0/baseline_artifact", "meeting/product.vtt", 1),
        ("/baseline_comparisons/0/baseline_artifact", "copy.vtt", 0),
        ("/baseline_comparisons/7/baseline_artifact", "copy.vtt", 1),
    ],
)
def test_only_a_route_or_an_earlier_release_may_equal_the_product(example, pointer, name, expected):
    shutil.copy("bundle/meeting/product.vtt", "bundle/copy.vtt")
    assert len(reused(change(example, {pointer: name}))) == expected
