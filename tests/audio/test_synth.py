"""What the real voices make, measured."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import mtp_core as mtp
from mtp_core.adversarial.generating import sound_of
from mtp_core.audio.files import is_synthetic
from mtp_core.audio.synth.backgrounds import background
from mtp_core.audio.synth.voices import find_model
from tests.audio.sounds import RATE, mask_of
from tests.support import load

pytest.importorskip("piper", reason="the `synth` extra is absent")

VOICES = ["en_US-ljspeech-medium", "en_US-john-medium"]
SCRIPT = """Ann: We only owe $20 now. [laughs]
Bob (interrupts 0.5 s): Are we all on the line?
(pause 1 s)
Cy: We only owe $20 now.
"""


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("synth")
    (folder / "talk.txt").write_text(SCRIPT)
    mtp.synth(folder / "talk.txt", output=folder / "out", voices=VOICES)
    return folder / "out"


def between(samples, start_s, end_s):
    return samples[round(start_s * RATE) : round(end_s * RATE)]


def level_db(samples):
    return 10 * np.log10(np.mean(samples**2) + 1e-20)


def pitch_hz(samples):
    """The median over the voiced frames, by autocorrelation."""
    pitches = []
    for frame in samples[: len(samples) // 640 * 640].reshape(-1, 640):
        correlation = np.correlate(frame, frame, "full")[639:]
        lag = 40 + correlation[40:250].argmax()
        if correlation[lag] > 0.5 * correlation[0] > 0:
            pitches.append(RATE / lag)
    return np.median(pitches)


def assert_sound_fills(samples, times):
    """Sound reaches both ends of each stretch, and there is none outside them."""
    assert not samples[~mask_of(times, len(samples))].any()
    for start, end in times:
        assert -34 < level_db(between(samples, start, end)) < -22
        assert level_db(between(samples, start, start + 0.03)) > -65
        assert level_db(between(samples, end - 0.03, end)) > -65


def test_the_reference_is_where_the_sound_is(spoken):
    samples, rate = soundfile.read(spoken / "audio/talk.wav")
    ann, bob, cy = rows = load(spoken / "reference/talk.seglst.json")
    assert (rate, samples.ndim) == (16000, 1)
    assert_sound_fills(samples, [(row["start_time"], row["end_time"]) for row in rows])
    assert ann["end_time"] - bob["start_time"] == pytest.approx(0.5)
    assert cy["start_time"] - bob["end_time"] == pytest.approx(1)
    assert ann["words"] == "We only owe twenty dollars now."


def test_voices_differ_even_where_a_model_is_shared(spoken):
    samples, _ = soundfile.read(spoken / "audio/talk.wav")
    ann, bob, cy = load(spoken / "reference/talk.seglst.json")
    first = pitch_hz(between(samples, ann["start_time"], bob["start_time"]))
    assert pitch_hz(between(samples, ann["end_time"], bob["end_time"])) < 0.75 * first
    assert pitch_hz(between(samples, cy["start_time"], cy["end_time"] - 0.5)) < 0.95 * first


def test_the_suite_and_what_is_made_from_it_are_marked(spoken, tmp_path):
    suite = load(spoken / "suite.json")
    assert mtp.validate(suite).valid
    assert [finding["rule"] for finding in suite["findings"]] == ["not-spoken", "synthetic-speech"]
    stressed = mtp.stress(spoken, output=tmp_path, conditions=["noise:10", "overlap:5"])
    for folder, items in (spoken, suite["items"]), (tmp_path, stressed["items"]):
        for item in items:
            assert item["synthetic"]
            assert is_synthetic(folder / item["audio"])
            assert [notice.rule for notice in mtp.read_transcript(folder / item["reference"]).findings] == [
                "synthetic-speech"
            ]


def test_a_seed_gives_the_same_bytes_beside_another_script_and_from_voice_files(spoken, run):
    Path("scripts").mkdir()
    Path("scripts/talk.txt").write_text(SCRIPT)
    Path("scripts/other.stm").write_text("other 1 A 0 1 yes ♪\n", encoding="utf-8")
    options = [f"--voice={find_model(name).path}" for name in VOICES]
    assert run("synth", "scripts", "-o", "out", *options).code == 0
    for name in "audio/talk.wav", "reference/talk.seglst.json":
        assert Path("out", name).read_bytes() == (spoken / name).read_bytes()
    assert load("out/reference/other.seglst.json")[0]["words"] == "yes"

    earlier = soundfile.read("out/audio/other.wav")[0]
    assert run("synth", "scripts/other.stm", "-o", "out", "--seed", 1, *options).code == 0
    assert not np.array_equal(np.trim_zeros(soundfile.read("out/audio/other.wav")[0]), np.trim_zeros(earlier))
    assert not Path("out/audio/talk.wav").exists()


@pytest.mark.parametrize(
    ("script", "code", "message"),
    [
        ("A: Hi.\nA: 2 * 3\n", 1, "bad.txt:2: the voice cannot say `*`"),
        ("A (voice deep): Hi.\n", 2, "bad.txt:1: `deep` is no voice"),
        ("A (voice gone.onnx): Hi.\n", 2, "gone.onnx does not exist"),
        ("A (voice cut.onnx): Hi.\n", 2, "cut.onnx is damaged"),
        ("".join(f"P{number}: Hi.\n" for number in range(46)), 1, "bad.txt:46: a voice serves 45"),
    ],
    ids=["symbol", "voice name", "voice file", "damaged voice", "speakers"],
)
def test_a_failure_leaves_the_earlier_suite(spoken, run, script, code, message):
    shutil.copytree(spoken, "out")
    Path("cut.onnx").write_bytes(b"no model")
    shutil.copy(f"{find_model(VOICES[0]).path}.json", "cut.onnx.json")
    Path("bad.txt").write_text(script)
    outcome = run("synth", "bad.txt", "-o", "out", "--voice", VOICES[0])
    assert (outcome.code, message in outcome.err) == (code, True), outcome.err
    assert {path.name for path in Path("out").iterdir()} - {".mtp.lock"} == {"audio", "reference", "suite.json"}
    assert load("out/suite.json") == load(spoken / "suite.json")


def test_a_scenario_with_audio_follows_its_timeline_and_is_marked(run):
    name = "music_noise_false_vad"
    (silent,) = mtp.generate_scenarios("silent", classes=[name])
    assert run("adversarial", "generate", "--audio", "--class", name, "-o", "cases").code == 0
    case = load(f"cases/{name}/case.json")
    assert (case["truth"], case["needs_audio"], case["synthetic_speech"]) == (silent["truth"], False, True)
    assert "synthetic_speech" not in silent
    samples, _ = soundfile.read(f"cases/{name}/input/audio.wav")
    heard = [row for row in case["truth"]["turns"] + case["truth"]["stretches"] if row.get("what") != "silence"]
    assert_sound_fills(samples, [(row["start_ms"] / 1000, row["end_ms"] / 1000) for row in heard])

    shutil.copytree(f"cases/{name}/sample_output", f"outputs/{name}")
    outcome = run(
        "adversarial", "check", "cases", "outputs", "--class", name, "--rows", "rows.json", "--junit", "j.xml"
    )
    assert (outcome.code, "synthetic" in outcome.out, load("rows.json")[0]["synthetic_speech"]) == (0, True, True)
    assert "synthetic_speech" in Path("j.xml").read_text()
    mtp.generate_scenarios("cases", classes=[name])
    assert not Path(f"cases/{name}/input/audio.wav").exists()


def test_audio_does_not_replace_a_users_recording(tmp_path):
    (case,) = mtp.generate_scenarios(tmp_path, classes=["overlapping_similar_voices"])
    (tmp_path / case["class"] / "input/audio.wav").write_bytes(b"mine")
    with pytest.raises(mtp.UsageError, match="is not from mtp"):
        mtp.generate_scenarios(tmp_path, classes=[case["class"]], audio=True)


def test_similar_voices_are_closer_than_two_models():
    timeline = "start_s,end_s,sound,speaker,text\n0,1.5,speech,a,We are all on the line.\n"
    timeline += "2,3.5,speech,b,We are all on the line.\n"
    samples = sound_of(timeline, 0, has_similar_voices=True)
    rows = csv.DictReader(timeline.splitlines())
    first, second = (pitch_hz(between(samples, float(row["start_s"]), float(row["end_s"]))) for row in rows)
    assert 0.75 < second / first < 1 / 0.75


@pytest.mark.parametrize("name", ["music", "hold music", "fan noise", "street noise", "keyboard noise"])
def test_a_background_is_6_db_below_speech(name):
    samples = background(name, 8 * RATE, seed=1)
    assert (len(samples), level_db(samples)) == (8 * RATE, pytest.approx(-32, abs=0.3))
