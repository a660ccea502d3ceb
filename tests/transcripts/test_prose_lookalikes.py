"""Speech that has the columns or the brackets of a format keeps all its words."""

import pytest

import mtp_core as mtp
from tests.support import SHARED, needs_shared
from tests.transcripts.samples import read

PROSE = [
    "the 15 000 000 000 commercial aftermarket",
    "in 2019 we 3 4 times grew",
    "so I said 10 20 times",
    "testing 1 2 3",
    "room 1 0 1",
    "of 1 point 1 2 times",
    "5 1 to 0 8 year over year",
    "up 5 10 15 percent",
    "a 1 2 3 4 5",
    "1 2 3 4 5 6 7 8 9 10",
    "5 5 5 1 2 1 2\n4 1 5 5 5 5 0",
    "Plan B costs 1.5 2.5 million",
    "version 2 3.1 4.2 shipped",
    "rates 3 were 1.5 2.5 percent\nand 4 were 2.5 3.5 percent",
    "call 1 800 555 1234 now\ncall 1 800 555 9999 later",
    "Speaker 1 said that EMEA beat NA and NA lost",
    '["hello" she said]',
    '{"so" we go} on',
    "[ ] buy milk",
    "[[laughs]] hello",
    "Name, text\nis what we need",
    "[{noise}] hello",
    "12:30:45 was the time\nwhen we left",
]


@pytest.mark.parametrize("prose", PROSE)
def test_prose_keeps_its_words(prose):
    transcript = read(prose)
    assert (transcript.format, transcript.frame["text"].to_list()) == ("text", prose.splitlines())


def test_prose_in_memory_is_scored_whole():
    wer = mtp.score(PROSE[0].encode(), b"commercial aftermarket", normalize="none")["wer"]
    assert wer.errors == 5


@pytest.mark.parametrize(
    ("format_", "content"),
    [
        ("stm", "meeting A ann 0 9 we ship"),
        ("stm", "meeting 1 1 1.0 2.5 we ship"),
        ("stm", "ES2002a 1 ann 3 9 we ship"),
        ("stm", "meeting 7 ann 3 4 we\nmeeting 7 bo 5 6 ship"),
        ("stm", ";; made by hand\nmeeting 1 2 3 4 we ship"),
        ("ctm", "4320211 A 0.12 0.30 we"),
        ("ctm", "meeting 1 0.5 0.2 we\nmeeting 1 0.7 0.2 ship"),
        ("uem", "call_1 1 0 10\ncall_2 1 0 20"),
    ],
)
def test_records_need_no_suffix(format_, content):
    assert read(content).format == format_


@pytest.mark.parametrize("content", ["Plan A costs 1.5 2.5 million", "Plan A takes 24 48 hours"])
def test_what_may_be_either_is_refused(content):
    with pytest.raises(mtp.InvalidInput, match="may be speech, or a record"):
        read(content)
    assert (read(content, format="text").frame["text"][0], read(content, "a.stm").format) == (content, "stm")


@needs_shared
@pytest.mark.parametrize("suffix", ["stm", "ctm", "uem", "rttm"])
def test_a_real_record_alone_needs_no_suffix(suffix):
    files = sorted((SHARED / "data").rglob(f"*.{suffix}"))[::5]
    assert files
    for file in files:
        line = next(line for line in file.read_text().splitlines() if not line.startswith(";;"))
        assert read(line).format == suffix, line
