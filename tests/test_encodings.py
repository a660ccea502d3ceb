"""Bytes become text by a byte-order mark, as UTF-8 or in the stated encoding, and never by a guess."""

import json
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.decoding import file_text
from mtp_core.measuring.reading import read_table
from tests.notes.test_word import document

SPEECH = "Ann: we start now.\nZoë: the café opens on Friday.\n"
NOTES = "## Decisions\n\n- The café opens on Friday.\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refusal_of(data, encoding=None):
    with pytest.raises(mtp.InvalidInput) as raised:
        file_text(data, "a.txt", encoding)
    (finding,) = raised.value.findings
    return finding


@pytest.mark.parametrize("stated", [None, "cp1251", "utf-16-be"])
@pytest.mark.parametrize("saved_as", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_decides(saved_as, stated):
    assert file_text(f"\ufeff{SPEECH}".encode(saved_as), "a.txt", stated) == SPEECH


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(SPEECH, "cp1252"), (SPEECH, "utf-16-be"), ("Привет", "cp1251"), ("Привет", "utf-16-le"), ("会議", "iso2022_jp")],
)
def test_a_stated_encoding_is_read_and_leaves_utf8_files_alone(text, encoding):
    assert file_text(text.encode(encoding), "a.txt", encoding) == text
    assert file_text(text.encode(), "a.txt", encoding) == text


def test_another_encoding_is_refused_with_its_place_cause_and_fix():
    finding = refusal_of(SPEECH.encode("cp1252"))
    assert (finding.rule, finding.path, finding.line) == ("encoding", "a.txt", 2)
    assert "0xeb is not UTF-8" in finding.message
    assert '`encoding="cp1252"`' in finding.message


@pytest.mark.parametrize("stated", [None, "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [SPEECH, "yes", "Привет", "สวัสดี"])
def test_utf16_without_a_mark_is_no_text(text, encoding, stated):
    assert "UTF-16 without a byte-order mark" in refusal_of(text.encode(encoding), stated).message


@pytest.mark.parametrize("name", ["cp125", "base64"])
def test_an_unknown_encoding_is_refused_though_no_file_needs_it(name):
    with pytest.raises(mtp.UsageError, match="unknown encoding"):
        file_text(b"plain", "a.txt", name)


def test_notes_and_their_transcript_take_an_encoding():
    Path("call.txt").write_bytes(SPEECH.encode("cp1252"))
    Path("notes.md").write_bytes(NOTES.encode("cp1252"))
    with pytest.raises(mtp.InvalidInput, match=r"notes\.md:3"):
        mtp.score_notes("notes.md", SPEECH.encode())
    result = mtp.score_notes("notes.md", "call.txt", encoding="cp1252")
    assert result["metrics"] == mtp.score_notes(NOTES.encode(), SPEECH.encode())["metrics"]
    assert result["recipe"]["encoding"] == result["recipe"]["transcript"]["encoding"] == "cp1252"


def test_labels_take_an_encoding():
    row = {"id": "é", "source": SPEECH, "claim": "The café opens on Friday.", "label": True}
    Path("labels.jsonl").write_bytes(json.dumps(row, ensure_ascii=False).encode("cp1252"))
    assert mtp.calibrate("labels.jsonl", encoding="cp1252")["rows"][0]["id"] == "é"


def test_a_bad_byte_far_down_a_table_is_not_replaced():
    rows = "event,time_ms,speaker\n" + "speech_end,1,Ann\n" * 9_000 + "speech_end,2,Zoë\n"
    Path("events.csv").write_bytes(rows.encode("cp1252"))
    with pytest.raises(mtp.InvalidInput, match=r"events\.csv:9002: byte 0xeb"):
        read_table("events.csv", "EventRow")
    assert read_table("events.csv", "EventRow", encoding="cp1252").frame.height == 9_001


def test_no_words_of_a_word_document_are_lost():
    runs = [
        "<w:r><w:t>one</w:t><w:cr/><w:t>co</w:t><w:noBreakHyphen/><w:t>op</w:t><w:softHyphen/><w:t>ts </w:t></w:r>",
        '<w:fldSimple w:instr="AUTHOR"><w:r><w:t>field </w:t></w:r></w:fldSimple>',
        '<w:dir w:val="rtl"><w:r><w:t>שלום </w:t></w:r></w:dir>',
        "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:ins><w:r><w:t>added</w:t></w:r></w:ins>",
    ]
    assert file_text(document(f"<w:p>{''.join(runs)}</w:p>"), "a.docx") == "one\nco-opts field שלום added\n"


def test_a_notice_is_a_finding_with_one_shape():
    assert mtp.Notice is mtp.Finding
    (of_document,) = mtp.validate(b"{").findings
    assert of_document.to_dict().keys() == refusal_of(b"\xff").to_dict().keys()
    assert mtp.Finding(**of_document.to_dict()) == of_document


def saved_as_cp1252(name, text):
    Path(name).write_bytes(text.encode("cp1252"))
    return name


def test_a_score_reads_each_of_its_files_in_the_stated_encoding():
    reference = saved_as_cp1252("ref.stm", "réunion 1 Zoë 0 2 the café opens\n")
    Path("hyp.stm").write_text("réunion 1 Zoë 0 2 the caffè opens\n", encoding="utf-8")
    options = {
        "uem": saved_as_cp1252("all.uem", "réunion 1 0 2\n"),
        "keywords": saved_as_cp1252("keywords.txt", "café\n"),
        "equivalences": saved_as_cp1252("same.txt", "café = caffè\n"),
        "metrics": ["wer", "sa_wer", "der"],
        "encoding": "cp1252",
    }
    saved_as_cp1252("names.json", '{"Zoë": "Zoë"}')
    saved_as_cp1252(
        "pairs.csv", "meeting,system,reference,hypothesis,speaker_map\nréunion,é,ref.stm,hyp.stm,names.json"
    )
    for scores in mtp.score(reference, "hyp.stm", **options), *mtp.score_pairs("pairs.csv", **options):
        assert [scores[metric].rate for metric in options["metrics"]] == [0, 0, 0]


def test_measures_take_an_encoding():
    events = saved_as_cp1252("events.csv", "event,durée\nspeech_end,0\nturn_detected,250\n")
    latency = mtp.measure_latency(events, columns={"time_ms": "durée"}, encoding="cp1252")
    assert 250 in latency["metrics"].values()
    trials = saved_as_cp1252("trials.csv", "label,résultat\ngenuine,0.9\nimpostor,0.1\n")
    assert mtp.measure_voice(trials, columns={"score": "résultat"}, encoding="cp1252")["counts"]["genuine_trials"] == 1


def test_a_judge_takes_an_encoding():
    judge = mtp.Judge(engine="local", model="any", encoding="cp1252")
    request = judge.requests(saved_as_cp1252("notes.md", NOTES), transcript=saved_as_cp1252("call.txt", SPEECH))[0]
    assert "The café opens" in request.context + request.question
    assert "Zoë: the café" in request.context + request.question
