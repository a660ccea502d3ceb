import pytest

import mtp_core as mtp
from elizaos_meeting_transcription_proof import parse_zoom_vtt, zoom_vtt
from tests.transcripts.samples import read


def vtt(*bodies, timing="00:00:01.000 --> 00:00:02.000"):
    return "WEBVTT\n\n" + "".join(f"{timing}\n{body}\n\n" for body in bodies)


def said(text, **options):
    return [(span.speaker_label, span.text) for span in parse_zoom_vtt(text, **options).spans]


def test_segments_fit_an_artifact_and_keep_the_originals_ids():
    text = vtt("Ann Lee: Good\nmorning.", "Morning.")
    segments = mtp.parse_zoom_vtt(text).to_meeting_artifact_segments()
    assert mtp.validate(read(text).to_artifact() | segments).findings == []
    assert [(s["id"], s["speakerId"], s["text"]) for s in segments["transcriptSpans"]] == [
        ("span-0", "speaker-ann-lee", "Good\nmorning."),
        ("span-1", "speaker-unidentified", "Morning."),
    ]
    assert [(s["status"], "name" in s) for s in segments["diarizedSpeakers"]] == [("active", True), ("unknown", False)]
    assert list(zoom_vtt.iter_speaker_turns(text))[1] == zoom_vtt.TranscriptSpan(
        1000, 2000, "Morning.", zoom_vtt.UNIDENTIFIED
    )
    assert read(segments).frame.height == 2


def test_distinct_labels_get_distinct_ids():
    names = ["李明", "Ольга", "José", "Josè", "Ann Lee", "ann-lee", "Unidentified"]
    speakers = parse_zoom_vtt(vtt(*(f"{name}: hi" for name in names), "hi")).to_meeting_artifact_segments()[
        "diarizedSpeakers"
    ]
    assert len({speaker["id"] for speaker in speakers}) == len(names) + 1


@pytest.mark.parametrize(("start", "ms"), [("00:01.000", 1000), ("0:00:01.000", 1000), ("00:00:01,000", 1000)])
def test_no_spelling_of_a_time_drops_a_cue(start, ms):
    assert parse_zoom_vtt(vtt("hi", timing=f"{start} --> 100:00:01.000")).spans[0].start_ms == ms


@pytest.mark.parametrize(
    "text",
    [
        "not a transcript",
        "",
        vtt("hi", timing="00:75:99.000 --> 00:76:00.000"),
        vtt("hi", timing="00:02.000 --> 00:01.000"),
    ],
)
def test_damage_fails_with_a_line(text):
    with pytest.raises(ValueError, match=r"<text>:\d"):
        parse_zoom_vtt(text)


def test_labels_voices_and_markup():
    assert said(vtt("Here is the plan: ship it")) == [("UNIDENTIFIED", "Here is the plan: ship it")]
    assert said(vtt("Note: x", "ANN: y"), roster=["Ann"]) == [("UNIDENTIFIED", "Note: x"), ("ANN", "y")]
    assert said(vtt("<v.loud Ann>R&amp;D <i>now</i></v><v Bo>no")) == [("Ann", "R&D now"), ("Bo", "no")]
    assert said(vtt("A: one\n00:00:03.000 --> 00:00:04.000\nB: two")) == [("A", "one"), ("B", "two")]
