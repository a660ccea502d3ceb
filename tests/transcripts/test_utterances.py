"""Sets of utterances, which pair by id."""

import json

import pytest

import mtp_core as mtp
from tests.transcripts.more_samples import UTTERANCE_LISTS
from tests.transcripts.samples import read
from tests.transcripts.test_formats import SAVED


def texts(transcript):
    return transcript.frame.select("recording", "text").rows()


def wer(reference, hypothesis):
    score = mtp.score(reference, hypothesis, metrics=["wer"], normalize="basic")["wer"]
    return score.errors, score.total


def manifest(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", UTTERANCE_LISTS)
def test_each_utterance_is_a_recording(name, way):
    format_, content = UTTERANCE_LISTS[name]
    transcript = read(SAVED[way](content))
    assert texts(transcript) == [("ann_001", "Shall we start?"), ("bo_002", "Yes, go.")]
    assert transcript.format == format_


@pytest.mark.parametrize("name", UTTERANCE_LISTS)
def test_any_two_layouts_pair_in_any_order(name):
    assert wer(read(UTTERANCE_LISTS[name][1]), b"bo_002 yes no\nann_001 shall we start") == (1, 5)


def test_an_utterance_without_words_is_silence_and_a_missing_one_is_deleted():
    reference = b"utt1 one two\nutt2 three\nutt3 four"
    assert read("utt1 one two\nutt2\n").recordings == ("utt1", "utt2")
    assert wer(reference, b"utt1 one two\nutt2") == (2, 4)


PREDICTED = [
    {"audio_filepath": "a.wav", "text": "one two", "pred_text": "one too"},
    {"audio_filepath": "b.wav", "text": "three", "pred_text": ""},
]


@pytest.mark.parametrize(
    "content",
    [
        manifest(*PREDICTED),
        manifest(*PREDICTED).replace("pred_text", "pred_text_conformer"),
        "path,sentence,prediction\na.wav,one two,one too\nb.wav,three,\n",
    ],
)
def test_a_file_with_both_texts_serves_as_either_side(content):
    both = read(content)
    assert texts(both) == [("a", "one too")]
    assert wer(both, both) == (2, 3)


def test_the_texts_of_several_systems_are_refused():
    with pytest.raises(mtp.InvalidTranscript, match="several systems"):
        read(manifest({"audio_filepath": "b.wav", "pred_text_a": "x", "pred_text_b": "y"}), format="rows")


def test_a_manifest_of_one_line():
    assert texts(read(manifest(PREDICTED[0]))) == [("a", "one too")]


def test_files_of_one_name_keep_the_folders_that_tell_them_apart():
    rows = [{"audio_filepath": f"/data/{folder}/1.wav", "text": "hi"} for folder in ("ann", "bo")]
    assert read(manifest(*rows)).recordings == ("ann/1", "bo/1")


def test_the_clips_of_a_meeting_stay_one_recording():
    rows = [{"audio": f"{start}.wav", "start": start, "end": start + 1, "text": "hi there"} for start in (1, 3)]
    assert read(rows).recordings == ("call",)
    assert read([row | {"start": 0} for row in rows]).recordings == ("1", "3")


def test_quotation_marks_in_common_voice_are_text():
    content = 'path\tsentence\na.mp3\t"Go," she said.\nb.mp3\t"Never closed\nc.mp3\t"""Go,"" he said."\n'
    assert [text for _, text in texts(read(content))] == ['"Go," she said.', '"Never closed', '"Go," he said.']


def test_alternatives_in_a_trn_reference():
    assert wer(b"we { could / can } ship (a_001)\nyes (a_002)", b"<s> we can ship </s> (a_001 -42)\nno (a_002 -7)") == (
        1,
        4,
    )


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("1272-128104-0000 MISTER QUILTER\n", "1272-128104.trans.txt"),
        ("1 one\n2 two\n", "text"),
        ("0001 one\n0002 two\n", "a.txt"),
        ("BAC009S0764W0121 你好\nBAC009S0764W0122 再见\n", "a.txt"),
        ("a.wav\tone\nb.wav\ttwo\n", "a.tsv"),
    ],
)
def test_ids(content, name):
    transcript = read(content, name)
    assert (transcript.format, len(transcript.recordings)) == ("kaldi", content.count("\n"))


@pytest.mark.parametrize(
    "prose",
    [
        "COVID-19 slowed us.",
        "COVID-19 slowed us.\nGPT-4 did not.",
        "Q1 was slow.\nQ2 was not.",
        "2019 was slow.\n2020 was not.",
        "1. Start\n2. Stop",
        "Well-known names came.\nFollow-up is due.",
        "SPEAKER_00 hello\nSPEAKER_01 hi",
        "2026-03-02 we met\n2026-03-09 we met again",
        "That was funny (laughs)\nIt was (2019)",
    ],
)
def test_prose_has_no_ids(prose):
    assert read(prose).recordings == ("call",)


@pytest.mark.parametrize(
    ("content", "name", "line", "cause"),
    [
        ("a_1 one\na_2 two\na_1 three\n", "text", 3, "listed twice"),
        ("a_1 one\nand more\na_2 two\n", "text", 2, "opens with a word"),
        ("one (a_1)\ntwo\n", "a.trn", 2, "`words (id)`"),
        (manifest(PREDICTED[0], {"audio_filepath": "b.wav", "text": "x"}), "a.json", 2, "pred_text"),
    ],
)
def test_damage(content, name, line, cause):
    with pytest.raises(mtp.InvalidTranscript) as raised:
        read(content, name)
    (finding,) = raised.value.findings
    assert (finding.line, cause in finding.message) == (line, True), finding


@pytest.mark.parametrize("more", [{"speaker": "Ann"}, {"start": 1, "end": 2}, {"is_final": True}])
def test_the_turns_of_a_meeting_may_have_ids_of_utterances(more):
    rows = [{"utterance_id": f"utt_00{number}", "text": text, **more} for number, text in enumerate(["Go.", "Now."])]
    assert read(manifest(*rows)).frame["recording"].n_unique() == 1


def test_a_table_of_turns_may_have_ids_of_utterances():
    assert read("utt_id,speaker,text\nutt_001,Ann,Go.\nutt_002,Bo,Now.\n", "a.csv").frame["recording"].n_unique() == 1


def test_unnamed_cells_are_not_taken_for_speech():
    with pytest.raises(mtp.DataError, match=":1: the line has several cells"):
        read("LJ001-0001|In 1984.|In nineteen eighty-four.\nLJ001-0002|Go.|Go.\n", "a.txt")
    named = read("utt_id|text|other\nLJ001-0001|In 1984.|In nineteen eighty-four.\nLJ001-0002|Go.|Go.\n", "a.txt")
    assert texts(named) == [("LJ001-0001", "In 1984."), ("LJ001-0002", "Go.")]


def test_untimed_rows_with_the_ids_of_the_reference_are_scored_in_its_order(tmp_path):
    rows = ["1,the kiln is hot", "2,we ship on monday", "3,buy a ferry ticket"]
    for name, own in ("said", rows), ("heard", rows[:0:-1]):
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,text", *own]))
    (tmp_path / "pairs.csv").write_text("meeting,system,reference,hypothesis\nm,it,said.csv,heard.csv\n")
    for scores in mtp.score(tmp_path / "said.csv", tmp_path / "heard.csv"), *mtp.score_pairs(tmp_path / "pairs.csv"):
        assert scores["wer"].parts == {"substitutions": 0, "deletions": 4, "insertions": 0}
