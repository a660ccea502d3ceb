import json
import re

import jsonschema
import pytest

import mtp_core as mtp
from contracts.generator import sources
from mtp_core.validation.contracts import get_contract
from tests.support import ROOT, load, mock_manifest

EVERY_CONTRACT = pytest.mark.parametrize("name", mtp.list_contracts())


def nodes(schema):
    found = []
    sources.rewrite(schema, lambda node: found.append(node) or node)
    return found


@EVERY_CONTRACT
def test_a_schema_is_valid_and_self_contained(name):
    schema = mtp.load_schema(name)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert set(sources.references(schema)) <= {f"#/$defs/{definition}" for definition in schema["$defs"]}


def test_the_command_prints_the_annotations_only_on_request(run):
    plain, annotated = (json.loads(run("schema", "meeting_artifact", *flag).out) for flag in ([], ["--annotated"]))
    assert plain == mtp.load_schema("meeting_artifact")
    assert [[key in schema for key in ("$schema", "x-rules")] for schema in (plain, annotated)] == [
        [False] * 2,
        [True] * 2,
    ]


@EVERY_CONTRACT
def test_every_rule_that_a_schema_names_is_described(name):
    contract = get_contract(name)
    assert {rule for node in nodes(contract.root) for rule in node["x-rule"].values()} <= set(contract.rules)


@pytest.mark.parametrize("name", sources.names())
def test_every_member_is_described(name):
    schema = sources.load(name)
    objects = [node for node in (schema, *schema.get("$defs", {}).values()) if node.get("type") == "object"]
    members = [member for node in objects for member in node.get("properties", {}).values()]
    assert [member for member in members if "type" in member and "description" not in member] == []


def test_every_rule_that_python_names_is_described():
    code = "".join(path.read_text() for path in (ROOT / "mtp_core/validation").rglob("*.py"))
    named = set(re.findall(r'(?:Fault|Unparsable)\(\s*"([a-z-]+)"', code))
    assert len(named) > 15
    assert named <= {rule for name in mtp.list_contracts() for rule in get_contract(name).rules}


def test_the_schema_without_a_lane_follows_the_provider(bundle):
    validator = jsonschema.Draft202012Validator(mtp.load_schema("proof_manifest"))
    assert validator.is_valid(mock_manifest())
    assert validator.is_valid(load(bundle))
    assert not validator.is_valid(mock_manifest() | {"provider_mode": "live"})
