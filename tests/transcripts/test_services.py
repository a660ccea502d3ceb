"""The JSON of speech services and note-takers: units, channels, interim results, silence and damage."""

import copy
import json

import pytest

import mtp_core as mtp
from tests.support import SHARED, needs_shared
from tests.transcripts.more_samples import (
    GOOGLE_RESULTS,
    MORE_JSON,
    MORE_SAMPLES,
    WORDS,
    azure_phrase,
    elevenlabs_words,
    google_result,
    ibm_result,
    speechmatics_item,
    words_of,
)
from tests.transcripts.samples import ANN, ANY, BO, matches, read, relabelled, spans


def rules(transcript):
    return [finding.rule for finding in transcript.findings]


@pytest.mark.parametrize("name", MORE_SAMPLES)
def test_each_format_is_detected_by_content_and_gives_a_clean_artifact(name):
    format_, content, wanted = MORE_SAMPLES[name]
    transcript = read(content)
    assert (transcript.format, transcript.recordings, transcript.findings) == (format_, ("call",), [])
    assert matches(spans(transcript), wanted), spans(transcript)
    assert mtp.validate(transcript.to_artifact()).findings == []


@pytest.mark.parametrize(
    "name", ["google", "google-diarized", "speechmatics", "elevenlabs", "ibm", "recall", "rev-nlp"]
)
def test_word_times_are_kept(name):
    words = read(MORE_SAMPLES[name][1]).to_artifact()["transcriptSpans"][1]["words"]
    assert [(w["text"], w["startMs"], w["endMs"]) for w in words] == [("Yes,", 3000, 3500), ("go.", 3500, 4020)]


@pytest.mark.parametrize(
    ("times", "wanted"),
    [
        ({"startTime": "1.500s", "endTime": "62s"}, (1500, 62_000)),
        ({"startTime": {"nanos": 500_000_000}, "endTime": {"seconds": "2", "nanos": 20_000_000}}, (500, 2020)),
        ({"startTime": {}, "endTime": {"seconds": 1}}, (0, 1000)),
        ({"endOffset": "0.400s"}, (0, 400)),
        ({"start_offset": "1s", "end_offset": "2s", "speaker_label": "", "speaker_tag": 0}, (1000, 2000)),
        ({}, (None, None)),
    ],
)
def test_the_spellings_of_a_protobuf_duration(times, wanted):
    result = {"alternatives": [{"transcript": "Hi", "words": [{"word": "Hi", **times}]}]}
    assert spans(read({"results": [result]})) == [(None, *wanted, "Hi")]


@pytest.mark.parametrize(
    "results",
    [
        # The last result has the last transcript, and all the words.
        [GOOGLE_RESULTS[0], google_result(WORDS, BO[3], tagged=True)],
        # In a stream, every result lists the words so far.
        [google_result(words_of(0), ANN[3], tagged=True), google_result(WORDS, BO[3], tagged=True)],
        # Each result has only its own words.
        [google_result(words_of(0), ANN[3], tagged=True), google_result(words_of(1), BO[3], tagged=True)],
        # Only the last result has words.
        [google_result([], ANN[3]), google_result([], BO[3]), google_result(WORDS, tagged=True)],
    ],
)
def test_google_gives_each_diarized_word_once(results):
    assert spans(read({"results": results})) == relabelled("1", "2")
    untimed = copy.deepcopy(results)
    for word in (word for result in untimed for word in result["alternatives"][0]["words"]):
        del word["startTime"], word["endTime"]
    assert spans(read({"results": untimed})) == [("1", None, None, ANN[3]), ("2", None, None, BO[3])]


def test_a_google_result_without_words_has_an_estimated_start():
    results = [google_result([], "One.", resultEndTime="2s"), {}, google_result([], "Two.", resultEndTime="5.5s")]
    transcript = read({"results": results})
    assert spans(transcript) == [(None, 0, 2000, "One."), (None, 2000, 5500, "Two.")]
    assert set(transcript.frame["timing"]) == {"estimated"}


def test_the_files_of_a_google_batch_are_recordings():
    files = {"gs://x/a.wav": {"transcript": {"results": GOOGLE_RESULTS}}, "gs://x/b.wav": {"transcript": {}}}
    transcript = read({"results": files})
    assert (transcript.recordings, set(transcript.frame["recording"])) == (("a", "b"), {"a"})


@pytest.mark.parametrize(
    ("content", "speakers"),
    [
        ({"results": [GOOGLE_RESULTS[1] | {"channelTag": 2}, GOOGLE_RESULTS[0] | {"channelTag": 1}]}, ("ch_1", "ch_2")),
        ({"results": [result | {"channelTag": 1} for result in GOOGLE_RESULTS]}, (None, None)),
        (
            {
                "recognizedPhrases": [
                    azure_phrase(3, 4.02, BO[3], speaker=1, channel=1),
                    azure_phrase(1, 2.5, ANN[3], speaker=1),
                ]
            },
            ("ch_0/1", "ch_1/1"),
        ),
        (
            {"results": [speechmatics_item(*word[:3], "UU", channel=("Agent", "Caller")[word[3]]) for word in WORDS]},
            ("Agent", "Caller"),
        ),
    ],
)
def test_channels_tell_speakers_apart(content, speakers):
    assert spans(read(content)) == relabelled(*speakers)


def _speechmatics_message(words, message):
    return {"message": message, "results": [speechmatics_item(*word[:3], "UU") for word in words]}


@pytest.mark.parametrize(
    ("interim", "final"),
    [
        (
            {"results": [google_result([], "Shall", stability=0.01)]},
            {"results": [GOOGLE_RESULTS[0] | {"isFinal": True}]},
        ),
        ({"results": [ibm_result(WORDS[:1], final=False)]}, {"results": [ibm_result(words_of(0))]}),
        (_speechmatics_message(WORDS[:1], "AddPartialTranscript"), _speechmatics_message(words_of(0), "AddTranscript")),
    ],
)
def test_interim_results_are_not_counted(interim, final):
    whole = read("\n".join(map(json.dumps, [interim, interim, final])))
    assert (spans(whole), rules(whole)) == ([(None, *ANN[1:])], [])
    cut = read([interim, final, interim])
    assert (spans(cut), rules(cut)) == ([(None, *ANN[1:])], ["cut-short"])


def _mark(text, attaches_to):
    return speechmatics_item(text, kind="punctuation", attaches_to=attaches_to)


def _rev(*elements):
    return {"monologues": [{"speaker": 0, "elements": [{"type": kind, "value": value} for kind, value in elements]}]}


_JAPANESE = [("今日", 0, 0.5, 0), ("は", 0.5, 0.7, 0)]
_LAUGHTER = {"text": "(laughter)", "type": "audio_event", "start": 0, "end": 9, "speaker_id": "speaker_1"}


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            {
                "results": [
                    _mark("¿", "next"),
                    speechmatics_item("sí"),
                    _mark("/", "both"),
                    speechmatics_item("no"),
                    {"type": "speaker_change"},
                    speechmatics_item("5 €", kind="entity", spoken_form=[speechmatics_item("cinco")]),
                    _mark("?", "previous"),
                ]
            },
            "¿sí/no 5 €?",
        ),
        (
            {
                "metadata": {"language_pack_info": {"word_delimiter": ""}},
                "results": [speechmatics_item(*word[:3]) for word in _JAPANESE],
            },
            "今日は",
        ),
        (
            {
                "results": [
                    google_result([("今日|キョー", 0, 1, 0), ("は|ワ", 1, 2, 0)], tagged=True, languageCode="ja-jp")
                ]
            },
            "今日は",
        ),
        ({"text": "今日は", "words": elevenlabs_words(_JAPANESE)[::2]}, "今日は"),
        ({"text": "Shall we", "words": elevenlabs_words(WORDS[:2])[::2]}, "Shall we"),
        ({"words": [*elevenlabs_words(WORDS[:1]), _LAUGHTER, *elevenlabs_words(WORDS[1:2])]}, "Shall we"),
        ({"results": [ibm_result([("so", 0, 1), ("%HESITATION", 1, 2), ("yes", 2, 3)])]}, "so yes"),
        (_rev(("text", "So"), ("punct", ","), ("text", "the"), ("unknown", "<inaudible>")), "So, the <inaudible>"),
        ({"text": "今日は", "chunks": [{"text": text, "timestamp": [a, b]} for text, a, b, _ in _JAPANESE]}, "今日は"),
        (
            {"text": "A B", "chunks": [{"text": "A", "timestamp": [0, 0.2]}, {"text": "B", "timestamp": [1, 1.2]}]},
            "A B",
        ),
    ],
)
def test_tokens_are_joined_as_they_were_spoken(content, text):
    assert [span[3] for span in spans(read(content))] == [text]


def test_the_chunks_that_the_diarizer_left_out_are_kept():
    chunks = [{"timestamp": [1, 2.5], "text": ANN[3]}, {"timestamp": [3, None], "text": BO[3]}]
    transcript = read({"speakers": [chunks[0] | {"speaker": "SPEAKER_00"}], "chunks": chunks, "text": ""})
    assert matches(spans(transcript), [("SPEAKER_00", *ANN[1:]), (None, 3000, ANY, BO[3])])
    assert list(transcript.frame["timing"]) == ["exact", "estimated"]


def test_chunks_whose_times_start_again_keep_their_order():
    chunks = [{"timestamp": [20, 29], "text": "first one"}, {"timestamp": [0, 5], "text": "second one"}]
    transcript = read({"text": "", "chunks": chunks})
    assert spans(transcript) == [(None, None, None, "first one"), (None, None, None, "second one")]
    assert rules(transcript) == ["out-of-order"]


@pytest.mark.parametrize("spelling", [lambda clock: clock, lambda clock: {"original": clock, "U01": "9:00:00.00"}])
def test_hundredths_in_chime_are_not_taken_for_the_milliseconds_of_teams(spelling):
    row = {"session_id": "S02", "words": "hi", "start_time": spelling("1:12:34.56"), "end_time": spelling("1:12:35.5")}
    assert spans(read([row])) == [(None, 4_354_560, 4_355_500, "hi")]


def test_a_character_split_over_two_tokens_of_whisper_cpp():
    content = (
        b'{"transcription": [{"offsets": {"from": 0, "to": 900}, "text": "%b",\n'
        b'"tokens": [{"text": "\xe4\xbb", "timestamps": {}, "id": 1}, {"text": "\x93", "id": 2}]}]}'
    )
    for format_ in None, "whisper-cpp":
        assert spans(read(content % "仓".encode(), format=format_)) == [(None, 0, 900, "仓")]
    with pytest.raises(mtp.InvalidTranscript, match="not UTF-8"):
        read(content % "仓".encode()[:2] + "仓".encode())


@pytest.mark.parametrize(
    "content",
    [
        {"totalBilledTime": "15s", "requestId": "1"},
        {"metadata": {"totalBilledDuration": "3s"}},
        {"results": [{"alternatives": [{}], "resultEndTime": "3s"}]},
        {"done": True, "name": "1", "response": {"@type": "type.googleapis.com/google.cloud.speech.v1.Response"}},
        {"combinedRecognizedPhrases": [], "recognizedPhrases": []},
        {"combinedPhrases": [{"text": ""}], "phrases": []},
        {"RecognitionStatus": "InitialSilenceTimeout", "Offset": 50_000_000, "Duration": 0},
        {"format": "2.9", "job": {}, "results": []},
        {"language_code": "eng", "language_probability": 0.1, "text": "", "words": []},
        {"language_code": "eng", "language_probability": 0.1, "text": "(laughter)", "words": [_LAUGHTER]},
        {"result_index": 0, "results": []},
        {"monologues": []},
        {"status": "done", "result": {"transcription": {"full_transcript": "", "utterances": []}}},
        {"data": {"transcript": {"sentences": []}}},
        {"text": "", "chunks": []},
        "token|speaker|ts|endTs\n",
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = 1\ntiers? <absent>\n',
        "Detected language: English\n",
    ],
)
def test_silence_is_a_recording_with_no_spans(content):
    transcript = read(content)
    assert (transcript.recordings, spans(transcript)) == (("call",), [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"name": "1", "metadata": {"@type": "type.googleapis.com/google.cloud.speech.v1.Metadata"}}, "`done`"),
        ({"results": {"gs://x/a.wav": {"cloudStorageResult": {"uri": "gs://x/a.json"}}}}, "Cloud Storage"),
        ({"results": {"gs://x/a.wav": {"error": {"code": 3, "message": "bad audio"}}}}, "bad audio"),
        ({"job": {"id": "j", "status": "running"}}, "`running`"),
        ({"self": "https://example.invalid/1", "status": "NotStarted"}, "`NotStarted`"),
        ({"id": "1", "status": "in_progress"}, "`in_progress`"),
        ({"id": "1", "status": "queued", "kind": "pre-recorded", "result": None}, "`queued`"),
        ({"data": {"transcript": {"sentences": None}}}, "no `sentences`"),
        ({"errors": [{"message": "not found"}], "data": {"transcript": None}}, "not found"),
    ],
)
def test_an_unfinished_job_is_no_silence(content, cause):
    with pytest.raises(mtp.InvalidTranscript) as caught:
        read(content)
    assert caught.value.findings[0].rule == "unfinished"
    assert cause in caught.value.findings[0].message


@pytest.mark.parametrize(
    "content",
    [
        {"results": [speechmatics_item("kept"), speechmatics_item("lost", kind="phrase")]},
        {"words": [*elevenlabs_words([("kept", 0, 1, 0)]), {"text": "lost", "type": "phrase"}]},
        {"recognizedPhrases": [azure_phrase(0, 1, "kept"), azure_phrase(1, 2, "lost", recognitionStatus="Failure")]},
        {"results": [google_result([("kept", 0, 1, 0), ("lost", 2, 1, 0)], tagged=True)]},
    ],
)
def test_a_token_that_is_not_understood_is_not_dropped_silently(content):
    with pytest.raises(mtp.InvalidTranscript):
        read(content)
    transcript = read(content, lenient=True)
    assert ([span[3] for span in spans(transcript)], rules(transcript)) == (["kept"], ["damaged"])


def _places(value, path=()):
    yield path
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _places(member, (*path, key))
    elif isinstance(value, list):
        yield from _places(value[0], (*path, 0)) if value else ()


@pytest.mark.parametrize("name", MORE_JSON)
def test_a_member_of_the_wrong_type_gives_a_result_or_a_finding_with_a_line(name):
    format_, content, _ = MORE_JSON[name]
    refusals = []
    for *parents, key in filter(None, _places(content)):
        for wrong in None, "x", [[]], {"a": {}}:
            holder = changed = copy.deepcopy(content)
            for parent in parents:
                holder = holder[parent]
            holder[key] = wrong
            try:
                read(changed, format=format_)
            except mtp.InvalidTranscript as error:
                refusals += error.findings
    assert refusals
    assert all(finding.line for finding in refusals)


@needs_shared
def test_a_real_qmsum_meeting():
    frame = mtp.read_transcript(SHARED / "data/qmsum/data/ALL/test/Bmr006.json").frame
    assert (frame.height, frame["speaker"].n_unique(), frame["id"][-1]) == (1365, 6, "turn-1367")
