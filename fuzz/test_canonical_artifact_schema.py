import json

from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.strategies import artifacts, documents, mangled_bytes, mangled_json
from tests.support import SAMPLES, load

SAMPLE = load(SAMPLES / "artifact.json")


def check(source):
    result = mtp.validate(source, contract="meeting_artifact")
    assert result == mtp.validate(source, contract="meeting_artifact", engine="jsonschema")
    return result


@given(documents("meeting_artifact"))
def test_a_valid_artifact_passes_and_round_trips(drawn):
    artifact = drawn.document
    assert check(json.dumps(artifact).encode()).findings == []
    assert mtp.load_artifact(artifact).to_document() == artifact


@given(documents("meeting_artifact", valid=False))
def test_one_broken_thing_gives_one_error(drawn):
    assert [(error.rule, error.pointer) for error in check(drawn.document).errors] == [(drawn.rule, drawn.pointer)]


@settings(max_examples=settings().max_examples // 3)
@given(artifacts(), st.sampled_from([1, 8, 36, 300]))
def test_a_dangling_reference_of_any_length_is_found(artifact, length):
    artifact["transcriptSpans"][-1]["speakerId"] = "?" * length
    assert [error.rule for error in mtp.validate(artifact).errors] == ["reference"]


@given(mangled_json(SAMPLE, most=1))
def test_whatever_passes_also_loads(artifact):
    if check(artifact).valid:
        assert mtp.load_artifact(artifact).to_document() == artifact


@given(st.binary(max_size=40) | mangled_bytes(json.dumps(SAMPLE, indent=1).encode()))
def test_any_bytes_give_located_findings(data):
    assert all(finding.line and finding.column for finding in check(data).findings)
