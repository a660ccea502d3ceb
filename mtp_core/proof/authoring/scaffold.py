"""A manifest with every row and member that the contract demands, and null for all that only its author knows."""

import json
from collections.abc import Sequence
from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.results.claims import CLAIMS
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_fixtures import MOCK_MANIFEST
from mtp_models.dicts.proof_manifest import Claim

MANIFEST_NAME = "manifest.json"
SCHEMA_NAME = "proof_manifest.schema.json"
SCOPED_SCHEMA_NAME = "proof_manifest.scoped_product.schema.json"

_OPTIONAL_SOURCES = ("regression_tolerance", "stressors", "network", "run")

# These follow from what a row is, and claim no outcome, so the mock's values serve any product.
_TAKEN_FROM_MOCK = frozenset(
    "surface capture_mode capture_modes evidence source signals expected_resolution coverage tasks metrics "
    "identity_policy comparison_type conditions class fuzz_targets scenario_id flow judge_mode threshold "
    "higher_is_better".split()
)


def scaffold() -> JsonObject:
    contract, mock = get_contract(MANIFEST), json.loads(MOCK_MANIFEST.read_bytes())
    manifest: JsonObject = {"$schema": f"./{SCHEMA_NAME}"}
    for name, node in contract.root["properties"].items():
        if node.get("items", {}).get("type") == "object":
            manifest[name] = _rows(node, mock[name])
        elif name in contract.root["required"]:
            manifest[name] = _blank(node)
    for row in manifest["baseline_comparisons"]:
        row |= {"capture_mode": None, "not_run_reason": None}
    for row in manifest["generated_artifact_scores"]:
        row["proof"] = {"score_report": None}
    for row in manifest["parity_matrix"]:
        row |= _blank(contract.definition("ActiveRoute")) | {
            "scenario_ids": contract.vocabulary("ScenarioId"),
            "artifact_schema": contract.vocabulary("RouteArtifact"),
            "skip_reason": None,
        }
    sources = contract.definition("Recompute")["properties"]
    recompute = {name: _blank_source(name) for name in sources if name not in _OPTIONAL_SOURCES}
    return manifest | {
        "metrics": dict.fromkeys([*contract.vocabulary("QualityMetrics"), *contract.vocabulary("DetailedMetric")]),
        "evidence": _blank(contract.definition("Evidence")),
        "recompute": recompute,
    }


def scoped_scaffold(claims: Sequence[Claim]) -> JsonObject:
    """The same for the scoped lane."""
    sources = dict.fromkeys(CLAIMS[claim].sources[0] for claim in claims)
    recompute = {source: _blank_source(source) for source in sources}
    if "notes" in recompute:
        recompute["notes"]["reference"] = None
    return scoped_manifest(None, claims, recompute)


def scoped_manifest(product: str | None, claims: Sequence[Claim], recompute: JsonObject) -> JsonObject:
    schema = f"./{SCOPED_SCHEMA_NAME}"
    return {"$schema": schema, "product": product, "claims": list(claims), "recompute": recompute, "metrics": {}}


def _blank_source(name: str) -> Any:
    # The contract requires these only where there is no `pairs`, or no `run`.
    if name == "speech":
        return {"reference": None, "hypothesis": None, "normalize": "auto"}
    if name == "latency":
        return {"events": None}
    return _blank(get_contract(MANIFEST).definition("Recompute")["properties"][name])


def _demands(node: JsonObject) -> list[JsonObject]:
    """The lists of values that the contract wants this list to cover."""
    return [part["x-covers"] for part in node.get("allOf", ()) if "x-covers" in part]


def _blank(node: JsonObject) -> Any:
    if "const" in node:
        return node["const"]
    if node.get("type") == "object":
        return {name: _blank(node["properties"][name]) for name in node.get("required", ())}
    return next((list(demand["values"]) for demand in _demands(node)), None)


def _rows(section: JsonObject, mock_rows: list[JsonObject]) -> list[JsonObject]:
    """One for each id, class or flow that must be covered; or one that covers all, where no ids are fixed."""
    demands = _demands(section)
    naming = next((demand for demand in demands if not demand.get("pooled")), None)
    if naming is None:
        return [_blank(section["items"]) | {demand["member"]: list(demand["values"]) for demand in demands}]
    rows = []
    for value in naming["values"]:
        row = _blank(section["items"]) | {"id": value, naming["member"]: value}
        mock_row = next(mock for mock in mock_rows if mock[naming["member"]] == value)
        copied = row.keys() & _TAKEN_FROM_MOCK
        if "verdict" in row:  # A review may take place anywhere.
            copied.discard("surface")
        rows.append(row | {name: mock_row[name] for name in copied})
    return rows
