"""In an imported artifact, every reference to media, a stream or a speaker resolves."""

import hashlib
import json

from hypothesis import given
from hypothesis import strategies as st

from fuzz.transcripts import artifacts_or_located_error, segments, tricky_text
from tests.transcripts.samples import VENDOR_JSON

responses = st.sampled_from([content for _, content, _ in VENDOR_JSON.values()]) | segments(("a", "b"))


@given(responses, tricky_text)
def test_references_resolve_whatever_the_file_is_called(response, name):
    content = json.dumps(response).encode()
    artifacts = artifacts_or_located_error(content, name=name)
    assert artifacts
    for artifact in artifacts:
        media, streams, speakers = (
            {row["id"] for row in artifact[key]} for key in ("media", "sourceStreams", "diarizedSpeakers")
        )
        assert all(hashlib.sha256(content).hexdigest() in row["url"] for row in artifact["media"])
        assert {stream["mediaRefId"] for stream in artifact["sourceStreams"]} <= media
        assert {id_ for speaker in artifact["diarizedSpeakers"] for id_ in speaker["sourceStreamIds"]} <= streams
        for span in artifact["transcriptSpans"]:
            assert span["sourceStreamId"] in streams
            assert {row["speakerId"] for row in (span, *span["words"]) if "speakerId" in row} <= speakers
