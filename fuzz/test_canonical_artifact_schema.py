import json

from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp
from fuzz.strategies import damaged, json_values, of_another_type, places
from mtp_core.strategies import artifacts
from tests.support import DELETE, SAMPLES, edited, load, located

SAMPLE = load(SAMPLES / "artifact.json")


def check(source):
    result = mtp.validate(source, contract="meeting_artifact")
    assert result == mtp.validate(source, contract="meeting_artifact", engine="jsonschema")
    return result


@given(artifacts())
def test_a_valid_artifact_passes_and_round_trips(artifact):
    assert check(json.dumps(artifact).encode()).findings == []
    assert mtp.load_artifact(artifact).to_document() == artifact


@given(artifacts(), st.data())
def test_a_value_of_another_type_gives_one_finding(artifact, data):
    pointer, value = data.draw(st.sampled_from(list(places(artifact))))
    assert located(check(edited(artifact, {pointer: data.draw(of_another_type(value))}))) == [("type", pointer)]


@given(artifacts(), st.data())
def test_a_missing_member_gives_one_finding(artifact, data):
    required = [p for p, _ in places(artifact) if not p[-1].isdigit() and not p.endswith("/speakerId")]
    pointer = data.draw(st.sampled_from(required))
    assert located(check(edited(artifact, {pointer: DELETE}))) == [("required", pointer)]


@given(artifacts(), st.data())
def test_a_dangling_reference_gives_one_finding(artifact, data):
    references = [p for p, _ in places(artifact) if p.count("/") > 1 and p.rstrip("/0").endswith(("Id", "Ids"))]
    pointer = data.draw(st.sampled_from([p for p in references if not p.endswith("Ids")]))
    assert located(check(edited(artifact, {pointer: "longer than any drawn id"}))) == [("reference", pointer)]


@given(st.sampled_from([pointer for pointer, _ in places(SAMPLE)]), json_values)
def test_whatever_passes_also_loads(pointer, value):
    artifact = edited(SAMPLE, {pointer: value})
    if check(artifact).valid:
        assert mtp.load_artifact(artifact).to_document() == artifact


@given(st.binary(max_size=40) | damaged(json.dumps(SAMPLE, indent=1).encode()))
def test_any_bytes_give_located_findings(data):
    assert all(finding.line and finding.column for finding in check(data).findings)
