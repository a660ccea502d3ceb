"""What every service's JSON must get right: copied channels, failed jobs, and people who share a name."""

import pytest

import mtp_core as mtp
from tests.transcripts.more_samples import MORE_JSON
from tests.transcripts.samples import VENDOR_JSON, read, spans

SAID = "thanks for joining the call today the payment tests still fail on refunds"
OTHER = "thanks for having me on the call we will fix the refunds by friday"


def timed(text, delay=0):
    return [(word, delay + index / 2, delay + index / 2 + 0.4) for index, word in enumerate(text.split())]


def joined(words):
    return " ".join(word for word, _, _ in words)


def listed(words, text, scale=1, **more):
    return [{text: word, "start": start * scale, "end": end * scale, **more} for word, start, end in words]


def passage(words, channel, text, word, scale=1):
    times = {"start": words[0][1] * scale, "end": words[-1][2] * scale}
    return {text: joined(words), "channel": channel, "words": listed(words, word, scale), **times}


def items(words, **more):
    return [{"start_time": s, "end_time": e, "alternatives": [{"content": word}], **more} for word, s, e in words]


def google(words, channel, **more):
    listed = [{"word": word, "startTime": f"{s}s", "endTime": f"{e}s", **more} for word, s, e in words]
    return {"channelTag": channel + 1, "alternatives": [{"transcript": joined(words), "words": listed}]}


STEREO = {
    "amazon": lambda both: {
        "results": {
            "items": [],
            "channel_labels": {"channels": [{"channel_label": f"ch_{n}", "items": items(w)} for n, w in both]},
        }
    },
    "assemblyai": lambda both: {"audio_url": "a", "utterances": [passage(w, n, "text", "text", 1000) for n, w in both]},
    "assemblyai words": lambda both: {
        "audio_url": "a",
        "words": [word for n, w in both for word in listed(w, "text", 1000, channel=n)],
    },
    "azure": lambda both: {
        "recognizedPhrases": [
            {"channel": n, "offsetInTicks": w[0][1] * 1e7, "durationInTicks": 7e7, "nBest": [{"display": joined(w)}]}
            for n, w in both
        ]
    },
    "deepgram": lambda both: {
        "results": {"channels": [{"alternatives": [{"words": listed(w, "word")}]} for _, w in both]}
    },
    "deepgram utterances": lambda both: {
        "results": {"utterances": [passage(w, n, "transcript", "word") for n, w in both]}
    },
    "elevenlabs": lambda both: {"transcripts": [{"words": listed(w, "text", type="word")} for _, w in both]},
    "gladia": lambda both: {"full_transcript": "", "utterances": [passage(w, n, "text", "word") for n, w in both]},
    "google": lambda both: {"results": [google(w, n) for n, w in both]},
    "google diarized": lambda both: {"results": [google(w, n, speakerTag=1) for n, w in both]},
    "speechmatics": lambda both: {"results": [item for n, w in both for item in items(w, channel=f"channel_{n}")]},
}


@pytest.mark.parametrize("copy", [SAID, SAID.replace("tests", "test")])
@pytest.mark.parametrize("layout", STEREO)
def test_a_copied_channel_is_read_once(layout, copy):
    transcript = read(STEREO[layout]([(0, timed(SAID)), (1, timed(copy, 0.02))]))
    assert transcript.frame["text"].to_list() == [SAID]
    assert [finding.rule for finding in transcript.findings] == ["copied-channel"]


@pytest.mark.parametrize("second", [timed(OTHER), timed(SAID, 8), timed("thanks for joining")])
@pytest.mark.parametrize("layout", STEREO)
def test_other_words_or_other_times_are_another_person(layout, second):
    transcript = read(STEREO[layout]([(0, timed(SAID)), (1, second)]))
    assert len(" ".join(transcript.frame["text"]).split()) == len(SAID.split()) + len(second)
    assert transcript.frame["speaker"].n_unique() == 2


STARTED = {"message": "RecognitionStarted"}
HEARD = {"message": "AddTranscript", "results": items(timed("hello there"))}
ENDED = {"message": "EndOfTranscript"}


@pytest.mark.parametrize(
    "content",
    [
        [STARTED, HEARD, {"message": "Error", "type": "job_error", "reason": "gave up"}],
        [STARTED, HEARD, {"message": "Warning", "type": "duration_limit_exceeded", "reason": "gave up"}, ENDED],
        [MORE_JSON["ibm"][1], {"error": "gave up"}],
        MORE_JSON["ibm"][1] | {"error": "gave up"},
        [*MORE_JSON["soniox-stream"][1][:2], {"tokens": [], "error_code": 503, "error_message": "gave up"}],
        {"segments": [{"start": 0, "end": 1, "text": "hello"}], "error": {"message": "gave up"}},
    ],
)
def test_a_service_that_stopped_is_read_only_leniently(content):
    with pytest.raises(mtp.InvalidTranscript, match="gave up") as raised:
        read(content)
    assert [finding.rule for finding in raised.value.findings] == ["partial"]
    assert spans(read(content, lenient=True))


def test_a_stream_without_its_end_has_a_warning():
    assert [finding.rule for finding in read([STARTED, HEARD]).findings] == ["cut-short"]
    assert read([STARTED, HEARD, ENDED]).findings == []


OBJECTS = {name: content for name, (_, content, _) in (VENDOR_JSON | MORE_JSON).items() if isinstance(content, dict)}


@pytest.mark.parametrize("name", OBJECTS)
def test_a_failed_job_is_no_transcript(name):
    with pytest.raises(mtp.InvalidTranscript):
        read(OBJECTS[name] | {"status": "failed"}, lenient=True)


PEOPLE = [(1, "Alex"), (2, "Alex"), (3, "Bo"), (1, "Alex")]


def recall(people, **more):
    return [
        {
            "participant": {"id": id_, "name": name, **more},
            "words": [{"text": "hi", "start_timestamp": n, "end_timestamp": n + 1}],
        }
        for n, (id_, name) in enumerate(people)
    ]


@pytest.mark.parametrize(
    "content",
    [
        recall(PEOPLE),
        "WEBVTT\n\n" + "".join(f'1 "{name}" ({id_})\n00:01.000 --> 00:02.000\nhi {id_}\n\n' for id_, name in PEOPLE),
        {
            "transcript": [
                {
                    "speaker": {"display_name": name, "matched_calendar_invitee_email": id_},
                    "timestamp": "00:00:01",
                    "text": "hi",
                }
                for id_, name in PEOPLE
            ]
        },
        [{"speaker": name, "speaker_id": id_, "words": [{"text": "hi", "start_timestamp": 1}]} for id_, name in PEOPLE],
        {"sentences": [{"speaker_id": id_, "speaker_name": name, "text": "hi"} for id_, name in PEOPLE]},
        {"monologues": [{"speaker": id_, "speaker_name": name, "elements": [{"value": "hi"}]} for id_, name in PEOPLE]},
        {
            "entries": [
                {"speakerId": id_, "speakerDisplayName": name, "text": "hi", "startOffset": 1, "endOffset": 2}
                for id_, name in PEOPLE
            ]
        },
    ],
)
def test_two_people_with_one_name_stay_two(content):
    transcript = read(content)
    for copy in transcript, read(transcript.to_artifact()):
        assert copy.frame["speaker"].to_list() == ["Alex (1)", "Alex (2)", "Bo", "Alex (1)"]


def test_one_person_who_joined_twice_stays_one():
    assert set(read(recall(PEOPLE[:2], email="alex@example.org")).frame["speaker"]) == {"Alex"}


def test_uu_is_nobody_in_an_nlp_table():
    assert [span[0] for span in spans(read("token|speaker|ts|endTs\nhi|UU||\nyes|S1||\n"))] == [None, "S1"]


def test_soniox_in_chinese_keeps_the_time_of_each_token():
    tokens = [
        {"text": text, "start_ms": n * 900, "end_ms": n * 900 + 60, "confidence": 1} for n, text in enumerate("你好。")
    ]
    transcript = read(tokens)
    assert spans(transcript) == [(None, 0, 960, "你好。")]
    assert [word["text"] for word in transcript.frame["words"][0]] == ["你", "好。"]


def test_rows_of_whole_words_are_not_joined():
    rows = [{"text": text, "start_ms": n, "end_ms": n + 1, "confidence": 1} for n, text in enumerate(["to", "day"])]
    assert read(rows).frame["text"].to_list() == ["to", "day"]


@pytest.mark.parametrize("comment", ["", ";; a comment\n"])
def test_an_rttm_keeps_the_channel_of_each_turn(tmp_path, comment):
    turns = "SPEAKER m A 0 1 <NA> <NA> ann <NA> <NA>\nSPEAKER m B 2 1 <NA> <NA> bo <NA> <NA>\n"
    mtp.write_transcript(read(comment + turns, "m.rttm"), tmp_path / "m.stm")
    lines = (tmp_path / "m.stm").read_text().splitlines()
    assert [line.split()[1:3] for line in lines] == [["A", "ann"], ["B", "bo"]]
