"""What a file shows beside the speech, or shows again, is not counted as words."""

import pytest

from tests.transcripts.more_samples import eaf, eaf_tier, textgrid
from tests.transcripts.samples import read
from tests.transcripts.test_marks_and_labels import rules, said, texts, vtt

WORDS = "the kiln needs a new door and I can order one today".split()


@pytest.mark.parametrize("label", ["", "Ann Lee: ", "<v Ann Lee>"])
@pytest.mark.parametrize(
    "bodies",
    [
        [" ".join(WORDS[:end]) for end in range(1, 13)],
        [" ".join(WORDS[start : start + 6]) for start in range(0, 7, 2)],
        ["The kill needs", "the kiln needs a", "the kiln needs a new door", "and I", "and I can order one today"],
    ],
)
def test_captions_that_grow_or_roll_within_a_line(bodies, label):
    transcript = vtt(*(label + body for body in bodies))
    assert (" ".join(texts(transcript)).split(), rules(transcript)) == (WORDS, ["repeated-captions"])
    assert set(transcript.frame["speaker"]) == {"Ann Lee" if label else None}


def test_growing_captions_with_no_spaces():
    assert "".join(texts(vtt("仓库", "仓库明天", "仓库明天开门"))) == "仓库明天开门"


@pytest.mark.parametrize(
    "bodies",
    [
        ["thank you for watching"] * 5,
        ["so so so", "so so so so", "so so so so so"],
        ["I think we should", "we should go", "Fine.", "When?", "At noon.", "Good."],
        ["I want the red one", "I want the blue one", "I want the green one", "I want the black one"],
    ],
)
def test_what_was_said_again_stays(bodies):
    assert texts(vtt(*bodies)) == bodies


def test_meets_captions_name_speakers_in_brackets():
    transcript = vtt("(Ann Lee)\nWe ship.", "(Bo)\nFine.\n-\n(Ann Lee)\nGood.")
    assert said(transcript) == [("Ann Lee", "We ship."), ("Bo", "Fine."), ("Ann Lee", "Good.")]
    assert said(vtt("(laughs)\nWe ship.")) == [(None, "(laughs) We ship.")]


def test_a_lead_in_is_no_speaker():
    assert said(vtt("Ann: We ship.", "Note: it is late.", "Ann: Good."))[1] == (None, "Note: it is late.")


def test_a_watermark_is_no_speech():
    assert texts(vtt("(Transcribed by TurboScribe.ai. Go Unlimited to remove this message.) Hi.")) == ["Hi."]


@pytest.mark.parametrize("name", ["Comments", "Ann_notes", "translation@Ann"])
def test_a_tier_of_remarks_is_no_speech(name):
    elan = eaf(eaf_tier('TIER_ID="Ann"', "hi") + eaf_tier(f'TIER_ID="{name}"', "unclear", 3))
    for content in elan, textgrid(("Ann", [(0, 1, "hi")]), (name, [(0, 1, "unclear")])):
        assert (said(read(content)), rules(read(content))) == ([("Ann", "hi")], ["unknown-record"])
