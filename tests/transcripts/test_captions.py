"""Captions that repeat their lines, and the ways in which cues name speakers."""

import pytest

import mtp_core as mtp
from mtp_core.transcripts.times import clock_text
from tests.transcripts.samples import read, spans


def captions(cues, suffix="vtt", ids=None):
    """Each cue is its start and end in ms, and its body."""
    mark = {"vtt": ".", "srt": ","}[suffix]
    blocks = [
        f"{id_}\n{clock_text(start * 1000, mark)} --> {clock_text(end * 1000, mark)}\n{body}\n\n"
        for id_, (start, end, body) in zip(ids or range(1, len(cues) + 1), cues, strict=True)
    ]
    return read({"vtt": "WEBVTT\n\n", "srt": ""}[suffix] + "".join(blocks), f"call.{suffix}")


def in_a_row(*bodies):
    return [(2000 * index, 2000 * index + 2000, body) for index, body in enumerate(bodies)]


def said(transcript):
    return [(speaker, text) for speaker, _, _, text in spans(transcript)]


def rules(transcript):
    return [finding.rule for finding in transcript.findings]


def youtube(lines, *, has_word_times, has_holds):
    """An empty line is a pause, which clears the screen."""
    cues, above = [], " "
    for start, end, line in in_a_row(*lines):
        if line:
            shown = line
            if has_word_times and " " in line:
                shown = line.replace(" ", f"<{clock_text(start * 1000 + 500_000)}><c> ", 1) + "</c>"
            cues.append((start, end - 10, f"{above}\n{shown}"))
            if has_holds:
                cues.append((end - 10, end, f"{line}\n "))
        above = line or " "
    return cues


@pytest.mark.parametrize("has_holds", [True, False])
@pytest.mark.parametrize(("suffix", "has_word_times"), [("vtt", True), ("vtt", False), ("srt", False)])
def test_rolling_lines_are_read_once_and_repeated_speech_stays(suffix, has_word_times, has_holds):
    lines = ["so we begin", "no no", "no no", "no no", "yes", "", "yes", "yes", "[Music]", "that is all", "42"]
    transcript = captions(youtube(lines, has_word_times=has_word_times, has_holds=has_holds), suffix)
    assert spans(transcript) == [(None, start, end - 10, line) for start, end, line in in_a_row(*lines) if line]
    assert rules(transcript) == ["repeated-captions"]


def test_youtubes_colours_and_style_sheet_change_nothing():
    sheet = "::cue(c.colorE5E5E5) { color: rgb(229,229,229);\n }\n" * 3
    transcript = read(
        f"WEBVTT\nKind: captions\nStyle:\n{sheet}##\n\n"
        "00:00.000 --> 00:01.990\n \nso<00:00.500><c> we</c><00:01.000><c> begin</c>\n\n"
        "00:01.990 --> 00:02.000\n<c.colorE5E5E5>so we begin\n </c>\n\n"
        "00:02.000 --> 00:04.000\n<c.colorE5E5E5>so we begin</c>\nright<00:03.000><c> now</c>\n"
    )
    assert (said(transcript), rules(transcript)) == (
        [(None, "so we begin"), (None, "right now")],
        ["repeated-captions"],
    )


def test_a_no_break_space_hides_no_repeat():
    transcript = captions(in_a_row("so we", "so\xa0we\nbegin", "begin\nnow"))
    assert [text for _, text in said(transcript)] == ["so we", "begin", "now"]


def test_three_lines_roll_up_and_away():
    transcript = captions(in_a_row("one", "one\ntwo", "one\ntwo\nthree", "two\nthree\nfour", "three\nfour", "four"))
    assert [text for _, text in said(transcript)] == ["one", "two", "three", "four"]


@pytest.mark.parametrize(
    "cues",
    [
        in_a_row("Thank you.", "Thank you.", "Thank you."),
        in_a_row("Thank you.", "Thank you.\nNext item.", "We ship\ntoday."),
        in_a_row("Thank you.", "Thank you.\nNext item."),
        in_a_row("go\ngo", "go\ngo", "go\ngo"),
        in_a_row("<i>No.</i>", "<i>No.</i>", "No."),
        [(0, 1000, "Bye."), (1000, 1020, "Bye."), (1020, 1040, "Bye.")],
    ],
)
def test_ordinary_captions_keep_every_repeat(cues):
    transcript = captions(cues)
    assert transcript.frame.height == len(cues)
    assert "repeated-captions" not in rules(transcript)


@pytest.mark.parametrize("suffix", ["vtt", "srt"])
@pytest.mark.parametrize(("opening", "closing"), [("<u>", "</u>"), ('<font color="#00ff00">', "</font>")])
def test_a_highlighted_line_is_read_once_each_time_that_it_is_said(suffix, opening, closing):
    bodies = ["(go) on", "go on", "go (on)", "(go) on", "go (on)", "(no)", "(no)", "(a)\nb", "a\n(b)"]
    cues = in_a_row(*(body.replace("(", opening).replace(")", closing) for body in bodies))
    assert spans(captions(cues, suffix)) == [
        (None, 0, 6000, "go on"),
        (None, 6000, 10_000, "go on"),
        (None, 10_000, 12_000, "no"),
        (None, 12_000, 14_000, "no"),
        (None, 14_000, 18_000, "a b"),
    ]


def test_highlighted_chinese_is_one_line_with_or_without_its_spaces():
    assert said(captions(in_a_row("<u>你</u> 好", "你好", "你 <u>好</u>"))) == [(None, "你好")]


@pytest.mark.parametrize("suffix", ["vtt", "srt"])
@pytest.mark.parametrize(
    ("bodies", "speakers"),
    [
        (["(speaker 0) hi", "(speaker ?) hi", "(speaker 1)hi"], ["0", None, "1"]),
        (["[speaker 0]\nhi", "hi", "[speaker 12]\nhi"], ["0", "0", "12"]),
        (["[SPEAKER_00] hi", "[Speaker B] hi"], ["SPEAKER_00", "Speaker B"]),
        (["[SPEAKER_00]: hi", "hi"], ["SPEAKER_00", None]),
        (["**Ann Lee:** hi", "**bo**: hi"], ["Ann Lee", "bo"]),
        (["<v ->hi</v>", "<v Ann>hi", "<v Speaker?>hi"], [None, "Ann", None]),
        (["Ann: hi", "bo's phone (he/him): hi", "cy: hi"], ["Ann", "bo's phone (he/him)", "cy"]),
        (["Ann: hi", "&rlm;Ann: hi", "\u202bAnn\u202c: &#8206;hi"], ["Ann", "Ann", "Ann"]),
        (["<ruby>hi<rt>a</ruby>", "<ruby><rb>hi</rb><rp>(</rp><rt.x>a</rt><rp>)</rp></ruby>"], [None, None]),
        (["ann: hi", "bo: hi"], ["ann", "bo"]),
        (["{\\an8}Ann: hi"], ["Ann"]),
    ],
)
def test_labels_and_marks_are_not_speech(bodies, speakers, suffix):
    assert said(captions(in_a_row(*bodies), suffix)) == [(speaker, "hi") for speaker in speakers]


def test_a_lower_case_name_is_a_speaker_where_nearly_every_cue_has_one():
    bodies = ["Ann: hi"] * 30 + ["hi", "bo on the train: hi"]
    assert said(captions(in_a_row(*bodies)))[-2:] == [(None, "hi"), ("bo on the train", "hi")]


@pytest.mark.parametrize("body", ["(laughs) hi", "[Music] hi", "(speaker laughs) hi", "so the plan is this: hi"])
def test_other_openings_stay_speech(body):
    assert said(captions(in_a_row("Ann: hi", body, "Ann: hi")))[1] == (None, body)


@pytest.mark.parametrize(
    ("ids", "speakers"),
    [
        (['1 "Lee, Ann" (31)', '2 "" (0)', '3 "bo: the "boss"" (42)'], ["Lee, Ann", None, 'bo: the "boss"']),
        (["Speaker 1", "Speaker 2", "Speaker 3"], ["Speaker 1", "Speaker 2", "Speaker 3"]),
        (["Ann Lee", "bo", "Ann Lee"], ["Ann Lee", "bo", "Ann Lee"]),
        (["Intro", "Budget", "Close"], [None] * 3),
        (["Slide 1", "Slide 1", "Slide 2"], [None] * 3),
    ],
)
def test_ids_that_name_speakers(ids, speakers):
    transcript = captions(in_a_row("hi", "hi", "hi"), ids=ids)
    assert (said(transcript), rules(transcript)) == ([(speaker, "hi") for speaker in speakers], [])


@pytest.mark.parametrize("format_", ["vtt", "srt"])
def test_speech_that_looks_like_a_label_survives_writing(format_):
    turns = [(None, "(speaker 0) hi"), (None, "**Ann:** hi"), ("-", "{\\an8} hi")]
    rows = [{"speaker": who, "start": n, "end": n + 1, "text": text} for n, (who, text) in enumerate(turns)]
    assert said(read(mtp.format_transcript(read(rows), format_), f"call.{format_}")) == turns


@pytest.mark.parametrize(
    "cues",
    [
        [(0, 900, "<v Ann>Yes, do.</v>"), (900, 940, "<v Bo>Yes, do.</v>"), (2000, 3000, "<v Ann>So <00:02.500>on")],
        [(0, 900, "<v Ann><i>Yes,</i> do.</v>"), (900, 1800, "<v Bo>Yes, <i>do.</i></v>")],
    ],
)
def test_the_same_words_in_another_voice_are_no_repeat(cues):
    assert said(captions(cues))[:2] == [("Ann", "Yes, do."), ("Bo", "Yes, do.")]
