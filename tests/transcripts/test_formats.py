import json

import pytest

import mtp_core as mtp
from mtp_core.transcripts.formats import FORMATS
from tests.support import SAMPLES as SAMPLE_FOLDER
from tests.support import SHARED, load, needs_shared, shared_cases
from tests.transcripts.more_samples import MORE_SAMPLES, UTTERANCE_LISTS
from tests.transcripts.samples import ANY, SAMPLES, TEXT_FILES, VENDOR_JSON, matches, read, spans

CUE = "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\n"


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_detected_by_content_and_gives_a_clean_artifact(name):
    format_, content, wanted = SAMPLES[name]
    transcript = read(content)
    assert transcript.format == format_
    assert matches(spans(transcript), wanted), spans(transcript)
    assert transcript.recordings == ("call",)
    assert mtp.validate(transcript.to_artifact()).findings == []


def test_every_format_has_a_sample():
    samples = [*SAMPLES.values(), *MORE_SAMPLES.values(), *UTTERANCE_LISTS.values()]
    assert {format_ for format_, *_ in samples} | {"artifact", "parquet"} == FORMATS.keys()


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "cr-cr-lf": lambda text: text.replace("\n", "\r\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "padded": lambda text: ("\n \n" + text.replace("\n", " \n") + "\n\n\x1a").encode(),
    "double-spaced": lambda text: text.replace("\n", "\n\n").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", [*TEXT_FILES, "amazon"])
def test_the_way_of_saving_changes_nothing(name, way):
    _, content, wanted = SAMPLES[name]
    assert matches(spans(read(SAVED[way](content if name in TEXT_FILES else json.dumps(content, indent=1)))), wanted)


@pytest.mark.parametrize("name", ["zoom", "srt", "sbv", "otter", "zoom-captions", "zoom-log", "teams-ranges"])
def test_a_title_is_skipped_with_a_warning(name):
    _, content, wanted = TEXT_FILES[name]
    transcript = read(f"Weekly call\n\n{content}")
    assert matches(spans(transcript), wanted)
    assert (transcript.findings[0].rule, transcript.findings[0].line) == ("title", 1)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("up <5% and x<y and z>w <inaudible>", [(None, "up <5% and x<y and z>w <inaudible>")]),
        ("R&D &notes &amp;lt; <00:00:01.200><c.a>on</c>", [(None, "R&D &notes &lt; on")]),
        ("10:30 --> 11:00 is the slot", [(None, "10:30 --> 11:00 is the slot")]),
        ("see 00:00:05.000 --> 00:00:06.000", [(None, "see 00:00:05.000 --> 00:00:06.000")]),
        ("NOTE this", [(None, "NOTE this")]),
        ("\nNOTES are due", [(None, "NOTES are due")]),
        ("<v A>one</v> two <v B>three", [("A", "one"), (None, "two"), ("B", "three")]),
        ("Ludwig van der Berg: hi", [("Ludwig van der Berg", "hi")]),
        ("+1 555-0100: hi", [("+1 555-0100", "hi")]),
        ("Ann's iPhone | Ops (she/her): hi", [("Ann's iPhone | Ops (she/her)", "hi")]),
        ("Really? Ann: hi", [(None, "Really? Ann: hi")]),
        ("ann: hi", [(None, "ann: hi")]),
        ("ann: hi\n\n00:00:03.000 --> 00:00:04.000\nann: bye", [("ann", "hi"), ("ann", "bye")]),
        ("one\n2\n00:00:03.000 --> 00:00:04.000\nthree", [(None, "one 2"), (None, "three")]),
        ("one\n\nand more\n\n00:00:03.000 --> 00:00:04.000\nthree", [(None, "one and more"), (None, "three")]),
    ],
)
def test_the_inside_of_a_cue(body, wanted):
    assert [(speaker, text) for speaker, _, _, text in spans(read(CUE + body + "\n"))] == wanted


@pytest.mark.parametrize(
    ("clock", "ms"), [("0:0:7.80", 7080), ("00:00:07.80", 7800), ("100:00:01,000", 360_001_000), ("00:07.5", 7500)]
)
def test_spellings_of_a_time(clock, ms):
    assert spans(read(f"WEBVTT\n\n{clock} --> 101:00:00.000\nhi"))[0][1] == ms


def test_odd_times_stay_in_the_frame_and_are_marked_in_the_artifact():
    transcript = read("WEBVTT\n\n-0:0:1.500 --> 0:0:1.0\nearly\n\n0:0:2.0 --> 0:0:2.0\nbrief\n")
    assert spans(transcript) == [(None, -1500, 1000, "early"), (None, 2000, 2000, "brief")]
    rows = transcript.to_artifact()["transcriptSpans"]
    assert [(s["startMs"], s["endMs"], s["timing"]) for s in rows] == [
        (0, 1000, "estimated"),
        (2000, 2001, "estimated"),
    ]


@pytest.mark.parametrize(("name", "timing"), [("otter", "estimated"), ("prose", "none"), ("zoom", None)])
def test_missing_times_are_marked(name, timing):
    artifact = read(TEXT_FILES[name][1]).to_artifact()
    assert {span.get("timing") for span in artifact["transcriptSpans"]} == {timing}
    assert set(read(artifact).frame["timing"]) == {timing or "exact"}


def test_an_estimated_end_stops_at_the_next_start_and_does_not_fill_a_silence():
    assert matches(
        spans(read("A  0:01\nA long sentence that would take a while.\n\nB  0:02\nYes.\n\nA  9:00\nGood.\n")),
        [("A", 1000, 2000, ANY), ("B", 2000, 3400, ANY), ("A", 540_000, 541_500, ANY)],
    )


@pytest.mark.parametrize("name", ["amazon", "nemo", "nemo-words", "deepgram-words", "assemblyai-words"])
def test_word_times_are_kept(name):
    words = read(VENDOR_JSON[name][1]).to_artifact()["transcriptSpans"][1]["words"]
    assert [(w["text"], w["startMs"], w["endMs"]) for w in words] == [("Yes,", 3000, 3500), ("go.", 3500, 4020)]


def test_an_untimed_word_stays_in_the_text_only():
    words = [{"word": "40"}, {"word": "eggs", "start": 1, "end": 2}, {"word": "%", "start": float("nan"), "end": 2}]
    (span,) = read({"segments": [{"start": 0, "end": 2, "text": "40 eggs %", "words": words}]}).frame.to_dicts()
    assert (span["text"], [word["text"] for word in span["words"]]) == ("40 eggs %", ["eggs"])


def test_amazon_labels_from_segments_and_from_channels():
    def item(word, start):
        return {"type": "pronunciation", "start_time": start, "end_time": "9", "alternatives": [{"content": word}]}

    labels = {"segments": [{"speaker_label": "spk_1", "items": [{"start_time": "1.0"}]}]}
    assert spans(read({"results": {"items": [item("hi", "1")], "speaker_labels": labels}}))[0][0] == "spk_1"
    channels = [
        {"channel_label": "ch_0", "items": [item("a", "1"), item("c", "3")]},
        {"channel_label": "ch_1", "items": [item("b", "2")]},
    ]
    found = spans(read({"results": {"items": [], "channel_labels": {"channels": channels}}}))
    assert [(who, text) for who, _, _, text in found] == [("ch_0", "a"), ("ch_1", "b"), ("ch_0", "c")]


def test_deepgram_speaker_zero_on_two_channels_is_two_people():
    utterances = [{"start": n, "end": 5, "transcript": "hi", "channel": n, "speaker": 0} for n in (0, 1)]
    assert read({"results": {"utterances": utterances}}).frame["speaker"].to_list() == ["ch_0/0", "ch_1/0"]


def test_stm_marker_and_words_in_angle_brackets():
    transcript = read("m 1 a 0 1 <unk> yes\nm 1 gap 1 2 <o,,unknown> ignore_time_segment_in_scoring\n")
    assert spans(transcript) == [("a", 0, 1000, "<unk> yes")]
    assert transcript.unscored.rows() == [("m", 1_000_000, 2_000_000)]


@pytest.mark.parametrize(("content", "name"), [("", "a.rttm"), ("[]", "a.json"), ("WEBVTT\n", "a.vtt"), ("", "a.txt")])
def test_silence_is_a_recording(content, name):
    transcript = read(content, name)
    assert (transcript.recordings, transcript.frame.height) == (("a",), 0)
    assert mtp.validate(transcript.to_artifact()).valid


def test_speaker_ids_are_distinct_and_do_not_depend_on_order():
    names = ["李明", "Ольга", "José", "Josè", "Ann Lee", "ann-lee", "Bo", "?"]

    def ids(order):
        speakers = read([{"text": "hi", "speaker": name} for name in order]).to_artifact()["diarizedSpeakers"]
        return {speaker["name"]["displayName"]: speaker["id"] for speaker in speakers}

    assert ids(names) == ids(reversed(names))
    assert len(set(ids(names).values())) == len(names)
    assert ids(names)["Bo"] == "speaker-bo"


def test_an_artifact_comes_back_whole():
    artifact = load(SAMPLE_FOLDER / "artifact.json")
    artifact["transcriptSpans"].sort(key=lambda span: span["startMs"])
    assert mtp.read_transcript(artifact).to_artifact() == artifact


def test_two_voices_with_one_name_stay_two():
    artifact = read(TEXT_FILES["zoom"][1]).to_artifact()
    for speaker in artifact["diarizedSpeakers"]:
        speaker["name"]["displayName"] = "Alex"
    assert mtp.read_transcript(artifact).frame["speaker"].n_unique() == 2


def test_rows_keep_their_ids():
    assert [span["id"] for span in read(VENDOR_JSON["rows"][1]).to_artifact()["transcriptSpans"]] == ["7", "b"]


@pytest.mark.parametrize("case", shared_cases("imports/cases.json"))
def test_conformance(case):
    path = SHARED / "conformance/imports" / case["file"]
    if "error" in case:
        with pytest.raises(mtp.InvalidTranscript) as caught:
            mtp.read_transcript(path)
        assert caught.value.findings[0].line == case["error"]["line"]
    else:
        wanted = [(s["speaker"], s["startMs"], s.get("endMs", ANY), s.get("text", "")) for s in case["spans"]]
        found = spans(mtp.read_transcript(path))
        assert matches([(who, round(start), round(end), text) for who, start, end, text in found], wanted)


@needs_shared
def test_a_real_zoom_transcript():
    frame = mtp.read_transcript(SHARED / "data/zoomgroupstats/inst/extdata/meeting001_transcript.vtt").frame
    totals = sorted((own.height, (own["end"] - own["start"]).sum() // 1000) for own in frame.partition_by("speaker"))
    assert totals == [(1, 1980), (2, 1680), (3, 4290), (7, 19_890), (45, 356_071), (242, 2_275_050)]
    assert sum(len(text.split()) for text in frame["text"]) == 8240
