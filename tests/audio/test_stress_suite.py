"""`mtp stress` as a whole: its references, its folder and its errors."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

import mtp_core as mtp
from mtp_core.audio.files import is_synthetic, write_audio
from mtp_core.audio.stress import track
from mtp_core.audio.suite import item_id, read_suite
from mtp_core.base import extras
from tests.audio.sounds import RATE, Made, band_power, mask_of, pitch_hz, snr_db, voice, write_voice
from tests.support import load, save

STM = "{0} 1 {0}_ann 0 1 good morning\n{0} 1 {0}_bob 1 3 hello there\n"
WORDS = [{"word": "good", "start": 0.1, "end": 0.4}, {"word": "morning", "start": 0.5, "end": 1.0}]
REFERENCES = {
    "turns.rttm": "SPEAKER a 1 0 1.2 <NA> <NA> ann <NA> <NA>\nSPEAKER a 1 1.2 1.8 <NA> <NA> bob <NA> <NA>\n",
    "ignored.stm": "a 1 ann 0 1 good morning\na 1 bob 1 2.5 hello\na 1 x 2.5 3 ignore_time_segment_in_scoring\n",
    "names.vtt": "WEBVTT\n\n00:00.000 --> 00:01.000\n<v Ann Lee>good\n\n00:01.000 --> 00:03.000\n<v Bo B>hello\n",
    "nameless.srt": "1\n00:00:00,000 --> 00:00:01,000\ngood morning\n\n2\n00:00:01,000 --> 00:00:03,000\nhello\n",
    "untimed.txt": "Ann: good morning\nBob: hello there\nAnn: shall we\n",
    "estimated.txt": "Ann  0:00\ngood morning\n\nBob  0:02\nhello there, and welcome to all of you\n",
    "clock.txt": "[Ann] 14:00:05\ngood morning\n\n[Bob] 14:00:07\nhello there\n",
    "words.json": json.dumps(
        {
            "segments": [
                {"start": 0.1, "end": 1.0, "text": "good morning", "speaker": "A", "words": WORDS},
                {"start": 1.0, "end": 3.0, "text": "hello", "speaker": "B"},
            ]
        }
    ),
}


@pytest.fixture(autouse=True)
def recordings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refs").mkdir()
    add_recording("a")


def add_recording(name, **options):
    write_voice(f"audio/{name}.wav", 3, **options)
    Path(f"refs/{name}.stm").write_text(STM.format(name))


def stress(*conditions, output="suite", **options):
    return mtp.stress("audio", "refs", output=output, conditions=conditions or None, **options)


def contents(folder):
    files = [file for file in Path(folder).rglob("*") if file.is_file() and file.name != ".mtp.lock"]
    return {file.relative_to(folder): file.read_bytes() for file in files}


def digests(suite):
    return {item["id"]: item["sha256"] for item in suite["items"]}


def test_the_command_writes_a_valid_suite_with_true_hashes(run):
    outcome = run("stress", "audio", "--reference", "refs", "-o", "suite", "--condition", "noise:5", "--format", "json")
    suite = load(Path("suite/suite.json"))
    assert outcome[0] == 0
    assert json.loads(outcome[1]) == suite
    assert mtp.validate("suite/suite.json").contract == "audio_suite"
    assert [item["id"] for item in suite["items"]] == ["a__clean", "a__noise_5"]
    recorded = {f"suite/{item['audio']}": item["sha256"] for item in suite["items"]}
    recorded |= {f"suite/{item['reference']}": item["reference_sha256"] for item in suite["items"]}
    recorded |= dict(zip(["audio/a.wav", "refs/a.stm"], [row["sha256"] for row in suite["inputs"]], strict=True))
    assert recorded == {path: hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in recorded}
    assert suite["libraries"]["numpy"] == np.__version__


def test_the_same_seed_gives_the_same_bytes():
    first, _, other = stress(output="first"), stress(output="second"), stress(output="other", seed=1)
    assert contents("first") == contents("second")
    unchanged = {id_ for id_, _ in digests(first).items() & digests(other).items()}
    assert unchanged == {"a__clean", "a__telephone", "a__opus_8", "a__clipping_20"}


def test_another_recording_or_condition_changes_no_item():
    alone = stress("noise:5", "music:5", "babble:5")
    add_recording("A0", seed=1)
    assert digests(alone).items() < digests(stress("noise:0", "babble:5", "music:5", "noise:5")).items()


@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_scores_as_the_original_does(name):
    Path(name).write_text(REFERENCES[name])
    made = Made("suite", mtp.stress("audio/a.wav", name, output="suite", conditions=["noise:5", "overlap:0"]))
    hypothesis = b"a 1 x 0 0.3 good\na 1 y 0.3 2.9 morning hello all\n"

    def scores(reference):
        metrics = mtp.score(reference, hypothesis).metrics
        return {name: (score.errors, score.total, score.is_estimate) for name, score in metrics.items()}

    assert made.reference("noise:5") == made.reference("clean")
    assert scores(made.reference("clean")) == scores(name)
    original, saved, joined = map(mtp.read_transcript, (name, made.reference("clean"), made.reference("overlap:0")))
    assert saved.frame.drop("recording", "id").equals(original.frame.drop("recording", "id"))
    assert joined.frame.height > original.frame.height
    assert joined.unscored.equals(original.unscored)
    assert ("" in joined.frame["text"]) == (name == "turns.rttm")
    assert joined.frame["start"].has_nulls() == (name in ("untimed.txt", "clock.txt"))
    assert joined.frame["speaker"].has_nulls() == (name == "nameless.srt")


def test_the_added_words_keep_their_times():
    Path("words.json").write_text(REFERENCES["words.json"].replace('"B"', '"A"'))
    made = Made("suite", mtp.stress("audio/a.wav", "words.json", output="suite", conditions=["overlap:0"]))
    span = mtp.read_transcript(made.reference("overlap:0")).frame.filter(speaker="added_talker_1").row(0, named=True)
    assert (span["words"][0]["start"], span["words"][-1]["end"]) == (span["start"], span["end"])


def test_the_second_talker_comes_from_another_recording_with_its_mark():
    add_recording("b")
    write_audio("audio/b.wav", voice(3, pitch_hz=160).astype(np.float32), RATE, is_synthetic=True)
    made = Made("suite", stress("overlap:0"), "a")
    assert made.step("overlap:0")["talker_source"] == "b"
    assert pitch_hz(made.added("overlap:0")) == pytest.approx(160, abs=8)
    for condition, is_marked in ("clean", False), ("overlap:0", True):
        item = made.items[condition]
        assert item["synthetic"] == is_synthetic(f"suite/{item['audio']}") == is_marked


def test_a_turn_with_another_voice_in_it_is_not_added():
    add_recording("b")
    Path("refs/b.stm").write_text("b 1 cy 0 2 crossed\nb 1 di 1.5 2.2 talk\nb 1 di 2.2 3 alone\n")
    made = Made("suite", stress("overlap:0"), "a")
    assert set(mtp.read_transcript(made.reference("overlap:0")).frame.filter(speaker="added_talker_1")["text"]) == {
        "alone"
    }


@pytest.mark.parametrize("kind", ["noise", "music", "babble"])
def test_the_users_sounds_are_what_is_added(kind):
    Path("sounds").mkdir()
    for hz in 3000, 5000:
        soundfile.write(f"sounds/{hz}.flac", 0.5 * np.sin(2 * np.pi * hz * np.arange(22050) / 44100), 44100)
    suite = stress(f"{kind}:3", **{kind: "sounds"})
    made = Made("suite", suite)
    added = made.added(f"{kind}:3")
    for hz in 3000, 5000:
        assert band_power(added, hz - 50, hz + 50) > 0.45 * band_power(added, 0, 8000)
    assert snr_db(made.sound("clean"), added, mask_of([(0, 3)], 3 * RATE)) == pytest.approx(3, abs=0.05)
    assert [row["name"] for row in suite["inputs"] if row["role"] == kind] == ["3000.flac", "5000.flac"]


def test_a_recording_is_not_part_of_its_babble():
    add_recording("b", seed=1)
    assert Made("suite", stress("babble:0", babble="audio"), "a").step("babble:0")["files"] == ["b.wav"]


def test_a_suite_is_stressed_from_its_clean_items():
    direct = stress("noise:5", "telephone")
    again = mtp.stress("suite", output="again", conditions=["noise:5", "telephone"])
    assert again["items"] == direct["items"]
    with pytest.raises(mtp.UsageError, match="would be replaced"):
        mtp.stress("suite", output="suite")
    write_voice("suite/audio/a__clean.wav", 3, seed=9)
    with pytest.raises(mtp.DataError, match="has changed"):
        mtp.stress("suite", output="again")


def test_a_rerun_removes_only_what_it_wrote():
    stress("noise:5", "noise:6", "noise:7", output="audio/suite")
    for name in "mine.txt", "a__noise_6.wav":
        Path("audio/suite/audio", name).write_text("mine")
    Path("audio/suite/audio/a__noise_6.wav").rename("audio/suite/audio/a__noise_6.txt")
    suite = stress("noise:7", output="audio/suite", seed=1)
    assert [item["condition"] for item in suite["items"]] == ["clean", "noise:7"]
    names = {file.name for file in contents("audio/suite/audio")}
    assert names == {"a__clean.wav", "a__noise_7.wav", "a__noise_6.txt", "mine.txt"}


def test_a_changed_file_is_neither_replaced_nor_removed():
    stress("noise:5")
    Path("suite/audio/a__noise_5.wav").write_text("mine")
    with pytest.raises(mtp.UsageError, match="not as mtp wrote it"):
        stress("noise:5")
    stress("noise:6")
    assert Path("suite/audio/a__noise_5.wav").read_text() == "mine"


def test_a_failed_run_leaves_the_earlier_suite():
    stress("noise:5")
    before = contents("suite")
    add_recording("b", gain=0)
    with pytest.raises(mtp.DataError, match="silent"):
        stress("noise:5", seed=1)
    assert contents("suite") == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-9000]), "is cut short"),
        (lambda path: path.write_bytes(b""), "is empty"),
        (lambda path: path.write_text("Minutes"), "is not audio"),
        (lambda path: write_voice(path, 3, gain=0), "is silent"),
        (lambda path: write_voice(path, 5, turns=[(4, 5)]), "is silent wherever"),
        (lambda path: write_voice(path, 2), "lasts 2.0 s, but its reference"),
    ],
)
def test_bad_audio_gets_a_clear_error(run, spoil, message):
    spoil(Path("audio/a.wav"))
    code, _, errors = run("stress", "audio", "--reference", "refs", "--output", "suite")
    assert code == 1
    assert errors.startswith(f"{Path('audio/a.wav')}: {message}")
    assert contents("suite") == {}


@pytest.mark.parametrize(
    "condition",
    ["noize:5", "noise", "noise:nan", "noise:5+", "telephone:3", "room", "room:700", "loss:101", "opus:1", ""],
)
def test_a_wrong_condition_is_a_usage_error(run, condition):
    assert run("stress", "audio", "--reference", "refs", "--output", "suite", "--condition", condition)[0] == 2
    assert not Path("suite").exists()


def test_what_does_not_pair_is_named():
    Path("refs/b.stm").write_text(STM.format("b"))
    assert [row["rule"] for row in stress("clean", noise="audio")["findings"]] == ["audio-missing", "unused-sounds"]
    write_voice("audio/c.wav", 3)
    with pytest.raises(mtp.DataError, match="lacks the recording"):
        stress()


def test_a_missing_extra_gives_the_hint(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(mtp.UsageError, match=r"\[audio\]"):
        stress()


def test_ids_are_safe_and_distinct():
    sources = ["a/b", "a_b", "a b", "../a", "con", "nul.x", "x" * 300, "x" * 301, "会议"]
    ids = [item_id(source, "room:0.7+noise:-5") for source in sources]
    assert len(set(ids)) == len(ids)
    assert [id_ for id_ in ids if set(id_) & set("/: ") or id_.startswith((".", "nul.")) or len(id_) > 200] == []


@pytest.mark.parametrize("path", ["../a.wav", "/a.wav", "C:a.wav", "audio/../../a.wav"])
def test_a_suite_by_hand_must_stay_in_its_folder(path):
    item = {"id": "a", "source": "a", "condition": "clean", "audio": "a.wav", "reference": "a.stm", "sha256": "0" * 64}
    save(Path("audio/suite.json"), {"items": [item]})
    assert read_suite("audio") == (Path("audio"), {"items": [item]})
    with pytest.raises(mtp.UsageError, match="is not from"):
        stress(output="audio")
    save(Path("audio/suite.json"), {"items": [item | {"audio": path}]})
    with pytest.raises(mtp.DataError, match="/items/0/audio"):
        read_suite("audio")


def test_sound_in_temporary_files_gives_the_same_bytes(monkeypatch):
    write_voice("audio/a.wav", 9)
    conditions = ["overlap:5+room:0.3+babble:10+telephone", "noise:5+clipping:5"]
    in_memory = stress(*conditions)
    monkeypatch.setattr(track, "_MOST_IN_MEMORY", RATE)
    assert digests(stress(*conditions, output="on_disk")) == digests(in_memory)


def test_by_default_no_talker_is_added_where_its_words_have_no_place():
    Path("a.txt").write_text("we ship on friday")
    suite = mtp.stress("audio/a.wav", "a.txt", output="suite")
    assert [item["condition"] for item in suite["items"]] == suite["settings"]["conditions"]
    assert (len(suite["items"]), len({item["reference"] for item in suite["items"]})) == (13, 1)
    assert "no-overlap" in [finding["rule"] for finding in suite["findings"]]
