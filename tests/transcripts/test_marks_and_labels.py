"""Marks, names and times that are easy to count as speech, and speech that only looks like them."""

import pytest

import mtp_core as mtp
from tests.transcripts.samples import read, spans


def cues(*bodies, head=""):
    timings = (f"00:00:{second:02}.000 --> 00:00:{second + 1:02}.000" for second in range(len(bodies)))
    blocks = enumerate(zip(timings, bodies, strict=True), 1)
    return head + "".join(f"{number}\n{timing}\n{body}\n\n" for number, (timing, body) in blocks)


def vtt(*bodies):
    return read(cues(*bodies, head="WEBVTT\n\n"), "a.vtt")


def cpp(*texts):
    offsets = ({"from": 1000 * second, "to": 1000 * (second + 1)} for second in range(len(texts)))
    return {"transcription": [{"offsets": times, "text": text} for times, text in zip(offsets, texts, strict=True)]}


def said(transcript):
    return transcript.frame.select("speaker", "text").rows()


def texts(transcript):
    return transcript.frame["text"].to_list()


def rules(transcript):
    return [finding.rule for finding in transcript.findings]


def test_the_turns_of_a_meet_document_share_their_block():
    speech = "we ship the kiln " * 120
    turns = f"Ann: {speech}\nBo: {speech}\n"
    transcript = read(f"Sync - Transcript\n{turns}00:05:00\n{turns}Meeting ended after 00:06:00\n")
    times = [(start / 1000, end / 1000) for _, start, end, _ in spans(transcript)]
    assert times == [(0, 150), (150, 300), (300, 330), (330, 360)]
    assert set(transcript.frame["timing"]) == {"estimated"}


def test_a_meet_document_with_no_end_runs_at_a_slow_pace():
    transcript = read("Sync - Transcript\nAttendees\nAnn, Bo\nTranscript\nAnn: hello\nBo: hello\n")
    assert spans(transcript) == [("Ann", 0, 1500, "hello"), ("Bo", 1500, 3000, "hello")]


def test_meets_notes_keep_their_stamps_with_a_warning():
    transcript = read("Sync - Transcript\n00:00:05\nAnn: hi\nBo: hello\nTranscription ended after 00:01:00\n")
    assert [start for _, start, _, _ in spans(transcript)] == [5000, 5000]
    assert rules(transcript) == ["shared-stamp"]


MARKED = [" Hello. [SPEAKER_TURN]", " [BLANK_AUDIO]", " Go [inaudible 00:00:05] on [sic]."]


@pytest.mark.parametrize(
    ("content", "name"), [(cpp(*MARKED), "a.json"), (cues(*MARKED), "a.srt"), ("\n".join(MARKED), "a.txt")]
)
def test_marks_are_not_speech(content, name):
    assert texts(read(content, name)) == ["Hello.", "Go on [sic]."]


def test_marks_leave_the_timed_words_too():
    written = ["go", "[crosstalk", "00:09]", "on"]
    words = [{"word": word, "start": second, "end": second + 1} for second, word in enumerate(written)]
    transcript = read({"segments": [{"start": 0, "end": 4, "text": " ".join(written), "words": words}]}, "a.json")
    assert [(word["text"], word["start"]) for word in transcript.frame["words"][0]] == [("go", 0), ("on", 3_000_000)]


TOKENS = [" I", " didn", "'t", " see", " She", "ila", "."]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (cpp(*TOKENS, " [", "BL", "ANK", "_", "AUDIO", "]"), "a.json"),
        (cues(*TOKENS), "a.srt"),
        (cues(*TOKENS, head="WEBVTT\n\n").replace("\n", "\r\n"), "a.vtt"),
        ("\n".join(TOKENS), "a.txt"),
        ("start,end,text\n" + "".join(f'{n}000,{n}900,"{token}"\n' for n, token in enumerate(TOKENS, 1)), "a.csv"),
        ("".join(f"[00:00:0{n}.000 --> 00:00:0{n}.900]  {token}\n" for n, token in enumerate(TOKENS)), "a.txt"),
    ],
)
def test_tokens_join_into_words(content, name):
    assert texts(read(content, name)) == ["I", "didn't", "see", "Sheila."]


def test_a_joined_word_has_the_time_of_its_tokens():
    assert spans(read(cpp("", " I saw She", "ila go"), "a.json")) == [(None, 1000, 3000, "I saw Sheila go")]


@pytest.mark.parametrize("written", [["one", "two"], [" Hello there.", "Thanks a lot."], [" OK", "你好", "世界"]])
def test_whole_words_stay_apart(written):
    assert texts(read(cpp(*written), "a.json")) == [text.strip() for text in written]


@pytest.mark.parametrize(
    "body",
    [">> ANN: Hi.\n>> BO: Yes.", "&gt;&gt; ANN: Hi. &gt;&gt; BO: Yes.", "- ANN: Hi.\n- BO: Yes.", "ANN: Hi.\nBO: Yes."],
)
def test_two_speakers_in_one_cue(body):
    assert spans(vtt(body, "BO: Go.")) == [("ANN", 0, 1000, "Hi."), ("BO", 0, 1000, "Yes."), ("BO", 1000, 2000, "Go.")]


def test_a_doubtful_name_inside_a_cue_is_speech_with_a_warning():
    transcript = vtt("Ann: Next is\nBudget: the cuts", "Ann: Go.")
    assert said(transcript)[0] == ("Ann", "Next is Budget: the cuts")
    assert rules(transcript) == ["maybe-name"]


def test_a_long_name_that_occurs_once():
    others = [f"Ann Lee: point {number}" for number in range(11)]
    name = "Dr. Maria de la Cruz - Head of Sales for EMEA"
    assert said(vtt(*others, f"{name}: hi"))[-1] == (name, "hi")
    doubtful = vtt(*others, "So here is what I would suggest: hi")
    assert (said(doubtful)[-1][0], rules(doubtful)) == (None, ["maybe-name"])


def test_a_name_with_a_colon():
    room = [f"Room 3: Boardroom: {word}" for word in ("one", "two", "three")]
    others = ["Ann: Note: four", "Ann: five", "Ann: six", "Ann: seven"]
    assert said(vtt(*room, *others))[2:4] == [("Room 3: Boardroom", "three"), ("Ann", "Note: four")]
    doubtful = vtt(room[0], *others)
    assert (said(doubtful)[0], rules(doubtful)) == (("Room 3", "Boardroom: one"), ["maybe-name"])


@pytest.mark.parametrize(
    "row",
    [
        {"speaker_name": "Ann", "start_time": 1.0, "end_time": 2.5},
        {"username": "Ann", "ts": "00:00:01.000", "end_ts": "00:00:02.500"},
        {"speakerName": "Ann", "start": "0:01", "end": "0:02.5"},
    ],
)
def test_other_keys_of_rows(row):
    transcript = read([row | {"text": "hi"}], "a.json")
    assert (spans(transcript), rules(transcript)) == ([("Ann", 1000, 2500, "hi")], [])


@pytest.mark.parametrize("row", [{"author": "Ann"}, {"ts": 1700000000}])
def test_a_key_that_may_hold_a_speaker_or_a_time(row):
    transcript = read([row | {"text": "hi"}], "a.json")
    assert (spans(transcript), rules(transcript)) == ([(None, None, None, "hi")], ["unread-key"])


@pytest.mark.parametrize("times", [("0 seconds", "1 minute, 6 seconds"), ("0 Sekunden", "1 Minute und 6 Sekunden")])
def test_youtubes_panel(times):
    transcript = read("0:00\n{}\nhello\n1:06\n{}\n5 seconds\n".format(*times))
    assert texts(transcript) == ["hello", "5 seconds"]


@pytest.mark.parametrize(("hour", "start"), [("00", 62_000), ("10", 0)])
def test_a_bare_stamp_before_a_name(hour, start):
    transcript = read(f"{hour}:01:02 Ann Lee: hello\n{hour}:01:05 Bo: thanks\n")
    assert said(transcript) == [("Ann Lee", "hello"), ("Bo", "thanks")]
    assert spans(transcript)[0][1] == start


def test_audacitys_labels():
    transcript = read("1,500000\t2,000000\tAnn: hi\n\\\t100.0\t200.0\n3,000000\t3,000000\tBo: hello\n")
    assert spans(transcript) == [("Ann", 1500, 2000, "hi"), ("Bo", 3000, 4500, "hello")]
    assert rules(read("1.0\t2.0\tAnn\n2.0\t3.0\tBo\n3.0\t4.0\tAnn\n")) == ["maybe-name"]
    assert said(read("1.0\t2.0\tAnn\thi\n")) == [("Ann", "hi")]
    with pytest.raises(mtp.InvalidInput, match="which column"):
        read("1.0\t2.0\tAnn\thi\t0.9\n")
    with pytest.raises(mtp.InvalidInput, match="is not a label"):
        read("1.0\t2.0\thi\n2.0\t3.0\tthere\n3.0 so\n")


@pytest.mark.parametrize("edited", ["Ann\u00a0Lee", "Ann  Lee", "Ann\u00a0 Lee", "Ann Lee\u00a0", "Ann Lee\u202f"])
@pytest.mark.parametrize(
    ("name", "head", "turn"),
    [
        ("a.txt", "", "{speaker}: We ship the kiln.\n"),
        ("a.txt", "", "[00:00:0{second}] {speaker}: We ship the kiln.\n"),
        ("a.vtt", "WEBVTT\n\n", "00:00:0{second}.000 --> 00:00:0{second}.900\n<v {speaker}>We ship the kiln.\n\n"),
        ("a.csv", "speaker,start,end,text\n", "{speaker},{second},{second}.9,We ship the kiln.\n"),
    ],
)
def test_other_spaces_in_a_name_make_no_second_speaker(name, head, turn, edited):
    speakers = ["Ann Lee", "Bo", edited, "Bo"]
    turns = "".join(turn.format(second=second, speaker=speaker) for second, speaker in enumerate(speakers))
    assert said(read(head + turns, name)) == [("Ann Lee", "We ship the kiln."), ("Bo", "We ship the kiln.")] * 2


def test_an_artifacts_speakers_stay_two_if_their_names_differ_only_in_spaces(tmp_path):
    file = tmp_path / "artifact.json"
    mtp.write_transcript(vtt("<v Ann Lee>We ship.", "<v Bo Yu>Fine."), file)
    assert mtp.read_transcript(file.read_bytes().replace(b"Bo Yu", b"Ann  Lee")).frame["speaker"].n_unique() == 2
