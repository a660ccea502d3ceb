import copy
import json
from contextlib import suppress

import pytest
from hypothesis import find, given, settings
from hypothesis.errors import NoSuchExample

import mtp_core as mtp
from mtp_core.strategies import artifacts, documents
from mtp_core.validation.contracts import get_contract

pytestmark = pytest.mark.filterwarnings("ignore:Generating overly large repr")


def asked_for(schema, route=""):
    """Each member and each listed value that a schema describes, outside its conditions."""
    for name, member in schema.get("properties", {}).items():
        if "not" not in member or "type" in member:
            yield f"{route}/{name}"
            yield from asked_for(member, f"{route}/{name}")
    if "items" in schema:
        yield from asked_for(schema["items"], route)
    for part in schema.get("allOf", ()):
        yield from asked_for(part, route)
    yield from (f"{route}={value}" for value in schema.get("enum", ()) if value != "")


def held_by(value, route=""):
    if isinstance(value, dict):
        for name, member in value.items():
            yield f"{route}/{name}"
            yield from held_by(member, f"{route}/{name}")
    elif isinstance(value, list):
        for item in value:
            yield from held_by(item, route)
    else:
        yield f"{route}={value}"


@pytest.mark.parametrize("contract", ["meeting_artifact", "vc_network_qoe", "proof_manifest"])
def test_valid_documents_have_no_finding_and_hold_every_member_and_listed_value(contract):
    lane = ".mocked_plumbing" if contract == "proof_manifest" else ""
    # Those members name files.
    missing = {item for item in asked_for(get_contract(contract + lane).root) if not item.startswith("/recompute/")}

    def is_the_last_needed(drawn):
        assert mtp.validate(drawn.document).findings == []
        missing.difference_update(held_by(drawn.document))
        return not missing

    with suppress(NoSuchExample):
        find(documents(contract), is_the_last_needed, settings=settings(phases=["generate"], max_examples=1000))
    assert missing == set()


@given(documents("vc_network_qoe", valid=False))
def test_a_broken_qoe_document_has_the_one_error_that_it_names(drawn):
    errors = mtp.validate(drawn.document).errors
    assert [(error.rule, error.pointer) for error in errors] == [(drawn.rule, drawn.pointer)]


@pytest.mark.parametrize("marker", [{}, {"schema": None}, {"schema": "dataset"}])
def test_a_qoe_document_with_no_marker_is_known_by_its_rows(marker):
    drawn = find(documents("vc_network_qoe"), lambda _: True, settings=settings(phases=["generate"]))
    del drawn.document["schema"]
    assert [error.pointer for error in mtp.validate(drawn.document | marker).errors] == ["/schema"]


def test_a_new_member_of_a_contract_is_drawn(monkeypatch):
    contract = get_contract("meeting_artifact")
    schema = copy.deepcopy(contract.root)
    schema["properties"]["meeting"]["properties"] |= {
        "mood": {"type": "string", "enum": ["calm", "tense"]},
        "room": {"type": "string", "pattern": "^R[0-9]{3}$"},
    }
    monkeypatch.setattr(contract, "root", schema)
    found = find(
        artifacts(),
        lambda artifact: artifact["meeting"].get("mood") == "tense" and "room" in artifact["meeting"],
        settings=settings(phases=["generate"], max_examples=300),
    )
    assert found["meeting"]["room"].startswith("R")


def test_the_simplest_artifact_is_small_and_has_speech():
    artifact = find(artifacts(), lambda _: True, settings=settings(phases=["generate"]))
    assert len(artifact["transcriptSpans"]) == len(artifact["diarizedSpeakers"]) == 1
    assert len(json.dumps(artifact)) < 1000


def test_an_unknown_contract_is_refused_at_once():
    with pytest.raises(mtp.UsageError, match="meeting_artifact"):
        documents("meeting_artefact")
