"""Reading scripts and writing out their words. Nothing here needs a voice."""

import json
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.audio.synth.scripts import read_scripts
from mtp_core.audio.synth.spelling import spoken_form, without_tags
from mtp_core.transcripts.times import Damage

SCRIPT = """# A comment: with a colon.
Zoë: We meet at 10:30.
Tom Li (interrupts): Why?
(pause 2 s)
Zoë (voice voices/a.onnx): Because it
    suits me.
Tom Li (interrupts 1.5 s): Fine.
"""
TURNS = [
    ("Zoë", "We meet at 10:30.", None, None),
    ("Tom Li", "Why?", -0.8, None),
    ("Zoë", "Because it suits me.", 2, "voices/a.onnx"),
    ("Tom Li", "Fine.", -1.5, None),
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def turns_of(content, name="talk.txt", encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    (script,), _ = read_scripts(name, Path("out"), encoding)
    return [(line.speaker, line.text, line.gap_s, line.voice) for line in script.lines]


@pytest.mark.parametrize(
    ("content", "name", "encoding"),
    [
        (SCRIPT, "talk.txt", "utf-8"),
        (SCRIPT, "talk", "cp1252"),
        (SCRIPT.replace("\n", "\r\n\r\n"), "talk.txt", "utf-16"),
        (SCRIPT.replace("Zoë:", "- **Zoë:**"), "talk.md", "utf-8-sig"),
        (SCRIPT.replace("(interrupts 1.5 s): ", "[Interrupting by 1,5 seconds] :\t"), "talk.txt", "utf-8"),
        (SCRIPT.replace("Zoë (", "Zoe\u0308\xa0("), "talk.txt", "utf-8"),
    ],
)
def test_a_script_reads_the_same_however_it_is_typed_and_saved(content, name, encoding):
    assert turns_of(content, name, encoding) == TURNS


def test_json_says_the_same():
    rows = [dict(zip(("speaker", "text", "gap_s", "voice"), turn, strict=True)) for turn in TURNS]
    lines = [{key: value for key, value in row.items() if value is not None} for row in rows]
    assert turns_of(json.dumps({"kind": "mtp.synth_script.v1", "lines": lines}), "talk.json") == TURNS


@pytest.mark.parametrize("member", [{"gap": 1}, {"gap_s": 61}, {"text": " "}])
def test_a_wrong_or_misspelt_member_is_refused(member):
    document = {"kind": "mtp.synth_script.v1", "lines": [{"speaker": "A", "text": "Hello.", **member}]}
    with pytest.raises(mtp.DataError, match=r"talk\.json:1\b"):
        turns_of(json.dumps(document), "talk.json")


def test_a_transcript_keeps_its_gaps_and_overlaps():
    stm = "m 1 A 1 5 one\nm 1 B 2 3 two\nm 1 B 5.5 6 three\n"
    assert turns_of(stm, "m.stm") == [("A", "one", None, None), ("B", "two", -3, None), ("B", "three", 0.5, None)]


def test_prose_has_one_speaker():
    assert turns_of("We meet at 10:30 today.\n") == [("Speaker", "We meet at 10:30 today.", None, None)]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("A: Hello.\nand nobody says this at 10:30\n", 2, "names no speaker"),
        ("A: Hello.\nB (interupts): No.\n", 2, "is no direction"),
        ("A: Hello.\n(interrupts)\nB: No.\n", 2, "only a pause"),
        ("A: Hello.\n(pause)\nB (interrupts): No.\n", 3, "keep one"),
        ("A: Hello.\nB (pause 500): No.\n", 2, "60 s at most"),
        ("A (interrupts): Hello.\n", 1, "nobody to interrupt"),
        ("A: Hello.\nB: ...\n", 2, "no words"),
        ("A (voice a.onnx): Hello.\nA (voice b.onnx): No.\n", 2, "already has the voice"),
        ("# Nothing\n", 1, "no words"),
        ("", 1, "no words"),
        pytest.param("A: " + "word " * 30_000, 1, "split it", id="too long"),
    ],
)
def test_a_bad_script_names_the_line(content, line, cause):
    with pytest.raises(mtp.InvalidInput, match=cause) as caught:
        turns_of(content)
    assert [(notice.path, notice.line) for notice in caught.value.findings] == [("talk.txt", line)]


def test_the_shipped_scripts_are_meetings_with_overlap():
    scripts, findings = read_scripts("builtin", Path("out"), None)
    assert (len(scripts), findings) == (6, [])
    for script in scripts:
        assert 2 <= len({line.speaker for line in script.lines}) <= 4
        assert any((line.gap_s or 0) < 0 for line in script.lines)
        assert all(spoken_form(line.text, is_english=True) == line.text for line in script.lines)
    with pytest.raises(FileNotFoundError, match="`standup`"):
        read_scripts("stand-up", Path("out"), None)


def test_a_folder_leaves_out_voices_and_the_output():
    for name in "a.txt", "b/a.txt", "out/suite.json", "v.onnx", "v.onnx.json", "README.md":
        Path("scripts", name).parent.mkdir(exist_ok=True)
        Path("scripts", name).write_text("A: Hello.")
    assert [script.id for script in read_scripts("scripts", Path("scripts/out"), None)[0]] == ["a", "b/a"]
    Path("scripts/A.md").write_text("A: Hello.")
    with pytest.raises(mtp.UsageError, match="rename one"):
        read_scripts("scripts", Path("scripts/out"), None)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("$4,500, or 15%.", "four thousand five hundred dollars, or fifteen percent."),
        ("£1.05 and €2.5m", "one pound and five pence and two point five million euros"),
        ("the 21st at 9:05 or 10:00", "the twenty-first at nine oh five or ten o'clock"),
        ("2026, 2005 and the 1990s", "twenty twenty-six, two thousand five and the nineteen nineties"),
        ("-3.14 in Q3, room 007", "minus three point one four in Q three, room zero zero seven"),
        ("3-5 days, a 30-day trial", "three to five days, a thirty day trial"),
        ("Dr. Li & Co, e.g. phase II, etc.", "Doctor Li and Co, for example phase two, et cetera."),
        ("jo@example.com’s", "jo at example dot com's"),
        ("at 3 p.m. sharp", "at three PM sharp"),
    ],
)
def test_english_is_written_out(typed, said):
    assert spoken_form(typed, is_english=True) == said


@pytest.mark.parametrize(("text", "is_english"), [("a * b", True), ("😀", True), ("你好", True), ("um 5 Uhr", False)])
def test_what_cannot_be_written_out_is_refused(text, is_english):
    with pytest.raises(Damage, match="write it as it is spoken"):
        spoken_form(text, is_english=is_english)


def test_tags_and_raw_phonemes_are_not_speech():
    text, tags = without_tags("So [laughs] <unk> {gap} [[hə]] yes (really)")
    assert (text.split(), len(tags)) == (["So", "yes", "(really)"], 4)
