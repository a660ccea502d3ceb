from types import SimpleNamespace

import pytest

import mtp_core as mtp
from mtp_core.base.docx import MAX_UNPACKED
from tests.transcripts.samples import TEAMS_DOCX, TEXT_FILES, VENDOR_JSON, read, spans, zipped

GOOD = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\nAnn: kept\n\n"
TURN = "SPEAKER m 1 0 1 <NA> <NA> a <NA> <NA>\n"
SEGMENT = {"start": 0, "end": 1, "text": "kept"}


def refused(content, name="call.txt", **options):
    with pytest.raises(mtp.InvalidTranscript) as caught:
        read(content, name, **options)
    return caught.value.findings


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (GOOD + "2\n00:75:99.000 --> 00:76:00.000\nlost\n", 8),
        (GOOD + "2\n00:00:09.000 --> 00:00:04.000\nlost\n", 8),
        (GOOD + "2\n00:00:03.000 -> 00:00:04.000\nlost\n", 8),
        (GOOD + "2\n0O:00:03.000 --> 00:00:04.000\nlost\n", 8),
        (GOOD + "2\nBo: lost\n", 8),
        (GOOD + "Bo: lost\n", 7),
        (GOOD + "2\n00:00:03.4", 8),
        (GOOD + "2", 7),
        (GOOD + "2\n00:00:03.000 --> 00:00:04.000\n<v Bo", 9),
        (GOOD + '00:00:03.000 --> 00:00:04.000\n{"speakerName":"Bo","spokenText":"lo', 8),
        ("0:00:01.000,0:00:02.000\nkept\n\n0:00:03.000,0:0\nlost\n", 4),
        ("Ann  0:01\nkept\n\nAnn  0:75\nlost\n", 4),
        ("Ann  0:01\nkept\n\nAnn  1:\nlost\n", 4),
        ("[Ann] 09:00:01\nkept\n\n[Bo", 4),
        ("09:00:01 kept\n09:0:05 lost\n", 2),
        ("00:00:00\nAnn: kept\nTranscription ended after 00:02:00\n00:00:00\nBo: lost\n", 3),
        ("A - Transcript\nBo: lost\n00:05:00\nAnn: kept\nTranscription ended after 00:06:00\n", 2),
        ("[Ann] 09:00:01\nkept\n\n[Ann] 09:0\nlost\n", 4),
        ("09:00:01 kept\n09:61:00 lost\n", 2),
        (TURN + "SPEAKER m 1 2 -1 <NA> <NA> a <NA> <NA>\n", 2),
        (TURN + "SPEAKER m 1 nan 1 <NA> <NA> a <NA> <NA>\n", 2),
        (TURN + "SPEAKER m 1 2 1 <NA> <NA> Ann Lee <NA>\n", 2),
        (TURN + "SPEAKER my call 1 2 1 <NA> <NA> a\n", 2),
        (TURN + "SPEAKER m 1 2 1 <NA>", 2),
        ("m 1 a 0 1 kept\nm 1 a 2 1 lost\n", 2),
        ("m A 0.0 1 kept\nm A 1.0 x lost\n", 2),
        ("speaker,text\nAnn,kept\nBo,one,two\n", 3),
        ('speaker,text\nAnn,kept\nBo,"open\n', 3),
        ({"segments": [SEGMENT, SEGMENT | {"end": "soon"}]}, 8),
        ({"segments": [SEGMENT, SEGMENT | {"end": 1e300}]}, 8),
        ({"segments": [SEGMENT, SEGMENT | {"text": None}]}, 8),
        ({"segments": [SEGMENT, "lost"]}, 8),
    ],
)
def test_damage_has_a_line_and_lenient_goes_on(content, line):
    assert [finding.line for finding in refused(content)] == [line]
    transcript = read(content, lenient=True)
    assert [text for *_, text in spans(transcript)] in (["kept"], [""])
    assert [finding.line for finding in transcript.findings if "skipped" in finding.message] == [line]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("Just some prose.", "a.dat", 'format="text"'),
        ("Just some prose.", "a.vtt", "no timing line"),
        ("WEBVTT\nJust some prose.", "a.vtt", "no timing line"),
        ("Just some prose.", "a.rttm", "opens no RTTM record"),
        ("Ann 9:01\nHello.\n\nBo 9:05\nHi.\n", "a.txt", 'format="text"'),
        ('{"segments": [{"text": "cut', "a.txt", "cut short"),
        ("", "a.json", "empty"),
        ("", "a.vtt", "empty"),
        ({"colour": "red"}, "a.json", "`colour`"),
        ({"error": {"code": 403, "message": "No access"}}, "a.json", "No access"),
        ({"err_code": "Bad Request", "err_msg": "corrupt audio"}, "a.json", "corrupt audio"),
        ({"status": "processing", "text": None}, "a.json", "`processing`"),
        ({"status": "error", "error": "no audio"}, "a.json", "no audio"),
        ({"TranscriptionJob": {"TranscriptionJobStatus": "FAILED"}}, "a.json", "FAILED"),
        ({"id": "n", "summary_text": "x"}, "a.json", "no `transcript`"),
        (VENDOR_JSON["meet"][1] | {"nextPageToken": "x"}, "a.json", "not the last"),
        ('{"segments": [], "segments": []}', "a.json", "more than once"),
        ("00:01:02\tAnn:\thello\n", "a.txt", "chat"),
        ("Привет, мир\n".encode("cp1251"), "a.txt", '`encoding="cp1252"`'),
        ("é and é".encode()[:-1], "a.txt", "middle of a character"),
        ("José: yes\n".encode() + "João: no\n".encode("cp1252"), "a.txt", "is not UTF-8"),
        (b"\x00\x01\xff\xfe" * 9, "a.txt", "binary"),
        (b"%PDF-1.7", "a.txt", "PDF"),
        (b"RIFF\x24\0\0\0WAVEfmt ", "a.wav", "audio or video"),
        (b"\0\0\0\x20ftypM4A ", "a.m4a", "audio or video"),
        ("FORMAL réponse\n".encode("cp1252"), "a.txt", "is not UTF-8"),
        (TEAMS_DOCX[:-30], "a.docx", "damaged"),
        (zipped('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "a.docx", "document type"),
        (b"PAR1 and nothing", "a.parquet", "damaged"),
    ],
)
def test_what_cannot_be_read_names_its_cause(content, name, cause):
    assert cause in refused(content, name)[0].message


def test_a_docx_that_unpacks_past_the_limit():
    assert refused(zipped(" " * (MAX_UNPACKED + 1)))[0].rule == "input-limit"


def test_a_stream_needs_only_a_read_method():
    stream = SimpleNamespace(read=lambda size: GOOD.encode())
    assert spans(mtp.read_transcript(stream)) == [("Ann", 1000, 2000, "kept")]


def test_all_the_pages_of_meet_read_as_one():
    first, second = ([entry] for entry in VENDOR_JSON["meet"][1]["transcriptEntries"])
    pages = [{"transcriptEntries": first, "nextPageToken": "x"}, {"transcriptEntries": second}]
    assert spans(read(pages)) == VENDOR_JSON["meet"][2]


def test_a_folder_is_one_corpus(tmp_path):
    (tmp_path / "week").mkdir()
    (tmp_path / "a.vtt").write_text(TEXT_FILES["zoom"][1])
    (tmp_path / "week/a.txt").write_text(TEXT_FILES["otter"][1])
    (tmp_path / "m.rttm").write_text(TURN)
    (tmp_path / "a.wav").write_bytes(b"RIFF\0\xff\0\0\1")
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "chat.txt").write_text("00:01:02\tAnn:\thello\n")
    corpus = mtp.read_transcript(tmp_path)
    assert (corpus.recordings, corpus.frame.height) == (("a", "m", "week/a"), 5)
    assert [finding.path for finding in corpus.findings] == [str(tmp_path / name) for name in ("a.wav", "chat.txt")]
    (tmp_path / "a.srt").write_text(TEXT_FILES["srt"][1])
    with pytest.raises(mtp.InvalidTranscript, match="also in"):
        mtp.read_transcript(tmp_path)


@pytest.mark.parametrize(
    ("content", "wanted", "warnings"),
    [
        ("Ann  0:03\nhi\n\nBo  0:10\nIt leaves at  4:15\n", ["Ann hi", "Bo It leaves at 4:15"], []),
        ("Ann  0:03\nTry\nMonday  9:30\n\nBo  0:10\nok", ["Ann Try Monday 9:30", "Bo ok"], []),
        ("Ann  0:03\nhi\nCy  0:05\nyes\n\nBo  0:10\nok", ["Ann hi", "Cy yes", "Bo ok"], []),
        ("Sync  10:00\nAll\n\nAnn  0:03\nhi", ["Ann hi"], ["title"]),
        ("Ann  0:01\nhi\n\nBo 0:10\nyo\n", ["Ann hi", "Bo yo"], []),
        ("Ann  0:01\nhi\n\nBo  0:10 yo\n", ["Ann hi", "Bo yo"], []),
        ("[Ann] 09:00:01\nhi\n\n[Bo] 09:00:03 yo", ["Ann hi", "Bo yo"], []),
        ("Ann: hello\nBo: meet at  3:30\n", ["Ann hello", "Bo meet at 3:30"], []),
        ("张三：周一发布\n李四：好\n", ["张三 周一发布", "李四 好"], []),
        ("Ann: a\nbob: b\nmore\nAnn: c\n", ["Ann a bob: b more", "Ann c"], ["maybe-name"]),
        ("[Ann] 12:59:58\nhi\n\n[Bo] 01:00:02\nyo\n", ["Ann hi", "Bo yo"], []),
        (
            "WEBVTT\n\n00:01.000 --> 00:02.000\n\nAnn: one\n00:03.000 --> 00:04.000\nBo: two\n",
            ["Ann one", "Bo two"],
            [],
        ),
        (GOOD + "and some more\n00:03.000 --> 00:04.000\nBo: two\n", ["Ann kept", "Bo two"], ["loose-text"]),
        (
            GOOD + "00:03.000 --> 00:04.000\njohn: no\n\n00:05.000 --> 00:06.000\nyes\n",
            ["Ann kept", "None john: no", "None yes"],
            ["maybe-name"],
        ),
        ("00:00:01.000 --> 00:00:02.000\nAnn\nhi\n\n00:00:03.000 --> 00:00:04.000\nBo\nyo", ["Ann hi", "Bo yo"], []),
        ({"segments": [SEGMENT | {"words": [{"word": "kept", "start": 1, "end": 0}]}]}, ["None kept"], ["word-times"]),
    ],
)
def test_what_is_in_doubt_is_kept_or_named(content, wanted, warnings):
    transcript = read(content)
    assert [f"{speaker} {text}" for speaker, _, _, text in spans(transcript)] == wanted
    assert [finding.rule for finding in transcript.findings] == warnings


@pytest.mark.parametrize(
    ("content", "end_ms"),
    [
        ([{"text": "a", "start": 250, "end": 900, "confidence": 0.9}], 900),
        ([{"text": "a", "start": 1.5, "duration": 2}], 3500),
        ("start\tend\ttext\n0\t2\thi\n", 2000),
    ],
)
def test_the_unit_of_bare_rows(content, end_ms):
    assert spans(read(content))[0][2] == end_ms
