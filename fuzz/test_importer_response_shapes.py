"""A vendor's file gives the spans that it was built from. Mangled, it gives a valid artifact or a located error."""

import itertools
import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from fuzz.transcripts import artifacts_or_located_error, assert_read_as_drawn
from mtp_core.strategies import mangled_bytes, mangled_json, transcript_files
from tests.transcripts.more_samples import MORE_JSON, UTTERANCE_LISTS
from tests.transcripts.samples import VENDOR_JSON, read

RESPONSES = [content for _, content, _ in (VENDOR_JSON | MORE_JSON).values()]
RESPONSES.append(read(VENDOR_JSON["amazon"][1]).to_artifact())
mangled_responses = st.sampled_from(RESPONSES).flatmap(lambda one: mangled_json(one, also=[1e308, math.nan, "\ud83d"]))


@pytest.mark.parametrize("format_", ["zoom_vtt", "teams_vtt", "srt", "deepgram", "assemblyai", "whisperx"])
@given(st.data(), st.sampled_from([True, True, False]))
def test_a_drawn_file_gives_its_spans_or_its_damaged_line(format_, data, valid):
    assert_read_as_drawn(data.draw(transcript_files(format_, valid=valid)), format_)


def test_an_srt_file_whose_only_timing_line_is_damaged_is_still_srt():
    with pytest.raises(mtp.InvalidTranscript) as refusal:
        mtp.read_transcript(b"1\n00:00:00,00x --> 00:00:00,166\nHello\n")
    assert [finding.line for finding in refusal.value.findings] == [2]


@settings(max_examples=settings().max_examples * 8)
@given(mangled_responses, st.booleans())
def test_a_mangled_response(response, lenient):
    artifacts_or_located_error(response, name="call.json", lenient=lenient)


@given(st.sampled_from(RESPONSES), st.lists(st.sampled_from([0, 0.0004, 1, 2]), min_size=1, max_size=3), st.booleans())
def test_a_response_whose_times_coincide(response, numbers, lenient):
    """One odd value seldom makes two times equal, so here every number is one of a few."""
    replacements = itertools.cycle(numbers)

    def replaced(_):
        return next(replacements)

    response = json.loads(json.dumps(response), parse_int=replaced, parse_float=replaced)
    artifacts_or_located_error(response, name="call.json", lenient=lenient)


@given(st.data(), st.sampled_from(RESPONSES))
def test_a_response_with_broken_bytes(data, response):
    artifacts_or_located_error(data.draw(mangled_bytes(json.dumps(response).encode())), name="call.json")


@given(st.data(), st.sampled_from([content for _, content in UTTERANCE_LISTS.values()]), st.booleans())
def test_a_list_of_utterances_with_broken_bytes(data, content, lenient):
    artifacts_or_located_error(data.draw(mangled_bytes(content.encode())), name="text", lenient=lenient)
