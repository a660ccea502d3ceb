"""The generated models: they refuse what their schemas refuse, and dump what they were given."""

import copy
import json
import pickle
from datetime import date
from importlib import import_module
from pkgutil import iter_modules
from types import SimpleNamespace

import jsonschema_rs
import pytest
from fastapi import FastAPI
from fastapi.encoders import jsonable_encoder
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

import mtp_core as mtp
import mtp_models
from mtp_core.strategies import documents
from mtp_models._base import Document, DocumentWithNulls
from mtp_models.common import Finding
from mtp_models.meeting_artifact import MeetingArtifact, TranscriptSpan, Word
from mtp_models.proof_manifest import ActiveRoute, ProofManifest, ScopedManifest
from mtp_models.vc_network_qoe import NetworkQoeContract
from tests.support import DELETE, edited, load
from tests.validation.mutations import main_documents, mutants

MODELS = {"meeting_artifact": MeetingArtifact, "proof_manifest": ProofManifest, "vc_network_qoe": NetworkQoeContract}
DOCUMENTS = main_documents()
ARTIFACT = DOCUMENTS["meeting_artifact"]
WORD = {"text": "Hi", "startMs": 0, "endMs": 5}
SCHEMAS = {name: jsonschema_rs.Draft202012Validator(mtp.load_schema(name)) for name in MODELS}


def errors_of(model, value):
    with pytest.raises(ValidationError) as refusal:
        model.model_validate(value)
    return [(error["type"], error["loc"]) for error in refusal.value.errors()]


def same_verdict(contract, document):
    """Assert that the model agrees with the schema, and give the verdict."""
    try:
        model = MODELS[contract].model_validate(document)
    except ValidationError:
        assert not SCHEMAS[contract].is_valid(document)
        return False
    assert SCHEMAS[contract].is_valid(document)
    assert model.model_dump() == document
    return True


@pytest.mark.parametrize("contract", MODELS)
@settings(phases=["generate"])
@given(data=st.data(), valid=st.booleans())
def test_the_model_and_the_schema_agree_on_valid_and_broken_documents(contract, data, valid):
    # A broken reference or time order passes both.
    assert same_verdict(contract, data.draw(documents(contract, valid=valid)).document) or not valid


@pytest.mark.parametrize("contract", MODELS)
def test_the_model_and_the_schema_agree_on_blind_changes(contract):
    verdicts = [same_verdict(contract, mutant) for mutant in mutants(DOCUMENTS[contract], 250)]
    assert 20 < sum(verdicts) < 230


def test_they_agree_in_the_real_lane(pristine_example):
    manifest = load(pristine_example / "bundle/manifest.json")
    assert {same_verdict("proof_manifest", mutant) for mutant in mutants(manifest, 80)} == {True, False}
    assert errors_of(ProofManifest, edited(manifest, {"/evidence": DELETE})) == [("missing", ("evidence",))]


def test_a_large_float_is_an_integer():
    assert same_verdict(
        "proof_manifest", edited(DOCUMENTS["proof_manifest"], {"/dataset_sources/0/sample_count": 1e30})
    )


def in_a_users_model(model):
    class Envelope(BaseModel):
        documents: list[type(model)]

    return json.loads(Envelope(documents=[model]).model_dump_json())["documents"][0]


DUMPS = {
    "to_document": lambda model: model.to_document(),
    "model_dump": lambda model: model.model_dump(),
    "model_dump_json": lambda model: json.loads(model.model_dump_json()),
    "exclude_unset": lambda model: model.model_dump(mode="json", exclude_unset=True),
    "serialize_as_any": lambda model: model.model_dump(serialize_as_any=True),
    "TypeAdapter": lambda model: TypeAdapter(list[type(model)]).dump_python([model])[0],
    "to_json": lambda model: json.loads(to_json({"inside": model}))["inside"],
    "jsonable_encoder": jsonable_encoder,
    "nested": in_a_users_model,
    "pickled": lambda model: pickle.loads(pickle.dumps(model)).model_dump(),
    "copied": lambda model: copy.deepcopy(model).model_copy().model_dump(),
}


@pytest.mark.parametrize("dump", DUMPS.values(), ids=DUMPS)
def test_every_way_of_dumping_gives_back_the_document(dump):
    odd = {
        "/transcriptSpans/0/timing": None,
        "/transcriptSpans/0/speakerId": DELETE,
        "/transcriptSpans/0/speaker_id": 1,
    }
    finding = {"severity": "error", "rule": "type", "line": None, "column": None, "message": ""}
    cases = [(MODELS[name], document) for name, document in DOCUMENTS.items()]
    for model, document in *cases, (MeetingArtifact, edited(ARTIFACT, odd)), (Finding, finding):
        assert dump(model.model_validate(document)) == document


@pytest.mark.parametrize(
    ("pointer", "value", "kind"),
    [
        ("/transcriptSpans/0/startMs", True, "float_type"),
        ("/transcriptSpans/0/startMs", "0", "float_type"),
        ("/transcriptSpans/0/startMs", -1, "greater_than_equal"),
        ("/transcriptSpans/0/endMs", float("inf"), "finite_number"),
        ("/transcriptSpans/0/speakerId", None, "string_type"),
        ("/transcriptSpans/0/text", DELETE, "missing"),
        ("/transcriptSpans/0/id", " ", "string_pattern_mismatch"),
        ("/meeting/retentionPolicy/retainAudio", "yes", "bool_type"),
        ("/meeting/platform", "skype", "literal_error"),
        ("/media/0/fileId", "f", "value_error"),
        ("/notes/0/transcriptSpanIds", [], "too_short"),
    ],
)
def test_a_mistake_is_one_of_pydantics_errors(pointer, value, kind):
    place = tuple(int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
    assert errors_of(MeetingArtifact, edited(ARTIFACT, {pointer: value})) == [(kind, place)]


def test_a_warning_refuses_nothing():
    assert same_verdict("meeting_artifact", edited(ARTIFACT, {"/transcriptSpans/0/confidence": 95}))


def test_a_part_is_judged_by_its_own_schema():
    assert errors_of(Word, WORD | {"startMs": True}) == [("float_type", ("startMs",))]
    route = next(row for row in DOCUMENTS["proof_manifest"]["parity_matrix"] if row["status"] != "skip")
    assert errors_of(ActiveRoute, route | {"scenario_ids": ["zoom_bot"]}) == [("value_error", ("scenario_ids",))]
    scoped = {"product": "p", "claims": ["notes"], "recompute": {}}
    assert errors_of(ScopedManifest, scoped) == [("missing", ("recompute", "notes"))]


def test_a_model_is_built_by_its_attributes_and_parsed_by_its_json_names():
    word = Word(text="Hi", start_ms=0, end_ms=5, confidence=None)
    span = TranscriptSpan(id="s", start_ms=0, end_ms=5, text="Hi", words=[word], source_stream_id="m", speaker_id="ann")
    assert (span.speaker_id, span.to_document()["speakerId"], span.to_document()["words"]) == ("ann", "ann", [WORD])
    assert Word(**WORD) == word
    assert errors_of(Word, {"text": "Hi", "start_ms": 0, "endMs": 5}) == [("missing", ("startMs",))]
    assert Word.model_validate_json(json.dumps(WORD | {"speaker_id": "ann"})).speaker_id is None
    with pytest.raises(ValidationError, match="greater_than_equal"):
        Word(text="Hi", start_ms=-1, end_ms=5)


def test_a_changed_model_is_not_hidden_from_validate():
    artifact = MeetingArtifact.model_validate(ARTIFACT)
    artifact.transcript_spans[0].speaker_id = None
    assert mtp.validate(artifact).valid
    artifact.transcript_spans[0].start_ms = True
    assert [finding.pointer for finding in mtp.validate(artifact).errors] == ["/transcriptSpans/0/startMs"]


def test_a_subclass_and_an_object_are_judged_too():
    class Stored(Word):
        day: date

    assert Stored(text="Hi", start_ms=0, end_ms=5, day=date(2026, 3, 2)).day.month == 3
    assert errors_of(Stored, WORD | {"day": "2026-03-02", "text": " "}) == [("string_pattern_mismatch", ("text",))]
    with pytest.raises(ValidationError, match="greater_than_equal"):
        Word.model_validate(SimpleNamespace(**WORD | {"startMs": -1}), from_attributes=True)


def test_every_model_finds_its_contract():
    for module in iter_modules(mtp_models.__path__):
        import_module(f"mtp_models.{module.name}")
    models = [*Document.__subclasses__(), *DocumentWithNulls.__subclasses__()]
    assert len(models) > 100
    for model in models:
        if model is not DocumentWithNulls:
            assert errors_of(model, []) == [("dict_type", ())], model
            assert model.model_json_schema()["properties"], model


@pytest.fixture(scope="module")
def client():
    app = FastAPI()

    @app.post("/echo")
    def echo(artifact: MeetingArtifact) -> MeetingArtifact:
        return artifact

    @app.post("/manifest", response_model=ProofManifest)
    def manifest(manifest: ProofManifest):
        return manifest.to_document()

    return TestClient(app)


@pytest.mark.filterwarnings("error")
def test_fastapi_answers_with_what_it_was_sent(client):
    assert client.post("/echo", json=ARTIFACT).json() == ARTIFACT
    assert client.post("/manifest", json=DOCUMENTS["proof_manifest"]).json() == DOCUMENTS["proof_manifest"]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"/transcriptSpans/0/startMs": True}, 422),
        ({"/mine": float("nan"), "/artifactId": DELETE}, 422),
        ({"/meeting/platform": "\ud83d", "/\ud83d": float("inf")}, 422),
        ({"/mine": json.loads("[" * 300 + "]" * 300)}, 422),
        ({"/meeting/title": "\ud83d"}, 200),
    ],
)
def test_fastapi_can_always_send_its_answer(client, changes, status):
    body = json.dumps(edited(ARTIFACT, changes))
    assert client.post("/echo", content=body, headers={"content-type": "application/json"}).status_code == status


def test_the_errors_have_a_limit():
    assert len(errors_of(MeetingArtifact, ARTIFACT | {"transcriptSpans": [{}] * 40_000})) == 1000


def test_openapi_says_what_the_contract_says(client):
    openapi = client.get("/openapi.json").json()
    schemas = openapi["components"]["schemas"]
    for name, definition in mtp.load_schema("meeting_artifact")["$defs"].items():
        for member, stated in definition.get("properties", {}).items():
            shown = schemas[name]["properties"][member]
            assert shown["description"] == stated["description"]
            assert shown.get("pattern") == stated.get("pattern", shown.get("pattern"))
            assert ('"null"' in json.dumps(shown)) == (member == "entityId")
    validator = jsonschema_rs.Draft202012Validator(openapi | {"$ref": "#/components/schemas/MeetingArtifact"})
    for mutant in mutants(ARTIFACT, 100):
        assert validator.is_valid(mutant) == SCHEMAS["meeting_artifact"].is_valid(mutant)
