"""What is written reads back, and any bytes give a valid artifact or a located error."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from fuzz.transcripts import artifacts_or_located_error, assert_read_as_drawn, segments, tricky_text
from mtp_core.strategies import mangled_bytes, rttm, transcript_files
from mtp_core.transcripts.formats import FORMATS
from tests.transcripts.samples import TEAMS_DOCX, TEXT_FILES, read, spans

corpora = st.lists(tricky_text, min_size=1, max_size=3).flatmap(segments)


def written_and_read(transcript, format_):
    return read(mtp.format_transcript(transcript, format_), "m.out")


def groups(transcript, column):
    """The rows that share each value, whatever the value is called."""
    return sorted(sorted(own.select("start", "end").rows()) for own in transcript.frame.partition_by(column))


@pytest.mark.parametrize("format_", ["artifact", "seglst", "csv", "parquet"])
@given(corpora)
def test_named_fields_lose_nothing(format_, rows):
    transcript = read(rows)
    again = written_and_read(transcript, format_)
    assert (again.recordings, spans(again)) == (transcript.recordings, spans(transcript))


@pytest.mark.parametrize("format_", ["vtt", "srt"])
@given(segments())
def test_speech_opens_no_cue_and_no_tag(format_, rows):
    transcript = read(rows)
    assert spans(written_and_read(transcript, format_)) == spans(transcript)


@pytest.mark.parametrize("format_", ["rttm", "stm"])
@given(corpora)
def test_a_name_adds_no_field_and_stays_distinct(format_, rows):
    # Spans of single words would be joined into turns.
    transcript = read([row | {"words": f"{row['words']} more"} for row in rows])
    again = written_and_read(transcript, format_)
    assert [groups(again, name) for name in ("recording", "speaker")] == [
        groups(transcript, n) for n in ("recording", "speaker")
    ]
    if format_ == "stm":
        assert sorted(again.frame["text"]) == sorted(transcript.frame["text"])
    else:
        assert {len(line.split()) for line in mtp.format_transcript(transcript, "rttm").decode().splitlines()} == {10}


@pytest.mark.parametrize("format_", ["artifact", "rttm", "stm", "seglst", "csv", "parquet"])
def test_silence_and_estimates_survive(format_):
    rows = [
        {"session_id": "quiet", "words": ""},
        {"session_id": "m", "start_time": 1, "end_time": 2, "words": "a", "timing": "estimated"},
    ]
    again = written_and_read(read(rows), format_)
    assert (again.recordings, again.frame["timing"].to_list()) == (("m", "quiet"), ["estimated"])


@pytest.mark.parametrize("lenient", [False, True])
@given(st.data(), st.sampled_from([TEAMS_DOCX, *(text.encode() for _, text, _ in TEXT_FILES.values())]))
def test_a_mangled_file(lenient, data, sample):
    artifacts_or_located_error(data.draw(mangled_bytes(sample)), lenient=lenient)


@given(st.binary() | tricky_text.map(str.encode), st.sampled_from([None, *FORMATS]), st.booleans())
def test_any_bytes_as_any_format(content, format_, lenient):
    artifacts_or_located_error(content, format=format_, lenient=lenient)


_FIELD = st.sampled_from(["a", "007", "<NA>", "", '"', "é", "a\xa0b", "1.0000005", "2", "0", "-1", "1e3", "nan", "+.5"])


@settings(max_examples=settings().max_examples * 4)
@given(st.lists(st.tuples(st.integers(0, 9), _FIELD), max_size=2), st.sampled_from([" ", "\t", "   "]))
def test_reading_by_columns_equals_reading_by_lines(changes, gap):
    fields = "SPEAKER m 1 0.5 1.25 <NA> <NA> a <NA> <NA>".split()
    first = gap.join(fields)
    for index, value in changes:
        fields[index] = value
    text = f"{first}\n{gap.join(fields)}\n"
    # A comment makes the file irregular.
    by_columns, by_lines = (read(text + tail, format="rttm", lenient=True) for tail in ("", ";;\n"))
    assert (by_columns.frame.rows(), by_columns.findings) == (by_lines.frame.rows(), by_lines.findings)


@given(rttm())
def test_published_rttm_is_read_to_the_millisecond(text):
    lines = [line.split() for line in text.splitlines()]
    turns = [(own[1], own[7], int(own[3].replace(".", "")), int(own[4].replace(".", ""))) for own in lines]
    rows = mtp.read_transcript(text.encode()).frame.select("recording", "speaker", "start", "end").rows()
    assert sorted((id_, who, start / 1000, (end - start) / 1000) for id_, who, start, end in rows) == sorted(turns)


@pytest.mark.parametrize("format_", ["rttm", "stm"])
@given(st.data(), st.sampled_from([True, True, False]))
def test_a_drawn_file_gives_its_spans_or_its_damaged_line(format_, data, valid):
    assert_read_as_drawn(data.draw(transcript_files(format_, valid=valid)), format_)


def test_a_damaged_stm_file_is_not_read_as_utterances_with_ids():
    with pytest.raises(mtp.InvalidTranscript) as refusal:
        read(b"call_001 A bo 0.065 abc yes\ncall_002 A bo 0.065 abc no\n", "m.stm")
    assert [finding.line for finding in refusal.value.findings] == [1, 2]
