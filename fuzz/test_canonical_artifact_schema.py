import json

from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp
from fuzz.strategies import damaged, json_values, places
from mtp_core.strategies import artifacts, documents
from tests.support import SAMPLES, edited, load

SAMPLE = load(SAMPLES / "artifact.json")


def check(source):
    result = mtp.validate(source, contract="meeting_artifact")
    assert result == mtp.validate(source, contract="meeting_artifact", engine="jsonschema")
    return result


@given(artifacts())
def test_a_valid_artifact_passes_and_round_trips(artifact):
    assert check(json.dumps(artifact).encode()).findings == []
    assert mtp.load_artifact(artifact).to_document() == artifact


@given(documents("meeting_artifact", valid=False))
def test_one_broken_thing_gives_one_error(drawn):
    assert [(error.rule, error.pointer) for error in check(drawn.document).errors] == [(drawn.rule, drawn.pointer)]


@given(st.sampled_from([pointer for pointer, _ in places(SAMPLE)]), json_values)
def test_whatever_passes_also_loads(pointer, value):
    artifact = edited(SAMPLE, {pointer: value})
    if check(artifact).valid:
        assert mtp.load_artifact(artifact).to_document() == artifact


@given(st.binary(max_size=40) | damaged(json.dumps(SAMPLE, indent=1).encode()))
def test_any_bytes_give_located_findings(data):
    assert all(finding.line and finding.column for finding in check(data).findings)
