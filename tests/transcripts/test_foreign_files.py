"""A file in no known format is refused as unknown, and prose that resembles a format stays prose."""

import pytest

import mtp_core as mtp
from tests.transcripts.samples import read

FOREIGN_JSON = [
    {"segments": [{"from": "Oslo", "to": "Bergen"}]},
    {"segments": [{"start": 0, "end": 6, "uri": "0.ts"}]},
    {"segments": [{"start": "00:00:01", "end": "00:00:02", "text": "another tool's"}]},
    {"segments": 12},
    {"files": [{"id": "1"}], "nextPageToken": "x"},
    {"status": "completed", "conclusion": "success", "id": 7},
    {"status": "completed", "output": {"diarization": [{"start": 0, "end": 1, "speaker": "A"}]}},
    {"title": "Episode 1", "audio_url": "https://example.invalid/1.mp3"},
    {"jobName": "build", "status": "SUCCESS"},
    {"results": {"items": [{"sku": 1}]}},
    {"results": {"channels": [{"name": "general"}]}},
    {"results": [{"name": "Ann", "alternatives": [{"name": "Anne"}]}]},
    {"transcript": [{"course": "Algebra", "grade": "A"}]},
    {"transcript": [{"speaker": "Ann", "text": "hi", "start_time": 1, "end_time": 2}]},
    {"transcription": [{"gene": "lacZ"}]},
    {"summary_text": "A summary."},
    {"speaker_count": 2, "room": "A"},
    {"session_id": "s", "words": ["a", "b"]},
    {"chunks": [{"text": "a passage", "embedding": [0.1]}]},
    {"text": "a passage", "chunks": [{"id": 1}]},
    {"phrases": ["a", "b"]},
    {"sentences": [{"text": "a", "sentiment": 0.1}]},
    {"monologues": ["Hamlet"]},
    {"job": "build", "format": "zip", "results": [{"ok": True}]},
    {"words": [{"name": "a"}]},
    {"Transcript": [{"Content": "hi", "BeginOffsetMillis": 0}], "JobStatus": "COMPLETED"},
    {"events": [{"tStartMs": 0, "segs": [{"utf8": "hi"}]}]},
    {"type": "text", "text": "a block"},
    [{"title": "Essay", "words": 1200}],
    [{"speaker": "Ann", "words": [{"w": "hi", "t": 1}]}],
    [{"session_id": "s", "words": [{"word": "hi", "start": 0, "end": 1}]}],
    {"status": "running", "pid": 7},
    [{"text": {"en": "hi"}}],
    [{"participant": "Ann", "startTime": 5}],
    [{"session_id": "s", "start_time": "2026-03-02T09:00:00Z", "page": "/"}],
    [{"sentence": "a", "label": 1}],
]
FOREIGN_TEXT = [
    ("a.xml", '<?xml version="1.0"?>\n<tt><body><p begin="00:00:01.000" end="00:00:02.000">hi</p></body></tt>'),
    ("a.trs", '<?xml version="1.0"?>\n<Trans><Turn startTime="0" endTime="1">hi</Turn></Trans>'),
    ("a.txt", '<?xml version="1.0"?>\n<transcript><text start="0" dur="1">hi</text></transcript>'),
    ("a.Pitch", 'File type = "ooTextFile"\nObject class = "Pitch 1"\n\nxmin = 0\nxmax = 1\n'),
    ("a.ass", "[Script Info]\nTitle: a\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,hi\n"),
    ("a.lrc", "[ar:Nobody]\n[00:12.00]one line\n[00:17.20]another line\n"),
    ("a.cha", "@Begin\n*CHI:\thi .\n@End\n"),
    ("a.csv", "sku,price\n1,2.50\n"),
    ("a.csv", "0.0,1.5,Ann\n1.5,3.0,Bo\n"),
    ("a.csv", "0:00:01.000,0:00:02.000,Ann,hi\n"),
    ("notes.md", "## Action items\n- Ann (12:30): order a door\n- Bo (14:10): ask about hinges\n"),
    ("a.psv", "token|count\nthe|7\n"),
    ("a.toml", '[[package]]\nname = "a"\n'),
    ("a.dat", "1 2 3 9 5\n6 7 8 9 10\n11 12 13 19 15\n"),
    ("a.log", "[12:00:01] INFO: started\n[12:00:02] WARNING: slow\n"),
    ("a.log", "[12:00:01] [Server thread/INFO]: started\n[12:00:02] [Server thread/INFO]: done\n"),
    ("a.log", "[12:00:01] loading the model\n[12:00:02] Note: done\n[12:00:03] saving\n"),
    ("agenda.txt", "9:00 - Welcome\n9:15 - Budget\n10:00 - Lunch\n"),
    ("agenda.txt", "9:00 - Welcome\n  Coffee is served.\n9:15 - Budget\n  Bring figures.\n"),
    ("chapters.txt", "Intro (0:00)\nBudget (1:05)\nOutro (9:00)\n"),
    ("chapters.md", "- [00:00] Intro\n- [01:05] Budget\n- [09:00] Outro\n"),
]


@pytest.mark.parametrize(("name", "content"), [("a.json", content) for content in FOREIGN_JSON] + FOREIGN_TEXT)
def test_a_foreign_file_is_refused_as_unknown(name, content):
    with pytest.raises(mtp.InvalidTranscript) as caught:
        read(content, name)
    assert [finding.rule for finding in caught.value.findings] == ["unknown-format"]


def test_a_lookalike_names_the_option_that_explains_it():
    content = {"segments": [{"start": "soon", "end": 2, "text": "hi"}]}
    with pytest.raises(mtp.InvalidTranscript, match='format="whisper"'):
        read(content)
    with pytest.raises(mtp.InvalidTranscript, match="`soon` is not a time"):
        read(content, format="whisper")


@pytest.mark.parametrize(
    "content",
    [
        "Weekly Sync (10:30)\nAnn: hello\nBo: hi\n",
        "Ann: hello\nBo: hi\nNote (10:30): a break\nAnn: back\n",
        "Ann: we meet at (10:30) sharp\nBo: fine\n",
        "We met.\nIt went on.\nRoom B (10:30)\nThen we left.\n",
        "The log said\n[00:01.000 --> 00:02.000] hi\nand then it stopped.\n",
    ],
)
def test_prose_that_holds_a_time_stays_prose(content):
    assert read(content).format == "text"
