"""TextGrid, ELAN, Rev's NLP, Fathom, stamped text, and what Whisper prints."""

import pytest

import mtp_core as mtp
from tests.transcripts.more_samples import MORE_TEXT, NAMES, eaf, eaf_tier, textgrid
from tests.transcripts.samples import ANN, ANY, BO, matches, read, spans, starts_only
from tests.transcripts.test_formats import SAVED


def said(transcript):
    return [(speaker, text) for speaker, _, _, text in spans(transcript)]


def rules(transcript):
    return [finding.rule for finding in transcript.findings]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", MORE_TEXT)
def test_the_way_of_saving_changes_nothing(name, way):
    _, content, wanted = MORE_TEXT[name]
    assert matches(spans(read(SAVED[way](content))), wanted)


@pytest.mark.parametrize("file", ["call.txt", "call.md"])
@pytest.mark.parametrize(
    "layout",
    [
        "[00:{time}] {name}: {text}",
        "({time}) {name}: {text}",
        "{time} {name}: {text}",
        "[{time}.000] - {name}:\n{text}",
        "[{time}] {name}\n{text}",
        "[{time}] {name}：{text}",
        "- [{time}] **{name}:** {text}",
        "**[{time}] {name}:** {text}",
        "**[{time}]** **{name}**: {text}",
        "`{time}` *{name}*: {text}",
        "\\[{time}\\] {name}: {text}",
        "[{time}](https://example.invalid/?t=1) {name}: {text}",
        "[00:{time}]\n{name}: {text}",
        "{name}    00:{time}    {text}",
        "{name} ({time}): {text}",
        "{name} [00:{time}]: {text}",
        "{name} ({time})\n{text}",
        "{name}: ({time})\n{text}",
        "{name}: [00:{time}] {text}",
        "**{name}** ({time}): {text}",
        "**{name} ({time}):** {text}",
        "**{name}** *[{time}]*: {text}",
        "**{name}** [{time}] {text}",
        "### {name} ({time})\n> {text}",
        "**{name}** - {time}\n{text}",
    ],
)
def test_the_layouts_of_a_stamped_turn(layout, file):
    turns = [layout.format(name=name, time=f"00:0{start // 1000}", text=text) for name, start, _, text in (ANN, BO)]
    transcript = read("\n\n".join(turns), file)
    assert matches(spans(transcript), starts_only(*NAMES)), spans(transcript)
    assert (transcript.format, transcript.findings) == ("stamped-text", [])


def test_a_stamp_with_an_end_is_exact():
    transcript = read("[0:01 - 0:02.5] Ann Lee: Shall we start?\n[0:03 - 0:04.02] Bo: Yes, go.\n")
    assert (spans(transcript), set(transcript.frame["timing"])) == ([ANN, BO], {"exact"})


def test_stamps_with_am_or_pm_count_from_the_first_turn():
    transcript = read("[11:59 AM] Ann: one\n[12:01 PM] Bo: two\n")
    assert matches(spans(transcript), [("Ann", 0, ANY, "one"), ("Bo", 120_000, ANY, "two")])


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("[00:01] Ann: alone", [("Ann", "alone")]),
        ("0:00 - Ann\n  alone", [("Ann", "alone")]),
        ("[00:01] ann: a\n[00:02] Bo:\n[00:03] bo: b", [("ann", "a"), ("bo", "b")]),
        ("# Sync (10:30)\nAnn (00:01): a\nBo (00:03): b", [("Ann", "a"), ("Bo", "b")]),
        ("Ann (00:01):\nAgenda: a\n\nBo (00:03):\nNote: b", [("Ann", "Agenda: a"), ("Bo", "Note: b")]),
        ("[00:01] Ann: a\n[00:02] bramv: b\n[00:03] Ann: c", [("Ann", "a"), ("bramv", "b"), ("Ann", "c")]),
        ("[00:01] Ann: at 10:30: go\n[00:02] Bo (Ops): f**k", [("Ann", "at 10:30: go"), ("Bo (Ops)", "f**k")]),
        ("Ann (00:01):\na\n\n(00:30)\nb\n\nBo (00:40):\nc", [("Ann", "a"), ("Ann", "b"), ("Bo", "c")]),
        ("Ann (00:01):\nsee the clip (01:02)\nBo (00:40):\nc", [("Ann", "see the clip (01:02)"), ("Bo", "c")]),
        ("[00:01] Ann: a\n[00:02] Bo: b\nAnn: c\n", [("Ann", "a"), ("Bo", "b"), ("Ann", "c")]),
        ("[00:01] Ann: a\n[00:02] Bo: b\nCy: c\n[00:04] Bo: d", [("Ann", "a"), ("Bo", "b"), ("Cy", "c"), ("Bo", "d")]),
        ("[00:01] SPEAKER_00: a\n[00:02] SPEAKER_01: b", [("SPEAKER_00", "a"), ("SPEAKER_01", "b")]),
        ("[00:01] [SPEAKER_00]: a\n[00:02] [SPEAKER_01]: b", [("SPEAKER_00", "a"), ("SPEAKER_01", "b")]),
    ],
)
def test_who_speaks_in_stamped_text(content, wanted):
    assert said(read(content)) == wanted


def test_the_notes_around_a_markdown_transcript_are_no_speech():
    page = (
        "# Meeting transcript\n**Date**: 2026-03-02\n## Actions\n- Ann Lee (00:01): order a door\n"
        "## Transcript\n**Ann Lee** (00:01): Shall we start?\n### Part two\n---\n**Bo** (00:03): Yes, go\\.\n"
        "## Follow-up\n- Bo (00:03): ask about hinges\n"
    )
    transcript = read(page, "call.md")
    assert matches(spans(transcript), starts_only(*NAMES)), spans(transcript)
    assert rules(transcript) == ["title", "loose-text"]


def test_the_remarks_of_fathom_are_no_speech():
    transcript = read(
        "0:01 - Ann Lee (Kiln Co)\n  Shall we\n"
        "  ACTION ITEM: Order a door - WATCH: https://example.invalid/1?timestamp=2.9  start?\n"
        "  9:30 - or so.\n\n1:00:03 - Bo\n  SCREEN SHARING: Bo started screen sharing - WATCH: https://example.invalid/1\n"
        "  Yes, go.\n\n1:00:09 - Bo\n  Now.\n\n1:00:12 - Bo\n  Yes.\n"
    )
    assert said(transcript)[:2] == [("Ann Lee (Kiln Co)", "Shall we start? 9:30 - or so."), ("Bo", "Yes, go.")]


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("[00:00.000 --> 00:05.000]  Note: one line", (None, 0, 5000, "Note: one line")),
        ("[01:12:34.560 --> 01:12:35.000]  late", (None, 4_354_560, 4_355_000, "late")),
        ("[0.50s -> 5.00s]  seconds", (None, 500, 5000, "seconds")),
        (
            "whisper_model_load: loading model\nmain: processing 'a.wav'\n[00:00:00.000 --> 00:00:01.000]  "
            "(speaker 1)\x1b[38;5;71m col\x1b[0m(speaker 1)\x1b[38;5;71mour\x1b[0m\nwhisper_print_timings: 5 ms\n",
            ("1", 0, 1000, "colour"),
        ),
    ],
)
def test_a_line_that_whisper_prints(content, wanted):
    transcript = read(content, "stdout.txt")
    assert (spans(transcript), transcript.findings) == ([wanted], [])


@pytest.mark.parametrize("short", [False, True])
def test_the_text_of_a_textgrid_may_look_like_its_syntax(short):
    content = textgrid(("A 1", [(0, "1e0", 'say ""xmin = 3""!\nitem [2]:')]), short=short)
    assert spans(read(content)) == [("A 1", 0, 1000, 'say "xmin = 3"! item [2]:')]


def test_an_aligned_textgrid_gives_each_word_once():
    words, phones = [(0, 1, "so"), (1, 2, "yes"), (2, 3, "sp"), (3, 4, "go")], [(0, 1, "S")]
    aligned = read(textgrid(("Ann - words", words), ("Ann - phones", phones)))
    assert (spans(aligned), rules(aligned)) == (
        [("Ann", 0, 2000, "so yes"), ("Ann", 3000, 4000, "go")],
        ["unknown-record"],
    )
    assert said(read(textgrid(("Ann", [(0, 4, "So, yes, go.")]), ("words", words)))) == [("Ann", "So, yes, go.")]


def test_a_point_tier_is_skipped():
    content = textgrid(("Ann", [(0, 1, "hi")]), short=True).replace("<exists>\n1", "<exists>\n2")
    transcript = read(content + '"TextTier"\n"tones"\n0\n9\n1\n0.5\n"H*"\n')
    assert (said(transcript), rules(transcript)) == ([("Ann", "hi")], ["unknown-record"])


def _dependent_tier(name, parent, text):
    return (
        f'<TIER TIER_ID="{name}" PARENT_REF="{parent}"><ANNOTATION><REF_ANNOTATION ANNOTATION_ID="r" '
        f'ANNOTATION_REF="a1"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>'
    )


@pytest.mark.parametrize(
    "tiers",
    [
        eaf_tier('TIER_ID="Ann"', "R&amp;D") + _dependent_tier("translation", "Ann", "F&amp;E"),
        eaf_tier('TIER_ID="Ann"', "R&amp;D")
        + eaf_tier('TIER_ID="hands" LINGUISTIC_TYPE_REF="g"', "wave", 3)
        + '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="g" CONTROLLED_VOCABULARY_REF="gestures"/>',
        eaf_tier('TIER_ID="ref@A" PARTICIPANT="Ann"', "story.001")
        + _dependent_tier("ft@A", "ref@A", "F&amp;E")
        + _dependent_tier("tx@A", "ref@A", "R&amp;D"),
    ],
)
def test_only_the_speech_tiers_of_elan_are_read(tiers):
    transcript = read(eaf(tiers))
    assert (spans(transcript), rules(transcript)) == ([("Ann", 1000, 2500, "R&D")], ["unknown-record"])


def test_an_elan_slot_without_a_time_gives_an_estimate():
    transcript = read(eaf(eaf_tier('TIER_ID="Ann"', "hi", 2), (1000, None, 3000)))
    assert (spans(transcript), list(transcript.frame["timing"])) == ([("Ann", 1000, 3000, "hi")], ["estimated"])


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("[00:01] Ann: kept\n[00:75] Bo: lost\n", 2),
        ("[00:01] Ann: kept\n[00:0", 2),
        ("[00:01] Ann: kept\n[00:09 - 00:05] Bo: lost\n", 2),
        ("VIEW RECORDING\n0:01 - Ann\n  kept\n\n0:7\n  lost\n", 5),
        ("[00:01.000 --> 00:02.000] kept\n[00:02.000 --> 00:0", 2),
        ("[00:01.000 --> 00:02.000] kept\n[00:00.000 --> 00:02.000] another file\n", 2),
        ("token|speaker|ts|endTs\nkept|1||\nlost|1\n", 3),
        ("token|speaker|ts|endTs\nkept|1||\nlost|1|2|x\n", 3),
        (textgrid(("A", [(0, 1, "kept"), (2, 1, "lost")]), short=True), 16),
        (eaf(eaf_tier('TIER_ID="A"', "kept") + eaf_tier('TIER_ID="B"', "lost", 7)), 6),
    ],
)
def test_damage_has_a_line_and_lenient_goes_on(content, line):
    with pytest.raises(mtp.InvalidTranscript) as caught:
        read(content)
    assert [(finding.rule, finding.line) for finding in caught.value.findings] == [("damaged", line)]
    assert [text for _, text in said(read(content, lenient=True))] == ["kept"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MORE_TEXT["textgrid"][1][:-30], "cut short"),
        (MORE_TEXT["textgrid"][1][:-4], "cut short"),
        (MORE_TEXT["textgrid"][1].replace("size = 2\nitem []", "size = 1\nitem []"), "too small"),
        (MORE_TEXT["elan"][1][:-30], "cut short"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n<ANNOTATION_DOCUMENT>&b;</ANNOTATION_DOCUMENT>', "document type"),
    ],
)
def test_a_broken_structure_is_refused_even_when_lenient(content, cause):
    with pytest.raises(mtp.InvalidTranscript, match=cause):
        read(content, lenient=True)
