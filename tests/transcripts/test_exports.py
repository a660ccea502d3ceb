"""Exports whose head, unit or ids are easy to misread."""

import pytest

import mtp_core as mtp
from tests.transcripts.samples import docx, read, spans

TITLE = "Sync: Q3 - 2026/03/02 09:00 GMT - Transcript"
HEAD = [TITLE, "Attendees", "Ann Lee, Bo", "Transcript"]
FOOTER = "This editable transcript was computer generated and might contain errors."
TURNS = ["Ann Lee: good morning", "00:05:00", "Bo: we ship"]
CLOSING = ["Meeting ended after 00:06:10 👋", FOOTER]


def starts(transcript):
    return [(speaker, start, text) for speaker, start, _, text in spans(transcript)]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("\n".join(HEAD + TURNS + CLOSING), "a.txt"),
        (docx(*HEAD, *TURNS, *CLOSING), "a.docx"),
        ("\n".join([*HEAD, FOOTER, *TURNS, CLOSING[0]]), "a.txt"),
        ("\n".join([TITLE, *TURNS, *CLOSING]), "a.txt"),
        ("\n".join(HEAD + TURNS), "a.txt"),
        (
            "## Sync \\- Transcript\n\n# **Attendees**\n\nAnn Lee, Bo\n\n# **Transcript**\n\n"
            "**Ann Lee:** good morning\n\n### 00:05:00\n\n**Bo:** we ship\n\n"
            f"### Meeting ended after 00:06:10 👋\n\n*{FOOTER}*\n",
            "a.md",
        ),
        (
            "Plan: Q3 - 2026/03/02 09:00 CET - Transkript\nTeilnehmer\nAnn Lee, Bo\nTranskript\n"
            + "\n".join(TURNS)
            + "\nBesprechung nach 00:06:10 beendet 👋\nDieses Transkript kann Fehler enthalten.",
            "a.txt",
        ),
    ],
)
def test_meets_transcript_document(content, name):
    assert starts(read(content, name)) == [("Ann Lee", 0, "good morning"), ("Bo", 300_000, "we ship")]


def test_a_meeting_with_no_stamp_or_no_speech():
    assert starts(read("\n".join([*HEAD, TURNS[0], *CLOSING]))) == [("Ann Lee", 0, "good morning")]
    assert starts(read("\n".join(HEAD + CLOSING))) == []


def test_two_meet_documents_in_one_file_are_refused():
    with pytest.raises(mtp.InvalidInput, match="another transcript"):
        read("\n".join([*HEAD, TURNS[0], *CLOSING] * 2))


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        "**Ann Lee:** hi\n\n**bo:** we ship\n",
        "**Ann Lee:**\nhi\n\n**bo:**\nwe\nship\n",
        "# Sync\n**Date**: 2026-03-02\n- **Duration:** 9 min\n\n---\n**Ann Lee**: hi\n**bo**: we ship\n",
        "# Meeting transcript\n## Summary\n**Budget**: cut\n## Transcript\n**Ann Lee**: hi\n### Part 2\n"
        "**bo**: we ship\n## Action items\n**Ann Lee**: call\n",
    ],
)
def test_bold_names(content, name):
    assert starts(read(content, name)) == [("Ann Lee", None, "hi"), ("bo", None, "we ship")]


def test_notes_and_prose_with_bold_labels_are_no_bold_transcript():
    with pytest.raises(mtp.InvalidInput, match='format="text"'):
        read("# Notes\n**Decision:** ship\n**Owner:** Ann\n", "notes.md")
    assert read("We met.\nWe talked.\n**Result:** none\n").frame.height == 3


def test_speaker_tags_in_plain_text():
    found = starts(read("(speaker 0) hi\n(speaker ?) both\n(speaker 1) bye\n"))
    assert found == [("0", None, "hi"), (None, None, "both"), ("1", None, "bye")]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('start,end,text\n1200,3600," The kiln needs a door."\n', "a.csv"),
        ('start,end,speaker,text\n1200,3600,?," The kiln needs a door."\n', "a.csv"),
        ("Text;Start Time;End Time\nThe kiln needs a door.;1200;3600\n", "a.csv"),
        ([{"participant_id": "p", "start": 1200, "end": 3600, "text": "The kiln needs a door."}], "a.json"),
        ([{"start": "1200", "duration": "2400", "text": "The kiln needs a door."}], "a.json"),
    ],
)
def test_whole_milliseconds(content, name):
    transcript = read(content, name)
    assert spans(transcript) == [(None, 1200, 3600, "The kiln needs a door.")]
    assert [finding.rule for finding in transcript.findings if finding.rule != "unread-key"] == ["time-unit"]


def test_milliseconds_without_ends():
    rows = [{"start": start, "text": "Hello there."} for start in (0, 2000, 4500)]
    assert [start for _, start, _ in starts(read(rows))] == [0, 2000, 4500]


@pytest.mark.parametrize(
    ("start", "end", "text"), [(3600, 3603, "Hello."), (0, 30, "No"), (0, 600, "A long talk. " * 50), (0, 600.0, "Hi")]
)
def test_seconds_stay_seconds(start, end, text):
    for transcript in (
        read([{"start": start, "end": end, "text": text}]),
        read(f"start,end,text\n{start},{end},{text}\n", "a.csv"),
    ):
        assert spans(transcript)[0][1:3] == (start * 1000, end * 1000)


@pytest.mark.parametrize("text", [{"text": "hi"}, {}])
def test_lhotse_supervisions(text):
    rows = [{"id": id_, "recording_id": id_, "start": 1, "duration": 2, "speaker": "ann", **text} for id_ in "ab"]
    transcript = read(rows)
    assert transcript.frame.select("recording", "end").rows() == [("a", 3_000_000), ("b", 3_000_000)]


def test_deepgram_channels_are_speakers_without_diarization():
    def speakers(results):
        return read({"results": results}).frame["speaker"].to_list()

    utterances = [{"start": n, "end": 5, "transcript": "hi", "channel": n} for n in (0, 1)]
    channels = [{"alternatives": [{"words": [{"word": "hi", "start": n, "end": 5}]}]} for n in (0, 1)]
    assert speakers({"utterances": utterances}) == speakers({"channels": channels}) == ["ch_0", "ch_1"]
    assert speakers({"channels": [{"alternatives": [{"transcript": "hi"}]}] * 2}) == ["ch_0", "ch_1"]
    assert speakers({"utterances": utterances[:1]}) == speakers({"channels": channels[:1]}) == [None]


def test_direction_marks_in_json_are_not_speech():
    assert starts(read([{"text": "\u200f שלום\u200e"}])) == [(None, None, "שלום")]


def test_meets_notes_in_another_language_and_with_a_heading():
    content = "00:00:00\nAnn: hola\nBo: vale\n## Parte dos\n00:01:00\nAnn: bien\n"
    transcript = read(content + "La transcripción finalizó después de 00:01:30\nPuede contener errores.\n")
    assert starts(transcript) == [("Ann", 0, "hola"), ("Bo", 0, "vale"), ("Ann", 60_000, "bien")]
