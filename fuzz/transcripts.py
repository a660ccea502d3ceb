"""What the fuzzers of readers and writers share: speech that looks like syntax, and checks."""

from collections import Counter

import pytest
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.strategies.transcript_files import FORMATS
from tests.transcripts.samples import read

_SYNTAX = [
    *("-->", "00:00:01.000", "0:00:01.000,0:00:02.000", "00:00:01,000 --> 00:00:02,000", "WEBVTT", "NOTE", "1", "Ann:"),
    *("<v A>", "</v>", "<i>", "<o,f0>", "<NA>", "<>", "&amp;", "&", "[A]:", '{"spokenText":"x"}', ";;", "#", "SPEAKER"),
    *("=1+1", "'=", "'", '"', ",", ";", "@a", "-", "IGNORE_TIME_SEGMENT_IN_SCORING", "李明", "José", "text", "a_b"),
]
_PIECES = st.sampled_from(_SYNTAX) | st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=5)
tricky_text = st.lists(_PIECES, min_size=1, max_size=4).map(" ".join)


@st.composite
def segments(draw, recordings=("m",)):
    """SegLST whose speech and names look like the syntax of every format."""
    speakers = st.sampled_from(draw(st.lists(st.none() | tricky_text, min_size=1, max_size=3)))
    rows = st.tuples(st.sampled_from(recordings), speakers, st.integers(0, 10**7), st.integers(1, 10**5), tricky_text)
    return [
        {"session_id": id_, "speaker": who, "start_time": start / 1000, "end_time": (start + ms) / 1000, "words": text}
        for id_, who, start, ms, text in draw(st.lists(rows, min_size=1, max_size=5))
    ]


def artifacts_or_located_error(content, **options):
    """The valid artifacts of the content, or none if it is refused in the right way."""
    findings, artifacts = [], []
    try:
        artifacts = list(read(content, **options).to_artifacts().values())
    except mtp.InvalidTranscript as error:
        findings = error.findings
    assert artifacts or findings
    assert all(finding.path and finding.line >= 1 for finding in findings)
    assert [error for artifact in artifacts for error in mtp.validate(artifact).errors] == []
    return artifacts


def assert_read_as_drawn(drawn, format_):
    name = f"m{FORMATS[format_][1]}"
    if drawn.spans is None:
        with pytest.raises(mtp.InvalidTranscript) as refusal:
            read(drawn.data, name)
        assert [finding.line for finding in refusal.value.findings if finding.severity == "error"] == [drawn.line]
        return
    rows = read(drawn.data, name).frame.select("recording", "speaker", "start", "end", "text").rows()
    found = [(id_, who, round(start / 1000), round(end / 1000), text) for id_, who, start, end, text in rows]
    assert Counter(found) == Counter(
        tuple((span | {"recording": span["recording"] or "m"}).values()) for span in drawn.spans
    )
