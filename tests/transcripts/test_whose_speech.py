"""A system's text is told from the reference beside it, a rare speaker from speech, and a reply from other JSON."""

import json

import pytest

import mtp_core as mtp

SAID = ["book the hall for monday", "send the plan to bob"]
HEARD = ["look the hall for monday", "send the plan to rob"]


def rows_file(layout, **columns):
    first = {"path": ["u0.wav", "u1.wav"]} if "audio" in layout else {"id": ["a", "b"]}
    rows = [dict(zip(first | columns, cells, strict=True)) for cells in zip(*(first | columns).values(), strict=True)]
    if "csv" in layout:
        lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
        return mtp.read_transcript("\n".join(lines).encode(), name="set.csv")
    return mtp.read_transcript(json.dumps(rows).encode(), name="set.json")


layouts = pytest.mark.parametrize("layout", ["audio json", "audio csv", "json", "csv"])


@layouts
@pytest.mark.parametrize(
    ("said", "heard"),
    [
        *(("text", key) for key in ("pred_text", "predicted_text", "pred", "hyp", "asr_text", "Prediction")),
        ("reference", "text"),
        ("ground_truth", "text"),
    ],
)
def test_a_file_with_both_texts_serves_as_both_sides(layout, said, heard):
    both = rows_file(layout, **{said: SAID, heard: HEARD})
    assert mtp.score(rows_file(layout, text=SAID), both)["wer"].rate == 0.2
    assert mtp.score(both, both)["wer"].rate == 0.2


@layouts
@pytest.mark.parametrize("other", ["transcription", "whisper_transcript", "model_output"])
def test_two_texts_that_differ_are_named(layout, other):
    (finding,) = rows_file(layout, text=SAID, **{other: HEARD}).findings
    assert finding.rule == "ambiguous-speech"
    assert f"`text` and `{other}`" in finding.message


@layouts
def test_a_hypothesis_with_two_texts_gets_no_word_metric_and_a_reference_does(layout):
    both, plain = rows_file(layout, text=SAID, transcription=HEARD), rows_file(layout, text=SAID)
    scores = mtp.score(plain, both, metrics=["wer"])
    assert any(finding.severity == "error" and "`transcription`" in finding.message for finding in scores.findings)
    assert mtp.score(both, plain)["wer"].rate == 0


@layouts
def test_other_forms_of_the_same_speech_are_no_rivals(layout):
    others = {"sentence": [text.title() + "." for text in SAID], "normalized_text": HEARD, "context": HEARD}
    assert not rows_file(layout, text=SAID, **others).findings


def test_two_systems_in_one_file_are_named():
    (finding,) = rows_file("audio json", text=SAID, hyp=SAID, asr_text=HEARD).findings
    assert "`hyp` and `asr_text`" in finding.message


@pytest.mark.parametrize("header", ["{} | {}\n", "{} ({}): ", "{} ({}):\n", "{}  {}\n", "**{} | {}**\n", "{} - {}\n"])
@pytest.mark.parametrize("name", ["cy@acme.com", "john smith", "cy.dunn"])
@pytest.mark.parametrize("place", [0, 3, 5])
def test_an_odd_name_that_occurs_once_opens_a_turn(header, name, place):
    names = ["Ann Lee", "Bob Ray", "Ann Lee", "Bob Ray", "Ann Lee"]
    names.insert(place, name)
    text = "".join(header.format(who, f"00:{7 * index:02}") + "we ship it soon\n" for index, who in enumerate(names))
    transcript = mtp.read_transcript(text.encode(), name="call.txt")
    assert transcript.frame.select("speaker", "text").rows() == [(who, "we ship it soon") for who in names]


@pytest.mark.parametrize(
    "beside",
    [
        {"processing_time": 1.2},
        {"id": "1", "request_id": "2", "model": "m"},
        {"confidence": 0.9, "language_code": "en", "inference_ms": 80},
        {"status": "ok", "error": None},
    ],
)
def test_a_reply_with_only_text_is_read(beside):
    assert mtp.read_transcript({"text": "hello there"} | beside).frame["text"].to_list() == ["hello there"]


@pytest.mark.parametrize(
    "beside",
    [{"status": 429}, {"code": "bad_audio"}, {"success": False}, {"error": "busy"}, {"user": "U1", "ts": "1.2"}],
)
def test_an_error_or_a_chat_message_is_no_speech(beside):
    with pytest.raises(mtp.InvalidInput):
        mtp.read_transcript({"id": "1", "text": "try again later"} | beside)
